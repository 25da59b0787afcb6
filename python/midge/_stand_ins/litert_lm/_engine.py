"""Engine, and the ways in which it generates."""

import contextlib
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

from midge import LanguageModel, Reply
from midge._language.model import Options

from ._messages import AnyMessage, Contents, Message, plain_message
from ._settings import CPU, Backend, BenchmarkInfo, Responses, SamplerConfig, ThinkingConfig, refuse

# Arguments that only tune LiteRT-LM's speed or memory, or that matter only beside refused ones.
_IGNORED = {
    "activation_data_type",
    "automatic_tool_calling",
    "enable_benchmark",
    "enable_speculative_decoding",
    "enable_ynnpack",
    "filter_channel_content_from_kv_cache",
    "use_ringbuffers_local_attention",
}


def _refuse_others(arguments: Mapping[str, object]) -> None:
    for name, value in arguments.items():
        if value and name not in _IGNORED:
            refuse(f"the argument {name}")


@contextlib.contextmanager
def _as_runtime_errors() -> Iterator[None]:
    """LiteRT-LM raises RuntimeError for a bad file or prompt."""
    try:
        yield
    except ValueError as error:
        raise RuntimeError(str(error)) from error


def _sampling(config: SamplerConfig | None) -> Options:
    if config is None:
        return Options(seed=0)
    # These are LiteRT-LM's defaults.
    return Options(
        top_k=1 if config.top_k is None else config.top_k,
        top_p=0.95 if config.top_p is None else config.top_p,
        temperature=1.0 if config.temperature is None else config.temperature,
        seed=config.seed or 0,
    )


def _thinking(config: ThinkingConfig | None) -> dict[str, bool]:
    if config and config.enable_thinking and config.thinking_token_budget >= 0:
        refuse("thinking_token_budget")
    return {"enable_thinking": config.enable_thinking} if config else {}


class _Closable:
    _is_closed = False

    def close(self) -> None:
        self._is_closed = True

    def _check_open(self) -> None:
        if self._is_closed:
            raise RuntimeError(f"the {type(self).__name__} is closed")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class Engine(_Closable):
    def __init__(
        self,
        model_path: str,
        backend: Backend | type[Backend] = CPU,
        max_num_tokens: int | None = None,
        max_num_images: int | None = None,
        cache_dir: str | None = None,
        **others: object,
    ) -> None:
        _refuse_others(others)
        self.backend = backend() if isinstance(backend, type) else backend
        if not isinstance(self.backend, CPU):
            refuse(f"Backend.{type(self.backend).__name__}")
        self.model_path, self.max_num_tokens, self.cache_dir = model_path, max_num_tokens, cache_dir
        start = time.perf_counter()
        with _as_runtime_errors():
            self._model = LanguageModel(model_path, threads=self.backend.thread_count)
        self._load_seconds = time.perf_counter() - start

    def close(self) -> None:
        super().close()
        vars(self).pop("_model", None)

    @property
    def _open_model(self) -> LanguageModel:
        self._check_open()
        return self._model

    @property
    def bos_token_id(self) -> int | None:
        return next(iter(self._open_model._text.start), None)

    @property
    def eos_token_ids(self) -> list[list[int]]:
        return [list(stop) for stop in self._open_model._text.stops]

    def tokenize(self, text: str) -> list[int]:
        """As in LiteRT-LM, the text may spell control tokens."""
        return self._open_model._text.vocabulary.encode(text)

    def detokenize(self, token_ids: list[int]) -> str:
        with _as_runtime_errors():
            return self._open_model.decode(token_ids)

    def create_conversation(
        self,
        *,
        messages: Sequence[Mapping[str, Any]] | None = None,
        system_message: str | None = None,
        extra_context: Mapping[str, Any] | None = None,
        thinking_config: ThinkingConfig | None = None,
        sampler_config: SamplerConfig | None = None,
        max_output_tokens: int | None = None,
        chat_template: str | None = None,
        **others: object,
    ) -> "Conversation":
        _refuse_others(others)
        conversation = Conversation(self, sampler_config, max_output_tokens)
        conversation.messages = messages or []
        conversation.extra_context = dict(extra_context or {}) | _thinking(thinking_config)
        first = [Message.system(system_message)] if system_message else []
        conversation._history = [plain_message(m) for m in (*first, *conversation.messages)]
        if chat_template:
            conversation._prompts = conversation._prompts.with_template(chat_template)
        return conversation

    def create_session(
        self,
        *,
        apply_prompt_template: bool = True,
        sampler_config: SamplerConfig | None = None,
        max_output_tokens: int | None = None,
        **others: object,
    ) -> "Session":
        _refuse_others(others)
        session = Session(self, sampler_config, max_output_tokens)
        session._applies_affixes = apply_prompt_template
        return session


class _Writer(_Closable):
    """What a conversation and a session have in common."""

    def __init__(
        self, engine: Engine, sampler_config: SamplerConfig | None, max_output_tokens: int | None
    ) -> None:
        self.sampler_config, self.max_output_tokens = sampler_config, max_output_tokens
        self._engine = engine
        self._reply: Reply | None = None
        self._replies = 0

    def _start(self, prompt: list[int], options: Options, is_new_text: bool = True) -> Reply:
        self._check_open()
        options = _sampling(self.sampler_config) | options
        # LiteRT-LM seeds once, so its turns differ from one another.
        options["seed"] = (options["seed"] or 0) + (self._replies << 32)
        options["max_tokens"] = options.get("max_tokens") or self.max_output_tokens
        limit = self._engine.max_num_tokens or None
        if limit and len(prompt) >= limit:
            raise RuntimeError(f"the prompt has {len(prompt)} tokens: max_num_tokens is {limit}")
        with _as_runtime_errors():
            self._reply = self._engine._open_model._reply(prompt, options, is_new_text, limit)
        self._replies += 1
        return self._reply

    def cancel_process(self) -> None:
        if self._reply:
            self._reply.cancel()

    def get_benchmark_info(self) -> BenchmarkInfo:
        if self._reply is None:
            raise RuntimeError("there is no reply to measure yet")
        reply = self._reply
        return BenchmarkInfo(
            self._engine._load_seconds,
            reply.prefill_seconds,
            len(reply.prompt) - reply.cached_tokens,
            reply.prefill_rate,
            len(reply.tokens),
            reply.decode_rate,
        )


class Conversation(_Writer):
    messages: Sequence[Mapping[str, Any]]  # Only the first ones, as in LiteRT-LM.
    extra_context: dict[str, Any]
    _history: list[dict[str, str]]

    def __init__(
        self, engine: Engine, sampler_config: SamplerConfig | None, max_output_tokens: int | None
    ) -> None:
        super().__init__(engine, sampler_config, max_output_tokens)
        self._prompts = engine._open_model._text

    @property
    def token_count(self) -> int:
        reply = self._reply
        if reply is None:
            return 0
        return len(reply.prompt) + len(reply.tokens) + (reply.finish_reason == "stop")

    def render_message_to_string(self, message: AnyMessage) -> str:
        """Return what the message would add to the conversation so far."""
        with _as_runtime_errors():
            text = self._prompts.render(
                [*self._history, plain_message(message)], self.extra_context
            )
            if self._reply:
                variables = self.extra_context | {"add_generation_prompt": False}
                text = text.removeprefix(self._prompts.render(self._history, variables))
        return self._prompts.vocabulary.unescape(text)

    def send_message(self, message: AnyMessage, **options: Any) -> Message:  # noqa: ANN401
        return Message.model(Contents.of("".join(self._send(message, **options))))

    def send_message_async(self, message: AnyMessage, **options: Any) -> Iterator[Message]:  # noqa: ANN401
        for text in self._send(message, **options):
            yield Message.model(Contents.of(text))

    def _send(
        self,
        message: AnyMessage,
        max_output_tokens: int | None = None,
        thinking_config: ThinkingConfig | None = None,
        **others: object,
    ) -> Iterator[str]:
        _refuse_others(others)
        messages = [*self._history, plain_message(message)]
        with _as_runtime_errors():
            prompt = self._prompts.encode_chat(
                messages, self.extra_context | _thinking(thinking_config)
            )
        reply = self._start(prompt, Options(max_tokens=max_output_tokens))
        # The history is kept current, since the caller may stop reading at any piece.
        for text in reply:
            self._history = [*messages, reply.message]
            yield text
        self._history = [*messages, reply.message]


class Session(_Writer):
    _applies_affixes: bool
    _waiting = ""  # Escaped text that the model has not seen yet.

    def run_prefill(self, contents: list[str]) -> None:
        """Without the model's affixes, the program writes the control tokens itself."""
        self._check_open()
        vocabulary, text = self._engine._open_model._text.vocabulary, "".join(contents)
        with _as_runtime_errors():
            self._waiting += vocabulary.escape(text) if self._applies_affixes else text

    def run_decode(self) -> Responses:
        return Responses(["".join(self._continue())], [0.0])

    def run_decode_async(self) -> Iterator[Responses]:
        return (Responses([text]) for text in self._continue())

    def run_text_scoring(self, *_: object, **__: object) -> Responses:
        refuse("run_text_scoring")

    def _continue(self) -> Reply:
        prompts, text, last = self._engine._open_model._text, self._waiting, self._reply
        if text and self._applies_affixes:
            user, model = prompts.affixes["user"], prompts.affixes["assistant"]
            text = (model[1] if last else "") + user[0] + text + user[1] + model[0]
        before = last.prompt + last.tokens if last else prompts.start
        self._waiting = ""
        return self._start(before + prompts.vocabulary.encode(text), Options(), is_new_text=False)


@dataclass
class Benchmark:
    model_path: str
    backend: Backend
    prefill_tokens: int = 256
    decode_tokens: int = 256
    max_num_tokens: int | None = None
    cache_dir: str | None = None
    enable_speculative_decoding: bool | None = None
    prompt: str = "How are you"
    activation_data_type: object = None
    use_ringbuffers_local_attention: bool | None = None
    enable_ynnpack: bool | None = None

    def run(self) -> BenchmarkInfo:
        with Engine(self.model_path, self.backend, self.max_num_tokens) as engine:
            prompt = (engine.tokenize(self.prompt) + [0] * self.prefill_tokens)[
                : self.prefill_tokens
            ]
            options = Options(max_tokens=self.decode_tokens, ignore_stop_tokens=True)
            session = engine.create_session()
            session._start(prompt, options).finish()
            return session.get_benchmark_info()
