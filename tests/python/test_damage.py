"""Faults in parts of a file that only the package reads. tests/cli has random damage for both."""

import struct

import numpy as np
import pytest

import midge
from rig import Blockwise, Graph, Quantization, Tensor, constant, serialize
from rig.writer import pack, to_schema


@pytest.mark.parametrize("offsets", [(16, 18, 17), (16, 17, 19), (-2, 17, 18)])
def test_strings_that_overlap_or_lie_outside(offsets):
    strings = Tensor("string", (2,), data=struct.pack("<4i", 2, *offsets) + b"ab")
    net = midge.Interpreter(model_content=serialize(Graph([], [], [strings])))
    with pytest.raises(ValueError, match="strings of a tensor are damaged"):
        net.get_tensor(0)


def test_blocks_of_no_size():
    weights = constant([[1] * 32], "int4", Blockwise(constant([[0.5]], "float16"), 0))
    net = midge.Interpreter(model_content=serialize(Graph([], [], [weights])))
    assert net.get_output_details()[0]["quantization"] == (0, 0)


def test_scales_along_an_axis_that_is_far_out_of_range():
    scales, zero_points = constant([[1, 2]], "float32"), constant([[0, 0]])
    x = Tensor("int8", (1, 64), Blockwise(scales, 32, zero_points))
    table = to_schema(Graph([], [x], [x]))
    table.subgraphs[0].tensors[0].quantization.quantizedDimension = -(2**31)
    with pytest.raises(ValueError, match="neither as a whole nor along an axis"):
        midge.Model(pack(table))


@pytest.mark.parametrize("scale", [0, np.nan, np.inf])
def test_a_scale_that_means_nothing_is_not_applied(scale):
    x = Tensor("int8", (2,), Quantization(scale))
    assert midge.Model(serialize(Graph([], [x], [x])))([0, 3]).tolist() == [0, 3]
