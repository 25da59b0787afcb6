"""Products with computed weights that are large enough for `cpu` to cut them up.

It cuts rows into tiles, columns into blocks, and the depth of int16 products into chunks. The
reference back end is the judge.
"""

from math import sqrt

import numpy as np
import pytest

from rig import Case, Node, Quantization, Tensor, check, constant, run
from rig.elementwise import fed
from rig.library import Configuration

# The types of the two sides, and the right side's zero point.
SCHEMES = {
    "float32": ("float32", "float32", 0),
    "int8": ("int8", "int8", 7),
    "hybrid": ("float32", "int8", 0),
    "16x8": ("int16", "int8", 0),
    "int16": ("int16", "int16", 0),
}


def noise(random, dtype, shape, zero_point=0, most=None):
    """An input whose real values go from about -1 to 1."""
    if dtype == "float32":
        # Each row has the same range, and no value is near a tie of a hybrid layer's rounding.
        values = random.integers(-128, 128, shape)
        values[..., 0], values[..., -1], values[..., 0, :], values[..., -1, :] = (
            -128,
            127,
            -128,
            127,
        )
        values[..., 0, -1], values[..., -1, 0] = 127, -128
        return fed(values / 128, dtype)
    end = np.iinfo(dtype).max + 1
    values = random.integers(-(most or end), most or end, shape)
    return fed(values, dtype, Quantization(1 / end, zero_point))


def result_of(dtype, depth):
    if dtype == "float32":
        return Tensor(dtype)
    return Tensor(dtype, None, Quantization(sqrt(depth) / np.iinfo(dtype).max))


def check_against_reference(node):
    [[expected], *_] = run(node, Configuration(backends="reference", on_heap=True))
    check(Case(node, lambda _: expected, 1e-4))


@pytest.mark.parametrize("scheme", SCHEMES)
@pytest.mark.parametrize(
    ("rows", "depth", "columns", "adj_x", "adj_y"),
    [
        (53, 35, 131, True, False),
        (5, 1101, 259, False, True),
        (3, 515, 70, False, False),
        (2, 67, 131, False, True),
        (131, 67, 1, True, False),
    ],
)
def test_batch_matmul(scheme, rows, depth, columns, adj_x, adj_y):
    random = np.random.default_rng(0)
    left, right, zero_point = SCHEMES[scheme]
    a = noise(random, left, (depth, rows) if adj_x else (rows, depth), -3 * (left == "int8"))
    b = noise(random, right, (columns, depth) if adj_y else (depth, columns), zero_point)
    y = result_of(left, depth)
    check_against_reference(Node("BATCH_MATMUL", [a, b], [y], adj_x=adj_x, adj_y=adj_y))


@pytest.mark.parametrize("scheme", ["float32", "int8", "hybrid", "16x8"])
@pytest.mark.parametrize("rows", [2, 7])
def test_fully_connected_with_a_bias_and_a_scale_for_each_column(scheme, rows):
    random = np.random.default_rng(0)
    left, right, _ = SCHEMES[scheme]
    x, weights = noise(random, left, (rows, 1200)), noise(random, right, (270, 1200))
    if right == "int8":
        weights.quantization = Quantization(random.uniform(0.002, 0.008, 270))
    bias_type = {"float32": "float32", "int8": "int32", "int16": "int64"}[left]
    bias = constant(random.integers(-9, 9, 270) * (1 if left == "float32" else 9999), bias_type)
    check_against_reference(Node("FULLY_CONNECTED", [x, weights, bias], [result_of(left, 1200)]))


@pytest.mark.parametrize("last", [-16383, -16384, -32768])
def test_int16_rows_on_either_side_of_what_one_pass_can_sum(last):
    a = fed([[-32768, -16384, last]], "int16", Quantization(1))
    b = fed([[-32768, 32767]] * 3, "int16", Quantization(1))
    check_against_reference(
        Node("BATCH_MATMUL", [a, b], [Tensor("int16", None, Quantization(2**17))])
    )


@pytest.mark.parametrize("value", [-32768, 32767, 255])
def test_int16_extremes_fill_a_chunk(value):
    a = fed(np.full((2, 513), value), "int16", Quantization(1))
    b = fed([[-32768, 32767]] * 513, "int16", Quantization(1))
    y = Tensor("int16", None, Quantization(abs(value) * 1000))
    check_against_reference(Node("BATCH_MATMUL", [a, b], [y]))


@pytest.mark.parametrize("operator", ["CONV_3D", "CONV_3D_TRANSPOSE"])
def test_a_3d_convolution_of_several_tiles_and_panels(operator):
    random = np.random.default_rng(0)
    x, bias = noise(random, "float32", (2, 5, 7, 9, 3)), constant(random.random(67), "float32")
    if operator == "CONV_3D":
        inputs = [x, constant(random.normal(size=(2, 3, 3, 3, 67)), "float32"), bias]
    else:
        weights = constant(random.normal(size=(2, 3, 3, 67, 3)), "float32")
        inputs = [constant([2, 5, 7, 18, 67]), weights, x, bias]
    strides = {"stride_d": 1, "stride_h": 1, "stride_w": 2}
    check_against_reference(Node(operator, inputs, [Tensor("float32")], padding="SAME", **strides))
