"""midge.LanguageModel."""

import os
import random
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypedDict, Unpack

import numpy as np
from numpy.typing import NDArray

from midge import _native
from midge._language.generator import Sampling, SharedGenerator
from midge._language.prompts import Messages, Prompts
from midge._language.reply import Reply
from midge._language.vocabulary import Decoder
from midge._loading import choose_threads

_USUAL_THREADS = 4  # Decoding waits for memory, which more threads seldom make faster.


class Options(TypedDict, total=False):
    """For one reply. None means the default, which for sampling is what the model's file says."""

    max_tokens: int | None
    temperature: float | None
    top_k: int | None
    top_p: float | None
    seed: int | None
    stop: Sequence[str | int] | str | None
    ignore_stop_tokens: bool


def _usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _check_count(name: str, count: int | None) -> None:
    if count is not None and (not isinstance(count, int) or count < 0):
        raise ValueError(f"{name} is {count!r}, expected an int of at least 0")


class LanguageModel:
    """A .litertlm, .task or .tflite language model, with one cache.

    `tokenizer` is the path of a tokenizer.json or of a SentencePiece model, and `chat_template` is
    a template in Jinja. They take the place of the file's own.
    """

    def __init__(
        self,
        path: str | os.PathLike[str],
        *,
        threads: int | None = None,
        tokenizer: str | os.PathLike[str] | None = None,
        chat_template: str | None = None,
    ) -> None:
        threads = min(_usable_cores(), _USUAL_THREADS) if threads is None else threads
        self.threads = choose_threads("threads", threads)
        native = _native.Generator(path)
        info = native.describe()
        self.vocabulary_size = info["vocabulary_size"]
        self.context_length = info["context_length"]
        self._usual_sampling = info["sampling"]
        has_text = tokenizer is not None or info["tokenizer"]
        with ThreadPoolExecutor(1) as pool:  # The tokenizer loads while the model is planned.
            prompts = pool.submit(Prompts, info, tokenizer, chat_template) if has_text else None
            needs_padding = not info["keeps_every_position"]
            padding = prompts.result().padding if prompts and needs_padding else []
            native.plan(
                self.threads,
                os.environ.get("MIDGE_INSTRUCTION_SET") or None,
                padding[0] if len(padding) == 1 and padding[0] < self.vocabulary_size else -1,
            )
        self._prompts = prompts.result() if prompts else None
        self._generator = SharedGenerator(native)

    def chat(
        self,
        messages: Messages,
        *,
        template_variables: Mapping[str, Any] | None = None,
        **options: Unpack[Options],
    ) -> Reply:
        """Answer a user's text, or a conversation: a list of {"role": ..., "content": ...}."""
        prompt = self._text.encode_chat(messages, template_variables or {})
        return self._reply(prompt, options, is_new_text=True)

    def generate(self, prompt: str | Sequence[int], **options: Unpack[Options]) -> Reply:
        """Continue a text, or a list of tokens, with no chat template."""
        return self._reply(self._tokens_of(prompt), options, is_new_text=False)

    def logits(self, prompt: str | Sequence[int]) -> NDArray[np.float32]:
        """Return the score of each token to come after the prompt."""
        tokens = self._tokens_of(prompt)
        with self._generator.lock:
            self._generator.start(None, tokens, Sampling())
            return np.frombuffer(self._generator.native.logits(), np.float32)

    def encode(self, text: str) -> list[int]:
        """Tokenise text. The result has no start token, and no other control token."""
        return self._text.encode_text(text)

    def decode(self, tokens: Iterable[int]) -> str:
        tokens = list(tokens)
        for token in tokens:
            if not 0 <= token < self.vocabulary_size:
                last = self.vocabulary_size - 1
                raise ValueError(f"there is no token {token}: the model's are from 0 to {last}")
        return self._text.vocabulary.decode(tokens)

    @property
    def _text(self) -> Prompts:
        if self._prompts is None:
            raise ValueError("the model's file has no tokenizer: give one as tokenizer")
        return self._prompts

    def _tokens_of(self, prompt: str | Sequence[int]) -> list[int]:
        if isinstance(prompt, bytes | bytearray):
            raise TypeError("the prompt is bytes, expected a str or a list of tokens")
        if not isinstance(prompt, str):
            return list(prompt)
        self._text.check_length(len(prompt))
        return self._text.start + self.encode(prompt)

    def _reply(
        self, prompt: list[int], options: Options, is_new_text: bool, context: int | None = None
    ) -> Reply:
        """A reply that continues the prompt's text may start with a space.

        `context` limits the length of the prompt and the reply together.
        """
        if unknown := options.keys() - Options.__annotations__.keys():
            raise TypeError(f"there is no option {min(unknown)!r}")
        _check_count("max_tokens", options.get("max_tokens"))
        given = options.get("stop") or []
        stops: list[str | int] = [given] if isinstance(given, str) else list(given)
        if "" in stops:
            raise ValueError("a stop text is empty")
        prompts = self._text if any(isinstance(stop, str) for stop in stops) else self._prompts
        if prompts:
            stops += prompts.stop_tokens + prompts.stop_texts
        if options.get("ignore_stop_tokens"):
            stops = []
        before = [] if is_new_text else prompt
        return Reply(
            self._generator,
            prompt,
            self._sampling(options, [stop for stop in stops if not isinstance(stop, str)]),
            max_tokens=options.get("max_tokens"),
            context=context,
            decoder=Decoder(prompts.vocabulary, before) if prompts else None,
            stop_texts=[stop for stop in stops if isinstance(stop, str)],
        )

    def _sampling(self, options: Options, stop_tokens: list[int]) -> Sampling:
        temperature, top_k, top_p = (
            options.get("temperature"),
            options.get("top_k"),
            options.get("top_p"),
        )
        _check_count("top_k", top_k)
        usual_temperature, usual_k, usual_p = self._usual_sampling
        if top_k is not None or top_p is not None:
            usual_temperature = usual_temperature or 1.0  # They would do nothing at 0.
        seed = options.get("seed")
        return Sampling(
            usual_temperature if temperature is None else temperature,
            usual_k if top_k is None else min(top_k, self.vocabulary_size),
            usual_p if top_p is None else top_p,
            random.SystemRandom().getrandbits(64) if seed is None else seed,
            stop_tokens,
            options.get("ignore_stop_tokens", False),
        )
