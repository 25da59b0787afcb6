"""The small models that sweep.py times. Each module of this folder holds one family of operators.

A module has a function `forms`, which yields a Form for each model. It may also have a dictionary
`UNTIMED`, which says for an operator why it has no form.
"""

import importlib
import pkgutil
from collections.abc import Callable, Sequence
from functools import partial
from types import ModuleType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rig import Quantization, Tensor
from rig.dtypes import integer_range, is_integer, numpy_type
from rig.model import ModelLike

Shape = tuple[int, ...]

_random = np.random.default_rng(0)


class Form:
    """A model that `build(*arguments, **keywords)` makes when it is needed.

    The name starts with the operator, as in "ADD int8 56x56x64 64". Any other operator in the name
    counts as timed too. An output of the model needs no shape, but a tensor between two nodes does.
    """

    def __init__(
        self, name: str, build: Callable[..., ModelLike], *arguments: object, **keywords: object
    ) -> None:
        self.name = name
        self._build = partial(build, *arguments, **keywords)

    def build(self) -> ModelLike:
        """The same model, with the same values, whichever forms were built before it."""
        _random.bit_generator.state = np.random.default_rng(0).bit_generator.state
        return self._build()


def spell(shape: Sequence[int]) -> str:
    return "x".join(map(str, shape)) or "scalar"


def noise(dtype: str, shape: Shape, between: tuple[float, float] | None = None) -> NDArray[Any]:
    """Uniform stored values. By default a narrow integer has its whole range."""
    if dtype == "bool":
        return np.asarray(_random.random(shape, np.float32) < 0.5)
    if is_integer(dtype):
        least, most = integer_range(dtype)
        low, high = between or (max(least, -(2**15)), min(most, 2**15 - 1))
        return np.asarray(_random.integers(int(low), int(high), shape, numpy_type(dtype), True))
    low, high = between or (-4, 4)
    return np.asarray(low + (high - low) * _random.random(shape, np.float32), numpy_type(dtype))


def spanning(dtype: str, reach: float = 4) -> Quantization | None:
    """An ordinary quantisation, for real values from about -reach to reach. Others get None."""
    zero_points = {"int8": -3, "uint8": 125, "int16": 0}
    if dtype not in zero_points:
        return None
    return Quantization(reach / (2**15 if dtype == "int16" else 2**7), zero_points[dtype])


def given(
    dtype: str,
    shape: Shape,
    quantization: Quantization | None = None,
    between: tuple[float, float] | None = None,
) -> Tensor:
    """An input of the model."""
    return Tensor(dtype, shape, quantization, feeds=[noise(dtype, shape, between)])


def stored(
    dtype: str,
    shape: Shape,
    quantization: Quantization | None = None,
    between: tuple[float, float] | None = None,
) -> Tensor:
    """A constant of the model."""
    return Tensor(dtype, shape, quantization, data=noise(dtype, shape, between))


def _families() -> list[ModuleType]:
    names = (module.name for module in pkgutil.iter_modules(__path__))
    return [importlib.import_module(f"{__name__}.{name}") for name in names]


def all_forms(family: str | None = None) -> list[Form]:
    chosen = (m for m in _families() if family in (None, m.__name__.rpartition(".")[2]))
    return [form for module in chosen for form in module.forms()]


def untimed() -> dict[str, str]:
    """For each operator that has no form on purpose, the reason."""
    return {k: v for family in _families() for k, v in getattr(family, "UNTIMED", {}).items()}
