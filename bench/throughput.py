"""How many calls a second one midge.Model serves from one thread and from several."""

import argparse
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

import midge

ROUNDS = 5


def calls_per_second(model: midge.Model, callers: int, seconds: float) -> float:
    inputs = [np.zeros(details["shape"], details["dtype"]) for details in model.inputs]

    def call_repeatedly(_: int) -> float:
        calls, start = 0, time.perf_counter()
        while (elapsed := time.perf_counter() - start) < seconds:
            model(*inputs)
            calls += 1
        return calls / elapsed

    with ThreadPoolExecutor(callers) as pool:
        return sum(pool.map(call_repeatedly, range(callers)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="+", type=Path)
    parser.add_argument("--callers", type=int, default=2, help="threads that call the model")
    parser.add_argument("--seconds", type=float, default=0.5, help="of each round")
    arguments = parser.parse_args()

    print(f"| Model | 1 thread, calls/s | {arguments.callers} threads, calls/s | Ratio |")
    print("|---|--:|--:|--:|")
    for path in arguments.models:
        model = midge.Model(path)
        rounds = [
            [calls_per_second(model, count, arguments.seconds) for count in (1, arguments.callers)]
            for _ in range(ROUNDS)
        ]
        one, several = np.max(rounds, axis=0)
        print(f"| {path.stem} | {one:.1f} | {several:.1f} | {several / one:.2f} |")


if __name__ == "__main__":
    main()
