from math import prod

import numpy as np

from rig import Graph, Node, Tensor, constant
from rig.rewrite import Rewrite, rewrites

ONE_STEP = ["plain", "scaled", "capped", "added mask", "selected mask", "keys first"]
ONE_STEP += ["folded group", "repeated keys", "decoding", "long", "keys as batches"]
MORE_STEPS = ["shared transpose", "visible heads", "unequal masks"]
NEAR_MISSES = ["second reader", "visible weights", "activation", "scale for each key"]
NEAR_MISSES += ["negative scale", "other axis", "two masks", "varied fill", "constant keys"]
MASKED = {"added mask", "selected mask", "unequal masks", "two masks", "varied fill"}


class Builder:
    """Adds nodes, and keeps the shape of each result."""

    def __init__(self, draw):
        self.draw, self.nodes = draw, []

    def add(self, operator, inputs, shape, dtype="float32", **options):
        self.nodes.append(Node(operator, inputs, [Tensor(dtype, tuple(shape))], **options))
        return self.nodes[-1].outputs[0]

    def reshape(self, x, shape):
        return self.add("RESHAPE", [x, constant(shape)], shape)

    def transpose(self, x, order):
        return self.add("TRANSPOSE", [x, constant(order)], [x.shape[axis] for axis in order])

    def scale(self, x, factor, **options):
        if self.draw.flag():
            return self.add("DIV", [x, constant(1 / factor, "float32")], x.shape, **options)
        inputs = self.draw.permutation([x, constant(factor, "float32")])
        return self.add("MUL", inputs, x.shape, **options)

    def multiply(self, left, right, adj_x=False, adj_y=False):
        """Now and then the batch axes are joined for the product, as PyTorch's exports have it."""
        shape = (*left.shape[:-2], left.shape[-2 + adj_x], right.shape[-1 - adj_y])
        if self.draw.flag():
            return self.add("BATCH_MATMUL", [left, right], shape, adj_x=adj_x, adj_y=adj_y)
        inputs = [self.reshape(x, (prod(shape[:-2]), *x.shape[-2:])) for x in (left, right)]
        flat = (prod(shape[:-2]), *shape[-2:])
        return self.reshape(self.add("BATCH_MATMUL", inputs, flat, adj_x=adj_x, adj_y=adj_y), shape)

    def heads(self, shape, depth_first, repeats=1, is_split=True):
        """A tensor of [batch, head, position, depth], or with the last two swapped."""
        batches, heads, positions, depth = shape
        inner = (depth, positions) if depth_first else (positions, depth)
        if is_split:
            x = self.draw.input("float32", (batches, positions, heads * depth), low=-1, high=1)
            x = self.reshape(x, (batches, positions, heads, depth))
            x = self.transpose(x, (0, 2, 3, 1) if depth_first else (0, 2, 1, 3))
        else:
            x = self.draw.input("float32", (batches, heads, *inner), low=-1, high=1)
        if repeats == 1:
            return x
        x, wide = self.reshape(x, (batches, heads, 1, *inner)), (batches, heads, repeats, *inner)
        operator, argument = self.draw.choice(
            ("BROADCAST_TO", wide), ("TILE", (1, 1, repeats, 1, 1))
        )
        x = self.add(operator, [x, constant(argument)], wide)
        return self.reshape(x, (batches, heads * repeats, *inner))


def draw_kept(draw, shape):
    """Each row keeps most of a range of keys. Some ranges are empty."""
    first, end = np.sort(draw.rng.integers(0, shape[-1] + 1, (2, *shape[:-1], 1)), axis=0)
    keys = np.arange(shape[-1])
    return (keys >= first) & (keys < end) & (draw.rng.random(shape) < 0.9)


def draw_mask(draw, shape, fill, dtype="float32"):
    mask = draw.input(dtype, shape)
    for index, values in enumerate(mask.feeds):
        kept = draw_kept(draw, shape)
        mask.feeds[index] = kept == fill if dtype == "bool" else np.where(kept, values / 8, fill)
    return mask


def apply_mask(build, scores, variant, folds):
    draw = build.draw
    *batches, rows, keys = scores.shape
    shape = (*(draw.choice(1, extent) for extent in (*batches, rows // folds)), keys)
    fill = np.float32(draw.choice(-np.inf, -0.7 * np.finfo(np.float32).max, -1e30))
    if variant in ("selected mask", "varied fill"):
        keeps_where = draw.flag()
        operator = draw.choice("SELECT", "SELECT_V2")
        is_whole = operator == "SELECT" or variant == "varied fill"
        fills = np.full(scores.shape if is_whole else (), draw.choice(fill, -3.0))
        if variant == "varied fill":
            fills[..., -1] = -1
        mask = draw_mask(draw, scores.shape if is_whole else shape, keeps_where, "bool")
        choices = [scores, constant(fills, "float32")]
        return build.add(operator, [mask, *choices[:: 1 if keeps_where else -1]], scores.shape)
    if folds > 1:
        shape = (*shape[:2], rows // folds, keys)
        parts = [draw_mask(draw, shape, fill)] * folds
        if variant == "unequal masks":
            parts[-1] = draw_mask(draw, shape, fill)
        mask = build.add("CONCATENATION", parts, (*shape[:2], rows, keys), axis=2)
    else:
        mask = draw_mask(draw, shape if draw.flag() else draw.broadcastable(shape) or (1,), fill)
    return build.add("ADD", draw.permutation([scores, mask]), scores.shape)


def adjust_scores(build, scores, variant, folds):
    draw = build.draw
    if variant == "activation":
        scores = build.scale(scores, 0.5, fused_activation_function="RELU")
    elif variant == "scale for each key":
        factors = draw.constant("float32", scores.shape[-1:], low=0.1, high=1)
        scores = build.add("MUL", [scores, factors], scores.shape)
    elif variant == "negative scale":
        scores = build.scale(scores, -0.5)
    elif variant == "scaled" or draw.flag():
        scores = build.scale(scores, draw.scale(0.1, 1))
    if variant == "capped" or draw.one_in(5):
        cap = draw.scale(0.5, 4)
        scores = build.scale(build.add("TANH", [build.scale(scores, 1 / cap)], scores.shape), cap)
    if variant in MASKED or folds > 1 or (variant != "plain" and draw.flag()):
        scores = apply_mask(build, scores, variant, folds)
    if variant == "two masks":
        scores = build.add("ADD", [scores, draw.input("float32", scores.shape)], scores.shape)
    return scores


@rewrites([*ONE_STEP, *MORE_STEPS, *NEAR_MISSES], examples=5)
def test_two_products_around_a_softmax(draw, variant):
    build, extra_outputs = Builder(draw), []
    batches, key_heads = (
        1 if variant == "keys as batches" else draw.integer(1, 2),
        draw.integer(2, 3),
    )
    depth, value_depth = 1 + draw.channels(40), 1 + draw.channels(70)
    queries = {"decoding": 1, "long": draw.integer(49, 110)}.get(variant, draw.integer(2, 12))
    keys = draw.integer(129, 700) if variant in ("decoding", "long") else 1 + draw.channels()
    folds = draw.integer(2, 3) if variant in ("folded group", "decoding", "unequal masks") else 1
    repeats = draw.integer(2, 3) if variant == "repeated keys" else 1
    heads, is_split = key_heads * folds * repeats, queries > 1

    query = build.heads((batches, heads, queries, depth), False, is_split=is_split)
    if variant == "shared transpose":
        extra_outputs.append(build.add("NEG", [query], query.shape))
    key_depth_first, value_depth_first = draw.flag(), draw.flag()
    splits_key = variant != "keys as batches" and draw.flag()  # Two TRANSPOSEs would be merged.
    key = build.heads((batches, key_heads, keys, depth), key_depth_first, repeats, splits_key)
    if variant == "constant keys":
        del build.nodes[2:]
        key = draw.constant("float32", key.shape, low=-1, high=1)
    value = build.heads(
        (batches, key_heads, keys, value_depth), value_depth_first, repeats, draw.flag()
    )
    if variant == "scaled":
        query, key = (build.scale(x, draw.scale(0.5, 2)) for x in (query, key))
    if folds > 1:
        query = build.reshape(query, (batches, key_heads, folds * queries, depth))

    if variant == "keys first":
        scores = build.transpose(build.multiply(key, query, key_depth_first, True), (0, 1, 3, 2))
    elif variant == "keys as batches":  # As onnx2tf writes YOLO's attention.
        key = build.transpose(key, (3, 1, 2, 0) if key_depth_first else (2, 1, 3, 0))
        scores = build.add("BATCH_MATMUL", [query, key], (keys, heads, queries, 1))
        scores = build.transpose(scores, (3, 1, 2, 0))
    else:
        scores = build.multiply(query, key, False, not key_depth_first)
    if variant == "second reader":
        extra_outputs.append(build.add("NEG", [scores], scores.shape))
    scores = adjust_scores(build, scores, variant, folds)
    shape = scores.shape
    if variant == "other axis":
        scores = build.reshape(scores, (*shape[:2], shape[2] * keys))
    weights = build.add("SOFTMAX", [scores], scores.shape, beta=draw.choice(1.0, 1.0, 0.5, 1.25))
    weights = build.reshape(weights, shape)
    if variant == "visible weights":
        extra_outputs.append(weights)

    if variant == "keys first" and draw.flag():
        result = build.multiply(value, weights, not value_depth_first, True)
        result = build.transpose(result, (0, 3, 1, 2))
    else:
        result = build.multiply(weights, value, False, value_depth_first)
        result = build.reshape(result, (batches, heads, queries, value_depth))
        if variant == "visible heads":
            extra_outputs.append(result)
        result = build.transpose(result, (0, 2, 1, 3)) if is_split else result
    graph = Graph(build.nodes, outputs=[result, *extra_outputs])
    steps = 1 if variant in ONE_STEP else None
    return Rewrite(graph, [] if variant in NEAR_MISSES else ["attention"], 2e-5, steps)
