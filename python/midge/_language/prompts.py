"""What a model's file says about text: how a prompt is written, and how a reply ends."""

import copy
import os
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, Self

from midge._language.template import FROM_AFFIXES, ChatTemplate
from midge._language.tokenizer import tokenizer_from_file, tokenizer_from_section
from midge._language.vocabulary import Vocabulary

if TYPE_CHECKING:
    from midge._native import LanguageModelInfo

Messages = str | Iterable[Mapping[str, Any]]

_MOST_CHARACTERS_IN_A_TOKEN = 256
_ROLES = ("system", "user", "assistant")


class ReplyText(str):
    """A model's own words, which remember the control tokens among them, such as <think>."""

    escaped: str


def _text(stored: bytes) -> str:
    return stored.decode(errors="replace")


def _check_message(message: object) -> None:
    if not isinstance(message, Mapping) or not isinstance(message.get("content"), str):
        raise ValueError(f"a message is {message!r:.80}, expected a dict with a str as content")
    if (role := message.get("role")) not in _ROLES:
        raise ValueError(f"a message has the role {role!r:.80}, expected one of {_ROLES}")


class Prompts:
    def __init__(
        self,
        info: "LanguageModelInfo",
        tokenizer_path: str | os.PathLike[str] | None,
        chat_template: str | None,
    ) -> None:
        tokenizer = (
            tokenizer_from_section(info["tokenizer"], info["is_sentencepiece"])
            if tokenizer_path is None
            else tokenizer_from_file(tokenizer_path)
        )
        source = _text(info["chat_template"]) if chat_template is None else chat_template
        affixes = {role: list(map(_text, pair)) for role, pair in info["affixes"].items()}
        markers = [info["start"], info["padding"], *info["stops"]]
        texts = [source, *map("".join, affixes.values()), *(_text(text) for _, text in markers)]
        self._context_length = info["context_length"]
        self.vocabulary = Vocabulary(tokenizer, texts)

        self.start, self.padding, *self.stops = (
            list(tokens) or self.vocabulary.encode(_text(text)) for tokens, text in markers
        )
        self.stop_tokens: list[int] = []
        self.stop_texts: list[str] = []
        for stop in filter(None, self.stops):
            self._add_stop(stop)

        # Templates name the last token of a turn. Files give that one by number, if any.
        numbered = [tokens[0] for tokens, _ in info["stops"] if len(tokens) == 1]
        end = self.vocabulary.decode((numbered + self.stop_tokens)[:1])
        self.affixes = affixes
        if any(affixes["user"]):
            source = source or FROM_AFFIXES
            affixes["assistant"][1] = affixes["assistant"][1] or end
        begin = self.vocabulary.decode(self.start)
        self._variables = {"bos_token": begin, "eos_token": end, "affixes": affixes}
        self._template = ChatTemplate(source, self._variables) if source else None

    def with_template(self, source: str) -> Self:
        """Return a copy with another template, whose tags are control tokens too."""
        other = copy.copy(self)
        other.vocabulary = Vocabulary(
            self.vocabulary.tokenizer, [source, *self.vocabulary.controls]
        )
        other._template = ChatTemplate(source, self._variables)
        return other

    def _add_stop(self, stop: list[int]) -> None:
        """A stop such as ".<|im_end|>\\n" ends at its control token, and the "." is kept."""
        controls = [token for token in stop if token in self.vocabulary.control_names]
        if controls or len(stop) == 1:
            self.stop_tokens.append((controls or stop)[0])
        else:
            self.stop_texts.append(self.vocabulary.decode(stop))

    def check_length(self, characters: int) -> None:
        """Refuse a prompt that is far too long, without taking the time to tokenise it."""
        if characters > self._context_length * _MOST_CHARACTERS_IN_A_TOKEN:
            raise ValueError(
                f"the prompt has {characters} characters, but the model's context holds "
                f"{self._context_length} tokens"
            )

    def encode_text(self, text: str) -> list[int]:
        return self.vocabulary.encode(self.vocabulary.escape(text))

    def encode_chat(self, messages: Messages, variables: Mapping[str, Any]) -> list[int]:
        tokens = self.vocabulary.encode(self.render(messages, variables))
        return tokens if tokens[: len(self.start)] == self.start else self.start + tokens

    def render(self, messages: Messages, variables: Mapping[str, Any]) -> str:
        """Return the conversation as escaped text."""
        if self._template is None:
            raise ValueError("the model has no chat template: give one as chat_template")
        listed = (
            [{"role": "user", "content": messages}] if isinstance(messages, str) else list(messages)
        )
        if not listed:
            raise ValueError("there are no messages")
        for message in listed:
            _check_message(message)
        self.check_length(sum(len(message["content"]) for message in listed))
        escaped = {name: self._escape_value(value) for name, value in variables.items()}
        return self._template.render([self._escape_message(m) for m in listed], escaped)

    def _escape_message(self, message: Mapping[str, Any]) -> tuple[str, str]:
        role, content = message["role"], message["content"]
        if isinstance(content, ReplyText) and role == "assistant":
            return role, content.escaped
        return role, self.vocabulary.escape(content)

    def _escape_value(self, value: object) -> object:
        if isinstance(value, str):
            return self.vocabulary.escape(value)
        if isinstance(value, Mapping):
            return {self._escape_value(key): self._escape_value(v) for key, v in value.items()}
        if isinstance(value, list | tuple):
            return [self._escape_value(item) for item in value]
        if value is None or isinstance(value, int | float):
            return value
        raise ValueError(f"a template's variable is {value!r:.80}, expected a value as in JSON")
