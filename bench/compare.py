"""Measure Midge beside LiteRT with its default XNNPACK delegate, and print a Markdown table.

Both get the same file, inputs and thread count. After a warm-up they take turns in short blocks,
so that a drift in the machine's speed reaches both alike. Each one's time is the median of its
invokes, and the ratio is LiteRT's time divided by Midge's.
"""

import argparse
import importlib.metadata
import os
import platform
import re
import statistics
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from ai_edge_litert import interpreter as litert
from numpy.typing import NDArray

import midge

SUITE = {
    "Quantised": [
        "mobilenet_v2_224_int8",
        "mobilenet_v2_224_uint8",
        "ssd_mobilenet_v1_coco_uint8",
        "movenet_lightning_int8",
        "yolox_nano_int8",
        "mlperf_ic_resnet_int8",
        "mlperf_kws_int8",
        "mlperf_vww_int8",
    ],
    "Float": [
        "mobilenet_v1_025_224_f32",
        "deeplabv3_257_f32",
        "mp_face_landmark_f16",
        "mp_palm_detection_lite_f16",
        "mp_selfie_segmentation_f16",
        "mlperf_ic_resnet_f32",
        "basic_pitch",
        "litert_conformer",
    ],
    "Hybrid": ["yolox_nano_hybrid", "style_transfer_hybrid", "dtln_2_hybrid"],
}
SHARED = Path(os.environ.get("MIDGE_SHARED") or Path(__file__).resolve().parents[2] / "shared")
CORPUS_MODELS = SHARED / "corpus" / "models"

WARM_UP_SECONDS = 0.2
BLOCK_SECONDS = 0.05
PAUSE_SECONDS = 0.06  # For one runtime's spinning threads to fall asleep before the other starts.
VECTOR_FEATURE = re.compile(r"sse4_\d|avx.*|fma|f16c|amx_.*|neon|asimd.*|i8mm|bf16|sve2?|sme2?")

Invoke = Callable[[], None]


class CannotRunError(Exception):
    """A runtime has refused a model."""


@dataclass(frozen=True)
class Timing:
    midge_seconds: float
    litert_seconds: float

    @property
    def ratio(self) -> float:
        return self.litert_seconds / self.midge_seconds


# Measuring ----------------------------------------------------------------------------------------


def choose_inputs(model: Path, details: Sequence[Any]) -> list[NDArray[Any]]:
    """The inputs of the case that is recorded beside the model, or else seeded noise."""
    if (recorded := model.with_suffix(".npz")).exists():
        with np.load(recorded) as case:
            return [case[f"input_0_{position}"] for position in range(len(details))]

    random = np.random.default_rng(0)
    inputs = []
    for tensor in details:
        # Wider integers may be indices, for which only 0 is sure to be valid.
        limit = 256 if tensor["dtype"] in (np.int8, np.uint8) else 1
        noise = random.uniform(0, limit, tensor["shape"])
        inputs.append((noise.astype(int) if limit > 1 else noise).astype(tensor["dtype"]))
    return inputs


def start(runtime: str, interpreter_type: type, model: Path, threads: int) -> Invoke:
    try:
        net = interpreter_type(str(model), num_threads=threads)
        net.allocate_tensors()
        details = net.get_input_details()
        for tensor, value in zip(details, choose_inputs(model, details), strict=True):
            net.set_tensor(tensor["index"], value)
        net.invoke()
    except (RuntimeError, ValueError) as error:
        raise CannotRunError(f"{runtime} cannot run it: {' '.join(str(error).split())}") from error
    invoke: Invoke = net.invoke
    return invoke


def time_block(invoke: Invoke, seconds: float) -> list[float]:
    """The time of each invoke in a block."""
    time.sleep(PAUSE_SECONDS)
    invoke()  # Wakes the threads and refills the caches.
    times: list[float] = []
    deadline = time.perf_counter() + seconds
    while (before := time.perf_counter()) < deadline or not times:
        invoke()
        times.append(time.perf_counter() - before)
    return times


def measure(model: Path, threads: int, blocks: int) -> Timing:
    ours = start("Midge", midge.Interpreter, model, threads)
    theirs = start("LiteRT", litert.Interpreter, model, threads)
    time_block(ours, WARM_UP_SECONDS)
    time_block(theirs, WARM_UP_SECONDS)

    our_times, their_times = [], []
    for _ in range(blocks):
        our_times += time_block(ours, BLOCK_SECONDS)
        their_times += time_block(theirs, BLOCK_SECONDS)
    return Timing(statistics.median(our_times), statistics.median(their_times))


# Reporting ----------------------------------------------------------------------------------------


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
        f"Python {platform.python_version()}."
    )


def print_row(*cells: str) -> None:
    print("|", " | ".join(cell.replace("|", "\\|") for cell in cells), "|", flush=True)


def report(groups: dict[str, list[Path]], threads: int, blocks: int) -> dict[str, str]:
    """Print one table, and return the reason for each model that has no figures."""
    print(f"\n### {threads} thread{'s' if threads > 1 else ''}\n")
    print_row("Group", "Model", "Midge (ms)", "LiteRT (ms)", "LiteRT ÷ Midge")
    print("|---|---|--:|--:|--:|")
    refusals = {}
    for group, models in groups.items():
        ratios = []
        for model in models:
            try:
                timing = measure(model, threads, blocks)
            except CannotRunError as error:
                refusals[model.stem] = str(error)
                print_row(group, f"`{model.stem}`", "", "", "does not run")
                continue
            ratios.append(timing.ratio)
            times = (f"{1000 * s:#.4g}" for s in (timing.midge_seconds, timing.litert_seconds))
            print_row(group, f"`{model.stem}`", *times, f"{timing.ratio:.2f}")
        if ratios:
            label = f"**Geometric mean of {len(ratios)} of {len(models)}**"
            print_row(group, label, "", "", f"**{statistics.geometric_mean(ratios):.2f}**")
    return refusals


# The command --------------------------------------------------------------------------------------


def find_model(name: str) -> Path:
    for path in Path(name), CORPUS_MODELS / f"{name}.tflite":
        if path.is_file():
            return path
    sys.exit(f"{name} is neither a file nor a model in {CORPUS_MODELS}, which MIDGE_SHARED sets")


def group_models(names: Sequence[str]) -> dict[str, list[Path]]:
    group_of = {name: group for group, members in SUITE.items() for name in members}
    groups: dict[str, list[Path]] = {}
    for model in map(find_model, names or group_of):
        groups.setdefault(group_of.get(model.stem, "Other"), []).append(model)
    return groups


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text} is less than 1")
    return int(text)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "models", nargs="*", help="paths, or names in the corpus (default: the whole suite)"
    )
    parser.add_argument(
        "--threads", type=positive, action="append", help="may be repeated (default: 1 and 2)"
    )
    parser.add_argument("--blocks", type=positive, default=10, help="per runtime (default: 10)")
    arguments = parser.parse_args()
    groups = group_models(arguments.models)

    print(describe_cpu(), describe_versions(), sep="\n")
    refusals: dict[str, str] = {}
    for threads in arguments.threads or (1, 2):
        refusals |= report(groups, threads, arguments.blocks)
    if refusals:
        print("\n### Models that do not run\n")
        for name, reason in refusals.items():
            print(f"- `{name}`: {reason}")


if __name__ == "__main__":
    main()
