"""odml.scaled_dot_product_attention as a custom operator, which only XNNPACK runs upstream."""

import numpy as np
import pytest

from rig import Case, Node, Oracle, Tensor, assert_refused, describe

OPERATOR = "odml.scaled_dot_product_attention"


def formula(node):
    def attend(values):
        query, key, value, *mask = (np.float64(values[tensor]) for tensor in node.inputs)
        key, value = (np.repeat(a, query.shape[2] // a.shape[2], axis=2) for a in (key, value))
        scores = np.einsum("bqhd,bkhd->bhqk", query, key)
        scores *= node.options.get("scale") or query.shape[3] ** -0.5
        if cap := node.options.get("logit_cap"):
            scores = np.tanh(scores / cap) * cap
        scores += sum(mask)
        weights = np.exp(scores - scores.max(axis=-1, keepdims=True))
        weights /= weights.sum(axis=-1, keepdims=True)
        return np.float32(np.einsum("bhqk,bkhd->bqhd", weights, value))

    return attend


@describe(OPERATOR, "xnnpack formula")
def test_attention(draw, operator, judge):
    is_free = judge == "formula"
    batches = draw.integer(1, 3) if is_free else 1
    queries, keys, depth = draw.integer(1, 5), draw.channels(20), draw.channels(20)
    key_heads = draw.integer(1, 3)
    heads = key_heads * draw.integer(1, 3)
    key_shape = (draw.choice(batches, 1), keys, key_heads, depth)
    shapes = [(batches, queries, heads, depth), key_shape, key_shape]
    if not is_free:
        shapes.append((1, 1, queries, keys))
    elif draw.flag():
        shapes.append(draw.broadcastable((batches, heads, queries, keys)))
    inputs = [draw.input("float32", shape, low=-1, high=1) for shape in shapes]
    options = {"scale": draw.scale(0.1, 1), "logit_cap": draw.scale(0.5, 4)}
    if is_free:
        options = {key: draw.choice(value, 0.0) for key, value in options.items() if draw.flag()}
    else:
        options.pop(draw.choice(None, *options), None)  # XNNPACK crashes on a node with neither.
    node = Node(operator, inputs, [Tensor("float32", shapes[0])], **options)
    return Case(node, formula(node) if is_free else Oracle.XNNPACK, tolerance=1e-5)


def attention(query=(2, 3, 4, 5), key=(2, 6, 2, 5), value=None, mask=(3, 6), **options):
    shapes = query, key, value or key, mask
    inputs = [Tensor("float32", s, feeds=[np.zeros(s, np.float32)] * 2) for s in shapes]
    return Node(OPERATOR, inputs, [Tensor("float32")], **options)


@pytest.mark.parametrize(
    ("faulty", "cause"),
    [
        (attention(query=(3, 4, 5)), "expected rank 4"),
        (attention(value=(2, 7, 2, 5)), "expected [2, 6, 2, 5]"),
        (attention(key=(3, 6, 2, 5)), "does not suit"),
        (attention(key=(2, 6, 3, 5)), "does not suit"),
        (attention(key=(2, 6, 0, 5)), "does not suit"),
        (attention(key=(2, 6, 2, 4)), "does not suit"),
        (attention(mask=(3, 5)), "does not broadcast to [2, 4, 3, 6]"),
        (attention(logit_cap=-1.0), "logit_cap"),
    ],
)
def test_refusal(faulty, cause):
    assert_refused(faulty, cause)
