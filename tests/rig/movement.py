"""What the descriptions of operators that only move data have in common."""

import numpy as np
from numpy.typing import ArrayLike

from rig.case import Case, Formula
from rig.draw import RUNS
from rig.dtypes import Array
from rig.model import ModelLike, Tensor
from rig.upstream import Oracle

SIGNED = "int8 int16 int32 int64"
COMMON = f"float32 float16 bfloat16 {SIGNED} uint8 bool"
RARE = "float64 uint16 uint32 uint64 complex64"
PACKED = "int4 uint4 int2"

# A type for each size of element, and for each kind of zero.
SIZES = "float32 int8 uint8 int16 int64"

# LiteRT refuses these, or its Python interface cannot hold them.
PAST_LITERT = f"complex128 {PACKED}"


def moved(model: ModelLike, formula: Formula | None = None, *, by_litert: bool = True) -> Case:
    """An exact case. LiteRT judges it where it can, and otherwise the formula does."""
    oracle = Oracle.BUILTIN if by_litert else formula
    assert oracle
    return Case(model, oracle, tolerance=0)


def litert_has(dtype: str) -> bool:
    return dtype not in PAST_LITERT.split()


def fed(values: ArrayLike, dtype: str = "float32") -> Tensor:
    """An input with the same values in each run."""
    array = np.array(values, dtype)
    return Tensor(dtype, array.shape, feeds=[array] * RUNS)


def spread(x: Array, padding: ArrayLike, low: list[int], high: list[int], gaps: list[int]) -> Array:
    """StableHLO's pad."""
    places = [
        first + np.arange(n) * (gap + 1) for n, first, gap in zip(x.shape, low, gaps, strict=True)
    ]
    ends = [
        along[-1] + 1 if along.size else first for along, first in zip(places, low, strict=True)
    ]
    shape = [max(end + after, 0) for end, after in zip(ends, high, strict=True)]
    kept = [(along >= 0) & (along < n) for along, n in zip(places, shape, strict=True)]
    result = np.full(shape, np.ravel(padding)[0], x.dtype)
    result[np.ix_(*map(np.compress, kept, places))] = x[np.ix_(*kept)]
    return result
