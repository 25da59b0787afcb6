"""A reply that is written as it is read."""

import time
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Literal, Self

from midge._language.generator import CONTEXT_FULL, STOPPED, Sampling, SharedGenerator
from midge._language.prompts import ReplyText
from midge._language.vocabulary import Decoder, Vocabulary

FinishReason = Literal["stop", "max_tokens", "context", "cancelled"]

# SplitMix64 adds this to its state for each token. So a reply that lost its turn can go on with the
# random numbers that it would have had.
_SEED_STEP = 0x9E3779B97F4A7C15


class Reply(Iterator[str]):
    """Iterate over it for pieces of text, or call `str` on it for the whole reply."""

    def __init__(
        self,
        generator: SharedGenerator,
        prompt: Sequence[int],
        sampling: Sampling,
        *,
        max_tokens: int | None,
        context: int | None,
        decoder: Decoder | None,
        stop_texts: Sequence[str],
    ) -> None:
        self.prompt = list(prompt)
        self.tokens: list[int] = []
        self.finish_reason: FinishReason | None = None
        self.prefill_seconds = 0.0  # Up to the first token.
        self.decode_seconds = 0.0  # For all later ones.
        self._generator = generator
        self._sampling = sampling
        self._max_tokens = max_tokens
        self._context = context  # None stands for the model's own.
        self._decoder = decoder
        self._stop_texts = stop_texts
        self._key = object()
        self._is_cancelled = False
        self._decoded = 0  # The tokens that `decode_seconds` is for, a stop token included.
        self._pieces: list[str] = []  # This and the next are escaped.
        self._held = ""  # It may be the start of a stop text.
        with generator.lock:
            self.cached_tokens = generator.start(self._key, self.prompt, sampling)

    @property
    def text(self) -> str:
        """The text so far."""
        return Vocabulary.unescape("".join(self._pieces))

    @property
    def message(self) -> dict[str, str]:
        """The text so far as a message, to add to the conversation."""
        content = ReplyText(self.text)
        content.escaped = "".join(self._pieces)
        return {"role": "assistant", "content": content}

    @property
    def prefill_rate(self) -> float:
        """Tokens a second, for the part of the prompt that was not in the cache."""
        count = len(self.prompt) - self.cached_tokens
        return count / self.prefill_seconds if self.prefill_seconds else 0.0

    @property
    def decode_rate(self) -> float:
        """Tokens a second, after the first."""
        return self._decoded / self.decode_seconds if self.decode_seconds else 0.0

    def cancel(self) -> None:
        """End the reply soon. Any thread may call this."""
        self._is_cancelled = True
        if self._generator.owner is self._key:
            self._generator.native.cancel()

    def finish(self) -> Self:
        """Write the rest of the reply."""
        for _ in self:
            pass
        return self

    def __str__(self) -> str:
        return self.finish().text

    def __next__(self) -> str:
        try:
            return self._next_piece()
        except KeyboardInterrupt:  # It may have come between a token and its text.
            self.finish_reason = "cancelled"
            raise

    def _next_piece(self) -> str:
        while self.finish_reason is None:
            token = self._next_token()
            if self._decoder is None:
                continue
            added = self._decoder.finish() if token is None else self._decoder.add(token)
            if piece := self._release(self._held + added):
                self._pieces.append(piece)
                return Vocabulary.unescape(piece)
        raise StopIteration

    def _release(self, escaped: str) -> str:
        """Return the text that cannot be part of a stop text, and hold back the rest."""
        text = Vocabulary.unescape(escaped)
        ends = [at for stop in self._stop_texts if (at := text.find(stop)) >= 0]
        if ends:
            self.finish_reason = "stop"
        elif self.finish_reason is None:
            ends = [
                at
                for at in range(len(text))
                if any(stop.startswith(text[at:]) for stop in self._stop_texts)
            ]
        piece, self._held = Vocabulary.cut(escaped, min(ends, default=len(text)))
        return piece

    def _next_token(self) -> int | None:
        """Return None at the end, and set `finish_reason`."""
        if len(self.tokens) == self._max_tokens:
            self.finish_reason = "max_tokens"
            return None
        length = len(self.prompt) + len(self.tokens)
        token = CONTEXT_FULL if length == self._context else self._compute()
        if token is None:
            self.finish_reason = "cancelled"
        elif token == STOPPED:
            self.finish_reason = "stop"
        elif token == CONTEXT_FULL:
            self.finish_reason = "context"
            message = f"the reply is cut short, since the context of {length} tokens is full"
            # `warn` would show this for only the first such reply.
            warnings.warn_explicit(message, RuntimeWarning, "midge", 0, __name__)
        else:
            self.tokens.append(token)
            return token
        return None

    def _compute(self) -> int | None:
        generator = self._generator
        while not self._is_cancelled:
            with generator.lock:
                if generator.owner is not self._key:
                    seed = self._sampling.seed + len(self.tokens) * _SEED_STEP
                    sampling = replace(self._sampling, seed=seed)
                    generator.start(self._key, self.prompt + self.tokens, sampling)
                    if self._is_cancelled:  # `start` may have undone the native cancel.
                        break
                start = time.perf_counter()
                try:
                    token = generator.native.next()
                except InterruptedError:  # The cancel may have been meant for another reply.
                    generator.owner = None
                    continue
                except BaseException:
                    generator.owner = None
                    raise
            if not self.tokens:
                self.prefill_seconds = time.perf_counter() - start
            elif token != CONTEXT_FULL:
                self.decode_seconds += time.perf_counter() - start
                self._decoded += 1
            return token
        return None
