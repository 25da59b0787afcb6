"""Runs a model in LiteRT or TFLite Micro.

They live in a child process, so that an abort there is one more failure for Hypothesis to shrink,
and so that a sanitizer watches Midge alone.
"""

import atexit
import os
import pickle
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from enum import Enum
from functools import cache
from pathlib import Path

from rig.dtypes import Array


class Oracle(Enum):
    REFERENCE = "BUILTIN_REF"
    UNSHARED = "BUILTIN_REF unshared"  # The same, with no tensor in the memory of another.
    BUILTIN = "BUILTIN_WITHOUT_DEFAULT_DELEGATES"
    XNNPACK = "BUILTIN"
    MICRO = "tflite-micro"


class OracleError(Exception):
    """The oracle refused a model, or died of it."""


class _Child:
    def __init__(self) -> None:
        self.log = tempfile.TemporaryFile("a+b")  # noqa: SIM115 (`stop` closes it)
        self.process = subprocess.Popen(
            [sys.executable, "-P", Path(__file__).with_name("upstream_child.py")],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self.log,
            env={name: value for name, value in os.environ.items() if name != "LD_PRELOAD"},
        )
        atexit.register(self.stop)

    def stop(self) -> None:
        atexit.unregister(self.stop)
        with self.log, self.process:
            self.process.kill()

    def ask(self, *request: object) -> list[list[Array]] | str:
        """The outputs of each run, or why there are none."""
        assert self.process.stdin
        assert self.process.stdout
        self.log.truncate(0)
        pickle.dump(request, self.process.stdin)
        self.process.stdin.flush()
        answer: list[list[Array]] | str
        try:
            answer = pickle.load(self.process.stdout)
        except EOFError:
            answer = f"its process died with status {self.process.wait()}"
        if isinstance(answer, str):
            self.log.seek(0)
            answer += "\n" + self.log.read().decode(errors="replace")
        return answer


_child = cache(_Child)


def run_upstream(
    oracle: Oracle, file: bytes, feeds: Sequence[Sequence[Array]], output_count: int
) -> list[list[Array]]:
    """The outputs of each run, all on one interpreter."""
    if _child().process.poll() is not None:
        _child().stop()
        _child.cache_clear()
    answer = _child().ask(oracle.value, file, feeds, output_count)
    if isinstance(answer, str):
        raise OracleError(f"{oracle} cannot run this case: {answer}")
    return answer
