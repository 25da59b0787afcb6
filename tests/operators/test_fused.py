"""Midge's own operators for norms, rotary embedding and SiLU, which passes write."""

import numpy as np
import pytest

from rig import Case, Draw, Node, Tensor, assert_refused, constant, describe


def norm_formula(node):
    def normalize(values):
        x, epsilon, gain, bias = (values.get(t) for t in [*node.inputs, None, None][:4])
        depth = max(x.shape[-1], 1)
        with np.errstate(all="ignore"):
            if node.operator == "midge.layer_norm":
                x = x - x.sum(axis=-1, keepdims=True) / depth
            variance = (x * x).sum(axis=-1, keepdims=True) / depth
            plain = x * (1 / np.sqrt(variance + epsilon.ravel()))
            y = plain if gain is None else plain * gain.ravel()
            return [y if bias is None else y + bias.ravel(), plain][: len(node.outputs)]

    return normalize


@describe("midge.layer_norm midge.rms_norm", "float32", examples=40)
def test_norm(draw, operator, dtype):
    shape = draw.shape(1, 4)
    optional = [
        draw.operand(dtype, draw.choice(shape[-1:], (1, shape[-1])), low=-2, high=2)
        if draw.flag()
        else None
        for _ in range(draw.integer(0, 2))
    ]
    inputs = [draw.input(dtype, shape), constant(draw.scale(0.01, 1), dtype), *optional]
    node = Node(operator, inputs, [Tensor(dtype) for _ in range(draw.integer(1, 2))])
    return Case(node, norm_formula(node), tolerance=1e-5)


@describe("midge.rotary", "float32", examples=40)
def test_rotary(draw, operator, dtype):
    rows, half = draw.shape(0, 3), draw.channels(40)
    table = (*draw.broadcastable(rows), draw.choice(half, 2 * half))
    tables = [draw.operand(dtype, table, low=-1, high=1) for _ in range(2)]
    x = draw.input(dtype, (*rows, 2 * half))

    def rotate(values):
        a, b = np.split(values[x], 2, axis=-1)
        cosines, sines = (np.tile(values[t], 2 * half // table[-1]) for t in tables)
        with np.errstate(all="ignore"):
            return values[x] * cosines + np.concatenate([-b, a], axis=-1) * sines

    return Case(Node(operator, [x, *tables], [Tensor(dtype)]), rotate)


@describe("midge.silu", "float32", examples=20)
def test_silu(draw, operator, dtype):
    x = draw.input(dtype, draw.shape())

    def silu(values):
        with np.errstate(all="ignore"):
            return np.float32(values[x] / (1 + np.exp(-np.float64(values[x]))))

    return Case(Node(operator, [x], [Tensor(dtype)]), silu)


def node(operator, *shapes, outputs=1, last_type="float32"):
    dtypes = [*["float32"] * (len(shapes) - 1), last_type]
    inputs = map(Draw.seeded().input, dtypes, shapes)
    return Node(f"midge.{operator}", inputs, [Tensor("float32") for _ in range(outputs)])


@pytest.mark.parametrize(
    ("faulty", "cause"),
    [
        (node("layer_norm", (), ()), "rank"),
        (node("layer_norm", (2, 3), (2,)), "expected 1"),
        (node("layer_norm", (2, 3), (), (2,)), "expected 3"),
        (node("rms_norm", (2, 3), (), (3,), (2, 3)), "expected 3"),
        (node("rms_norm", (2, 3), (), (3,), last_type="int32"), "float32"),
        (node("rms_norm", (2, 3), (), outputs=3), "has 3 outputs, expected 1 or 2"),
        (node("rotary", (), (), ()), "even length"),
        (node("rotary", (2, 5), (5,), (5,)), "even length"),
        (node("rotary", (2, 4), (4,), (2,)), "expected [4]"),
        (node("rotary", (2, 4), (4,), (4,), last_type="int32"), "float32"),
        (node("rotary", (2, 6), (2,), (2,)), "does not suit"),
        (node("rotary", (2, 4), (3, 4), (3, 4)), "does not suit"),
        (node("rotary", (2, 4), (1, 2, 4), (1, 2, 4)), "does not suit"),
    ],
)
def test_refusal(faulty, cause):
    assert_refused(faulty, cause)
