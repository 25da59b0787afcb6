"""No file that the command writes replaces a model or an input."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image


def test_no_output_replaces_a_file_that_is_read(midge, digits):
    model, image = (
        Path(shutil.copy(digits / name, ".")) for name in ("digits.tflite", "three.png")
    )
    for words in [
        ("report", model, "-o", f"./{model}"),
        ("bench", model, "--trace", model.resolve()),
        ("bench", model, image, "--profiling_output_csv_file", image),
        ("run", model, image, "--draw", image),
    ]:
        assert "would replace" in midge.error(*words, status=2)
    assert all(path.read_bytes() == (digits / path).read_bytes() for path in (model, image))


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    "line",
    [
        "run model.tflite out/0_y.npy -o out",
        "run model.tflite photos --draw photos",
        "run model.tflite - --draw a.png",
        "run model.tflite --draw a.jpg a.png",
        "bench --trace other.tflite model.tflite",
        "bench model.tflite --runs=1 --input_layer_value_files=x:x.bin --trace x.bin",
        "report model.tflite -o a.png",
        "report model.tflite -o out/0_y.npy",
    ],
)
def test_files_that_no_option_names_as_inputs(midge, identity, line):
    shape = (1, 4, 4, 3)
    shutil.copy(identity("float32", shape), "other.tflite")
    Path("out").mkdir()
    Path("photos").mkdir()
    np.save("out/0_y.npy", np.ones(shape, np.float32, order="F"))
    np.ones(shape, np.float32).tofile("x.bin")
    for name in "a.png", "a.jpg", "photos/0.png", "photos/0_0_png.png":
        Image.new("RGB", (8, 8), "teal").save(name)
    before = contents()
    with Path("a.png").open() as standard_input:
        result = midge.start(*line.split(), stdin=standard_input)
    assert "would replace" in result.stderr
    assert (result.returncode > 0, contents()) == (True, before)


def test_an_earlier_result_is_replaced(midge, identity):
    words = "run", identity("float32", (1, 4, 4, 3)), "a.png", "--draw", "b.png", "-o", "out"
    for red in 255, 200:
        Image.new("RGB", (4, 4), (red, 0, 0)).save("a.png")
        midge.text(*words)
        assert Image.open("b.png").convert("RGB").getpixel((0, 0)) == (red, 0, 0)


def test_a_pattern_after_draw_leaves_the_first_png_alone(midge, identity):
    model = identity("float32", (1, 4, 4, 3))
    for name in "a.png", "b.png":
        Image.new("RGB", (4, 4), "teal").save(name)
    before = contents()
    assert "would replace an image" in midge.error(
        "run", model, "--draw", "a.png", "b.png", status=2
    )
    assert contents() == before
