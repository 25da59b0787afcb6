import os
import subprocess
import sys

import numpy as np
import pytest
from ai_edge_litert import interpreter as litert

import midge
from rig import Node, Tensor, constant, serialize


@pytest.fixture(params=[midge, litert], ids=["midge", "litert"])
def runtime(request):
    """A test that takes this holds for LiteRT too."""
    return request.param


@pytest.fixture(scope="session")
def model():
    """y = max(x + [1, 2, 3], 0), for any number of rows.

    Tensor 0 is x, 1 the constant, 2 the sum and 3 is y.
    """
    x, total, y = (
        Tensor("float32", (1, 3), shape_signature=(-1, 3), name=name) for name in ("x", "sum", "y")
    )
    offsets = constant([1, 2, 3], "float32")
    return serialize([Node("ADD", [x, offsets], [total]), Node("RELU", [total], [y])])


@pytest.fixture
def predict():
    """Runs an interpreter that has one input and one output."""

    def run(net, values):
        net.set_tensor(net.get_input_details()[0]["index"], np.array(values, np.float32))
        net.invoke()
        return net.get_tensor(net.get_output_details()[0]["index"]).tolist()

    return run


@pytest.fixture
def net(runtime, model):
    """`model`, allocated, on each runtime."""
    net = runtime.Interpreter(model_content=model)
    net.allocate_tensors()
    return net


@pytest.fixture
def ours(model):
    """`model`, allocated, on Midge alone."""
    net = midge.Interpreter(model_content=model)
    net.allocate_tensors()
    return net


@pytest.fixture(scope="session")
def small_delegate(build_dir):
    """The path of a plug-in that takes ADD and MUL of equal shapes."""
    return str(build_dir / "tests/compat/libsmall_delegate.so")


@pytest.fixture(scope="session")
def delegable():
    """As `model` is for one row, but with an ADD that `small_delegate` takes."""
    x, total, y = (Tensor("float32", (1, 3)) for _ in range(3))
    offsets = constant([[1, 2, 3]], "float32")
    return serialize([Node("ADD", [x, offsets], [total]), Node("RELU", [total], [y])])


@pytest.fixture
def python(build_dir, tmp_path):
    """Runs another Python, in `tmp_path`."""

    def run(*arguments):
        return subprocess.run(
            [sys.executable, *arguments],
            env={**os.environ, "PYTHONPATH": str(build_dir / "python")},
            cwd=tmp_path,
            capture_output=True,
            text=True,
            timeout=120,
            check=False,
        )

    return run
