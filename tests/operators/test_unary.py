"""Activations and other functions of one input."""

import itertools

import numpy as np
import pytest

from rig import Case, Node, Oracle, Quantization, Tensor, assert_refused, check, describe, run
from rig.case import REFERENCE
from rig.dtypes import numpy_type
from rig.elementwise import every_value, fed
from rig.library import run_file
from rig.upstream import run_upstream
from rig.weighted import rescale, store
from rig.writer import serialize

NOT_IN_REFERENCE = ("ELU", "CEIL", "ROUND")


def options_of(draw, operator):
    if operator == "LEAKY_RELU":
        return {"alpha": draw.choice(0.2, 0.0, 0.5, float(draw.rng.uniform(-2, 2)))}
    return {"approximate": draw.flag()} if operator == "GELU" else {}


def unary(draw, operator, x, output=None, tolerance=None):
    node = Node(operator, [x], [output or x.like()], **options_of(draw, operator))
    oracle = Oracle.BUILTIN if operator in NOT_IN_REFERENCE else Oracle.REFERENCE
    return Case(node, oracle, tolerance)


def reals(draw, dtype):
    x = draw.input(dtype, draw.shape())
    if draw.flag():  # Zeros, the bounds of each RELU, and ties.
        x.feeds[0] = np.asarray(np.round(x.feeds[0] * 2) / 2, numpy_type(dtype))
    return x


@describe(
    "RELU RELU6 RELU_N1_TO_1 RELU_0_TO_1 LEAKY_RELU HARD_SWISH ABS NEG SIGN SQUARE SQRT RSQRT "
    "FLOOR CEIL ROUND",
    "float32",
    examples=10,
)
def test_exact_functions(draw, operator, dtype):
    return unary(draw, operator, reals(draw, dtype), tolerance=0)


@describe("EXP LOG LOGISTIC TANH ELU GELU SIN COS", "float32", examples=12)
def test_transcendental_functions(draw, operator, dtype):
    return unary(draw, operator, reals(draw, dtype))


@describe("NEG FLOOR ROUND LOGISTIC TANH", "float16 bfloat16", examples=20)
def test_16_bit_reals(draw, operator, dtype):
    return unary(draw, operator, reals(draw, dtype))


@describe("SIN COS GELU", "float16", examples=10)
def test_float16(draw, operator, dtype):
    return unary(draw, operator, reals(draw, dtype))


@describe("ABS", "int16 int32", examples=20)
def test_integer_abs(draw, operator, dtype):
    return unary(draw, operator, draw.input(dtype, draw.shape(), None))


@describe("NEG", "int8 int16 int32 int64", examples=40)
def test_integer_neg(draw, operator, dtype):
    return unary(draw, operator, draw.input(dtype, draw.shape(), None))


@describe("SIGN", "int32 float64", examples=20)
def test_sign(draw, operator, dtype):
    bound = 2 if dtype == "int32" else 1e-300
    return unary(draw, operator, draw.input(dtype, draw.shape(), low=-bound, high=bound))


@describe("LOGICAL_NOT", "bool", examples=10)
def test_logical_not(draw, operator, dtype):
    return unary(draw, operator, draw.input(dtype, draw.shape()))


@describe("FAKE_QUANT", "float32", examples=25)
def test_fake_quant(draw, operator, dtype):
    x = reals(draw, dtype)
    low, high = draw.choice((-1.0, 1.0), (0.0, 6.0), np.sort(draw.rng.uniform(-8, 8, 2)))
    node = Node(operator, [x], [x.like()], min=low, max=high, num_bits=draw.integer(1, 16))
    return Case(node, tolerance=0)


# Quantised


def output_of(draw, operator, dtype):
    if operator not in ("LOGISTIC", "TANH"):
        return draw.output(dtype)
    if dtype == "int16":
        return Tensor(dtype, None, Quantization(2**-15))
    scale, zero_point = (1 / 256, 0) if operator == "LOGISTIC" else (1 / 128, 128)
    return Tensor(dtype, None, Quantization(scale, zero_point - 128 * (dtype == "int8")))


def quantized(draw, operator, dtype):
    """Often every value, since a wrong detail of rounding spoils only a few."""
    quantization = draw.quantization(dtype)
    low = quantization.zero_point if operator in ("SQRT", "RSQRT") else None
    if dtype == "int16" and operator in ("LOG", "RSQRT"):
        low = 1  # LiteRT has several results below that: test_unequal_scales.py judges those.
    if draw.flag():
        x = draw.input(dtype, draw.shape(), quantization, low=low)
    else:
        x = fed(every_value(dtype, low), dtype, quantization)
    is_alike = operator not in ("LOGISTIC", "TANH") and draw.one_in(4)
    return unary(draw, operator, x, x.like() if is_alike else output_of(draw, operator, dtype))


@describe("RELU RELU6 LOGISTIC TANH", "int8 uint8 int16", examples=30)
def test_8_and_16_bits(draw, operator, dtype):
    return quantized(draw, operator, dtype)


@describe("LEAKY_RELU", "int8 uint8 int16", examples=30)
def test_quantized_leaky_relu(draw, operator, dtype):
    """With a negative alpha, LiteRT rounds ties otherwise than TensorFlow 2.19."""
    node = quantized(draw, operator, dtype).model
    [x], [y], alpha = node.inputs, node.outputs, np.float32(node.options["alpha"])

    def formula(values):
        steps = values[x].astype(np.int64) - x.zero_point
        factors = np.where(steps < 0, x.scale * -alpha / y.scale, x.scale / y.scale)
        return store(rescale(abs(steps), factors), y)

    return Case(node, formula) if alpha < 0 else node


@describe("RELU_N1_TO_1 RELU_0_TO_1 HARD_SWISH GELU", "int8 uint8", examples=20)
def test_8_bits(draw, operator, dtype):
    return quantized(draw, operator, dtype)


@describe("ABS EXP SQRT", "int16", examples=12)
def test_int16(draw, operator, dtype):
    return quantized(draw, operator, dtype)


STEEP_CURVES = {"LOG": np.log, "RSQRT": lambda x: x**-0.5}


@describe("LOG RSQRT", "int16", examples=12)
def test_int16_with_a_pole(draw, operator, dtype):
    """LiteRT's bits, except where its table misses the curve in the first 128 steps above zero."""
    node = quantized(draw, operator, dtype).model
    [x], [y] = node.inputs, node.outputs

    def formula(values):
        [[tabulated]] = run_upstream(Oracle.REFERENCE, serialize(node), [[values[x]]], 1)
        steps = values[x].astype(np.int64) - x.zero_point
        height = STEEP_CURVES[operator](np.maximum(steps, 1) * float(x.scale)) / float(y.scale)
        exact = np.clip(np.round(height), -32768, 32767)
        is_missed = (steps >= 1) & (steps <= 128) & (abs(exact - tabulated) > 1)
        return np.where(is_missed, exact, tabulated).astype(dtype)

    return Case(node, formula)


@pytest.mark.parametrize(
    ("operator", "expected"), [("RSQRT", [3162, 1000, 447, 281]), ("LOG", [-691, -461, -300, -206])]
)
@pytest.mark.parametrize("zero_point", [0, -1, 50])
def test_int16_just_above_zero(operator, expected, zero_point):
    x = fed(np.array([1, 10, 50, 127]) + zero_point, "int16", Quantization(0.001, zero_point))
    node = Node(operator, [x], [Tensor("int16", None, Quantization(0.01))])
    check(Case(node, lambda _: np.int16(expected)))


@describe("GELU", "int16", examples=12)
def test_int16_gelu(draw, operator, dtype):
    """LiteRT's table has the errors of its libm's erfcf and tanhf, which move a few points."""
    node = quantized(draw, operator, dtype).model

    def own_result_if_close(values):
        inputs = [[values[node.inputs[0]]]]
        file = serialize(node)
        [[found]] = run_file(file, inputs, REFERENCE)
        [[expected]] = run_upstream(Oracle.REFERENCE, file, inputs, 1)
        assert np.all(abs(found.astype(int) - expected) <= 1)
        assert found.size < 2**16 or np.mean(found != expected) < 0.02
        return found

    return Case(node, own_result_if_close)


@describe("ABS EXP LOG SQRT RSQRT ELU", "int8", examples=12)
def test_int8(draw, operator, dtype):
    return quantized(draw, operator, dtype)


@pytest.mark.parametrize("scale", np.geomspace(1e-5, 30, 12).tolist())
def test_hard_swish_at_any_scale(scale):
    x = fed(every_value("int8"), "int8", Quantization(scale, 9))
    check(Node("HARD_SWISH", [x], [Tensor("int8", None, Quantization(scale * 0.6, -70))]))


@pytest.mark.parametrize("operator", ["LOGISTIC", "TANH"])
@pytest.mark.parametrize("scale", [1e-7, 2**-13, 2**-12, 1.0003 * 2**-12, 0.9997 * 2**-11, 0.3, 4])
def test_int16_sigmoids_at_any_scale(draw, operator, scale):
    x = fed(every_value("int16"), "int16", Quantization(scale))
    check(Node(operator, [x], [output_of(draw, operator, "int16")]))


# Where LiteRT cannot judge


@pytest.mark.parametrize("operator", ["RELU6", "LOGISTIC", "TANH", "ELU", "EXP", "LOG", "SQRT"])
def test_a_rising_function_rises_at_extreme_scales(operator):
    for scales in itertools.product([1e-45, 1e-20, 1, 1e20, 3e38], repeat=2):
        x = fed(every_value("int8"), "int8", Quantization(scales[0], 5))
        [y], _ = run(Node(operator, [x], [Tensor("int8", None, Quantization(scales[1], -5))]))
        assert np.all(y[1:] >= y[:-1]), scales


@pytest.mark.parametrize(
    ("operator", "options", "x", "output", "expected"),
    [
        ("NEG", {}, fed([-128, 10, 126], "int8", Quantization(1, 10)), (2, -5), [64, -5, -63]),
        ("NEG", {}, fed([-32768, 7], "int16", Quantization(1)), (1, 0), [32767, -7]),
        ("SQRT", {}, fed([-9, 9], "int8", Quantization(1)), (1, 5), [5, 8]),
        ("SQRT", {}, fed([-9, 9], "int16", Quantization(1)), (1, 0), [0, 3]),
        ("RSQRT", {}, fed([-9, 0, 4], "int8", Quantization(1)), (0.01, 0), [127, 127, 50]),
        ("EXP", {}, fed([-128, 0, 127], "int8", Quantization(1)), (0.5, 0), [0, 2, 127]),
        (
            "TANH",
            {},
            fed([-32768, 0, 9], "int16", Quantization(1e9)),
            (2**-15, 0),
            [-32767, 0, 32767],
        ),
        ("LEAKY_RELU", {"alpha": -0.5}, fed([-3, -1], "int8", Quantization(1)), (1, 0), [2, 1]),
        ("LEAKY_RELU", {"alpha": -0.5}, fed([0, 2], "uint8", Quantization(1, 3)), (1, 0), [2, 1]),
        (
            "LEAKY_RELU",
            {"alpha": -1.16595458984375},
            fed([-24576, -8192], "int16", Quantization(1)),
            (1, 0),
            [28655, 9552],
        ),
    ],
)
def test_quantized_edges(operator, options, x, output, expected):
    node = Node(operator, [x], [Tensor(x.dtype, None, Quantization(*output))], **options)
    check(Case(node, lambda _: np.array(expected, x.dtype)))


@pytest.mark.parametrize(
    ("operator", "options", "x", "output", "cause"),
    [
        ("TANH", {}, ("int16", 1, 0), (2**-14, 0), "must have the scale 1/32768"),
        ("LOGISTIC", {}, ("int16", 1, 3), (2**-15, 0), "zero point 3, expected 0"),
        ("EXP", {}, ("int16", 1, 0), (1, 4), "zero point 4, expected 0"),
        ("HARD_SWISH", {}, ("int8", 128, 0), (1, 0), "128 times the output's"),
        ("LEAKY_RELU", {"alpha": np.inf}, ("int8", 1, 0), (1, 0), "alpha that is not finite"),
    ],
)
def test_quantized_refusals(operator, options, x, output, cause):
    x = fed([1], x[0], Quantization(*x[1:]))
    node = Node(operator, [x], [Tensor(x.dtype, None, Quantization(*output))], **options)
    assert_refused(node, cause)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"num_bits": 0}, "has num_bits 0"),
        ({"num_bits": 31}, "has num_bits 31"),
        ({"min": 1.0}, "min below max"),
        ({"min": 2.0}, "min below max"),
        ({"max": np.nan}, "finite min and max"),
        ({"narrow_range": True}, "narrow_range"),
    ],
)
def test_fake_quant_refusals(options, cause):
    x = fed([1], "float32")
    options = {"min": -1.0, "max": 1.0, "num_bits": 8} | options
    assert_refused(Node("FAKE_QUANT", [x], [x.like()], **options), cause)


def test_an_int16_table_does_not_wrap_where_it_is_steep():
    x = fed(np.arange(300), "int16", Quantization(1))
    (found,), _ = run(Node("LOG", [x], [Tensor("int16", None, Quantization(0.00015))]))
    assert np.all(np.diff(found.astype(int)) >= 0)
