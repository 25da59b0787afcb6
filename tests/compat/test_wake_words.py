"""Two packages from PyPI, unmodified, hear the same through our library as through their own."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest


def score(*words):
    script = Path(__file__).with_name("score_wake_words.py")
    done = subprocess.run(
        [sys.executable, script, *words], capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


# The first package's models are int8, and its own library rounds them in another way.
@pytest.mark.parametrize(("package", "tolerance"), [("micro", 0.03), ("open", 1e-3)])
@pytest.mark.parametrize("said", ["alexa", "okay_nabu"])
def test_the_same_detections(corpus, build_dir, package, tolerance, said):
    sound = corpus / "inputs" / f"{said}.wav"
    ours, theirs = (
        score(package, sound, build_dir / "libtensorflowlite_c.so"),
        score(package, sound),
    )
    assert (ours.pop("is_midge"), theirs.pop("is_midge")) == (True, False)
    for word in ours:
        a, b = (np.array(side[word]["probabilities"]) for side in (ours, theirs))
        np.testing.assert_allclose(a, b, rtol=0, atol=tolerance)
        np.testing.assert_array_equal(a > ours[word]["cutoff"], b > ours[word]["cutoff"])
        assert (a > ours[word]["cutoff"]).any() == (word == said)
