"""Measure the npm package beside native AVX2 and a build without vectors, on one thread.

The three take turns on the suite's corpus models, with their recorded inputs.
"""

import json
import statistics
import tempfile
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from subprocess import PIPE, Popen, check_output

import numpy as np

from machine import describe_cpu
from suite import BUILD, CORPUS_MODELS, SUITE
from tables import milliseconds, print_header, print_row
from timing import FEWEST_TURNS

Timer = Callable[[], float]


def native_timer(model: Path, inputs: list[Path]) -> Timer:
    options = "--instruction-set", "avx2", "--runs", "20", "--json"
    command = [str(BUILD / "midge"), "bench", *map(str, [model, *inputs]), *options]
    return lambda: float(json.loads(check_output(command))["latency_ms"]["median"]) / 1000


def node_timer(stack: ExitStack, package: str, model: Path, inputs: list[Path]) -> Timer:
    # Without its quick first compiler, Node starts with the code that it would reach after a while.
    script = Path(__file__).with_suffix(".mjs")
    command = [
        "node",
        "--no-liftoff",
        str(script),
        str(BUILD / package),
        *map(str, [model, *inputs]),
    ]
    node = stack.enter_context(Popen(command, stdin=PIPE, stdout=PIPE, text=True))

    def time() -> float:
        assert node.stdin
        assert node.stdout
        print(file=node.stdin, flush=True)
        return float(node.stdout.readline())

    return time


def measure(model: Path) -> list[float]:
    """The seconds for a run with vectors, natively, and without vectors."""
    case = np.load(model.with_suffix(".npz"))
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        count = sum(name.startswith("input_0_") for name in case.files)
        inputs = [folder / f"input_0_{i}.bin" for i in range(count)]
        for file in inputs:
            case[file.stem].tofile(file)
        timers = [
            node_timer(stack, "js", model, inputs),
            native_timer(model, inputs),
            node_timer(stack, "js-scalar", model, inputs),
        ]
        _, *turns = ([timer() for timer in timers] for _ in range(1 + FEWEST_TURNS))
    return [statistics.median(times) for times in zip(*turns, strict=True)]


def main() -> None:
    print(describe_cpu())
    for group in SUITE["quantised-cnns"], SUITE["float-cnns"]:
        print(f"\n### {group.title}\n")
        print_header(1, "Model", "SIMD128 (ms)", "AVX2 ÷ SIMD128", "No vectors ÷ SIMD128")
        ratios = []
        for name in group.models:
            if (model := CORPUS_MODELS / f"{name}.tflite").exists():
                own, *others = measure(model)
                ratios.append([other / own for other in others])
                print_row(f"`{name}`", milliseconds(own), *(f"{x:.2f}" for x in ratios[-1]))
        means = map(statistics.geometric_mean, zip(*ratios, strict=True))
        print_row("**Geometric mean**", "", *(f"**{mean:.2f}**" for mean in means))


if __name__ == "__main__":
    main()
