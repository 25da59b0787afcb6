"""The corpus's recorded cases, judged by the corpus's own script."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

MODES = {
    "1-thread": ["--threads", "1"],
    "2-threads": ["--threads", "2"],
    "reference": ["--reference"],
}
WRONGLY_RECORDED = {"movinet_stream_int8"}  # test_movinet.py says how.


def has_case(model):
    is_recorded = model.with_suffix(".npz").exists() and model.stem not in WRONGLY_RECORDED
    return is_recorded or model.parent.name == "refuse"


def assert_pass(models, corpus, build_dir, mode):
    assert models
    result = subprocess.run(
        [sys.executable, corpus / "check.py", *MODES[mode], *models],
        env=os.environ | {"PYTHONPATH": str(build_dir / "python")},
        capture_output=True,
        text=True,
        check=False,
    )
    # A sanitizer's report from one of the script's children may show only on stderr.
    expected = (0, f"{len(models)} passed, 0 failed, 0 skipped\n", "")
    assert (result.returncode, result.stdout, result.stderr) == expected, (
        result.stdout + result.stderr
    )


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("share", range(4))  # For workers to take in parallel.
def test_recorded_cases(corpus, build_dir, share, mode):
    models = sorted(filter(has_case, corpus.glob("*/*.tflite")))
    assert_pass(models[share::4], corpus, build_dir, mode)


def test_every_model_without_a_case_has_a_test_of_its_own(corpus):
    tests = "".join(path.read_text() for path in Path(__file__).parent.glob("test_*.py"))
    others = (model for model in corpus.glob("*/*.tflite") if not has_case(model))
    assert [model.name for model in others if model.name not in tests] == []
