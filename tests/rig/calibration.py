"""Quantises a float model to int8, perhaps with a wrong range for one layer."""

from collections.abc import Sequence
from typing import Any

import flatbuffers
import numpy as np
from ai_edge_litert import interpreter as litert
from ai_edge_litert import schema_py_generated as schema

_OP = schema.BuiltinOperator
_WEIGHTED = {_OP.CONV_2D, _OP.DEPTHWISE_CONV_2D, _OP.FULLY_CONNECTED}
# Calibration chooses these operators' scales. The others keep their input's, or have a fixed one.
_CALIBRATED = _WEIGHTED | {_OP.ADD, _OP.SUB, _OP.MUL, _OP.BATCH_MATMUL, _OP.MEAN}
_KEEPING = {_OP.RESHAPE, _OP.TRANSPOSE, _OP.AVERAGE_POOL_2D, _OP.MAX_POOL_2D, _OP.PAD}


def _nodes(model: Any) -> list[tuple[int, Any]]:
    codes = [max(code.builtinCode, code.deprecatedBuiltinCode) for code in model.operatorCodes]
    return [(codes[node.opcodeIndex], node) for node in model.subgraphs[0].operators]


def _real_tensors(model: Any) -> list[int]:
    tensors = model.subgraphs[0].tensors
    return [i for i, tensor in enumerate(tensors) if tensor.type == schema.TensorType.FLOAT32]


class Calibration:
    """The range of each float tensor of a model with one input, over some samples."""

    def __init__(self, file: bytes, samples: Sequence[Any]) -> None:
        self.file = file
        model = schema.ModelT.InitFromPackedBuf(file, 0)
        self.layers = [i for i, (code, _) in enumerate(_nodes(model)) if code in _CALIBRATED]
        self.ranges = dict.fromkeys(_real_tensors(model), (0.0, 0.0))
        net = litert.Interpreter(
            model_content=file,
            experimental_op_resolver_type=litert.OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES,
            experimental_preserve_all_tensors=True,
        )
        net.allocate_tensors()
        for sample in samples:
            net.set_tensor(model.subgraphs[0].inputs[0], sample)
            net.invoke()
            for index, (low, high) in self.ranges.items():
                values = net.get_tensor(index)
                self.ranges[index] = min(low, values.min()), max(high, values.max())

    def quantize(self, wrong_layer: int | None = None, factor: float = 1) -> bytes:
        """The scale of `wrong_layer`'s result is multiplied by `factor`."""
        model = schema.ModelT.InitFromPackedBuf(self.file, 0)
        tensors = model.subgraphs[0].tensors
        formats = {}
        for index, (low, high) in self.ranges.items():
            scale = (high - low) / 255 or 1
            formats[index] = np.float32([scale]), round(-128 - low / scale)
        biases = set()
        for number, (code, node) in enumerate(_nodes(model)):
            x, y = node.inputs[0], node.outputs[0]
            if code in _KEEPING:
                formats[y] = formats[x]
            elif code == _OP.SOFTMAX:
                formats[y] = np.float32([1 / 256]), -128
            elif number == wrong_layer:
                formats[y] = formats[y][0] * np.float32(factor), formats[y][1]
            if code in _WEIGHTED:
                _, weights, bias = node.inputs
                formats[weights] = _weight_scales(model, tensors[weights], code), 0
                formats[bias] = formats[x][0] * formats[weights][0], 0
                biases.add(bias)
        for index, (scales, zero_point) in formats.items():
            _store(
                model, tensors[index], scales, zero_point, np.int32 if index in biases else np.int8
            )
        builder = flatbuffers.Builder()
        builder.Finish(model.Pack(builder), b"TFL3")
        return bytes(builder.Output())


def _weight_scales(model: Any, tensor: Any, code: int) -> Any:
    weights = np.abs(model.buffers[tensor.buffer].data.view("<f4").reshape(tensor.shape))
    channels = np.moveaxis(weights, -1 if code == _OP.DEPTHWISE_CONV_2D else 0, 0)
    largest = channels.reshape(len(channels), -1).max(1)
    return np.maximum(largest, largest.max() / 100) / np.float32(127)


def _store(model: Any, tensor: Any, scales: Any, zero_point: int, dtype: Any) -> None:
    # Only depthwise weights have several scales and a first axis of 1.
    axis = len(tensor.shape) - 1 if len(scales) > 1 and tensor.shape[0] == 1 else 0
    tensor.type = schema.TensorType.INT8 if dtype is np.int8 else schema.TensorType.INT32
    tensor.quantization = schema.QuantizationParametersT(
        scale=scales, zeroPoint=[zero_point] * len(scales), quantizedDimension=axis
    )
    buffer = model.buffers[tensor.buffer]
    if buffer.data is not None and len(buffer.data):
        reals = buffer.data.view("<f4").astype(float)
        reals = reals.reshape((-1, len(scales)) if axis else (len(scales), -1))
        steps = np.round(reals / (scales if axis else scales[:, None])) + zero_point
        limits = np.iinfo(dtype)
        buffer.data = np.clip(steps, limits.min, limits.max).astype(dtype).ravel().view(np.uint8)
