"""TFLM_DECODE, on streams that the encoders here make and TFLite Micro judges."""

from math import prod

import numpy as np
import pytest

from rig import (
    Case,
    Node,
    Oracle,
    Quantization,
    Tensor,
    assert_refused,
    check,
    constant,
    describe,
    serialize,
)
from rig.library import Configuration, buffer_size, run_file
from rig.weighted import draw_layer

LOOKUP, HUFFMAN, PRUNED = range(3)


def pair(method, bits, table, options=0, stride=0, version=1):
    """A stream from a string of bits, and a table behind its header."""
    stream = np.packbits(np.array(list(bits), np.uint8))
    header = bytes([method, version, 0, 0, 1, options, stride]).ljust(16, b"\0")
    return [constant(stream, "uint8"), constant(list(header + table.tobytes()), "uint8")]


def draw_output(draw, dtype):
    """With its number of channels, which lie along the first axis or the last."""
    shape = draw.shape(1, 4, empty=False)
    if dtype in ("float32", "bool") or not draw.flag():
        return draw.output(dtype, shape), 1
    axis = draw.choice(0, len(shape) - 1) if shape[-1] > 1 else 0
    zero_points = draw.values("int8", (shape[axis],)) if dtype == "int8" and draw.flag() else 0
    return Tensor(dtype, shape, Quantization([0.5] * shape[axis], zero_points, axis)), shape[axis]


def lookup(draw, output, channels):
    width = draw.integer(1, 7)
    stride = draw.integer(1, 2**width)
    choices = draw.rng.integers(0, stride, prod(output.shape))
    bits = "".join(f"{choice:0{width}b}" for choice in choices)
    return pair(LOOKUP, bits, draw.values(output.dtype, (channels, stride)), width, stride)


def pruned(draw, output, _):
    is_kept = draw.rng.random(prod(output.shape)) < draw.choice(0.5, 0.1, 0, 1)
    return pair(PRUNED, is_kept.astype(int), draw.values(output.dtype, (is_kept.sum(),)))


def huffman_tables(draw, symbols, width, value_bits):
    """The entries of a table of `width` bits for a prefix code, then those of further tables."""
    entries = []
    further = []
    for index in range(2**width):
        bits = f"{index:0{width}b}"
        if code := next((code for code in symbols if bits.startswith(code)), None):
            entries.append((16 + len(code)) << value_bits | symbols[code])
            continue
        rest = {code[width:]: value for code, value in symbols.items() if code.startswith(bits)}
        next_width = draw.integer(1, 3)
        entries.append((next_width - 1) << value_bits | 2**width - index + len(further))
        further += huffman_tables(draw, rest, next_width, value_bits)
    return entries + further


def huffman(draw, output, _):
    codes = ["0", "1"]
    for _ in range(draw.integer(0, 20)):
        parent = codes.pop(draw.rng.integers(len(codes)))
        codes += [parent + "0", parent + "1"]
    values = draw.values(f"u{output.dtype}", (len(codes),)).tolist()
    is_wide, width = output.dtype == "int16" or draw.flag(), draw.integer(1, 8)
    symbols = dict(zip(codes, values, strict=True))
    entries = huffman_tables(draw, symbols, width, 27 if is_wide else 11)
    bits = "".join(draw.rng.choice(codes, prod(output.shape)))
    table = np.array(entries, np.uint32 if is_wide else np.uint16)
    return pair(HUFFMAN, bits, table, (width - 1) << 4 | is_wide)


@describe("TFLM_DECODE", "lookup pruned huffman", examples=120)
def test_decode(draw, operator, method):
    encode = {"lookup": lookup, "pruned": pruned, "huffman": huffman}[method]
    dtypes = ["int8", "int16"] + ["float32", "int32", "int64", "bool"] * (method != "huffman")
    outputs = [draw_output(draw, draw.choice(*dtypes)) for _ in range(draw.choice(1, 1, 2, 3))]
    inputs = [tensor for output in outputs for tensor in encode(draw, *output)]
    return Case(Node(operator, inputs, [output for output, _ in outputs]), Oracle.MICRO, 0)


def compressed_layers(draw, count):
    x, nodes = draw.input("int8", (1, 1, 1, 64)), []
    for _ in range(count):
        weights, bias, y = draw_layer(draw, x, (64, 1, 1, 64), per_channel=True)
        weights.data, weights.feeds, y.shape = None, (), x.shape
        nodes.append(Node("TFLM_DECODE", lookup(draw, weights, 64), [weights]))
        nodes.append(Node("CONV_2D", [x, weights, bias], [y], stride_h=1, stride_w=1))
        x = y
    return nodes


def test_decoded_weights_feed_layers(draw):
    check(Case(compressed_layers(draw, 3), Oracle.MICRO, may_fall_back=True))


def test_weights_stay_compressed_in_a_buffer(draw):
    """Eight layers take turns in the memory for one's weights."""
    one, eight = (serialize(compressed_layers(draw, count)) for count in (1, 8))
    weights = 64 * 64
    assert buffer_size(eight, Configuration(backends="mcu")) < 4 * weights
    # The "cpu" back end adds one packed copy, which they share too.
    default = Configuration()
    assert buffer_size(eight, default) - buffer_size(one, default) < 2 * weights


TABLE = np.arange(4, dtype=np.int8)
TOO_SOON = "ends too soon"


def test_a_code_of_no_bits_fills_the_output():
    inputs = pair(HUFFMAN, "0", np.full(2, 16 << 11 | 5, np.uint16))
    node = Node("TFLM_DECODE", inputs, [Tensor("int8", (20,))])
    assert run_file(serialize(node), [[]])[0][0].tolist() == [5] * 20


def test_a_code_of_no_bits_is_checked_once():
    """Checking every element before the fault at the end would take hours."""
    inputs = pair(HUFFMAN, "0", np.full(2, 16 << 11, np.uint16)) * 1000 + pair(PRUNED, "", TABLE)
    outputs = [Tensor("int8", (2**30,)) for _ in range(1001)]
    assert_refused(Node("TFLM_DECODE", inputs, outputs), TOO_SOON)


@pytest.mark.parametrize(
    ("inputs", "dtype", "message"),
    [
        (pair(LOOKUP, "0" * 8, TABLE, 2, 4), "int8", TOO_SOON),
        (pair(LOOKUP, "1" * 16, TABLE[:3], 2, 4), "int8", TOO_SOON),
        (pair(LOOKUP, "0" * 16, TABLE, 0, 4), "int8", "0 bits"),
        (pair(LOOKUP, "0" * 16, TABLE, 2, 4), "int4", "cannot be decoded"),
        (pair(PRUNED, "1" * 8, TABLE), "int8", TOO_SOON),
        (pair(PRUNED, "", TABLE), "int8", TOO_SOON),
        (pair(HUFFMAN, "0" * 64, np.zeros(2, np.uint16)), "int8", TOO_SOON),  # A cycle.
        (pair(HUFFMAN, "0" * 64, np.full(2, 2, np.uint16)), "int8", TOO_SOON),
        (pair(HUFFMAN, "0" * 64, np.zeros(2, np.uint16)), "int16", "expected int8"),
        (pair(127, "0" * 16, TABLE), "int8", "has method 127"),
        (pair(PRUNED, "0" * 8, TABLE, version=2), "int8", "in version 2.1"),
        ([constant([0], "uint8"), constant([0] * 15, "uint8")], "int8", "header of 16"),
        ([Tensor("uint8", (1,)), constant([0] * 16, "uint8")], "int8", "not a dense constant"),
        (pair(PRUNED, "0" * 8, TABLE) * 2, "int8", "two inputs for each"),
    ],
)
def test_broken_streams_are_refused(inputs, dtype, message):
    assert_refused(Node("TFLM_DECODE", inputs, [Tensor(dtype, (8,))]), message)
