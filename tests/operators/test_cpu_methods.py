"""The CPU back end's special methods for convolutions, each on layers that are sure to get it."""

from dataclasses import replace

import numpy as np
import pytest

from rig import Draw, Node, Quantization, Tensor, constant, run, serialize
from rig.backends import INSTRUCTION_SETS
from rig.case import BEST, REFERENCE, THREADED
from rig.compare import assert_same
from rig.description import scaled
from rig.library import interpreter
from rig.weighted import input_type, is_hybrid

from .test_cpu_hazards import TOLERANCE, layer

ALL_SETS = [*(replace(BEST, instruction_set=name) for name in INSTRUCTION_SETS), THREADED]


def kernels_of(nodes, configuration):
    steps = set()
    with interpreter(serialize(nodes), configuration) as net:
        net.invoke([nodes[0].inputs[0].feeds[0]], steps)
    return [step.kernel for step in steps]


def assert_method(nodes, kernel, configurations, tolerance=None):
    expected = run(nodes, REFERENCE)
    for configuration in configurations:
        assert_same(run(nodes, configuration), expected, tolerance)
        assert any(name.startswith(kernel) for name in kernels_of(nodes, configuration))


def maybe_padded(draw, x, most):
    """The nodes that come before a layer, and its input."""
    if not draw.one_in(3):
        return [], x
    amounts = [[0, 0], *([draw.choice(0, 1, most) for _ in "ba"] for _ in "yx"), [0, 0]]
    padded = x.like(tuple(np.add(x.shape, np.sum(amounts, 1))))
    return [Node("PAD", [x, constant(amounts)], [padded])], padded


@pytest.mark.parametrize("seed", range(scaled(40)))
def test_depthwise_in_strips(seed):
    draw = Draw.seeded(seed)
    scheme, stride = draw.choice("int8", "int8", "uint8"), draw.integer(1, 2)
    channels = draw.choice(8, 16, 24, 64, 72, 144, 576)
    shape = (draw.integer(1, 2), draw.choice(3, 4, 7, 19), draw.integer(18, 41), channels)
    nodes, x = maybe_padded(draw, draw.input(scheme, shape), 21)
    options = {"stride_h": stride, "stride_w": stride, "padding": draw.choice("SAME", "VALID")}
    options["fused_activation_function"] = draw.activation()
    nodes.append(layer(draw, "DEPTHWISE_CONV_2D", scheme, x, channels, (3, 3), **options))
    assert_method(nodes, "depthwise_3x3", ALL_SETS)


@pytest.mark.parametrize("seed", range(scaled(40)))
def test_float_depthwise_in_rows(seed):
    draw = Draw.seeded(seed)
    channels, taps = draw.choice(16, 31, 48, 103), (draw.integer(1, 5), draw.choice(3, 5))
    shape = (draw.integer(1, 2), draw.integer(1, 6), draw.choice(2, 5, 7, 13, 33), channels)
    nodes, x = maybe_padded(draw, draw.input("float32", shape), 2)
    options = {"stride_h": draw.integer(1, 2), "stride_w": draw.integer(1, 2)}
    options |= {f"dilation_{axis}_factor": draw.choice(1, 1, 2, 4) for axis in "hw"}
    nodes.append(layer(draw, "DEPTHWISE_CONV_2D", "float32", x, channels, taps, **options))
    assert_method(nodes, "depthwise_f32", ALL_SETS, TOLERANCE)


# Without a dot-product instruction, Winograd's method always pays for the layers below.
WITHOUT_DOT = [
    replace(configuration, instruction_set=name)
    for name in INSTRUCTION_SETS
    for configuration in (BEST, THREADED)
    if name in ("portable", "avx2", "neon")
]


@pytest.mark.parametrize("seed", range(scaled(16)))
def test_integer_winograd(seed):
    """uint8 weights, whose zero point makes them too large for F(4, 3), get F(2, 3)."""
    draw = Draw.seeded(seed)
    scheme = draw.choice("int8", "int8", "uint8", "float32*int8")
    shape = (
        draw.integer(1, 2),
        draw.choice(8, 13, 22),
        draw.choice(8, 15, 37),
        draw.choice(24, 38),
    )
    nodes, x = maybe_padded(draw, draw.input(input_type(scheme), shape), 2)
    options = {"stride_h": 1, "stride_w": 1, "padding": draw.choice("SAME", "VALID")}
    options["fused_activation_function"] = draw.activation()
    nodes.append(layer(draw, "CONV_2D", scheme, x, draw.choice(21, 32, 70), (3, 3), **options))
    assert_method(nodes, "winograd_q8", WITHOUT_DOT, TOLERANCE if is_hybrid(scheme) else None)


def uniform_layer(size, depth, filters, weight, value):
    """Every sum away from the edges is as large as the layer allows, yet its output is in range."""
    x = Tensor("int8", (1, size, size, depth), Quantization(1.0, 0))
    x.feeds = (np.full(x.shape, value, np.int8),)
    weights = constant(np.full((filters, 3, 3, depth), weight), "int8", Quantization(1.0, 0))
    y = Tensor("int8", None, Quantization(9 * depth * 128 * 128 / 100, 0))
    return [Node("CONV_2D", [x, weights], [y], padding="SAME", stride_h=1, stride_w=1)]


@pytest.mark.parametrize("depth", [226, 228])
@pytest.mark.parametrize(("weight", "value"), [(-128, -128), (127, -128), (-128, 127)])
def test_integer_winograd_is_exact_at_its_bound(depth, weight, value):
    """F(4, 3) would overflow with 228 channels, so that layer must get F(2, 3)."""
    assert_method(uniform_layer(8, depth, 8, weight, value), "winograd_q8", WITHOUT_DOT[:1])


def test_integer_winograd_on_the_best_instruction_set():
    nodes = uniform_layer(20, 64, 64, -128, -128)
    has_arm_dot = "neondot" in INSTRUCTION_SETS
    assert_method(nodes, "gemm_q8" if has_arm_dot else "winograd_q8", [BEST, THREADED])
