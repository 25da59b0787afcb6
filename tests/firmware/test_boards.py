"""Both modes give the desktop's bits on emulated boards, in the RAM that they state."""

import re

import numpy as np
import pytest

from operators.test_mcu import draw_every_kind
from rig import Draw, firmware, run, serialize
from rig.compare import assert_same
from rig.firmware import EXAMPLE, HARNESS, M0, M4, M55, RISCV, output_of
from rig.library import run_file
from rig.model import as_model
from rig.weighted import SUM_TOLERANCE

# With the RAM that TFLite Micro needs.
BENCHMARKS = {
    "mlperf_kws_int8": 22_824,
    "mlperf_ic_resnet_int8": 55_000,
    "mlperf_vww_int8": 100_712,
    "mlperf_ad_int8": 3_012,
    "mlperf_sww_int8": 16_596,
    "tflm_person_detect_int8": 82_316,
    "tflm_micro_speech_int8": 6_836,
}
# Between them: variables, an LSTM, FFTs, uint8, 16x8 and hybrid layers.
OTHERS = [
    "mww_v2_okay_nabu",
    "tflm_mnist_lstm_int8",
    "tflm_audio_preprocessor_int8",
    "arm_ds_cnn_small_16x8",
]

on_each_board = pytest.mark.parametrize("board", [M4, M55, M0, RISCV], ids=str)
in_each_mode = pytest.mark.parametrize("mode", ["compiled", "interpreter"])


def flags(mode):
    return ["--interpreter"] if mode == "interpreter" else []


def check_recording(image, model):
    """Runs the model's recorded inputs and then noise, twice with a reset between."""
    with np.load(model.with_suffix(".npz")) as case:
        feeds = [[case[key]] for key in case if re.fullmatch(r"input_\d+_0", key)]
    feeds.append([Draw.seeded().values(feeds[0][0].dtype.name, feeds[0][0].shape)])
    runs = image.run([*feeds, None, *feeds])
    assert_same([done.outputs for done in runs], run_file(model.read_bytes(), feeds) * 2)
    return runs


@on_each_board
@in_each_mode
@pytest.mark.parametrize("name", [*BENCHMARKS, *OTHERS])
def test_corpus_models(corpus, tmp_path, name, mode, board):
    model = corpus / "models" / f"{name}.tflite"
    image = firmware.build(board, model, tmp_path, *flags(mode))
    runs = check_recording(image, model)

    symbols, stated = image.symbols(), image.info["ram_bytes"][mode]
    assert not [symbol for symbol in symbols if re.search("malloc|printf|sbrk", symbol)]
    assert symbols["arena"] + symbols.get("state", 0) == stated
    if name in BENCHMARKS:
        assert stated <= BENCHMARKS[name]
        assert image.sizes()[1] - stated < 32, "something else takes RAM"
        assert all(0 < done.stack_bytes < 1024 for done in runs)
    if (name, mode) == ("mlperf_kws_int8", "compiled") and board in (M0, RISCV):
        most = 20e6 if board is M0 else 13e6  # As the manual says.
        assert 0 < runs[0].instructions < most


@on_each_board
@in_each_mode
def test_visual_wake_words_in_34_kib(corpus, tmp_path, mode, board):
    model = corpus / "models/mlperf_vww_int8.tflite"
    limit = (34 if mode == "compiled" else 48) * 1024
    image = firmware.build(board, model, tmp_path, "--max-ram", str(limit), *flags(mode))
    assert image.symbols()["arena"] <= limit
    assert all(done.stack_bytes < 1024 for done in check_recording(image, model))


@pytest.mark.parametrize("board", [M4, M55], ids=str)
def test_resnet_in_20_kib_for_few_more_instructions(corpus, tmp_path, board):
    model = corpus / "models/mlperf_ic_resnet_int8.tflite"
    plain = firmware.build(board, model, tmp_path / "plain")
    rolled = firmware.build(board, model, tmp_path / "rolled", "--max-ram", "20K")
    assert rolled.symbols()["arena"] <= 20 * 1024
    before, after = (check_recording(image, model)[0] for image in (plain, rolled))
    assert after.instructions < 1.05 * before.instructions
    assert after.stack_bytes < 1024


@pytest.mark.parametrize(
    ("board", "level"),
    [
        (M4, "-O0"),
        (M4, "-Os"),
        (M4, "-O3"),
        (M55, "-O0"),
        (M55, "-Os"),
        (M55, "-O3"),
        (M0, "-Os"),
        (RISCV, "-O2"),
    ],
    ids=str,
)
@pytest.mark.parametrize("seed", range(4))
def test_kernels_on_odd_shapes(tmp_path, seed, board, level):
    model = as_model(draw_every_kind(Draw.seeded(seed)))
    (tmp_path / "model.tflite").write_bytes(serialize(model))
    image = firmware.build(board, tmp_path / "model.tflite", tmp_path, level=level)
    assert_same([done.outputs for done in image.run(model.feeds)], run(model), SUM_TOLERANCE)


@on_each_board
def test_the_kernels_round_as_the_reference_does(tmp_path, board):
    """The program exits with 1 at the first difference, which fails `start`."""
    firmware.build_program(board, tmp_path, HARNESS / "arithmetic.c").start()


@pytest.mark.parametrize("word", ["yes", "no", "silence"])
def test_the_example_hears(corpus, word):
    models = (
        corpus / f"models/tflm_{name}_int8.tflite"
        for name in ("audio_preprocessor", "micro_speech")
    )
    said = output_of(EXAMPLE / "listen", *models, corpus / f"inputs/{word}_1000ms.wav")
    assert said.endswith(f"heard: {word}\n")
