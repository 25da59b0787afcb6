"""Runs a case again with a few of its float inputs replaced by NaN, infinities or huge values.

An output that NaN at those places leaves alone does not depend on them. So it must keep its bits
whatever is put there, on every back end.
"""

import zlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

import ml_dtypes
import numpy as np

from rig.compare import Runs, assert_same
from rig.dtypes import Array
from rig.library import Configuration, run_file
from rig.model import Model, Node

_FLOAT_TYPES = ("float32", "float16", "bfloat16", "float64")
_MOST_PLACES = 3

# Upstream drops NaN in these. Fixed cases in tests/operators/ judge them.
_DROP_NAN = (
    "MAXIMUM MINIMUM STABLEHLO_MAXIMUM STABLEHLO_MINIMUM REDUCE_MAX REDUCE_MIN ARG_MAX ARG_MIN "
    "UNSORTED_SEGMENT_MAX UNSORTED_SEGMENT_MIN REDUCE_WINDOW STABLEHLO_REDUCE_WINDOW "
    "STABLEHLO_SCATTER MAX_POOL_2D MaxPoolingWithArgmax2D FAKE_QUANT"
)
# Whether an infinity becomes NaN in these depends on the order of operations, or on a rule for
# rows that are all masked.
_SPOIL_INFINITY = (
    "SOFTMAX LOG_SOFTMAX odml.scaled_dot_product_attention RESIZE_BILINEAR RFFT2D SignalRfft "
    "SignalIrfft AudioSpectrogram Mfcc midge.attention"
)
# In the first, LiteRT's running sum carries an outlier past the end of its window. In the second it
# overflows. In the rest it ranks equal scores in its own way.
_MISJUDGE_OUTLIERS = (
    "LOCAL_RESPONSE_NORMALIZATION QUANTIZE "
    "NON_MAX_SUPPRESSION_V4 NON_MAX_SUPPRESSION_V5 TFLite_Detection_PostProcess"
)


def _oracle_can_judge(node: Node, value: float) -> bool:
    tensors = [tensor for tensor in node.inputs if tensor]
    has_state = any(tensor.variable for tensor in tensors)  # A formula's would not start afresh.
    is_hybrid = any(t.quantization for t in tensors) and any(
        t.dtype in _FLOAT_TYPES for t in tensors
    )
    unfit = _MISJUDGE_OUTLIERS.split()
    if not np.isfinite(value):
        unfit += _DROP_NAN.split()
    if np.isinf(value):
        unfit += _SPOIL_INFINITY.split()
    return not (has_state or is_hybrid or node.operator in unfit)


def _is_float(array: Array) -> bool:
    return array.dtype.name in _FLOAT_TYPES


def _largest(array: Array) -> float:
    return float(ml_dtypes.finfo(array.dtype).max)


def _differs(found: Array, other: Array) -> Array:
    return np.asarray((found != other) & ((found == found) | (other == other)))


def _merged(function: Callable[..., Array], *all_runs: Runs) -> Runs:
    """Applies the function to each output of each run."""
    with np.errstate(invalid="ignore"):
        return [list(map(function, *outputs)) for outputs in zip(*all_runs, strict=True)]


def _with_infinities(output: Array) -> Array:
    """LiteRT's fused activations, even NONE, clamp an infinity to the largest float."""
    if not _is_float(output):
        return output
    return np.where(abs(output) == _largest(output), output * np.inf, output).astype(output.dtype)


def _with_winograds_nans(expected: Array, found: Array, reached: Array) -> Array:
    """A convolution may give NaN where its window holds an infinity."""
    return np.where(reached & (found != found), found, expected) if _is_float(found) else expected


@dataclass
class Outliers:
    model: Model
    file: bytes
    judge: Callable[[Runs], Runs]  # From the feeds to the right outputs.
    tolerance: float | None
    clean: Mapping[
        Configuration, Runs
    ]  # The results on the model's own feeds, the reference's first.

    def check(self) -> None:
        self.rng = np.random.default_rng(zlib.crc32(self.file))
        inputs = self.model.main.inputs
        floats = [
            position
            for position, x in enumerate(inputs)
            if x.dtype in _FLOAT_TYPES and x.feeds[0].size and not x.decides_shape
        ]
        if not floats:
            return
        self.position = floats[0] if self.rng.random() < 0.5 else int(self.rng.choice(floats))
        feed = inputs[self.position].feeds[0]
        count = self.rng.integers(_MOST_PLACES) + 1
        self.places = [self.rng.integers(feed.size, size=count) for _ in self.model.feeds]

        reference = next(iter(self.clean))
        traced = self._run(np.nan, reference)
        reached = _merged(_differs, traced, self.clean[reference])
        self._check_value(np.nan, traced, reached)
        large = min(1e6, _largest(feed) / 64)
        value = (np.inf, -np.inf, large, -_largest(feed))[self.rng.integers(4)]
        self._check_value(value, self._run(value, reference), reached)

    def _feeds(self, value: float) -> Runs:
        runs = self.model.feeds
        for inputs, places in zip(runs, self.places, strict=True):
            inputs[self.position] = inputs[self.position].copy()
            inputs[self.position].flat[places] = value
        return runs

    def _run(self, value: float, configuration: Configuration) -> Runs:
        return run_file(self.file, self._feeds(value), replace(configuration, on_heap=True))

    def _check_value(self, value: float, expected: Runs, reached: Runs) -> None:
        """`expected` is what the reference back end gives."""
        reference, *others = self.clean
        nodes = self.model.main.nodes
        # A comparison can give the same for NaN as for the clean value, and yet depend on it.
        changed = _merged(_differs, expected, self.clean[reference])
        reached = _merged(np.logical_or, reached, changed)
        # The rounding of a sum goes by its largest term, and later nodes may magnify it.
        slack = 0.0 if not np.isfinite(value) else 1e-6 * abs(value)
        is_comparable = not slack or (len(nodes) == 1 and value > 0)
        judged = is_comparable and (np.isnan(value) or len(nodes) == 1)
        who = "the oracle"
        try:
            if judged and all(_oracle_can_judge(node, value) for node in nodes):
                with np.errstate(all="ignore"):
                    right = self.judge(self._feeds(value))
                if np.isinf(value):
                    right = _merged(_with_infinities, right)
                assert_same(expected, right, self.tolerance, slack)
            for configuration in others:
                who = str(configuration)
                found = self._run(value, configuration)
                unmoved = _merged(np.where, reached, found, self.clean[configuration])
                assert_same(found, unmoved, tolerance=0)
                allowed = expected
                if np.isinf(value) and any(node.operator == "CONV_2D" for node in nodes):
                    allowed = _merged(_with_winograds_nans, expected, found, reached)
                if is_comparable:
                    assert_same(found, allowed, self.tolerance, slack)
        except AssertionError as error:
            places = [at.tolist() for at in self.places]
            error.add_note(f"With {value} in input {self.position} at {places}, and {who}")
            raise
