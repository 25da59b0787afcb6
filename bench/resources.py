"""Measure start-up, memory, idling and how time grows with the input, and print Markdown tables."""

import multiprocessing
import re
import statistics
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from math import prod
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

import midge
from machine import describe_cpu, describe_versions
from measure import check
from runtimes import INTERPRETERS, choose_inputs, load
from suite import find_model
from tables import milliseconds, print_header, print_row
from timing import time_in_turns

MOBILENETS = ("mobilenet_v2_224_int8", "mobilenet_v2_f32")
STARTERS: dict[str, Callable[..., Any]] = {
    **INTERPRETERS,
    "Midge, small weights": partial(midge.Interpreter, small_weights=True),
}
STARTS = 9


def resident_bytes(field: str) -> int:
    (kibibytes,) = re.findall(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())
    return 1024 * int(kibibytes)


def start_once(runtime: str, model: Path, value: NDArray[Any]) -> tuple[float, int]:
    """In a new process: seconds to the first result, and the peak of resident memory added."""
    Path("/proc/self/clear_refs").write_text("5")  # Resets the peak.
    before, start = resident_bytes("VmRSS"), time.perf_counter()
    net = STARTERS[runtime](str(model))
    net.allocate_tensors()
    net.set_tensor(net.get_input_details()[0]["index"], value)
    net.invoke()
    net.get_tensor(net.get_output_details()[0]["index"])
    return time.perf_counter() - start, resident_bytes("VmHWM") - before


def report_start_up() -> None:
    print("\n### Start-up and memory\n")
    print_header(2, "Model", "Runtime", "To the first result (ms)", "Peak memory added (MB)")
    spawn = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(1, spawn, max_tasks_per_child=1) as processes:
        for name in (*MOBILENETS, "resnet_50_int8", "resnet_50_f32"):
            model = find_model(name)
            check(model)
            (value,) = choose_inputs(model, midge.Interpreter(model).get_input_details())
            for runtime in STARTERS if name == "resnet_50_f32" else INTERPRETERS:
                start = partial(start_once, runtime, model, value)
                runs = [processes.submit(start).result() for _ in range(STARTS)]
                seconds, size = (statistics.median(column) for column in zip(*runs, strict=True))
                print_row(f"`{name}`", runtime, milliseconds(seconds), f"{size / 1e6:.1f}")


def resized(model: Path, shape: tuple[int, ...]) -> Callable[[], None]:
    net = midge.Interpreter(model)
    (tensor,) = net.get_input_details()
    net.resize_tensor_input(tensor["index"], shape)
    net.allocate_tensors()
    net.set_tensor(
        tensor["index"], np.random.default_rng(0).integers(0, 4, shape).astype(tensor["dtype"])
    )
    return net.invoke


def report_scaling() -> None:
    print("\n### Time per pixel, against one image of 224 by 224\n")
    shapes = (1, 224, 224, 3), (10, 224, 224, 3), (1, 704, 704, 3)
    print_header(1, "Model", "10 images", "704 by 704")
    for name in "mobilenet_v2_int8", "mobilenet_v2_f32":
        times = time_in_turns([resized(find_model(name), shape) for shape in shapes], 10)
        base, *others = (
            seconds / prod(shape) for seconds, shape in zip(times, shapes, strict=True)
        )
        print_row(f"`{name}`", *(f"{other / base:.2f}" for other in others))


def report_idling() -> None:
    net = load(midge.Interpreter, find_model(MOBILENETS[0]), num_threads=2)
    net.invoke()
    before = time.process_time()
    time.sleep(1)
    used = milliseconds(time.process_time() - before)
    print(f"\nIn the second after an invoke on 2 threads, the process used {used} ms of CPU.")


if __name__ == "__main__":
    print(describe_cpu(), describe_versions(), sep="\n")
    report_start_up()
    report_scaling()
    report_idling()
