"""Operators with weights at their edges: what is refused, and sums of nothing."""

import struct

import numpy as np
import pytest

import midge
from rig import (
    Blockwise,
    Case,
    Node,
    Quantization,
    Tensor,
    assert_refused,
    check,
    constant,
    serialize,
)
from rig.weighted import SUM_TOLERANCE

STRIDES = {"stride_h": 1, "stride_w": 1}


def f32(*shape):
    return Tensor("float32", shape)


def q(dtype, *shape, scale=0.5, zero_point=0, axis=0):
    return Tensor(dtype, shape, Quantization(scale, zero_point, axis))


def fully_connected(x, *constants, outputs=None, **options):
    return Node("FULLY_CONNECTED", [x, *constants], outputs or [x.like()], **options)


def shuffled(x, weights):
    return fully_connected(x, weights, outputs=[q("int16"), x.like()], weights_format=1)


def blockwise(size=4, scales=None, zero_points=None, x=None, depth=8):
    scales = scales or constant(np.ones((3, 2)), "float16")
    weights = Tensor("int4", (3, depth), Blockwise(scales, size, zero_points))
    return fully_connected(x or f32(1, depth), weights)


def matmul(left, right, output=None, **options):
    return Node("BATCH_MATMUL", [left, right], [output or left.like()], **options)


def transposed(shape, weights=(3, 2, 2, 4), **options):
    inputs = [constant(shape), f32(*weights), f32(1, 2, 2, 4)]
    return Node("TRANSPOSE_CONV", inputs, [f32()], **STRIDES | options)


def custom(*fields):
    inputs, options = [f32(1, 2, 2, 4), f32(3, 2, 2, 4)], struct.pack(f"<{len(fields)}i", *fields)
    return Node("Convolution2DTransposeBias", inputs, [f32()], custom_options=options)


def conv_3d(*inputs, operator="CONV_3D", stride_d=1):
    return Node(operator, inputs, [f32()], stride_d=stride_d, **STRIDES)


REFUSED = [
    (fully_connected(q("int8", 2), q("uint8", 2, 2)), "has type uint8, expected int8"),
    (fully_connected(q("int8", 2), q("int8", 2, 2), q("int64", 2)), "expected int32"),
    (
        fully_connected(q("int8", 2), q("int8", 2, 2), constant([0, 9], "int32", Quantization(1))),
        "is a bias, so its scale must be the input's times the weights'",
    ),
    (fully_connected(f32(2), q("int8", 2, 2), q("int32", 2)), "expected float32"),
    (fully_connected(f32(2), q("int8", 2, 2, zero_point=1)), "zero point 1, expected 0"),
    (fully_connected(f32(2), Tensor("int8", (2, 2))), "no scale"),
    (fully_connected(q("int8", 2), q("int4", 2, 2, zero_point=1)), "zero point 1, expected 0"),
    (fully_connected(q("int16", 2, zero_point=1), q("int8", 2, 2)), "zero point 1, expected 0"),
    (fully_connected(q("uint8", 2), q("uint8", 2, 2, scale=[1, 2])), "expected a signed type"),
    (fully_connected(f32(2), f32(2, 2), fused_activation_function="TANH"), "fused activation 4"),
    (fully_connected(f32(2), f32(2, 2), outputs=[f32(), f32()]), "has 2 outputs, expected 1"),
    (Node("FULLY_CONNECTED", [f32(2), f32(2, 2)], []), "has 0 outputs, expected 1"),
    (fully_connected(f32(2), f32(2, 2), weights_format=1), "has 1 outputs, expected 2"),
    (fully_connected(f32(2), f32(2, 2), weights_format=2), "unknown format 2"),
    (fully_connected(f32(2), f32(2, 2), quant_spec=[1]), "quant_spec"),
    (shuffled(q("uint8", 16), q("uint8", 3, 16)), "multiples of 4 and 16"),
    (shuffled(q("uint8", 8), q("uint8", 4, 8)), "multiples of 4 and 16"),
    (shuffled(f32(16), q("uint8", 4, 16)), "expected uint8"),
    (blockwise(size=0), "whole blocks of 0"),
    (blockwise(size=3), "whole blocks of 3"),
    (blockwise(1, constant(np.ones((3, 2**16)), "float16"), depth=2**16), "more than 65535 blocks"),
    (blockwise(size=2), "expected 12 elements"),
    (blockwise(scales=f32(3, 2)), "not a constant of floats"),
    (blockwise(scales=constant(np.ones((3, 2)))), "not a constant of floats"),
    (blockwise(zero_points=constant(np.ones((3, 2)))), "zero points"),
    (blockwise(x=q("int8", 1, 8)), "blockwise"),
    (matmul(f32(2), f32(2, 2)), "at least rank 2"),
    (matmul(f32(2, 3), f32(3, 2), adj_y=True), "[2, 3] and [3, 2] transposed"),
    (matmul(f32(2, 1, 1), f32(3, 1, 1)), "cannot multiply"),
    (matmul(f32(2**16, 1), f32(1, 2**16)), "limit"),
    (matmul(q("int16", 2, 2), q("int8", 2, 2), Tensor("int32")), "expected int16"),
    (matmul(q("int8", 2, 2), q("int8", 2, 2), q("int32")), "the product of the inputs' scales"),
    (matmul(q("int8", 1, 1, zero_point=1), q("int8", 1, 1), q("int32", scale=0.25)), "point 1"),
    (matmul(f32(2, 2), q("int8", 2, 2, scale=[1, 2])), "scales along axis 0"),
    (transposed([1, 3, 3]), "expected 4 elements"),
    (transposed([2, 3, 3, 3]), "expected a batch of 1 and 3 channels"),
    (transposed([1, 3, 3, 4]), "expected a batch of 1 and 3 channels"),
    (transposed([1, -3, 3, 3]), "negative"),
    (transposed([1, 3, 3, 3], weights=(3, 2, 2, 5)), "expected 5 channels"),
    (transposed([1, 3, 3, 3], weights=(3, 2, 4)), "expected rank 4"),
    (transposed([1, 3, 3, 3], stride_w=0), "stride 0"),
    (custom(1, 2), "8 bytes of options"),
    (custom(0, 2, 2), "padding 0"),
    (custom(1, -2, 2), "stride -2"),
    (custom(1, 2**31 - 1, 2), "limit"),
    (conv_3d(f32(1, 2, 2, 2), f32(1, 1, 1, 2, 3)), "expected rank 5"),
    (conv_3d(f32(1, 2, 2, 2, 3), f32(1, 1, 1, 2, 3)), "expected 2 channels"),
    (conv_3d(f32(1, 2, 2, 2, 2), f32(1, 1, 1, 2, 3), f32(2)), "expected 3 elements"),
    (conv_3d(f32(1, 2, 2, 2, 2), f32(1, 1, 1, 2, 3), stride_d=0), "stride 0"),
]


@pytest.mark.parametrize(("node", "message"), REFUSED, ids=[message for _, message in REFUSED])
def test_is_refused(node, message):
    assert_refused(node, message)


@pytest.mark.parametrize("dtype", ["float32", "int8"])
def test_sums_of_nothing_leave_the_bias(draw, dtype):
    x, bias = draw.input("float32", (2, 0)), draw.constant("float32", (3,))
    quantization = draw.quantization(dtype, zero_point=0)
    node = fully_connected(x, draw.constant(dtype, (3, 0), quantization), bias)
    check(Case(node, lambda values: np.tile(values[bias], (2, 1))))

    weights = draw.input(dtype, (0, 3), quantization)
    node = matmul(draw.input("float32", (2, 0, 4)), weights, adj_x=True)
    check(Case(node, lambda _: np.zeros((2, 4, 3), np.float32)))


@pytest.mark.parametrize("extent", [0, 1, 5, 9])
def test_a_transposed_convolution_crops_or_pads_to_any_shape(draw, extent):
    x, weights = draw.input("float32", (1, 1, 3, 1)), draw.constant("float32", (1, 1, 2, 1))
    inputs = [constant([1, 1, extent, 1]), weights, x]
    node = Node("TRANSPOSE_CONV", inputs, [x.like()], padding="VALID", stride_h=1, stride_w=2)

    def formula(values):
        whole = np.outer(values[x], values[weights]).ravel()
        return np.pad(whole, (0, 3))[:extent].reshape(1, 1, extent, 1)

    check(Case(node, formula, SUM_TOLERANCE))


@pytest.mark.parametrize(("declared", "resized"), [(6, 10), (5, 9), (1, 10)])
def test_mediapipe_transposed_convolution_follows_a_resize(declared, resized):
    """An output that is declared one short of twice the input stays so."""
    x, weights = f32(1, 3, 3, 1), constant(np.ones((1, 2, 2, 1)), "float32")
    y, options = f32(1, declared, declared, 1), struct.pack("<3i", 1, 2, 2)
    node = Node("Convolution2DTransposeBias", [x, weights], [y], custom_options=options)
    net = midge.Interpreter(model_content=serialize(node))
    net.resize_tensor_input(0, [1, 5, 5, 1])
    net.allocate_tensors()
    image = np.arange(25, dtype=np.float32).reshape(1, 5, 5, 1)
    net.set_tensor(0, image)
    net.invoke()
    found = net.get_tensor(net.get_output_details()[0]["index"])
    np.testing.assert_array_equal(found, image.repeat(2, 1).repeat(2, 2)[:, :resized, :resized])
