"""Signatures, the state that they share, and stopping a run."""

import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from ai_edge_litert import interpreter as litert

import midge
from rig import Graph, Model, Node, Tensor, constant, serialize
from rig.control import Block


def floats(*values):
    return np.array(values, np.float32)


def named(tensor, name):
    tensor.name = name
    return tensor


@pytest.fixture(scope="module")
def bank():
    """`deposit` adds to a variable that starts as [10], and `quote` multiplies by it."""
    start = constant([10], "float32")
    deposit, amount = Block(), Tensor("float32", (1,), name="amount")
    setup = deposit.initialize(balance=start)
    balance = named(deposit.add(deposit.read("balance", start), amount), "balance")
    deposit.assign("balance", balance)

    quote = Block()
    rates = Tensor("float32", (1,), shape_signature=(-1,), name="rates")
    fee = Tensor("float32", (1,), name="fee")
    quote.call_once(setup)
    gross = named(quote.apply("MUL", rates, quote.read("balance", start)), "value")
    net = named(quote.apply("SUB", gross, fee), "net")
    return serialize(
        Model(
            deposit.graph([amount], [balance], signature="deposit"),
            quote.graph([rates, fee], [gross, net], signature="quote"),
        )
    )


def quoted(net, *rates):
    return net.get_signature_runner("quote")(rates=floats(*rates), fee=floats(0))["value"].tolist()


def test_signature_list(runtime, bank, model):
    assert runtime.Interpreter(model_content=bank).get_signature_list() == {
        "deposit": {"inputs": ["amount"], "outputs": ["balance"]},
        "quote": {"inputs": ["fee", "rates"], "outputs": ["net", "value"]},
    }
    assert runtime.Interpreter(model_content=model).get_signature_list() == {}


def test_a_runner_resizes_and_returns_copies(runtime, bank):
    quote = runtime.Interpreter(model_content=bank).get_signature_runner("quote")
    results = [quote(rates=floats(*rates), fee=floats(1)) for rates in ([1], [2, 3], [4, 5])]
    assert [result["net"].tolist() for result in results] == [[9], [19, 29], [39, 49]]
    assert list(results[0]) == ["net", "value"]


def test_details_follow_the_last_call(bank):
    ours, theirs = (
        runtime.Interpreter(model_content=bank).get_signature_runner("quote")
        for runtime in (midge, litert)
    )
    for _ in range(2):
        np.testing.assert_equal(ours.get_input_details(), theirs.get_input_details())
        np.testing.assert_equal(ours.get_output_details(), theirs.get_output_details())
        for quote in ours, theirs:
            quote(rates=floats(1, 2, 3), fee=floats(1))


def test_signatures_share_variables(runtime, bank):
    net = runtime.Interpreter(model_content=bank)
    assert quoted(net, 1) == [10]
    assert net.get_signature_runner("deposit")(amount=floats(5))["balance"].tolist() == [15]
    assert quoted(net, 1, 2) == [15, 30]


def test_a_runner_has_the_tensors_of_its_subgraph(runtime, bank, predict):
    net = runtime.Interpreter(model_content=bank)
    net.get_signature_runner("deposit")(amount=floats(5))
    assert net.get_tensor(net.get_output_details()[0]["index"]).tolist() == [15]
    assert predict(net, [1]) == [16]
    assert quoted(net, 2) == [32]
    value = net.get_signature_runner("quote").get_output_details()["value"]
    assert net.get_tensor(value["index"], subgraph_index=1).tolist() == [32]


def test_the_only_signature_needs_no_key(runtime):
    x, y = Tensor("float32", (), name="x"), Tensor("float32", name="y")
    file = serialize(Graph([Node("RELU", [x], [y])], signature="only"))
    run = runtime.Interpreter(model_content=file).get_signature_runner()
    assert run(x=np.array(-1, np.float32))["y"].tolist() == 0


def test_strings_by_name(runtime):
    words = Tensor("string", (1,), name="words")
    file = serialize(Model(Graph([], [], []), Graph([], [words], [words], signature="echo")))
    echo = runtime.Interpreter(model_content=file).get_signature_runner()
    assert echo(words=np.array([b"a", b"bc"]))["words"].tolist() == [b"a", b"bc"]


@pytest.mark.parametrize("key", [None, "", "withdraw"])
def test_wrong_key(runtime, bank, model, key):
    for file in bank, model:
        with pytest.raises(ValueError, match="signature_key"):
            runtime.Interpreter(model_content=file).get_signature_runner(key)


@pytest.mark.parametrize(
    "inputs",
    [{}, {"sum": floats(1)}, {"amount": floats(1), "sum": floats(1)}, {"amount": np.array([1])}],
)
def test_wrong_inputs(runtime, bank, inputs):
    deposit = runtime.Interpreter(model_content=bank).get_signature_runner("deposit")
    with pytest.raises(ValueError, match=r"[Ii]nput|amount"):
        deposit(**inputs)
    assert deposit(amount=floats(1))["balance"].tolist() == [11]


def test_a_runner_recovers_from_shapes_that_do_not_fit(bank):
    net = midge.Interpreter(model_content=bank)
    with pytest.raises(RuntimeError, match="SUB"):
        net.get_signature_runner("quote")(rates=floats(1, 2, 3), fee=floats(1, 2))
    assert quoted(net, 1) == [10]


def test_a_missing_operator_stops_only_its_signature():
    def graph(operator):
        x, y = Tensor("float32", (1,), name="x"), Tensor("float32", name="y")
        return Graph([Node(operator, [x], [y])], signature=operator)

    net = midge.Interpreter(model_content=serialize(Model(graph("Mystery"), graph("RELU"))))
    with pytest.raises(RuntimeError, match="missing operators: Mystery"):
        net.get_signature_runner("Mystery")(x=floats(1))
    assert net.get_signature_runner("RELU")(x=floats(-1))["y"].tolist() == [0]


def test_no_signature_runs_under_a_view(bank):
    net = midge.Interpreter(model_content=bank)
    net.allocate_tensors()
    view = net.tensor(0)()
    with pytest.raises(RuntimeError, match=r"tensor\(\)"):
        quoted(net, 1)
    del view
    assert quoted(net, 1) == [10]


def test_reset_reaches_every_signature(bank):
    net = midge.Interpreter(model_content=bank)
    net.reset_all_variables()
    net.get_signature_runner("deposit")(amount=floats(5))
    assert quoted(net, 1) == [15]
    net.reset_all_variables()
    assert quoted(net, 1) == [10]


@pytest.mark.parametrize("key", ["first", "second"])
def test_another_thread_cancels_an_endless_loop(key):
    def spin(signature):
        block, forever = Block(), Tensor("bool", (), name="forever")
        (after,) = block.loop(lambda _, go: [go], lambda _, go: [go], forever)
        return block.graph([forever], [named(after, "after")], signature=signature)

    net = midge.Interpreter(model_content=serialize(Model(spin("first"), spin("second"))))
    run = net.get_signature_runner(key)
    with ThreadPoolExecutor(1) as pool:
        endless, ended = pool.submit(run, forever=np.array(True)), threading.Event()
        endless.add_done_callback(lambda _: ended.set())
        while not ended.wait(0.001):
            net.cancel()
    with pytest.raises(RuntimeError, match="cancelled"):
        endless.result()
    net.cancel()
    assert not run(forever=np.array(False))["after"]
