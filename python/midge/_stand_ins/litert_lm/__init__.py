"""The part of LiteRT-LM's Python interface that deals with text, on midge.LanguageModel."""

from typing import NoReturn

from ._engine import Benchmark, Conversation, Engine, Session
from ._messages import Content, Contents, Message, Role
from ._settings import (
    ActivationDataType,
    Backend,
    BenchmarkInfo,
    LogSeverity,
    Responses,
    SamplerConfig,
    ThinkingConfig,
    refuse,
    set_min_log_severity,
)

AbstractBenchmark, AbstractConversation = Benchmark, Conversation
AbstractEngine, AbstractSession = Engine, Session

__all__ = [
    "AbstractBenchmark",
    "AbstractConversation",
    "AbstractEngine",
    "AbstractSession",
    "ActivationDataType",
    "Backend",
    "Benchmark",
    "BenchmarkInfo",
    "Content",
    "Contents",
    "Conversation",
    "Engine",
    "LogSeverity",
    "Message",
    "Responses",
    "Role",
    "SamplerConfig",
    "Session",
    "ThinkingConfig",
    "set_min_log_severity",
]

# A program may import these, and name them in annotations. It fails only when it uses one.
_MISSING = (
    "ConstrainedDecodingConfig",
    "EmbeddingEngine",
    "EmbeddingOptions",
    "LoraConfig",
    "LoraRankConfig",
    "ModelInfo",
    "NoRepeatNgramConfig",
    "RepetitionPenaltyConfig",
    "ResponseFormat",
    "SuppressTokensConfig",
    "Tool",
    "ToolCall",
    "ToolEventHandler",
    "tool_from_function",
)


def __getattr__(name: str) -> type:
    if name not in _MISSING:
        raise AttributeError(f"Midge does not support litert_lm.{name}")

    def fail(*_: object, **__: object) -> NoReturn:
        refuse(f"litert_lm.{name}")

    return type(name, (), {"__new__": fail, "json": fail, "regex": fail})
