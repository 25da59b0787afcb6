"""Float products and functions round no worse than default LiteRT's, which are XNNPACK's."""

from math import erfc, prod

import numpy as np
import pytest

from rig import Draw, Node, Oracle, Tensor, constant, serialize
from rig.accuracy import exact_product
from rig.backends import float_kernels
from rig.case import CONFIGURATIONS
from rig.description import scaled
from rig.library import run_file
from rig.upstream import run_upstream

# Another order of summing moves the error a little. Kernels without a fused multiply-add round
# twice as often as XNNPACK's.
FUSED_RATIO, UNFUSED_RATIO = 1.25, 2

# An operator, and for a convolution its taps and stride.
FORMS = [
    *(("CONV_2D", *window) for window in ((1, 1), (3, 1), (3, 2), (5, 1))),
    *(("DEPTHWISE_CONV_2D", *window) for window in ((3, 1), (5, 2))),
    *(("TRANSPOSE_CONV", *window) for window in ((2, 2), (3, 2))),
    ("FULLY_CONNECTED",),
    ("BATCH_MATMUL",),
]


def around_zero(rng, shape):
    return rng.normal(size=shape)


def near_one(rng, shape):
    return rng.uniform(0.9, 1.1, shape)


def with_outliers(rng, shape):
    return rng.normal(size=shape) * np.where(rng.random(shape[:-1]) < 0.02, 1e6, 1)[..., None]


def draw_product(draw, operator, taps=0, stride=0):
    """An input without feeds, and a node with at least a thousand outputs."""

    def weights(*shape, terms):
        return constant(draw.rng.normal(size=shape) / np.sqrt(terms), "float32")

    depth, filters = (draw.choice(draw.channels(), 16, 64) for _ in range(2))
    y = Tensor("float32")
    if not taps:
        depth *= draw.choice(1, 8)
        x = Tensor("float32", (max(2000 // filters, 100), depth))
        if operator == "BATCH_MATMUL":
            return x, Node(operator, [x, weights(depth, filters, terms=depth)], [y])
        return x, Node(
            operator, [x, weights(filters, depth, terms=depth), weights(filters, terms=4)], [y]
        )

    filters = depth if operator == "DEPTHWISE_CONV_2D" else filters
    side = (12 if filters > 8 else 40) * (1 if operator == "TRANSPOSE_CONV" else stride)
    x = Tensor("float32", (1, side, side, depth))
    options = {"padding": "SAME", "stride_h": stride, "stride_w": stride}
    shape, bias = (filters, taps, taps, depth), weights(filters, terms=4)
    if operator == "DEPTHWISE_CONV_2D":
        inputs = [x, weights(1, *shape[1:], terms=taps**2), bias]
        return x, Node(operator, inputs, [y], depth_multiplier=1, **options)
    kernel = weights(*shape, terms=prod(shape[1:]))
    if operator == "TRANSPOSE_CONV":
        size = constant([1, side * stride, side * stride, filters])
        return x, Node(operator, [size, kernel, x, bias], [y], **options)
    return x, Node(operator, [x, kernel, bias], [y], **options)


@pytest.mark.parametrize("seed", range(scaled(3)))
@pytest.mark.parametrize("values", [around_zero, near_one, with_outliers])
@pytest.mark.parametrize("form", FORMS, ids=lambda form: "-".join(map(str, form)))
def test_no_less_accurate_than_default_litert(form, values, seed):
    draw = Draw.seeded(seed)
    x, node = draw_product(draw, *form)
    feed = values(draw.rng, x.shape).astype(np.float32)
    arrays = {tensor: tensor.data for tensor in node.inputs} | {x: feed}
    exact = exact_product(node, arrays)
    # Each error counts as a share of its own terms, so that outliers do not hide the rest.
    sizes = exact_product(node, {tensor: abs(array) for tensor, array in arrays.items()})
    node.outputs[0].shape = exact.shape  # XNNPACK leaves alone a node whose output has none.

    def error(runs):
        return np.sqrt(np.mean(((runs[0][0] - exact) / sizes) ** 2))

    file = serialize(node)
    theirs = error(run_upstream(Oracle.XNNPACK, file, [[feed]], 1))
    assert theirs < 1e-6, "LiteRT is too far out to set a bar"
    for configuration in CONFIGURATIONS:
        is_fused = not configuration.backends and float_kernels(configuration) != "portable"
        allowed = theirs * (FUSED_RATIO if is_fused else UNFUSED_RATIO)
        assert error(run_file(file, [[feed]], configuration)) <= allowed, configuration


FUNCTIONS = {
    "LOGISTIC": lambda x: 1 / (1 + np.exp(-x)),
    "TANH": np.tanh,
    "GELU": lambda x: x * np.vectorize(erfc)(-x / np.sqrt(2)) / 2,
    "EXP": np.exp,
    "LOG": np.log,
    "SIN": np.sin,
    "COS": np.cos,
}


@pytest.mark.parametrize("spread", [0.1, 1, 5])
@pytest.mark.parametrize("operator", FUNCTIONS)
def test_functions_are_no_less_accurate_than_default_litert(operator, spread):
    feed = np.random.default_rng(0).normal(0, spread, 20000).astype(np.float32)
    feed = abs(feed) if operator == "LOG" else feed
    exact = FUNCTIONS[operator](feed.astype(np.float64))
    # Near zero, the errors of these are a share of their inputs rather than of their results.
    sizes = {"GELU": abs(feed), "SIN": 1, "COS": 1}.get(operator, abs(exact))

    def error(runs):
        return np.sqrt(np.mean(((runs[0][0] - exact) / sizes) ** 2))

    file = serialize(
        Node(operator, [Tensor("float32", feed.shape)], [Tensor("float32", feed.shape)])
    )
    theirs = error(run_upstream(Oracle.XNNPACK, file, [[feed]], 1))
    for configuration in CONFIGURATIONS:
        is_fused = not configuration.backends and float_kernels(configuration) != "portable"
        allowed = theirs * (FUSED_RATIO if is_fused else UNFUSED_RATIO)
        assert error(run_file(file, [[feed]], configuration)) <= allowed, configuration
