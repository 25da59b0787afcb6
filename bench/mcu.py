"""Measure Midge on emulated Cortex-M boards, and print Markdown tables beside TFLite Micro.

The figures are exact counts. Those of the last --write are in mcu.json and in the manual, and
tests/firmware/test_figures.py fails if a build's differ.
"""

import argparse
import json
import os
import re
import statistics
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from rig import Draw, firmware
from rig.dtypes import Array
from rig.library import run_file

ROOT = Path(__file__).resolve().parents[1]
SHARED = Path(os.environ.get("MIDGE_SHARED") or ROOT.parent / "shared")
DATA = ROOT / "bench/mcu.json"
MANUAL = ROOT / "docs/microcontrollers.md"


class Figures(NamedTuple):
    ram: int
    code: int
    m4_instructions: int
    m55_instructions: int
    invoke_stack: int
    setup_stack: int  # For making an interpreter.


Results = dict[str, dict[str, Figures]]  # By mode, and then by model.

# TFLite Micro 90b983c2 with CMSIS-NN 4ab83cc3, by the method in docs/microcontrollers.md.
# For int8 convolutional and dense models: the first four of the figures.
TFLITE_MICRO = {
    "mlperf_kws_int8": (22_824, 53_548, 7_698_750, 1_814_618),
    "mlperf_ic_resnet_int8": (55_000, 51_352, 29_863_544, 4_912_003),
    "mlperf_vww_int8": (100_712, 53_548, 24_101_543, 6_557_951),
    "mlperf_ad_int8": (3_012, 27_204, 582_867, 149_929),
    "mlperf_sww_int8": (16_596, 51_012, 2_226_951, 407_288),
    "tflm_person_detect_int8": (82_316, 43_804, 22_928_030, 6_507_701),
    "tflm_micro_speech_int8": (6_836, 44_320, 1_495_353, 1_008_195),
}
# For other models: the kind, and the instructions on each board where it started.
OTHER_KINDS = {
    "arm_ds_cnn_small_16x8": ("16x8 convolutions", 16_008_062, 10_821_708),
    "tflm_dtln_int8": ("int8 LSTM", 746_839, 265_000),
    "tflm_mnist_lstm_int8": ("int8 LSTM", 574_909, 261_456),
    "tflm_keyword_scrambled_8bit": ("int8 SVDF", 120_362, None),
    "mlperf_ic_resnet_f32": ("Float convolutions", 88_732_827, 76_900_000),
}
# The options of `midge compile`, and the array that holds the weights.
MODES = {"interpreter": (["--interpreter"], "model_file"), "compiled": ([], "model_constants")}
MODELS = {mode: [*TFLITE_MICRO, *OTHER_KINDS] for mode in MODES}


def read_case(model: Path, image: firmware.Image) -> tuple[list[Array], Array]:
    """The recorded input and output. Without a recording: noise, and the desktop's output."""
    if model.with_suffix(".npz").exists():
        with np.load(model.with_suffix(".npz")) as case:
            return [case["input_0_0"]], case["output_0_0"]
    inputs = [Draw.seeded().values(port["type"], port["shape"]) for port in image.info["inputs"]]
    return inputs, run_file(model.read_bytes(), [inputs])[0][0].ravel()


def measure(name: str, mode: str, folder: Path) -> Figures:
    model = SHARED / "corpus/models" / f"{name}.tflite"
    options, weights = MODES[mode]
    m4, m55 = (
        firmware.build(board, model, folder / f"{name}-{mode}-{board}", *options)
        for board in (firmware.M4, firmware.M55)
    )
    inputs, expected = read_case(model, m4)
    runs = [image.run([inputs])[0] for image in (m4, m55)]
    for run in runs:  # The tolerance is for floats: integers must be equal.
        np.testing.assert_allclose(run.outputs[0].ravel(), expected, rtol=0, atol=1e-5)
    empty_flash, _ = firmware.build_without_model(firmware.M4, folder / "empty").sizes()
    symbols = m4.symbols()
    return Figures(
        ram=symbols["arena"] + symbols.get("state", 0),
        code=m4.sizes()[0] - empty_flash - symbols[weights],
        m4_instructions=runs[0].instructions,
        m55_instructions=runs[1].instructions,
        invoke_stack=max(run.stack_bytes for run in runs),
        setup_stack=max(run.setup_stack_bytes for run in runs),
    )


def plain_cores_table(folder: Path) -> str:
    """For one compiled model, on the boards that have neither DSP nor vector instructions."""
    model, rows = SHARED / "corpus/models/mlperf_kws_int8.tflite", []
    cores = ("Cortex-M0", firmware.M0, 29_000_000), ("RV32IMAC", firmware.RISCV, None)
    for core, board, peer in cores:
        image = firmware.build(board, model, folder / board.name)
        inputs, expected = read_case(model, image)
        (run,) = image.run([inputs])
        np.testing.assert_array_equal(run.outputs[0].ravel(), expected)
        rows.append([core, beside(run.instructions, peer)])
    return markdown(("Core", f"Instructions of `{model.stem}`"), rows)


def load() -> Results:
    return {
        mode: {name: Figures(**figures) for name, figures in models.items()}
        for mode, models in json.loads(DATA.read_text()).items()
    }


def save(results: Results) -> None:
    data = {
        mode: {name: figures._asdict() for name, figures in models.items()}
        for mode, models in results.items()
    }
    DATA.write_text(json.dumps(data, indent=2) + "\n")
    MANUAL.write_text(with_tables(MANUAL.read_text(), results))


def markdown(header: Sequence[str], rows: Sequence[Sequence[str]], text_columns: int = 1) -> str:
    rule = "|---" * text_columns + "|--:" * (len(header) - text_columns) + "|"
    first, *rest = (f"| {' | '.join(row)} |" for row in (header, *rows))
    return "\n".join([first, rule, *rest]) + "\n"


def beside(own: int, peer: int | None) -> str:
    return f"{own:,} ({own / peer:.2f})" if peer else f"{own:,}"


def int8_table(models: dict[str, Figures]) -> str:
    rows, ratios = [], []
    for name, peer in TFLITE_MICRO.items():
        pairs = list(zip(models[name][: len(peer)], peer, strict=True))
        ratios.append([own / other for own, other in pairs])
        rows.append([f"`{name}`", *(beside(*p) for p in pairs), str(models[name].invoke_stack)])
    columns = list(zip(*ratios, strict=True))
    summaries = {
        "Geometric mean": [statistics.geometric_mean(column) for column in columns],
        "Median": [statistics.median(column) for column in columns],
        "Worst": [max(column) for column in columns],
    }
    for title, values in summaries.items():
        rows.append([f"**{title}**", *(f"**{value:.2f}**" for value in values), ""])
    header = "Model", "RAM", "M4 code", "M4 instructions", "M55 instructions", "Stack"
    return markdown(header, rows)


def other_kinds_table(models: dict[str, Figures]) -> str:
    rows = [
        [
            f"`{name}`",
            kind,
            beside(models[name].m4_instructions, m4),
            beside(models[name].m55_instructions, m55),
            str(models[name].invoke_stack),
        ]
        for name, (kind, m4, m55) in OTHER_KINDS.items()
    ]
    return markdown(("Model", "Kind", "M4 instructions", "M55 instructions", "Stack"), rows, 2)


def tables(results: Results) -> dict[str, str]:
    """By the manual's headings."""
    setup_stack = max(figures.setup_stack for figures in results["interpreter"].values())
    return {
        "Interpreter against interpreter": int8_table(results["interpreter"]),
        "Compiled against interpreter": int8_table(results["compiled"]),
        "Other kinds of model": other_kinds_table(results["interpreter"]),
        "Other kinds, compiled": other_kinds_table(results["compiled"]),
        "Making an interpreter": markdown(
            ("Runtime", "Most stack"), [["Midge", f"{setup_stack:,}"], ["TFLite Micro", "744"]]
        ),
    }


def with_tables(manual: str, results: Results) -> str:
    """Replaces the first table under each heading."""
    for heading, table in tables(results).items():
        pattern = rf"(^### {heading}\n(?:(?![|#]).*\n)*)(?:\|.*\n)+"
        manual, count = re.subn(pattern, rf"\g<1>{table}", manual, flags=re.MULTILINE)
        if count != 1:
            raise SystemExit(f'{MANUAL} has no table under the heading "{heading}"')
    return manual


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--write", action="store_true", help="rewrite mcu.json and the manual")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        results = {
            mode: {name: measure(name, mode, Path(scratch)) for name in names}
            for mode, names in MODELS.items()
        }
        plain_cores = plain_cores_table(Path(scratch))
    print("Sizes are in bytes. In brackets: as a fraction of TFLite Micro with CMSIS-NN.")
    for heading, table in (tables(results) | {"Other cores": plain_cores}).items():
        print(f"\n### {heading}\n\n{table}", end="")
    if arguments.write:
        save(results)


if __name__ == "__main__":
    main()
