"""MoViNet, whose recorded case holds a fault of the kernels that recorded it.

Upstream's reference SUM reads int8 elements as uint8, which spoils any sum of both signs. Its uint8
SUM is right, so the judge is LiteRT on a copy of the model that sums in uint8.
"""

import copy

import numpy as np
from ai_edge_litert import schema_py_generated as schema

from rig import Oracle
from rig.case import BEST, REFERENCE, THREADED
from rig.compare import assert_same
from rig.library import run_file
from rig.upstream import run_upstream
from rig.writer import pack


def with_unsigned_sums(file):
    model = schema.ModelT.InitFromPackedBuf(file, 0)
    (graph,) = model.subgraphs
    codes = [max(code.builtinCode, code.deprecatedBuiltinCode) for code in model.operatorCodes]
    quantize = codes.index(schema.BuiltinOperator.QUANTIZE)

    def unsigned(index):
        tensor = copy.deepcopy(graph.tensors[index])
        assert tensor.type == schema.TensorType.INT8
        tensor.type = schema.TensorType.UINT8
        tensor.quantization.zeroPoint = tensor.quantization.zeroPoint + 128
        graph.tensors.append(tensor)
        return len(graph.tensors) - 1

    def rewritten(node):
        if codes[node.opcodeIndex] != schema.BuiltinOperator.SUM:
            return [node]
        (x, axes), (y,) = node.inputs, node.outputs
        node.inputs, node.outputs = [unsigned(x), axes], [unsigned(y)]
        before = schema.OperatorT(quantize, [x], node.inputs[:1])
        return [before, node, schema.OperatorT(quantize, node.outputs, [y])]

    graph.operators = [new for node in graph.operators for new in rewritten(node)]
    return pack(model), len(graph.inputs), len(graph.outputs)


def test_movinet_agrees_with_litert_once_its_sums_are_right(corpus):
    path = corpus / "models/movinet_stream_int8.tflite"
    mended, input_count, output_count = with_unsigned_sums(path.read_bytes())
    with np.load(path.with_suffix(".npz")) as case:
        steps = sum(key.startswith("output_") for key in case) // output_count
        feeds = [[case[f"input_{step}_{i}"] for i in range(input_count)] for step in range(steps)]
    assert feeds
    expected = run_upstream(Oracle.REFERENCE, mended, feeds, output_count)
    for configuration in REFERENCE, BEST, THREADED:
        assert_same(run_file(path.read_bytes(), feeds, configuration), expected)
