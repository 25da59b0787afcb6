"""Real pictures, sound and text, as the networks take them."""

import os
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy.io import wavfile
from scipy.signal import resample_poly

REPOSITORY = Path(__file__).resolve().parents[2]
SHARED = Path(os.environ.get("MIDGE_SHARED") or REPOSITORY.parent / "shared")
INPUTS = SHARED / "corpus/inputs"
PICTURES = "grace_hopper.bmp", "cat.bmp", "parrot.jpg", "hot_dog.jpg"
RECORDINGS = "vocadito_10.wav", "alexa.wav", "yes_1000ms.wav", "okay_nabu.wav", "no_1000ms.wav"
IMAGENET_MEAN = np.array([0.485, 0.456, 0.406], np.float32)
IMAGENET_DEVIATION = np.array([0.229, 0.224, 0.225], np.float32)


def picture(name: str, size: int) -> NDArray[Any]:
    """A batch of one square RGB picture, with its channels last and values from 0 to 1."""
    image = Image.open(INPUTS / name).convert("RGB").resize((size, size), Image.Resampling.BILINEAR)
    return np.asarray(image, np.float32)[None] / 255


def channels_first(pictures: NDArray[Any]) -> NDArray[Any]:
    return np.ascontiguousarray(pictures.transpose(0, 3, 1, 2))


def imagenet_picture(name: str, size: int) -> NDArray[Any]:
    return channels_first((picture(name, size) - IMAGENET_MEAN) / IMAGENET_DEVIATION)


def sound(rate: int, seconds: int, first: int = 0) -> NDArray[Any]:
    """The recordings in turn, from the one numbered `first`, repeated to fill the time."""
    parts = []
    for name in (*RECORDINGS[first:], *RECORDINGS[:first]):
        recorded_rate, values = wavfile.read(INPUTS / name)
        parts.append(resample_poly(values / 32768, rate, recorded_rate))
    return np.resize(np.concatenate(parts), rate * seconds).astype(np.float32)


def prose(first_word: int) -> str:
    """English text that does not change: the project's licence."""
    words = (REPOSITORY / "LICENSE").read_text().split()
    return " ".join(words[first_word:] + words[:first_word])
