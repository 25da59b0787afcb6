"""Fixtures that run the command as a user does, in a folder of its own."""

import json
import subprocess
from pathlib import Path

import numpy as np
import pytest

from rig import Node, Tensor, constant, serialize


class Command:
    def __init__(self, program):
        self.program = program

    def start(self, *words, stdout=subprocess.PIPE, **options):
        return subprocess.run(
            [self.program, *words],
            stdout=stdout,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            timeout=60,
            check=False,
            **options,
        )

    def text(self, *words):
        result = self.start(*words)
        assert (result.returncode, result.stderr) == (0, "")
        return result.stdout

    def json(self, *words):
        (line,) = self.text(*words, "--json").splitlines()
        return json.loads(line, parse_constant=pytest.fail)

    def error(self, *words, status=1, **options):
        """The message of a failure. A sanitiser's report would be more than its one line."""
        result = self.start(*words, **options)
        assert result.returncode == status, result.stderr
        assert not result.stdout
        (line,) = result.stderr.splitlines()
        assert line.startswith("midge: ")
        return line


@pytest.fixture
def midge(build_dir, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Command(build_dir / "midge")


@pytest.fixture
def digits():
    return Path(__file__).resolve().parents[2] / "examples" / "digits"


@pytest.fixture
def save_model(tmp_path):
    def save(source):
        path = tmp_path / "model.tflite"
        path.write_bytes(serialize(source))
        return path

    return save


@pytest.fixture
def identity(save_model):
    """Saves a model whose output is its input, at any shape of the same rank."""

    def save(dtype, shape, quantization=None, **details):
        x = Tensor(dtype, shape, quantization, name="x", **details)
        y = Tensor(dtype, shape, quantization, name="y")
        return save_model(Node("TRANSPOSE", [x, constant(np.arange(len(shape)))], [y]))

    return save


@pytest.fixture
def save_array(tmp_path):
    def save(values, dtype=None, name="x.npy"):
        np.save(tmp_path / name, np.asarray(values, dtype))
        return name

    return save
