"""Judges for hybrid layers, which quantise their float input as they run.

LiteRT's reference kernels do that more coarsely than its default ones, and than Midge.
"""

from collections.abc import Mapping

import numpy as np

from rig.case import Formula
from rig.dtypes import Array
from rig.model import Node, Quantization, Tensor
from rig.upstream import Oracle, run_upstream
from rig.weighted import widened
from rig.writer import serialize


def with_zero_points(node: Node) -> Formula:
    """What LiteRT's reference gives for a matrix product whose rows each get a zero point."""
    options = node.options | {"asymmetric_quantize_inputs": True}
    return widened(Node(node.operator, node.inputs, node.outputs, **options))


def real_values(tensor: Tensor, values: Array) -> Array:
    if not isinstance(tensor.quantization, Quantization):
        return values
    shape = [-1 if axis == tensor.quantization.axis else 1 for axis in range(values.ndim)]
    return np.asarray(values * tensor.scale.reshape(shape), np.float32)


def in_floats(node: Node, values: Mapping[Tensor, Array]) -> Array:
    """What LiteRT's reference gives for the real values of the node's inputs."""

    def constant(tensor: Tensor) -> Tensor:
        if tensor.variable:
            return tensor
        data = real_values(tensor, values[tensor])
        return Tensor(data.dtype.name, tensor.shape, data=data)

    inputs = [tensor and constant(tensor) for tensor in node.inputs]
    twin = Node(node.operator, inputs, [Tensor("float32")], **node.options)
    ((result,),) = run_upstream(Oracle.REFERENCE, serialize(twin), [[]], 1)
    return result


def conv_row_length(node: Node) -> int:
    """How many inputs of a CONV_2D share a scale: a pixel in a matrix product, else an image."""
    x, weights = node.inputs[:2]
    assert x
    assert x.shape
    assert weights
    assert weights.shape
    _, height, width, depth = x.shape
    reads_all = (height == 1 or node.options["stride_h"] == 1) and (
        width == 1 or node.options["stride_w"] == 1
    )
    return depth if reads_all and weights.shape[1:] == (1, 1, depth) else height * width * depth


def conv_formula(node: Node) -> Formula:
    """The float convolution of an input that is rounded to 256 levels for each row."""
    x = node.inputs[0]
    assert x

    def formula(values: Mapping[Tensor, Array]) -> Array:
        rows = values[x].astype(np.float64).reshape(-1, conv_row_length(node))
        low, high = rows.min(1, None, True, 0), rows.max(1, None, True, 0)
        step = np.where(high > low, high - low, 1) / 255
        least = np.round(low / step)
        rounded = np.round(rows / step).clip(least, least + 255) * step
        return in_floats(node, {**values, x: rounded.astype(np.float32).reshape(values[x].shape)})

    return formula
