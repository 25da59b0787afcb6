"""Float products in float64, by which Midge's rounding errors are compared with LiteRT's."""

from collections.abc import Mapping

import numpy as np

from rig.dtypes import Array
from rig.model import Node, Tensor


def _convolve(image: Array, weights: Array, stride: int, is_depthwise: bool) -> Array:
    """With SAME padding."""
    size, taps = np.array(image.shape[1:3]), weights.shape[1:3]
    counts = -(-size // stride)
    padding = ((counts - 1) * stride + taps - size).clip(0)
    padded = np.pad(image, [(0, 0), *zip(padding // 2, padding, strict=True), (0, 0)])
    terms = []
    for y, x in np.ndindex(*taps):
        under = padded[:, y::stride, x::stride][:, : counts[0], : counts[1]]
        terms.append(under * weights[0, y, x] if is_depthwise else under @ weights[:, y, x].T)
    return np.asarray(sum(terms))


def _convolve_transposed(image: Array, weights: Array, stride: int) -> Array:
    """With SAME padding, to `stride` times the size."""
    height, width = (extent * stride for extent in image.shape[1:3])
    taps = weights.shape[1:3]
    sums = np.zeros((len(image), height + taps[0], width + taps[1], len(weights)))
    for y, x in np.ndindex(*taps):
        sums[:, y : y + height : stride, x : x + width : stride] += image @ weights[:, y, x].T
    top, left = (max(count - stride, 0) // 2 for count in taps)
    return sums[:, top : top + height, left : left + width]


def exact_product(node: Node, values: Mapping[Tensor, Array]) -> Array:
    """For a node without an activation, groups or dilation, and with one stride for both axes."""
    operands = [values[tensor].astype(np.float64) for tensor in node.inputs if tensor]
    if node.operator == "BATCH_MATMUL":
        return np.asarray(operands[0] @ operands[1])
    if node.operator == "TRANSPOSE_CONV":
        _, weights, x, bias = operands
        return np.asarray(_convolve_transposed(x, weights, node.options["stride_h"]) + bias)
    x, weights, bias = operands
    if node.operator == "FULLY_CONNECTED":
        return np.asarray(x @ weights.T + bias)
    is_depthwise = node.operator == "DEPTHWISE_CONV_2D"
    return np.asarray(_convolve(x, weights, node.options["stride_h"], is_depthwise) + bias)
