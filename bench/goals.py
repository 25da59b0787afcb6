"""Whether the measured ratios reach the goals."""

import math
import statistics
from collections.abc import Callable, Iterator, Mapping, Sequence

from agreement import FLOAT_NOISE
from measure import Result
from runtimes import THREADS
from suite import Group

SUMMARIES: dict[str, Callable[[Sequence[float]], float]] = {
    "Geometric mean": statistics.geometric_mean,
    "Median": statistics.median,
    "Worst": min,
}
NEAR_PEAK = 1.18  # A model that takes at most this many times its time at the peak.
AS_ACCURATE = 1.1  # A peer whose error is at most this many times Midge's.
SPREAD = 1.05  # Repeated timings differ by about this factor.


def is_near_peak(result: Result, threads: int) -> bool:
    return result.share_of_peak(threads) * NEAR_PEAK >= 1


def reaches_goal(group: Group, results: Sequence[Result], threads: int) -> bool:
    """A model without a result fails the group."""
    goal = group.goal
    ratios = []
    for result in results:
        is_credited = goal.accepts_peak and is_near_peak(result, threads)
        ratios.append(max(result.ratio(group.peers[0], threads), goal.mean * is_credited))
    figures = (summarise(ratios) for summarise in SUMMARIES.values())
    return len(results) == len(group.models) and all(
        figure >= least or math.isclose(figure, least)
        for figure, least in zip(figures, goal[:3], strict=True)
    )


def is_as_accurate(result: Result, peer: str) -> bool:
    errors = result.errors
    return not errors or errors[peer] <= max(AS_ACCURATE * errors["Midge"], FLOAT_NOISE)


def losses(results: Mapping[str, Result]) -> Iterator[str]:
    """A sentence for each loss: of speed or accuracy to a peer, or of speed on two threads."""
    for name, result in results.items():
        for peer, threads in result.times:
            if not peer.startswith("Midge") and (ratio := result.ratio(peer, threads)) < 1:
                excuse = "" if is_as_accurate(result, peer) else ", which is less accurate"
                where = f"`{name}` on {threads} thread{'s' * (threads > 1)}"
                yield f"{where}: {ratio:.2f} of {peer}{excuse}"
        ours, theirs = result.errors.get("Midge", 0), result.errors.get("LiteRT", math.inf)
        if ours > max(AS_ACCURATE * theirs, FLOAT_NOISE):
            yield f"`{name}`: Midge's error is {ours:.2g}, and LiteRT's is {theirs:.2g}"
        one, two = (result.times["Midge", threads] for threads in THREADS)
        if two > SPREAD * one:
            yield f"`{name}`: 2 threads take {two / one:.2f} times as long as 1"
