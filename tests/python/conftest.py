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
