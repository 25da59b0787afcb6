"""What from_keras.py and from_torch.py wrote, against LiteRT's reference kernels."""

import flatbuffers
import numpy as np
import pytest
from ai_edge_litert import interpreter as litert
from ai_edge_litert import schema_py_generated as schema

import midge
from rig.case import BEST, REFERENCE, THREADED
from rig.compare import assert_same
from rig.library import run_file
from rig.upstream import Oracle, run_upstream

KERAS = ["keras_efficientnet", "keras_attention"]
LOOPS = ["keras_lstm", "keras_gru"]  # The converter crashes when it calibrates these.
UNROLLED = ["keras_unrolled_lstm", "keras_unrolled_gru"]

FLOAT = [f"{name}_float" for name in [*KERAS, *LOOPS, "torch_cnn", "torch_transformer"]]
DYNAMIC = [f"{name}_dynamic" for name in KERAS + LOOPS]
INTEGER = [f"{name}_{scheme}" for name in KERAS + UNROLLED for scheme in ("int8", "16x8")]

TOLERANCE = 1e-5
# The known differences, which docs/testing.md lists, by operator and output type.
Op, Type = schema.BuiltinOperator, schema.TensorType
ROUNDED_OTHERWISE = {
    (Op.FULLY_CONNECTED, Type.INT8),
    (Op.FULLY_CONNECTED, Type.INT16),
    (Op.GELU, Type.INT16),
}
ONLY_IN_MICRO = {(Op.SQUARED_DIFFERENCE, Type.INT16)}
INT16_SOFTMAX = Op.SOFTMAX, Type.INT16
HYBRID = {(op, Type.FLOAT32) for op in (Op.CONV_2D, Op.DEPTHWISE_CONV_2D, Op.FULLY_CONNECTED)}


@pytest.fixture
def file(build_dir, name):
    return (build_dir / "converters" / "models" / f"{name}.tflite").read_bytes()


@pytest.fixture
def feeds(file):
    """The input of two runs: token numbers, or values like those that calibrated the model."""
    rng = np.random.default_rng(1)
    (port,) = litert.Interpreter(model_content=file).get_input_details()
    is_float = port["dtype"] == np.float32
    shape = (2, 1, *port["shape"])
    values = rng.standard_normal(shape) if is_float else rng.integers(100, size=shape)
    return values.astype(port["dtype"])


def take_apart(file, oracle):
    """A model of the nodes that this oracle judges, in which no node reads another's result.

    Also returns the tensor of `file` that each input stands for, and for each output its tensor,
    operator and type. A loop stays one node.
    """
    model = schema.ModelT.InitFromPackedBuf(file, 0)
    graph = model.subgraphs[0]

    def kind(node, index):
        return model.operatorCodes[node.opcodeIndex].builtinCode, graph.tensors[index].type

    computed = {*graph.inputs, *(index for node in graph.operators for index in node.outputs)}
    graph.operators = [
        node
        for node in graph.operators
        if (kind(node, node.outputs[0]) in ONLY_IN_MICRO) == (oracle is Oracle.MICRO)
    ]
    results = {int(index): kind(node, index) for node in graph.operators for index in node.outputs}
    sources = sorted({int(i) for node in graph.operators for i in node.inputs if i in computed})
    twins = {index: len(graph.tensors) + position for position, index in enumerate(sources)}
    graph.tensors += [graph.tensors[index] for index in sources]
    for node in graph.operators:
        node.inputs = [twins.get(index, index) for index in node.inputs]
    graph.inputs, graph.outputs = list(twins.values()), list(results)
    model.signatureDefs = None
    builder = flatbuffers.Builder()
    builder.Finish(model.Pack(builder), b"TFL3")
    return bytes(builder.Output()), sources, results


def run_keeping_tensors(file, value, resolver):
    net = midge.Interpreter(
        model_content=file,
        experimental_op_resolver_type=midge.OpResolverType[resolver],
        experimental_preserve_all_tensors=True,
    )
    net.allocate_tensors()
    net.set_tensor(net.get_input_details()[0]["index"], value)
    net.invoke()
    return net


def layers_of(net, file):
    """For each result of a node: its number, its kind, Midge's value and upstream's."""
    for oracle in (Oracle.REFERENCE, Oracle.MICRO):
        layers, sources, results = take_apart(file, oracle)
        if results:
            inputs = [net.get_tensor(index) for index in sources]
            (expected,) = run_upstream(oracle, layers, [inputs], len(results))
            for (index, kind), want in zip(results.items(), expected, strict=True):
                yield index, kind, net.get_tensor(index), want


def overflowing_softmaxes(net, file):
    """The real results, by tensor, of each int16 SOFTMAX whose input is too coarse for LiteRT."""
    model = schema.ModelT.InitFromPackedBuf(file, 0)
    graph, results = model.subgraphs[0], {}
    for node in graph.operators:
        source = graph.tensors[node.inputs[0]]
        if (model.operatorCodes[node.opcodeIndex].builtinCode, source.type) == INT16_SOFTMAX:
            scale = float(source.quantization.scale[0]) * node.builtinOptions.beta
            if scale * 6553.5 >= 2**31:
                x = net.get_tensor(int(node.inputs[0])).astype(np.float64)
                powers = np.exp((x - x.max(-1, keepdims=True)) * scale)
                results[node.outputs[0]] = powers / powers.sum(-1, keepdims=True)
    return results


@pytest.mark.parametrize("resolver", ["BUILTIN_REF", "AUTO"])
@pytest.mark.parametrize("name", FLOAT + DYNAMIC + INTEGER)
def test_layers_match_upstream_on_equal_inputs(name, file, feeds, resolver):
    net = run_keeping_tensors(file, *feeds[0], resolver)
    softmaxes, shares_off = overflowing_softmaxes(net, file), []
    for index, kind, got, want in layers_of(net, file):
        where = f"tensor {index}, whose operator and type are {kind}"
        assert (got.dtype, got.shape) == (want.dtype, want.shape), where
        if index in softmaxes:
            # The table of exp ends at -10, which leaves each masked score two steps.
            np.testing.assert_allclose(got / 2**15, softmaxes[index], 0, 0.003, err_msg=where)
        elif name in DYNAMIC and kind in HYBRID:
            # An input next to a tie may be quantised to the other side, but few are that close.
            np.testing.assert_allclose(got, want, 0.03, 0.03, err_msg=where)
            shares_off.append(1 - np.isclose(got, want, TOLERANCE, TOLERANCE).mean())
        elif want.dtype == np.float32:
            np.testing.assert_allclose(got, want, TOLERANCE, TOLERANCE, False, where)
        else:
            steps = np.abs(got.astype(np.int64) - want).max()
            assert steps <= (1 if kind in ROUNDED_OTHERWISE else 0), where
    assert sum(shares_off) <= 0.02 * len(shares_off)


@pytest.mark.parametrize("name", FLOAT + DYNAMIC + INTEGER)
def test_outputs_in_a_fixed_buffer_and_on_two_threads(name, file, feeds):
    for resolver, configuration in (("BUILTIN_REF", REFERENCE), ("AUTO", BEST)):
        if name in FLOAT:
            expected = run_upstream(Oracle.REFERENCE, file, feeds, 1)
        else:
            # One step of difference grows from layer to layer, so the judge is the run whose layers
            # the other test compares. That one has no fusion, and reuses no memory.
            nets = (run_keeping_tensors(file, *inputs, resolver) for inputs in feeds)
            expected = [[net.get_tensor(net.get_output_details()[0]["index"])] for net in nets]
        assert not np.allclose(*expected, 100 * TOLERANCE, 0), "the input has too little effect"
        found = run_file(file, feeds, configuration)
        assert_same(found, expected, 0 if name in INTEGER else TOLERANCE)
    assert_same(run_file(file, feeds, THREADED), found, tolerance=0)
    if name in INTEGER:
        assert_same(run_file(file, feeds, REFERENCE), found, tolerance=0)
