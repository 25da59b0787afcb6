"""What plug-ins and custom operators see of a model that passes rewrite."""

import ctypes
from dataclasses import replace

import numpy as np
import pytest
from ai_edge_litert import schema_py_generated as schema

from operators.test_foreign import CustomOperator, running
from rig import Draw, Graph, MidgeError, constant, serialize
from rig.compare import assert_same
from rig.control import Block
from rig.library import ON_HEAP, Configuration, interpreter, run_file
from rig.model import as_model
from rig.plugin import Operation, Plugin
from rig.tflite_api import OK, api, tflite_interpreter


def prelu(block, x):
    """Adds three nodes, of which the second is a MUL."""
    positive = block.apply("GREATER", x, constant(0, "float32"), dtype="bool")
    product = block.apply("MUL", x, constant(0.5, "float32"), fused_activation_function="NONE")
    return block.apply("SELECT", positive, x, product, dtype="float32")


def two_patterns(between="NEG"):
    """Nodes 0 to 2 and 4 to 6 are each a PReLU."""
    block, x = Block(), Draw.seeded().input("float32", (5,))
    middle = block.apply(between, prelu(block, x))
    middle.shape = x.shape
    prelu(block, middle)
    return Graph(block.nodes)


def passes_with(graph, plugin, **options):
    """Checks the results, and returns the pass that has changed each node."""
    file, feeds = serialize(graph), as_model(graph).feeds
    with interpreter(file, replace(ON_HEAP, plugins=[plugin.address], **options)) as net:
        passes = [net.rewritten_by(node) for node in range(len(graph.nodes))]
        results = [net.invoke(inputs) for inputs in feeds]
    assert_same(results, run_file(file, feeds, replace(ON_HEAP, backends="reference")))
    return passes


def test_a_plugin_sees_the_files_nodes_while_the_rest_is_fused():
    plugin, control = (Plugin(lambda seen: seen.name in {"NEG", "PRELU"}) for _ in range(2))
    assert passes_with(two_patterns(), plugin) == ["prelu"] * 3 + [None] + ["prelu"] * 3
    assert passes_with(two_patterns(), control, skip_rewrites=True) == [None] * 7
    assert plugin.offered == control.offered
    assert plugin.lowered == control.lowered
    assert plugin.partitions == [[3]]


def test_a_pattern_with_a_claimed_node_is_left_alone():
    plugin = Plugin(lambda seen: seen.node == 5)
    assert passes_with(two_patterns(), plugin) == ["prelu"] * 3 + [None] * 4
    assert plugin.partitions == [[5]]


def test_a_claimed_composite_is_not_inlined():
    block, x = Block(), Draw.seeded().input("float32", (5,))
    for _ in range(2):
        (x,) = block.composite(lambda inner, y: [inner.apply("NEG", y)], x)
        x.shape = (5,)
    plugin = Plugin(lambda seen: seen.node == 1 or seen.name == "NEG")
    with interpreter(serialize(block.nodes), replace(ON_HEAP, plugins=[plugin.address])) as net:
        assert [net.rewritten_by(0), net.rewritten_by(1)] == ["inline", None]
    assert plugin.partitions == [[1]]


@pytest.mark.parametrize("has_the_field", [True, False])
def test_a_plugin_gets_fused_operators_only_if_it_asks(has_the_field):
    plugin = Plugin(lambda seen: seen.name in {"MUL", "NEG", "PRELU"}, takes_fused_operators=True)
    if not has_the_field:
        plugin.struct.size = type(plugin.struct).takes_fused_operators.offset
    passes_with(two_patterns(), plugin)
    seen = [(each.node, each.name) for part in plugin.lowered for each in part.operations]
    fused, plain = [(2, "PRELU"), (3, "NEG"), (6, "PRELU")], [(1, "MUL"), (3, "NEG"), (5, "MUL")]
    assert seen == (fused if has_the_field else plain)


def test_in_a_buffer_a_plugin_that_fails_to_lower_one_partition_runs_none():
    def is_the_last(stage, partition):
        return stage == "lower" and partition.operations[0].node == 5

    graph, plugin = two_patterns(), Plugin(lambda seen: seen.name == "MUL", fails_at=is_the_last)
    file, feeds = serialize(graph), as_model(graph).feeds
    assert_same(
        run_file(file, feeds, Configuration(plugins=[plugin.address])), run_file(file, feeds)
    )
    assert (plugin.partitions[:2], plugin.runs) == ([[1], [5]], 0)


@pytest.mark.parametrize("stage", ["lower", "run"])
@pytest.mark.parametrize("keeps_all", [False, True])
def test_midge_takes_over_from_a_plugin_that_fails(stage, keeps_all):
    plugin = Plugin(lambda seen: seen.name == "NEG", fails_at=lambda now, _: now == stage)
    passes_with(two_patterns(), plugin, keep_all_tensors=keeps_all)
    assert plugin.runs == (stage == "run")


def test_a_run_is_not_repeated_after_an_assignment_that_has_moved_ahead():
    block, x = Block(), Draw.seeded().input("float32", (5,))
    block.apply("NEG", x)
    block.apply("ABS", x)
    block.apply("NEG", x)
    block.assign("kept", x)
    plugin = Plugin(lambda seen: seen.name == "NEG", fails_at=lambda now, _: now == "run")
    with (
        interpreter(serialize(block.nodes), replace(ON_HEAP, plugins=[plugin.address])) as net,
        pytest.raises(MidgeError, match=r"node 2 \(NEG\): .* not repeated"),
    ):
        net.invoke(x.feeds[:1])


def recording_operator(name, seen):
    """It leaves its output unwritten. A midge_custom_preparation starts with the operation."""

    @ctypes.CFUNCTYPE(ctypes.c_void_p, ctypes.POINTER(ctypes.c_void_p))
    def prepare(preparation):
        seen.add(Operation.at(preparation[0]))

    run = dict(CustomOperator._fields_)["run"](lambda _: None)
    address = ctypes.cast(prepare, ctypes.c_void_p)
    return CustomOperator(ctypes.sizeof(CustomOperator), name, prepare=address, run=run)


def test_a_custom_operator_sees_the_files_node_while_the_rest_is_fused():
    seen = set()
    with running(two_patterns("Mine"), recording_operator(b"Mine", seen)) as net:
        net.invoke([np.zeros(5, np.float32)])
        assert [net.rewritten_by(node) for node in (2, 3, 6)] == ["prelu", None, "prelu"]
    assert [(each.node, each.name) for each in seen] == [(3, "Mine")]


def test_a_custom_operator_gets_no_node_that_a_pass_would_make():
    seen = set()
    with running(two_patterns(), recording_operator(b"PRELU", seen)) as net:
        assert not any(map(net.rewritten_by, range(7)))
    assert not seen


def test_an_operator_of_tensorflow_lites_c_api_gets_the_files_node():
    seen, pointer, numbers = [], ctypes.c_void_p, ctypes.POINTER(ctypes.c_int)

    @ctypes.CFUNCTYPE(ctypes.c_int, pointer, ctypes.POINTER(numbers))
    def invoke(_, node):
        """A TfLiteNode starts with its inputs and its outputs, each a count and then numbers."""
        seen.extend(tuple(tensors[1 : 1 + tensors[0]]) for tensors in node[:2])
        return 0

    file = serialize(two_patterns("Mine"))
    with tflite_interpreter(file, Mine=invoke) as net:
        assert api().TfLiteInterpreterAllocateTensors(net) == OK
        assert api().TfLiteInterpreterInvoke(net) == OK
    node = schema.ModelT.InitFromPackedBuf(file).subgraphs[0].operators[3]
    assert seen == [tuple(node.inputs), tuple(node.outputs)]
