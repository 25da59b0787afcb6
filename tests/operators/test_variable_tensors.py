"""The state of recurrent operators: who sees it, how long it lasts, and what resets it."""

import numpy as np
import pytest
from ai_edge_litert import interpreter as litert

import midge
from rig import (
    Case,
    Graph,
    Node,
    Oracle,
    Quantization,
    Tensor,
    assert_refused,
    check,
    constant,
    run,
    serialize,
)
from rig.c_api import midge as library
from rig.compare import assert_same
from rig.library import Configuration, interpreter
from rig.recurrent import Cell, draw_bias, draw_weights, recurrent_node, variable
from rig.upstream import run_upstream
from rig.writer import to_schema

UNITS = 4
TOLERANCE = 1e-5


def rnn(draw, x, state=None):
    """A batch-major layer, and its state."""
    state = state or variable("float32", (x.shape[0], UNITS))
    weights = [[draw_weights(draw, "float32", (UNITS, n))] for n in (x.shape[-1], UNITS)]
    cell = Cell(*weights, [draw_bias(draw, "float32", UNITS)], state)
    options = {"fused_activation_function": "TANH", "time_major": False}
    y = x.like((*x.shape[:-1], UNITS))
    return recurrent_node("UNIDIRECTIONAL_SEQUENCE_RNN", x, [cell], [y], **options), state


def reshape(x, y):
    return Node("RESHAPE", [x, constant(y.shape)], [y])


@pytest.fixture
def x(draw):
    return draw.input("float32", (2, 3, 5), low=-1, high=1)


def test_other_nodes_see_the_state_as_it_is_at_their_turn(draw, x):
    layer, state = rnn(draw, x)
    row = draw.input("float32", (1, UNITS))

    def readers():
        return [
            reshape(state, state.like((2 * UNITS,))),
            Node("ADD", [state, constant(1, "float32")], [state.like()]),
            Node("FULLY_CONNECTED", [row, state, None], [state.like()]),
        ]

    check(Case([*readers(), layer, *readers()], tolerance=TOLERANCE))


def test_the_state_can_be_an_output(draw, x):
    layer, state = rnn(draw, x)
    check(Case(Graph([layer], outputs=[state]), tolerance=TOLERANCE))


def test_two_layers_can_share_their_state(draw, x):
    first, state = rnn(draw, x)
    check(Case([first, rnn(draw, first.outputs[0], state)[0]], tolerance=TOLERANCE))


def test_state_lasts_while_the_length_of_the_sequence_depends_on_data(draw, x):
    sizes = [np.array([2, times, 5], np.int32) for times in (3, 1)]
    size = Tensor("int32", (3,), feeds=sizes, decides_shape=True)
    cut = Node("SLICE", [x, constant([0, 0, 0]), size], [x.like()])
    layer, _ = rnn(draw, x)
    layer.inputs[0] = cut.outputs[0]
    check(Case([cut, layer], tolerance=TOLERANCE))


def test_a_branch_keeps_its_state_while_the_other_runs(draw, x):
    branches = [Graph([rnn(draw, x.like(x.shape))[0]]) for _ in range(2)]
    condition = Tensor("bool", (1,), feeds=[np.array([taken]) for taken in (True, False, True)])
    x.feeds = [x.feeds[0]] * 3
    options = {"then_subgraph_index": branches[0], "else_subgraph_index": branches[1]}
    # LiteRT resets a subgraph's variables in each call, so it runs each branch as a model.
    then, otherwise = (
        run_upstream(Oracle.REFERENCE, serialize(it), [x.feeds[:1]] * 2, 1) for it in branches
    )
    answers = iter([then[0], otherwise[0], then[1]])
    node = Node("IF", [condition, x], [x.like()], **options)
    check(Case(node, lambda _: next(answers), TOLERANCE))


@pytest.mark.parametrize("on_heap", [False, True])
def test_a_reset_returns_quantized_state_to_its_zero_point(draw, on_heap):
    x = draw.input("int8", (1, 8), Quantization(0.02))
    state = variable("int8", (1, UNITS * 3), Quantization(0.05, -9))
    weights = [draw_weights(draw, "int8", (UNITS, n)) for n in (8, 3)]
    node = Node("SVDF", [x, *weights, None, state], [x.like()], rank=1)
    file = serialize(Graph([node], outputs=[*node.outputs, state]))
    with interpreter(file, Configuration(on_heap=on_heap)) as net:
        first, second = net.invoke(x.feeds[:1]), net.invoke(x.feeds[:1])
        library().midge_reset(net.handle)
        assert_same([net.invoke(x.feeds[:1])], [first])
    assert (first[1].reshape(UNITS, 3)[:, :2] == -9).all()
    assert not np.array_equal(first[0], second[0])


# State that an earlier node computes


def test_an_initial_state_starts_each_run_and_leaves_its_source_alone(draw, x):
    initial = draw.input("float32", (2 * UNITS,), low=-1, high=1)
    layer, state = rnn(draw, x)
    twice = Node("ADD", [initial, initial], [initial.like()])
    check(Case([reshape(initial, state), layer, twice], tolerance=TOLERANCE))


def test_a_constant_initial_state_starts_each_run(draw, x):
    layer, state = rnn(draw, x)
    initial = draw.constant("float32", (2 * UNITS,), low=-1, high=1)
    # LiteRT copies a constant only once, so it can judge only one that it takes for an input.
    fed = Tensor("float32", initial.shape, feeds=[initial.data] * 2)
    expected = run_upstream(
        Oracle.REFERENCE,
        serialize([reshape(fed, state), layer]),
        [[initial.data, feed] for feed in x.feeds],
        1,
    )
    assert_same(run([reshape(initial, state), layer]), expected, TOLERANCE)


def test_computed_state_cannot_be_read_afterwards(draw, x):
    layer, state = rnn(draw, x)
    nodes = [reshape(draw.input("float32", (2 * UNITS,)), state), layer]
    for graph in (Graph(nodes, outputs=[state]), Graph([*nodes, reshape(state, state.like((8,)))])):
        assert_refused(graph, "is state that is computed in each run")


def test_state_must_be_a_variable(draw, x):
    for state in (draw.input("float32", (2, UNITS)), draw.constant("float32", (2, UNITS))):
        assert_refused(rnn(draw, x, state)[0], "holds state, but is not a variable")


# Through the Python interface


def assert_litert_agrees(model, script):
    """`script` drives an interpreter, and yields arrays."""
    results = []
    for runtime in (midge, litert):
        net = runtime.Interpreter(
            model_content=serialize(model),
            experimental_op_resolver_type=runtime.OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES,
        )
        net.allocate_tensors()
        results.append([list(script(net))])
    assert_same(*results, TOLERANCE)


def invoke(net, array):
    port = net.get_input_details()[0]
    if tuple(port["shape"]) != array.shape:
        net.resize_tensor_input(port["index"], array.shape)
        net.allocate_tensors()
    net.set_tensor(port["index"], array)
    net.invoke()
    return net.get_tensor(net.get_output_details()[0]["index"])


@pytest.mark.parametrize("is_input", [False, True])
def test_a_caller_can_read_and_reset_the_state_and_set_it_as_an_input(draw, x, is_input):
    layer, state = rnn(draw, x)
    graph = Graph([layer], inputs=[x, state][: 1 + is_input])
    index = to_schema(graph).subgraphs[0].operators[0].inputs[4]
    initial = draw.values("float32", state.shape, -1, 1)

    def script(net):
        if is_input:
            net.set_tensor(index, initial)
        for feed in x.feeds:
            yield invoke(net, feed)
            yield net.get_tensor(index)
        net.reset_all_variables()
        yield invoke(net, x.feeds[0])

    assert_litert_agrees(graph, script)


def test_zeros_for_any_batch_size_follow_a_resize(draw, x):
    layer, state = rnn(draw, x)
    shape, batches, size = Tensor("int32", (3,)), Tensor("int32", (1,)), Tensor("int32", (2,))
    nodes = [
        Node("SHAPE", [x], [shape], out_type="INT32"),
        Node("SLICE", [shape, constant([0]), constant([1])], [batches]),
        Node("CONCATENATION", [batches, constant([UNITS])], [size]),
        Node("FILL", [size, constant(0, "float32")], [state]),
        layer,
    ]
    feeds = [draw.values("float32", (count, 3, 5)) for count in (2, 2, 300, 1)]
    assert_litert_agrees(nodes, lambda net: (invoke(net, feed) for feed in feeds))


def test_a_models_state_survives_a_new_length_but_refuses_a_new_batch_size(draw, x):
    x.shape_signature = (-1, -1, 5)
    file = serialize(rnn(draw, x)[0])
    whole, in_parts = (midge.Model(file) for _ in range(2))
    parts = [in_parts(part) for part in np.split(x.feeds[0], [1], axis=1)]
    assert_same([[np.concatenate(parts, axis=1)]], [[whole(x.feeds[0])]], tolerance=0)
    with pytest.raises(RuntimeError, match="must hold the state of 1 batches, 4 elements each"):
        whole(x.feeds[0][:1])
