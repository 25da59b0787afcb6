"""RESIZE_BILINEAR of signed integers, where the positions of LiteRT's reference drift."""

from collections.abc import Mapping

import numpy as np

from rig.case import Formula
from rig.dtypes import Array
from rig.model import Node, Tensor
from rig.weighted import round_half_away

_WEIGHT_BITS = {"int8": 10, "int16": 20}


def bilinear(image: Array, size: Array, node: Node, bits: int = 40) -> Array:
    """In real numbers, but for weights that are rounded to `bits` bits, with ties down."""
    result = image.astype(np.longdouble)
    for axis, outputs in enumerate(size.tolist(), 1):
        inputs = image.shape[axis]
        aligns = bool(node.options.get("align_corners")) and outputs > 1
        centre = 0.5 * node.options.get("half_pixel_centers", False)
        places = (np.arange(outputs) + centre) * (inputs - aligns) / (outputs - aligns) - centre
        places = np.clip(places, 0, inputs - 1)
        lower = places.astype(int)
        weights = np.ceil((places - lower) * 2**bits - 0.5) / 2**bits
        weights = weights.reshape(-1, *[1] * (3 - axis))
        upper = np.take(result, np.minimum(lower + 1, inputs - 1), axis)
        result = np.take(result, lower, axis) * (1 - weights) + upper * weights
    return result


def bilinear_formula(node: Node) -> Formula:
    """Midge's bits."""
    x, size = node.inputs
    assert x
    assert size

    def formula(values: Mapping[Tensor, Array]) -> Array:
        exact = bilinear(values[x], values[size], node, _WEIGHT_BITS[x.dtype])
        return np.asarray(round_half_away(exact), x.dtype)

    return formula
