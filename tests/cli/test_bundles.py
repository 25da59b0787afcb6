"""MediaPipe's .task bundles."""

import io
import zipfile
from pathlib import Path

import numpy as np
import pytest

from rig import Node, Tensor, serialize
from rig.containers import task
from rig.metadata import annotate
from rig.toy_language_model import Toy

MODELS = ["b.task/first.tflite", "b.task/inner.task/abs.tflite"]


def unary(operator):
    return Node(operator, [Tensor("float32", (1, 2))], [Tensor("float32")])


def bundle(entries):
    """As MediaPipe writes one: up to four zeros before each header align the data."""
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for name, content in entries.items():
            archive.start_dir += 4 - (archive.start_dir + 30 + len(name)) % 4
            archive.writestr(name, content)
    return stream.getvalue()


@pytest.fixture(autouse=True)
def files(midge):
    first = annotate(unary("NEG"), None, {"labels.txt": "cat\ndog"})
    inner = bundle({"abs.tflite": serialize(unary("ABS"))})
    entries = {"first.tflite": first, "geometry.binarypb": b"other", "inner.task": inner}
    Path("b.task").write_bytes(bundle(entries))
    Path("first.tflite").write_bytes(first)
    Path("set/dog").mkdir(parents=True)
    np.save("set/dog/x.npy", np.float32([[3, -2]]))


def test_info_lists_the_models(midge):
    assert Path("b.task").read_bytes().startswith(b"\0\0PK")
    models = midge.json("info", "b.task")["models"]
    assert [model["model"] for model in models] == MODELS
    assert models[0]["file_bytes"] == Path("first.tflite").stat().st_size
    assert all(f"  {path}\n" in midge.text("info", "b.task") for path in MODELS)


@pytest.mark.parametrize(
    "words",
    [
        "run set/dog/x.npy",
        "evaluate set",
        "info --rewrites",
        "bench --runs=1",
        "report --runs=1 -o page.html",
        "compare",
        "compile -o firmware",
    ],
)
def test_every_command_lists_the_models_and_takes_one(midge, words):
    command, *rest = words.split()
    assert midge.error(command, "b.task", *rest, status=2).endswith(
        f"b.task is a bundle: choose one of {', '.join(MODELS)}"
    )
    midge.text(command, MODELS[0], *rest)


def test_each_path_gives_its_own_model_and_labels(midge):
    report = midge.json("evaluate", MODELS[0], "set", "--against", MODELS[1])
    assert (report["correct"], report["against"]["correct"]) == (1, 0)
    assert midge.text("run", MODELS[0], "set") == midge.text("run", "first.tflite", "set")


def test_a_bundle_that_was_zipped_again(midge):
    entries = {"a/é\x9b.TFLITE": Path("first.tflite").read_bytes()}
    Path("b.zip").write_bytes(task(entries, zipfile.ZIP_DEFLATED))
    assert "  b.zip/a/é?.TFLITE\n" in midge.text("info", "b.zip")
    assert midge.json("info", "b.zip/a/é\x9b.TFLITE")["operators"][0]["name"] == "NEG"


def test_a_padded_language_model_is_not_a_bundle(midge):
    Path("lm.task").write_bytes(
        bytes(4) + task({"TF_LITE_PREFILL_DECODE": serialize(Toy().model())})
    )
    assert midge.json("info", "lm.task")["format"] == "task"


def test_a_bundle_is_never_replaced(midge):
    assert "a file that is read" in midge.error("report", MODELS[0], "-o", "b.task", status=2)
    assert "an archive" in midge.error("report", "first.tflite", "-o", "b.task", status=2)


def test_wrong_names_and_bad_bundles(midge):
    assert f"choose one of {MODELS[0]}" in midge.error("info", "b.task/other.tflite", status=2)
    assert "Not a directory" in midge.error("info", "first.tflite/first.tflite")

    whole = Path("b.task").read_bytes()
    deep = whole
    for _ in range(3):
        deep = bundle({"deeper.task": deep})
    for content, message in [
        (whole[:-30], "b.task: the zip archive is cut short"),
        (whole.replace(b"TFL3", b"TFL4", 1), "b.task: first.tflite is damaged"),
        (bundle({"first.tflite": b"not a model"}), "b.task/first.tflite: "),
        (bundle({"notes.txt": b"a"}), "holds no .tflite model"),
        (bundle({f"{i}.tflite": b"" for i in range(257)}), "limited to 256 models"),
        (deep, "only 4 deep"),
    ]:
        Path("b.task").write_bytes(content)
        assert message in midge.error("info", MODELS[0])
