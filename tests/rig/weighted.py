"""The tensors of a layer that sums weighted inputs, and the formula that rescales its sums."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from rig.case import Formula
from rig.draw import Draw
from rig.dtypes import PACKED_BITS, Array, Shape, integer_range, numpy_type
from rig.model import Node, Quantization, Tensor
from rig.upstream import Oracle, run_upstream
from rig.writer import serialize

ACTIVATION_BOUNDS = {
    "NONE": (-math.inf, math.inf),
    "RELU": (0, math.inf),
    "RELU6": (0, 6),
    "RELU_N1_TO_1": (-1, 1),
}

# For float sums of the tensors below, in any order.
SUM_TOLERANCE = 2e-5


def is_real(dtype: str) -> bool:
    return "float" in dtype


def _draw_weights(draw: Draw, dtype: str, shape: Shape, gain: float, axis: int | None) -> Tensor:
    """Their real values reach about `gain`. With an axis, each index on it has its own scale."""
    make = draw.input if dtype not in PACKED_BITS and draw.one_in(8) else draw.constant
    if is_real(dtype):
        return make(dtype, shape, low=-gain, high=gain)
    low, high = integer_range(dtype)
    step = 2 * gain / (high - low + 1)
    scales = [draw.scale(step / 2, step * 2) for _ in range(1 if axis is None else shape[axis])]
    zero_point = draw.integer(100, 156) if dtype == "uint8" else 0
    quantization = Quantization(scales, zero_point, axis or 0)
    return make(dtype, shape, quantization, low=-127 if dtype == "int8" else low)


def draw_layer(
    draw: Draw,
    x: Tensor,
    shape: Shape,
    channel_axis: int = 0,
    *,
    per_channel: bool = False,
    weights_dtype: str | None = None,
    bias_dtype: str | None = None,
) -> tuple[Tensor, Tensor, Tensor]:
    """Weights of this shape, by default of the input's type, a bias and an output.

    The sums come out about as large as the input, so that few saturate or meet an activation.
    """
    channels = shape[channel_axis]
    gain = 1 / math.sqrt(max(math.prod(shape) / max(channels, 1), 1))
    axis = channel_axis if per_channel else None
    weights = _draw_weights(draw, weights_dtype or x.dtype, shape, gain, axis)
    make_bias = draw.input if draw.one_in(8) else draw.constant
    if is_real(x.dtype):
        return weights, make_bias(bias_dtype or x.dtype, (channels,), low=-2, high=2), x.like()

    bias_dtype = bias_dtype or "int32"
    scales = x.scale * weights.scale
    most = min(round(1.5 / float(scales.max())), integer_range(bias_dtype)[1])
    bias = make_bias(bias_dtype, (channels,), Quantization(scales), low=-most, high=most)
    output = draw.quantization(x.dtype, draw.scale(x.scale, x.scale * 4))
    return weights, bias, Tensor(x.dtype, None, output)


def input_type(scheme: str) -> str:
    """A scheme is the activations' type, and after a "*" that of the weights if it differs."""
    return scheme.partition("*")[0]


def is_hybrid(scheme: str) -> bool:
    return is_real(input_type(scheme)) and not is_real(scheme.rpartition("*")[2])


def avoid_ties(draw: Draw, x: Tensor, length: int, inner: int = 1, **bounds: Any) -> None:
    """Draws again the values that a hybrid operator could quantise either way.

    LiteRT's own kernels disagree about those. A row has `length` values that lie `inner` apart.
    """
    for feed in x.feeds:
        rows = feed.reshape(-1, length, inner)
        while True:
            low, high = rows.min(1, None, True, 0), rows.max(1, None, True, 0)
            steps = np.stack([rows * 127 / np.maximum(-low, high), rows * 255 / (high - low)])
            is_close = (np.abs(steps % 1 - 0.5) < 1e-3).any(axis=0)
            if not is_close.any():
                break
            rows[is_close] = draw.values(x.dtype, (int(is_close.sum()),), **bounds)


def draw_scheme(
    draw: Draw, scheme: str, x: Tensor, shape: Shape, channel_axis: int = 0, **given: Any
) -> tuple[Tensor, Tensor, Tensor]:
    """Like `draw_layer`, with whatever the scheme leaves open drawn unless it is given."""
    weights_dtype = scheme.rpartition("*")[2]
    drawn: dict[str, Any] = {"per_channel": weights_dtype != "uint8" and draw.flag()}
    if x.dtype == "int16":
        drawn["bias_dtype"] = draw.choice("int64", "int32")
    elif is_real(weights_dtype):
        drawn["bias_dtype"] = draw.choice(weights_dtype, "float32")
    return draw_layer(draw, x, shape, channel_axis, weights_dtype=weights_dtype, **drawn | given)


def tolerance_of(x: Tensor) -> float | None:
    return SUM_TOLERANCE if x.dtype == "float32" else None


def widened(node: Node, oracle: Oracle = Oracle.REFERENCE) -> Formula:
    """What the oracle makes of the same values in float32 and int8, for types that it lacks."""

    def wide(tensor: Tensor, values: Mapping[Tensor, Array]) -> Tensor:
        dtype = "float32" if is_real(tensor.dtype) else numpy_type(tensor.dtype).name
        data = values[tensor].astype(dtype) if tensor in values else None
        return Tensor(dtype, tensor.shape, tensor.quantization, data=data)

    def formula(values: Mapping[Tensor, Array]) -> Array:
        (output,) = node.outputs
        inputs = [tensor and wide(tensor, values) for tensor in node.inputs]
        twin = Node(node.operator, inputs, [wide(output, values)], **node.options)
        ((result,),) = run_upstream(oracle, serialize(twin), [[]], 1)
        return result.astype(numpy_type(output.dtype))

    return formula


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


def rescale_wide(sums: Array, factors: Any) -> Array:
    """The same for 64-bit sums: rounded once, with a multiplier of 16 bits."""
    fractions, exponents = np.frexp(np.asarray(factors, np.float64))
    mantissas = round_half_away(fractions * 2**31).astype(np.int64)
    carries = mantissas >> 31
    short = np.minimum(((mantissas >> carries) + 2**15) >> 16, 2**15 - 1)
    shifts = 15 - exponents - carries
    return np.asarray((sums.astype(np.int64) * short + (1 << (shifts - 1))) >> shifts)


def store(values: Array, output: Tensor, activation: str = "NONE") -> Array:
    """Adds the output's zero point, and clamps to its type and the activation."""
    bounds = round_half_away(np.array(ACTIVATION_BOUNDS[activation], np.float32) / output.scale)
    activated = np.clip(values, *bounds) + output.zero_point
    return np.asarray(np.clip(activated, *integer_range(output.dtype)), output.dtype)


def fully_connected_formula(node: Node) -> Formula:
    """For integers, which LiteRT's own reference has rounded differently since 1.3."""
    x, weights, bias = (*node.inputs, None)[:3]
    output = node.outputs[0]
    assert x
    assert weights
    # With a single scale the product is rounded to float32.
    product = x.scale * (weights.scale if weights.scale.size == 1 else np.float64(weights.scale))
    bias_dtype = bias.dtype if bias else node.options.get("quantized_bias_type", "").lower()
    scale = rescale_wide if x.dtype == "int16" and bias_dtype != "int32" else rescale

    def formula(values: Mapping[Tensor, Array]) -> Array:
        rows = values[x].astype(np.int64) - x.zero_point
        columns = values[weights].astype(np.int64).T - weights.zero_point
        if not node.options.get("keep_num_dims"):
            rows = rows.reshape(-1, len(columns))
        sums = rows @ columns + (values[bias] if bias else 0)
        scaled = scale(sums, np.float64(product) / np.float64(output.scale))
        return store(scaled, output, node.options.get("fused_activation_function", "NONE"))

    return formula
