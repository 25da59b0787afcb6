"""Text to tokens and back, in such a way that only a chat template can write a control token.

A template joins its own text and the messages into one string. So before that, each character of a
message that could start a control token is followed by an escape mark. Control tokens are then
looked for in the template's output, and the marks are removed from the text between them.
"""

import re
from collections.abc import Iterable, Sequence

from midge._language.tokenizer import Tokenizer

_MARK = "\udfff"  # Half of a surrogate pair, which valid text never has.
_TAG = re.compile(r"<[^<>\s]{1,40}>|\[[^\[\]\s]{2,40}\]")  # Such as <start_of_turn> or [INST].
_MOST_TOKENS_IN_A_CHARACTER = 4


class Vocabulary:
    def __init__(self, tokenizer: Tokenizer, templates: Iterable[str]) -> None:
        """Control tokens are the special ones, and those that `templates` use as tags."""
        self.tokenizer = tokenizer
        tags = {tag: tokenizer.find(tag) for text in templates for tag in _TAG.findall(text)}
        self.controls = {tag: n for tag, n in tags.items() if n is not None} | tokenizer.special
        self.controls.pop("", None)
        self.control_names = {number: name for name, number in self.controls.items()}
        self._lengths = sorted({len(name) for name in self.controls}, reverse=True)
        # Any tag's start is marked, since a reply may go on to a model with other control tokens.
        starts = re.escape("".join({"<", "[", *(name[0] for name in self.controls)}))
        self._start = re.compile(f"[{starts}]")

    def escape(self, text: str) -> str:
        try:
            text.encode()
        except UnicodeEncodeError as error:
            raise ValueError(f"the text is not valid Unicode at position {error.start}") from None
        return self._start.sub(lambda start: start[0] + _MARK, text)

    @staticmethod
    def unescape(text: str) -> str:
        return text.replace(_MARK, "")

    @staticmethod
    def cut(escaped: str, count: int) -> tuple[str, str]:
        """Divide escaped text after `count` of its characters, not counting marks."""
        characters = re.findall(f"(?s).{_MARK}?", escaped)
        return "".join(characters[:count]), "".join(characters[count:])

    def split(self, text: str) -> list[tuple[str, str]]:
        """Return each control token with the text after it. The first has "" as its token."""
        parts, control, done = [], "", 0
        for start in self._start.finditer(text):
            at = start.start()
            if at < done or text.startswith(_MARK, at + 1):
                continue
            names = (text[at : at + length] for length in self._lengths)
            if name := next((name for name in names if name in self.controls), ""):
                parts.append((control, text[done:at]))
                control, done = name, at + len(name)
        return [*parts, (control, text[done:])]

    def encode(self, escaped: str) -> list[int]:
        tokens = []
        for control, text in self.split(escaped):
            if control:
                tokens.append(self.controls[control])
            # Cut what spells a control token after its first character.
            plain = self.split(self.unescape(text))
            heads = [name[:1] for name, _ in plain[1:]] + [""]
            for (name, rest), head in zip(plain, heads, strict=True):
                tokens += self._encode_plain(name[1:] + rest + head, "" if name else control)
        return tokens

    def _encode_plain(self, text: str, after: str) -> list[int]:
        tokens = self.tokenizer.encode(text, after)
        if self.control_names.keys().isdisjoint(tokens):
            return tokens
        if text in self.controls and len(text) == 1:
            raise ValueError(f"{text!r} is a control token, and this model cannot take it as text")
        if len(text) <= 1:
            return tokens  # The token for an unknown character.
        # The tokenizer's normalisation has made a control token out of other characters.
        middle = len(text) // 2
        return self._encode_plain(text[:middle], after) + self._encode_plain(text[middle:], "")

    def decode(self, tokens: Iterable[int]) -> str:
        decoder = Decoder(self)
        pieces = [decoder.add(token) for token in tokens]
        return self.unescape("".join(pieces) + decoder.finish())


class Decoder:
    """Turns tokens into escaped text as they come. A character may take several tokens."""

    def __init__(self, vocabulary: Vocabulary, before: Sequence[int] = ()) -> None:
        self._vocabulary = vocabulary
        # Tokenizers drop a space from the start, so each token is decoded after the earlier one.
        self._shown = self._last_whole_character(before)
        self._waiting: list[int] = []

    def _last_whole_character(self, tokens: Sequence[int]) -> list[int]:
        """Some decoders spoil a whole run of bytes that starts in the middle of a character."""
        for count in range(1, _MOST_TOKENS_IN_A_CHARACTER + 1):
            last = list(tokens[-count:])
            if all(map(self._is_text, last)) and "\ufffd" not in self._vocabulary.tokenizer.decode(
                last
            ):
                return last
        return []

    def _is_text(self, token: int) -> bool:
        vocabulary = self._vocabulary
        return 0 <= token < vocabulary.tokenizer.size and token not in vocabulary.control_names

    def add(self, token: int) -> str:
        if self._is_text(token):
            self._waiting.append(token)
            return self._take(is_last=False)
        # A model may have more logits than its tokenizer has tokens.
        return self.finish() + self._vocabulary.control_names.get(token, "\ufffd")

    def finish(self) -> str:
        text = self._take(is_last=True)
        self._shown = []
        return text

    def _take(self, is_last: bool) -> str:
        decode = self._vocabulary.tokenizer.decode
        text = decode(self._shown + self._waiting)[len(decode(self._shown)) :]
        if not is_last and (not text or text.endswith("\ufffd")):
            return ""
        self._shown, self._waiting = self._waiting, []
        return self._vocabulary.escape(text)
