"""The tensors of a layer that sums weighted inputs, and the formula that rescales its sums."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from rig.case import Formula
from rig.draw import Draw
from rig.dtypes import Array, Shape, integer_range
from rig.model import Node, Quantization, Tensor

ACTIVATION_BOUNDS = {
    "NONE": (-math.inf, math.inf),
    "RELU": (0, math.inf),
    "RELU6": (0, 6),
    "RELU_N1_TO_1": (-1, 1),
}

# For float sums of the tensors below, in any order.
SUM_TOLERANCE = 2e-5


def draw_layer(
    draw: Draw, x: Tensor, shape: Shape, channel_axis: int = 0, *, per_channel: bool = False
) -> tuple[Tensor, Tensor, Tensor]:
    """Weights of this shape, a bias and an output, for an input of float32, int8 or uint8.

    The sums come out about as large as the input, so that few saturate or meet an activation.
    """
    channels = shape[channel_axis]
    gain = 1 / math.sqrt(max(math.prod(shape) / max(channels, 1), 1))
    make = draw.input if draw.one_in(8) else draw.constant
    make_bias = draw.input if draw.one_in(8) else draw.constant
    if x.dtype == "float32":
        weights = make(x.dtype, shape, low=-gain, high=gain)
        return weights, make_bias(x.dtype, (channels,), low=-2, high=2), x.like()

    scales = [draw.scale(gain / 256, gain / 64) for _ in range(channels if per_channel else 1)]
    zero_point = draw.integer(100, 156) if x.dtype == "uint8" else 0
    quantization = Quantization(scales, zero_point, channel_axis if per_channel else 0)
    weights = make(x.dtype, shape, quantization, low=-127 if x.dtype == "int8" else 0)
    most = round(4000 / gain)
    bias_quantization = Quantization(x.scale * weights.scale)
    bias = make_bias("int32", (channels,), bias_quantization, low=-most, high=most)
    output = draw.quantization(x.dtype, draw.scale(x.scale, x.scale * 4))
    return weights, bias, Tensor(x.dtype, None, output)


def round_half_away(values: Any) -> Any:
    wide = np.asarray(values, np.float64)
    return np.copysign(np.floor(np.abs(wide) + 0.5), wide)


def rescale(sums: Array, factors: Any) -> Array:
    """sums * factors, rounded twice as TensorFlow 2.19's reference kernels do."""
    fractions, exponents = np.frexp(np.asarray(factors, np.float64))
    mantissas = round_half_away(fractions * 2**31).astype(np.int64)
    carries = mantissas >> 31
    mantissas, exponents = mantissas >> carries, exponents + carries
    left, right = np.maximum(exponents, 0), np.maximum(-exponents, 0)
    high = ((sums.astype(np.int64) << left) * mantissas + 2**30) >> 31
    return np.asarray(np.sign(high) * ((np.abs(high) + ((1 << right) >> 1)) >> right))


def store(values: Array, output: Tensor, activation: str = "NONE") -> Array:
    """Adds the output's zero point, and clamps to its type and the activation."""
    bounds = round_half_away(np.array(ACTIVATION_BOUNDS[activation], np.float32) / output.scale)
    activated = np.clip(values, *bounds) + output.zero_point
    return np.asarray(np.clip(activated, *integer_range(output.dtype)), output.dtype)


def fully_connected_formula(node: Node) -> Formula:
    """For int8 and uint8, which LiteRT's own reference has rounded differently since 1.3."""
    x, weights, bias = (*node.inputs, None)[:3]
    (output,) = node.outputs
    assert x
    assert weights
    # With a single scale the product is rounded to float32.
    product = x.scale * (weights.scale if weights.scale.size == 1 else np.float64(weights.scale))

    def formula(values: Mapping[Tensor, Array]) -> Array:
        rows = values[x].astype(np.int64) - x.zero_point
        columns = values[weights].astype(np.int64).T - weights.zero_point
        if not node.options.get("keep_num_dims"):
            rows = rows.reshape(-1, len(columns))
        sums = rows @ columns + (values[bias] if bias else 0)
        scaled = rescale(sums, np.float64(product) / np.float64(output.scale))
        return store(scaled, output, node.options.get("fused_activation_function", "NONE"))

    return formula
