"""What `info` shows of a model's metadata."""

from pathlib import Path

from rig import Node, Tensor
from rig.metadata import about, annotate, pack_metadata

NEGATION = Node("NEG", [Tensor("float32", (1, 2), name="x")], [Tensor("float32", name="y")])


def test_everything_is_shown_and_stays_text(midge):
    sound = about("clip", description="A\nsound", audio=(8000, 2), scaling=([1, 2.5], [3, 4]))
    texts = "Birds\x1b[2J", "Tells them apart.", "v2", "A. Author", "MIT"
    metadata = pack_metadata([sound], [about(labels="\x1b.txt")], *texts)
    Path("model").write_bytes(annotate(NEGATION, metadata, {"a.txt": "a\nb\n", "é": ""}))
    assert (
        "\nname         Birds?[2J\n"
        "description  Tells them apart.\n"
        "version      v2\n"
        "author       A. Author\n"
        "licence      MIT\n"
        "\ninput 0  x  float32 [1, 2]\n"
        "  clip: A?sound\n"
        "  normalised with mean 1,2.5 std 3,4\n"
        "  sampled at 8000 Hz\n"
        "  2 channels of sound\n"
        "output 0  y  float32 [1, 2]\n"
        "  labels are in ?.txt\n"
        "\npacked files, in bytes\n"
        "           4  a.txt\n"
        "           0  é\n"
    ) in midge.text("info", "model")

    report = midge.json("info", "model")
    keys = "name", "description", "version", "author", "license"
    assert report["metadata"] == dict(zip(keys, texts, strict=True))
    assert report["inputs"][0]["metadata"] == {
        "name": "clip",
        "description": "A\nsound",
        "mean": [1, 2.5],
        "std": [3, 4],
        "sample_rate": 8000,
        "channels": 2,
        "labels_file": None,
    }
    assert report["outputs"][0]["metadata"]["labels_file"] == "\x1b.txt"
    assert [file["bytes"] for file in report["files"]] == [4, 0]


def test_a_model_without_metadata_or_with_damaged_metadata(midge):
    for metadata, warning in (None, ""), (b"\xff\xff\xff\xffM001", "going on without metadata"):
        Path("model").write_bytes(annotate(NEGATION, metadata, {}))
        result = midge.start("info", "model")
        assert (result.returncode, bool(result.stderr)) == (0, bool(warning))
        assert warning in result.stderr
        assert " bytes\n\ninput 0  x  float32 [1, 2]\noutput 0  y" in result.stdout
        assert "packed files" not in result.stdout


def test_a_published_model(midge, corpus):
    report = midge.json("info", corpus / "models/mobilenet_v1_025_224_f32.tflite")
    assert report["metadata"]["author"] == "TensorFlow"
    assert "Apache License" in report["metadata"]["license"]
    assert report["inputs"][0]["metadata"]["mean"] == [127.5]
    assert [file["name"] for file in report["files"]] == ["labels.txt"]
