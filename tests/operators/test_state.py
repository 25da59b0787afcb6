"""Resource variables and CALL_ONCE, through resets, resizes and several signatures."""

from contextlib import ExitStack
from dataclasses import replace

import numpy as np
import pytest

from rig import (
    Case,
    Draw,
    Graph,
    MidgeError,
    Model,
    Node,
    Quantization,
    Tensor,
    assert_refused,
    check,
    constant,
    describe,
    serialize,
)
from rig.case import BEST, THREADED
from rig.compare import assert_same
from rig.control import Block, fed
from rig.description import scaled
from rig.library import interpreter
from rig.programs import MODULUS, Author, Machine, by_machine

NAMES = ("left", "right")


@describe("CALL_ONCE VAR_HANDLE READ_VARIABLE ASSIGN_VARIABLE", "float32 int8 int64", examples=12)
def test_a_sliding_window(draw, operator, dtype):
    """How streaming models keep their past. CALL_ONCE is there only in its own cases."""
    kept, channels = draw.integer(1, 4), draw.channels()
    x = draw.input(dtype, (draw.integer(1, 3), channels))
    start = draw.constant(dtype, (kept, channels), x.quantization)
    block = Block()
    if operator == "CALL_ONCE":
        block.initialize(past=start)
    else:
        block.assign("past", start)
    window = block.join(block.read("past", start), x)
    block.assign(
        "past", block.apply("SLICE", window, constant([x.shape[0], 0]), constant(start.shape))
    )
    return Case(block.graph([x], [window, block.read("past", start)]), tolerance=0)


def draw_program(author, setup, signature=None):
    block, inputs = Block(), [author.input("a"), author.input("b")]
    block.call_once(setup)
    pool = author.statements(block, inputs, depth=2)
    block.assign(author.draw.choice(*NAMES), author.pick(pool))
    pool = author.statements(block, pool, depth=1)
    outputs = [author.pick(pool), block.read(author.draw.choice(*NAMES), inputs[0])]
    return block.graph(inputs, outputs, signature=signature)


def draw_setup(author):
    return Block().initialize(**{name: author.constant() for name in NAMES})


@describe("ASSIGN_VARIABLE", "fixed varying", examples=100)
def test_programs(draw, operator, shapes):
    varying = shapes == "varying"
    shape = (draw.integer(1, 6),) if varying else draw.shape(max_rank=3)
    author = Author(draw, shape, varying=varying, variables=NAMES)
    graph = draw_program(author, draw_setup(author))
    if varying:
        block = Block()
        graph.outputs.append(block.distinct(graph.inputs[0]))
        graph.nodes += block.nodes
    return by_machine(graph, dynamic=varying)


@pytest.mark.parametrize("seed", range(scaled(60)))
def test_signatures_are_made_run_resized_reset_and_freed_in_any_order(seed):
    draw = Draw.seeded(seed)
    shape = (draw.integer(1, 4),)
    author = Author(draw, shape, any_length=True, variables=NAMES)
    setup = draw_setup(author)
    graphs = {}
    for key in "xyz":
        author.varying = draw.one_in(3)
        graphs[key] = draw_program(author, setup, key)
    options = replace(THREADED, signature="x", overwrite_inputs=draw.flag())

    machine, stacks, shapes = Machine(), {}, {"x": [shape] * 2}
    with interpreter(serialize(Model(*graphs.values())), options) as first, ExitStack() as outer:
        nets = {"x": first}
        for _ in range(20):
            key = draw.choice(*graphs)
            action = draw.choice(*["run"] * 6, "resize", "reset", "free")
            if key not in nets:
                stacks[key] = outer.enter_context(ExitStack())
                nets[key], shapes[key] = stacks[key].enter_context(first.sibling(key)), [shape] * 2
            if action == "run":
                inputs = [draw.values("int32", each, 0, MODULUS) for each in shapes[key]]
                assert_same([nets[key].invoke(inputs)], [machine.run(graphs[key], inputs)])
            elif action == "resize":
                shapes[key] = [(draw.integer(0, 4),) for _ in range(2)]
                nets[key].resize(*shapes[key])
            elif action == "reset":
                nets[key].reset()
                machine = Machine()
            elif key != "x":
                stacks[key].close()
                del nets[key]


def total(block, x, variable="total"):
    """Adds x to a variable, and returns the sum."""
    result = block.add(block.read(variable, x, (1,)), x)
    block.assign(variable, result)
    return result


def sums(net, *values):
    return [net.invoke([np.int32([value])])[0].item() for value in values]


@pytest.mark.parametrize("configuration", [BEST, THREADED], ids=["buffer", "heap"])
@pytest.mark.parametrize("start", [None, 100])
def test_a_reset_starts_again(configuration, start):
    block, x = Block(), Tensor("int32", (1,))
    if start:
        block.initialize(total=constant([start]))
    file = serialize(block.graph([x], [total(block, x)]))
    with interpreter(file, configuration) as net, interpreter(file, configuration) as other:
        for _ in range(2):
            assert np.subtract(sums(net, 1, 2, 3), start or 0).tolist() == [1, 3, 6]
            net.reset()
        assert sums(other, 5) == [5 + (start or 0)]


@pytest.mark.parametrize("dynamic", [False, True])
def test_an_int8_variable_starts_at_its_zero_point(draw, dynamic):
    block, x = Block(), draw.input("int8", (3,), Quantization(0.5, -7))
    if dynamic:
        block.distinct(draw.input("int32", (2,)))
    before = block.read("last", x)
    block.assign("last", x)
    answers = iter([np.full(3, -7, np.int8), x.feeds[0]])
    check(Case(Graph(block.nodes, outputs=[before]), lambda _: next(answers), dynamic=dynamic))


def test_a_variable_is_known_by_its_container_and_name():
    block, x = Block(), fed("int32", [1], [2])
    keys = [("ab", ""), ("b", "a"), ("b", ""), ("ab", ""), ("", "ab")]
    outputs = [total(block, x, block.handle(*key)) for key in keys for _ in range(2)]
    check(by_machine(block.graph([x], outputs)))


def test_old_models_number_their_variables():
    block, x = Block(), fed("int32", [1], [2])
    outputs = [total(block, x, constant([number])) for number in (7, 0, 7)]
    answers = iter([[[1], [1], [2]], [[4], [3], [6]]])
    check(Case(block.graph([x], outputs), lambda _: list(np.int32(next(answers)))))


@pytest.mark.parametrize("operator", ["IF", "WHILE"])
@pytest.mark.parametrize("is_result", [False, True])
def test_a_handle_may_be_an_argument_and_a_result(operator, is_result):
    def bump(block, handle, x):
        total(block, x, handle)
        return [handle, x]

    def idle(_, *values):
        return values

    block, x = Block(), fed("int32", [1], [20])
    block.initialize(total=constant([0]))
    if operator == "IF":
        handle, _ = block.branch(fed("bool", True, False), bump, idle, block.handle("total"), x)
    else:
        rounds = fed("int32", 2, 3)
        handle, _ = block.repeat(rounds, lambda b, _, *v: bump(b, *v), block.handle("total"), x)
    result = block.read(handle if is_result else "total", x)
    check(by_machine(Graph(block.nodes, outputs=[result]), dynamic=is_result))


def test_a_value_that_was_read_does_not_follow_its_variable():
    block, x = Block(), fed("int32", [1], [2])
    block.initialize(total=constant([10]))
    before = block.apply("RESHAPE", block.read("total", x), constant([1]))
    block.assign("total", x)
    check(block.graph([x], [block.add(before, block.read("total", x))]))


def test_a_variable_may_grow_in_each_run():
    block, x = Block(), fed("int32", [1], [2], [3])
    block.initialize(log=constant([0]))
    log = block.join(block.read("log", x), x)
    block.assign("log", log)
    check(by_machine(block.graph([x], [log]), dynamic=True))


def test_state_survives_a_resize_that_fails():
    block, x = Block(), Tensor("int32", (1,))
    result = total(block, block.apply("RESHAPE", x, constant([1])))
    with interpreter(serialize(block.graph([x], [result]))) as net:
        assert sums(net, 4) == [4]
        with pytest.raises(MidgeError, match="RESHAPE"):
            net.resize((2,))
        assert sums(net, 5) == [9]


@pytest.mark.parametrize(("scale", "zero_point"), [(-np.inf, 0), (np.nan, 0), (-1.0, 0), (1.0, 5)])
def test_a_variable_that_a_resize_would_refuse_is_refused_at_once(scale, zero_point):
    block, x = Block(), Tensor("int32", (1,), Quantization(scale, zero_point), feeds=[[1]] * 2)
    block.assign("kept", x)
    assert_refused(block.graph([x], []), "which must be valid")


def test_a_setup_that_fails_runs_again():
    setup, block, x = Block(), Block(), Tensor("int32", (1,))
    setup.assign("total", setup.apply("GATHER", constant([50, 60]), setup.read("choice", x)))
    block.assign("choice", x)
    block.call_once(setup.graph([], []))
    file = serialize(block.graph([x], [total(block, x)]))
    for configuration in BEST, THREADED:
        with interpreter(file, configuration) as net:
            with pytest.raises(MidgeError, match="index"):
                sums(net, 2)
            assert sums(net, 1, 2) == [61, 63]


def test_only_a_handle_leads_to_a_variable():
    block = Block()
    block.read(Tensor("resource", (1,), data=bytes([3, 0, 0, 0])), Tensor("int32", (1,)))
    assert_refused(block.nodes, "is not a handle to a variable")


def test_a_variable_is_read_with_its_own_type():
    block = Block()
    block.assign("x", constant([1.5], "float32"))
    block.read("x", Tensor("int32", (1,)))
    assert_refused(block.nodes, "has type int32, expected float32")


def test_a_variable_cannot_hold_strings():
    block = Block()
    block.read("words", Tensor("string", (1,)))
    assert_refused(block.nodes, "has type string, which a variable cannot have")


def test_a_setup_has_no_inputs():
    x = Tensor("int32", (1,))
    node = Node("CALL_ONCE", [], [], init_subgraph_index=Graph([], [x], []))
    assert_refused(node, "calls subgraph 1, which has 1 inputs, expected 0")
