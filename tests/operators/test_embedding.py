import numpy as np
import pytest

from rig import (
    Blockwise,
    Case,
    Node,
    Oracle,
    Quantization,
    Tensor,
    assert_refused,
    check,
    constant,
    describe,
)
from rig.dtypes import PACKED_BITS, numpy_type
from rig.movement import PAST_LITERT, SIZES, fed, litert_has, moved


def draw_ids(draw, table):
    return draw.input("int32", (draw.integer(0, 6),), low=0, high=table.shape[0] - 1)


@describe("EMBEDDING_LOOKUP", f"{SIZES} float16 {PAST_LITERT}")
def test_embedding_lookup(draw, operator, dtype):
    table = draw.operand(dtype, draw.shape(min_rank=2, empty=False))
    ids = draw_ids(draw, table)
    node = Node(operator, [ids, table], [table.like()])
    return moved(node, lambda v: v[table][v[ids]], by_litert=litert_has(dtype))


def dequantized(draw, table, scales, run):
    """LiteRT can judge if each run of elements with one scale starts a byte."""
    ids, dtype = draw_ids(draw, table), draw.choice("float32", "float32", "float16", "bfloat16")
    real = (table.data.view(np.int8).astype(np.float32) * scales).astype(numpy_type(dtype))
    by_litert = run * PACKED_BITS.get(table.dtype, 8) % 8 == 0 and dtype != "bfloat16"
    node = Node("EMBEDDING_LOOKUP", [ids, table], [Tensor(dtype)])
    return moved(node, lambda v: real[v[ids]], by_litert=by_litert)


@describe("EMBEDDING_LOOKUP", "int8 uint8 int4 int2")
def test_hybrid_embedding_lookup(draw, operator, dtype):
    shape = draw.shape(2, 4, empty=False)
    scales = np.float32([draw.scale() for _ in range(shape[0] if draw.flag() else 1)])
    table = draw.constant(dtype, shape, Quantization(scales, 0))
    return dequantized(draw, table, scales.reshape(-1, *[1] * len(shape[1:])), np.prod(shape[1:]))


@describe("EMBEDDING_LOOKUP", "int4 int2", examples=40)
def test_blockwise_embedding_lookup(draw, operator, dtype):
    size = draw.choice(32, 4, 3)
    scales = draw.constant("float16", (draw.integer(1, 5), draw.integer(1, 3)), low=-1, high=1)
    spread = scales.data.astype(np.float32).repeat(size, axis=1)
    return dequantized(
        draw, draw.constant(dtype, spread.shape, Blockwise(scales, size)), spread, size
    )


@describe("EMBEDDING_LOOKUP_SPARSE", "SUM MEAN SQRTN")
def test_embedding_lookup_sparse(draw, operator, combiner):
    table = draw.operand("float32", draw.shape(2, 4, empty=False))
    ids = draw_ids(draw, table)
    dense = [draw.integer(1, 3) for _ in range(draw.integer(1, 4))]
    indices = draw.input("int32", (*ids.shape, len(dense)), low=0, high=np.subtract(dense, 1))
    indices.feeds = [feed[np.lexsort(feed.T[::-1])] for feed in indices.feeds]
    weights = draw.input("float32", ids.shape, low=0.1, high=2)
    inputs = [ids, indices, draw.parameter(dense), weights, table]
    return Case(Node(operator, inputs, [Tensor("float32")], combiner=combiner), Oracle.BUILTIN)


def bags(
    ids=(0, 1, 1),
    indices=((1, 0), (0, 0), (1, 1)),
    dense=(3, 2),
    weights=(1, 2, 3),
    combiner="MEAN",
):
    inputs = [
        fed(ids, "int32"),
        fed(indices, "int32"),
        constant(dense),
        fed(weights),
        fed([[4], [8]]),
    ]
    return Node("EMBEDDING_LOOKUP_SPARSE", inputs, [Tensor("float32")], combiner=combiner)


def test_the_ids_of_a_bag_need_not_be_together():
    check(Case(bags(), lambda _: np.float32([[8], [7], [0]])))


def lookup(table, output="float32", ids=(0,)):
    return Node("EMBEDDING_LOOKUP", [fed(ids, "int32"), table], [Tensor(output)])


def table_of(quantization, dtype="int8", shape=(2, 4)):
    return constant(np.ones(shape), dtype, quantization)


HALVES = constant(np.ones((2, 2)), "float16")


@pytest.mark.parametrize(
    ("faulty", "cause"),
    [
        (lookup(fed([1, 2])), "expected at least rank 2"),
        (lookup(fed([[1]]), ids=[[0]]), "expected rank 1"),
        (lookup(table_of(None)), "no scale"),
        (lookup(table_of(None, "float16")), "expected float16"),
        (lookup(table_of(Quantization(1, 3))), "zero point 3, expected 0"),
        (lookup(table_of(Quantization([1] * 4, axis=1))), "scales along axis 1"),
        (lookup(table_of(Quantization([1, 2])), "int8"), "several scales"),
        (lookup(table_of(Blockwise(HALVES, 3), "int4")), "whole blocks of 3"),
        (lookup(table_of(Blockwise(HALVES, 1), "int4")), "expected 8 elements"),
        (lookup(table_of(Blockwise(HALVES, 2), "int4", (1, 2, 4))), "expected rank 2"),
        (bags(combiner=3), "combiner 3"),
        (bags(dense=()), "without axes"),
        (bags(dense=(3, 2, 1)), "expected [3, 3]"),
        (bags(dense=(-1, 2)), "negative extent"),
        (bags(weights=(1, 2)), "expected 3 elements"),
    ],
)
def test_refusal(faulty, cause):
    assert_refused(faulty, cause)


@pytest.mark.parametrize(
    ("faulty", "index"),
    [
        (lookup(fed([[1]]), ids=[1]), 1),
        (lookup(table_of(Quantization([1, 2])), ids=[-1]), -1),
        (bags(ids=(0, 2, 1)), 2),
        (bags(indices=((0, 0), (0, 1), (3, 0))), 3),
    ],
)
def test_an_index_out_of_range_fails_the_run(faulty, index):
    assert_refused(faulty, f"index {index} is out of range", on_invoke=True)
