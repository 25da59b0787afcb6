"""Conversions between types: quantising, casting, and taking complex numbers apart."""

import itertools

import numpy as np
import pytest

from rig import Case, Node, Oracle, Quantization, Tensor, assert_refused, check, describe
from rig.dtypes import PACKED_BITS, integer_range, is_integer, numpy_type
from rig.elementwise import every_value, fed

FLOAT8 = ("float8_e4m3fn", "float8_e5m2")


def quantization_of(draw, dtype, shape):
    """For the tensor or, where LiteRT allows, for each channel."""
    size = 1 / 256 if dtype == "int16" else 1
    if not (shape and all(shape) and draw.flag()):
        zero_point = 0 if dtype == "int16" else int(draw.values(dtype, ()))
        return Quantization(draw.scale() * size, zero_point)
    axis = draw.integer(0, len(shape) - 1)
    scales = [draw.scale() * size for _ in range(shape[axis])]
    return Quantization(scales, draw.values(dtype, (shape[axis],)), axis)


@describe("QUANTIZE", "int8 uint8 int16", examples=45)
def test_quantize(draw, operator, dtype):
    x = draw.input("float32", draw.shape())
    if draw.flag():  # Multiples of 1/128 are ties under a scale that is a power of two.
        x.feeds = [np.asarray(np.round(feed * 128) / 128) for feed in x.feeds]
    return Node(operator, [x], [Tensor(dtype, x.shape, quantization_of(draw, dtype, x.shape))])


@describe("QUANTIZE", "int4 uint4", examples=20)
def test_quantize_to_4_bits(draw, operator, dtype):
    """LiteRT's Python interface has no arrays of these, so they go back to float32."""
    x = draw.input("float32", draw.shape(), low=-1, high=1)
    narrow = Tensor(dtype, None, quantization_of(draw, dtype, ()))
    nodes = [Node(operator, [x], [narrow]), Node("DEQUANTIZE", [narrow], [x.like()])]
    return Case(nodes, tolerance=0)


REQUANTIZED = {
    "int8": ("int8", "uint8", "int16", "int32"),
    "uint8": ("int8", "uint8", "int16"),
    "int16": ("int8", "int16", "int32"),
    "int32": ("int8", "int16"),
}


@describe("QUANTIZE", " ".join(REQUANTIZED), examples=60)
def test_requantize(draw, operator, dtype):
    def drawn(dtype):
        return Quantization(draw.scale() / 4096) if dtype == "int32" else draw.quantization(dtype)

    target = draw.choice(*REQUANTIZED[dtype])
    is_micro = (dtype, target) == ("int8", "int32")
    shape = draw.shape(1, 4, empty=False) if is_micro else draw.shape()
    bounds = {"low": -(2**20), "high": 2**20} if dtype == "int32" else {}
    x = draw.input(dtype, shape, drawn(dtype), **bounds)
    output = Tensor(target, shape if is_micro else None, drawn(target))
    if draw.one_in(3):
        output.quantization.scale = x.scale
    return Case(Node(operator, [x], [output]), Oracle.MICRO if is_micro else Oracle.REFERENCE)


@pytest.mark.parametrize(
    ("x", "output", "expected"),
    [
        (fed([np.inf, -1e30, np.nan], "float32"), ("int8", 1, 3), [127, -128, 3]),
        (fed([-9, 0.6, 9], "float32"), ("int2", 1, -1), [-2, 0, 1]),
        (fed([-(2**31), 2**31 - 1], "int32", Quantization(4, 9)), ("int16", 1, 0), [-32768, 32767]),
        (
            fed([30000, -32768], "int16", Quantization(2**16)),
            ("int32", 1, -1),
            [30000 * 2**16 - 1, -(2**31)],
        ),
    ],
)
def test_quantize_saturates(x, output, expected):
    node = Node("QUANTIZE", [x], [Tensor(output[0], None, Quantization(*output[1:]))])
    check(Case(node, lambda _: np.array(expected, numpy_type(output[0]))))


@describe("DEQUANTIZE", "int8 uint8 int16 float16 int4 uint4 int2", examples=70)
def test_dequantize(draw, operator, dtype):
    x = (draw.constant if dtype in PACKED_BITS else draw.operand)(dtype, draw.shape())
    if is_integer(dtype):
        x.quantization = quantization_of(draw, dtype, () if dtype == "int16" else x.shape)
    return Case(Node(operator, [x], [Tensor("float32")]), tolerance=0)


@pytest.mark.parametrize("operator", ["DEQUANTIZE", "CAST"])
@pytest.mark.parametrize("dtype", ["float16", "bfloat16", *FLOAT8])
def test_every_narrow_real_widens(operator, dtype):
    x = fed(every_value("uint8" if dtype in FLOAT8 else "uint16").view(numpy_type(dtype)), dtype)
    node = Node(operator, [x], [Tensor("float32")])
    check(Case(node, lambda values: values[x].astype(np.float32), tolerance=0))


@describe("NumericVerify", "int8 uint8 int16 float16", examples=40)
def test_numeric_verify(draw, operator, dtype):
    x = draw.input(dtype, draw.shape(empty=False))
    reference = draw.operand("float32", x.shape)
    checks = dtype != "float16" and draw.flag()
    options = {"tolerance": draw.choice(0.05, 1e7) if checks else 5.0, "log_if_failed": checks}
    node = Node(operator, [x, reference], [Tensor("float32")], **options)
    return Case(node, tolerance=0, takes_outliers=not checks)


def test_numeric_verify_fails_the_run_past_its_tolerance():
    inputs = [fed([4, 4], "int8", Quantization(0.5)), fed([3.0, 3.1], "float32")]
    node = Node("NumericVerify", inputs, [Tensor("float32")], tolerance=2.0, log_if_failed=True)
    assert_refused(node, "element 1 further from its reference", on_invoke=True)


# Casts

INTEGERS = ("int32", "int8", "uint8", "int16", "uint16", "uint32", "int64")
CAST_TYPES = ("float32", "bool", *INTEGERS, "float16", "bfloat16", "float64", "complex64")


def cast(x, target):
    return Node("CAST", [x], [Tensor(target)])


@describe("CAST", "float32 int32 uint8 other", examples=40)
def test_cast(draw, operator, kind):
    x = draw.operand(draw.choice(*CAST_TYPES) if kind == "other" else kind, draw.shape())
    return Case(cast(x, draw.choice(*CAST_TYPES)), tolerance=0)


@pytest.mark.parametrize("source", CAST_TYPES)
def test_every_cast(draw, source):
    x = draw.input(source, (70,))
    if is_integer(source):
        x.feeds[0][:3] = 0, *integer_range(source)
    elif source != "bool":
        x.feeds[0][:8] = 0, -0.5, 255.5, -129, 6e4, np.inf, -np.inf, np.nan
    if source == "int64":
        x.feeds[0][3] = 2**60 + 2**36 + 1  # Rounding through float64 would make this a tie.
    check(Case([cast(x, target) for target in CAST_TYPES], tolerance=0))


@describe("CAST", " ".join(PACKED_BITS), examples=30)
def test_cast_through_packed_integers(draw, operator, dtype):
    narrowing = cast(draw.input("float32", draw.shape(), low=-17, high=17), dtype)
    return [narrowing, cast(narrowing.outputs[0], "float32")]


@pytest.mark.parametrize("dtype", FLOAT8)
def test_cast_to_float8(dtype):
    """The values of float16 include every tie, and their neighbours."""
    x = fed(every_value("uint16").view(np.float16), "float16")
    narrowing = cast(x, dtype)

    def round_trip(values):
        with np.errstate(invalid="ignore"):
            return values[x].astype(numpy_type(dtype)).astype(np.float32)

    check(Case([narrowing, cast(narrowing.outputs[0], "float32")], round_trip, tolerance=0))


@pytest.mark.parametrize(
    ("source", "target"),
    [
        *itertools.permutations(("complex64", "complex128"), 2),
        *itertools.permutations(("uint64", "float32"), 2),
        *itertools.permutations(("int4", "int8"), 2),
        ("int2", "int4"),
    ],
)
@pytest.mark.parametrize("count", [1, 2, 33])
def test_casts_that_litert_lacks(draw, source, target, count):
    bounds = {"float32": (0, 1.8e19), "int8": (-8, 7)}.get(source, (None, None))
    x = draw.input(source, (count,), None, low=bounds[0], high=bounds[1])
    check(Case(cast(x, target), lambda values: values[x].astype(numpy_type(target)), tolerance=0))


@describe("REAL IMAG COMPLEX_ABS", "complex64 complex128", examples=20)
def test_complex(draw, operator, dtype):
    x = draw.operand(dtype, draw.shape())
    return Node(operator, [x], [Tensor("float32" if dtype == "complex64" else "float64")])


@pytest.mark.parametrize(
    ("node", "cause"),
    [
        (cast(fed([1], "int32"), "string"), "has type string, expected bool or numbers"),
        (Node("REAL", [fed([1], "complex128")], [Tensor("float32")]), "expected float64"),
        (
            Node("QUANTIZE", [fed([1], "float32")], [Tensor("int32", None, Quantization(1))]),
            "int16",
        ),
        (
            Node("QUANTIZE", [fed([1], "float32")], [Tensor("int4", None, Quantization(1, 8))]),
            "8, which int4",
        ),
        (
            Node(
                "NumericVerify", [fed([1], "float16"), fed([1, 2], "float32")], [Tensor("float32")]
            ),
            "has shape [2]",
        ),
    ],
)
def test_refusals(node, cause):
    assert_refused(node, cause)
