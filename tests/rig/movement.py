"""What the descriptions of operators that only move data have in common."""

from rig.case import Case, Formula
from rig.model import ModelLike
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
