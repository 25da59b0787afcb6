"""Time a language model beside LiteRT-LM and llama.cpp, and print Markdown tables.

FOLDER has the files that language_files.py writes. Each measurement has a process of its own, which
opens the model, and answers one prompt. The runtimes take turns.
"""

import argparse
import importlib.metadata
import multiprocessing
import statistics
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import midge
from language_limits import measure_limits
from language_runtimes import RUNTIMES, Job, Result, measure, quantize_for_llama_cpp
from machine import describe_cpu
from tables import print_header, print_row

WEIGHTS = ("int8", "int4")
PASSAGE_TOKENS = 100
PEERS = ("litert-lm-api", "llama-cpp-python")


def choose_prompt(folder: Path, length: int) -> tuple[list[int], int | None]:
    """A passage that repeats, and the token that comes next if a model can see that it does."""
    text = " ".join((Path(__file__).parents[1] / "LICENSE").read_text().split())
    passage = midge.LanguageModel(folder / "int8.litertlm").encode(text)[:PASSAGE_TOKENS]
    *prompt, following = (passage * length)[: length + 1]
    return prompt, following if length > 2 * PASSAGE_TOKENS else None


def median_result(results: list[Result]) -> Result:
    return Result(*(statistics.median(values) for values in zip(*results, strict=True)))


def measure_in_turns(job: Job, names: list[str], rounds: int) -> dict[str, list[Result]]:
    results: dict[str, list[Result]] = {name: [] for name in names}
    spawn = multiprocessing.get_context("spawn")
    for _ in range(rounds):
        for name in names:
            with ProcessPoolExecutor(1, spawn) as process:
                results[name].append(process.submit(measure, name, job).result())
    return results


def print_results(job: Job, rounds: dict[str, list[Result]]) -> None:
    results = {name: median_result(each) for name, each in rounds.items()}
    ours = results.get("Midge")
    for name, result in results.items():
        comparisons = ["", ""]
        if name == "Midge":
            limits = zip(result[:2], measure_limits(job), strict=True)
            comparisons = [f"{rate / limit:.0%} of {limit:.0f}" for rate, limit in limits]
        elif ours:
            comparisons = [f"{a / b:.2f}" for a, b in zip(ours[:2], result[:2], strict=True)]
        print_row(
            job.weights,
            str(job.threads),
            name,
            f"{result.prefill_rate:.0f}",
            f"{result.decode_rate:.1f}",
            f"{result.first_token_seconds:.2f}",
            f"{rounds[name][0].first_token_seconds:.2f}",
            f"{result.peak_bytes / 2**20:.0f}",
            *comparisons,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, metavar="FOLDER")
    parser.add_argument("--weights", nargs="+", choices=WEIGHTS, default=WEIGHTS)
    parser.add_argument("--runtimes", nargs="+", choices=RUNTIMES, default=list(RUNTIMES))
    parser.add_argument("--threads", nargs="+", type=int, default=[1, 2])
    parser.add_argument("--prefill", type=int, default=256, help="tokens in the prompt")
    parser.add_argument("--decode", type=int, default=128, help="tokens in the reply")
    parser.add_argument("--rounds", type=int, default=3, help="the table has their medians")
    parser.add_argument("--unchecked", action="store_true", help="for random weights")
    given = parser.parse_args()
    prompt, following = choose_prompt(given.folder, given.prefill)
    expected = None if given.unchecked else following

    installed = {
        package.name.replace("_", "-"): package for package in importlib.metadata.distributions()
    }
    print(
        describe_cpu(),
        *(f"{name} {installed[name].version}." for name in PEERS if name in installed),
    )
    print()
    print_header(
        3,
        *("Weights", "Threads", "Runtime", "Prefill (tokens/s)", "Decode (tokens/s)"),
        *("To the first token (s)", "In the first round", "Peak memory added (MiB)"),
        *("Midge's lead in prefill, or its share of the limit", "In decode"),
    )
    for weights in given.weights:
        if "llama.cpp" in given.runtimes:
            quantize_for_llama_cpp(given.folder, weights)
        for threads in given.threads:
            with tempfile.TemporaryDirectory() as cache:
                job = Job(given.folder, weights, threads, prompt, expected, given.decode, cache)
                print_results(job, measure_in_turns(job, given.runtimes, given.rounds))


if __name__ == "__main__":
    main()
