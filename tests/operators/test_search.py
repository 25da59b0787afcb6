import numpy as np
import pytest

from rig import Case, Node, Tensor, assert_refused, check, constant, describe


def draw_with_ties(draw, dtype, shape):
    x = draw.input(dtype, shape)
    if draw.flag():
        few = np.append(draw.values(dtype, (3,)), np.zeros(1, dtype))
        x.feeds = [np.asarray(draw.rng.choice(few, shape)) for _ in x.feeds]
    return x


@describe("TOPK_V2", "float32 int8 uint8 int16 int32 int64")
def test_topk(draw, operator, dtype):
    x = draw_with_ties(draw, dtype, draw.shape(min_rank=1))
    k = draw.parameter(lambda: draw.integer(0, x.shape[-1]), draw.choice("int32", "int16"))
    return Node(operator, [x, k], [x.like(), Tensor(draw.choice("int32", "int16"))])


def test_nan_ranks_last_and_the_zeros_tie():
    x = Tensor("float32", (6,), feeds=[np.float32([np.nan, -0.0, -np.inf, 0, np.nan, 1])] * 2)
    order = np.int32([5, 1, 3, 2, 0])
    top = Node("TOPK_V2", [x, constant(5)], [x.like(), Tensor("int32")])
    check(Case(top, lambda values: [values[x][order], order]))
    unique = Node("UNIQUE", [x], [x.like(), Tensor("int32")])
    expected = [np.float32([np.nan, 0, -np.inf, 1]), np.int32([0, 1, 2, 1, 0, 3])]
    check(Case(unique, lambda _: expected, dynamic=True))


@describe("UNIQUE", "float32 int8 uint8 int16 int32 int64", examples=60)
def test_unique(draw, operator, dtype):
    x = draw_with_ties(draw, dtype, (draw.integer(0, 200),))
    index_type = draw.choice("int32", "int64")
    node = Node(operator, [x], [x.like(), Tensor(index_type)], idx_out_type=index_type)
    return Case(node, dynamic=x.shape != (0,))


def test_where_passes_over_long_stretches_of_false(draw):
    x = Tensor("bool", (3, 2, 43), feeds=[draw.rng.random((3, 2, 43)) < 0.04 for _ in range(2)])
    node = Node("WHERE", [x], [Tensor("int64")])
    check(Case(node, lambda values: np.argwhere(values[x]), dynamic=True))


@describe("WHERE", "bool float32 int8 uint8 int32 uint32 int64", examples=70)
def test_where(draw, operator, dtype):
    x = draw_with_ties(draw, dtype, draw.shape(min_rank=1))
    x.quantization = draw.quantization(dtype, zero_point=0)  # LiteRT ignores a zero point.
    return Case(Node(operator, [x], [Tensor("int64")]), dynamic=0 not in x.shape)


@describe("BUCKETIZE", "float32 float64 int32 int64", examples=40)
def test_bucketize(draw, operator, dtype):
    middle = draw.choice(0, 2**25)  # Where float32 cannot hold every integer.
    x = draw.input(dtype, draw.shape(), low=middle - 9, high=middle + 9)
    boundaries = np.sort(draw.rng.integers(-16, 16, draw.integer(0, 12))) / 2 + middle
    return Node(operator, [x], [Tensor("int32")], boundaries=list(boundaries))


def topk(shape, k, index_type="int32"):
    x = Tensor("float32", shape)
    return Node("TOPK_V2", [x, constant(k)], [x.like(), Tensor(index_type)])


MATRIX = Tensor("float32", (2, 2))


@pytest.mark.parametrize(
    ("faulty", "cause"),
    [
        (topk((), 0), "no axis -1"),
        (topk((2, 3), 4), "wants 4 values from rows of 3"),
        (topk((40_000,), 1, "int16"), "too small for rows of 40000"),
        (topk((3,), 1, "float32"), "expected int32"),
        (Node("UNIQUE", [MATRIX], [MATRIX.like(), Tensor("int32")]), "expected rank 1"),
        (Node("BUCKETIZE", [MATRIX], [Tensor("int32")], boundaries=[2.0, 1.0]), "boundary 1 below"),
    ],
)
def test_refusal(faulty, cause):
    assert_refused(faulty, cause)
