"""Where the normalisation and the sample rate come from, and that an assumption is never silent."""

import json

import numpy as np
import pytest
import soundfile
from PIL import Image

from rig import Quantization
from rig.metadata import about

SHAPE = (1, 4, 4, 3)
PIXELS = (np.arange(48, dtype=np.uint8) * 5).reshape(SHAPE)
DESCRIPTION = {"author": "Ultralytics", "task": "detect", "names": {0: "cat", 1: "dog", 2: "hen"}}


@pytest.fixture(autouse=True)
def _files(midge):
    Image.fromarray(PIXELS[0]).save("x.png")
    soundfile.write("x.wav", np.zeros(40), 16000)


def notes(midge, *words):
    result = midge.start(*words)
    assert result.returncode == 0, result.stderr
    return result.stderr.splitlines()


@pytest.mark.parametrize(
    "words",
    [
        "run x.png x.png --csv",
        "run x.png --json",
        "bench x.png --json --runs 1",
        "compare x.png --json",
    ],
)
def test_assumed_normalization_is_noted_once(midge, identity, words):
    command, *rest = words.split()
    assert notes(midge, command, identity("float32", SHAPE), *rest) == [
        'midge: assuming --mean 127.5 --std 127.5, since the model gives no normalisation for "x"'
    ]


def test_it_is_noted_when_an_image_is_not_the_first_file(midge, identity, save_array):
    (note,) = notes(midge, "run", identity("uint8", SHAPE), save_array(PIXELS), "x.png", "--csv")
    assert "assuming --mean 0 --std 1" in note


def test_an_assumed_rate_is_noted_once(midge, identity):
    assert notes(midge, "run", identity("float32", (16,)), "x.wav", "--csv") == [
        'midge: assuming --rate 16000, since the model gives no sample rate for "x"'
    ]


def test_nothing_else_is_noted(midge, identity):
    assert not notes(midge, "run", identity("float32", SHAPE), "x.png")
    assert not notes(midge, "run", identity("float32", SHAPE), "x.png", "--csv", "--std", "255")
    model = identity("float32", SHAPE, inputs=[about(scaling=([0], [255]))])
    assert not notes(midge, "run", model, "x.png", "--json")
    assert not notes(midge, "run", identity("float32", (16,)), "x.wav", "--csv", "--rate", "8000")


@pytest.mark.parametrize(
    ("dtype", "quantization"), [("float32", None), ("int16", Quantization(1 / 32767, 0))]
)
@pytest.mark.parametrize(
    "files",
    [
        {"metadata.json": json.dumps(DESCRIPTION).encode()},
        {"TFLITE_ULTRALYTICS_METADATA.json": json.dumps(DESCRIPTION).encode()},
        {"temp_meta.txt": repr(DESCRIPTION).encode()},
    ],
)
def test_ultralytics_takes_0_to_1(midge, identity, dtype, quantization, files):
    line = midge.json("run", identity(dtype, SHAPE, quantization, files=files), "x.png", "--values")
    assert line["inputs"][0]["image"]["normalization"] == "metadata"
    np.testing.assert_allclose(line["outputs"][0]["values"], PIXELS.ravel() / 255, atol=1e-4)


def test_what_outranks_ultralytics_and_what_is_not_theirs(midge, identity):
    def used(*options, description=DESCRIPTION, **extras):
        files = {"metadata.json": json.dumps(description).encode()}
        model = identity("float32", SHAPE, files=files, **extras)
        image = midge.json("run", model, "x.png", *options)["inputs"][0]["image"]
        return image["mean"] + image["std"]

    assert used("--mean", "3") == [3, 1]
    assert used(inputs=[about(scaling=([5], [7]))]) == [5, 7]
    assert used(description={**DESCRIPTION, "author": "Someone"}) == [127.5, 127.5]
