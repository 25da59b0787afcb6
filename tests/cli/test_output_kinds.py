"""What an output is taken for when no labels say: a picture, a mask, scores or only numbers."""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from rig import Node, Tensor, constant

SIDE = 32
RANDOM = np.random.default_rng(0)
PHOTO = RANDOM.integers(0, 256, (SIDE, SIDE, 3), np.uint8)
LOGITS = RANDOM.normal(0, 5, (1, SIDE, SIDE, 3))


@pytest.fixture
def gives(save_model):
    """The words that run a model on PHOTO. The model's outputs have these names and values."""

    def words(last="RESHAPE", dtype="float32", **outputs):
        Image.fromarray(PHOTO).save("x.png")
        nodes = []
        for name, values in outputs.items():
            shape = [constant(np.shape(values))] if last == "RESHAPE" else []
            options = {"beta": 1.0} if last == "SOFTMAX" else {}
            output = Tensor(dtype, np.shape(values), name=name)
            nodes.append(Node(last, [constant(values, dtype), *shape], [output], **options))
        image = Tensor("float32", (1, SIDE, SIDE, 3))
        nodes.append(Node("RESHAPE", [image, constant([2, 2, -1])], [Tensor("float32")]))
        return "run", save_model(nodes), "x.png"

    return words


def drawing(midge, *words):
    output = midge.json(*words, "--draw", "out.png")["outputs"][0]
    return output, np.asarray(Image.open("out.png").convert("RGB")).astype(int)


@pytest.mark.parametrize("options", [[], ["--std=1"], ["--mean=120,110,100", "--std=58,57,56"]])
@pytest.mark.parametrize("shape", [(1, SIDE, SIDE, 3), (1, 3, SIDE, SIDE)])
def test_a_picture_on_the_scale_of_the_input(midge, identity, shape, options):
    Image.fromarray(PHOTO).save("x.png")
    output, pixels = drawing(midge, "run", identity("float32", shape), "x.png", *options)
    np.testing.assert_array_equal(pixels, PHOTO)
    assert (output["picture"]["width"], output["picture"]["stretched"]) == (SIDE, False)


@pytest.mark.parametrize(
    ("last", "values", "options"),
    [
        ("RESHAPE", PHOTO, []),
        ("RESHAPE", PHOTO / 255, ["--std=1"]),
        ("RESHAPE", PHOTO.transpose(2, 0, 1), []),
        ("LOGISTIC", np.log((PHOTO + 0.01) / (255.01 - PHOTO)), []),
    ],
)
def test_a_picture_on_a_scale_of_its_own(midge, gives, last, values, options):
    _, pixels = drawing(midge, *gives(last, y=values[None]), *options)
    np.testing.assert_array_equal(pixels, PHOTO)


def test_an_enlarged_picture_on_no_scale_is_made_like_the_photo(midge, gives):
    enlarged = PHOTO.repeat(2, 0).repeat(2, 1)
    output, pixels = drawing(midge, *gives(y=enlarged[None] / 100 - [9, 8, 7]))
    np.testing.assert_array_equal(pixels, enlarged)
    assert output["picture"]["stretched"]


@pytest.mark.parametrize("shape", [(1, SIDE, SIDE, 1), (1, SIDE, SIDE)])
def test_a_map_of_depths_is_a_grey_picture(midge, gives, shape):
    _, pixels = drawing(midge, *gives(y=PHOTO[..., 0].reshape(shape) * 4.0 + 300))
    np.testing.assert_array_equal(pixels, PHOTO[..., [0, 0, 0]])


def test_esrgan_gives_the_photo_enlarged(midge, corpus):
    photo = corpus / "inputs/parrot.jpg"
    model = corpus / "models/esrgan_compressed_hybrid.tflite"
    _, pixels = drawing(midge, "run", model, photo, "--std=1")  # Its metadata has this wrong.
    assert np.abs(pixels - np.asarray(Image.open(photo).resize((1280, 720)))).mean() < 10


def shares(classes):
    return {int(i): np.mean(classes == i) for i in np.unique(classes)}


@pytest.mark.parametrize(
    ("last", "values", "classes"),
    [
        ("RESHAPE", LOGITS, LOGITS.argmax(3)),
        ("SOFTMAX", LOGITS, LOGITS.argmax(3)),
        ("RESHAPE", LOGITS.transpose(0, 3, 1, 2), LOGITS.argmax(3)),
        ("RESHAPE", LOGITS[..., :1], LOGITS[..., 0] > 0),
        ("LOGISTIC", LOGITS[..., :1], LOGITS[..., 0] > 0),
    ],
)
def test_scores_for_each_pixel_are_a_mask(midge, gives, last, values, classes):
    output, _ = drawing(midge, *gives(last, y=values))
    found = {entry["index"]: entry["share"] for entry in output["segments"]}
    assert found == pytest.approx(shares(classes))


@pytest.mark.parametrize(
    "outputs",
    [
        {"y": np.ones((16, 7))},
        {"y": np.ones((10, 57))},
        {"box": np.ones((1, 4))},
        {"face/landmarks": np.ones((1, 136))},
        {"a": np.ones((1, 10, 4)), "b": np.ones((1, 10))},
        {"boxes": np.full((1, 2, 4), 30), "scores": np.ones((1, 2)), "classes": np.ones((1, 2))},
        {"y": PHOTO[None]},
        {"features": np.ones((1, 2, 2, 64))},
        {"a": np.ones((1, 8, 8, 18)), "b": np.ones((1, 4, 4, 18))},
        {"dtype": "int64", "y": [[281, 285, 282]]},
    ],
)
def test_top_makes_no_guess(midge, gives, outputs):
    assert "no output is a row of class scores" in midge.error(*gives(**outputs), "--top", "1")


def test_labels_do_not_make_boxes_into_scores(midge, gives):
    Path("labels.txt").write_text("\n".join("abcdefg"))
    complaint = midge.error(*gives(y=np.ones((16, 7))), "--labels", "labels.txt")
    assert "no output is a row of class scores" in complaint


def test_a_box_layer_does_not_hide_the_scores_after_it(midge, gives):
    report = midge.json(*gives(**{"box_head/softmax": [[0.25, 0.75]]}), "--top", "1")
    assert report["outputs"][0]["top"][0]["index"] == 1


def test_a_classifier_of_landmarks_is_known_by_its_labels(midge, gives):
    Path("labels.txt").write_text("tower\nbridge")
    report = midge.json(*gives(landmark=[[0.25, 0.75]]), "--labels", "labels.txt")
    assert report["outputs"][0]["top"][0]["label"] == "bridge"
