"""Whether Midge's outputs are right, so that its time is worth reporting."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Outputs = Sequence[NDArray[Any]]

# The distance that is always allowed. Float sums may be in another order. LiteRT rounds a quantised
# FULLY_CONNECTED otherwise than Midge, in both its sets of kernels, and later layers magnify that.
FLOAT_NOISE = 1e-3
QUANTISED_NOISE = 0.05
# If LiteRT's two sets of kernels are further apart than this, they say nothing about Midge.
MOST_NOISE = 0.1


class NoJudgeError(Exception):
    """LiteRT's own results are too far apart."""


def distance(found: NDArray[Any], expected: NDArray[Any]) -> float:
    """The relative L2 error. It is infinite if the shapes, a NaN or an infinity differ."""
    if (found.shape, found.dtype) != (expected.shape, expected.dtype):
        return np.inf
    if expected.dtype.kind == "c":
        return max(distance(found.real, expected.real), distance(found.imag, expected.imag))
    if expected.dtype.kind not in "biuf":
        return 0 if np.array_equal(found, expected) else np.inf
    found, expected = found.astype(np.float64), expected.astype(np.float64)
    is_finite = np.isfinite(found) & np.isfinite(expected)
    if not np.array_equal(found[~is_finite], expected[~is_finite], equal_nan=True):
        return np.inf
    # np.linalg.norm would start the threads of BLAS, which then spin while the runtimes are timed.
    error = np.square(found[is_finite] - expected[is_finite]).sum()
    return float(np.sqrt(error / max(np.square(expected[is_finite]).sum(), 1e-12)))


def disagreement(midge: Outputs, default: Outputs, reference: Outputs, noise: float) -> str | None:
    """What is wrong with Midge's outputs, given those of LiteRT's two sets of kernels.

    Those two round differently, and quantised layers magnify that. So each of Midge's outputs may
    be as far from the nearer of them as they are from each other.
    """
    if len(midge) != len(default):
        return f"it has {len(midge)} outputs, and LiteRT has {len(default)}"
    for position, (ours, *theirs) in enumerate(zip(midge, default, reference, strict=True)):
        error, spread = min(distance(ours, output) for output in theirs), distance(*theirs)
        if error > noise and spread > MOST_NOISE:
            raise NoJudgeError(f"its kernels are {spread:.2g} apart in output {position}")
        if error > (allowed := max(spread, noise)):
            return f"output {position} is {error:.2g} from LiteRT's, where {allowed:.2g} is allowed"
    return None
