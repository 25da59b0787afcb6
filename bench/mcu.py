"""Measure Midge on emulated Cortex-M boards beside TFLite Micro, and print Markdown tables."""

import os
import statistics
import tempfile
from pathlib import Path
from typing import NamedTuple

import numpy as np

from rig import firmware

SHARED = Path(os.environ.get("MIDGE_SHARED") or Path(__file__).resolve().parents[2] / "shared")


class Figures(NamedTuple):
    ram: int
    code: int
    m4_instructions: int
    m55_instructions: int


# TFLite Micro 90b983c2 with CMSIS-NN 4ab83cc3, by the method in docs/microcontrollers.md.
TFLITE_MICRO = {
    "mlperf_kws_int8": Figures(22_824, 53_548, 7_698_750, 1_814_618),
    "mlperf_ic_resnet_int8": Figures(55_000, 51_352, 29_863_544, 4_912_003),
    "mlperf_vww_int8": Figures(100_712, 53_548, 24_101_543, 6_557_951),
    "mlperf_ad_int8": Figures(3_012, 27_204, 582_867, 149_929),
    "mlperf_sww_int8": Figures(16_596, 51_012, 2_226_951, 407_288),
    "tflm_person_detect_int8": Figures(82_316, 43_804, 22_928_030, 6_507_701),
    "tflm_micro_speech_int8": Figures(6_836, 44_320, 1_495_353, 1_008_195),
}
# The options of `midge compile`, and the array that holds the weights.
MODES = {"Compiled": ([], "model_constants"), "Interpreter": (["--interpreter"], "model_file")}


def measure(name: str, mode: str, folder: Path) -> tuple[Figures, int]:
    """The figures, and the most stack that an invoke took."""
    model = SHARED / "corpus/models" / f"{name}.tflite"
    options, weights = MODES[mode]
    with np.load(model.with_suffix(".npz")) as case:
        inputs, expected = [case["input_0_0"]], case["output_0_0"]
    m4, m55 = (
        firmware.build(board, model, folder / f"{name}-{mode}-{board}", *options)
        for board in (firmware.M4, firmware.M55)
    )
    runs = [image.run([inputs])[0] for image in (m4, m55)]
    if not all(np.array_equal(run.outputs[0].ravel(), expected) for run in runs):
        raise SystemExit(f"{name} gave wrong results")
    empty_flash, _ = firmware.build_without_model(firmware.M4, folder / "empty").sizes()
    code = m4.sizes()[0] - empty_flash - m4.symbols()[weights]
    figures = Figures(m4.symbols()["arena"], code, *(run.instructions for run in runs))
    return figures, max(run.stack_bytes for run in runs)


def report(mode: str, folder: Path) -> None:
    print(f"\n### {mode}\n\n| Model | RAM | M4 code | M4 instructions | M55 instructions | Stack |")
    print("|---" + "|--:" * 5 + "|")
    rows = []
    for name, peer in TFLITE_MICRO.items():
        figures, stack = measure(name, mode, folder)
        rows.append([own / other for own, other in zip(figures, peer, strict=True)])
        cells = (f"{own:,} ({share:.2f})" for own, share in zip(figures, rows[-1], strict=True))
        print(f"| `{name}` | {' | '.join(cells)} | {stack} |", flush=True)
    means = (f"**{statistics.geometric_mean(column):.2f}**" for column in zip(*rows, strict=True))
    print(f"| **Geometric mean** | {' | '.join(means)} | |")


if __name__ == "__main__":
    print("Sizes are in bytes. In brackets: as a fraction of TFLite Micro with CMSIS-NN.")
    with tempfile.TemporaryDirectory() as scratch:
        for each in MODES:
            report(each, Path(scratch))
