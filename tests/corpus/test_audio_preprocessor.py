"""One recorded frame shows nothing of the front end's state, and the float model has no case."""

import numpy as np
import pytest

from rig.compare import assert_same
from rig.library import Configuration, run_file
from rig.upstream import Oracle, run_upstream

RUNS = 60


@pytest.mark.parametrize(
    "name", ["tflm_audio_preprocessor_int8.tflite", "tflm_audio_preprocessor_f32.tflite"]
)
def test_a_stream_agrees_with_tflite_micro(corpus, name):
    file = (corpus / "models" / name).read_bytes()
    rng = np.random.default_rng(0)
    peaks = np.geomspace(8, 2**15, RUNS, dtype=int)  # Whatever grows quieter counts as noise.
    feeds = [[rng.integers(-peak, peak, (1, 480), np.int16)] for peak in peaks]

    expected = run_upstream(Oracle.MICRO, file, feeds, 1)
    assert len({run[0].tobytes() for run in expected}) > RUNS // 2, "the features hardly change"
    for configuration in (Configuration(), Configuration(backends="reference")):
        assert_same(run_file(file, feeds, configuration), expected)
