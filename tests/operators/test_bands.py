"""Convolutions that the CPU back end runs together, in bands of rows."""

from dataclasses import replace

import numpy as np
import pytest

from rig import Draw, Node, constant, run
from rig.case import BEST, REFERENCE, THREADED
from rig.compare import assert_same
from rig.description import scaled

from .test_cpu_hazards import TOLERANCE, layer
from .test_cpu_methods import kernels_of


class Chain:
    """Each method adds nodes, and leaves their result in `x`."""

    def __init__(self, draw, dtype, shape):
        self.draw, self.nodes = draw, []
        self.x = draw.input(dtype, shape)

    def add(self, operator, *others, shape=None):
        y = self.x.like(shape or self.x.shape)
        self.nodes.append(Node(operator, [self.x, *others], [y]))
        self.x = y

    def convolve(self, filters, taps=1, stride=1, dilation=1):
        """Depthwise if `filters` is None."""
        x, options = self.x, {"stride_h": stride, "stride_w": stride, "dilation_h_factor": dilation}
        size = [-(-extent // stride) for extent in x.shape[1:3]]
        if taps == 3 and dilation == 1 and self.draw.one_in(3):
            padded = tuple(np.add(x.shape, (0, 2, 2, 0)))
            self.add("PAD", constant([[0, 0], [1, 1], [1, 1], [0, 0]]), shape=padded)
            options["padding"] = "VALID"
        operator = "CONV_2D" if filters else "DEPTHWISE_CONV_2D"
        node = layer(self.draw, operator, x.dtype, self.x, filters, (taps, taps), **options)
        self.nodes.append(node)
        (self.x,) = node.outputs
        self.x.shape = (x.shape[0], *size, filters or x.shape[3])

    def activate(self):
        kind = self.draw.choice(None, "RELU6", "HARD_SWISH", "PRELU", "MUL")
        if kind == "PRELU":
            self.add(kind, self.draw.constant(self.x.dtype, (1, 1, self.x.shape[3])))
        elif kind == "MUL":
            self.add(kind, self.x)
        elif kind:
            self.add(kind)


@pytest.mark.parametrize("seed", range(scaled(24)))
def test_inverted_residual_blocks(seed):
    draw = Draw.seeded(seed)
    dtype = draw.choice("float32", "float32", "int8")
    narrow, wide = draw.choice(8, 13), draw.choice(32, 40) * (2 if dtype == "int8" else 1)
    shape = (draw.choice(1, 1, 2, 3), draw.integer(61, 70), draw.choice(36, 40), narrow)
    net = Chain(draw, dtype, shape)
    if draw.flag():
        net.convolve(narrow, 3)
    shortcut, stride = net.x, draw.choice(1, 1, 2)
    net.convolve(wide)
    net.activate()
    net.convolve(None, draw.choice(3, 3, 5), stride, draw.choice(1, 1, 2))
    net.activate()
    net.convolve(narrow)
    if stride == 1:
        net.add("ADD", shortcut)

    tolerance = TOLERANCE if dtype == "float32" else None
    expected, alone = run(net.nodes, REFERENCE), run(net.nodes, BEST)
    assert_same(alone, expected, tolerance)
    assert "bands" in kernels_of(net.nodes, THREADED)
    for threads in (2, 3):
        assert_same(run(net.nodes, replace(THREADED, threads=threads)), alone)


@pytest.mark.parametrize("seed", range(scaled(8)))
def test_separable_blocks(seed):
    """A 1x1 layer between two depthwise layers reads from one ring and writes to another."""
    draw = Draw.seeded(seed)
    net = Chain(draw, "float32", (1, draw.integer(50, 60), 96, 24))
    for stride in (1, draw.integer(1, 2), 1):
        net.convolve(None, draw.choice(3, 5), stride)
        net.convolve(24)
    expected = run(net.nodes, REFERENCE)
    for configuration in (BEST, THREADED):
        assert "bands" in kernels_of(net.nodes, configuration)
        assert_same(run(net.nodes, configuration), expected, TOLERANCE)


def expanded(draw):
    net = Chain(draw, "float32", (1, 56, 56, 4))
    net.convolve(32)
    return net


@pytest.mark.parametrize("instruction_set", [None, "portable"])
def test_bands_on_one_thread(draw, instruction_set):
    net = expanded(draw)
    net.convolve(None, 3)
    net.convolve(4)
    configuration = replace(BEST, instruction_set=instruction_set, overwrite_inputs=True)
    assert kernels_of(net.nodes, configuration) == ["bands"]
    assert_same(run(net.nodes, configuration), run(net.nodes, REFERENCE), TOLERANCE)


@pytest.mark.parametrize("obstacle", ["second reader", "whole operand", "operand for each column"])
def test_a_result_that_is_needed_whole_is_not_cut_into_bands(draw, obstacle):
    net = expanded(draw)
    result = net.x
    if obstacle != "second reader":
        net.add(
            "ADD", draw.constant("float32", result.shape[1 if obstacle == "whole operand" else 2 :])
        )
    net.convolve(None, 3)
    if obstacle == "second reader":
        net.add("ADD", result)
    assert "bands" not in kernels_of(net.nodes, BEST)
    assert_same(run(net.nodes, BEST), run(net.nodes, REFERENCE), TOLERANCE)
