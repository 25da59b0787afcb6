"""Trained networks from Hugging Face, each with a few real inputs."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import timm
import torch
import transformers
from numpy.typing import NDArray

import samples

Inputs = tuple[NDArray[Any], ...]
MINILM = "sentence-transformers/all-MiniLM-L6-v2"
MOBILENET_V2 = "mobilenetv2_100.ra_in1k"


class Network(NamedTuple):
    module: torch.nn.Module
    inputs: list[Inputs]  # The benchmark times the first. The others calibrate the quantisers.


class Encoder(torch.nn.Module):  # type: ignore[misc]
    """Returns the last hidden state alone."""

    def __init__(self, model: torch.nn.Module, **constants: torch.Tensor) -> None:
        super().__init__()
        self.model = model
        self.constants = constants

    def forward(self, *inputs: torch.Tensor) -> torch.Tensor:
        return self.model(*inputs, **self.constants).last_hidden_state


def text_encoder(name: str, tokens: int = 128) -> Network:
    model = transformers.AutoModel.from_pretrained(name)
    tokenizer = transformers.AutoTokenizer.from_pretrained(name)
    inputs: list[Inputs] = []
    for first_word in 200, 500, 800, 1100:
        text = tokenizer(samples.prose(first_word), max_length=tokens, truncation=True)
        inputs.append(tuple(np.array([text[x]], np.int32) for x in ("input_ids", "attention_mask")))
    positions = model.config.max_position_embeddings
    if tokens <= positions:
        return Network(Encoder(model), inputs)
    # The network has learnt too few positions for this text, so they repeat.
    repeated = torch.arange(tokens)[None] % positions
    return Network(Encoder(model, position_ids=repeated, token_type_ids=0 * repeated), inputs)


def whisper() -> Network:
    name = "openai/whisper-tiny"
    extract = transformers.AutoFeatureExtractor.from_pretrained(name)
    sounds = [samples.sound(16000, 30, first) for first in range(3)]
    inputs: list[Inputs] = [
        (extract(sound, sampling_rate=16000, return_tensors="np").input_features,)
        for sound in sounds
    ]
    return Network(Encoder(transformers.AutoModel.from_pretrained(name).encoder), inputs)


def pictures(size: int = 224, batch: int = 1) -> list[Inputs]:
    singles = [samples.imagenet_picture(name, size) for name in samples.PICTURES]
    return [(np.repeat(picture, batch, axis=0),) for picture in singles]


def dinov2() -> Network:
    return Network(
        Encoder(transformers.AutoModel.from_pretrained("facebook/dinov2-small")), pictures()
    )


def classifier(name: str, size: int = 224, batch: int = 1) -> Network:
    return Network(timm.create_model(f"hf_hub:timm/{name}", pretrained=True), pictures(size, batch))


NETWORKS: dict[str, Callable[[], Network]] = {
    "minilm": partial(text_encoder, MINILM),
    "whisper": whisper,
    "dinov2": dinov2,
    "distilbert": partial(text_encoder, "distilbert/distilbert-base-uncased"),
    "resnet_18": partial(classifier, "resnet18.a1_in1k"),
    "resnet_50": partial(classifier, "resnet50.a1_in1k"),
    "mobilenet_v3_small": partial(classifier, "mobilenetv3_small_100.lamb_in1k"),
    "mobilenet_v2": partial(classifier, MOBILENET_V2),
    # These have ten times the pixels or the tokens.
    "mobilenet_v2_batch": partial(classifier, MOBILENET_V2, batch=10),
    "mobilenet_v2_704": partial(classifier, MOBILENET_V2, size=704),
    "minilm_1280": partial(text_encoder, MINILM, 1280),
}
