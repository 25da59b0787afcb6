"""The model's file is cut short while the command is waiting for something else."""

import fcntl
import io
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest

from rig import Node, Tensor, constant

CHANGED = "model.tflite has changed while it was in use"


@pytest.fixture
def start(midge, save_model):
    """GATHER reads its table, of 4 bytes a row, from the file in every run."""

    def launch(rows, command, *words):
        table = constant(np.ones(rows), "float32")
        model = save_model(
            Node("GATHER", [table, Tensor("int32", (1,))], [Tensor("float32", (1,))])
        )
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return subprocess.Popen([midge.program, command, model, *words], text=True, **pipes)

    return launch


@pytest.mark.parametrize(("rows", "status"), [(1000, 0), (300_000, 1)])
def test_run(start, rows, status):
    os.mkfifo("x.npy")
    array = io.BytesIO()
    np.save(array, np.int32([rows // 2]))
    with start(rows, "run", "x.npy") as process:
        with Path("x.npy").open("wb") as pipe:  # This waits until the command wants its input.
            os.truncate("model.tflite", 0)
            pipe.write(array.getvalue())
        _, errors = process.communicate(timeout=60)
    assert (process.returncode, CHANGED in errors) == (status, bool(status))


def test_compile(start):
    Path("out").mkdir()
    folder = os.open("out", os.O_RDONLY)
    fcntl.flock(folder, fcntl.LOCK_EX)
    with start(300_000, "compile", "-o", "out") as process:
        waiting = f"-> FLOCK ADVISORY WRITE {process.pid} "
        while process.poll() is None and waiting not in " ".join(
            Path("/proc/locks").read_text().split()
        ):
            os.sched_yield()
        os.truncate("model.tflite", 0)
        os.close(folder)
        _, errors = process.communicate(timeout=60)
    assert (process.returncode, CHANGED in errors) == (1, True)
    assert not list(Path("out").iterdir())
