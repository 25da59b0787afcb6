"""Checking and timing one model."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from accuracy import error
from agreement import Outputs
from child import Announce, RunError, run_apart
from judge import check, find_truth
from peak import seconds_at_peak
from runtimes import STARTERS, THREADS, Started
from timing import time_in_turns

# These peers are left out where they fail. Any other runtime's failure leaves the model out.
OPTIONAL = "OpenVINO", "ONNX Runtime"

Times = dict[tuple[str, int], float]  # Seconds, by runtime and number of threads.


class Result(NamedTuple):
    times: Times
    errors: dict[str, float]  # By runtime. It is empty if there is nothing to measure against.
    has_float_truth: bool
    at_peak: dict[int, float]  # Seconds, by number of threads. It is empty if the peak is unknown.

    def ratio(self, peer: str, threads: int) -> float:
        return self.times[peer, threads] / self.times["Midge", threads]

    def share_of_peak(self, threads: int) -> float:
        return self.at_peak.get(threads, 0) / self.times["Midge", threads]


def _time(
    model: Path, runtimes: Sequence[str], blocks: int, announce: Announce
) -> tuple[Times, dict[str, Outputs]]:
    started: dict[tuple[str, int], Started] = {}
    for runtime in runtimes:
        announce(runtime)
        try:
            started |= {(runtime, n): STARTERS[runtime](model, n) for n in THREADS}
        except (RuntimeError, ValueError):
            if runtime not in OPTIONAL:
                raise
    keys = sorted(started, key=lambda key: key[1])
    invokes = [started[key].invoke for key in keys]
    seconds = time_in_turns(invokes, blocks, lambda position: announce(keys[position][0]))
    outputs: dict[str, Outputs] = {runtime: started[runtime, 1].outputs for runtime, _ in keys}
    return dict(zip(keys, seconds, strict=True)), outputs


def time_runtimes(
    model: Path, peers: Sequence[str], blocks: int
) -> tuple[Times, dict[str, Outputs]]:
    """The times of Midge and its peers, and the outputs of each."""
    try:
        return run_apart(partial(_time, model, ["Midge", *peers], blocks))
    except RunError as failure:
        if failure.runtime not in OPTIONAL:
            raise
        return time_runtimes(model, [peer for peer in peers if peer != failure.runtime], blocks)


def measure(model: Path, peers: Sequence[str], blocks: int) -> Result:
    """Raises a RunError if Midge is wrong, or if it or a peer that is not optional fails."""
    untimed = check(model)
    times, outputs = time_runtimes(model, peers, blocks)
    outputs.setdefault("LiteRT", untimed)
    at_peak = seconds_at_peak(model)
    truth = find_truth(model)
    errors = {name: error(model, own, truth) for name, own in outputs.items()} if truth else {}
    return Result(times, errors, truth is not None and truth.is_float, at_peak)
