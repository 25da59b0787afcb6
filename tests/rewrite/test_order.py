"""The pass `order`, on random graphs of which plug-ins claim random nodes."""

import ctypes
import zlib
from dataclasses import replace
from itertools import groupby

import numpy as np
import pytest
from ai_edge_litert import schema_py_generated as schema

from rig import Draw, Graph, Node, Tensor, constant, serialize
from rig.c_api import BUILD
from rig.compare import assert_same
from rig.control import Block
from rig.description import scaled
from rig.library import ON_HEAP, interpreter, run_file
from rig.model import as_model
from rig.plugin import Plugin, loaded_delegate
from rig.recurrent import Cell, recurrent_node, variable

SHAPE = (1, 3)
ARITHMETIC = ("ADD", "SUB", "MUL")
EFFECTS = ("READ_VARIABLE", "ASSIGN_VARIABLE", "RNN")
FOLDED = ("DEQUANTIZE", "VAR_HANDLE")
VARIANTS = ["pure", "variable tensor", "resource variable"]


def random_graph(draw, variant):
    """Arithmetic, between which other nodes read and change state unless the variant is pure."""
    block, state = Block(), variable("float32", SHAPE)
    values = [draw.input("float32", SHAPE, low=-1, high=1) for _ in range(2)]
    for _ in range(draw.integer(2, 14)):
        a, b = draw.choice(*values), draw.choice(*values)
        if draw.one_in(5):
            half = draw.constant("float16", SHAPE, low=-1, high=1)
            b = block.apply("DEQUANTIZE", half, dtype="float32")
        elif variant == "variable tensor" and draw.one_in(3):
            b = state
        elif variant == "variable tensor" and draw.one_in(3):
            weights = constant(np.eye(3) / 2, "float32")
            cell = Cell([weights], [weights], [constant([0.25] * 3, "float32")], state)
            block.nodes.append(
                recurrent_node("RNN", b, [cell], [b := b.like()], fused_activation_function="TANH")
            )
        elif variant == "resource variable" and draw.one_in(3):
            block.assign("kept", b)
        elif variant == "resource variable" and draw.one_in(2):
            b = block.read("kept", b, SHAPE)
        b.shape = SHAPE
        values.append(block.apply(draw.choice(*ARITHMETIC), a, b, fused_activation_function="NONE"))
        values[-1].shape = SHAPE
    return Graph(block.nodes)


def examples(name, variant):
    seed = zlib.crc32(f"{name} {variant}".encode())
    for draw in map(Draw.seeded, range(seed, seed + scaled(40))):
        yield draw, random_graph(draw, variant)


def depends_on(later, earlier):
    return (
        any(tensor in earlier.outputs for tensor in later.inputs)
        or any(tensor.variable and tensor in earlier.inputs for tensor in later.inputs)
        or (later.operator in EFFECTS and earlier.operator in EFFECTS)
    )


def fewest_partitions(nodes, claimed):
    """A chain of dependencies needs a partition each time that it enters the claimed nodes."""
    needs = []
    for index, node in enumerate(nodes):
        before = [i for i in range(index) if depends_on(node, nodes[i])]
        entries = [needs[i] + (index in claimed and i not in claimed) for i in before]
        needs.append(max([int(index in claimed), *entries]))
    return max(needs)


def partitions_as_written(nodes, owners):
    """`owners` has the plug-in of each claimed node."""
    running = (owners.get(i) for i, node in enumerate(nodes) if node.operator not in FOLDED)
    return sum(owner is not None for owner, _ in groupby(running))


def check_results(graph, addresses, count_partitions):
    """Returns the count of partitions, and whether the pass has moved a node."""
    file, feeds = serialize(graph), as_model(graph).feeds
    with interpreter(file, replace(ON_HEAP, plugins=addresses)) as net:
        results = [net.invoke(inputs) for inputs in feeds]
        passes = {net.rewritten_by(node) for node in range(len(graph.nodes))}
        count = count_partitions()
    assert_same(results, run_file(file, feeds, replace(ON_HEAP, backends="reference")), 1e-4)
    return count, "order" in passes


def check_plugins(draw, graph, count):
    """Returns who claims what, and then what check_results does."""
    arithmetic = (i for i, node in enumerate(graph.nodes) if node.operator in ARITHMETIC)
    owners = {i: draw.integer(1, count) for i in arithmetic if not draw.one_in(3)}
    plugins = [Plugin(lambda seen, k=k: owners.get(seen.node) == k + 1) for k in range(count)]
    addresses = [plugin.address for plugin in plugins]
    found = check_results(graph, addresses, lambda: sum(len(p.lowered) for p in plugins))
    partitions = [nodes for plugin in plugins for nodes in plugin.partitions]
    assert sorted(node for nodes in partitions for node in nodes) == sorted(owners)
    assert all(nodes == sorted(nodes) for nodes in partitions)
    return owners, *found


@pytest.mark.parametrize("variant", VARIANTS)
def test_one_plugin_gets_the_fewest_partitions(variant):
    outcomes = set()
    for draw, graph in examples("one", variant):
        owners, partitions, has_moved = check_plugins(draw, graph, 1)
        assert partitions == fewest_partitions(graph.nodes, owners)
        assert has_moved == (partitions < partitions_as_written(graph.nodes, owners))
        outcomes.add(has_moved)
    assert outcomes == {False, True}


@pytest.mark.parametrize("variant", VARIANTS)
def test_several_plugins_never_get_more_partitions(variant):
    outcomes = set()
    for draw, graph in examples("several", variant):
        owners, partitions, has_moved = check_plugins(draw, graph, 3)
        before = partitions_as_written(graph.nodes, owners)
        assert partitions < before if has_moved else partitions == before
        outcomes.add(has_moved)
    assert outcomes == {False, True}


def counter(library, name):
    return ctypes.c_int.in_dll(ctypes.CDLL(str(library)), name)


@pytest.mark.parametrize("variant", VARIANTS)
def test_a_delegate_gets_the_fewest_partitions(variant):
    library = BUILD / "tests/compat/libsmall_delegate.so"
    alive = counter(library, "small_delegate_kernels_alive")
    for _, graph in examples("delegate", variant):
        claimed = {i for i, node in enumerate(graph.nodes) if node.operator in {"ADD", "MUL"}}
        before = alive.value
        with loaded_delegate(library) as address:
            kernels, _ = check_results(graph, [address], lambda: alive.value)
        assert kernels - before == fewest_partitions(graph.nodes, claimed)


def test_nodes_stay_behind_one_that_awaits_data():
    block, x = Block(), Draw.seeded().input("float32", (4,))
    for _ in range(2):
        results = [block.apply(name, x) for name in ("NEG", "ABS", "NEG")]
        block.distinct(results[-1])
    plugin = Plugin(lambda seen: seen.name == "NEG")
    check_results(Graph(block.nodes), [plugin.address], lambda: 0)
    assert plugin.partitions[:3] == [[0, 2], [4], [6]]


def test_without_a_plugin_nothing_moves():
    x = Tensor("float32", (4,))
    nodes = [Node(name, [x], [x.like()]) for name in ("NEG", "SIGN", "NEG", "SIGN")]
    with interpreter(serialize(nodes)) as net:
        assert not any(map(net.rewritten_by, range(4)))


@pytest.mark.parametrize("name", ["mp_face_detection_short_f16", "mp_palm_detection_lite_f16"])
def test_a_float16_model_is_one_partition_without_its_dequantize_nodes(corpus, name):
    (path,) = corpus.glob(f"*/{name}.tflite")
    model = schema.ModelT.InitFromPackedBuf(path.read_bytes())
    codes = [max(code.builtinCode, code.deprecatedBuiltinCode) for code in model.operatorCodes]
    operators = [codes[node.opcodeIndex] for node in model.subgraphs[0].operators]
    computing = len(operators) - operators.count(schema.BuiltinOperator.DEQUANTIZE)

    library = BUILD / "tests/compat/liblargest_delegate.so"
    with (
        loaded_delegate(library) as address,
        interpreter(path.read_bytes(), replace(ON_HEAP, plugins=[address])),
    ):
        counts = ("most_partitions", "kernels", "nodes")
        assert [counter(library, f"largest_delegate_{n}").value for n in counts] == [
            1,
            1,
            computing,
        ]
