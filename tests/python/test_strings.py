import numpy as np
import pytest

import midge
from rig import Graph, Tensor, constant, serialize


def echo(runtime, shape):
    text = Tensor("string", shape)
    net = runtime.Interpreter(model_content=serialize(Graph([], [text], [text])))
    net.allocate_tensors()
    return net


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        (np.array([b"a\0", b""], object), [b"a\0", b""]),
        (np.array([b"a", b"bcd"]), [b"a", b"bcd"]),
        (np.array([["é"], ["x"]]), [["é".encode()], [b"x"]]),
        (np.array(["é", b"\xff"], object), ["é".encode(), b"\xff"]),
        (np.array(b"a\0b\0"), b"a\0b\0"),
    ],
)
def test_strings_go_in_and_come_out_as_bytes(runtime, value, expected):
    net = echo(runtime, np.shape(value))
    net.set_tensor(0, value)
    net.invoke()
    result = net.get_tensor(0)
    assert (result.dtype, result.tolist()) == (object, expected)


@pytest.mark.parametrize(
    "value", ["é", "é".encode(), np.array("é"), np.array("é".encode(), object)]
)
def test_a_scalar_is_text_and_not_numpys_memory(value):
    net = echo(midge, ())
    net.set_tensor(0, value)
    assert net.get_tensor(0).item() == "é".encode()


@pytest.mark.parametrize("value", [[b"a"], [1, 2], [b"a", None]])
def test_other_shapes_and_types_are_refused(runtime, value):
    with pytest.raises(ValueError, match=r"(?i)string|dimension|tensor"):
        echo(runtime, (2,)).set_tensor(0, np.array(value))


def test_strings_start_empty_and_follow_a_resize():
    net = echo(midge, (1,))
    for count in (3, 0):
        net.resize_tensor_input(0, [count])
        net.allocate_tensors()
        assert net.get_tensor(0).tolist() == [b""] * count


def test_constant_strings_can_be_read(runtime):
    words = constant([b"one", b"", b"three"], "string")
    net = runtime.Interpreter(model_content=serialize(Graph([], [], [words])))
    net.allocate_tensors()
    assert net.get_tensor(0).tolist() == [b"one", b"", b"three"]
