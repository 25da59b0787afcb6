"""Measure Midge beside LiteRT, OpenVINO and ONNX Runtime, and print Markdown tables.

All runtimes get the same network, inputs and thread count, and take turns in short blocks. Each
one's time is the median of its invokes, and a ratio is the peer's time divided by Midge's.

Midge's outputs are checked first. The exit status is 1 if Midge is wrong about any model, refuses
it or crashes on it.
"""

import argparse
import importlib.metadata
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from child import RunError, is_midge_at_fault
from goals import NEAR_PEAK, SUMMARIES, is_near_peak, losses, reaches_goal
from machine import describe_cpu, describe_versions
from measure import Result, measure
from peak import measure_peak
from runtimes import THREADS
from suite import EVERY_PEER, SUITE, Group, find_model, rest_of_corpus
from tables import milliseconds, print_failures, print_header, print_row
from timing import positive

PACKAGES = {"OpenVINO": "openvino", "ONNX Runtime": "onnxruntime"}
LEGEND = """
Two figures in a cell are for 1 thread and for 2. An error is the relative L2 distance from the
float network's result. A model marked * has no float twin, so its errors are from the result of
LiteRT's reference kernels. A peer's cells are empty if it cannot run the model."""


class Report(NamedTuple):
    group: Group
    results: dict[str, Result]  # By the model's name.
    has_failed: bool  # Midge has, on any model.


def by_threads(figure: Callable[[int], object], style: str = ".2f") -> str:
    return " / ".join(format(figure(threads), style) for threads in THREADS)


def summarise(report: Report, name: str, threads: int) -> float:
    peer = report.group.peers[0]
    return SUMMARIES[name]([result.ratio(peer, threads) for result in report.results.values()])


def print_model(name: str, result: Result, peers: Sequence[str]) -> None:
    def error(runtime: str) -> str:
        return f"{result.errors[runtime]:.2g}" if runtime in result.errors else ""

    cells = [f"`{name}`{'' if result.has_float_truth else ' *'}"]
    cells += by_threads(lambda n: milliseconds(result.times["Midge", n]), "s"), error("Midge")
    for peer in peers:
        has_run = (peer, 1) in result.times
        cells += by_threads(partial(result.ratio, peer)) if has_run else "", error(peer)
    print_row(*cells, by_threads(result.share_of_peak, ".0%") if result.at_peak else "")


def report_group(group: Group, blocks: int) -> Report:
    print(f"\n### {group.title}\n")
    columns = [cell for peer in group.peers for cell in (f"{peer} ÷ Midge", "Error")]
    print_header(1, "Model", "Midge (ms)", "Error", *columns, "Share of peak")
    results, failures = {}, {}
    for model in map(find_model, group.models):
        try:
            results[model.stem] = measure(model, group.peers, blocks)
        except RunError as error:
            failures[model.stem] = error
        else:
            print_model(model.stem, results[model.stem], group.peers)
    report = Report(group, results, is_midge_at_fault(failures.values()))
    for name in SUMMARIES if len(results) > 1 else ():
        figures = by_threads(partial(summarise, report, name))
        print_row(f"**{name}**", "", "", f"**{figures}**", *[""] * len(columns))
    print_failures(failures, len(group.models))
    return report


def print_goal(report: Report) -> None:
    group, results = report.group, list(report.results.values())
    cells = [group.title, group.peers[0]]
    for name, least in zip(SUMMARIES, group.goal[:3], strict=True):
        figures = by_threads(partial(summarise, report, name)) if results else ""
        cells.append(f"{figures} ({least:.2f})" if least else figures)
    cells.append(by_threads(lambda n: sum(is_near_peak(result, n) for result in results), "d"))
    print_row(*cells, by_threads(lambda n: "yes" if reaches_goal(group, results, n) else "no", "s"))


def print_goals(reports: Sequence[Report]) -> None:
    print("\n### Goals\n")
    print_header(2, "Group", "Beside", *SUMMARIES, "Models near the peak", "Reached")
    for report in reports:
        print_goal(report)
    print(
        f"\nThe goals are in brackets. A model is near the peak if its share is at least "
        f"{1 / NEAR_PEAK:.1%}. For the last column it then counts as reaching its group's mean, "
        "except among the float transformers and in 16x8."
    )


def print_losses(results: Mapping[str, Result]) -> None:
    print("\n### Losses\n")
    print("\n".join(f"- {loss}" for loss in losses(results)) or "None.")


def describe_run(groups: Sequence[Group]) -> None:
    print(describe_cpu(), describe_versions(), sep="\n")
    for peer, package in PACKAGES.items():
        if any(peer in group.peers for group in groups):
            print(f"{peer} {importlib.metadata.version(package)}.")
    if peak := measure_peak():
        rates = ", ".join(f"{kind} {rate / 1e9:.1f}" for kind, rate in peak.items())
        print(f"The peak of one core, in GMAC/s: {rates}.")
    print(LEGEND)


def parse(command_line: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    groups = ", ".join(SUITE)
    parser.add_argument("names", nargs="*", help=f"models or files, or the groups {groups}")
    parser.add_argument("--rest", action="store_true", help="the corpus's models outside the suite")
    parser.add_argument("--all-peers", action="store_true", help="also for models that are named")
    parser.add_argument("--blocks", type=positive, default=6, help="per runtime (default: 6)")
    parser.add_argument("--chart", type=Path, help="an image file to draw the ratios to LiteRT in")
    return parser.parse_args(command_line)


def choose_groups(arguments: argparse.Namespace) -> list[Group]:
    groups = [SUITE[name] for name in arguments.names if name in SUITE]
    models = [name for name in arguments.names if name not in SUITE]
    models += rest_of_corpus() if arguments.rest else []
    if models:
        peers = EVERY_PEER if arguments.all_peers else ["LiteRT"]
        groups.append(Group("Models", models, peers=peers))
    return groups or list(SUITE.values())


def main(command_line: Sequence[str] | None = None) -> int:
    arguments = parse(command_line)
    groups = choose_groups(arguments)
    for name in (name for group in groups for name in group.models):
        find_model(name)  # A wrong name stops the run at once.
    describe_run(groups)
    reports = [report_group(group, arguments.blocks) for group in groups]
    results = {name: result for report in reports for name, result in report.results.items()}
    if with_goals := [report for report in reports if report.group in SUITE.values()]:
        print_goals(with_goals)
    print_losses(results)
    if arguments.chart:
        import chart

        drawn = {name: result for name, result in results.items() if ("LiteRT", 1) in result.times}
        ratios = {n: [result.ratio("LiteRT", n) for result in drawn.values()] for n in THREADS}
        chart.draw(list(drawn), ratios, arguments.chart)
    return int(any(report.has_failed for report in reports))


if __name__ == "__main__":
    raise SystemExit(main())
