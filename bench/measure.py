"""Checking and timing one model, in a child process, so that a crash loses only that model."""

import multiprocessing
import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, TypeVar

from agreement import FLOAT_NOISE, QUANTISED_NOISE, NoJudgeError, Outputs, disagreement
from runtimes import STARTERS, is_quantised
from timing import time_in_turns

THREADS = (1, 2)

Result = TypeVar("Result")
Announce = Callable[[str], None]  # Takes the name of the runtime that is about to run.
Times = dict[tuple[str, int], float]  # Seconds, by runtime and number of threads.


class RunError(Exception):
    """A runtime has refused a model, crashed on it, or given a wrong answer."""

    def __init__(self, runtime: str, what: str) -> None:
        super().__init__(f"{runtime} {what}")
        self.runtime = runtime


def _serve(work: Callable[[Announce], object], parent: Connection) -> None:
    try:
        parent.send(("result", work(lambda runtime: parent.send(("running", runtime)))))
    except (RuntimeError, ValueError) as error:
        parent.send(("refused", " ".join(str(error).split())))
    os._exit(0)


def _apart(work: Callable[[Announce], Result]) -> Result:
    """Does the work in a child. A failure is blamed on the runtime that it announced last."""
    receiver, sender = multiprocessing.Pipe(duplex=False)
    child = multiprocessing.get_context("fork").Process(target=_serve, args=(work, sender))
    child.start()
    sender.close()
    news: dict[str, Any] = {"running": "Midge"}
    with receiver, suppress(EOFError):
        while True:
            news.update([receiver.recv()])
    child.join()
    if "refused" in news:
        raise RunError(news["running"], f"cannot run it: {news['refused']}")
    if "result" not in news:
        raise RunError(news["running"], f"has crashed, with status {child.exitcode}")
    result: Result = news["result"]
    return result


def outputs_of(runtime: str, model: Path, threads: int = 1) -> Outputs:
    def work(announce: Announce) -> Outputs:
        announce(runtime)
        return STARTERS[runtime](model, threads).outputs

    return _apart(work)


def check(model: Path) -> None:
    """Raises a RunError unless Midge's outputs agree with LiteRT's."""
    ours = {threads: outputs_of("Midge", model, threads) for threads in THREADS}
    default = reference = outputs_of("LiteRT", model)
    if not any(disagreement(outputs, default, default, FLOAT_NOISE) for outputs in ours.values()):
        return  # The reference kernels are slow, and are not needed.
    with suppress(RunError):
        reference = outputs_of("LiteRT's reference", model)
    noise = QUANTISED_NOISE if is_quantised(model) else FLOAT_NOISE
    try:
        for threads, outputs in ours.items():
            if fault := disagreement(outputs, default, reference, noise):
                raise RunError("Midge", f"is wrong with num_threads={threads}: {fault}")
    except NoJudgeError as error:
        raise RunError("LiteRT", f"cannot judge Midge on this input: {error}") from error


def _time(model: Path, runtimes: Sequence[str], blocks: int, announce: Announce) -> Times:
    keys = [(runtime, threads) for threads in THREADS for runtime in runtimes]
    invokes = []
    for runtime, threads in keys:
        announce(runtime)
        invokes.append(STARTERS[runtime](model, threads).invoke)
    seconds = time_in_turns(invokes, blocks, lambda position: announce(keys[position][0]))
    return dict(zip(keys, seconds, strict=True))


def measure(model: Path, blocks: int, with_openvino: bool = False) -> Times:
    """OpenVINO is left out if it fails. Any other failure is a RunError."""
    check(model)
    try:
        runtimes = ["Midge", "LiteRT", *["OpenVINO"] * with_openvino]
        return _apart(partial(_time, model, runtimes, blocks))
    except RunError as error:
        if error.runtime != "OpenVINO":
            raise
    return _apart(partial(_time, model, ["Midge", "LiteRT"], blocks))
