"""Threads that call one Model at once."""

import os
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import midge
from midge._subgraph import Subgraph
from rig import Node, Tensor, constant, serialize
from rig.control import Block

THREADS = 4
STATM = Path("/proc/self/statm")


@pytest.fixture(autouse=True)
def enough_processors(monkeypatch):
    monkeypatch.setattr(os, "cpu_count", lambda: THREADS)


def plans_used(net, monkeypatch, *inputs, patience=0.05):
    """Starts each call while the earlier ones wait inside `invoke`. Also counts the plans."""
    invoke, used = Subgraph.invoke, set()
    arrived, go_on = threading.Semaphore(0), threading.Event()

    def wait_and_invoke(subgraph):
        used.add(subgraph)
        arrived.release()
        go_on.wait()
        invoke(subgraph)

    monkeypatch.setattr(Subgraph, "invoke", wait_and_invoke)
    with ThreadPoolExecutor(len(inputs)) as pool:
        calls = []
        for value in inputs:
            calls.append(pool.submit(net, value))
            arrived.acquire(timeout=patience)
        go_on.set()
    return [call.result().tolist() for call in calls], len(used)


def test_calls_overlap_and_keep_their_own_shapes(model, monkeypatch):
    inputs = [np.full((rows, 3), rows) for rows in range(1, 1 + THREADS)]
    results, plans = plans_used(midge.Model(model), monkeypatch, *inputs, patience=60)
    assert results == [(x + np.array([1, 2, 3])).tolist() for x in inputs]
    assert plans == THREADS


def test_control_flow_is_not_state(monkeypatch):
    block, x = Block(), Tensor("float32", (1,))
    (y,) = block.repeat(constant(3), lambda inner, _, x: [inner.add(x, x)], x)
    net = midge.Model(serialize(block.graph([x], [y])))
    assert plans_used(net, monkeypatch, [1], [2], patience=60) == ([[8], [16]], 2)


def test_calls_on_a_model_with_state_take_turns(monkeypatch):
    start, block, amount = constant([0], "float32"), Block(), Tensor("float32", (1,))
    block.initialize(total=start)
    total = block.add(block.read("total", start), amount)
    block.assign("total", total)
    net = midge.Model(serialize(block.graph([amount], [total])))
    results, plans = plans_used(net, monkeypatch, [1], [1], [1])
    assert (sorted(results), plans) == ([[1], [2], [3]], 1)


@pytest.mark.parametrize("options", [{"max_memory": 1 << 20}, {"threads": THREADS}])
def test_calls_take_turns_if_memory_or_processors_are_spent(model, monkeypatch, options):
    net = midge.Model(model, **options)
    assert plans_used(net, monkeypatch, *[[[0, 0, 0]]] * 2) == ([[[1, 2, 3]]] * 2, 1)


@pytest.mark.skipif(not STATM.exists(), reason="needs Linux's /proc")
def test_four_threads_use_one_copy_of_the_weights(monkeypatch):
    def resident_bytes():
        return int(STATM.read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")

    weights = constant(np.ones((4096, 4096), np.float32), "float32")
    x, y = Tensor("float32", (1, 4096)), Tensor("float32")
    net = midge.Model(serialize(Node("FULLY_CONNECTED", [x, weights], [y])))
    before = resident_bytes()
    results, plans = plans_used(net, monkeypatch, *[np.ones((1, 4096))] * THREADS, patience=60)
    assert (results, plans) == ([[[4096] * 4096]] * THREADS, THREADS)
    assert resident_bytes() - before < 0.2 * weights.data.nbytes
