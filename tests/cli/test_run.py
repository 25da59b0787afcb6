import subprocess
import time
from pathlib import Path

import numpy as np
import pytest

from rig import Node, Quantization, Tensor, constant, serialize


def test_ranking_a_batch_with_ties_and_nan(midge, identity, save_array):
    scores = save_array([[np.nan, -np.inf, 1], [2, 7, 7]], "f4")
    report = midge.json("run", identity("float32", (1, 3)), scores, "--top", "2")
    assert [tuple(entry.values()) for entry in report["outputs"][0]["top"]] == [
        (0, 2, None, 1),
        (0, 1, None, None),
        (1, 1, None, 7),
        (1, 2, None, 7),
    ]


def test_classes_need_a_row_of_scores(midge, identity, save_array):
    words = identity("float32", (1, 2, 3)), save_array(np.zeros((1, 2, 3)), "f4")
    assert "no output is a row of class scores" in midge.error("run", *words, "--top", "1")


def test_values_are_dequantized(midge, identity, save_array):
    words = "run", identity("int8", (12,), Quantization(0.5, -2)), save_array(range(12), "i1")
    assert midge.text(*words).splitlines()[-3:] == [
        "output 0  y  int8 [12]  scale 0.5, zero point -2",
        "  [1, 1.5, 2, 2.5, 3, 3.5, 4, 4.5, 5, 5.5, ...]",
        "  12 values: min 1, mean 3.75, max 6.5 at 11",
    ]
    assert midge.json(*words)["outputs"] == [
        {
            "name": "y",
            "type": "int8",
            "shape": [12],
            "scale": 0.5,
            "zero_point": -2,
            "values": [(step + 2) / 2 for step in range(12)],
        }
    ]


def test_json_keeps_every_bit(midge, identity, save_array):
    def values(array):
        model = identity(array.dtype.name, array.shape)
        return midge.json("run", model, save_array(array))["outputs"][0]["values"]

    assert values(np.int64([2**63 - 1, -(2**63)])) == [2**63 - 1, -(2**63)]
    assert values(np.float32([np.nan, np.inf])) == [None, None]
    floats = np.random.default_rng(0).normal(size=100).astype(np.float32)
    np.testing.assert_array_equal(np.float32(values(floats)), floats)


def test_inputs_go_in_order(midge, save_model, save_array):
    a, b, difference = (Tensor("float32", (1,)) for _ in range(3))
    arrays = save_array([5], "f4", "a.npy"), save_array([3], "f4", "b.npy")
    report = midge.json("run", save_model(Node("SUB", [a, b], [difference])), *arrays)
    assert report["outputs"][0]["values"] == [2]


def test_names_stay_text_and_make_safe_file_names(midge, save_array):
    x = Tensor("float32", (1,))
    names = ["../up", "../up", "A b", "\x1b[1m\x9bé@@@@", "long" * 100]
    model = serialize([Node("RELU", [x], [Tensor("float32", (1,), name=name)]) for name in names])
    assert model.count(b"@@@@") == 1
    Path("m.tflite").write_bytes(model.replace(b"@@@@", b"\xff\xed\xa0\x80"))
    words = "run", "m.tflite", save_array([4], "f4"), "-o", "new/out/"

    assert "output 3  ?[1m?é????  float32" in midge.text(*words)
    outputs = midge.json(*words)["outputs"]
    assert outputs[3]["name"] == "\x1b[1m\x9bé" + "\ufffd" * 4
    stems = ["0____up", "1____up", "2_A_b", "3___1m" + "_" * 8, "4_" + "long" * 25]
    assert [output["file"] for output in outputs] == [f"new/out/{stem}.npy" for stem in stems]
    assert [np.load(path).item() for path in Path("new/out").iterdir()] == [4] * len(names)


@pytest.mark.parametrize("directory", ["file", "file/below"])
def test_a_file_in_the_way_of_the_directory(midge, identity, save_array, directory):
    Path("file").touch()
    words = "run", identity("uint8", (1,)), save_array([9], "u1"), "-o", directory
    assert "Not a directory" in midge.error(*words)


@pytest.mark.parametrize("model", ["mobilenet_v2_224_int8", "mobilenet_v1_025_224_f32"])
def test_a_photo_of_a_macaw(midge, corpus, model):
    photo, labels = corpus / "inputs/parrot.jpg", corpus / "inputs/imagenet_labels.txt"
    report = midge.json("run", corpus / f"models/{model}.tflite", photo, "--labels", labels)
    top = report["outputs"][0]["top"]
    assert (len(top), top[0]["label"]) == (5, "macaw")
    assert top[0]["score"] > 0.85


def test_a_signal_waits_for_the_file_that_is_being_written(midge, save_model, save_array):
    size = 4_000_000
    model = save_model(Node("TILE", [Tensor("uint8", (1,)), constant([size])], [Tensor("uint8")]))
    words = midge.program, "run", model, *[save_array([7], "u1")] * 20, "-o", "out"
    with subprocess.Popen(words, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None and not any(Path().glob("out/*/*")):
            time.sleep(0.0005)
        process.terminate()
    saved = list(Path().glob("out/*/*"))
    assert {(path.suffix, np.load(path).size) for path in saved} == {(".npy", size)}
