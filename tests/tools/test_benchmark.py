"""The benchmark reports no time for a wrong answer, and fails if Midge does."""

import importlib
import os
import signal
from contextlib import nullcontext
from pathlib import Path

import numpy as np
import pytest

from rig import Node, Quantization, Tensor, constant, serialize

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
    ratios = {row[0].strip("|*` "): row[3].strip("*").split(" / ")[0] for row in rows[1:]}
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


@pytest.fixture
def hybrid(tmp_path):
    """A dense layer with int8 weights, its recorded input, and its result in float."""
    random = np.random.default_rng(0)
    steps, scales = random.integers(-127, 128, (8, 16)), random.uniform(0.01, 0.1, 8)
    weights = constant(steps, "int8", Quantization(scales, 0, 0))
    x, y = Tensor("float32", (3, 16)), Tensor("float32", (3, 8))
    model = tmp_path / "dense_hybrid.tflite"
    model.write_bytes(serialize([Node("FULLY_CONNECTED", [x, weights, None], [y])]))
    value = random.normal(size=(3, 16)).astype(np.float32)
    np.savez(model.with_suffix(".npz"), input_0_0=value)
    return model, value, value @ (steps * scales[:, None]).T


def test_errors_are_from_the_float_network(bench, hybrid):
    model, _, exact = hybrid
    truth = bench("judge").find_truth(model)
    assert truth.is_float
    np.testing.assert_allclose(truth.outputs[0], exact, atol=1e-4)
    errors = bench("measure").measure(model, ["LiteRT"], 1).errors
    assert list(errors) == ["Midge", "LiteRT"]
    assert all(1e-4 < error < 0.02 for error in errors.values())
    assert not bench("judge").find_truth(Path(DIGITS)).is_float


# Each runtime's result is the right one times a factor, so the two are always far apart.
@pytest.mark.parametrize(
    ("litert", "midge", "fault"),
    [
        (1.2, 0.8, None),
        (1.2, 0.7, "its error is 0.3, and LiteRT's is 0.2"),
        (3, None, None),  # Midge's own result.
        (3, 0.98, "its fast kernels and its reference kernels disagree"),
    ],
)
def test_the_float_network_judges_runtimes_that_are_far_apart(
    bench, monkeypatch, tmp_path, hybrid, litert, midge, fault
):
    model, value, exact = hybrid
    np.savez(model.with_suffix(".npz"), input_0_0=value, float_output_0=exact)
    monkeypatch.setattr("judge.EXPORTED_MODELS", tmp_path)
    runtimes = bench("runtimes")
    for name, factor in ("LiteRT", litert), ("Midge", midge):
        if factor:
            started = runtimes.Started(None, [(factor * exact).astype(np.float32)])
            monkeypatch.setitem(runtimes.STARTERS, name, lambda *_, started=started: started)
    with pytest.raises(bench("child").RunError, match=fault) if fault else nullcontext():
        bench("judge").check(model)


@pytest.mark.parametrize("fault", [crash, refuse, crash_when_timed])
def test_an_optional_peer_that_fails_is_left_out(bench, monkeypatch, fault):
    starters = bench("runtimes").STARTERS
    start = starters["LiteRT"]
    monkeypatch.setitem(starters, "OpenVINO", lambda *arguments: fault(start(*arguments)))
    times, _ = bench("measure").time_runtimes(Path(DIGITS), ["LiteRT", "OpenVINO"], 1)
    assert set(times) == {(runtime, n) for runtime in ("Midge", "LiteRT") for n in (1, 2)}


def test_products_are_counted_as_the_kernels_do_them(bench, tmp_path, hybrid):
    count = bench("peak").count_products
    assert count(hybrid[0]) == {"int8": 3 * 8 * 16}

    shape, model = (1, 32, 32, 64), tmp_path / "winograd.tflite"
    weights, bias = constant(np.ones((64, 3, 3, 64)), "float32"), constant(np.ones(64), "float32")
    x, y = Tensor("float32", shape), Tensor("float32", shape)
    window = {"padding": "SAME", "stride_h": 1, "stride_w": 1}
    model.write_bytes(serialize([Node("CONV_2D", [x, weights, bias], [y], **window)]))
    assert count(model) == {"float": pytest.approx(16 * 16 * 16 * 64 * 64)}


@pytest.mark.parametrize(
    ("ratios", "share", "accepts_peak", "is_reached"),
    [
        ([2.5, 1.7], 0.5, True, True),
        ([2.2, 1.7], 0.5, True, False),  # The mean is too low.
        ([9.0, 1.4], 0.5, True, False),  # The worst is too low.
        ([2.5], 0.5, True, False),  # A model has no result.
        ([1.1, 1.1], 0.85, True, True),
        ([1.1, 1.1], 0.84, True, False),
        ([1.1, 1.1], 0.85, False, False),
    ],
)
def test_when_a_group_reaches_its_goal(bench, ratios, share, accepts_peak, is_reached):
    suite = bench("suite")
    group = suite.Group("", ["a", "b"], suite.Goal(2, 0, 1.5, accepts_peak))
    results = [
        bench("measure").Result({("Midge", 1): 1, ("LiteRT", 1): ratio}, {}, True, {1: share})
        for ratio in ratios
    ]
    assert bench("goals").reaches_goal(group, results, 1) == is_reached


def test_every_loss_is_listed(bench):
    seconds = {"Midge": (1, 1.2), "LiteRT": (0.9, 2), "OpenVINO": (2, 0.6)}
    times = {(name, n): own[n - 1] for name, own in seconds.items() for n in (1, 2)}
    errors = {"Midge": 0.05, "LiteRT": 0.04, "OpenVINO": 0.1}
    result = bench("measure").Result(times, errors, True, {})
    assert list(bench("goals").losses({"m": result})) == [
        "`m` on 1 thread: 0.90 of LiteRT",
        "`m` on 2 threads: 0.50 of OpenVINO, which is less accurate",
        "`m`: Midge's error is 0.05, and LiteRT's is 0.04",
        "`m`: 2 threads take 1.20 times as long as 1",
    ]
