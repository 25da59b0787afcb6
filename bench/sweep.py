"""Time single operators in ordinary forms, beside LiteRT with its default XNNPACK delegate.

The forms are in the folder `forms`. Midge's outputs are compared with LiteRT's first. Then the two
take turns, and each one's time is the median of its invokes, from Python. A ratio is LiteRT's time
divided by Midge's, and the worst comes first. The exit status is 1 if any form has failed.
"""

import argparse
import re
import statistics
import time
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from ai_edge_litert import interpreter as litert

import midge
from agreement import FLOAT_NOISE, QUANTISED_NOISE, NoJudgeError, Outputs, disagreement
from forms import Form, all_forms
from machine import describe_cpu, describe_versions
from rig import serialize
from rig.model import as_model
from runtimes import Net
from tables import print_header, print_row
from timing import PAUSE_SECONDS

TURNS = 4
TURN_SECONDS = 0.002


class Result(NamedTuple):
    ratio: float
    name: str
    ours: float
    theirs: float


class WrongError(Exception):
    """Midge's outputs are not LiteRT's."""


def start(
    interpreter_type: Callable[..., Net], file: bytes, inputs: Outputs, **options: object
) -> Net:
    """An interpreter that has run once."""
    net = interpreter_type(model_content=file, **options)
    net.allocate_tensors()
    for tensor, value in zip(net.get_input_details(), inputs, strict=True):
        net.set_tensor(tensor["index"], value)
    net.invoke()
    return net


def outputs_of(net: Net) -> Outputs:
    return [net.get_tensor(tensor["index"]) for tensor in net.get_output_details()]


def start_both(form: Form, threads: int) -> tuple[Any, Any]:
    """Midge and LiteRT, once they have been seen to agree."""
    model = as_model(form.build())
    inputs = model.feeds[0]
    # XNNPACK declines a node unless the file states the shapes of its outputs.
    found = outputs_of(start(midge.Interpreter, serialize(model), inputs))
    for tensor, output in zip(model.main.outputs, found, strict=True):
        tensor.shape = output.shape
    file = serialize(model)
    ours = start(midge.Interpreter, file, inputs, num_threads=threads)
    theirs = start(litert.Interpreter, file, inputs, num_threads=threads)
    found, default = outputs_of(ours), outputs_of(theirs)
    if disagreement(found, default, default, FLOAT_NOISE):
        plain = {"experimental_op_resolver_type": litert.OpResolverType.BUILTIN_REF}
        reference = outputs_of(start(litert.Interpreter, file, inputs, **plain))
        tensors = (t for node in model.main.nodes for t in (*node.inputs, *node.outputs) if t)
        noise = QUANTISED_NOISE if any(t.quantization for t in tensors) else FLOAT_NOISE
        if fault := disagreement(found, default, reference, noise):
            raise WrongError(f"Midge is wrong: {fault}")
    return ours, theirs


def take_turn(invoke: Callable[[], object], threads: int) -> list[float]:
    """The time of each invoke but the first, which refills the caches."""
    if threads > 1:
        time.sleep(PAUSE_SECONDS)
    invoke()
    times: list[float] = []
    deadline = time.perf_counter() + TURN_SECONDS
    while (before := time.perf_counter()) < deadline or not times:
        invoke()
        times.append(time.perf_counter() - before)
    return times


def measure(form: Form, threads: int) -> Result:
    nets = start_both(form, threads)
    times: list[list[float]] = [[], []]
    for _ in range(TURNS):
        for net, own in zip(nets, times, strict=True):
            own.extend(take_turn(net.invoke, threads))
    ours, theirs = map(statistics.median, times)
    return Result(theirs / ours, form.name, ours, theirs)


def print_results(results: Sequence[Result], worst: int | None) -> None:
    print_header(1, "Form", "Midge, µs", "LiteRT, µs", "LiteRT ÷ Midge")
    for ratio, name, ours, theirs in sorted(results)[:worst]:
        print_row(name, f"{1e6 * ours:.1f}", f"{1e6 * theirs:.1f}", f"{ratio:.2f}")
    ratios = [result.ratio for result in results]
    print(
        f"\n{len(ratios)} forms: geometric mean {statistics.geometric_mean(ratios):.2f},",
        f"median {statistics.median(ratios):.2f}, {sum(r < 0.8 for r in ratios)} under 0.8.",
    )


def main(command_line: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "patterns",
        nargs="*",
        type=re.compile,
        help="time only the forms whose names match one of these regular expressions",
    )
    parser.add_argument("--family", help="only the forms of one file, such as elementwise")
    parser.add_argument("--threads", type=int, choices=(1, 2), default=1)
    parser.add_argument("--worst", type=int, metavar="N", help="print only the N worst forms")
    parser.add_argument("--check", action="store_true", help="compare outputs, and time nothing")
    arguments = parser.parse_args(command_line)
    forms = all_forms(arguments.family)
    if arguments.patterns:
        forms = [f for f in forms if any(pattern.search(f.name) for pattern in arguments.patterns)]
    if not forms:
        parser.error("no form matches")

    results, failures = [], []
    for form in forms:
        try:
            if arguments.check:
                start_both(form, arguments.threads)
            else:
                results.append(measure(form, arguments.threads))
        except (RuntimeError, ValueError, WrongError, NoJudgeError) as error:
            failures.append(f"- {form.name}: {' '.join(str(error).split())}")
    if results:
        print(describe_cpu(), describe_versions(), "", sep="\n")
        print_results(results, arguments.worst)
    if failures:
        print(f"\n{len(failures)} of {len(forms)} forms have failed:\n", *failures, sep="\n")
    return int(bool(failures))


if __name__ == "__main__":
    raise SystemExit(main())
