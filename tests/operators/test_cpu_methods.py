"""The CPU back end's special methods for convolutions, each on layers that are sure to get it."""

from dataclasses import replace

import numpy as np
import pytest

from rig import Draw, Node, constant, run, serialize
from rig.backends import INSTRUCTION_SETS
from rig.case import BEST, REFERENCE, THREADED
from rig.compare import assert_same
from rig.description import scaled
from rig.library import interpreter

from .test_cpu_hazards import layer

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


def maybe_padded(draw, x):
    """The nodes that come before a layer, and its input."""
    if not draw.one_in(3):
        return [], x
    amounts = [[0, 0], *([draw.choice(0, 1, 2, 21) for _ in "ba"] for _ in "yx"), [0, 0]]
    padded = x.like(tuple(np.add(x.shape, np.sum(amounts, 1))))
    return [Node("PAD", [x, constant(amounts)], [padded])], padded


@pytest.mark.parametrize("seed", range(scaled(40)))
def test_depthwise_in_strips(seed):
    draw = Draw.seeded(seed)
    scheme, stride = draw.choice("int8", "int8", "uint8"), draw.integer(1, 2)
    channels = draw.choice(8, 16, 24, 64, 72, 144, 576)
    shape = (draw.integer(1, 2), draw.choice(3, 4, 7, 19), draw.integer(18, 41), channels)
    nodes, x = maybe_padded(draw, draw.input(scheme, shape))
    options = {"stride_h": stride, "stride_w": stride, "padding": draw.choice("SAME", "VALID")}
    options["fused_activation_function"] = draw.activation()
    nodes.append(layer(draw, "DEPTHWISE_CONV_2D", scheme, x, channels, (3, 3), **options))
    assert_method(nodes, "depthwise_3x3", ALL_SETS)
