"""Tokenizers and a chat template for the toy language model."""

import io
import json
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

import sentencepiece

from rig.containers import METADATA, Section, hugging_face_section, litertlm, protobuf
from rig.toy_language_model import Toy

# In the Hugging Face tokenizer, each byte's token is its value, and these come next.
START, OPEN, CLOSE, THINK = range(256, 260)
TEMPLATE = (
    "{% for m in messages %}<|open|>{{ m.role[0] + m.content }}<|close|>{% endfor %}"
    "{% if add_generation_prompt %}<|open|>a{% endif %}{% if think %}<think>{% endif %}"
)
FIELDS: dict[int, Any] = {1: {2: "<s>"}, 2: [{1: {1: (CLOSE,)}}], 7: TEMPLATE}


def tokenizer_json() -> bytes:
    """Byte-level tokenizers spell unprintable bytes with the characters from U+0100 on."""
    printable = [*range(33, 127), *range(161, 173), *range(174, 256)]
    others = [byte for byte in range(256) if byte not in printable]
    vocabulary = {chr(b): b for b in printable} | {chr(256 + i): b for i, b in enumerate(others)}
    flags = dict.fromkeys(["single_word", "lstrip", "rstrip", "normalized"], False)
    added = [
        {"id": number, "content": name, "special": number != THINK, **flags}
        for number, name in enumerate(["<s>", "<|open|>", "<|close|>", "<think>"], START)
    ]
    as_bytes = {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": False}
    parts = {"added_tokens": added, "pre_tokenizer": as_bytes, "decoder": as_bytes}
    model = {"type": "BPE", "vocab": vocabulary, "merges": []}
    return json.dumps({"version": "1.0", **parts, "model": model}).encode()


@cache
def sentencepiece_model() -> bytes:
    """It has under 260 tokens. As in Gemma's, the encoder itself finds the tags of a turn."""
    stream = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(["the open user can close a <|model|>", "one two three"]),
        model_writer=stream,
        model_type="char",
        user_defined_symbols=["<|open|>", "<|close|>"],
        add_dummy_prefix=False,
        minloglevel=2,
    )
    return stream.getvalue()


def chat_file(toy: Toy, fields: Mapping[int, Any] | None = None) -> bytes:
    """A .litertlm file. `fields` replace those of its LlmMetadata, by number."""
    metadata = Section(METADATA, protobuf(FIELDS | dict(fields or {})))
    return litertlm([metadata, hugging_face_section(tokenizer_json()), *toy.sections()])


def scripted(tokens: Sequence[int]) -> Toy:
    """A toy that continues any prompt of 10 tokens with these. Its positions drown the rest."""
    toy = Toy(head_size=8)
    toy.weights["head"][:] = 0
    for i, token in enumerate(tokens):
        toy.weights["positions"][9 + i, i] = 1000
        toy.weights["head"][token, i] = 1
    return toy
