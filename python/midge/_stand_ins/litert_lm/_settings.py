"""The plain values of litert_lm."""

import enum
from dataclasses import dataclass, field
from typing import ClassVar, NoReturn


def refuse(feature: str) -> NoReturn:
    raise NotImplementedError(f"Midge does not support {feature}")


class Backend:
    CPU: ClassVar[type["CPU"]]
    GPU: ClassVar[type["GPU"]]
    NPU: ClassVar[type["NPU"]]

    def get_name(self) -> str:
        return type(self).__name__.lower()


@dataclass(frozen=True, kw_only=True)
class CPU(Backend):
    thread_count: int | None = None


@dataclass(frozen=True, kw_only=True)
class GPU(Backend):
    gpu_decode_steps_per_sync: int | None = None


@dataclass(frozen=True, kw_only=True)
class NPU(Backend):
    litert_dispatch_lib_dir: str | None = None


Backend.CPU, Backend.GPU, Backend.NPU = CPU, GPU, NPU

ActivationDataType = enum.IntEnum("ActivationDataType", "FLOAT32 FLOAT16 INT16 INT8", start=0)
LogSeverity = enum.IntEnum(
    "LogSeverity",
    {"VERBOSE": 0, "DEBUG": 1, "INFO": 2, "WARNING": 3, "ERROR": 4, "FATAL": 5, "SILENT": 1000},
)


def set_min_log_severity(severity: LogSeverity) -> None:
    """Midge writes no log."""


@dataclass
class SamplerConfig:
    top_k: int | None = None
    top_p: float | None = None
    temperature: float | None = None
    seed: int | None = None


@dataclass
class ThinkingConfig:
    enable_thinking: bool = True
    thinking_token_budget: int = -1


@dataclass
class BenchmarkInfo:
    init_time_in_second: float
    time_to_first_token_in_second: float
    last_prefill_token_count: int
    last_prefill_tokens_per_second: float
    last_decode_token_count: int
    last_decode_tokens_per_second: float


@dataclass
class Responses:
    texts: list[str] = field(default_factory=list)
    scores: list[float] = field(default_factory=list)
    token_lengths: list[int] = field(default_factory=list)
    token_scores: list[list[float]] = field(default_factory=list)
