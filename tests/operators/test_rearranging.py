"""Operators that move elements to places that their options alone decide."""

from math import prod

import numpy as np
import pytest

from rig import Case, Node, assert_refused, check, constant, describe
from rig.movement import SIZES, fed, moved, spread


@describe("SPACE_TO_DEPTH DEPTH_TO_SPACE", f"{SIZES} complex128", examples=60)
def test_space_and_depth(draw, operator, dtype):
    (n, h, w, c), block = draw.shape(4, 4), draw.integer(1, 4)
    space, depth = (n, h * block, w * block, c), (n, h, w, block * block * c)
    to_depth = operator == "SPACE_TO_DEPTH"
    x = draw.input(dtype, space if to_depth else depth)
    axes, shape = (
        ((n, h, block, w, block, c), depth) if to_depth else ((n, h, w, block, block, c), space)
    )
    return moved(
        Node(operator, [x], [x.like()], block_size=block),
        lambda v: v[x].reshape(axes).swapaxes(2, 3).reshape(shape),
        by_litert=dtype not in ("int16", "complex128"),
    )


def to_batches(x, blocks, margins, zero):
    rank = len(blocks)
    rest = x.shape[1 + rank :]
    padded = np.pad(x, [(0, 0), *margins, *[(0, 0)] * len(rest)], constant_values=zero)
    places = [padded[:, *map(slice, place, [None] * rank, blocks)] for place in np.ndindex(*blocks)]
    return np.concatenate(places)


@describe("SPACE_TO_BATCH_ND BATCH_TO_SPACE_ND", f"{SIZES} complex128", examples=90)
def test_space_and_batch(draw, operator, dtype):
    blocks = [draw.integer(1, 4) for _ in range(draw.choice(2, 1, 2, 3))]
    counts = [draw.integer(1, 4) for _ in blocks]
    margins, extents = [], []
    for total in np.multiply(blocks, counts).tolist():
        extents.append(0 if draw.one_in(20) else total - draw.integer(0, total - 1))
        before = draw.integer(0, total - extents[-1])
        margins.append((before, total - extents[-1] - before))
    batch, rest = draw.integer(1, 2), draw.choice((3,), (1,), (8,), (), (2, 1, 3))
    space = (batch, *extents, *rest)

    is_to_batch = operator == "SPACE_TO_BATCH_ND"
    x = draw.input(dtype, space if is_to_batch else (batch * prod(blocks), *counts, *rest))
    node = Node(operator, [x, draw.parameter(blocks), draw.parameter(margins)], [x.like()])

    def formula(v):
        if is_to_batch:
            return to_batches(v[x], blocks, margins, x.zero_point if x.quantization else 0)
        places = to_batches(np.arange(prod(space)).reshape(space), blocks, margins, -1)
        result = np.empty(prod(space), v[x].dtype)
        result[places[places >= 0]] = v[x][places >= 0]
        return result.reshape(space)

    by_litert = dtype != "complex128" and len(blocks) < 3 and len(rest) == 1 and all(extents)
    return moved(node, formula, by_litert=by_litert)


def with_diagonals(matrices, diagonals):
    result, along = matrices.copy(), np.arange(diagonals.shape[-1])
    result[..., along, along] = diagonals
    return result


@describe("MATRIX_DIAG", f"{SIZES} bool complex128")
def test_matrix_diag(draw, operator, dtype):
    symmetric = draw.quantization(dtype, zero_point=0)  # LiteRT ignores a zero point.
    x = draw.input(dtype, (*draw.shape(max_rank=6)[:-1], draw.integer(0, 6)), symmetric)
    zeros = np.zeros((*x.shape, x.shape[-1]), dtype)
    node = Node(operator, [x], [x.like()])
    return moved(node, lambda v: with_diagonals(zeros, v[x]), by_litert=dtype in SIZES.split())


@describe("MATRIX_SET_DIAG", f"{SIZES} bool complex128")
def test_matrix_set_diag(draw, operator, dtype):
    x = draw.operand(dtype, draw.shape(min_rank=2))
    diagonals = draw.input(dtype, (*x.shape[:-2], min(x.shape[-2:])), x.quantization)
    node = Node(operator, [x, diagonals], [x.like()])
    return moved(
        node, lambda v: with_diagonals(v[x], v[diagonals]), by_litert=dtype in SIZES.split()
    )


@describe("DILATE", f"{SIZES} bool complex128")
def test_dilate(draw, operator, dtype):
    x = draw.input(dtype, draw.shape(max_rank=5))
    dilations = [draw.choice(1, 2, 3) for _ in x.shape]
    padding = draw.operand(dtype, draw.choice((), (1,)), x.quantization)
    node = Node(operator, [x, draw.parameter(dilations), padding], [x.like()])
    edges = [0] * len(x.shape)
    return moved(
        node,
        lambda v: spread(v[x], v[padding], edges, edges, np.subtract(dilations, 1)),
        by_litert=dtype != "complex128" and x.shape != () and all(x.shape),
    )


def stablehlo_pad(x, padding, low, high, gaps):
    options = {"edge_padding_low": low, "edge_padding_high": high, "interior_padding": gaps}
    return Node("STABLEHLO_PAD", [x, padding], [x.like()], **options)


@describe("STABLEHLO_PAD", f"{SIZES} bool complex128", examples=105)
def test_stablehlo_pad(draw, operator, dtype):
    x = draw.input(dtype, draw.shape(1, 4))
    low, high = ([draw.choice(0, 1, -1, 3, -2) for _ in x.shape] for _ in range(2))
    gaps = [draw.choice(0, 1, 2) for _ in x.shape]
    padding = draw.operand(dtype, (), x.quantization)
    has_elements = spread(x.feeds[0], 0, low, high, gaps).size > 0
    return moved(
        stablehlo_pad(x, padding, low, high, gaps),
        lambda v: spread(v[x], v[padding], low, high, gaps),
        by_litert=dtype != "complex128" and has_elements,
    )


def test_padding_may_crop_nearly_all_of_a_huge_gap():
    most = 2**31 - 1
    node = stablehlo_pad(fed([1, 2]), constant(9, "float32"), [1 - most], [1], [most])
    check(moved(node, lambda _: np.float32([9, 9, 2, 9]), by_litert=False))


def ones(*shape):
    return fed(np.ones(shape))


def unary(operator, *inputs, **options):
    return Node(operator, inputs, [inputs[0].like()], **options)


def batches(operator, x, blocks, margins):
    return unary(operator, x, constant(blocks), constant(margins))


def test_margins_may_be_one_flat_list_as_in_tflite_micro():
    x = fed(np.arange(6).reshape(1, 3, 2, 1))
    node = batches("SPACE_TO_BATCH_ND", x, [2, 1], [1, 0, 0, 1])
    check(Case(node, lambda v: to_batches(v[x], [2, 1], [(1, 0), (0, 1)], 0)))


ZERO = constant(0, "float32")


@pytest.mark.parametrize(
    ("faulty", "cause"),
    [
        (unary("SPACE_TO_DEPTH", ones(2, 2, 1), block_size=2), "expected rank 4"),
        (unary("SPACE_TO_DEPTH", ones(1, 2, 2, 1), block_size=0), "block size 0"),
        (unary("SPACE_TO_DEPTH", ones(1, 2, 3, 1), block_size=2), "whole blocks of 2 by 2"),
        (unary("SPACE_TO_DEPTH", ones(1, 0, 0, 4), block_size=2**31 - 1), "limit"),
        (unary("DEPTH_TO_SPACE", ones(1, 2, 2, 6), block_size=2), "whole blocks of 2 by 2"),
        (batches("SPACE_TO_BATCH_ND", ones(1, 3, 1), [2], [[0, 0]]), "do not divide"),
        (batches("SPACE_TO_BATCH_ND", ones(1, 3, 1), [0], [[0, 0]]), "expected at least 1"),
        (batches("SPACE_TO_BATCH_ND", ones(1, 3, 1), [2], [[-1, 0]]), "expected at least 0"),
        (batches("SPACE_TO_BATCH_ND", ones(1, 2, 1), [2], [[0], [0]]), "expected [1, 2]"),
        (batches("SPACE_TO_BATCH_ND", ones(1, 2, 1), [2], [0, 0, 0]), "expected 2 elements"),
        (batches("SPACE_TO_BATCH_ND", ones(1, 2, 1), [1], [[2**31 - 1] * 2]), "limit"),
        (batches("SPACE_TO_BATCH_ND", ones(1, 2), [1, 1], [[0, 0]] * 2), "a batch and 2 more"),
        (batches("SPACE_TO_BATCH_ND", ones(*[1] * 5), [1] * 4, [[0, 0]] * 4), "the limit is 3"),
        (batches("BATCH_TO_SPACE_ND", ones(3, 2, 1), [2], [[0, 0]]), "do not divide"),
        (batches("BATCH_TO_SPACE_ND", ones(2, 2, 1), [2], [[3, 2]]), "negative extent"),
        (unary("MATRIX_DIAG", ones()), "expected at least rank 1"),
        (unary("MATRIX_DIAG", ones(2**16)), "limit"),
        (unary("MATRIX_SET_DIAG", ones(2), ones(2)), "expected at least rank 2"),
        (unary("MATRIX_SET_DIAG", ones(2, 3), ones(3)), "expected 2 elements"),
        (unary("MATRIX_SET_DIAG", ones(2, 3), constant([1, 2])), "expected float32"),
        (unary("DILATE", ones(3), constant([0]), ZERO), "expected at least 1"),
        (unary("DILATE", ones(3), constant([2**31 - 1]), ZERO), "limit"),
        (unary("DILATE", ones(3), constant([2]), constant(0)), "expected float32"),
        (stablehlo_pad(ones(3), ZERO, [0, 0], [0], [0]), "2 values in edge_padding_low"),
        (stablehlo_pad(ones(3), ZERO, [0], [0], [-1]), "-1 in interior_padding"),
        (stablehlo_pad(ones(3), ZERO, [0], [2**32], [0]), "4294967296 in edge_padding_high"),
    ],
)
def test_refusal(faulty, cause):
    assert_refused(faulty, cause)
