"""Which packed weights the signatures of a model share. `max_memory` has room for one copy only."""

import numpy as np
import pytest

import midge
from rig import Blockwise, Graph, Model, Node, Quantization, Sparsity, Tensor, constant
from rig.writer import pack, to_schema

SIDE = 256
ROWS = {"prefill": 5, "decode": 1}
INTEGERS = np.random.default_rng(1).integers(-7, 8, (SIDE, SIDE))
SCALES = np.linspace(0.01, 0.02, SIDE)


def tied(graphs):
    """A file in which equal constants have one buffer, as converters write it."""
    table, first = to_schema(Model(*graphs)), {}
    for tensor in (t for subgraph in table.subgraphs for t in subgraph.tensors if t.buffer):
        tensor.buffer = first.setdefault(table.buffers[tensor.buffer].data.tobytes(), tensor.buffer)
    return pack(table)


def layer(x, weights, y, bias=None, **options):
    return Node("FULLY_CONNECTED", [x, weights, bias], [y], **options)


def behind(operator, *inputs, **options):
    weights = Tensor("float32", (SIDE, SIDE))
    return lambda x, y: [Node(operator, inputs, [weights], **options), layer(x, weights, y)]


def in_composite(x, y):
    weights = constant(INTEGERS, "float32")
    inner = Graph([layer(x.like(x.shape), weights.like(weights.shape), y.like(y.shape))])
    return [Node("STABLEHLO_COMPOSITE", [x, weights], [y], decomposition_subgraph_index=inner)]


def hybrid(scales=SCALES):
    return lambda x, y: [layer(x, constant(INTEGERS, "int8", Quantization(scales)), y)]


def blockwise(scale):
    scales = constant(np.full((SIDE, SIDE // 32), scale), "float16")
    return lambda x, y: [layer(x, constant(INTEGERS, "int4", Blockwise(scales, 32)), y)]


def floats(bias=0.0):
    biases = constant(np.full(SIDE, bias), "float32")
    return lambda x, y: [layer(x, constant(INTEGERS, "float32"), y, biases)]


def integers(input_zero_point=0, output_scale=0.5):
    def nodes(x, y):
        a = Tensor("int8", x.shape, Quantization(0.05, input_zero_point))
        b = Tensor("int8", y.shape, Quantization(output_scale))
        weights = constant(INTEGERS, "int8", Quantization(SCALES))
        return [Node("QUANTIZE", [x], [a]), layer(a, weights, b), Node("DEQUANTIZE", [b], [y])]

    return nodes


def dequantized(scale=0.5, zero_point=0):
    return behind("DEQUANTIZE", constant(INTEGERS, "int8", Quantization(scale, zero_point)))


def transposed(*order):
    return behind("TRANSPOSE", constant(INTEGERS, "float32"), constant(order))


def sparse(shift=0):
    values = np.roll(np.diag(np.arange(1, SIDE + 1)), shift, 1).astype(np.float32)
    stored = Sparsity(["DENSE", "SPARSE_CSR"])
    return behind("DENSIFY", Tensor("float32", values.shape, data=values, sparsity=stored))


def matmul(adjoint):
    weights = constant(INTEGERS, "float32")
    return lambda x, y: [Node("BATCH_MATMUL", [x, weights], [y], adj_y=adjoint)]


def sliced(start):
    table = constant(np.concatenate([INTEGERS, -INTEGERS]), "float32")
    return behind("SLICE", table, constant([start, 0]), constant([SIDE, SIDE]))


def long_chain(first):
    """More folded nodes than a key describes."""

    def nodes(x, y):
        chain = [Node(first, [constant(INTEGERS, "float32")], [Tensor("float32", (SIDE, SIDE))])]
        while len(chain) < 40:
            chain.append(Node("NEG", chain[-1].outputs, [Tensor("float32", (SIDE, SIDE))]))
        return [*chain, layer(x, chain[-1].outputs[0], y)]

    return nodes


def two_signatures(*layers):
    graphs = []
    for (key, rows), nodes in zip(ROWS.items(), layers, strict=True):
        x, y = (Tensor("float32", (rows, SIDE), name=name) for name in "xy")
        graphs.append(Graph(nodes(x, y), [x], [y], signature=key))
    return tied(graphs)


def run(net, key, rows=None):
    x = np.random.default_rng(2).uniform(-1, 1, (rows or ROWS[key], SIDE)).astype(np.float32)
    return net.get_signature_runner(key)(x=x)["y"]


def least_memory(content, keys, **options):
    """The lowest `max_memory` with which the signatures run, to the next KiB."""
    low, high = 0, 1 << 12
    while high - low > 1:
        middle = (low + high) // 2
        net = midge.Interpreter(model_content=content, max_memory=middle << 10, **options)
        try:
            for key in keys:
                run(net, key)
            high = middle
        except MemoryError:
            low = middle
    return high << 10


SHARED = {
    "float": (floats(), floats()),
    "hybrid": (hybrid(), hybrid()),
    "blockwise": (blockwise(1), blockwise(1)),
    "int8": (integers(), integers()),
    "dequantised": (dequantized(), dequantized()),
    "cast": (behind("CAST", constant(INTEGERS, "float16")),) * 2,
    "transposed": (transposed(1, 0), transposed(1, 0)),
    "sparse": (sparse(), sparse()),
    "inlined": (in_composite, in_composite),
}

DIFFERENT = {
    "bias": (floats(), floats(bias=1)),
    "weights' scale": (hybrid(), hybrid(np.append(SCALES[:-1], 1))),
    "blocks' scale": (blockwise(1), blockwise(2)),
    "input's zero point": (integers(), integers(input_zero_point=120)),
    "output's scale": (integers(), integers(output_scale=0.25)),
    "scale before dequantising": (dequantized(), dequantized(scale=0.25)),
    "zero point before dequantising": (dequantized(), dequantized(zero_point=1)),
    "permutation": (transposed(1, 0), transposed(0, 1)),
    "sparse indices": (sparse(), sparse(shift=1)),
    "option": (matmul(False), matmul(True)),
    "start of a long chain": (long_chain("ABS"), long_chain("NEG")),
    "slice": (sliced(0), sliced(SIDE)),
}


@pytest.mark.parametrize("rewrites", [True, False])
@pytest.mark.parametrize("name", SHARED)
def test_a_second_signature_packs_nothing_again(name, rewrites):
    content = two_signatures(*SHARED[name])
    one, both = (
        least_memory(content, keys, skip_rewrites=not rewrites) for keys in (["prefill"], ROWS)
    )
    least_copy = INTEGERS.size // 2  # The bytes of 4-bit weights.
    assert one > least_copy > both - one


def test_weights_of_a_widened_layer_are_packed_once_as_float16():
    def nodes(x, y):
        a, b = Tensor("float16", x.shape), Tensor("float16", y.shape)
        weights = constant(INTEGERS, "float16")
        return [Node("CAST", [x], [a]), layer(a, weights, b), Node("CAST", [b], [y])]

    one_copy = 2 * INTEGERS.size
    assert one_copy < least_memory(two_signatures(nodes, nodes), ROWS) < 1.5 * one_copy


def test_the_measure_sees_weights_that_are_packed_again():
    content = two_signatures(*DIFFERENT["bias"])
    assert least_memory(content, ROWS) - least_memory(content, ["prefill"]) > INTEGERS.size


@pytest.mark.parametrize("name", DIFFERENT)
def test_tied_weights_are_not_shared_if_anything_else_differs(name):
    content = two_signatures(*DIFFERENT[name])
    expected = run(midge.Interpreter(model_content=content), "decode")
    net = midge.Interpreter(model_content=content)
    assert not np.array_equal(run(net, "prefill", rows=1), expected)
    np.testing.assert_array_equal(run(net, "decode"), expected)


def test_resizing_a_rewritten_model_packs_nothing_again():
    content = two_signatures(in_composite, in_composite)
    limit = least_memory(content, ["prefill"]) + INTEGERS.size
    net = midge.Interpreter(model_content=content, max_memory=limit)
    for rows in 5, 1, 2, 3, 4:
        assert run(net, "prefill", rows).shape == (rows, SIDE)


def convolution(dtype, quantization, size, inputs):
    weights = np.random.default_rng(3).integers(-7, 8, (300, size, size, inputs))
    x, y = Tensor("float32", (1, 8, 8, 128)), Tensor("float32")
    filters = constant(weights, dtype, quantization)
    return x, [Node("CONV_2D", [x, filters, None], [y], stride_h=1, stride_w=1)]


def nibbles():
    x, y = Tensor("float32", (2, 1024)), Tensor("float32")
    draw = np.random.default_rng(4)
    scales = constant(draw.uniform(1, 2, (300, 32)), "float16")
    return x, [
        layer(x, constant(draw.integers(-7, 8, (300, 1024)), "int4", Blockwise(scales, 32)), y)
    ]


@pytest.mark.parametrize(
    ("x", "nodes"),
    [
        convolution("float32", None, 1, 128),
        convolution("float32", None, 2, 64),
        convolution("float32", None, 3, 128),
        convolution("int8", Quantization(0.1), 2, 128),
        nibbles(),
    ],
    ids=["gemm", "groups", "winograd", "hybrid", "compressed"],
)
def test_threads_pack_what_one_thread_does(x, nodes):
    content = tied([Graph(nodes)])
    values = np.random.default_rng(5).uniform(-1, 1, x.shape)
    np.testing.assert_array_equal(*(midge.Model(content, threads=n)(values) for n in (1, 3)))


def test_weights_that_were_transposed_can_be_read_when_all_tensors_are_kept():
    content = two_signatures(transposed(1, 0), transposed(1, 0))
    net = midge.Interpreter(model_content=content, experimental_preserve_all_tensors=True)
    net.allocate_tensors()
    (index,) = net._get_ops_details()[0]["outputs"]
    np.testing.assert_array_equal(net.get_tensor(index), INTEGERS.T)


@pytest.mark.parametrize("threads", [1, 3])
def test_a_large_model_is_packed_in_batches_and_slabs(tmp_path, threads):
    """The first layer has a block of its own, and the others share one. Each has a single row."""
    draw = np.random.default_rng(6)
    values = draw.integers(-3, 4, (1, 1031)).astype(np.float32)
    stored = [draw.integers(-3, 4, (n, 1031), np.int8) for n in (4100, 2100, 67, 3)]
    x, outputs = Tensor("float32", values.shape), [Tensor("float32", (1, len(w))) for w in stored]
    nodes = [layer(x, constant(w, "float32"), y) for w, y in zip(stored, outputs, strict=True)]
    (tmp_path / "large.tflite").write_bytes(pack(to_schema(Model(Graph(nodes, [x], outputs)))))
    results = midge.Model(tmp_path / "large.tflite", threads=threads)(values)
    for got, w in zip(results, stored, strict=True):
        np.testing.assert_array_equal(got, values @ w.T)


@pytest.mark.parametrize("dtype", ["int8", "uint8"])
def test_threads_share_the_columns_of_one_row(dtype):
    draw, offset = np.random.default_rng(7), 128 * (dtype == "uint8")
    values, stored = draw.integers(-2, 3, (1, 333)), draw.integers(-2, 3, (515, 333))
    x = Tensor(dtype, values.shape, Quantization(1.0, offset + 5))
    y = Tensor(dtype, (1, len(stored)), Quantization(1.0, offset))
    content = tied(
        [Graph([layer(x, constant(stored + offset, dtype, Quantization(1.0, offset)), y)])]
    )
    net = midge.Interpreter(model_content=content, num_threads=3)
    net.allocate_tensors()
    net.set_tensor(net.get_input_details()[0]["index"], (values + offset + 5).astype(dtype))
    net.invoke()
    got = net.get_tensor(net.get_output_details()[0]["index"])
    np.testing.assert_array_equal(got, np.clip(values @ stored.T, -128, 127) + offset)
