"""midge.attention, and odml.scaled_dot_product_attention, which only XNNPACK runs upstream."""

from math import prod

import numpy as np
import pytest

from rig import Case, Node, Oracle, Tensor, assert_refused, check, constant, describe, run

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


# midge.attention ----------------------------------------------------------------------------------

FUSED = "midge.attention"


def strides_along(axes, names, shape):
    """The strides of a tensor whose axes have these one-letter names, along each of `axes`."""
    strides = {name: prod(shape[i + 1 :]) for i, name in enumerate(names)}
    return [strides.get(axis, 0) for axis in axes]


def fused(inputs, layouts, extents, numbers=(1, 0, 1, 0, 0)):
    """The layouts name the axes of the four inputs and of the output. k, d and e are the keys, the
    depth of a query and that of a value."""
    axes = ["k", "d", "e", *(name for name in extents if name not in "kde")]
    shapes = [[extents[name] for name in layout] for layout in layouts]
    columns = [strides_along(axes, *pair) for pair in zip(layouts, shapes, strict=True)]
    table = np.transpose([[extents[axis] for axis in axes], *columns])
    constants = [constant(table), constant(shapes[-1]), constant(numbers, "float32")]
    return Node(FUSED, [*inputs, *constants], [Tensor("float32")])


@describe(FUSED, "unmasked added selected")
def test_fused_attention(draw, operator, masking):
    extents = {"b": draw.integer(1, 3), "g": draw.integer(1, 3), "q": draw.channels(80)}
    extents |= {
        "k": draw.channels(draw.choice(20, 300)),
        "d": draw.channels(),
        "e": draw.channels(),
    }
    mask_axes = "".join(name for name in "bgqk" if masking != "unmasked" and draw.flag())
    layouts = [
        "".join(draw.permutation(names)) for names in ("bgqd", "bkd", "bke", mask_axes, "bgqe")
    ]
    shapes = [tuple(extents[name] for name in layout) for layout in layouts]
    inputs = [draw.input("float32", shape, low=-1, high=1) for shape in shapes[:3]]
    mask = draw.input("bool" if masking == "selected" else "float32", shapes[3])
    scale, cap, beta = draw.scale(0.1, 1), draw.choice(0, draw.scale(0.5, 4)), draw.scale(0.5, 1)
    fill, fills_where = -2, draw.flag()

    def attend(values):
        query, key, value = (np.float64(values[tensor]) for tensor in inputs)
        scores = scale * np.einsum(f"{layouts[0]},{layouts[1]}->bgqk", query, key)
        if cap:
            scores = np.tanh(scores / cap) * cap
        if masking != "unmasked":
            spread = np.einsum(f"{layouts[3]}->{mask_axes}", values[mask])
            spread = spread.reshape([extents[name] if name in mask_axes else 1 for name in "bgqk"])
            is_added = masking == "added"
            scores = scores + spread if is_added else np.where(spread == fills_where, fill, scores)
        weights = np.exp(beta * (scores - scores.max(axis=-1, keepdims=True)))
        weights /= weights.sum(axis=-1, keepdims=True)
        return np.float32(np.einsum(f"bgqk,{layouts[2]}->{layouts[4]}", weights, value))

    given = [*inputs, None if masking == "unmasked" else mask]
    node = fused(given, layouts, extents, (scale, cap, beta, fill, fills_where))
    return Case(node, attend, tolerance=1e-5)


def masked(draw, mask):
    extents = {"q": mask.shape[0], "k": mask.shape[1], "d": 8, "e": 8}
    layouts = ["qd", "kd", "ke", "qk", "qe"]
    shapes = [tuple(extents[name] for name in layout) for layout in layouts[:3]]
    inputs = [draw.input("float32", shape, low=-1, high=1) for shape in shapes]
    return fused([*inputs, constant(mask, "float32")], layouts, extents)


@pytest.mark.parametrize("queries", [2, 60])
@pytest.mark.parametrize("fill", [-np.inf, -2e38])
def test_a_wholly_masked_row_is_uniform_beside_one_that_keeps_a_key(draw, queries, fill):
    mask = np.full((queries, 400), fill)
    mask[1:, 200] = 0
    node = masked(draw, mask)

    def expected(values):
        value = values[node.inputs[2]]
        return np.stack([value.mean(0), *[value[200]] * (queries - 1)])

    check(Case(node, expected, tolerance=1e-5))


@pytest.mark.parametrize("queries", [2, 60])
def test_cpu_does_not_read_the_masked_ends_of_a_cache(draw, queries):
    mask = np.full((queries, 1024), -np.inf)
    mask[:, 300:500] = 0
    node = masked(draw, mask)
    expected = run(node)
    for tensor in node.inputs[1:3]:
        for feed in tensor.feeds:
            feed[:256] = feed[512:] = np.nan
    assert np.isfinite(expected).all()
    np.testing.assert_array_equal(run(node), expected)


@pytest.mark.parametrize("queries", [2, 60])
def test_a_row_keeps_its_bits_when_another_row_has_another_mask(draw, queries):
    mask = np.full((queries, 600), -np.inf)
    mask[:, 137:431] = 0
    node = masked(draw, mask)
    before = np.array(run(node))
    node.inputs[3].data[0] = 0
    np.testing.assert_array_equal(np.array(run(node))[:, :, 1:], before[:, :, 1:])


def with_fault(position, change):
    """A node of 3 queries and 4 keys, in which one input is replaced or has one element changed."""
    shapes = (3, 2), (4, 2), (4, 5), (3, 4)
    inputs = [Tensor("float32", s, feeds=[np.zeros(s, np.float32)] * 2) for s in shapes]
    node = fused(inputs, ["qd", "kd", "ke", "qk", "qe"], {"q": 3, "k": 4, "d": 2, "e": 5})
    if isinstance(change, tuple):
        node.inputs[position].data[change[0]] = change[1]
    else:
        node.inputs[position] = change
    return node


@pytest.mark.parametrize(
    ("position", "change", "cause"),
    [
        (1, constant(np.zeros((4, 2)), "int32"), "expected float32"),
        (2, constant(np.zeros(19), "float32"), "too small for axis 2"),
        (3, constant(np.zeros(11), "bool"), "too small for axis 3"),
        (4, None, "omits input 4"),
        (4, constant(np.ones((2, 6))), "expected 3 to 12 axes of 6"),
        (4, constant(np.ones((13, 6))), "expected 3 to 12 axes of 6"),
        (4, ((0, 0), 0), "invalid extent or stride for axis 0"),
        (4, ((0, 1), 1), "invalid extent or stride for axis 0"),
        (4, ((3, 1), -2), "invalid extent or stride for axis 3"),
        (4, ((3, 1), 2**31 - 1), "too small for axis 3"),
        (4, (0, [2**30, 0, 0, 0, 0, 0]), "too small for axis 0"),
        (4, ((3, 5), 4), "do not write each element of [3, 5] once"),
        (5, (0, 4), "do not write each element of [4, 5] once"),
        (5, constant([1] * 9), "more than 8 extents"),
        (6, (1, -1), "cap"),
        (6, (2, 0), "beta"),
    ],
)
def test_refusal_of_fused_attention(position, change, cause):
    assert_refused(with_fault(position, change), cause)


@pytest.mark.parametrize("queries", [3, 70])
def test_each_batch_and_each_run_has_its_own_window_of_keys(draw, queries):
    extents = {"b": 2, "h": 2, "q": queries, "k": 250, "d": 8, "e": 8}
    layouts = ["bhqd", "bhkd", "bhke", "bqk", "bhqe"]
    shapes = [tuple(extents[name] for name in layout) for layout in layouts]
    inputs = [draw.input("float32", shape, low=-1, high=1) for shape in shapes[:4]]
    for mask in inputs[3].feeds:
        for row in mask.reshape(-1, 250):
            first, biased, end = sorted(draw.integer(0, 249) for _ in range(3))
            row[:first], row[first:biased], row[end + 1 :] = -np.inf, 0, -2e38

    def attend(values):
        query, key, value, mask = (np.float64(values[tensor]) for tensor in inputs)
        weights = np.exp(query @ key.swapaxes(2, 3) + mask[:, None])
        return np.float32(weights / weights.sum(-1, keepdims=True) @ value)

    check(Case(fused(inputs, layouts, extents), attend, tolerance=1e-5))


@pytest.mark.parametrize("options", [{"logit_cap": 2e-39}, {"scale": 3e38}])
def test_a_huge_factor_does_not_make_the_queries_overflow(options):
    node = attention(**options)
    node.inputs[0].feeds = [np.full((2, 3, 4, 5), 8, np.float32)] * 2
    node.inputs[2].feeds = [np.ones((2, 6, 2, 5), np.float32)] * 2
    np.testing.assert_allclose(run(node)[0][0], 1, rtol=1e-6)  # The mean of the values.
