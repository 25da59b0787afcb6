"""What a hostile model can ask for: too much of something, or a step that would run for days."""

import itertools
from concurrent.futures import ThreadPoolExecutor, wait
from random import Random

import flatbuffers
import numpy as np
import pytest
from ai_edge_litert import schema_py_generated as schema

from rig import Graph, MidgeError, Node, Quantization, Tensor, assert_refused, constant, serialize
from rig.c_api import Status, midge
from rig.description import all_descriptions
from rig.library import Configuration, call, interpreter, run_file
from rig.model import as_model


def f32(*shape):
    return Tensor("float32", shape)


def i8(*shape):
    return Tensor("int8", shape, Quantization(0.5, 0))


# Counts


def repeated(builder, table, count):
    """A vector that names one table many times, which keeps the file small."""
    distances = builder.Offset() - table + 4 * np.arange(count, 0, -1)
    return builder.CreateNumpyVector(distances.astype(np.uint32))


def file_with(subgraphs=1, tensors=1, nodes=0):
    builder = flatbuffers.Builder()
    builder.StartObject(0)
    empty = builder.EndObject()
    builder.Prep(4, 0)
    vectors = [repeated(builder, empty, count) for count in (tensors, nodes, 1)]
    schema.SubGraphStart(builder)
    schema.SubGraphAddTensors(builder, vectors[0])
    schema.SubGraphAddOperators(builder, vectors[1])
    subgraph = schema.SubGraphEnd(builder)
    builder.Prep(4, 0)
    listed = repeated(builder, subgraph, subgraphs)
    schema.ModelStart(builder)
    schema.ModelAddVersion(builder, 3)
    schema.ModelAddOperatorCodes(builder, vectors[2])
    schema.ModelAddSubgraphs(builder, listed)
    builder.Finish(schema.ModelEnd(builder), b"TFL3")
    return bytes(builder.Output())


@pytest.mark.parametrize(
    ("what", "limit"), [("subgraphs", 2**16), ("tensors", 2**20), ("nodes", 2**20)]
)
def test_a_count_past_its_limit_is_named(what, limit):
    message = f"there are {limit + 1} {what}, and the limit is {limit}"
    with (
        pytest.raises(MidgeError, match=message) as refusal,
        interpreter(file_with(**{what: limit + 1})),
    ):
        pass
    assert refusal.value.status == Status.UNSUPPORTED


def test_a_count_at_its_limit_is_accepted():
    assert run_file(file_with(subgraphs=2**16), [[]]) == [[]]


def test_activations_past_the_limit_are_named():
    x = f32(2**28)
    assert_refused([Node("ABS", [x], [f32()]) for _ in range(4)], "limit of 4 GiB")


# Order


def test_a_tensor_cannot_be_read_before_it_is_written():
    x, y, z = f32(2), f32(2), f32(2)
    graph = Graph([Node("ADD", [x, z], [y]), Node("ABS", [y], [z])], [x], [z])
    assert_refused(graph, "no earlier node writes it")


def test_missing_operators_are_reported_first():
    x, y, z = f32(2), f32(2), f32(2)
    graph = Graph([Node("ADD", [x, z], [y]), Node("Mystery", [y], [z])], [x], [z])
    assert_refused(graph, "missing operators: Mystery")


# Scales


def outcome(model):
    try:
        return [
            [array.tobytes() for array in run] for run in run_file(serialize(model), model.feeds)
        ]
    except MidgeError as error:
        return error


def scaled_tensors(model):
    nodes = model.main.nodes
    used = (t for node in nodes for t in (*node.inputs, *node.outputs, *node.intermediates) if t)
    return [t for t in dict.fromkeys(used) if isinstance(t.quantization, Quantization)]


def factors(model):
    """Converters give the scale 0 to weights that are all zero, and it makes sense for them."""
    for node in model.main.nodes:
        if node.operator in ("DEQUANTIZE", "NumericVerify", "BATCH_MATMUL"):
            yield node.inputs[node.operator == "BATCH_MATMUL"]
        yield from (tensor for tensor in node.inputs if tensor and tensor.data is not None)


@pytest.mark.parametrize("scale", [np.nan, np.inf, 0.0, -1.0])
def test_a_bad_scale_is_refused_unless_it_is_unused(scale):
    refusals, silent = 0, set()
    for description in all_descriptions():
        if description.variant not in ("int8", "int16", "hybrid", "16x8"):
            continue
        model = as_model(description.example(Random(1)).case.model)
        sound = outcome(model)
        for position, tensor in enumerate(scaled_tensors(model)):
            kept = tensor.quantization
            tensor.quantization = Quantization(
                np.full(np.shape(kept.scale), scale), kept.zero_point, kept.axis
            )
            found = outcome(model)
            tensor.quantization = kept
            refusals += isinstance(found, MidgeError)
            is_allowed = scale == 0 and tensor in factors(model)
            if not isinstance(found, MidgeError) and found != sound and not is_allowed:
                silent.add(f"{description}, tensor {position}")
    assert not silent
    assert refusals > 100


# Long steps

SAME = {"padding": "SAME", "stride_h": 1, "stride_w": 1}
SIDE = 2000
WHOLE = SAME | {"filter_height": SIDE, "filter_width": SIDE}


def kernel(dtype, *shape):
    return constant(np.ones(shape), dtype, Quantization(0.5, 0) if dtype == "int8" else None)


def windows(*values):
    return [constant([value], "int64") for value in values]


LONG_NODES = [
    Node("CONV_2D", [f32(1, SIDE, SIDE, 1), f32(1, SIDE, SIDE, 1)], [f32()], **SAME),
    Node("CONV_2D", [i8(1, SIDE, SIDE, 1), kernel("int8", 1, 400, 400, 1)], [i8()], **SAME),
    Node("CONV_2D", [kernel("float32", 1, 800, 800, 1)] * 2, [f32()], **SAME),  # Not folded.
    Node("BATCH_MATMUL", [f32(300, 1, 20, 9000), f32(1, 300, 9000, 20)], [f32()]),
    Node("MAX_POOL_2D", [f32(1, SIDE, SIDE, 1)], [f32()], **WHOLE),
    Node("AVERAGE_POOL_2D", [i8(1, SIDE, SIDE, 1)], [i8()], **WHOLE),
    Node("LOCAL_RESPONSE_NORMALIZATION", [f32(1, 1, 1, SIDE**2)], [f32()], radius=SIDE**2),
    Node(
        "REDUCE_WINDOW",
        [f32(SIDE**2), f32(), *windows(SIDE**2 // 2, 1, 1)],
        [f32()],
        reduce_function="ADD",
    ),
    Node(
        "LSH_PROJECTION", [f32(2**14, 32), Tensor("int32", (SIDE**2,))], [Tensor("int32")], type=2
    ),
    Node("odml.scaled_dot_product_attention", [f32(1, SIDE**2, 1, 1)] * 3, [f32()]),
]


@pytest.mark.parametrize(
    ("node", "backends"),
    list(itertools.product(LONG_NODES, ["cpu", "mcu"])),
    ids=lambda value: getattr(value, "operator", value),
)
def test_a_long_step_can_be_cancelled(node, backends):
    """If it could not, this would take hours."""
    with interpreter(serialize(node), Configuration(backends, on_heap=True)) as net:
        with ThreadPoolExecutor(1) as pool:
            long = pool.submit(call, midge().midge_invoke, net.handle)
            while wait([long], timeout=0.02).not_done:
                midge().midge_cancel(net.handle)
        with pytest.raises(MidgeError, match="cancelled"):
            long.result()


def test_more_strings_than_memory_allows_are_refused_before_they_are_measured():
    """The size in the message is that of their offsets alone."""
    words = constant([b"x" * 16], "string")
    file = serialize(Node("TILE", [words, constant([10**8])], [words.like()]))
    capped = Configuration(on_heap=True, max_memory=2**20)
    with pytest.raises(MidgeError, match=r"at least 400\d{6} bytes"):
        run_file(file, [[]], capped)
