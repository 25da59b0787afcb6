"""Sound files as programs save them, and damaged ones. Each is given as a file and as a pipe."""

import io
from pathlib import Path

import numpy as np
import pytest
import soundfile

RATE = 16000
NOISE = np.random.default_rng(0).uniform(-0.5, 0.5, 32001)
MP3, VORBIS, OPUS = ("MP3", "MPEG_LAYER_III"), ("OGG", "VORBIS"), ("OGG", "OPUS")
COMMON = [
    ("WAV", "PCM_16"),
    ("WAV", "IMA_ADPCM"),
    ("AIFF", "PCM_16"),
    ("FLAC", "PCM_16"),
    MP3,
    VORBIS,
    OPUS,
]
ID3V1 = b"TAG".ljust(128, b" ")
ID3V2 = b"ID3\3\0\0\0\x20\0\0" + bytes(0x20 << 14)


def encode(kind, encoding, samples=NOISE, **how):
    stream = io.BytesIO()
    soundfile.write(stream, samples, RATE, encoding, format=kind, **how)
    return stream.getvalue()


def samples_of(file):
    return soundfile.read(io.BytesIO(file), dtype="float32")[0]


def with_lengths(wav, riff, data):
    at = wav.index(b"data") + 4
    riff, data = (length.to_bytes(4, "little") for length in (riff, data))
    return wav[:4] + riff + wav[8:at] + data + wav[at + 4 :]


@pytest.fixture(params=["sound", "-"], ids=["file", "pipe"])
def give(request, midge, identity):
    """Runs a model that takes a whole sound."""
    model = identity("float32", (1,), shape_signature=(-1,))

    def run(check, file):
        Path("sound").write_bytes(file)
        with Path("sound").open("rb") as stream:  # Standard input is read as a pipe is.
            return check("run", model, request.param, "-o", "out", stdin=stream)

    return run


@pytest.fixture
def assert_heard(midge, give):
    def check(file, expected):
        give(midge.text, file)
        np.testing.assert_allclose(np.load("out/0_y.npy"), expected, atol=1e-3, strict=True)

    return check


@pytest.mark.parametrize(
    "form",
    [
        *COMMON,
        ("AU", "ULAW"),
        ("CAF", "ALAC_16"),
        ("RF64", "FLOAT"),
        ("W64", "PCM_24"),
        ("NIST", "PCM_16"),
        ("SDS", "PCM_16"),
    ],
)
def test_formats(assert_heard, form):
    file = encode(*form)
    assert_heard(file, samples_of(file))


@pytest.mark.parametrize("form", [VORBIS, OPUS])
def test_an_ogg_of_one_page(assert_heard, form):
    file = encode(*form, NOISE[:40])
    assert_heard(file, samples_of(file))


@pytest.mark.parametrize("form", COMMON)
def test_tags_at_both_ends(assert_heard, form):
    file = encode(*form)
    assert_heard(ID3V2 + file + ID3V1, samples_of(file))


@pytest.mark.parametrize(
    "tail",
    [
        b"LIST\4\0\0\0INFO",
        b"cue \3\0\0\0abc\0id3 \0\x20\0\0" + b"x" * 0x2000,
        b"LIST\xff\0\0\0INFO",
        ID3V2,
        bytes(468),
    ],
    ids=["list", "chunks", "cut list", "tag", "padding"],
)
@pytest.mark.parametrize("encoding", ["PCM_U8", "PCM_16"])
def test_metadata_after_a_wav_is_not_heard(assert_heard, encoding, tail):
    file = encode("WAV", encoding)
    assert_heard(file + tail, samples_of(file))


@pytest.mark.parametrize("length", [0, 2048, 64000, 0x7FFFF000, 0x80000000, 0xFFFFFFFF])
def test_a_wav_that_was_written_to_a_pipe(assert_heard, length):
    file = encode("WAV", "PCM_16")
    assert_heard(with_lengths(file, min(length + 36, 0xFFFFFFFF), length), samples_of(file))


@pytest.mark.parametrize(
    ("kind", "encoding", "endian"), [("WAVEX", "PCM_24", "FILE"), ("WAV", "FLOAT", "BIG")]
)
def test_other_wavs_of_length_0(assert_heard, kind, encoding, endian):
    file = encode(kind, encoding, endian=endian)
    assert_heard(with_lengths(file, 0, 0), samples_of(file))


def test_an_aiff_of_length_0(assert_heard):
    file = bytearray(whole := encode("AIFF", "PCM_16"))
    for at in 4, file.index(b"COMM") + 10, file.index(b"SSND") + 4:
        file[at : at + 4] = bytes(4)
    assert_heard(file, samples_of(whole))


def test_a_flac_of_unknown_length(assert_heard):
    file = encode("FLAC", "PCM_16")
    assert_heard(file[:22] + bytes(4) + file[26:], samples_of(file))


def test_an_mp3_that_does_not_state_its_length(midge, give):
    """Its loud start makes an estimate from the size of the file far too short."""
    file = encode(*MP3, np.r_[NOISE[:4000], np.zeros(60000)])
    give(midge.text, file[file.index(file[:2], 100) :])
    assert 64000 <= len(np.load("out/0_y.npy")) < 67000


@pytest.mark.parametrize("form", [*COMMON, ("AU", "PCM_16"), ("RF64", "PCM_16")])
def test_cut_short(midge, give, form):
    file = encode(*form)
    assert "cut short" in give(midge.error, file[: len(file) * 3 // 4])


@pytest.mark.parametrize("form", [("FLAC", "PCM_16"), MP3, VORBIS, OPUS])
def test_a_part_missing(midge, give, form):
    file = encode(*form)
    at = len(file) * 2 // 3
    assert "a part of it is damaged" in give(midge.error, file[:at] + file[at + 1000 :])


@pytest.mark.parametrize("form", COMMON)
def test_two_files_joined(midge, give, form):
    assert "several sounds joined" in give(midge.error, encode(*form) * 2)


def test_a_compressed_wav_with_too_short_a_length(midge, give):
    file = with_lengths(encode("WAV", "IMA_ADPCM"), 0, 1024)
    assert "past the end that its header states" in give(midge.error, file)


@pytest.mark.parametrize("start", [b"\xff\xfb\x90", b"\xff\xf3\x48", b"CI", b"P5", b"BM", b".snd"])
def test_raw_bytes_that_start_like_a_format(midge, identity, start):
    data = start + np.random.default_rng(1).bytes(8000 - len(start))
    Path("data").write_bytes(data)
    assert midge.json("run", identity("uint8", (8000,)), "data")["outputs"][0]["values"] == [*data]


def test_an_mp3_with_the_size_of_raw_bytes(midge, identity):
    size = Path("data").write_bytes(encode(*MP3))
    assert "name it .bin if it is raw" in midge.error("run", identity("uint8", (size,)), "data")
