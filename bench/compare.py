"""Measure Midge beside LiteRT with its default XNNPACK delegate, and print Markdown tables.

All runtimes get the same file, inputs and thread count, and take turns in short blocks. Each one's
time is the median of its invokes, and a ratio is the peer's time divided by Midge's.
"""

import argparse
import json
import multiprocessing
import statistics
import subprocess
from collections.abc import Sequence
from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
from contextlib import suppress
from pathlib import Path

import chart
from suite import (
    CORPUS_MODELS,
    REPOSITORY,
    SUITE,
    CannotRunError,
    count_products,
    find_model,
    start,
)
from timing import (
    describe_cpu,
    describe_versions,
    milliseconds,
    print_header,
    print_row,
    time_in_turns,
)

THREADS = (1, 2)

# Seconds, by runtime and number of threads.
Times = dict[tuple[str, int], float]


def measure(model: Path, blocks: int, with_openvino: bool) -> Times:
    invokes = {
        (runtime, n): start(runtime, model, n) for n in THREADS for runtime in ("Midge", "LiteRT")
    }
    with suppress(CannotRunError):
        invokes |= {("OpenVINO", n): start("OpenVINO", model, n) for n in THREADS if with_openvino}
    return dict(zip(invokes, time_in_turns(list(invokes.values()), blocks), strict=True))


def measure_apart(model: Path, blocks: int, with_openvino: bool) -> Times:
    """In a process of its own, so that a runtime's crash loses only this model."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        try:
            return process.submit(measure, model, blocks, with_openvino).result()
        except BrokenProcessPool as error:
            raise CannotRunError("one of the runtimes has crashed") from error


def ratio(times: Times, peer: str, threads: int) -> float:
    return times[peer, threads] / times["Midge", threads]


def measure_peak() -> dict[str, float]:
    """Multiply-adds a second in a bare loop on one core, by the kind of number."""
    output = subprocess.run(
        [REPOSITORY / "build/bench/peak"], check=True, capture_output=True
    ).stdout
    return dict(json.loads(output))


def print_model(model: Path, times: Times, peak: dict[str, float] | None) -> None:
    cells = [f"`{model.stem}`"]
    for n in THREADS:
        cells += [milliseconds(times["Midge", n]), f"{ratio(times, 'LiteRT', n):.2f}"]
        if peak:
            cells.append(f"{ratio(times, 'OpenVINO', n):.2f}" if ("OpenVINO", n) in times else "")
    if peak:
        ideal = sum(count / peak[kind] for kind, count in count_products(model).items())
        cells.append(f"{ideal / times['Midge', 1]:.0%}")
    print_row(*cells)


def report(
    group: str, models: Sequence[Path], blocks: int, peak: dict[str, float] | None
) -> dict[str, Times]:
    """With a peak, the table is a full one: it has each model's share of that, and OpenVINO."""
    print(f"\n### {group}\n")
    peers = ["LiteRT ÷ Midge", "OpenVINO ÷ Midge"] if peak else ["LiteRT ÷ Midge"]
    columns = [cell for n in THREADS for cell in (f"ms, {n} thread{'s' * (n > 1)}", *peers)]
    print_header(1, "Model", *columns, *(["Share of peak"] if peak else []))
    results, refusals = {}, []
    for model in models:
        try:
            results[model.stem] = measure_apart(model, blocks, with_openvino=bool(peak))
        except CannotRunError as error:
            refusals.append(f"- `{model.stem}`: {error}")
        else:
            print_model(model, results[model.stem], peak)
    if results and peak:
        means = (
            statistics.geometric_mean(ratio(t, "LiteRT", n) for t in results.values())
            for n in THREADS
        )
        print_row(
            "**Geometric mean**",
            *(cell for mean in means for cell in ("", f"**{mean:.2f}**", "")),
            "",
        )
    if refusals:
        print("", *refusals, sep="\n")
    return results


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text} is less than 1")
    return int(text)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", help="paths or names, in place of the suite")
    parser.add_argument("--rest", action="store_true", help="the corpus's other models, likewise")
    parser.add_argument("--blocks", type=positive, default=10, help="per runtime (default: 10)")
    parser.add_argument("--chart", type=Path, help="an image file to draw the suite's ratios in")
    arguments = parser.parse_args()
    names = arguments.models
    if arguments.rest:
        in_suite = {name for members in SUITE.values() for name in members}
        names += sorted({path.stem for path in CORPUS_MODELS.glob("*.tflite")} - in_suite)

    print(describe_cpu(), describe_versions(), sep="\n")
    if names:
        report("Models", [find_model(name) for name in names], arguments.blocks, None)
        return
    peak = measure_peak()
    print("Peak, in GMAC/s:", ", ".join(f"{kind} {rate / 1e9:.1f}" for kind, rate in peak.items()))
    results: dict[str, Times] = {}
    for group, members in SUITE.items():
        results |= report(group, [find_model(name) for name in members], arguments.blocks, peak)
    if arguments.chart:
        ratios = {n: [ratio(times, "LiteRT", n) for times in results.values()] for n in THREADS}
        chart.draw(list(results), ratios, arguments.chart)


if __name__ == "__main__":
    main()
