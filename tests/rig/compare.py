"""When two results count as the same."""

from collections.abc import Sequence

import numpy as np

from rig.dtypes import Array

Runs = Sequence[Sequence[Array]]

# Every other type must match exactly.
_TOLERANCES = {
    "bfloat16": 8e-3,
    "float16": 1e-3,
    "float32": 1e-6,
    "complex64": 1e-6,
    "float64": 1e-14,
    "complex128": 1e-14,
}


def _matches(found: Array, expected: Array, tolerance: float | None, slack: float) -> Array:
    if expected.dtype.name not in _TOLERANCES:
        return np.asarray(found == expected)
    if tolerance is None:
        tolerance = _TOLERANCES[expected.dtype.name]
    wide = np.complex128 if expected.dtype.kind == "c" else np.float64
    with np.errstate(invalid="ignore"):  # Widening a signalling NaN.
        found, expected = found.astype(wide), expected.astype(wide)
    return np.asarray(np.isclose(found, expected, tolerance, tolerance + slack, equal_nan=True))


def _difference(found: Array, expected: Array, tolerance: float | None, slack: float) -> str | None:
    if (found.dtype, found.shape) != (expected.dtype, expected.shape):
        return f"is {found.dtype}{found.shape}, expected {expected.dtype}{expected.shape}"
    if found.tobytes() == expected.tobytes():  # The usual case, and much quicker to tell.
        return None
    matches = _matches(found, expected, tolerance, slack)
    if matches.all():
        return None
    places = [tuple(place) for place in np.argwhere(~matches).tolist()]
    samples = (f"{found[at]} for {expected[at]} at {at}" for at in places[:4])
    return f"differs in {len(places)} of {found.size} elements: {', '.join(samples)}"


def assert_same(
    found: Runs, expected: Runs, tolerance: float | None = None, slack: float = 0
) -> None:
    """A float may be off by tolerance * (1 + |expected|) + slack.

    The default tolerance depends on its type.
    """
    for run, (outputs, wanted) in enumerate(zip(found, expected, strict=True)):
        for position, (output, answer) in enumerate(zip(outputs, wanted, strict=True)):
            if difference := _difference(output, answer, tolerance, slack):
                raise AssertionError(f"in run {run}, output {position} {difference}")
