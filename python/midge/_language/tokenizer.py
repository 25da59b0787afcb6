"""The two kinds of tokenizer, behind one interface."""

import os
import re
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

from midge._language import import_extra

_MOST_JSON_BYTES = 256 << 20
# A token such as <|user|> is never text, although not every tokenizer marks it as special.
_BARRED_TAG = re.compile(r"<[|\uff5c]\S+[|\uff5c]>")


class Tokenizer(Protocol):
    size: int
    special: dict[str, int]  # The tokens that are control tokens under any template.

    def find(self, text: str) -> int | None:
        """Return the token that is spelled exactly so."""

    def encode(self, text: str, after: str = "") -> list[int]:
        """Tokenise text that follows the control token `after`, or that starts a prompt."""

    def decode(self, tokens: Sequence[int]) -> str: ...


class _HuggingFace:
    def __init__(self, json: bytes) -> None:
        self._tokenizer = import_extra("tokenizers").Tokenizer.from_str(json.decode()).compile()
        self.size: int = self._tokenizer.get_vocab_size()
        self._added = self._tokenizer.added_tokens
        self.special = {
            token.content: number
            for number, token in self._added.items()
            if token.special or token.control or _BARRED_TAG.fullmatch(token.content)
        }

    def find(self, text: str) -> int | None:
        number: int | None = self._tokenizer.token_to_id(text)
        return number

    def encode(self, text: str, after: str = "") -> list[int]:
        # An added token can change what follows it, by taking its leading spaces for example.
        context = after if after and self.find(after) in self._added else ""
        tokens: list[int] = self._tokenizer.encode(
            context + text, add_special_tokens=False, padding=None, truncation=None
        ).ids
        if context and tokens[:1] != [self.find(context)]:
            return self.encode(text)
        return tokens[1:] if context else tokens

    def decode(self, tokens: Sequence[int]) -> str:
        return str(self._tokenizer.decode(tokens, skip_special_tokens=False))


class _SentencePiece:
    def __init__(self, model: bytes) -> None:
        self._processor = import_extra("sentencepiece").SentencePieceProcessor(model_proto=model)
        self.size: int = self._processor.get_piece_size()
        numbers = list(range(self.size))
        names, is_control = (
            self._processor.id_to_piece(numbers),
            self._processor.is_control(numbers),
        )
        self.special = {
            name: number
            for number, name in enumerate(names)
            if is_control[number] or _BARRED_TAG.fullmatch(name)
        }

    def find(self, text: str) -> int | None:
        number: int = self._processor.piece_to_id(text)
        return number if self._processor.id_to_piece(number) == text else None

    def encode(self, text: str, after: str = "") -> list[int]:
        return list(self._processor.encode(text))

    def decode(self, tokens: Sequence[int]) -> str:
        return str(self._processor.decode(list(tokens)))


def _load(contents: bytes, is_sentencepiece: bool) -> Tokenizer:
    try:
        return _SentencePiece(contents) if is_sentencepiece else _HuggingFace(contents)
    except (ImportError, MemoryError):
        raise
    except Exception as error:  # The two libraries raise errors of many classes.
        raise ValueError(f"the tokenizer is damaged: {error}") from error


def tokenizer_from_file(path: str | os.PathLike[str]) -> Tokenizer:
    return _load(Path(path).read_bytes(), is_sentencepiece=Path(path).suffix != ".json")


def tokenizer_from_section(section: bytes, is_sentencepiece: bool) -> Tokenizer:
    if is_sentencepiece:
        return _load(section, is_sentencepiece)
    size = int.from_bytes(section[:8], "little")
    if size > _MOST_JSON_BYTES:
        raise ValueError(f"the tokenizer has {size} bytes, and the limit is {_MOST_JSON_BYTES}")
    try:
        json = zlib.decompressobj().decompress(section[8:], size + 1)
    except zlib.error as error:
        raise ValueError(f"the tokenizer is damaged: {error}") from error
    if len(json) != size:
        raise ValueError(
            f"the tokenizer is damaged: it does not have the {size} bytes that it says"
        )
    return _load(json, is_sentencepiece)
