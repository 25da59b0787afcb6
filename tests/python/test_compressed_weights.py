"""FULLY_CONNECTED on weights that stay compressed, and hybrid layers that share an input."""

import os
from dataclasses import replace
from unittest import mock

import numpy as np
import pytest

import midge
from rig import Blockwise, Graph, Model, Node, Quantization, Tensor, constant
from rig.backends import INSTRUCTION_SETS
from rig.library import ON_HEAP, interpreter, run_file
from rig.writer import pack, to_schema

BITS = {"int2": 2, "int4": 4, "int8": 8}
DRAW = np.random.default_rng


def integers(dtype, shape, seed=1):
    half = 1 << (BITS[dtype] - 1)
    return DRAW(seed).integers(-half, half, shape)


def exact_rows(rows, depth):
    """Rows that quantising does not change, each with its own scale and zero point."""
    draw = DRAW(2)
    steps = draw.integers(0, 256, (rows, depth))
    steps[:, :2] = 0, 255
    zero_points, scales = draw.integers(0, 256, (rows, 1)), 2.0 ** draw.integers(-9, -5, (rows, 1))
    return ((steps - zero_points) * scales).astype(np.float32)


def file_of(nodes, inputs, outputs):
    return pack(to_schema(Model(Graph(nodes, inputs, outputs))))


def check_layer(values, weights, reals, before=()):
    """A layer with a bias, whose output is added to a constant and rectified."""
    bias, addend = DRAW(3).uniform(-1, 1, (2, len(reals)))
    x = Tensor("float32", values.shape)
    product, y = (Tensor("float32", (len(values), len(reals))) for _ in range(2))
    nodes = [
        *before,
        Node("FULLY_CONNECTED", [x, weights, constant(bias, "float32")], [product]),
        Node("ADD", [product, constant(addend, "float32")], [y], fused_activation_function="RELU"),
    ]
    content = file_of(nodes, [x], [y])
    wanted = np.maximum(values.astype(float) @ reals.T + bias + addend, 0)
    for instruction_set in INSTRUCTION_SETS:
        with mock.patch.dict(os.environ, MIDGE_INSTRUCTION_SET=instruction_set):
            one, three = (midge.Model(content, threads=count) for count in (1, 3))
        assert [step.kernel for step in one.profile(values)][-1] == "compressed"
        np.testing.assert_allclose(one(values), wanted, atol=2e-5 * np.abs(wanted).max())
        np.testing.assert_array_equal(three(values), one(values))


@pytest.mark.parametrize("rows", [1, 4, 11, 251])
@pytest.mark.parametrize(
    ("dtype", "size", "scale_type"),
    [
        ("int4", 32, "float16"),
        ("int4", 8, "bfloat16"),
        ("int4", 168, "float32"),
        ("int2", 32, "float16"),
        ("int2", 144, "float32"),
    ],
)
def test_hybrid_layer_in_blocks(dtype, size, scale_type, rows):
    stored = integers(dtype, (131, 3 * size))
    scales = DRAW(4).integers(-100, 100, (131, 3)) / 1024  # Each type holds these exactly.
    weights = constant(stored, dtype, Blockwise(constant(scales, scale_type), size))
    check_layer(exact_rows(rows, 3 * size), weights, stored * np.repeat(scales, size, 1))


@pytest.mark.parametrize("rows", [1, 80])
@pytest.mark.parametrize("scale_count", [1, 111])
@pytest.mark.parametrize("dtype", ["int4", "int2"])
def test_hybrid_layer_without_blocks(dtype, scale_count, rows):
    stored, scales = integers(dtype, (111, 304)), np.linspace(0.01, 0.02, scale_count)
    weights = constant(stored, dtype, Quantization(scales))
    check_layer(exact_rows(rows, 304), weights, stored * scales[:, None])


@pytest.mark.parametrize(
    ("dtype", "depth", "rows"),
    [("int4", 304, 1), ("int4", 304, 251), ("int2", 304, 4), ("int2", 304, 11), ("int4", 8224, 7)],
)
def test_int8_layer(dtype, depth, rows):
    """One sum is the greatest that there can be, and at a depth of 8,224 it is just under 2^24."""
    stored, values = integers(dtype, (111, depth)), integers("int8", (rows, depth))
    stored[0], values[0] = stored.min(), 127
    bias = DRAW(3).integers(-999, 999, len(stored))
    bias[0] = 33 - stored[0] @ (values[0] + 5)
    scales = np.r_[1, np.linspace(0.002, 0.004, len(stored) - 1)]
    x = Tensor("int8", values.shape, Quantization(1.0, -5))
    y = Tensor("int8", (len(values), len(stored)), Quantization(1.0, 9))
    constants = (
        constant(stored, dtype, Quantization(scales)),
        constant(bias, "int32", Quantization(scales)),
    )
    content = file_of([Node("FULLY_CONNECTED", [x, *constants], [y])], [x], [y])
    feeds = [[values.astype(np.int8)]]
    wanted = run_file(content, feeds, replace(ON_HEAP, backends="reference"))
    assert wanted[0][0][0, 0] == 33 + 9
    for instruction_set in INSTRUCTION_SETS:
        steps = set()
        with interpreter(
            content, replace(ON_HEAP, instruction_set=instruction_set, threads=3)
        ) as net:
            np.testing.assert_array_equal(net.invoke(feeds[0], steps), wanted[0])
        assert [step.kernel for step in steps] == ["compressed"]


SHAPE = (203, 336)  # Smaller layers are expanded to floats when they are packed.


def float_rows(rows):
    return DRAW(5).normal(size=(rows, SHAPE[1])).astype(np.float32)


@pytest.mark.parametrize("rows", [1, 3, 14])
@pytest.mark.parametrize("scale_count", [1, SHAPE[0]])
@pytest.mark.parametrize("dtype", ["int8", "uint8", "int4", "int2"])
def test_integers_behind_dequantize(dtype, scale_count, rows):
    offset = 128 if dtype == "uint8" else 0
    stored = integers(dtype.removeprefix("u"), SHAPE) + offset
    zero_points = integers(dtype.removeprefix("u"), scale_count, seed=6) + offset
    scales = np.linspace(0.01, 0.02, scale_count)
    weights = Tensor("float32", SHAPE)
    node = Node(
        "DEQUANTIZE", [constant(stored, dtype, Quantization(scales, zero_points))], [weights]
    )
    check_layer(
        float_rows(rows), weights, (stored - zero_points[:, None]) * scales[:, None], [node]
    )


@pytest.mark.parametrize("rows", [1, 3, 14])
def test_float16_weights(rows):
    reals = DRAW(7).normal(size=SHAPE).astype(np.float16).astype(float)
    stored, weights = constant(reals, "float16"), Tensor("float32", SHAPE)
    check_layer(float_rows(rows), stored, reals)
    check_layer(float_rows(rows), weights, reals, [Node("DEQUANTIZE", [stored], [weights])])


def test_scales_along_the_inputs_are_applied_before_packing():
    stored, scales = integers("int8", SHAPE), np.linspace(0.01, 0.02, SHAPE[1])
    x, weights = Tensor("float32", (1, SHAPE[1])), Tensor("float32", SHAPE)
    y = Tensor("float32", (1, SHAPE[0]))
    nodes = [
        Node("DEQUANTIZE", [constant(stored, "int8", Quantization(scales, axis=1))], [weights]),
        Node("FULLY_CONNECTED", [x, weights, None], [y]),
    ]
    got = midge.Model(file_of(nodes, [x], [y]))(float_rows(1))
    np.testing.assert_allclose(got, float_rows(1) @ (stored * scales).T, atol=1e-3)


def test_layers_quantise_a_shared_input_once():
    """The third layer cuts the input into other rows, so it needs its own scales."""
    values = np.tile(exact_rows(6, 32), 2)
    x = Tensor("float32", values.shape)
    stored = [integers("int8", (40, depth), seed) for seed, depth in enumerate([64, 64, 32, 64])]
    outputs = [Tensor("float32", (values.size // w.shape[1], 40)) for w in stored]
    nodes = [
        Node("FULLY_CONNECTED", [x, constant(w, "int8", Quantization(0.5)), None], [y])
        for w, y in zip(stored, outputs, strict=True)
    ]
    model = midge.Model(file_of(nodes, [x], outputs))
    quantising = [step.node for step in model.profile(values) if "quantize" in step.kernel]
    assert quantising == [0, 2]
    for got, w in zip(model(values), stored, strict=True):
        np.testing.assert_allclose(got, values.reshape(-1, w.shape[1]) @ w.T * 0.5, atol=1e-3)
