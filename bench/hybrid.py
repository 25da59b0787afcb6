"""Turning a model with int8 weights and float activations back into a float one."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.tools import flatbuffer_utils


def hybrid_weights(graph: schema.SubGraphT, codes: Sequence[schema.OperatorCodeT]) -> set[int]:
    """The int8 inputs of the nodes that compute in float."""
    return {
        index
        for node in graph.operators or ()
        if codes[node.opcodeIndex].builtinCode != schema.BuiltinOperator.DEQUANTIZE
        and any(graph.tensors[y].type == schema.TensorType.FLOAT32 for y in node.outputs)
        for index in node.inputs
        if index >= 0 and graph.tensors[index].type == schema.TensorType.INT8
    }


def with_float_weights(model: Path) -> bytes:
    """The model with the weights of its hybrid layers in float, so that no input is rounded."""
    file = flatbuffer_utils.read_model(str(model))
    stored_buffers = len(file.buffers)
    for graph in file.subgraphs:
        for index in hybrid_weights(graph, file.operatorCodes):
            tensor = graph.tensors[index]
            data, numbers = file.buffers[tensor.buffer].data, tensor.quantization
            if data is None or tensor.sparsity or not numbers or numbers.scale is None:
                continue
            along_axis = [1] * len(tensor.shape)
            along_axis[numbers.quantizedDimension] = -1
            steps = np.frombuffer(data, np.int8).reshape(tensor.shape)
            buffer = schema.BufferT()
            buffer.data = (steps * numbers.scale.reshape(along_axis)).view(np.uint8).ravel()
            tensor.type, tensor.quantization = schema.TensorType.FLOAT32, None
            tensor.buffer = len(file.buffers)
            file.buffers.append(buffer)
    if len(file.buffers) == stored_buffers:
        return model.read_bytes()
    return bytes(flatbuffer_utils.convert_object_to_bytearray(file))
