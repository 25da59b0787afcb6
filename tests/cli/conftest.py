"""Fixtures that run the command as a user does, in a folder of its own."""

import json
import subprocess
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from rig import Node, Tensor, constant, serialize
from rig.metadata import annotate, pack_metadata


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

    def text(self, *words, status=0, **options):
        """The output of a run without errors. test_assumptions.py checks the notes allowed here."""
        result = self.start(*words, **options)
        errors = result.stderr.splitlines()
        if "--json" in words or "--csv" in words:
            errors = [line for line in errors if not line.startswith("midge: assuming --")]
        assert (result.returncode, errors) == (status, [])
        return result.stdout

    def json(self, *words):
        (line,) = self.text(*words, "--json").splitlines()
        return json.loads(line, parse_constant=pytest.fail)

    def json_lines(self, *words, **options):
        return [json.loads(line) for line in self.text(*words, "--json", **options).splitlines()]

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
    """`inputs`, `outputs` and `title` go into the metadata, and `files` into its archive."""

    def save(source, name="model.tflite", *, inputs=(), outputs=(), title="", files=None):
        metadata = pack_metadata(inputs, outputs, title) if inputs or outputs or title else None
        plain = not metadata and not files
        path = tmp_path / name
        path.write_bytes(serialize(source) if plain else annotate(source, metadata, files or {}))
        return path

    return save


@pytest.fixture
def identity(save_model):
    """Saves a model whose output is its input, at any shape of the same rank."""

    def save(dtype, shape, quantization=None, *, shape_signature=None, **extras):
        x = Tensor(dtype, shape, quantization, name="x", shape_signature=shape_signature)
        y = Tensor(dtype, shape, quantization, name="y")
        return save_model(Node("TRANSPOSE", [x, constant(np.arange(len(shape)))], [y]), **extras)

    return save


@pytest.fixture
def save_array(tmp_path):
    def save(values, dtype=None, name="x.npy"):
        np.save(tmp_path / name, np.asarray(values, dtype))
        return name

    return save


@pytest.fixture
def detector(save_model):
    """Saves a model with fixed findings, of which its count admits three, and a 200 x 100 image."""

    def save(box, names=("scores", "boxes", "num_detections", "classes"), **extras):
        Image.new("RGB", (200, 100), (90, 90, 90)).save("x.png")
        values = [[[0.25, 0.75, 0.625, 1]], [[box] * 4], [3], [[0, 2, 7, 1]]]
        image = Tensor("float32", (1, 8, 16, 3))
        nodes = [
            Node("ABS", [constant(value, "float32")], [Tensor("float32", name=name)])
            for name, value in zip(names, values, strict=True)
        ]
        nodes.append(Node("NEG", [image], [Tensor("float32")]))
        return "run", save_model(nodes, **extras), "x.png"

    return save
