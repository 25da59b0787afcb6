import json

import pytest

from rig import Node, Tensor


def test_info(midge, digits):
    model = digits / "digits.tflite"
    report = midge.json("info", model, "--backends", "reference", "--threads", "2")
    assert report["file_bytes"] == model.stat().st_size
    assert report["inputs"] == [
        {
            "name": "image",
            "type": "int8",
            "shape": [1, 16, 16, 1],
            "shape_signature": [1, 16, 16, 1],
            "scale": 1 / 128,
            "zero_point": 0,
        }
    ]
    assert [output["shape"] for output in report["outputs"]] == [[1, 10]]
    assert [(row["name"], row["backend"], row["count"]) for row in report["operators"]] == [
        ("CONV_2D", "reference", 2),
        ("FULLY_CONNECTED", "reference", 1),
        ("SOFTMAX", "reference", 1),
    ]
    heap, buffer = report["heap_bytes"], report["buffer_bytes"]
    assert heap["total"] == heap["activations"] + heap["constants"] + heap["bookkeeping"]
    assert 7 * 7 * 16 < buffer["overwriting_inputs"] <= buffer["keeping_inputs"]

    text = midge.text("info", model, "--backends", "reference")
    assert f" {buffer['keeping_inputs']}  keeping the inputs" in text
    assert "input 0  image  int8 [1, 16, 16, 1]  scale 0.0078125, zero point 0" in text


def test_info_shows_free_axes(midge, identity):
    model = identity("float32", (1, 3), shape_signature=(-1, 3))
    assert "resizable as [-1, 3]" in midge.text("info", model)


def test_info_shows_what_it_can_of_a_model_that_cannot_run(midge, save_model):
    x, y, z = (Tensor("float32", (2,), name=name) for name in "xyz")
    model = save_model([Node("RELU", [x], [y]), Node("Mystery\x1b", [y], [z])])
    error = "midge: missing operators: Mystery? (custom)"

    result = midge.start("info", model)
    assert (result.returncode, result.stderr) == (1, error + "\n")
    assert "output 0  z  float32 [2]" in result.stdout
    assert "1  Mystery? (custom)" in result.stdout

    result = midge.start("info", model, "--json")
    assert (result.returncode, result.stderr) == (1, error + "\n")
    report = json.loads(result.stdout)
    assert [(row["name"], row["custom"]) for row in report["operators"]] == [
        ("Mystery\x1b", True),
        ("RELU", False),
    ]
    assert (report["heap_bytes"], report["buffer_bytes"]) == (None, None)
    assert midge.error("bench", model) == error


def test_a_shape_that_depends_on_data(midge, save_model, save_array):
    x, shape, y = Tensor("float32", (6,)), Tensor("int32", (2,)), Tensor("float32", (1, 6))
    model = save_model(Node("RESHAPE", [x, shape], [y]))
    assert midge.json("info", model)["buffer_bytes"] is None
    assert "not possible: " in midge.text("info", model)
    arrays = save_array(range(6), "f4"), save_array([3, 2], "i4", "shape.npy")
    assert midge.json("run", model, *arrays)["outputs"][0]["shape"] == [3, 2]
    assert midge.json("bench", model, *arrays, "--runs", "1")["layers"][0]["shape"] == [3, 2]


@pytest.mark.parametrize("runs", [1, 20])
def test_bench(midge, digits, runs):
    words = "bench", digits / "digits.tflite", "--runs", str(runs), "--threads", "2"
    report = midge.json(*words)
    assert (report["runs"], report["threads"]) == (runs, 2)
    times = report["latency_ms"]
    assert 0 < times["min"] <= times["median"] <= times["p90"] <= times["max"]
    assert times["min"] <= times["mean"] <= times["max"]

    layers = report["layers"]
    assert [(layer["node"], layer["operator"], layer["shape"]) for layer in layers] == [
        (0, "CONV_2D", [1, 7, 7, 16]),
        (1, "CONV_2D", [1, 3, 3, 32]),
        (2, "FULLY_CONNECTED", [1, 10]),
        (3, "SOFTMAX", [1, 10]),
    ]
    assert sum(layer["share"] for layer in layers) == pytest.approx(1)
    text = midge.text(*words)
    assert all(f" {layer['kernel']} " in text for layer in layers)


def test_bench_chooses_how_many_runs(midge, digits):
    report = midge.json("bench", digits / "digits.tflite", "--backends", "reference")
    assert report["runs"] >= 5
    assert {layer["backend"] for layer in report["layers"]} == {"reference"}
