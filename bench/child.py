"""Running a runtime in a child process, so that a crash loses only one model."""

import multiprocessing
import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, TypeVar

from agreement import Outputs
from runtimes import STARTERS

Result = TypeVar("Result")
Announce = Callable[[str], None]  # Takes the name of the runtime that is about to run.


class RunError(Exception):
    """A runtime has refused a model, crashed on it, or given a wrong answer."""

    def __init__(self, runtime: str, what: str) -> None:
        super().__init__(f"{runtime} {what}")
        self.runtime = runtime


def is_midge_at_fault(failures: Iterable[RunError]) -> bool:
    return any(failure.runtime.startswith("Midge") for failure in failures)


def _serve(work: Callable[[Announce], object], parent: Connection) -> None:
    try:
        parent.send(("result", work(lambda runtime: parent.send(("running", runtime)))))
    except (RuntimeError, ValueError) as error:
        parent.send(("refused", " ".join(str(error).split())))
    os._exit(0)


def run_apart(work: Callable[[Announce], Result]) -> Result:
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

    return run_apart(work)
