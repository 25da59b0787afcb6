"""Timing several things in one run, and reporting it."""

import importlib.metadata
import os
import platform
import re
import statistics
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import midge

WARM_UP_SECONDS = 0.2
BLOCK_SECONDS = 0.05
PAUSE_SECONDS = 0.06  # For one runtime's spinning threads to fall asleep before the other starts.
VECTOR_FEATURE = re.compile(r"sse4_\d|avx.*|fma|f16c|amx_.*|neon|asimd.*|i8mm|bf16|sve2?|sme2?")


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


def time_in_turns(invokes: Sequence[Callable[[], object]], blocks: int) -> list[float]:
    """The median time of each. Short turns let a drift in the machine's speed reach all alike."""
    for invoke in invokes:
        time_block(invoke, WARM_UP_SECONDS)
    times: list[list[float]] = [[] for _ in invokes]
    for _ in range(blocks):
        for invoke, own in zip(invokes, times, strict=True):
            own.extend(time_block(invoke, BLOCK_SECONDS))
    return [statistics.median(own) for own in times]


def describe_cpu() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    text = cpuinfo.read_text() if cpuinfo.exists() else ""
    fields = dict(re.findall(r"^(.+?)\s*: (.*)$", text, re.MULTILINE))
    name = fields.get("model name") or platform.processor() or platform.machine()
    if "cpu family" in fields:  # A virtual machine's name often leaves out the generation.
        name += f" (family {fields['cpu family']}, model {fields['model']})"
    flags = fields.get("flags", fields.get("Features", "")).split()
    features = " ".join(filter(VECTOR_FEATURE.fullmatch, flags)) or "unknown"
    return f"{name}, {os.cpu_count()} logical cores. Vector features: {features}."


def describe_versions() -> str:
    cap = os.environ.get("MIDGE_INSTRUCTION_SET")
    return (
        f"Midge {midge.__version__}{f' capped at {cap}' if cap else ''}, "
        f"LiteRT {importlib.metadata.version('ai-edge-litert')} with XNNPACK, "
        f"OpenVINO {importlib.metadata.version('openvino')}, "
        f"Python {platform.python_version()}."
    )


def print_row(*cells: str) -> None:
    print("|", " | ".join(cell.replace("|", "\\|") for cell in cells), "|", flush=True)


def print_header(text_columns: int, *cells: str) -> None:
    print_row(*cells)
    print("|---" * text_columns + "|--:" * (len(cells) - text_columns) + "|")


def milliseconds(seconds: float) -> str:
    return f"{1000 * seconds:#.4g}".removesuffix(".")
