"""Images as cameras and programs save them, and damaged ones. Pillow gives the right pixels."""

import io
import os
import resource
import struct
import zlib
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageOps

PHOTO = Image.fromarray(np.random.default_rng(0).integers(0, 256, (9, 12, 3), np.uint8)).resize(
    (48, 36)
)
TRANSLUCENT = Image.merge("RGBA", [*PHOTO.split(), PHOTO.getchannel("G")])


@pytest.fixture
def model(identity):
    return identity("uint8", (1, 1, 1, 3), shape_signature=(1, -1, -1, 3))


@pytest.fixture
def decode(midge, model):
    def run(file, name="image"):
        Path(name).write_bytes(file)
        midge.text("run", model, "-o", "out", "--", name)
        return np.load("out/0_y.npy")[0]

    return run


@pytest.fixture
def refusal(midge, model):
    def run(file, **options):
        Path("image").write_bytes(file)
        return midge.error("run", model, "image", **options)

    return run


def encode(image, kind, **how):
    stream = io.BytesIO()
    image.save(stream, kind, **how)
    return stream.getvalue()


def shown(file):
    image = ImageOps.exif_transpose(Image.open(io.BytesIO(file))).convert("RGBA")
    return np.asarray(Image.alpha_composite(Image.new("RGBA", image.size, "white"), image))[..., :3]


def assert_like(pixels, expected):
    assert pixels.shape == expected.shape
    np.testing.assert_allclose(pixels, expected.astype(int), atol=2)


def turned(orientation=6):
    exif = Image.Exif()
    exif[0x0112] = orientation
    return exif


def png_chunk(name, data):
    return struct.pack(">I", len(data)) + name + data + struct.pack(">I", zlib.crc32(name + data))


def png(header, rows, more=b""):
    pixels = png_chunk(b"IDAT", zlib.compress(rows, 1))
    return (
        b"\x89PNG\r\n\x1a\n" + png_chunk(b"IHDR", header) + more + pixels + png_chunk(b"IEND", b"")
    )


def jpeg_segment(marker, data):
    return struct.pack(">BBH", 0xFF, marker, len(data) + 2) + data


def bmp(pixels, bits, masks=()):
    start = 54 + 4 * len(masks)
    header = struct.pack("<2sI4xI", b"BM", start + pixels.nbytes, start)
    about = struct.pack("<IiiHHI20x", start - 14, *PHOTO.size, 1, bits, 3 if masks else 0)
    return header + about + np.array(masks, "<u4").tobytes() + pixels[::-1].tobytes()


def bmp32(fourth, masks=()):
    return bmp(np.dstack([np.asarray(PHOTO)[..., ::-1], fourth]), 32, masks)


def two_frames():
    return {"save_all": True, "append_images": [PHOTO.rotate(180)]}


@pytest.mark.parametrize(
    ("kind", "image", "how"),
    [
        ("JPEG", PHOTO, {"progressive": True}),
        ("JPEG", PHOTO.convert("CMYK"), {}),
        ("MPO", PHOTO, two_frames()),
        ("PNG", TRANSLUCENT.convert("LA"), {}),
        ("PNG", PHOTO.convert("1"), {}),
        ("PNG", PHOTO.quantize(), {"transparency": 3}),
        ("PNG", PHOTO, two_frames()),
        ("WEBP", PHOTO, {}),
        ("WEBP", TRANSLUCENT, {"lossless": True}),
        ("GIF", PHOTO.quantize(), {"transparency": 3}),
        ("GIF", PHOTO, two_frames()),
        ("TIFF", PHOTO, {"compression": "tiff_lzw"}),
        ("TIFF", PHOTO, {"big_tiff": True}),
        ("TIFF", PHOTO, two_frames()),
        ("TIFF", PHOTO.convert("CMYK"), {}),
        ("TIFF", PHOTO.convert("1"), {"compression": "group4"}),
        ("TIFF", TRANSLUCENT, {}),
    ],
)
def test_formats(decode, kind, image, how):
    file = encode(image, kind, **how)
    assert_like(decode(file), shown(file))


@pytest.mark.parametrize(("channels", "depth"), [(1, 2), (1, 8), (1, 16), (3, 8), (3, 16)])
def test_a_png_with_one_transparent_color(decode, channels, depth):
    top = (1 << depth) - 1
    values = np.random.default_rng(0).integers(0, 3, (16, 16, channels)) * (top // 3)
    key = np.full(channels, top // 3)
    bits = (values[..., np.newaxis] >> np.arange(depth)[::-1]) & 1
    rows = np.pad(np.packbits(bits.reshape(16, -1), axis=1), [(0, 0), (1, 0)])
    file = png(
        struct.pack(">IIBB3x", 16, 16, depth, channels - 1),
        rows.tobytes(),
        png_chunk(b"tRNS", key.astype(">u2").tobytes()),
    )
    expected = np.where((values == key).all(-1, keepdims=True), 255, values * 255 // top)
    np.testing.assert_array_equal(decode(file), np.broadcast_to(expected, (16, 16, 3)))


@pytest.mark.parametrize("orientation", [2, 3, 6, 7])
@pytest.mark.parametrize("kind", ["PNG", "WEBP", "TIFF"])
def test_orientation(decode, kind, orientation):
    file = encode(PHOTO, kind, exif=turned(orientation), lossless=True)
    assert_like(decode(file), shown(encode(PHOTO, "PNG", exif=turned(orientation))))


@pytest.mark.parametrize(
    "first",
    [jpeg_segment(0xFE, b"A comment"), jpeg_segment(0xE1, b"http://ns.adobe.com/xap/1.0/\0")],
)
def test_a_jpeg_with_something_before_its_exif(decode, first):
    file = encode(PHOTO, "JPEG", exif=turned())
    assert_like(decode(file[:2] + first + file[2:]), shown(file))


@pytest.mark.parametrize("prefix", [b"", b"Exif\0\0"])
def test_a_png_with_exif_after_its_pixels(decode, prefix):
    file = encode(PHOTO, "PNG")
    exif = png_chunk(b"eXIf", prefix + turned().tobytes().removeprefix(b"Exif\0\0"))
    assert_like(decode(file[:-12] + exif + file[-12:]), np.rot90(PHOTO, -1))


def test_a_png_with_exif_in_a_text_chunk(decode):
    file, exif = encode(PHOTO, "PNG"), turned().tobytes()
    text = png_chunk(
        b"tEXt", f"Raw profile type exif\0\nexif\n{len(exif)}\n{exif.hex()}\n".encode()
    )
    assert_like(decode(file[:33] + text + file[33:]), np.rot90(PHOTO, -1))


def test_a_webcams_jpeg(decode):
    whole = file = encode(PHOTO, "JPEG", restart_marker_blocks=1)
    while (at := file.find(b"\xff\xc4")) >= 0:  # The Huffman tables are the standard ones.
        file = file[:at] + file[at + 2 + int.from_bytes(file[at + 2 : at + 4]) :]
    assert_like(decode(file), shown(whole))
    for marker in range(0xD0, 0xDA):
        if marker != 0xD8:
            file = file.replace(bytes([0xFF, marker]), bytes(20) + bytes([0xFF, marker]))
    assert_like(decode(file + bytes(100)), shown(whole))


def test_the_fourth_byte_of_a_bmp_is_alpha_only_with_a_mask(decode):
    colors = 0xFF0000, 0xFF00, 0xFF
    junk = np.asarray(PHOTO.getchannel("G"))
    for file in bmp32(junk), bmp32(junk * 0), bmp32(junk, colors), bmp32(junk, (*colors, 0)):
        np.testing.assert_array_equal(decode(file), PHOTO)
    assert_like(decode(bmp32(junk, (*colors, 0xFF000000))), shown(encode(TRANSLUCENT, "PNG")))


@pytest.mark.parametrize("masks", [(), (0xF800, 0x7E0, 0x1F, 0)])
def test_a_16_bit_bmp_spans_the_whole_range(decode, masks):
    file = bmp(np.random.default_rng(0).integers(0, 1 << 16, (36, 48), np.uint16), 16, masks)
    assert_like(decode(file), shown(file))


def test_a_compressed_bmp(decode):
    runs = bytes([4, 1, 0, 0, 2, 0, 2, 1, 0, 1])
    header = struct.pack("<2sI4xI", b"BM", 62 + len(runs), 62)
    about = struct.pack("<IiiHHII8xI4x", 40, 4, 2, 1, 8, 1, len(runs), 2)
    pixels = decode(header + about + bytes([9, 9, 9, 0, 77, 77, 77, 0]) + runs)
    assert pixels[..., 0].tolist() == [[9, 9, 77, 77], [77] * 4]


def test_a_gif_whose_first_frame_is_part_of_it(decode):
    file = bytearray(encode(PHOTO, "GIF"))
    expected = np.pad(shown(file), [(2, 2), (5, 7), (0, 0)], constant_values=255)
    at = file.index(struct.pack("<c4H", b",", 0, 0, *PHOTO.size))
    file[6:10], file[at + 1 : at + 5] = struct.pack("<2H", 60, 40), struct.pack("<2H", 5, 2)
    assert_like(decode(file), expected)


@pytest.mark.parametrize("dtype", ["float32", "int32"])
def test_a_tiff_whose_range_is_unknown(refusal, dtype):
    file = encode(Image.fromarray(np.asarray(PHOTO.convert("L"), dtype)), "TIFF")
    assert "no agreed range" in refusal(file)


def test_a_tiff_with_lab_colors(refusal):
    assert "has Lab colours" in refusal(encode(Image.new("LAB", (4, 4)), "TIFF"))


@pytest.mark.parametrize("name", ["x.png[1]", "xc:red", "@x", "|x", "x%d.jpg", "-x", "x.pdf"])
def test_a_name_means_nothing(decode, name):
    np.testing.assert_array_equal(decode(encode(PHOTO, "PNG"), name), PHOTO)


@pytest.mark.parametrize("kind", ["PDF", "EPS", "PPM", "AVIF"])
def test_other_formats_are_refused_and_start_no_program(refusal, tmp_path, kind):
    Path("gs").write_text("#!/bin/sh\n: > started\n")
    Path("gs").chmod(0o755)
    message = refusal(encode(PHOTO, kind), env={**os.environ, "PATH": str(tmp_path)})
    assert f"starts like {kind.removeprefix('E')}, which is not a JPEG, PNG" in message
    assert not Path("started").exists()


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "BMP", "WEBP", "GIF", "TIFF"])
@pytest.mark.parametrize("share", [0.3, 0.9])
def test_cut_short(refusal, kind, share):
    file = encode(PHOTO, kind)
    assert "cut short" in refusal(file[: int(len(file) * share)])


def test_a_jpeg_with_pixels_missing(refusal):
    file = encode(PHOTO, "JPEG")
    assert "damaged" in refusal(file[:-200] + file[-2:])
    padded = file.replace(b"\xff\xda", bytes(5) + b"\xff\xda")  # That alone is harmless.
    assert "cut short" in refusal(padded[:-200])


def test_any_flipped_byte_of_a_png_is_found(midge, model):
    file = encode(PHOTO.quantize(16), "PNG", transparency=3)
    places = [at for at in range(16, len(file) - 12, 7) if at - file.index(b"tRNS") not in range(4)]
    Path("all").mkdir()
    for at in places:
        Path(f"all/{at}").write_bytes(file[:at] + bytes([file[at] ^ 4]) + file[at + 1 :])
    result = midge.start("run", model, "all")
    assert (result.returncode, result.stdout) == (1, "")
    assert len(result.stderr.splitlines()) == len(places)
    assert result.stderr.count("wrong checksum") > len(places) - 5  # The rest are in lengths.


def test_a_wrong_checksum_on_a_comment_is_harmless(decode):
    file = encode(PHOTO, "PNG")
    comment = png_chunk(b"tEXt", b"a\0b")[:-4] + bytes(4)
    np.testing.assert_array_equal(decode(file[:33] + comment + file[33:]), PHOTO)


def black_png(width, height, rows):
    return png(struct.pack(">IIB4x", width, height, 1), bytes((1 + width // 8) * rows))


@pytest.mark.parametrize(("width", "height"), [(60000, 60000), (8, 2_000_000), (16392, 1)])
def test_a_png_that_is_too_large(refusal, width, height):
    message = refusal(black_png(width, height, 1))
    assert f"is {width} x {height}, but a side must be from 1 to 16384 pixels" in message


@pytest.mark.parametrize("kind", ["JPEG", "BMP", "GIF", "TIFF"])
def test_other_formats_that_are_too_large(refusal, kind):
    assert "is 60000 x 2, but" in refusal(encode(Image.new("L", (60000, 2)), kind))


def test_a_valid_image_when_memory_runs_out(midge, refusal):
    def limit():
        resource.setrlimit(resource.RLIMIT_AS, (400 << 20, 400 << 20))

    if midge.start("--version", preexec_fn=limit).returncode:
        pytest.skip("a sanitiser needs more address space")
    assert "image: out of memory" in refusal(black_png(16000, 16000, 16000), preexec_fn=limit)
