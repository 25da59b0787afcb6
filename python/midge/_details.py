"""Descriptions of tensors and operators, with LiteRT's keys and types."""

from typing import Any, TypeAlias, TypedDict

import numpy as np

from midge import _arrays, _native
from midge._arrays import Array, Shape

Node: TypeAlias = tuple[bytes, bytes, bytes]  # An item of `_native.Model.nodes`.


class QuantizationParameters(TypedDict):
    scales: Array
    zero_points: Array
    quantized_dimension: int
    block_size: int


class TensorDetails(TypedDict):
    name: str
    index: int
    shape: Array
    shape_signature: Array
    dtype: type[np.generic]
    quantization: tuple[float, int]
    quantization_parameters: QuantizationParameters
    sparsity_parameters: dict[str, Any]


class OperatorDetails(TypedDict):
    index: int
    op_name: str
    inputs: Array
    outputs: Array
    operand_types: list[type[np.generic]]
    result_types: list[type[np.generic]]


def describe_operator(model: _native.Model, index: int, node: Node) -> OperatorDetails:
    """Describe a node of the first subgraph."""

    def types(tensors: bytes) -> list[type[np.generic]]:
        present = (tensor for tensor in _int32(tensors) if tensor >= 0)
        return [_arrays.scalar_type(model.tensor(0, tensor)[1]) for tensor in present]

    name, inputs, outputs = node
    return {
        "index": index,
        "op_name": name.decode(errors="replace"),
        "inputs": _int32(inputs),
        "outputs": _int32(outputs),
        "operand_types": types(inputs),
        "result_types": types(outputs),
    }


def describe(model: _native.Model, subgraph: int, index: int, shape: Shape | None) -> TensorDetails:
    """Describe a tensor that has `shape`, or else the shape in the file."""
    name, type_name, declared_shape, signature = model.tensor(subgraph, index)
    if shape is None:
        shape = declared_shape
    blockwise = _blockwise(model, subgraph, index)
    parameters = blockwise or _affine(model, subgraph, index)
    scales, zero_points = parameters["scales"], parameters["zero_points"]
    per_tensor = scales.size == 1 and not blockwise
    return {
        "name": name.decode(errors="replace"),
        "index": index,
        "shape": np.array(shape, np.int32),
        "shape_signature": np.array(signature if -1 in signature else shape, np.int32),
        "dtype": _arrays.scalar_type(type_name),
        "quantization": (float(scales[0]), int(zero_points[0])) if per_tensor else (0.0, 0),
        "quantization_parameters": parameters,
        "sparsity_parameters": _sparsity(model, subgraph, index),
    }


def _int32(data: bytes, stored_as: str = "int32") -> Array:
    return np.frombuffer(data, stored_as).astype(np.int32)


def _affine(model: _native.Model, subgraph: int, index: int) -> QuantizationParameters:
    scale_data, zero_point_data, axis = model.quantization(subgraph, index)
    scales = np.frombuffer(scale_data, np.float32).copy()
    return {
        "scales": scales,
        # A file may give all channels one zero point, or leave out those that are 0.
        "zero_points": np.resize(_int32(zero_point_data, "int64"), scales.size),
        "quantized_dimension": axis if scales.size else 0,
        "block_size": 0,
    }


def _blockwise(model: _native.Model, subgraph: int, index: int) -> QuantizationParameters | None:
    blocks = model.blocks(subgraph, index)
    if blocks is None:
        return None

    def values(tensor: int) -> Array:
        data = model.constant(subgraph, tensor) if tensor >= 0 else None
        if data is None:
            return np.empty(0, np.float32)
        _, type_name, shape, _ = model.tensor(subgraph, tensor)
        return _arrays.copy(type_name, shape, data).ravel()

    scales, zero_points, block_size = blocks
    _, _, axis = model.quantization(subgraph, index)
    return {
        "scales": values(scales),
        "zero_points": values(zero_points).astype(np.int32),
        "quantized_dimension": axis,
        "block_size": block_size,
    }


def _sparsity(model: _native.Model, subgraph: int, index: int) -> dict[str, Any]:
    sparsity = model.sparsity(subgraph, index)
    if sparsity is None:
        return {}
    order, block_map, dimensions = sparsity
    parameters: dict[str, Any] = {"traversal_order": _int32(order)}
    if block_map:
        parameters["block_map"] = _int32(block_map)
    parameters["dim_metadata"] = [
        {"format": 0, "dense_size": dimension}
        if isinstance(dimension, int)
        else {
            "format": 1,
            "array_segments": _int32(*dimension[0]),
            "array_indices": _int32(*dimension[1]),
        }
        for dimension in dimensions
    ]
    return parameters
