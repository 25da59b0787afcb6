from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageOps

from rig import Quantization
from rig.metadata import about

SHAPE = (1, 16, 16, 3)
PIXELS = np.random.default_rng(0).permutation(768).astype(np.uint8).reshape(SHAPE)


@pytest.fixture
def seen(midge):
    """What a model is given for an image."""

    def run(model, image, *options, name="x.png", **how):
        image.save(name, **how)
        midge.text("run", model, name, "-o", "out", *options)
        return np.load("out/0_y.npy")

    return run


@pytest.mark.parametrize(
    ("dtype", "quantization", "options", "expected"),
    [
        ("uint8", None, "", lambda x: x),
        ("uint8", Quantization(2 / 255, 127), "", lambda x: x),
        ("int8", Quantization(1 / 255, -128), "", lambda x: x - 128),
        ("int8", Quantization(0.0187, -14), "", lambda x: x - 128),
        ("int32", None, "", lambda x: x),
        ("float32", None, "", lambda x: x / 127.5 - 1),
        ("float64", None, "", lambda x: x / 127.5 - 1),
        ("float16", None, "--std 256", lambda x: x / 256),
        ("int16", Quantization(1 / 64, 0), "--std 1", lambda x: 64 * x),
        ("float32", None, "--std 255", lambda x: x / 255),
        ("float32", None, "--mean 100", lambda x: x - 100),
        ("float32", None, "--mean 1,2,3 --std 4,5,6", lambda x: (x - [1, 2, 3]) / [4, 5, 6]),
        ("int8", Quantization(0.5, 9), "--mean 99", lambda x: (2 * x - 189).clip(-128, 127)),
    ],
)
def test_normalization(seen, identity, dtype, quantization, options, expected):
    result = seen(
        identity(dtype, SHAPE, quantization), Image.fromarray(PIXELS[0]), *options.split()
    )
    np.testing.assert_allclose(result, expected(PIXELS.astype(float)), atol=1e-5)


def test_the_output_says_what_was_assumed(midge, identity):
    Image.new("RGB", (30, 20)).save("x.png")
    words = "run", identity("float32", SHAPE), "x.png"
    assert "30 x 20 image, assuming --mean 127.5 --std 127.5" in midge.text(*words)
    assert midge.json(*words)["inputs"][0]["image"]["normalization"] == "assumed"
    assert midge.json(*words, "--std", "255")["inputs"][0]["image"] == {
        "width": 30,
        "height": 20,
        "mean": [0],
        "std": [255],
        "normalization": "options",
    }


@pytest.mark.parametrize("size", [(1, 1), (5, 9), (21, 23), (300, 16)])
def test_stretching_is_like_pillows(seen, identity, size):
    image = Image.fromarray(PIXELS[0, :2, :2]).resize(size, Image.Resampling.BILINEAR)
    expected = np.asarray(image.resize((16, 16), Image.Resampling.BICUBIC), float)
    np.testing.assert_allclose(seen(identity("uint8", SHAPE), image)[0], expected, atol=5)


def test_free_axes_take_the_images_size(seen, identity):
    model = identity("uint8", (1, 1, 1, 3), shape_signature=(1, -1, -1, 3))
    np.testing.assert_array_equal(seen(model, Image.fromarray(PIXELS[0, :5])), PIXELS[:, :5])


@pytest.mark.parametrize("shape", [(1, 16, 16), (1, 16, 16, 1), SHAPE])
@pytest.mark.parametrize(("mode", "name"), [("L", "x.png"), ("RGBA", "x.png"), ("RGB", "x.bmp")])
def test_grey_in_any_form(seen, identity, shape, mode, name):
    grey = PIXELS[0, :, :, 0]
    result = seen(identity("uint8", shape), Image.fromarray(grey).convert(mode), name=name)
    assert (result.reshape(16, 16, -1) == grey[..., np.newaxis]).all()


def test_a_bmp_that_starts_at_the_top(midge, identity):
    Image.fromarray(PIXELS[0, ::-1]).save("x.bmp")
    file = bytearray(Path("x.bmp").read_bytes())
    file[22:26] = (-16).to_bytes(4, "little", signed=True)
    Path("x.bmp").write_bytes(file)
    midge.text("run", identity("uint8", SHAPE), "x.bmp", "-o", "out")
    np.testing.assert_array_equal(np.load("out/0_y.npy"), PIXELS)


@pytest.mark.parametrize("name", ["x.png", "x.jpg", "x.bmp"])
def test_an_image_cut_short(midge, identity, name):
    Image.fromarray(PIXELS[0]).save(name)
    Path(name).write_bytes(Path(name).read_bytes()[:-100])
    assert f"{name}: the image is " in midge.error("run", identity("uint8", SHAPE), name)


@pytest.mark.parametrize(
    ("shape", "signature", "axes"),
    [
        ((1, 3, 16, 16), None, (0, 3, 1, 2)),
        ((1, 3, 1, 1), (1, 3, -1, -1), (0, 3, 1, 2)),
        ((3, 16, 16), None, (0, 3, 1, 2)),
        ((16, 16, 3), None, (0, 1, 2, 3)),
    ],
)
def test_channels_first_and_no_batch(seen, identity, shape, signature, axes):
    model = identity("float32", shape, shape_signature=signature)
    result = seen(model, Image.fromarray(PIXELS[0]), "--mean", "1,2,3")
    expected = (PIXELS - np.float32([1, 2, 3])).transpose(axes)
    np.testing.assert_array_equal(result, expected if len(shape) == 4 else expected[0])


@pytest.mark.parametrize("orientation", range(1, 9))
def test_exif_orientation(seen, identity, orientation):
    model = identity("uint8", (1, 1, 1, 3), shape_signature=(1, -1, -1, 3))
    exif = Image.Exif()
    exif[0x0112] = orientation
    image = Image.fromarray(PIXELS[0, :9])
    result = seen(model, image, name="x.jpg", exif=exif, subsampling=0, icc_profile=bytes(200))
    expected = np.asarray(ImageOps.exif_transpose(Image.open("x.jpg")), float)
    np.testing.assert_allclose(result[0], expected, atol=3)


def test_lossless_forms_give_the_same_pixels(seen, identity):
    model = identity("uint8", SHAPE)
    palette = Image.fromarray(PIXELS[0]).quantize()
    for mode, name in [("P", "x.png"), ("P", "x.bmp"), ("RGBA", "x.png"), ("RGBA", "x.bmp")]:
        assert (seen(model, palette.convert(mode), name=name) == palette.convert("RGB")).all()
    grey = PIXELS[0, :, :, 0]
    assert (seen(model, Image.fromarray(grey * np.uint16(257))) == grey[..., np.newaxis]).all()


def test_transparency_is_laid_on_white(midge, seen, identity):
    model = identity("uint8", SHAPE)
    image = Image.fromarray(PIXELS[0])
    image.putalpha(Image.fromarray(PIXELS[0, ::-1, :, 0]))
    expected = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image).convert("RGB")
    np.testing.assert_allclose(seen(model, image)[0], np.asarray(expected, float), atol=1)
    assert "laid on white" in midge.text("run", model, "x.png")


def test_normalization_from_metadata(midge, seen, identity):
    model = identity("float32", SHAPE, inputs=[about(scaling=([1, 2, 3], [2, 4, 8]))])
    image = Image.fromarray(PIXELS[0])
    np.testing.assert_array_equal(seen(model, image), (PIXELS - np.float32([1, 2, 3])) / [2, 4, 8])
    assert "with the model's --mean 1,2,3 --std 2,4,8" in midge.text("run", model, "x.png")
    np.testing.assert_array_equal(seen(model, image, "--std", "2"), PIXELS / 2)


@pytest.mark.parametrize(
    ("dtype", "scaling"),
    [("float32", ([0], [0])), ("float32", ([1, 2], [1, 2])), ("uint8", ([127.5], [127.5]))],
)
def test_normalization_that_cannot_be_followed(midge, identity, dtype, scaling):
    Image.new("RGB", (4, 4)).save("x.png")
    assert "assuming" in midge.text(
        "run", identity(dtype, SHAPE, inputs=[about(scaling=scaling)]), "x.png"
    )


def test_a_macaw_in_every_form(midge, corpus):
    photo = Image.open(corpus / "inputs/parrot.jpg").reduce(2)
    exif = Image.Exif()
    exif[0x0112] = 6
    Path("all").mkdir()
    photo.save("all/progressive.jpg", progressive=True)
    photo.convert("CMYK").save("all/cmyk.jpg")
    photo.transpose(Image.Transpose.ROTATE_90).save("all/turned.jpg", exif=exif)
    photo.convert("RGBA").save("all/alpha.png")
    photo.quantize().save("all/palette.png")
    photo.save("all/plain.bmp")
    model = corpus / "models/mobilenet_v1_025_224_f32.tflite"
    lines = midge.json_lines("run", model, corpus / "inputs/parrot.jpg", "all")
    assert [line["outputs"][0]["top"][0]["label"] for line in lines] == ["macaw"] * 7

    grey = photo.convert("L")
    grey.save("grey.png")
    grey.convert("RGB").save("rgb.png")
    Image.fromarray(np.asarray(grey) * np.uint16(257)).save("deep.png")
    first, *rest = midge.json_lines("run", model, "rgb.png", "grey.png", "deep.png")
    assert [line["outputs"] for line in rest] == [first["outputs"]] * 2


def test_an_input_that_takes_no_image(midge, identity):
    Image.new("L", (4, 4)).save("x.png")
    assert '"x" is float32 [1, 40]' in midge.error("run", identity("float32", (1, 40)), "x.png")
