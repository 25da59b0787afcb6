"""Measure start-up, memory, idling and how time grows with the input, and print Markdown tables."""

import argparse
import json
import multiprocessing
import statistics
import subprocess
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import product
from math import prod
from pathlib import Path
from typing import Any, NamedTuple

from numpy.typing import NDArray

import midge
from child import RunError, is_midge_at_fault
from judge import check
from machine import describe_cpu, describe_versions, resident_bytes
from measure import time_runtimes
from runtimes import INTERPRETERS, THREADS, choose_inputs, load, run_once
from suite import BUILD, SUITE, find_model, rest_of_corpus
from tables import milliseconds, print_failures, print_header, print_row
from timing import ENOUGH_SECONDS, positive, time_in_turns

STARTERS: dict[str, Callable[..., Any]] = {
    **INTERPRETERS,
    "Midge, small weights": partial(midge.Interpreter, small_weights=True),
}
LARGE_BYTES = 1e6
GOAL = 0.8  # The most that Midge should take of LiteRT's time and memory.
TOKENS = {"minilm": 128, "minilm_1280": 1280}


class Start(NamedTuple):
    seconds: float  # To the first result.
    memory: float  # The peak of the resident bytes that the runtime has added.


def start_once(runtime: str, model: Path, inputs: Sequence[NDArray[Any]]) -> Start:
    """Call it in a new process."""
    Path("/proc/self/clear_refs").write_text("5")  # Resets the peak.
    before, start = resident_bytes("VmRSS"), time.perf_counter()
    net = STARTERS[runtime](str(model))
    run_once(net, inputs)
    for tensor in net.get_output_details():
        net.get_tensor(tensor["index"])
    return Start(time.perf_counter() - start, resident_bytes("VmHWM") - before)


def measure_starts(model: Path, runtimes: Sequence[str], starts: int) -> list[Start]:
    """The medians of each runtime. They take turns, and a slow one stops early."""
    check(model)
    inputs = choose_inputs(model, midge.Interpreter(model).get_input_details())
    runs: dict[str, list[Start]] = {runtime: [] for runtime in runtimes}
    spawn = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(1, spawn, max_tasks_per_child=1) as processes:
        for _, (runtime, own) in product(range(starts), runs.items()):
            if sum(run.seconds for run in own) < ENOUGH_SECONDS:
                own.append(processes.submit(start_once, runtime, model, inputs).result())
    return [Start(*map(statistics.median, zip(*own, strict=True))) for own in runs.values()]


def megabytes(size: float) -> str:
    return f"{size / 1e6:.1f}"


def report_start_up(models: Sequence[Path], starts: int) -> bool:
    """Whether Midge has failed on any model."""
    print("\n### Start-up and memory\n")
    ratio = "Midge ÷ LiteRT"
    print_header(1, "Model", "To the first result (ms)", ratio, "Peak memory added (MB)", ratio)
    misses, failures = [], {}
    for model in models:
        runtimes = list(STARTERS if model.stem == "resnet_50_f32" else INTERPRETERS)
        try:
            ours, theirs, *small = measure_starts(model, runtimes, starts)
        except RunError as error:
            failures[model.stem] = error
            continue
        for own, note in zip((ours, *small), ("", ", small weights"), strict=False):
            cells = milliseconds(own.seconds), f"{own.seconds / theirs.seconds:.2f}"
            sizes = megabytes(own.memory), f"{own.memory / theirs.memory:.2f}"
            print_row(f"`{model.stem}`{note}", *cells, *sizes)
        if ours.seconds > GOAL * theirs.seconds or ours.memory > GOAL * theirs.memory:
            misses.append(f"`{model.stem}`")
    print(f"\nA ratio is above the goal of {GOAL} for: {', '.join(misses) or 'no model'}.")
    print_failures(failures, len(models))
    return is_midge_at_fault(failures.values())


def activation_bytes(model: Path) -> int:
    command = [str(BUILD / "midge"), "info", str(model), "--json"]
    report = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
    return int(report["heap_bytes"]["activations"])


def report_tokens(starts: int) -> None:
    print("\n### Ten times the tokens\n")
    memory = "Arena (MB)", "Peak memory added (MB)", "LiteRT's (MB)"
    print_header(1, "MiniLM", "Tokens", *memory, "LiteRT ÷ Midge, 1 thread", "2 threads")
    for scheme, (name, tokens) in product(("f32", "hybrid"), TOKENS.items()):
        model = find_model(f"{name}_{scheme}")
        sizes = [run.memory for run in measure_starts(model, list(INTERPRETERS), starts)]
        times, _ = time_runtimes(model, ["LiteRT"], starts)
        ratios = [f"{times['LiteRT', n] / times['Midge', n]:.2f}" for n in THREADS]
        print_row(scheme, str(tokens), *map(megabytes, [activation_bytes(model), *sizes]), *ratios)


def report_scaling() -> None:
    print("\n### Time per pixel, against one image of 224 by 224\n")
    print_header(1, "Model", "10 images", "704 by 704")
    for scheme in "int8", "f32":
        models = [find_model(f"mobilenet_v2{size}_{scheme}") for size in ("", "_batch", "_704")]
        for model in models:
            check(model)
        nets = [load(midge.Interpreter, model) for model in models]
        times = time_in_turns([net.invoke for net in nets], 10)
        pixels = [prod(net.get_input_details()[0]["shape"].tolist()) for net in nets]
        base, *others = (seconds / count for seconds, count in zip(times, pixels, strict=True))
        print_row(f"`{models[0].stem}`", *(f"{other / base:.2f}" for other in others))


def report_idling() -> None:
    net = load(midge.Interpreter, find_model("mobilenet_v2_224_int8"), num_threads=2)
    net.invoke()
    before = time.process_time()
    time.sleep(1)
    used = milliseconds(time.process_time() - before)
    print(f"\nIn the second after an invoke on 2 threads, the process used {used} ms of CPU.")


def large_models() -> list[Path]:
    names = [name for group in SUITE.values() for name in group.models] + rest_of_corpus()
    return [model for model in map(find_model, names) if model.stat().st_size > LARGE_BYTES]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", help="only the start-up and memory of these")
    parser.add_argument("--starts", type=positive, default=5, help="per runtime (default: 5)")
    arguments = parser.parse_args()
    print(describe_cpu(), describe_versions(), sep="\n")
    models = list(map(find_model, arguments.models)) or large_models()
    has_failed = report_start_up(models, arguments.starts)
    if not arguments.models:
        report_scaling()
        report_tokens(arguments.starts)
        report_idling()
    return int(has_failed)


if __name__ == "__main__":
    raise SystemExit(main())
