"""Views and threads: the ways in which a program could meet memory that moves."""

import contextlib
import gc
import random
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import midge
from rig import Graph, Model, Tensor, serialize
from rig.control import Block

X, OFFSETS, SUM, Y = range(4)
MOVES = {
    "invoke": lambda net: net.invoke(),
    "allocate": lambda net: net.allocate_tensors(),
    "resize": lambda net: net.resize_tensor_input(X, [2, 3]),
}


def test_views_write_and_read_in_place_across_a_resize(net):
    x, y = net.tensor(X), net.tensor(Y)
    for rows in 1, 100:
        net.resize_tensor_input(X, [rows, 3])
        net.allocate_tensors()
        x()[:] = [1, 1, -9]
        net.invoke()
        assert y().tolist() == [[2, 3, 0]] * rows


@pytest.mark.parametrize("move", MOVES)
@pytest.mark.parametrize("keep", [lambda view: view, lambda view: view[0, 1:], memoryview])
def test_nothing_moves_under_a_view(net, move, keep):
    kept = keep(net.tensor(X)())
    with pytest.raises(RuntimeError, match=r"tensor\(\)"):
        MOVES[move](net)
    del kept
    MOVES[move](net)


def test_view_outlives_the_interpreter(model, predict):
    net = midge.Interpreter(model_content=bytearray(model))
    net.allocate_tensors()
    predict(net, [[1, 1, -9]])
    y, offsets = net.tensor(Y)(), net.tensor(OFFSETS)()
    del net
    gc.collect()
    assert (y.tolist(), offsets.tolist()) == ([[2, 3, 0]], [1, 2, 3])


@pytest.mark.parametrize("index", [OFFSETS, Y])
def test_only_an_inputs_view_is_writable(ours, index):
    with pytest.raises(ValueError, match="WRITEABLE"):
        ours.tensor(index)().setflags(write=True)


def test_traceback_of_a_refusal_holds_no_view():
    packed = Tensor("int4", (4,))
    net = midge.Interpreter(model_content=serialize(Graph([], [packed], [packed])))
    net.allocate_tensors()
    with pytest.raises(ValueError, match="int4") as refusal:
        net.set_tensor(0, np.zeros(4, np.int8))
    net.invoke()
    assert refusal.tb


def test_threads_with_an_interpreter_each(model, predict):
    def work(value):
        net = midge.Interpreter(model_content=model, num_threads=2)
        net.allocate_tensors()
        return [predict(net, [[value] * 3]) for _ in range(50)]

    with ThreadPoolExecutor(4) as pool:
        for value, results in enumerate(pool.map(work, range(4))):
            assert results == [[[value + 1, value + 2, value + 3]]] * 50


def test_invoke_releases_the_gil_and_refuses_a_second_thread(ours):
    ours.resize_tensor_input(X, [100_000, 3])
    ours.allocate_tensors()
    refused = threading.Event()

    def invoke_until_refused():
        for _ in range(10_000):
            if refused.is_set():
                break
            try:
                ours.invoke()
            except RuntimeError as error:
                refused.set()
                return str(error)
        return ""

    with ThreadPoolExecutor(2) as pool:
        runs = [pool.submit(invoke_until_refused) for _ in range(2)]
    assert any("another thread" in run.result() for run in runs)


def test_details_can_be_read_while_another_thread_invokes():
    block, x, count = Block(), Tensor("float32", (1,)), Tensor("int32", ())
    (y,) = block.repeat(count, lambda inner, _, x: [inner.apply("NEG", x)], x)
    net = midge.Interpreter(model_content=serialize(block.graph([x, count], [y], signature="loop")))
    net.resize_tensor_input(0, [5])
    net.allocate_tensors()
    net.set_tensor(1, np.int32(2**31 - 1))
    runner = net.get_signature_runner()
    with ThreadPoolExecutor(1) as pool:
        run = pool.submit(net.invoke)
        try:
            with pytest.raises(RuntimeError, match="another thread"):  # noqa: PT012
                while not run.done():
                    net._plans.check_idle()
            outputs = [*net.get_output_details(), *runner.get_output_details().values()]
            assert [details["shape"].tolist() for details in outputs] == [[5], [5]]
            assert net.get_tensor_details()[outputs[0]["index"]]["shape"].tolist() == [5]
        finally:
            while not run.done():
                net.cancel()
    assert "cancelled" in str(run.exception())


def test_threads_that_share_an_interpreter_only_get_exceptions(ours, predict):
    def work(rows):
        calls = [
            lambda: ours.resize_tensor_input(X, [rows, 3]),
            ours.allocate_tensors,
            lambda: ours.set_tensor(X, np.ones((rows, 3), np.float32)),
            lambda: ours.tensor(X)().fill(2),
            ours.invoke,
            lambda: ours.get_tensor(Y),
            ours.get_tensor_details,
        ]
        for call in calls * 200:
            with contextlib.suppress(RuntimeError, ValueError):
                call()

    with ThreadPoolExecutor(3) as pool:
        list(pool.map(work, [2, 1_000, 20_000]))
    ours.resize_tensor_input(X, [1, 3])
    ours.allocate_tensors()
    assert predict(ours, [[1, 1, -9]]) == [[2, 3, 0]]


def test_calls_in_any_order_from_two_threads_only_get_exceptions():
    """A variable whose size depends on data, and strings, are the memory that moves most."""
    block, x, text = Block(), Tensor("int32", (2,), name="x"), Tensor("string", (2,), name="text")
    block.assign("kept", block.distinct(x))
    y = block.read("kept", x)
    y.name = "y"
    echo = Graph([], [text], [text], signature="echo")
    content = serialize(Model(block.graph([x], [y], signature="keep"), echo))
    net = midge.Interpreter(model_content=content, experimental_preserve_all_tensors=True)
    keep = net.get_signature_runner("keep")

    def work(seed):
        draw = random.Random(seed)
        calls = [
            lambda _: net.allocate_tensors(),
            lambda _: net.invoke(),
            lambda _: net.cancel(),
            lambda _: net.reset_all_variables(),
            lambda n: net.resize_tensor_input(0, [n]),
            lambda n: net.set_tensor(n, np.arange(2, dtype=np.int32)),
            lambda n: (net.tensor(n)(), net.reset_all_variables())[0].copy(),
            net.get_tensor,
            net.get_tensor_details,
            lambda n: net.get_tensor(0, n),
            lambda n: keep(x=np.arange(n % 1000, dtype=np.int32)),
            lambda n: net.get_signature_runner("echo")(text=[b"word"] * (n % 1000)),
        ]
        for _ in range(2000):
            with contextlib.suppress(RuntimeError, ValueError):
                draw.choice(calls)(draw.choice([*range(-1, 7), 2**31, -(2**63), 2**70]))

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(work, range(2)))
    assert keep(x=np.array([5, 5, 7], np.int32))["y"].tolist() == [5, 7]
