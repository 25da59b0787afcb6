"""The benchmark reports no time for a wrong answer, and fails if Midge does."""

import importlib
import os
import signal
from pathlib import Path

import numpy as np
import pytest

REPOSITORY = Path(__file__).parents[2]
DIGITS = str(REPOSITORY / "examples/digits/digits.tflite")


@pytest.fixture
def bench(monkeypatch):
    """Imports a module of the benchmark, whose turns are cut short."""
    monkeypatch.syspath_prepend(REPOSITORY / "bench")
    for name in ("WARM_UP_SECONDS", "BLOCK_SECONDS", "PAUSE_SECONDS"):
        monkeypatch.setattr(f"timing.{name}", 0)
    return importlib.import_module


def crash(*_):
    os.kill(os.getpid(), signal.SIGKILL)


def refuse(_):
    raise ValueError("no such operator")


def crash_when_timed(started):
    return started._replace(invoke=crash)


def answer_wrongly(started):
    return started._replace(outputs=[np.roll(output, 1) for output in started.outputs])


def run_with_fault(bench, monkeypatch, runtime, fault):
    starters = bench("runtimes").STARTERS
    start = starters[runtime]
    monkeypatch.setitem(starters, runtime, lambda *arguments: fault(start(*arguments)))
    return bench("compare").main([DIGITS, "--blocks", "1"])


def test_the_worst_and_the_median_stand_beside_the_mean(bench, capsys, tmp_path):
    (tmp_path / "copy.tflite").symlink_to(DIGITS)
    assert bench("compare").main([DIGITS, str(tmp_path / "copy.tflite"), "--blocks", "1"]) == 0
    rows = [line.split(" | ") for line in capsys.readouterr().out.splitlines() if " | " in line]
    ratios = {row[0].strip("|*` "): row[2].strip("*") for row in rows[1:]}
    assert list(ratios) == ["digits", "copy", "Geometric mean", "Median", "Worst"]
    assert ratios["Worst"] == min(ratios["digits"], ratios["copy"], key=float)


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (crash, "Midge has crashed"),
        (crash_when_timed, "Midge has crashed"),
        (refuse, "Midge cannot run it: no such operator"),
        (answer_wrongly, "Midge is wrong with num_threads=1: output 0"),
    ],
)
def test_a_fault_of_midge_fails_the_run(bench, monkeypatch, capsys, fault, message):
    assert run_with_fault(bench, monkeypatch, "Midge", fault) == 1
    output = capsys.readouterr().out
    assert message in output
    assert "| `digits`" not in output


@pytest.mark.parametrize("fault", [crash, crash_when_timed])
def test_a_crash_of_the_peer_is_only_listed(bench, monkeypatch, capsys, fault):
    assert run_with_fault(bench, monkeypatch, "LiteRT", fault) == 0
    assert "LiteRT has crashed" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("midge", "reference", "is_right"),
    [
        ([1.0001, 2], [1, 2], True),
        ([1.01, 2], [1, 2], False),
        ([1.01, 2], [0.98, 2], True),
        ([1.1, 2], [0.98, 2], False),
        ([np.nan, 2], [1, 2], False),
        ([[1, 2]], [1, 2], False),
    ],
)
def test_how_far_an_output_may_be(bench, midge, reference, is_right):
    outputs = ([np.array(values, np.float32)] for values in (midge, [1, 2], reference))
    assert (bench("agreement").disagreement(*outputs, 1e-3) is None) == is_right


def test_a_peer_that_disagrees_with_itself_passes_nothing(bench):
    agreement = bench("agreement")
    outputs = ([np.array(values, np.float32)] for values in ([1.5, 2], [1, 2], [-5, 2]))
    with pytest.raises(agreement.NoJudgeError):
        agreement.disagreement(*outputs, 1e-3)
