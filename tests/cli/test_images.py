from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from rig import Quantization

SHAPE = (1, 16, 16, 3)
PIXELS = np.random.default_rng(0).permutation(768).astype(np.uint8).reshape(SHAPE)


@pytest.fixture
def seen(midge):
    """What a model is given for an image."""

    def run(model, image, *options, name="x.png"):
        image.save(name)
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


# 21 and 23 pixels into 16 are ratios at which stb's triangle filter aborts.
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


def test_other_refusals(midge, identity):
    model = identity("uint8", SHAPE)
    Path("x.txt").write_text("a parrot")
    assert "not a .npy file, nor a JPEG" in midge.error("run", model, "x.txt")
    assert "Is a directory" in midge.error("run", model, ".")
    Image.new("L", (20000, 1)).save("x.png")
    assert "from 1 to 16384 pixels" in midge.error("run", model, "x.png")
    Image.new("L", (4, 4)).save("x.png")
    assert '"x" is float32 [1, 40]' in midge.error("run", identity("float32", (1, 40)), "x.png")
