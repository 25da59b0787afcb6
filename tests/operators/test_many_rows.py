"""Layers that are large enough for the gemm for many rows: 16-bit sums, or AMX."""

import subprocess
from dataclasses import replace
from math import prod, sqrt

import numpy as np
import pytest

from rig import Node, Quantization, Tensor, constant, run, serialize
from rig.backends import INSTRUCTION_SETS
from rig.c_api import BUILD
from rig.case import BEST, REFERENCE, THREADED
from rig.compare import assert_same
from rig.elementwise import fed

# The operator, the shapes of its input and its weights, and its options.
LAYERS = {
    "matrix": ("FULLY_CONNECTED", (61, 328), (203, 328), {}),
    "pointwise": ("CONV_2D", (2, 9, 7, 248), (136, 1, 1, 248), {"stride_h": 1, "stride_w": 1}),
    "strided": ("CONV_2D", (1, 21, 19, 56), (150, 3, 3, 56), {"stride_h": 2, "stride_w": 2}),
}
SCHEMES = ["int8", "uint8", "hybrid"]


def smooth(random, shape):
    """Bytes that differ little within a channel, apart from a few outliers."""
    values = random.integers(-40, 40, shape[-1]) + random.normal(0, 12, shape).round()
    return np.where(random.random(shape) < 0.003, random.integers(-128, 128, shape), values)


def large_layer(name, scheme, make_bytes=smooth):
    random = np.random.default_rng(0)
    operator, shape, weights_shape, options = LAYERS[name]
    values = make_bytes(random, shape).clip(-128, 127)
    weights = random.normal(0, 35, weights_shape).round().clip(-127, 127)
    columns, depth = weights_shape[0], prod(weights_shape[1:])
    bias = random.integers(-999, 999, columns)
    if scheme == "hybrid":
        values[..., 0], values[..., 1] = -128, 127  # Quantising then gives these same bytes.
        scales = Quantization(random.uniform(0.5, 1, columns) / 128 / sqrt(depth))
        inputs = [fed(values / 128, "float32"), constant(weights, "int8", scales)]
        return Node(
            operator, [*inputs, constant(bias / 999, "float32")], [Tensor("float32")], **options
        )
    offset, zero_point = (128, 117) if scheme == "uint8" else (0, 0)
    x = fed(values + offset, scheme, Quantization(1, offset - 9))
    weights = constant(
        (weights + zero_point).clip(offset - 128), scheme, Quantization(1, zero_point)
    )
    y = Tensor(scheme, None, Quantization(30 * sqrt(depth), offset))
    return Node(operator, [x, weights, constant(bias, "int32", Quantization(1))], [y], **options)


@pytest.mark.parametrize("scheme", SCHEMES)
@pytest.mark.parametrize("name", LAYERS)
@pytest.mark.parametrize(
    "make_bytes",
    [smooth, lambda random, shape: random.choice([-128, 127], shape)],
    ids=["smooth", "extreme"],
)
def test_every_instruction_set_agrees_with_the_reference(name, scheme, make_bytes):
    node = large_layer(name, scheme, make_bytes)
    expected = run(node, REFERENCE)
    for instruction_set in INSTRUCTION_SETS:
        for configuration in (BEST, THREADED):
            got = run(node, replace(configuration, instruction_set=instruction_set))
            assert_same(got, expected, 1e-5)


@pytest.mark.parametrize("scheme", SCHEMES)
@pytest.mark.parametrize("name", LAYERS)
def test_emulated_amx_gives_the_bits_of_vnni(name, scheme, tmp_path):
    runner = BUILD / "tests/run_model_amx"
    if INSTRUCTION_SETS[-1] != "avx512vnni" or not runner.exists():
        pytest.skip("AMX is emulated only with AVX-512 VNNI, no real AMX, and a recent compiler")
    node = large_layer(name, scheme)
    [[expected], *_] = run(node, THREADED)
    (tmp_path / "model.tflite").write_bytes(serialize(node))
    result = subprocess.run(
        [runner, tmp_path / "model.tflite", "2"],
        input=b"\n" + node.inputs[0].feeds[0].tobytes(),
        capture_output=True,
        check=True,
    )
    assert result.stdout.endswith(expected.tobytes())
    assert int(result.stderr.split()[0]) > 0, "no tile product ran"
