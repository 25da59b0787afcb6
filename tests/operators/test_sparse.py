from itertools import pairwise

import numpy as np
import pytest

from rig import Case, MidgeError, Node, Oracle, Sparsity, Tensor, assert_refused, check, describe
from rig.library import Configuration, interpreter
from rig.weighted import SUM_TOLERANCE, draw_layer, fully_connected_formula
from rig.writer import pack, to_schema


def make_sparse(draw, tensor, sparsity):
    values = tensor.feeds[0] if tensor.feeds else tensor.data
    values[draw.rng.random(values.shape) < draw.choice(0.7, 0.95, 0.2)] = 0
    values.flat[-1] = 1  # LiteRT takes a tensor without values for one that is not constant.
    tensor.data, tensor.feeds, tensor.sparsity = values, (), sparsity
    return tensor


def draw_sparsity(draw, shape):
    blocks = {}
    for axis, extent in enumerate(shape):
        if draw.one_in(3):
            blocks[axis] = draw.choice(*(n for n in (2, 4, 3, 16, 1) if extent % n == 0))
    formats = [draw.choice("SPARSE_CSR", "DENSE") for _ in shape] + ["DENSE"] * len(blocks)
    order = [*draw.permutation(range(len(shape))), *range(len(shape), len(formats))]
    fits_a_byte = np.prod(shape) < 256
    return Sparsity(
        formats, blocks, order, draw.choice("int32", "uint16", *["uint8"] * int(fits_a_byte))
    )


@describe("DENSIFY", "float32 float16 int8")
def test_densify(draw, operator, dtype):
    shape = tuple(draw.integer(1, 6) for _ in range(draw.integer(1, 4)))
    x = make_sparse(draw, draw.constant(dtype, shape), draw_sparsity(draw, shape))
    return Node(operator, [x], [x.like()])


@describe("FULLY_CONNECTED", "float32 int8", examples=40)
def test_fully_connected_reads_sparse_weights(draw, operator, dtype):
    shape = (draw.channels(40), draw.channels())
    x = draw.input(dtype, (draw.integer(1, 5), shape[1]))
    weights, bias, y = draw_layer(draw, x, shape, per_channel=draw.flag())
    node = Node(operator, [x, make_sparse(draw, weights, draw_sparsity(draw, shape)), bias], [y])
    oracle = fully_connected_formula(node) if x.quantization else Oracle.REFERENCE
    return Case(node, oracle, SUM_TOLERANCE)


def test_weights_behind_densify_and_dequantize(draw):
    x = draw.input("float32", (1, 5, 5, 16))
    stored = draw.constant("float16", (24, 1, 1, 16), low=-0.25, high=0.25)
    make_sparse(draw, stored, Sparsity(["DENSE"] * 3 + ["SPARSE_CSR"]))
    dense, weights, bias = stored.like(), x.like(stored.shape), draw.constant("float32", (24,))
    nodes = [
        Node("DENSIFY", [stored], [dense]),
        Node("DEQUANTIZE", [dense], [weights]),
        Node("CONV_2D", [x, weights, bias], [x.like()], stride_h=1, stride_w=1),
    ]
    check(Case(nodes, tolerance=SUM_TOLERANCE))


def test_a_long_chain_of_densify_does_not_exhaust_the_stack(draw):
    first = make_sparse(draw, draw.constant("float32", (4,)), Sparsity(["SPARSE_CSR"]))
    tensors = [first, *(first.like() for _ in range(1500))]
    nodes = [Node("DENSIFY", [a], [b]) for a, b in pairwise(tensors)]
    check(Case(nodes, lambda values: values[first]))


def test_a_sparse_tensor_may_store_nothing():
    sparsity = Sparsity(["DENSE", "SPARSE_CSR"])
    x = Tensor("float32", (3, 4), data=np.zeros((3, 4), np.float32), sparsity=sparsity)
    check(Case(Node("DENSIFY", [x], [x.like()]), lambda values: values[x]))


def test_densify_needs_a_constant(draw):
    x = draw.input("float32", (4,))
    assert_refused(Node("DENSIFY", [x], [x.like()]), "is not a constant")


LEVELS, RANGE = "levels that do not fit", "out of range in level 1"


@pytest.mark.parametrize(
    ("part", "field", "value", "message"),
    [
        ("whole", "traversalOrder", [0, 1], LEVELS),
        ("whole", "traversalOrder", [0, 1, 1], LEVELS),
        ("whole", "traversalOrder", [0, 1, -1], LEVELS),
        ("whole", "blockMap", [2], LEVELS),
        ("whole", "blockMap", [], LEVELS),
        ("rows", "denseSize", 3, LEVELS),
        ("rows", "format", 2, LEVELS),
        ("block", "denseSize", 0, LEVELS),
        ("block", "denseSize", 3, LEVELS),
        ("segments", "values", [0, 1], RANGE),
        ("segments", "values", [1, 1, 2], RANGE),
        ("segments", "values", [0, 2, 1], RANGE),
        ("segments", "values", [0, 1, 3], RANGE),
        ("indices", "values", [0, 2], RANGE),
        ("indices", "values", [-1, 0], RANGE),
        ("buffer", "data", np.zeros(15, np.uint8), "places for 4 values but data for 3"),
    ],
)
def test_broken_sparsity_is_refused(part, field, value, message):
    sparsity = Sparsity(["DENSE", "SPARSE_CSR", "DENSE"], {1: 2})
    data = np.array([[1, 2, 0, 0], [0, 0, 3, 4]], np.float32)
    x = Tensor("float32", data.shape, data=data, sparsity=sparsity)
    model = to_schema(Node("DENSIFY", [x], [x.like()]))
    whole = model.subgraphs[0].tensors[0].sparsity
    rows, columns, block = whole.dimMetadata
    parts = {"whole": whole, "rows": rows, "block": block, "buffer": model.buffers[1]}
    parts |= {"segments": columns.arraySegments, "indices": columns.arrayIndices}
    setattr(parts[part], field, value)
    with pytest.raises(MidgeError, match=message), interpreter(pack(model), Configuration()):
        pass
