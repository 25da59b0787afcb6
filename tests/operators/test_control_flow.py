"""IF, STABLEHLO_CASE, STABLEHLO_COMPOSITE and WHILE."""

from concurrent.futures import ThreadPoolExecutor, wait
from ctypes import memset
from dataclasses import replace

import numpy as np
import pytest

from rig import (
    Case,
    Graph,
    MidgeError,
    Oracle,
    Tensor,
    assert_refused,
    check,
    constant,
    describe,
    serialize,
)
from rig.c_api import Status, midge
from rig.case import BEST, THREADED
from rig.control import Block, fed, subgraph
from rig.library import buffer_size, interpreter
from rig.programs import CALLS, Author, by_machine
from rig.weighted import SUM_TOLERANCE
from rig.writer import pack, to_schema


def same(_, *values):
    return values


def choose(draw, operator, block, functions, *arguments):
    """Calls each function in one of the two runs, if the operator has room for two."""
    order = draw.permutation([0, 1])
    if operator == "IF":
        return block.branch(fed("bool", *order), *functions, *arguments)
    if operator == "STABLEHLO_CASE":
        return block.case(fed("int32", *order), functions, *arguments)
    if operator == "STABLEHLO_COMPOSITE":
        return block.composite(functions[0], *arguments)
    rounds = fed("int32", *(draw.integer(0, 4) for _ in order))
    return block.repeat(rounds, lambda inner, _, *values: functions[0](inner, *values), *arguments)


@describe(" ".join(CALLS), "float32 int8 int64 bool", examples=20)
def test_values_of_any_type(draw, operator, dtype):
    shape = draw.shape(min_rank=1, max_rank=4, empty=False)
    x = draw.input(dtype, shape)
    y = draw.input(dtype, shape, x.quantization)

    def shuffle(block, *values):
        orders = (constant(draw.permutation(range(shape[0]))) for _ in values)
        return [block.apply("GATHER", *pair) for pair in zip(values[::-1], orders, strict=True)]

    block = Block()
    results = choose(draw, operator, block, [shuffle, shuffle], x, y)
    return Case(Graph(block.nodes, outputs=results), Oracle.BUILTIN, tolerance=0)


@describe(" ".join(CALLS), "fixed varying", examples=60)
def test_programs(draw, operator, shapes):
    varying = shapes == "varying"
    shape = (draw.integer(1, 6),) if varying else draw.shape(max_rank=3)
    author, block = Author(draw, shape, varying=varying), Block()
    inputs = [author.input(), author.input()]
    pool = author.statements(block, inputs, depth=0)
    results = author.call(operator, block, pool, depth=draw.integer(0, 2))
    pool = author.statements(block, pool + results, depth=0)
    outputs = [author.pick(results), author.pick(pool), pool[-1]]
    if varying:
        outputs.append(block.distinct(inputs[0]))
    return by_machine(block.graph(inputs, outputs), dynamic=varying)


@pytest.mark.parametrize("operator", CALLS)
def test_strings_go_in_and_out(draw, operator):
    def rotate(block, words):
        return [block.apply("GATHER", words, constant([1, 2, 0]))]

    def replace_all(block, words):
        return [constant([b"", b"constant"], "string")]

    block = Block()
    words = fed("string", [b"a", b"", b"ccc"], [b"dd", b"e", b"f"])
    results = choose(draw, operator, block, [rotate, replace_all], words)
    check(by_machine(Graph(block.nodes, outputs=results)))


@pytest.mark.parametrize("operator", CALLS)
@pytest.mark.parametrize("storage", ["float32", "float16"])
def test_one_subgraph_is_called_with_different_weights(draw, operator, storage):
    """What a back end makes of one call's constants must not serve another call."""

    def layer(block, x, weights):
        return [block.apply("FULLY_CONNECTED", x, weights, None), weights]

    block, x = Block(), draw.input("float32", (2, 24))
    y = x
    for _ in range(2):
        weights = draw.constant(storage, (24, 24), low=-0.25, high=0.25)
        if storage == "float16":
            weights = block.apply("DEQUANTIZE", weights, dtype="float32")
            weights.shape = (24, 24)
        y, _ = choose(draw, operator, block, [layer, layer], y, weights)
        y.shape = x.shape
    first, second = (node for node in block.nodes if node.operator == operator)
    second.options = first.options
    check(by_machine(Graph(block.nodes, outputs=[y]), tolerance=SUM_TOLERANCE))


# Branches


@pytest.mark.parametrize("is_constant", [False, True])
@pytest.mark.parametrize("index", [-(2**31), -1, 0, 1, 2, 3, 2**31 - 1])
def test_an_index_out_of_range_takes_the_last_branch(index, is_constant):
    block = Block()
    branches = [lambda _, number=number: [constant([number])] for number in range(3)]
    results = block.case(constant(index) if is_constant else fed("int32", index, index), branches)
    answer = np.int32([index if index in (0, 1) else 2])
    check(Case(Graph(block.nodes, outputs=results), lambda _: answer))


@pytest.mark.parametrize("is_constant", [False, True])
def test_branches_of_different_shapes_need_the_heap_unless_the_choice_is_constant(is_constant):
    block, x = Block(), fed("int32", [1, 2], [3, 4])
    condition = constant(True, "bool") if is_constant else fed("bool", True, False)
    (y,) = block.branch(condition, lambda b, v: [b.join(v, v)], lambda b, v: [b.add(v, v)], x)
    block.add(y, y)
    check(Case(Graph(block.nodes), dynamic=not is_constant))


def test_bad_data_fails_only_the_run_that_reaches_it():
    def out_of_range(block):
        return [block.apply("GATHER", constant([1, 2]), constant([5]))]

    block, go = Block(), fed("bool", False, False)
    block.branch(go, out_of_range, lambda _: [constant([9])])
    for configuration in BEST, THREADED:
        with interpreter(serialize(block.nodes), configuration) as net:
            with pytest.raises(MidgeError, match="node 0") as failure:
                net.invoke([np.array(True)])
            assert (failure.value.status, failure.value.node) == (Status.MODEL, 0)
            assert net.invoke([np.array(False)])[0].tolist() == [9]


def test_branches_share_their_memory():
    def double_twice(block, x):
        twice = block.join(x, x)
        return [block.apply("SUM", block.add(twice, twice), constant([0]), keep_dims=False)]

    def size(count):
        block = Block()
        block.case(Tensor("int32", ()), [double_twice] * count, Tensor("int32", (25_000,)))
        return buffer_size(serialize(block.nodes), BEST)

    assert size(8) - size(2) < 10_000


# Loops


@pytest.mark.parametrize("grows", [False, True])
@pytest.mark.parametrize("order", [(1, 0, 2), (1, 2, 0), (0, 0, 1), (2, 2, 2), (0, 1, 2)])
def test_a_loop_may_hand_its_values_around(order, grows):
    block, rounds = Block(), fed("int32", 0, 1, 2, 5)
    lengths = (1, 2, 3) if grows and order != (0, 1, 2) else (2, 2, 2)
    values = [fed("int32", *np.arange(4 * n).reshape(4, n) + 10 * i) for i, n in enumerate(lengths)]
    results = block.repeat(rounds, lambda _, __, *now: [now[i] for i in order], *values)
    graph = block.graph([rounds, *values], results)
    check(by_machine(graph, dynamic=len(set(lengths)) > 1))


def test_a_loop_grows_a_tensor_from_nothing():
    def append_round(block, done, so_far):
        return [block.join(so_far, block.apply("RESHAPE", done, constant([1])))]

    block, rounds = Block(), fed("int32", 3, 0, 300, 1)
    results = block.repeat(rounds, append_round, constant([]))
    graph = block.graph([rounds], results)
    check(Case(graph, lambda v: np.arange(v[rounds], dtype=np.int32), dynamic=True))


def test_a_loop_shrinks_a_tensor_until_its_shape_says_to_stop():
    def is_long(block, x):
        return [block.less(constant([2]), block.apply("SHAPE", x, out_type="INT32"))]

    def drop_first(block, x):
        return [block.apply("SLICE", x, constant([1]), constant([-1]))]

    block, x = Block(), fed("int32", [1, 2, 3, 4, 5], [6, 7, 8, 9, 10])
    block.loop(is_long, drop_first, x)
    check(Case(block.nodes, lambda v: v[x][-2:], dynamic=True))


def test_any_byte_but_zero_is_true():
    block, go = Block(), Tensor("bool", ())
    block.loop(lambda _, go: [go], lambda _, go: [constant(False, "bool")], go)
    with interpreter(serialize(block.nodes), BEST) as net:
        memset(midge().midge_input(net.handle, 0).data, 0x80, 1)
        assert midge().midge_invoke(net.handle, None) == Status.OK
        assert net.output(0).tobytes() == b"\0"


@pytest.mark.parametrize("where", ["buffer", "heap", "nested", "planned-each-round"])
def test_another_thread_cancels_an_endless_loop(where):
    def spin(block, forever):
        def body(inner, go, x):
            return [go, inner.distinct(x) if where == "planned-each-round" else x]

        return block.loop(lambda _, go, x: [go], body, forever, constant([4]))

    block, forever = Block(), Tensor("bool", ())
    results = block.composite(spin, forever) if where == "nested" else spin(block, forever)
    file = serialize(block.graph([forever], results))
    with interpreter(file, replace(BEST, on_heap=where != "buffer")) as net:
        with ThreadPoolExecutor(1) as pool:
            endless = pool.submit(net.invoke, [np.array(True)])
            while wait([endless], timeout=0.001).not_done:
                midge().midge_cancel(net.handle)
        with pytest.raises(MidgeError, match="cancelled") as failure:
            endless.result()
        assert failure.value.status == Status.CANCELLED
        assert [result.tolist() for result in net.invoke([np.array(False)])] == [False, [4]]


# Limits and faults


def nested(depth, innermost):
    def call(block, x):
        return block.composite(nested(depth - 1, innermost), x)

    return call if depth else innermost


@pytest.mark.parametrize("dynamic", [False, True])
def test_calls_nest_16_deep(dynamic):
    def innermost(block, x):
        return [block.distinct(x) if dynamic else block.add(x, x)]

    def model(depth):
        block = Block()
        nested(depth, innermost)(block, fed("int32", [1, 1, 2], [3, 4, 3]))
        return Graph(block.nodes)

    check(by_machine(model(16), dynamic))
    assert_refused(model(17), "nests calls past the limit of 16")


def test_calls_that_multiply_are_refused_before_they_are_all_planned():
    x = Tensor("int32", (1,))
    graph = subgraph(same, [x])
    for _ in range(15):

        def ten_calls(block, value, callee=graph):
            for _ in range(10):
                (value,) = block.composite(callee, value)
            return [value]

        graph = subgraph(ten_calls, [x])
    with pytest.raises(MidgeError, match="past the limit"), interpreter(serialize(graph)):
        pass


@pytest.mark.parametrize(
    ("callee", "message"),
    [
        (0, "calls subgraph 0 from within itself"),
        (1, "calls subgraph 1 from within itself"),
        (3, "calls subgraph 3, but there are 3"),
        (-1, "calls subgraph -1, but there are 3"),
    ],
)
def test_a_call_must_name_another_subgraph(callee, message):
    block = Block()
    nested(2, same)(block, Tensor("int32", (1,)))
    table = to_schema(block.nodes)
    table.subgraphs[1].operators[0].builtinOptions2.decompositionSubgraphIndex = callee
    with pytest.raises(MidgeError, match=message), interpreter(pack(table)):
        pass


def go_on(block, x):
    return [block.less(x, constant(0))]


FLAG, SCALAR, PAIR = Tensor("bool", ()), Tensor("int32", ()), Tensor("int32", (2,))
FAULTS = {
    "has 2 outputs, expected 1": lambda b: b.branch(FLAG, same, lambda _, x: [x, x], SCALAR),
    "has type int32, but subgraph 2 has bool": lambda b: b.branch(FLAG, same, go_on, SCALAR),
    "has 2 inputs, expected 1": lambda b: b.composite(subgraph(same, [PAIR, PAIR]), PAIR),
    "has type int32, but subgraph 1 has bool": lambda b: b.composite(subgraph(same, [FLAG]), PAIR),
    "expected 1": lambda b: b.branch(Tensor("bool", (2,)), same, same, SCALAR),
    "IF for int32": lambda b: b.branch(SCALAR, same, same, PAIR),
    "has a condition that gives int32[], expected one bool": lambda b: b.loop(same, same, SCALAR),
    "has a condition that gives bool[2]": lambda b: b.loop(go_on, same, PAIR),
    "has a condition with 0 outputs": lambda b: b.loop(lambda *_: [], same, SCALAR),
    "has 1 inputs but 2 outputs": lambda b: b.loop(go_on, lambda _, x: [x, x], SCALAR),
    "has type bool, expected int32": lambda b: b.loop(go_on, go_on, SCALAR),
    "node 0 (STABLEHLO_COMPOSITE): in subgraph 1, node 0 (ADD): ": lambda b: b.composite(
        lambda inner, x: [inner.add(x, constant([1, 2, 3]))], PAIR
    ),
    "missing operators: Mystery": lambda b: b.branch(
        FLAG, same, lambda inner, x: [inner.apply("Mystery", x)], SCALAR
    ),
    "has no branches": lambda b: b.apply("STABLEHLO_CASE", SCALAR, branch_subgraph_indices=[]),
}


@pytest.mark.parametrize("message", FAULTS)
def test_a_call_that_does_not_fit_is_refused(message):
    block = Block()
    FAULTS[message](block)
    assert_refused(block.nodes, message)


def test_a_condition_that_grows_past_one_value_fails_the_run():
    block = Block()
    block.loop(go_on, lambda inner, x: [inner.join(x, x)], fed("int32", [-1]))
    assert_refused(block.nodes, "has a condition that gives bool[2]", on_invoke=True)
