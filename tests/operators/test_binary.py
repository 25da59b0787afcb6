"""Arithmetic, logic and shifts on two inputs."""

import numpy as np
import pytest

from rig import Case, Node, Oracle, Quantization, Tensor, assert_refused, check, constant, describe
from rig.dtypes import integer_range
from rig.elementwise import every_value, fed

FUSED = ("ADD", "SUB", "MUL", "DIV")


def pair(draw, dtype, max_rank=8, **details):
    """Two tensors that broadcast together."""
    shape = draw.shape(max_rank=max_rank)
    a = draw.input(dtype, draw.broadcastable(shape), **details)
    return draw.permutation([a, draw.operand(dtype, draw.broadcastable(shape), **details)])


def arrays_of(tensor):
    return tensor.feeds or [tensor.data]


def avoid_zero(divisor):
    zero = divisor.zero_point if divisor.quantization else 0
    for array in arrays_of(divisor):
        array[array == zero] = zero - 1 if zero > 0 else zero + 1


def avoid_tiny_quotients(a, b, output):
    """For those under a step of the output, even 0, LiteRT shifts by more than 31 bits."""
    low, high = integer_range(a.dtype)
    output.quantization.scale = min(output.scale, a.scale / b.scale / 4)
    least = b.scale * output.scale / a.scale * (high - low)
    for array in arrays_of(a):
        is_tiny = abs(array.astype(int) - a.zero_point) < least
        array[is_tiny] = low if 2 * a.zero_point > low + high else high


def binary(draw, operator, inputs, output):
    options = {"fused_activation_function": draw.activation()} if operator in FUSED else {}
    return Node(operator, inputs, [output], **options)


@describe("ADD SUB MUL", "float32 int8 uint8 int16", examples=48)
def test_arithmetic(draw, operator, dtype):
    a, b = pair(draw, dtype)
    b = a if draw.one_in(10) else b
    scale = draw.scale(0.02, 0.4) / (256 if dtype == "int16" else 1)
    node = binary(draw, operator, [a, b], draw.output(dtype, None, draw.quantization(dtype, scale)))
    if operator != "MUL":
        node.options["pot_scale_int16"] = False
    return Case(node, tolerance=0)


@describe("ADD SUB", "int16", examples=15)
def test_scales_that_are_powers_of_two(draw, operator, dtype):
    shape = draw.shape()
    finer, coarser = Quantization(2.0 ** -draw.integer(12, 16)), Quantization(2.0**-12)
    inputs = draw.permutation([draw.input(dtype, shape, finer), draw.input(dtype, shape, coarser)])
    node = binary(draw, operator, inputs, Tensor(dtype, None, coarser))
    node.options["pot_scale_int16"] = True
    return node


@describe("MUL", "int8 uint8", examples=20)
def test_a_narrow_product_of_int16(draw, operator, dtype):
    shape = draw.shape()
    inputs = [draw.input("int16", shape, Quantization(2**-15)) for _ in range(2)]
    output = Tensor(dtype, None, Quantization(2**-7, 0 if dtype == "int8" else 128))
    return binary(draw, operator, inputs, output)


@describe("ADD", "float16 int16 int32 int64", examples=40)
def test_plain_add(draw, operator, dtype):
    bounds = {"low": -(2**14), "high": 2**14 - 1} if dtype == "int16" else {}
    inputs = pair(draw, dtype, quantization=None, **bounds)
    return Case(binary(draw, operator, inputs, Tensor(dtype)), tolerance=0)


@describe("SUB", "int32 int64", examples=20)
def test_plain_sub(draw, operator, dtype):
    return binary(draw, operator, pair(draw, dtype), Tensor(dtype))


@describe("MUL", "float16 int16 int32 int64 uint32 complex64", examples=60)
def test_plain_mul(draw, operator, dtype):
    bounds = {"low": -181, "high": 181} if dtype == "int16" else {}
    node = binary(draw, operator, pair(draw, dtype, quantization=None, **bounds), Tensor(dtype))
    if dtype in ("complex64", "uint32"):
        node.options["fused_activation_function"] = "NONE"
    return node


@describe("DIV", "float32 int8 uint8 int16 int32", examples=50)
def test_div(draw, operator, dtype):
    a, b = pair(draw, dtype, **({"low": -1000, "high": 1000} if dtype == "int32" else {}))
    avoid_zero(b)
    output = draw.output(dtype)
    if output.quantization:
        avoid_tiny_quotients(a, b, output)
    return Case(binary(draw, operator, [a, b], output), tolerance=0)


def test_a_tiny_quotient_is_zero(draw):
    a = draw.input("int8", (99,), Quantization(1.0), low=-9, high=9)
    b = draw.input("int8", (99,), Quantization(1.0), low=20)
    node = Node("DIV", [a, b], [Tensor("int8", None, Quantization(1.0, 7))])
    check(Case(node, lambda _: np.full(99, 7, np.int8)))


@describe("SQUARED_DIFFERENCE", "float32 int8 int16 int32", examples=40)
def test_squared_difference(draw, operator, dtype):
    if dtype != "int16":
        return Case(Node(operator, pair(draw, dtype), [draw.output(dtype)]), tolerance=0)
    shape = draw.shape(1, 4, empty=False)
    inputs = [draw.input(dtype, shape), draw.input(dtype, draw.broadcastable(shape))]
    output = Tensor(dtype, shape, Quantization(draw.scale(0.001, 0.01)))
    return Case(Node(operator, inputs, [output]), Oracle.MICRO)


@describe("PRELU", "float32 int8 uint8 int16", examples=48)
def test_prelu(draw, operator, dtype):
    x = draw.input(dtype, draw.shape())
    slope_type = "int8" if dtype == "int16" else dtype
    quantization = draw.quantization(slope_type, draw.scale(0.002, 0.02))
    slope = draw.operand(slope_type, draw.broadcastable(x.shape), quantization)
    return Case(Node(operator, [x, slope], [draw.output(dtype)]), tolerance=0)


@describe("MAXIMUM MINIMUM", "float32 float16 bfloat16 int8 uint8 int16 int32 int64")
def test_extremes(draw, operator, dtype):
    a, b = pair(draw, dtype, quantization=draw.quantization(dtype))
    return Case(Node(operator, [a, b], [a.like()]), tolerance=0)


@describe("FLOOR_DIV FLOOR_MOD", "float32 int8 int16 int32 int64", examples=50)
def test_floor_division(draw, operator, dtype):
    a, b = pair(draw, dtype, quantization=None, low=-127, high=127)
    avoid_zero(b)
    node = Node(operator, [a, b], [a.like()])
    if (operator, dtype) == ("FLOOR_DIV", "int64"):
        return Case(node, lambda values: values[a] // values[b])
    return Case(node, tolerance=0)


@describe("POW", "float32 int32", examples=30)
def test_pow(draw, operator, dtype):
    shape = draw.shape()
    base = draw.input(dtype, draw.broadcastable(shape), low=-9, high=9)
    low = 0 if dtype == "int32" else -9
    exponent = draw.operand(dtype, draw.broadcastable(shape), low=low, high=9)
    return Node(operator, [base, exponent], [base.like()])


@describe("ATAN2", "float32 float16 bfloat16 float64", examples=40)
def test_atan2(draw, operator, dtype):
    y = draw.input(dtype, draw.shape())
    return Node(operator, [y, draw.operand(dtype, y.shape)], [y.like()])


@describe("LOGICAL_AND LOGICAL_OR", "bool", examples=15)
def test_logic(draw, operator, dtype):
    return Node(operator, pair(draw, dtype), [Tensor(dtype)])


@describe("BITWISE_XOR RIGHT_SHIFT", "int8 uint8 int16 uint16 int32 uint32", examples=60)
def test_bits(draw, operator, dtype):
    a, b = pair(draw, dtype, quantization=None)
    if operator == "RIGHT_SHIFT":
        for array in arrays_of(b):
            array[...] = draw.values(dtype, b.shape, max(integer_range(dtype)[0], -2), 34)
    return Node(operator, [a, b], [a.like()])


@describe(
    "STABLEHLO_ADD STABLEHLO_MULTIPLY STABLEHLO_MAXIMUM STABLEHLO_MINIMUM",
    "float32 real integer",
    examples=30,
)
def test_stablehlo_arithmetic(draw, operator, kind):
    integers = ("int32", "bool", "int8", "uint8", "int16", "uint16", "uint32", "int64", "uint64")
    dtype = draw.choice(*{"real": ("float16", "float64"), "integer": integers}.get(kind, [kind]))
    a = draw.input(dtype, draw.shape(min_rank=1, empty=False), None)
    return Case(Node(operator, [a, draw.operand(dtype, a.shape, None)], [a.like()]), tolerance=0)


@describe("STABLEHLO_AND STABLEHLO_SHIFT_LEFT", "int8 int16 int32", examples=30)
def test_stablehlo_bits(draw, operator, dtype):
    a = draw.input(dtype, draw.shape(min_rank=1, empty=False), None)
    bounds = {"low": 0, "high": 31} if operator == "STABLEHLO_SHIFT_LEFT" else {}
    b = draw.operand(dtype, a.shape, None, **bounds)
    return Case(Node(operator, [a, b], [a.like()]), Oracle.BUILTIN)


@describe("ADD_N", "float32 int32 int8", examples=45)
def test_add_n(draw, operator, dtype):
    is_micro = dtype == "int8"
    shape = draw.shape(1, 4, empty=False) if is_micro else draw.shape()
    first = draw.input(dtype, shape, draw.quantization(dtype, zero_point=0))
    terms = [first]
    for _ in range(draw.integer(1, 5)):
        terms.append(first if draw.one_in(5) else draw.operand(dtype, shape, first.quantization))
    node = Node(operator, terms, [draw.output(dtype, shape if is_micro else None)])
    return Case(node, Oracle.MICRO if is_micro else Oracle.REFERENCE, tolerance=0)


def test_add_n_of_many_int8_terms_with_a_zero_point(draw):
    terms = [draw.input("int8", (99,), Quantization(0.25, -128)) for _ in range(64)]
    node = Node("ADD_N", terms, [Tensor("int8", None, Quantization(16.0, -128))])

    def rounded_mean(values):
        return ((sum(values[term].astype(int) for term in terms) + 32) // 64).astype(np.int8)

    check(Case(node, rounded_mean))


@pytest.mark.parametrize(
    ("second", "cause"),
    [
        (fed([1], "int8", Quantization(0.5)), "has shape [1], expected [2]"),
        (fed([1, 2], "uint8", Quantization(0.5)), "has type uint8, expected int8"),
        (fed([1, 2], "int8", Quantization(0.25)), "must have the scale and zero point"),
    ],
)
def test_add_n_refuses_unlike_terms(second, cause):
    first = fed([1, 2], "int8", Quantization(0.5))
    assert_refused(Node("ADD_N", [first, second], [first.like()]), cause)


@pytest.mark.parametrize("operator", FUSED)
def test_every_pair_of_int8_values(draw, operator):
    """A multiplier that is formed in the wrong precision spoils only a few results in a million."""
    every = every_value("int8")
    for _ in range(8):
        a, b = draw.input("int8", (256, 256)), draw.input("int8", (256, 256))
        a.feeds[0], b.feeds[0] = np.meshgrid(every, every)
        output = Tensor("int8", None, draw.quantization("int8", draw.scale(0.05, 0.4)))
        if operator == "DIV":
            output.quantization.scale /= 8
            avoid_zero(b)
            avoid_tiny_quotients(a, b, output)
        check(Node(operator, [a, b], [output], fused_activation_function="NONE"))


@pytest.mark.parametrize(
    ("operator", "dtype", "a", "b", "expected"),
    [
        ("DIV", "int32", [-(2**31), -7], [-1, 2], [-(2**31), -3]),
        ("FLOOR_DIV", "int64", [-(2**63), -7], [-1, 2], [-(2**63), -4]),
        ("FLOOR_MOD", "int64", [-(2**63), -7], [-1, 2], [0, 1]),
        ("FLOOR_DIV", "float32", [1, -1], [0, 0], [np.inf, -np.inf]),
        ("POW", "int32", [2, -1], [2**31 - 1, 2**31 - 1], [0, -1]),
        ("STABLEHLO_SHIFT_LEFT", "int32", [1, 1, 1], [32, 64, -1], [0, 0, 0]),
    ],
)
def test_results_that_c_leaves_undefined(operator, dtype, a, b, expected):
    node = Node(operator, [fed(a, dtype), fed(b, dtype)], [Tensor(dtype)])
    check(Case(node, lambda _: np.array(expected, dtype)))


@pytest.mark.parametrize(
    ("operator", "b", "cause"),
    [
        ("DIV", fed([1, 0], "int32"), "divides by zero"),
        ("DIV", fed([1, 5], "int8", Quantization(0.5, 5)), "divides by zero"),
        ("FLOOR_DIV", fed([1, 0], "int16"), "divides by zero"),
        ("FLOOR_MOD", fed([1, 0], "int64"), "divides by zero"),
        ("POW", fed([1, -2], "int32"), "the negative power -2"),
    ],
)
def test_bad_data_fails_the_run(operator, b, cause):
    a = constant([3, 4], b.dtype, b.quantization)
    assert_refused(Node(operator, [a, b], [a.like()]), cause, on_invoke=True)
