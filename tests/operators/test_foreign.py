"""Operators that only a plug-in or the caller has: their shapes after a resize, and their state."""

import ctypes
from contextlib import contextmanager
from ctypes import CFUNCTYPE, POINTER, c_bool, c_char_p, c_size_t, c_void_p

import numpy as np
import pytest

from rig import MidgeError, Node, Tensor, constant, serialize
from rig.c_api import midge
from rig.library import ON_HEAP, Interpreter, call

CLAIMS = CFUNCTYPE(c_bool, c_void_p, POINTER(c_char_p))  # An operation starts with its name.
STAGE = CFUNCTYPE(c_void_p, c_void_p, c_void_p, c_void_p)
REASON = ctypes.create_string_buffer(b"unplugged")


class Plugin(ctypes.Structure):
    """midge_plugin as the first release had it, without infer_shapes."""

    _fields_ = (
        ("size", c_size_t),
        ("name", c_char_p),
        ("user", c_void_p),
        ("claims", CLAIMS),
        ("lower", STAGE),
        ("run", STAGE),
        ("optional", c_void_p * 3),
    )


class CustomOperator(ctypes.Structure):
    _fields_ = (
        ("size", c_size_t),
        ("name", c_char_p),
        ("params_bytes", c_size_t),
        ("user", c_void_p),
        ("prepare", c_void_p),
        ("run", CFUNCTYPE(c_void_p, c_void_p)),
        ("optional", c_void_p * 2),
    )


def plugin(operator, run=lambda: None):
    claims = CLAIMS(lambda _, operation: operation[0] == operator)
    stages = STAGE(lambda *_: None), STAGE(lambda *_: run())
    return Plugin(ctypes.sizeof(Plugin), b"mine", None, claims, *stages)


def without_prepare():
    run = CFUNCTYPE(c_void_p, c_void_p)(lambda _: None)
    return CustomOperator(ctypes.sizeof(CustomOperator), b"Mine", run=run)


@contextmanager
def running(nodes, *extensions):
    file, options, model, net = serialize(nodes), ON_HEAP.options(), c_void_p(), c_void_p()
    addresses = (c_void_p * (len(extensions) + 1))(*map(ctypes.addressof, extensions))
    if isinstance(extensions[0], Plugin):
        options.plugins = addresses
    else:
        options.custom_operators = ctypes.addressof(addresses)
    call(midge().midge_model_from_bytes, file, len(file), model)
    try:
        call(midge().midge_interpreter_create, model, options, net)
        yield Interpreter(net, ON_HEAP, model)
    finally:
        midge().midge_interpreter_free(net)
        midge().midge_model_free(model)


def vector(*, is_free):
    return Tensor("float32", (1,), shape_signature=(-1,) if is_free else None)


OWNERS = {"plug-in": lambda: plugin(b"Mine"), "custom operator": without_prepare}


@pytest.mark.parametrize("owner", OWNERS)
def test_a_free_axis_does_not_keep_the_files_extent(owner):
    node = Node("Mine", [vector(is_free=True)], [vector(is_free=True)])
    with running(node, OWNERS[owner]()) as net:
        net.resize((1,))
        with pytest.raises(MidgeError, match=r"node 0 \(Mine\): .* whose shape is not the file's"):
            net.resize((5,))


@pytest.mark.parametrize("owner", OWNERS)
def test_an_output_that_the_file_declares_fixed_stays_so(owner):
    node = Node("Mine", [vector(is_free=True)], [vector(is_free=False)])
    with running(node, OWNERS[owner]()) as net:
        net.resize((5,))
        assert net.output(0).shape == (1,)


def test_the_file_says_nothing_of_a_resize_along_a_fixed_axis():
    node = Node("Mine", [vector(is_free=False)], [vector(is_free=False)])
    with running(node, plugin(b"Mine")) as net, pytest.raises(MidgeError, match="not the file's"):
        net.resize((5,))


def test_a_free_axis_does_not_keep_the_files_extent_after_a_shape_that_depends_on_data():
    count, filled = Tensor("int32", (1,)), vector(is_free=True)
    nodes = [
        Node("FILL", [count, constant(0, "float32")], [filled]),
        Node("Mine", [filled], [vector(is_free=True)]),
    ]
    with running(nodes, plugin(b"Mine")) as net:
        assert net.invoke([np.int32([1])])[0].shape == (1,)
        with pytest.raises(MidgeError, match="not the file's"):
            net.invoke([np.int32([5])])


def test_a_plugins_own_operator_runs_once_when_another_plugin_fails():
    x, y, z = (vector(is_free=False) for _ in range(3))
    runs = []
    counting = plugin(b"Mine", lambda: runs.append(1))
    failing = plugin(b"NEG", lambda: ctypes.addressof(REASON))
    with running([Node("Mine", [x], [y]), Node("NEG", [y], [z])], counting, failing) as net:
        with pytest.raises(MidgeError, match="unplugged; the run is not repeated"):
            net.invoke([np.float32([1])])
        net.invoke([np.float32([1])])
    assert len(runs) == 2
