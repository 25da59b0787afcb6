"""Timing several things in one run."""

import argparse
import statistics
import time
from collections.abc import Callable, Sequence

WARM_UP_SECONDS = 0.1
BLOCK_SECONDS = 0.04
PAUSE_SECONDS = 0.06  # About how long a runtime's threads spin before they fall asleep.
FEWEST_TURNS = 3
ENOUGH_SECONDS = 1.0  # A slow model takes no more turns once it has been timed for this long.


def positive(text: str) -> int:
    """The type of an option that counts turns."""
    if int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text} is less than 1")
    return int(text)


def wait_for_sleep() -> None:
    """Waits until this process is idle, so that one runtime's threads do not slow the next."""
    pause = PAUSE_SECONDS / 5  # Longer than a tick, at which the system counts CPU time.
    for _ in range(25):
        before = time.process_time()
        time.sleep(pause)
        if time.process_time() - before < pause / 10:
            return


def time_block(invoke: Callable[[], object], seconds: float) -> list[float]:
    """The time of each invoke in a block."""
    wait_for_sleep()
    times: list[float] = []
    deadline = time.perf_counter() + seconds
    while (before := time.perf_counter()) < deadline or not times:
        invoke()
        times.append(time.perf_counter() - before)
    # The first wakes the threads and refills the caches. That is little in one that fills a block.
    return times[1:] or times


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
    for block in range(blocks):
        for position, own in enumerate(times):
            if block < FEWEST_TURNS or sum(own) < ENOUGH_SECONDS:
                own.extend(take_turn(position, BLOCK_SECONDS))
    return [statistics.median(own) for own in times]
