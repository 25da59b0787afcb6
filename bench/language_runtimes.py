"""How each runtime is timed on a language model. Each has its default settings, but for threads."""

import importlib
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from machine import resident_bytes

LLAMA_CPP_TYPES = {"int8": "Q8_0", "int4": "Q4_0"}
CONTEXT = 1024  # For llama.cpp. The other files have their own.


class Job(NamedTuple):
    folder: Path
    weights: str
    threads: int
    prompt: list[int]
    first_token: int | None  # What the reply must start with, if that is known.
    decode_tokens: int
    # LiteRT-LM keeps packed weights here. So it starts faster in all rounds but the first.
    cache_folder: str

    @property
    def container(self) -> str:
        return str(self.folder / f"{self.weights}.litertlm")

    def check(self, runtime: str, first_token: int) -> None:
        if self.first_token not in (None, first_token):
            raise RuntimeError(f"{runtime} gave the token {first_token}, not {self.first_token}")


class Result(NamedTuple):
    prefill_rate: float
    decode_rate: float
    first_token_seconds: float  # From opening the file to the first token after the prompt.
    peak_bytes: float


Timing = tuple[float, float, float]  # The first three members of a Result.


def _time_midge(midge: Any, job: Job) -> Timing:  # noqa: ANN401
    start = time.perf_counter()
    model = midge.LanguageModel(job.container, threads=job.threads)
    load = time.perf_counter() - start
    options = {"max_tokens": job.decode_tokens + 1, "temperature": 0, "ignore_stop_tokens": True}
    reply = model.generate(job.prompt, **options).finish()
    job.check("Midge", reply.tokens[0])
    return reply.prefill_rate, reply.decode_rate, load + reply.prefill_seconds


def _time_litert_lm(litert_lm: Any, job: Job) -> Timing:  # noqa: ANN401
    litert_lm.set_min_log_severity(litert_lm.LogSeverity.SILENT)
    backend = litert_lm.Backend.CPU(thread_count=job.threads)
    start = time.perf_counter()
    info = litert_lm.Benchmark(
        job.container, backend, len(job.prompt), job.decode_tokens, cache_dir=job.cache_folder
    ).run()
    whole = time.perf_counter() - start
    # The first estimate includes closing the model, and the second is its own. It gets the better.
    later = (job.decode_tokens - 1) / info.last_decode_tokens_per_second
    first_token = min(whole - later, info.init_time_in_second + info.time_to_first_token_in_second)
    return info.last_prefill_tokens_per_second, info.last_decode_tokens_per_second, first_token


def _time_llama_cpp(llama: Any, job: Job) -> Timing:  # noqa: ANN401
    start = time.perf_counter()
    path = bytes(job.folder / f"{job.weights}.gguf")
    model = llama.llama_model_load_from_file(path, llama.llama_model_default_params())
    settings = llama.llama_context_default_params()
    settings.n_ctx, settings.n_threads, settings.n_threads_batch = CONTEXT, job.threads, job.threads
    context = llama.llama_init_from_model(model, settings)
    vocabulary = llama.llama_vocab_n_tokens(llama.llama_model_get_vocab(model))

    def next_token(tokens: list[int]) -> int:
        array = (llama.llama_token * len(tokens))(*tokens)
        if llama.llama_decode(context, llama.llama_batch_get_one(array, len(tokens))):
            raise RuntimeError("llama_decode has failed")
        logits = llama.llama_get_logits_ith(context, -1)
        return int(np.ctypeslib.as_array(logits, (vocabulary,)).argmax())

    loaded = time.perf_counter()
    token = next_token(job.prompt)
    first = time.perf_counter()
    job.check("llama.cpp", token)
    for _ in range(job.decode_tokens):
        token = next_token([token])
    decode_rate = job.decode_tokens / (time.perf_counter() - first)
    return len(job.prompt) / (first - loaded), decode_rate, first - start


def quantize_for_llama_cpp(folder: Path, weights: str) -> None:
    result = folder / f"{weights}.gguf"
    if result.exists():
        return
    llama = importlib.import_module("llama_cpp")
    importlib.import_module("llama_cpp._logger").set_verbose(False)
    settings = llama.llama_model_quantize_default_params()
    settings.ftype = getattr(llama, f"LLAMA_FTYPE_MOSTLY_{LLAMA_CPP_TYPES[weights]}")
    unfinished = result.with_suffix(".part")
    if llama.llama_model_quantize(bytes(folder / "float16.gguf"), bytes(unfinished), settings):
        raise RuntimeError(f"llama.cpp could not write {result}")
    unfinished.rename(result)


# The modules to import before the clock starts, and the function that takes the first of them.
RUNTIMES: dict[str, tuple[list[str], Callable[[Any, Job], Timing]]] = {
    "Midge": (["midge", "tokenizers"], _time_midge),
    "LiteRT-LM": (["litert_lm"], _time_litert_lm),
    "llama.cpp": (["llama_cpp"], _time_llama_cpp),
}


def measure(name: str, job: Job) -> Result:
    """Call this in a new process."""
    modules, run = RUNTIMES[name]
    first, *_ = [importlib.import_module(module) for module in modules]
    if name == "llama.cpp":
        importlib.import_module("llama_cpp._logger").set_verbose(False)
    Path("/proc/self/clear_refs").write_text("5")  # Resets the peak.
    before = resident_bytes("VmRSS")
    return Result(*run(first, job), resident_bytes("VmHWM") - before)
