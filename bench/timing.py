"""Timing several things in one run."""

import statistics
import time
from collections.abc import Callable, Sequence

WARM_UP_SECONDS = 0.2
BLOCK_SECONDS = 0.05
PAUSE_SECONDS = 0.06  # For one runtime's spinning threads to fall asleep before the other starts.


def time_block(invoke: Callable[[], object], seconds: float) -> list[float]:
    """The time of each invoke in a block."""
    time.sleep(PAUSE_SECONDS)
    invoke()  # Wakes the threads and refills the caches.
    times: list[float] = []
    deadline = time.perf_counter() + seconds
    while (before := time.perf_counter()) < deadline or not times:
        invoke()
        times.append(time.perf_counter() - before)
    return times


def time_in_turns(
    invokes: Sequence[Callable[[], object]],
    blocks: int,
    before_turn: Callable[[int], object] = lambda position: None,
) -> list[float]:
    """The median time of each. Short turns let a drift in the machine's speed reach all alike."""

    def take_turn(position: int, seconds: float) -> list[float]:
        before_turn(position)
        return time_block(invokes[position], seconds)

    for position in range(len(invokes)):
        take_turn(position, WARM_UP_SECONDS)
    times: list[list[float]] = [[] for _ in invokes]
    for _ in range(blocks):
        for position, own in enumerate(times):
            own.extend(take_turn(position, BLOCK_SECONDS))
    return [statistics.median(own) for own in times]
