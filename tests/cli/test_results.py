"""Boxes, masks and drawings."""

import random
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from rig import Node, Tensor
from rig.metadata import about, annotate, pack_metadata

NAMES = {"names.txt": "ant\nbee\ncat\n"}
GREY = (90, 90, 90)


def test_damaged_metadata_never_stops_a_model(midge):
    shape = (1, 1, 1, 3)
    node = Node("NEG", [Tensor("float32", shape)], [Tensor("float32", shape)])
    whole = pack_metadata(
        [about("in", scaling=([1], [2]), audio=(8000, 1))],
        [about("out", labels="names.txt", threshold=0.5, box=([1, 0, 3, 2], 1, 0))],
    )
    Image.new("RGB", (1, 1)).save("x.png")
    draw = random.Random(0)
    complaints = ""
    for _ in range(60):
        damaged = bytearray(whole)
        damaged[draw.randrange(len(whole))] = draw.choice([0, 1, 4, 127, 255])
        Path("m.tflite").write_bytes(annotate(node, bytes(damaged), NAMES))
        result = midge.start("run", "m.tflite", "x.png")
        assert result.returncode == 0, result.stderr
        complaints += result.stderr
    assert "going on without metadata" in complaints


def test_boxes_by_the_names_of_outputs(midge, detector):
    words = detector([0.5, 0.25, 1.5, 0.75])
    box = {"label": None, "box": [0.25, 0.5, 0.75, 1], "box_pixels": [50, 50, 150, 100]}
    assert midge.json(*words)["detections"] == [
        {"index": 2, "score": 0.75, **box},
        {"index": 7, "score": 0.625, **box},
    ]
    assert "0.7500  class 2  x 50 to 150, y 50 to 100" in midge.text(*words)
    assert len(midge.json(*words, "--threshold", "0")["detections"]) == 3
    assert len(midge.json(*words, "--top", "1")["detections"]) == 1
    assert "nothing reaches --threshold 0.9" in midge.text(*words, "--threshold", "0.9")
    assert midge.text(*words, "--csv").splitlines()[1] == '"x.png",,,1,0,2,,0.75,0.25,0.5,0.75,1'


@pytest.mark.parametrize(
    ("box", "form"),
    [
        ([0.25, 0.75, 0.5, 1], ([0, 2, 1, 3], 1, 0)),
        ([0.25, 0.5, 0.5, 0.5], ([], 2, 0)),
        ([8, 6, 8, 4], ([], 3, 1)),
    ],
)
def test_boxes_as_metadata_describes_them(midge, detector, box, form):
    outputs = [
        about("score", threshold=0.7),
        about(box=form),
        about("number of detections"),
        about("category", labels="names.txt"),
    ]
    (found,) = midge.json(*detector(box, "abcd", outputs=outputs, files=NAMES))["detections"]
    assert (found["label"], found["box_pixels"]) == ("cat", [50, 50, 150, 100])


def test_drawing_boxes(midge, detector):
    Path("labels.txt").write_text("a\nb\ncafé" + "W" * 200)
    words = detector([0.5, 0.25, 1, 0.75])
    midge.text(*words, "--draw", "out.png", "--top", "1", "--labels", "labels.txt")
    drawing = np.asarray(Image.open("out.png"))
    changed = (drawing != GREY).any(axis=2)
    assert np.flatnonzero(changed[75]).tolist() == [50, 51, 148, 149]
    assert changed[99, 50:150].all()
    assert not changed[:30].any()
    assert (drawing[38:50] == 0).all(axis=2).any(), "the tag has lettering"


@pytest.mark.parametrize("shape", [(1, 100, 100, 3), (1, 3, 100, 100)])
def test_a_mask_has_the_best_class_of_each_pixel(midge, identity, shape):
    pixels = np.full((100, 100, 3), (200, 0, 0), np.uint8)
    pixels[50:, 50:] = 0, 0, 200
    Image.fromarray(pixels).save("x.png")
    model = identity("float32", shape, outputs=[about(labels="names.txt")], files=NAMES)
    assert midge.json("run", model, "x.png", "--draw", "out.png")["outputs"][0]["segments"] == [
        {"index": 0, "label": "ant", "share": 0.75},
        {"index": 2, "label": "cat", "share": 0.25},
    ]
    changed = (np.asarray(Image.open("out.png")) != pixels).any(axis=2)
    np.testing.assert_array_equal(changed[20:], pixels[20:, :, 2] > 0)


@pytest.mark.parametrize(("dtype", "index"), [("float32", 1), ("int32", 255)])
def test_a_mask_with_one_channel(midge, identity, dtype, index):
    Image.fromarray(np.uint8([[0, 0], [0, 255]])).save("x.png")
    report = midge.json("run", identity(dtype, (1, 2, 2, 1)), "x.png", "--draw", "out.png")
    assert report["outputs"][0]["segments"][1] == {"index": index, "label": None, "share": 0.25}


def test_drawings_that_cannot_be_made(midge, digits, detector):
    words = "run", digits / "digits.tflite", digits / "three.png"
    assert "nothing to draw" in midge.error(*words, "--draw", "out.png")
    words = detector([0, 0, 1, 1])
    assert "cannot write no/out.png: No such" in midge.error(*words, "--draw", "no/out.png")
    assert "not a regular file" in midge.error(*words, "--draw", ".")


def test_the_cat_is_found(midge, corpus):
    model = corpus / "models/ssd_mobilenet_v1_coco_uint8.tflite"
    best = midge.json("run", model, corpus / "inputs/cat.bmp")["detections"][0]
    assert best["label"] == "cat"
    assert best["box"] == pytest.approx([0.09, 0.13, 0.71, 0.98], abs=0.02)


def test_a_detectors_labels_must_match_its_classes(midge, corpus):
    words = "run", corpus / "models/ssd_mobilenet_v1_coco_uint8.tflite", corpus / "inputs/cat.bmp"
    labels = corpus / "inputs/coco_ssd_labels.txt"
    assert midge.json(*words, "--labels", labels)["detections"][0]["label"] == "cat"
    Path("more.txt").write_text("???\n" + labels.read_text())
    complaint = midge.error(*words, "--labels", "more.txt")
    assert "91 labels, but the model scores 90 classes: its first line" in complaint


def test_the_bird_is_found(midge, corpus):
    model = corpus / "models/deeplabv3_257_f32.tflite"
    report = midge.json("run", model, corpus / "inputs/bird_segmentation.bmp")
    _, bird = report["outputs"][0]["segments"]
    assert (bird["label"], bird["share"]) == ("bird", pytest.approx(0.208, abs=0.01))
