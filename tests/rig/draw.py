"""Random shapes, options and tensors.

Structure comes from Hypothesis, which shrinks it: to the low end of a range, to the first choice,
and to False. Bulk data and scales come from a NumPy generator that Hypothesis seeds.
"""

from collections.abc import Callable, Iterable
from math import prod
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from rig.c_api import MAX_RANK
from rig.dtypes import Array, Shape, integer_range, is_integer, numpy_type
from rig.model import Quantization, Tensor, constant

Item = TypeVar("Item")

RUNS = 2
QUANTIZED_TYPES = ("int8", "uint8", "int16")

# The default for a tensor's quantisation, since None means that it has none.
DRAWN: Any = object()


class Draw:
    def __init__(self, integer: Callable[[int, int], int]) -> None:
        self.integer = integer  # From low to high, both included.
        self.rng = np.random.default_rng(integer(0, 2**32 - 1))

    @classmethod
    def seeded(cls, seed: int = 0) -> "Draw":
        """For a test of one fixed case, without Hypothesis."""
        rng = np.random.default_rng(seed)
        return cls(lambda low, high: int(rng.integers(low, high, endpoint=True)))

    # Options

    def choice(self, *items: Item) -> Item:
        return items[self.integer(0, len(items) - 1)]

    def flag(self) -> bool:
        return self.one_in(2)

    def one_in(self, count: int) -> bool:
        return self.integer(1, count) == count

    def permutation(self, items: Iterable[Item]) -> list[Item]:
        left = list(items)
        return [left.pop(self.integer(0, len(left) - 1)) for _ in range(len(left))]

    def axis(self, rank: int) -> int:
        """It may count from the end."""
        return self.integer(0, rank - 1) - rank * self.flag()

    def activation(self) -> str:
        return self.choice("RELU", "RELU6", "RELU_N1_TO_1") if self.flag() else "NONE"

    # Shapes

    def channels(self, most: int = 70) -> int:
        """Small, or on either side of a multiple of a vector's length."""
        if self.flag():
            return min(8 * self.integer(1, max(most // 8, 1)) + self.integer(-1, 1), most)
        return self.integer(1, min(most, 20))

    def shape(self, min_rank: int = 0, max_rank: int = MAX_RANK, *, empty: bool = True) -> Shape:
        """At most a few thousand elements, and now and then none."""
        rank = self.integer(min_rank, max_rank)
        dims = [self.integer(1, 5 if rank <= 4 else 3) for _ in range(rank)]
        if dims and prod(dims[:-1]) <= 64 and self.flag():
            dims[-1] = self.channels()
        if dims and empty and self.one_in(12):
            dims[self.integer(0, rank - 1)] = 0
        return tuple(dims)

    def broadcastable(self, shape: Shape) -> Shape:
        """The shape itself, or one that broadcasts to it."""
        if not self.flag():
            return shape
        kept = shape[self.integer(0, len(shape)) :] if self.flag() else shape
        return tuple(1 if self.flag() else extent for extent in kept)

    # Numbers

    def scale(self, low: float = 0.01, high: float = 0.1) -> float:
        """Sometimes the nearest power of two, which makes rounding meet ties."""
        exponent = self.rng.uniform(np.log2(low), np.log2(high))
        return float(np.float32(2.0 ** (round(exponent) if self.rng.random() < 0.25 else exponent)))

    def quantization(
        self, dtype: str, scale: float | None = None, zero_point: int | None = None
    ) -> Quantization | None:
        """None unless the type is int8, uint8 or int16. The real values span about -5 to 5."""
        if dtype not in QUANTIZED_TYPES:
            return None
        if zero_point is None:
            low, high = integer_range(dtype)
            usual = [low, (low + high + 1) // 2, *self.rng.integers(low, high, 4, endpoint=True)]
            zero_point = 0 if dtype == "int16" else int(self.rng.choice(usual))
        return Quantization(scale or self.scale() / (256 if dtype == "int16" else 1), zero_point)

    def values(self, dtype: str, shape: Shape, low: Any = None, high: Any = None) -> Array:
        """Uniform between the bounds: by default an integer type's own, or -8 and 8."""
        if dtype == "bool":
            return np.asarray(self.rng.random(shape) < 0.5)
        if dtype == "string":
            words = [self.rng.bytes(length) for length in self.rng.integers(0, 6, prod(shape))]
            return np.array(words, object).reshape(shape)
        least, most = integer_range(dtype) if is_integer(dtype) else (-8, 8)
        low, high = least if low is None else low, most if high is None else high
        if is_integer(dtype):
            return self.rng.integers(low, high, shape, numpy_type(dtype), endpoint=True)
        real, imaginary = self.rng.uniform(low, high, (2, *shape))
        return np.asarray(real + 1j * imaginary if "complex" in dtype else real, numpy_type(dtype))

    # Tensors

    def output(self, dtype: str, shape: Shape | None = None, quantization: Any = DRAWN) -> Tensor:
        """Leave out the shape, unless the operator or its oracle reads it from the file."""
        drawn = self.quantization(dtype) if quantization is DRAWN else quantization
        return Tensor(dtype, None if shape is None else tuple(shape), drawn)

    def input(self, dtype: str, shape: Shape, quantization: Any = DRAWN, **bounds: Any) -> Tensor:
        """It has other values in each run. The bounds are `low` and `high`."""
        tensor = self.output(dtype, shape, quantization)
        tensor.feeds = [self.values(dtype, shape, **bounds) for _ in range(RUNS)]
        return tensor

    def constant(
        self, dtype: str, shape: Shape, quantization: Any = DRAWN, **bounds: Any
    ) -> Tensor:
        tensor = self.output(dtype, shape, quantization)
        tensor.data = self.values(dtype, shape, **bounds)
        return tensor

    def operand(self, dtype: str, shape: Shape, quantization: Any = DRAWN, **bounds: Any) -> Tensor:
        """An input or a constant."""
        return self.choice(self.input, self.constant)(dtype, shape, quantization, **bounds)

    def parameter(
        self, values: Callable[[], ArrayLike] | ArrayLike, dtype: str = "int32"
    ) -> Tensor:
        """Values that decide a shape: mostly a constant, but sometimes an input.

        Given a function, such an input calls it for each run, so that shapes change between runs.
        """

        def next_values() -> Array:
            return np.array(values() if callable(values) else values, numpy_type(dtype))

        first = next_values()
        if first.size == 0 or not self.one_in(5):
            return constant(first, dtype)
        feeds = [first, *(next_values() for _ in range(RUNS - 1))]
        return Tensor(dtype, first.shape, feeds=feeds, decides_shape=True)
