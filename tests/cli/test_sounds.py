from pathlib import Path

import numpy as np
import pytest
import soundfile

from rig import Graph, Node, Tensor
from rig.metadata import about

RAMP = np.arange(1, 41, dtype=np.int16) * 256


def windows(midge, model, *words):
    return [line["outputs"][0]["values"] for line in midge.json_lines("run", model, *words)]


def tone(rate, seconds=0.1):
    return 0.5 * np.sin(2 * np.pi * 440 * np.arange(round(rate * seconds)) / rate)


@pytest.mark.parametrize(
    ("name", "subtype", "rate", "channels"),
    [
        ("x.wav", "PCM_16", 16000, 1),
        ("x.wav", "PCM_U8", 8000, 1),
        ("x.wav", "PCM_24", 48000, 6),
        ("x.wav", "FLOAT", 22050, 2),
        ("x.flac", "PCM_16", 44100, 2),
        ("x.flac", "PCM_24", 96000, 1),
    ],
)
def test_any_rate_and_channels(midge, identity, name, subtype, rate, channels):
    gains = np.linspace(0.5, 1.5, channels) if channels > 1 else [1]
    soundfile.write(name, np.outer(tone(rate), gains), rate, subtype)
    heard = np.concatenate(windows(midge, identity("float32", (1, 800)), name))
    np.testing.assert_allclose(heard[50:-50], tone(16000)[50:-50], atol=0.015)


@pytest.mark.parametrize(
    ("length", "hop", "starts"),
    [
        (3, None, [0]),
        (32, None, [0, 16]),
        (33, None, [0, 16, 32]),
        (36, None, [0, 16, 32]),
        (40, 8, [0, 8, 16, 24]),
        (40, 30, [0, 30]),
    ],
)
def test_windows(midge, identity, length, hop, starts):
    soundfile.write("x.wav", RAMP[:length], 1000)
    words = ["--rate", "1000", *(["--hop", str(hop / 1000)] if hop else [])]
    lines = midge.json_lines("run", identity("int16", (16, 1)), "x.wav", *words)
    padded = np.pad(RAMP[:length], (0, 16))
    assert [line["outputs"][0]["values"] for line in lines] == [
        padded[start : start + 16].tolist() for start in starts
    ]
    spans = [line["inputs"][0]["sound"] for line in lines]
    assert [(span["start"], span["end"]) for span in spans] == [
        (start / 1000, min(start + 16, length) / 1000) for start in starts
    ]


def test_the_rate_and_channels_come_from_metadata(midge, identity):
    soundfile.write("x.wav", RAMP.reshape(-1, 2), 8000)
    model = identity("float32", (1, 40), inputs=[about(audio=(8000, 2))])
    assert windows(midge, model, "x.wav") == [(RAMP / 32768).tolist()]
    assert "2 channels at 8000 Hz, with the model's --rate 8000" in midge.text(
        "run", model, "x.wav"
    )
    assert "assuming --rate 16000" in midge.text("run", identity("float32", (40,)), "x.wav")


@pytest.mark.parametrize(("shape", "signature"), [((1,), (-1,)), ((1, 1, 1), (-1, -1, 1))])
def test_a_free_axis_takes_the_whole_sound(midge, identity, shape, signature):
    soundfile.write("x.wav", RAMP, 16000)
    model = identity("int16", shape, shape_signature=signature)
    assert windows(midge, model, "x.wav") == [RAMP.tolist()]


def test_state_lasts_through_a_file_and_no_longer(midge, save_model):
    x, before, total = (Tensor("float32", (4,)) for _ in range(3))
    handle = Tensor("resource", ())
    model = save_model(
        Graph(
            [
                Node("VAR_HANDLE", [], [handle], shared_name="total"),
                Node("READ_VARIABLE", [handle], [before]),
                Node("ADD", [before, x], [total]),
                Node("ASSIGN_VARIABLE", [handle, total], []),
            ],
            outputs=[total],
        )
    )
    soundfile.write("x.wav", np.full(8, 0.25), 16000)
    assert [values[0] for values in windows(midge, model, "x.wav", "x.wav")] == [0.25, 0.5] * 2


def test_refusals(midge, identity):
    model = identity("float32", (16000,))
    soundfile.write("x.wav", np.zeros(0), 16000)
    assert "no samples" in midge.error("run", model, "x.wav")
    Path("x.wav").write_bytes(Path("x.wav").read_bytes()[:30])
    assert "x.wav: the sound is damaged" in midge.error("run", model, "x.wav")
    soundfile.write("x.wav", RAMP, 50)
    assert "cannot resample from 50 Hz" in midge.error("run", model, "x.wav")
    for dtype, shape in [("int8", (1, 1960)), ("float32", (1, 49, 10, 1))]:
        assert "such as a spectrogram" in midge.error("run", identity(dtype, shape), "x.wav")


def test_speech_in_every_form(midge, corpus):
    original = corpus / "inputs/yes_1000ms.wav"
    samples, _ = soundfile.read(original)
    for name, rate in [("a.flac", 44100), ("b.wav", 48000), ("c.wav", 8000)]:
        resampled = np.fft.irfft(np.fft.rfft(samples), rate) * rate / len(samples)
        soundfile.write(name, np.outer(resampled, [1, 1]), rate, "PCM_24")
    model = corpus / "models/yamnet.tflite"
    lines = midge.json_lines("run", model, original, "a.flac", "b.wav", "c.wav")
    assert [line["inputs"][0]["sound"]["end"] for line in lines] == [0.975, 1] * 4
    assert [line["outputs"][0]["top"][0]["label"] for line in lines[::2]] == ["Speech"] * 4


def test_speech_at_the_very_end_is_heard(midge, corpus):
    samples, rate = soundfile.read(corpus / "inputs/yes_1000ms.wav")
    loudest = np.convolve(samples**2, np.ones(3840), "valid").argmax()
    soundfile.write("x.wav", np.r_[np.zeros(15600), samples[loudest : loudest + 3840]], rate)
    lines = midge.json_lines("run", corpus / "models/yamnet.tflite", "x.wav")
    assert [line["outputs"][0]["top"][0]["label"] for line in lines] == ["Silence", "Speech"]


@pytest.mark.parametrize("rate", [8000, 22050, 44100, 48000])
def test_resampling_keeps_the_duration(midge, identity, rate):
    soundfile.write("x.wav", tone(rate), rate)
    lines = midge.json_lines("run", identity("float32", (800,)), "x.wav")
    assert [line["inputs"][0]["sound"]["end"] for line in lines] == [0.05, 0.1]


def test_the_longer_of_two_sounds_is_heard_to_its_end(midge, save_model):
    a, b, total = (Tensor("float32", (4,)) for _ in range(3))
    soundfile.write("short.wav", np.full(4, 0.5), 16000)
    soundfile.write("long.wav", np.full(12, 0.25), 16000)
    heard = windows(midge, save_model(Node("ADD", [a, b], [total])), "short.wav", "long.wav")
    assert heard == [[0.75] * 4, [0.25] * 4, [0.25] * 4]
