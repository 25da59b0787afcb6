"""Measure Midge beside LiteRT with its default XNNPACK delegate, and print Markdown tables.

All runtimes get the same file, inputs and thread count, and take turns in short blocks. Each one's
time is the median of its invokes, and a ratio is the peer's time divided by Midge's.

Midge's outputs are compared with LiteRT's first. The exit status is 1 if Midge is wrong about any
model, refuses it or crashes on it.
"""

import argparse
import importlib.metadata
import json
import statistics
import subprocess
from collections.abc import Callable, Sequence
from pathlib import Path

from machine import describe_cpu, describe_versions
from measure import THREADS, RunError, Times, measure
from runtimes import count_products
from suite import CORPUS_MODELS, REPOSITORY, SUITE, find_model
from tables import milliseconds, print_header, print_row

SUMMARIES: dict[str, Callable[[list[float]], float]] = {
    "Geometric mean": statistics.geometric_mean,
    "Median": statistics.median,
    "Worst": min,
}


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


def print_summaries(results: dict[str, Times], is_full: bool) -> None:
    for name, summarise in SUMMARIES.items():
        cells = [f"**{name}**"]
        for n in THREADS:
            figure = summarise([ratio(times, "LiteRT", n) for times in results.values()])
            cells += ["", f"**{figure:.2f}**", *[""] * is_full]
        print_row(*cells, *[""] * is_full)


def report(
    group: str, models: Sequence[Path], blocks: int, peak: dict[str, float] | None
) -> tuple[dict[str, Times], bool]:
    """The times of each model, and whether Midge has failed on any.

    With a peak, the table is a full one: it has each model's share of that, and OpenVINO.
    """
    print(f"\n### {group}\n")
    peers = ["LiteRT ÷ Midge", "OpenVINO ÷ Midge"] if peak else ["LiteRT ÷ Midge"]
    columns = [cell for n in THREADS for cell in (f"ms, {n} thread{'s' * (n > 1)}", *peers)]
    print_header(1, "Model", *columns, *(["Share of peak"] if peak else []))
    results, failures = {}, {}
    for model in models:
        try:
            results[model.stem] = measure(model, blocks, with_openvino=bool(peak))
        except RunError as error:
            failures[model.stem] = error
        else:
            print_model(model, results[model.stem], peak)
    if len(results) > 1:
        print_summaries(results, is_full=bool(peak))
    if failures:
        print(f"\nThe figures leave out {len(failures)} of {len(models)} models:\n")
        print(*(f"- `{name}`: {error}" for name, error in failures.items()), sep="\n")
    return results, any(error.runtime == "Midge" for error in failures.values())


def report_suite(blocks: int, chart_path: Path | None) -> bool:
    """Whether Midge has failed on any model."""
    peak = measure_peak()
    print(f"OpenVINO {importlib.metadata.version('openvino')}.")
    print("Peak, in GMAC/s:", ", ".join(f"{kind} {rate / 1e9:.1f}" for kind, rate in peak.items()))
    reports = [
        report(group, [find_model(name) for name in members], blocks, peak)
        for group, members in SUITE.items()
    ]
    if chart_path:
        import chart

        results = {name: times for group, _ in reports for name, times in group.items()}
        ratios = {n: [ratio(times, "LiteRT", n) for times in results.values()] for n in THREADS}
        chart.draw(list(results), ratios, chart_path)
    return any(has_failed for _, has_failed in reports)


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text} is less than 1")
    return int(text)


def main(command_line: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", help="paths or names, in place of the suite")
    parser.add_argument("--rest", action="store_true", help="the corpus's other models, likewise")
    parser.add_argument("--blocks", type=positive, default=10, help="per runtime (default: 10)")
    parser.add_argument("--chart", type=Path, help="an image file to draw the suite's ratios in")
    arguments = parser.parse_args(command_line)
    names = arguments.models
    if arguments.rest:
        in_suite = {name for members in SUITE.values() for name in members}
        names += sorted({path.stem for path in CORPUS_MODELS.glob("*.tflite")} - in_suite)

    print(describe_cpu(), describe_versions(), sep="\n")
    if not names:
        return int(report_suite(arguments.blocks, arguments.chart))
    _, has_failed = report("Models", [find_model(name) for name in names], arguments.blocks, None)
    return int(has_failed)


if __name__ == "__main__":
    raise SystemExit(main())
