"""`make test-wasm` runs these, once it has built the package and the page."""

import subprocess
from pathlib import Path

import pytest

from rig import serialize

PRELUDE = """import assert from "node:assert/strict";
import {{ readFileSync }} from "node:fs";
import {{ loadModel, memorySize, MidgeError }} from "{package}/midge.mjs";
const DIGITS = "{repository}/examples/digits/digits.tflite";
"""


@pytest.fixture(scope="session")
def repository():
    return Path(__file__).resolve().parents[2]


@pytest.fixture
def run(tmp_path):
    def start(*words, **options):
        result = subprocess.run(
            words, cwd=tmp_path, capture_output=True, text=True, timeout=600, check=False, **options
        )
        assert result.returncode == 0, result.stdout + result.stderr
        return result.stdout

    return start


@pytest.fixture
def javascript(run, tmp_path, build_dir, repository):
    """Runs a script under Node, with `model` saved as model.tflite."""

    def start(script, model=None, flags=()):
        if model is not None:
            (tmp_path / "model.tflite").write_bytes(serialize(model))
        prelude = PRELUDE.format(package=build_dir / "js", repository=repository)
        return run("node", *flags, "--input-type=module", input=prelude + script)

    return start
