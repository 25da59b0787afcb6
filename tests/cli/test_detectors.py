"""Detectors that leave decoding to their caller, on made-up outputs and on real models."""

import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from rig import Node, Tensor, constant

SIDE = 64  # Of the input. The 200 x 100 image covers 64 x 32 of it.
CELLS = 8 * 8 + 4 * 4 + 2 * 2  # At strides of 8, 16 and 32.
NAMES = {0: "cat", 1: "dog", 2: "hen"}

# One object, in pixels of the input and in fractions of an image that lies in the input's centre.
CENTER = np.array([24.0, 28.0, 16.0, 8.0])
EDGES = np.array([16.0, 24.0, 32.0, 32.0])
BOX = [0.25, 0.25, 0.5, 0.5]


def description(task="detect", **more):
    facts = {"author": "Ultralytics", "task": task, "names": NAMES, **more}
    return {"metadata.json": json.dumps(facts)}


@pytest.fixture
def run(midge, save_model):
    """Saves a model with fixed outputs, and gives the words that run it on an image."""

    def save(*outputs, shape=(1, SIDE, SIDE, 3), **extras):
        Image.new("RGB", (200, 100), (30, 60, 90)).save("x.png")
        image = Tensor("float32", shape)
        nodes = []
        for values in outputs:
            nothing = Tensor("float32")
            nodes += [
                Node(
                    "REDUCE_MAX",
                    [image, constant(np.arange(4), "int32")],
                    [peak := Tensor("float32")],
                ),
                Node("ZEROS_LIKE", [peak], [nothing]),
                Node(
                    "ADD",
                    [constant(values[None], "float32"), nothing],
                    [Tensor("float32", (1, *values.shape))],
                ),
            ]
        return "run", save_model(nodes, **extras), "x.png"

    return save


def table(rows, *objects):
    """Puts the objects in rows 5, 6 and so on of a table of zeros."""
    values = np.zeros((rows, len(objects[0])))
    values[5 : 5 + len(objects)] = objects
    return values


def found(midge, *words):
    return midge.json(*words)["detections"]


def summary(detections):
    return [(one["index"], round(one["score"], 3)) for one in detections]


@pytest.mark.parametrize("shape", [(1, SIDE, SIDE, 3), (1, 3, SIDE, SIDE)])
@pytest.mark.parametrize("unit", [1, SIDE], ids=["pixels", "fractions"])
@pytest.mark.parametrize("is_transposed", [False, True])
def test_yolov8(midge, run, shape, unit, is_transposed):
    values = table(CELLS, [*CENTER / unit, 0.1, 0.9, 0.2])
    words = run(values.T if is_transposed else values, shape=shape, files=description())
    report = midge.json(*words)
    (dog,) = report["detections"]
    assert (report["decoded_as"], dog["label"]) == ("yolov8", "dog")
    assert (dog["score"], dog["box"]) == (pytest.approx(0.9), pytest.approx(BOX))
    assert dog["box_pixels"] == [50, 25, 100, 50]
    assert "decoded as yolov8, by the model's metadata" in midge.text(*words)


def test_suppression_is_within_a_class_and_past_the_overlap(midge, run):
    def shifted(by, *scores):
        return [*(CENTER + np.array([by, 0, 0, 0])), *scores]

    # Shifts of 2 and 3 leave overlaps of 0.78 and 0.68.
    objects = [shifted(2, 0.8, 0), shifted(0, 0.9, 0), shifted(3, 0.7, 0), shifted(0, 0, 0.6)]
    words = (*run(table(CELLS, *objects, shifted(30, 0.2, 0)).T), "--decode", "yolo11")
    assert summary(found(midge, *words)) == [(0, 0.9), (0, 0.7), (1, 0.6)]
    assert summary(found(midge, *words, "--top", "2")) == [(0, 0.9), (0, 0.7)]
    assert summary(found(midge, *words, "--threshold", "0.1"))[-1] == (0, 0.2)


def test_yolov5_multiplies_by_objectness(midge, run):
    values = table(3 * CELLS, [*CENTER / SIDE, 0.5, 0, 0, 0.8], [0.1, 0.5, 0.1, 0.1, 0.2, 1, 0, 0])
    files = {"meta.txt": repr({"stride": 32, "names": NAMES})}
    (hen,) = found(midge, *run(values, title="model", files=files))
    assert (hen["label"], hen["score"]) == ("hen", pytest.approx(0.4))
    assert hen["box"] == pytest.approx(BOX)


@pytest.mark.parametrize("unit", [1, SIDE], ids=["pixels", "fractions"])
def test_an_end_to_end_model_is_not_suppressed(midge, run, unit):
    objects = [[*EDGES / unit, score, number] for score, number in [(0.5, 2), (0.9, 2), (1, -1)]]
    detections = found(midge, *run(table(300, *objects), files=description()))
    assert summary(detections) == [(2, 0.9), (2, 0.5)]
    assert detections[0]["box"] == pytest.approx(BOX)


def test_an_end_to_end_model_with_a_row_for_each_cell(midge, run):
    title = "Ultralytics YOLO26n model trained on UA-DETRAC.yaml"
    files = description(names={0: "car", 1: "bus"}, description=title)
    values = table(CELLS, [*EDGES, 0.9, 0], [*EDGES, 0.001, 1])
    assert summary(found(midge, *run(values, files=files))) == [(0, 0.9)]


def test_yolox_is_relative_to_its_cells(midge, run):
    values = np.zeros((CELLS, 7))
    values[64 + 1 * 4 + 2] = [0.5, 0.25, np.log(1), np.log(0.5), 0.9, 0, 1]  # Stride 16, at 2, 1.
    (one,) = found(midge, *run(values), "--decode", "yolox")
    assert summary([one]) == [(1, 0.9)]
    assert one["box"] == pytest.approx([32 / 64, 16 / 32, 48 / 64, 24 / 32])


@pytest.mark.parametrize(
    ("title", "points", "rows", "row", "center"),
    [
        ("Short Range Face Detection", 6, 64 * 2 + 16 * 6, 2 * (3 * 8 + 2), (20, 28)),
        ("Full Range Face Detection", 6, 256, 7 * 16 + 5, (22, 30)),
        ("Multi Hand Detection", 7, 64 * 2 + 16 * 6, 128 + 6 * (1 * 4 + 2) + 3, (40, 24)),
    ],
)
def test_mediapipe_is_relative_to_its_anchors(midge, run, title, points, rows, row, center):
    values, logits = np.zeros((rows, 4 + 2 * points)), np.full((rows, 1), -9.0)
    values[row] = [*(CENTER - (*center, 0, 0)), *[32 - center[0], 40 - center[1]] * points]
    logits[row] = np.log(4)
    (one,) = found(midge, *run(logits, values, title=title))
    assert (one["score"], one["box"]) == (pytest.approx(0.8), pytest.approx(BOX))
    assert one["points"] == [{"x": 0.5, "y": 0.75, "score": 1}] * points


def test_mediapipe_blends_overlapping_boxes(midge, run):
    values, logits = np.zeros((224, 16)), np.full((224, 1), -9.0)
    row = 2 * (3 * 8 + 2)  # Two anchors at 20, 28.
    values[row : row + 2] = [[4, 0, 16, 8, *[0] * 12], [9, 0, 16, 8, *[5, 0] * 6]]
    logits[row : row + 2, 0] = np.log([0.9 / 0.1, 0.6 / 0.4])
    (one,) = found(midge, *run(values, logits), "--decode", "mediapipe-face")
    assert one["score"] == pytest.approx(0.9)
    assert one["box"] == pytest.approx([18 / 64, 0.25, 34 / 64, 0.5])
    assert one["points"][0]["x"] == pytest.approx(22 / 64)


@pytest.mark.parametrize("unit", [1, SIDE], ids=["pixels", "fractions"])
def test_key_points(midge, run, unit):
    points = [48 / unit, 32 / unit, 0.9, 16 / unit, 40 / unit, 0.1]
    values = table(CELLS, [*CENTER / SIDE, 0.9, *points]).T
    files = description("pose", names={0: "person"}, kpt_shape=[2, 3])
    for extras, options in [({"files": files}, ()), ({}, ("--decode", "yolo-pose"))]:
        words = (*run(values, **extras), *options)
        (one,) = found(midge, *words)
        assert [list(point.values()) for point in one["points"]] == [
            pytest.approx([0.75, 0.5, 0.9]),
            pytest.approx([0.25, 0.75, 0.1]),
        ]
    assert "points 150,50 -\n" in midge.text(*words, "--draw", "drawn.png")
    drawn = Image.open("drawn.png")
    assert drawn.getpixel((150, 50)) != drawn.getpixel((50, 75)) == (30, 60, 90)


@pytest.mark.parametrize("has_channels_first", [False, True])
def test_a_mask_is_cut_to_its_box(midge, run, has_channels_first):
    prototypes = np.ones((16, 16, 2))
    prototypes[:, 6:, 1] = -3  # With equal weights, the sum is positive left of x = 24.
    values = table(CELLS, [*CENTER / SIDE, 0, 0.9, 0, 1, 1]).T
    shape = (1, SIDE, SIDE, 3)
    if has_channels_first:
        prototypes, shape = prototypes.transpose(2, 0, 1), (1, 3, SIDE, SIDE)
    words = run(prototypes, values, shape=shape, files=description("segment"))
    (dog,) = found(midge, *words, "--draw", "drawn.png")
    assert dog["share"] == pytest.approx(0.125 * 0.25)
    drawn = Image.open("drawn.png")
    is_plain = [drawn.getpixel(at) == (30, 60, 90) for at in [(65, 40), (85, 40), (40, 40)]]
    assert is_plain == [False, True, True]


@pytest.mark.parametrize(
    ("family", "columns", "top", "color", "border"),
    [
        ("yolov8", 7, 16, np.array([30, 60, 90]) / 255, 114 / 255),
        ("yolox", 7, 0, [90, 60, 30], 114),
    ],
)
def test_the_image_is_letterboxed(midge, save_model, family, columns, top, color, border):
    """The model's table is the left edge of its input, and then padding."""
    pixels = np.full((128, 256, 3), 255, np.uint8)
    pixels[1::4, 1:3] = (20, 50, 80)  # Without smoothing, only the centre of each 4 x 4 counts.
    pixels[2::4, 1:3] = (40, 70, 100)
    Image.fromarray(pixels).save("x.png")
    image, edge, rows = Tensor("float32", (1, SIDE, SIDE, 3)), Tensor("float32"), Tensor("float32")
    padding = constant([[0, 0], [0, CELLS - SIDE], [0, columns - 3]], "int32")
    nodes = [
        Node(
            "SLICE", [image, constant([0] * 4, "int32"), constant([1, SIDE, 1, 3], "int32")], [edge]
        ),
        Node("RESHAPE", [edge, constant([1, SIDE, 3], "int32")], [rows]),
        Node("PAD", [rows, padding], [Tensor("float32", (1, CELLS, columns))]),
    ]
    midge.text("run", save_model(nodes), "x.png", "--decode", family, "-o", "out")
    expected = np.full((SIDE, 3), border, float)
    expected[top : top + 32] = color
    np.testing.assert_allclose(np.load(next(Path("out").iterdir()))[0, :SIDE, :3], expected, 1e-6)


def test_values_that_are_not_numbers_are_left_out(midge, run):
    objects = [[np.nan, 9, 9, 9, 0.9], [np.inf, 9, 9, 9, 0.9], [*CENTER, np.nan], [*CENTER, 0.5]]
    words = run(table(CELLS, *objects).T)
    assert summary(found(midge, *words, "--decode", "yolov8")) == [(0, 0.5)]


def test_a_family_is_never_guessed(midge, run):
    values = table(CELLS, [*CENTER, 0.1, 0.9, 0.2])
    assert "its shapes fit --decode yolox\n" in midge.text(*run(values))
    words = run(values.T)
    fitting = "yolov8, yolo11, yolo26"
    assert "detections" not in midge.json(*words)
    assert f"its shapes fit --decode {fitting}\n" in midge.text(*words)
    assert f"their shapes fit --decode {fitting}" in midge.error(*words, "--draw", "drawn.png")
    assert f"they fit {fitting}" in midge.error(*words, "--decode", "yolov5")
    assert "mediapipe-palm" in midge.error(*words, "--decode", "yolo99", status=2)


@pytest.mark.parametrize(
    "files",
    [
        description("obb"),
        description(description="Ultralytics RT-DETR-l model"),
        description(names={0: "cat"}),
    ],
)
def test_metadata_that_does_not_fit_decodes_nothing(midge, run, files):
    assert "detections" not in midge.json(*run(table(CELLS, [*CENTER, 0, 1, 0]), files=files))


@pytest.mark.parametrize(
    ("name", "family"),
    [("yolov8n", "yolov8"), ("yolo11n_seg", "yolo11"), ("yolo26n", "yolo26")],
)
def test_real_yolo_models_find_the_person(midge, corpus, name, family):
    model = corpus.parent / f"recent/{name}_hybrid.tflite"
    report = midge.json("run", model, corpus / "inputs/grace_hopper.bmp")
    assert (report["decoded_as"], report["detections"][0]["label"]) == (family, "person")


@pytest.mark.parametrize(
    ("name", "score", "box"),
    [
        ("yolov8n", 0.942, [0.091, 0.108, 0.711, 0.985]),
        ("yolo26n", 0.927, [0.094, 0.114, 0.712, 0.989]),
        ("yolo11n_seg", 0.881, [0.098, 0.11, 0.71, 0.985]),
    ],
)
def test_real_yolo_models_agree_with_ultralytics(midge, corpus, name, score, box):
    """The figures are from Ultralytics 8.4. LiteRT miscomputes the segmenter, so Midge ran that."""
    model = corpus.parent / f"recent/{name}_hybrid.tflite"
    best = found(midge, "run", model, corpus / "inputs/cat.bmp")[0]
    assert (best["label"], best["score"]) == ("cat", pytest.approx(score, abs=0.02))
    assert best["box"] == pytest.approx(box, abs=0.01)


@pytest.mark.parametrize("name", ["int8", "16x8", "hybrid"])
def test_real_yolox_finds_the_cat(midge, corpus, name):
    model = corpus / f"models/yolox_nano_{name}.tflite"
    best = found(midge, "run", model, corpus / "inputs/cat.bmp", "--decode", "yolox")[0]
    assert best["index"] == 15
    assert best["box_pixels"] == pytest.approx([44, 45, 360, 333], abs=40)


@pytest.mark.parametrize("name", ["short_f16", "full_sparse"])
def test_real_face_detectors_find_the_face(midge, corpus, name):
    model = corpus / f"models/mp_face_detection_{name}.tflite"
    face = found(midge, "run", model, corpus / "inputs/face.jpg", "--decode", "mediapipe-face")[0]
    assert face["label"] == "face"
    assert face["box_pixels"] == pytest.approx([254, 70, 356, 171], abs=12)
    left, top, right, bottom = face["box"]
    right_eye, left_eye, nose, mouth = face["points"][:4]
    assert left < right_eye["x"] < nose["x"] < left_eye["x"] < right
    assert top < left_eye["y"] < nose["y"] < mouth["y"] < bottom
