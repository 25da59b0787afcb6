"""The field of an empty union may point anywhere. The sanitizers see whether it is read."""

import struct

import numpy as np
from ai_edge_litert import schema_py_generated as schema

import midge
from rig import Node, Tensor, constant, serialize

TYPE_SLOT, OPTIONS_SLOT = 10, 12  # In an operator's table of offsets.


def test_a_layer_whose_empty_options_lie_past_the_file(tmp_path):
    x, weights = Tensor("float32", (16, 2)), constant([[3, 4]] * 16, "float32")
    layer = Node("FULLY_CONNECTED", [x, weights, None], [Tensor("float32")], keep_num_dims=True)
    file = bytearray(serialize(layer))
    table = schema.Model.GetRootAs(file).Subgraphs(0).Operators(0)._tab
    assert table.Offset(OPTIONS_SLOT)
    offsets = table.Pos - struct.unpack_from("<i", file, table.Pos)[0]
    struct.pack_into("<HH", file, offsets + TYPE_SLOT, 0, (len(file) + 64 - table.Pos) & ~3)
    (tmp_path / "model.tflite").write_bytes(file)
    assert (midge.Model(tmp_path / "model.tflite")(np.ones((16, 2), np.float32)) == 7).all()
