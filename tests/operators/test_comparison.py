"""Comparisons, and selecting by their results."""

import numpy as np
import pytest

from rig import Case, Node, Quantization, Tensor, check, describe
from rig.elementwise import COMPARISONS


def comparison(draw, operator, dtype, **details):
    shape = draw.shape()
    a = draw.input(dtype, draw.broadcastable(shape), **details)
    b = draw.operand(dtype, draw.broadcastable(shape), **details)
    return Node(operator, [a, b], [Tensor("bool")])


def with_formula(node):
    a, b = node.inputs
    return Case(node, lambda values: COMPARISONS[node.operator](values[a], values[b]))


@describe(" ".join(COMPARISONS), "float32 other", examples=20)
def test_plain(draw, operator, kind):
    dtype = draw.choice("int32", "int64", "float16") if kind == "other" else kind
    node = comparison(draw, operator, dtype, low=-2, high=2)
    if "float" in dtype:  # Random reals would never be equal, or unordered.
        for tensor in node.inputs:
            for array in tensor.feeds or [tensor.data]:
                array[...] = np.where(array > 1.5, np.nan, np.round(array))
    return node


@describe(" ".join(COMPARISONS), "int8 uint8 int16", examples=30)
def test_quantized(draw, operator, dtype):
    """LiteRT rounds both sides to 1/256 first, and ignores some int16 scales."""
    node = comparison(draw, operator, dtype, **{"low": -40, "high": 40} if dtype == "int16" else {})
    if draw.flag():
        node.inputs[1].quantization = node.inputs[0].quantization

    def formula(values):
        reals = (x.scale * (values[x].astype(np.float32) - x.zero_point) for x in node.inputs)
        return COMPARISONS[operator](*reals)

    return Case(node, formula)


@describe("EQUAL NOT_EQUAL", "bool string", examples=20)
def test_unordered_types(draw, operator, dtype):
    return comparison(draw, operator, dtype)


@pytest.mark.parametrize("operator", COMPARISONS)
@pytest.mark.parametrize("dtype", ["int8", "uint8", "int16", "bfloat16", "float64"])
def test_without_scales_the_elements_are_compared(draw, operator, dtype):
    a, b = (draw.input(dtype, (99,), None, low=0, high=3) for _ in range(2))
    check(with_formula(Node(operator, [a, b], [Tensor("bool")])))


def test_quantized_inputs_are_compared_as_real_values(draw):
    a = draw.input("int8", (99,), Quantization(0.5, 1), low=-3, high=3)
    b = draw.input("int8", (99,), Quantization(1.0, -1), low=-3, high=3)
    check(Case(Node("EQUAL", [a, b], [Tensor("bool")]), lambda v: v[a] - 1 == 2 * (v[b] + 1)))


SELECTED_TYPES = "float32 bool int8 int16 int64"


@describe("SELECT", SELECTED_TYPES, examples=50)
def test_select(draw, operator, dtype):
    x = draw.input(dtype, draw.shape())
    y = draw.operand(dtype, x.shape, x.quantization)
    condition = draw.operand("bool", draw.choice(x.shape, x.shape[:1], ()))
    return Node(operator, [condition, x, y], [x.like(x.shape)])


@describe("SELECT_V2", SELECTED_TYPES, examples=50)
def test_select_v2(draw, operator, dtype):
    shape = draw.shape()
    x = draw.input(dtype, draw.broadcastable(shape))
    y = draw.operand(dtype, draw.broadcastable(shape), x.quantization)
    condition = draw.operand("bool", draw.broadcastable(shape))
    declared = np.broadcast_shapes(condition.shape, x.shape, y.shape)
    is_single = np.prod(declared) == 1  # LiteRT then keeps the declared shape, whatever it is.
    return Node(operator, [condition, x, y], [x.like(declared if is_single else None)])


@pytest.mark.parametrize("operator", ["SELECT", "SELECT_V2"])
def test_a_scalar_mixed_with_other_shapes_of_one_element(draw, operator):
    inputs = [draw.input("bool", (1,)), draw.input("int32", ()), draw.input("int32", (1, 1))]
    check(Node(operator, inputs, [Tensor("int32", ())]))
