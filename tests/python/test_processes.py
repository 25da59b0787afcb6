"""Signals, forks and `python -m midge`, each in a process of its own."""

import re
import subprocess
import sys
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


def test_compiled_models_are_at_literts_paths(output_of, model):
    program = """
        from ai_edge_litert.compiled_model import CompiledModel
        from ai_edge_litert.cpu_kernel_mode import CpuKernelMode
        from ai_edge_litert.cpu_options import CpuOptions
        from ai_edge_litert.environment import Environment
        from ai_edge_litert.gpu_options import GpuOptions
        from ai_edge_litert.hardware_accelerator import HardwareAccelerator
        from ai_edge_litert.options import Options
        from ai_edge_litert.tensor_buffer import TensorBuffer

        print({v.__module__.split(".")[0] for name, v in vars().items() if name[0] != "_"})
    """
    assert output_of(model, program, "-m", "midge") == ["{'midge'}"]


def write_files(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def test_tensorflow_gets_midge_only_when_the_program_imports_it(output_of, model, tmp_path):
    original = "from tensorflow.lite.python.interpreter import"
    write_files(
        tmp_path,
        {
            "tensorflow/__init__.py": "from tensorflow._api import lite",
            "tensorflow/_api/lite/__init__.py": "from . import experimental\n"
            "from tensorflow.lite.python.lite import Interpreter",
            "tensorflow/_api/lite/experimental.py": f"{original} OpResolverType, load_delegate",
            "tensorflow/lite/python/lite.py": f"{original} Interpreter",
            "tensorflow/lite/python/interpreter.py": "Interpreter = OpResolverType = None\n"
            "load_delegate = None",
        },
    )
    program = """
        import sys

        print("tensorflow" in sys.modules, "midge" in sys.modules)
        from tensorflow.lite.python.interpreter import Interpreter
        import tensorflow as tf

        resolver = tf.lite.experimental.OpResolverType.BUILTIN_REF
        net = tf.lite.Interpreter("model.tflite", experimental_op_resolver_type=resolver)
        print(Interpreter.__module__, type(net) is Interpreter)
        print(sys.modules["tensorflow.lite.python.lite"].Interpreter)  # The converter's.
    """
    assert output_of(model, program, "-m", "midge") == [
        "False False",
        "midge._interpreter True",
        "None",
    ]


def test_a_module_with_its_own_runtime_is_named_once(python, tmp_path):
    write_files(tmp_path, {"mediapipe.py": "", "tflite_micro.py": ""})
    done = python("-m", "midge", "-c", "import json, mediapipe, tflite_micro")
    assert done.stderr.splitlines() == [
        "midge: mediapipe has its own runtime, so its models do not run on Midge"
    ]
    assert "ModuleNotFoundError" in python("-m", "midge", "-c", "import pycoral.pybind").stderr


def test_the_users_sitecustomize_still_runs(python, tmp_path):
    write_files(tmp_path, {"site/sitecustomize.py": "print('customised')"})
    program = """
        import os, subprocess, sys

        os.environ["PYTHONPATH"] += os.pathsep + "site"
        subprocess.run([sys.executable, "-c", "print(1)"], check=True)
    """
    assert python("-m", "midge", "-c", textwrap.dedent(program)).stdout == "customised\n1\n"


def test_a_script_on_the_path_gets_midge_but_midges_commands_come_first(
    python, build_dir, tmp_path, monkeypatch
):
    script = f"#!{sys.executable}\nimport sys, tflite_runtime.interpreter as tflite\n"
    script += "print(tflite.Interpreter.__module__, sys.argv[1:])"
    write_files(tmp_path, {"bin/classify": script, "bin/info": script})
    for path in (tmp_path / "bin").iterdir():
        path.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    assert python("-m", "midge", "classify", "-x").stdout == "midge._interpreter ['-x']\n"
    assert "needs the midge command" in python("-m", "midge", "info").stderr

    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}:{build_dir}")
    usage = subprocess.check_output(["midge", "--help"], text=True)
    for command in re.findall(r"^  ([a-z]+) ", usage, re.MULTILINE):
        assert python("-m", "midge", command, "--help").stdout.startswith(f"Usage: midge {command}")
