import pickle

import pytest

import midge
from rig import Node, Tensor, serialize
from rig.metadata import about, annotate, pack_metadata

NEGATION = Node("NEG", [Tensor("float32", (1, 3))], [Tensor("float32")])
NAMING = pack_metadata([], [about(labels="names")])


def test_metadata():
    sound = about("clip", description="Sound", audio=(8000, 2), scaling=([1, 2.5], [3, 4]))
    metadata = pack_metadata([sound], [about(labels="names")], "Birds", "Tells", "v2", "Me", "MIT")
    model = midge.Model(annotate(NEGATION, metadata, {"names": "a\nb\nc\n"}))
    expected = midge.Metadata(
        name="Birds",
        description="Tells",
        version="v2",
        author="Me",
        license="MIT",
        inputs=(midge.TensorMetadata("clip", "Sound", (1, 2.5), (3, 4), 8000, 2, None),),
        outputs=(midge.TensorMetadata(*[None] * 6, labels_file="names"),),
        files={"names": b"a\nb\nc\n"},
    )
    assert model.metadata == pickle.loads(pickle.dumps(model)).metadata == expected


def test_a_model_without_any():
    model = midge.Model(serialize(NEGATION))
    nothing = (midge.TensorMetadata(*[None] * 7),)
    assert model.metadata == midge.Metadata(*[None] * 5, nothing, nothing, {})
    assert model.labels == []


@pytest.mark.parametrize(
    ("metadata", "files", "labels"),
    [
        (NAMING, {"labels.txt": "x", "names": "0 a\n\nc\n\n"}, ["0 a", "", "c"]),
        (NAMING, {"names": "\ufeffé \r\nb\u2028c\rd"}, ["é", "b\u2028c", "d"]),
        (NAMING, {"names": "é\r\nb".encode("utf-16")}, ["é", "b"]),
        (None, {"__MACOSX/._labels.txt": "x", "Labels.txt": "0 a\n1 b c\n"}, ["a", "b c"]),
        (None, {"labels.txt": "1 dollar\n2 dollars"}, ["1 dollar", "2 dollars"]),
        (None, {"metadata.json": '{"names": {"1": "b", "0": "a"}}'}, ["a", "b"]),
        (None, {"temp_meta.txt": "{'names': {0: 'a', 1: 'b'}}"}, ["a", "b"]),
        (None, {"metadata.json": "{}"}, []),
    ],
)
def test_labels(metadata, files, labels):
    assert midge.Model(annotate(NEGATION, metadata, files)).labels == labels


@pytest.mark.parametrize(
    ("file", "message"),
    [
        (annotate(NEGATION, b"\xff\xff\xff\xffM001", {}), "TFLITE_METADATA is damaged"),
        (annotate(NEGATION, NAMING, {}), "'names', which is not packed"),
        (annotate(NEGATION, NAMING, {"names": b"\xe9"}), "labels in 'names'"),
        (annotate(NEGATION, None, {"temp_meta.txt": "exit()"}), "labels in 'temp_meta.txt'"),
        (
            annotate(NEGATION, None, {"a": "b"}).replace(b"PK\3\4", b"PK\0\0"),
            "files that are packed",
        ),
    ],
    ids=["metadata", "missing", "encoding", "code", "archive"],
)
def test_damage_is_reported_and_the_model_still_runs(file, message):
    model = midge.Model(file)
    with pytest.raises(ValueError, match=message):
        _ = model.labels
    assert model([[1, 2, 3]]).tolist() == [[-1, -2, -3]]


def test_a_published_model(corpus):
    model = midge.Model(corpus / "models/mobilenet_v1_025_224_f32.tflite")
    assert (len(model.labels), model.labels[1]) == (1001, "tench")
    assert model.metadata.inputs[0].std == (127.5,)
