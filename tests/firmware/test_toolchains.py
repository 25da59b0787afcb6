"""Compiled models give the desktop's bits with other compilers and flags than the benchmark's."""

from dataclasses import replace

import numpy as np
import pytest

from operators.test_mcu import draw_every_kind
from rig import Draw, Node, Quantization, Tensor, constant, firmware, run, serialize
from rig.c_api import REPOSITORY
from rig.compare import assert_same
from rig.firmware import CLANG, M0, M4, M55, output_of
from rig.library import run_file
from rig.model import as_model
from rig.weighted import SUM_TOLERANCE

SOFT_M4 = replace(M4, name="soft_m4", flags="-mcpu=cortex-m4 -mfloat-abi=soft")
M7 = replace(
    M4,
    name="m7",
    target="cortex-m7",
    flags="-mcpu=cortex-m7 -mfloat-abi=hard",
    emulator="qemu-system-arm -M mps2-an500",
)
CLANG_M0, CLANG_M4, CLANG_M55 = (
    replace(board, name=f"clang_{board}", compiler=CLANG) for board in (M0, M4, M55)
)


@pytest.fixture
def model(tmp_path):
    """It has layers of odd sizes for every kernel."""
    model = as_model(draw_every_kind(Draw.seeded(0)))
    (tmp_path / "model.tflite").write_bytes(serialize(model))
    return model


# Where the compiler is told to avoid unaligned accesses, board.c makes the processor trap on them.
# That is Clang's default.
@pytest.mark.parametrize(
    ("board", "flags"),
    [
        (M4, "-Os -mno-unaligned-access"),
        (M4, "-O2 -fno-omit-frame-pointer"),
        (SOFT_M4, "-O0 -mno-unaligned-access -ffixed-r9"),
        (M7, "-O3 -fno-omit-frame-pointer -mno-unaligned-access"),
        (M55, "-O2 -fno-omit-frame-pointer -mno-unaligned-access"),
        (CLANG_M0, "-Os"),
        (CLANG_M4, "-Os"),
        (CLANG_M4, "-O2 -munaligned-access -fno-omit-frame-pointer"),
        (CLANG_M55, "-O2"),
    ],
    ids=str,
)
def test_kernels(model, tmp_path, board, flags):
    image = firmware.build(board, tmp_path / "model.tflite", tmp_path, level=flags)
    assert_same([done.outputs for done in image.run(model.feeds)], run(model), SUM_TOLERANCE)


def test_fast_math_changes_no_result_or_is_refused(tmp_path):
    x = Tensor("float32", (4,))
    quantized = Tensor("int8", (4,), Quantization(0.3, 0))
    nodes = [Node("QUANTIZE", [x], [quantized]), Node("NOT_EQUAL", [x, x], [Tensor("bool", (4,))])]
    nodes += [Node("REDUCE_MAX", [x, constant([0])], [Tensor("float32", ())])]
    file = serialize(nodes)
    (tmp_path / "model.tflite").write_bytes(file)
    ties = (np.arange(-128, 128, dtype=np.float32) + 0.5) * np.float32(0.3)
    feeds = [[row] for row in (*ties.reshape(-1, 4), np.float32([1, np.nan, 2, np.inf]))]
    image = firmware.build(M4, tmp_path / "model.tflite", tmp_path, level="-Ofast")
    assert_same([done.outputs for done in image.run(feeds)], run_file(file, feeds), tolerance=0)
    with pytest.raises(AssertionError, match="wrong results with -ffast-math"):
        firmware.build(CLANG_M4, tmp_path / "model.tflite", tmp_path, level="-Ofast")


def test_the_interpreter_from_clang_on_a_core_that_traps(model, tmp_path):
    image = firmware.build(CLANG_M4, tmp_path / "model.tflite", tmp_path, "--interpreter")
    assert_same([done.outputs for done in image.run(model.feeds)], run(model), SUM_TOLERANCE)


def test_the_dsp_kernels_need_no_intrinsics(tmp_path):
    """GCC 7, which Arduino's boards use, has an <arm_acle.h> without them."""
    (tmp_path / "arm_acle.h").touch()
    digits = REPOSITORY / "examples/digits/digits.tflite"
    firmware.midge("compile", digits, "--target", M4.target, "-o", tmp_path)
    compiler = f"{M4.prefix}gcc {M4.flags} {firmware.FLAGS} -Os -I{tmp_path}".split()
    output_of(*compiler, "-c", *sorted(tmp_path.glob("midge_kernels_mcu_*.c")), cwd=tmp_path)
