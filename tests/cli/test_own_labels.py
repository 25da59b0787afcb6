"""The labels in the archive that ends a model's file."""

import io
import json
import zipfile
from pathlib import Path

import pytest

from rig.metadata import about

NAMES = {"names.txt": "ant\nbee\ncat\n"}


def best_label(midge, *words):
    return midge.json("run", *words)["outputs"][0]["top"][0]["label"]


def test_labels_come_from_the_model_unless_given(midge, identity, save_array):
    scores = save_array([[1, 3, 2]], "f4")
    model = identity("float32", (1, 3), outputs=[about(labels="names.txt")], files=NAMES)
    assert best_label(midge, model, scores) == "bee"
    assert "named by the model's names.txt" in midge.text("run", model, scores)
    Path("mine.txt").write_text("a\nb\nc")
    assert best_label(midge, model, scores, "--labels", "mine.txt") == "b"
    assert midge.json("run", model, scores, "--values")["outputs"][0]["values"] == [1, 3, 2]
    model = identity("float32", (1, 3), files={"readme.txt": "", "LabelMap.txt": "x\ny\nz"})
    assert best_label(midge, model, scores) == "y"
    exported = json.dumps({"task": "classify", "names": {2: "c", 0: "a", 1: "café"}})
    model = identity("float32", (1, 3), files={"metadata.json": exported})
    assert best_label(midge, model, scores) == "café"


def test_a_model_runs_without_the_labels_that_it_names(midge, identity, save_array):
    model = identity("float32", (1, 3), outputs=[about(labels="absent.txt")], files=NAMES)
    result = midge.start("run", model, save_array([[1, 3, 2]], "f4"))
    assert (result.returncode, result.stdout.splitlines()[-1]) == (0, "  [1, 3, 2]")
    assert "cannot extract absent.txt" in result.stderr


@pytest.mark.parametrize("is_zip64", [False, True])
@pytest.mark.parametrize("outputs", [[], [about(labels="labels.txt")]])
def test_an_archive_that_was_joined_to_the_model(
    midge, identity, save_array, monkeypatch, outputs, is_zip64
):
    model = identity("float32", (1, 3), outputs=outputs)
    if is_zip64:
        monkeypatch.setattr(zipfile, "ZIP_FILECOUNT_LIMIT", 0)
    with zipfile.ZipFile(stream := io.BytesIO(), "w") as archive:
        archive.writestr("labels.txt", "ant\nbee\ncat\n")
        archive.comment = b"Made by zip"
    assert (b"PK\6\7" in stream.getvalue()) == is_zip64
    model.write_bytes(model.read_bytes() + stream.getvalue())
    report = midge.json("run", model, save_array([[1, 3, 2]], "f4"))
    assert report["outputs"][0]["top"][0]["label"] == "bee"


def names_of(midge, model, scores):
    top = midge.json("run", model, scores)["outputs"][0]["top"]
    return [entry["label"] for entry in sorted(top, key=lambda entry: entry["index"])]


@pytest.mark.parametrize("outputs", [[], [about(labels="labels.txt")]])
@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("person\n\ncar\ndog\n", ["person", None, "car", "dog"]),
        ("\r\nperson\r\ncar\r\ndog\r\n\r\n", [None, "person", "car", "dog"]),
        ("person\ncar\ndog\n\n", ["person", "car", "dog", None]),
        ("2 euro\n1 dollar\n3 yen\n4 won", ["2 euro", "1 dollar", "3 yen", "4 won"]),
        ("name\n# of items\nb\nc", ["name", "# of items", "b", "c"]),
        # Ultralytics has written its settings here, as Python prints them.
        ("{'stride': 32, 'names': {0: 'a', 1: 'b', 2: 'c', 3: \"d's\"}}", ["a", "b", "c", "d's"]),
    ],
)
def test_line_n_is_class_n(midge, identity, save_array, outputs, text, names):
    model = identity("float32", (1, 4), outputs=outputs, files={"labels.txt": text})
    assert names_of(midge, model, save_array([[1, 2, 3, 4]], "f4")) == names


def test_a_detector_counts_blank_lines_too(midge, detector):
    outputs = [about(), about(), about(), about(labels="l.txt")]
    words = detector([0, 0, 1, 1], outputs=outputs, files={"l.txt": "person\n\ncar\ndog\n"})
    assert midge.json(*words)["detections"][0]["label"] == "car"


@pytest.mark.parametrize(
    "files",
    [
        {"metadata.json": '{"names": {"2": "cat", "0": "ant"}}'},
        {"metadata.json": '\ufeff{"names": ["ant", "", "cat"]}'},
        {"__MACOSX/._labels.txt": "\0\5", "labels.txt": "0 ant\n2 cat\n"},
        {"labels.csv": "name,id\ncat,2\nant,0\n"},
    ],
)
def test_an_archive_without_metadata(midge, identity, save_array, files):
    model = identity("float32", (1, 3), files=files)
    assert names_of(midge, model, save_array([[1, 2, 3]], "f4")) == ["ant", None, "cat"]


def test_labels_that_do_not_fit_are_reported_once(midge, identity, save_array):
    model = identity("float32", (1, 2), outputs=[about(labels="names.txt")], files=NAMES)
    result = midge.start("run", model, *[save_array([[1, 3]], "f4")] * 2)
    assert (result.returncode, result.stdout.splitlines()[-1]) == (0, "  [1, 3]")
    assert result.stderr.count("names.txt has 3 labels, but the model scores 2 classes") == 1
