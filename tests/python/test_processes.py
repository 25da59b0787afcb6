"""Signals, forks and `python -m midge`, each in a process of its own."""

import textwrap

import numpy as np
import pytest

from rig import Node, Tensor, constant, serialize
from rig.control import Block


@pytest.fixture
def output_of(python, tmp_path):
    def run(file, program, *options):
        (tmp_path / "model.tflite").write_bytes(file)
        (tmp_path / "app.py").write_text(textwrap.dedent(program))
        done = python(*options, "app.py", "an argument")
        assert done.returncode == 0, done.stderr
        return done.stdout.splitlines()

    return run


def test_a_run_goes_on_until_a_signal_handler_raises(output_of):
    block, go = Block(), Tensor("bool", ())
    results = block.loop(
        lambda _, go, x: [go],
        lambda inner, go, x: [go, inner.add(x, x)],
        go,
        constant([0], "float32"),
    )
    program = """
        import signal, midge

        def take_note_and_then_interrupt(*_):
            print("noted")
            signal.signal(signal.SIGVTALRM, lambda *_: signal.raise_signal(signal.SIGINT))
            signal.setitimer(signal.ITIMER_VIRTUAL, 0.01)

        signal.signal(signal.SIGINT, signal.default_int_handler)
        net = midge.Model("model.tflite")
        net(False)  # A short run, which must not make the next look safe to leave alone.
        for run in net, net.profile:
            signal.signal(signal.SIGVTALRM, take_note_and_then_interrupt)
            signal.setitimer(signal.ITIMER_VIRTUAL, 0.05)
            try:
                run(True)
            except KeyboardInterrupt:
                print("interrupted")
        print(net(False)[0])
    """
    found = output_of(serialize(block.graph([go], results)), program)
    assert found == ["noted", "interrupted"] * 2 + ["False"]


def test_threaded_models_and_interpreters_work_after_a_fork(output_of):
    x, y = Tensor("float32", (256, 256)), Tensor("float32", (256, 256))
    file = serialize(
        [Node("FULLY_CONNECTED", [x, constant(np.ones((256, 256)), "float32"), None], [y])]
    )
    program = """
        import os, signal, time, midge, numpy as np

        ones = np.ones((256, 256), np.float32)
        model = midge.Model("model.tflite", threads=3)
        net = midge.Interpreter("model.tflite", num_threads=3)
        net.allocate_tensors()
        net.set_tensor(0, ones)
        for pause in 0, 0.05:  # The workers spin, and then they sleep.
            model(ones), net.invoke(), time.sleep(pause)
            if os.fork() == 0:
                signal.alarm(60)
                for value in 2, 3, 4:
                    net.set_tensor(0, value * ones)
                    net.invoke()
                    assert (net.get_tensor(2) == 256 * value).all()
                    assert (model(value * ones) == 256 * value).all()
                del net, model
                os._exit(0)
            print(os.wait()[1], model(ones).max(), flush=True)
    """
    assert output_of(file, program) == ["0 256.0"] * 2


def test_a_program_and_its_children_get_midge_under_both_names(output_of, model):
    program = """
        import subprocess, sys
        from importlib import metadata

        import tflite_runtime.interpreter as tflite
        from ai_edge_litert import schema_py_generated
        from ai_edge_litert.interpreter import Interpreter, load_delegate

        import midge

        assert tflite.Interpreter is Interpreter is midge.Interpreter
        print(__name__, sys.argv, sys.flags.dont_write_bytecode)
        for name in "ai-edge-litert", "tflite-runtime":
            print(metadata.version(name), metadata.metadata(name)["Summary"], flush=True)
        child = "from ai_edge_litert import interpreter; print(interpreter.Interpreter.__module__)"
        subprocess.run([sys.executable, "-c", child], check=True)
    """
    assert output_of(model, program, "-B", "-m", "midge") == [
        "__main__ ['app.py', 'an argument'] 1",
        "2.3.0 A stand-in that Midge serves",
        "2.14.0 A stand-in that Midge serves",
        "midge._interpreter",
    ]


def test_exit_status_and_usage(python):
    assert python("-m", "midge", "-c", "raise SystemExit(7)").returncode == 7
    done = python("-m", "midge")
    assert (done.returncode, done.stderr[:6]) == (2, "usage:")
