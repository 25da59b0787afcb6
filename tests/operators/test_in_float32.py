"""Float16 and bfloat16 on operators that have only a float32 row, which works on the heap."""

import copy
from dataclasses import replace
from random import Random

import numpy as np
import pytest

from rig import Graph, Node, Quantization, Tensor, constant
from rig.compare import assert_same
from rig.description import all_descriptions
from rig.draw import Draw
from rig.dtypes import numpy_type
from rig.library import ON_HEAP, Configuration, MidgeError, run_file
from rig.model import as_model
from rig.plugin import Plugin
from rig.upstream import Oracle, run_upstream
from rig.writer import serialize

# Default LiteRT runs these in float16, through XNNPACK.
IN_LITERT = (
    "ABS CEIL DIV ELU EXP HARD_SWISH LEAKY_RELU LOG MEAN PRELU REDUCE_MAX REDUCE_MIN RELU RELU6 "
    "RELU_N1_TO_1 RSQRT SQRT SQUARE SQUARED_DIFFERENCE SUB SUM"
)
ONLY_HERE = (
    "ADD_N ARG_MAX ARG_MIN CONV_3D CONV_3D_TRANSPOSE CUMSUM FAKE_QUANT FLOOR_DIV FLOOR_MOD "
    "L2_NORMALIZATION L2_POOL_2D LOCAL_RESPONSE_NORMALIZATION LOG_SOFTMAX POW REDUCE_PROD "
    "RELU_0_TO_1 SCATTER_ND TOPK_V2"
)
REFERENCE = replace(ON_HEAP, backends="reference")
CONFIGURATIONS = [REFERENCE, replace(ON_HEAP, skip_rewrites=True), ON_HEAP]
TOLERANCES = {"float16": 2e-3, "bfloat16": 2e-2}


def converted(model, old, new):
    model = copy.deepcopy(model)
    for tensor in {t for node in model.main.nodes for t in node.inputs + node.outputs}:
        if tensor and tensor.dtype == old:
            tensor.dtype = new
            tensor.feeds = [feed.astype(numpy_type(new)) for feed in tensor.feeds]
            tensor.data = None if tensor.data is None else tensor.data.astype(numpy_type(new))
    return model


def check_against_float32(source, dtype):
    """The results are those of float32 on the same values, rounded once."""
    with np.errstate(over="ignore"):
        model = converted(as_model(source), "float32", dtype)
        twin = converted(model, dtype, "float32")
        expected = [
            [y.astype(numpy_type(dtype)) if y.dtype == np.float32 else y for y in run]
            for run in run_file(serialize(twin), twin.feeds, REFERENCE)
        ]
    for configuration in CONFIGURATIONS:
        tolerance = 0 if configuration is REFERENCE else TOLERANCES[dtype]
        assert_same(run_file(serialize(model), model.feeds, configuration), expected, tolerance)


@pytest.mark.parametrize("dtype", TOLERANCES)
@pytest.mark.parametrize("operator", f"{IN_LITERT} {ONLY_HERE}".split())
def test_operator(operator, dtype):
    found = [d for d in all_descriptions() if (d.operator, d.variant) == (operator, "float32")]
    for seed in range(8):
        check_against_float32(found[0].example(Random(seed)).case.model, dtype)


@pytest.mark.parametrize("dtype", TOLERANCES)
def test_integer_weights_and_quantized_ends(dtype):
    draw = Draw.seeded()
    x, bias = draw.input("float32", (3, 20)), draw.constant("float32", (9,))
    weights = draw.constant("int8", (9, 20), Quantization(0.01))
    check_against_float32(Node("FULLY_CONNECTED", [x, weights, bias], [x.like()]), dtype)
    check_against_float32(Node("QUANTIZE", [x], [Tensor("int8", None, Quantization(0.1))]), dtype)
    for stored in (weights, draw.input("int8", (5,))):
        check_against_float32(Node("DEQUANTIZE", [stored], [x.like()]), dtype)


@pytest.mark.parametrize(
    ("operator", "inputs", "output", "wrong"),
    [
        ("RELU", ["float16"], "float32", "float32"),
        ("RELU", ["float16"], "bfloat16", "bfloat16"),
        ("MUL", ["bfloat16", "float32"], "bfloat16", "float32"),
        ("SUB", ["float16", "bfloat16"], "float16", "bfloat16"),
        ("ADD_N", ["float16", "float16", "float32"], "float16", "float32"),
        ("FULLY_CONNECTED", ["float16", "float32"], "float32", "float32"),
    ],
)
def test_float_types_must_agree(operator, inputs, output, wrong):
    draw = Draw.seeded()
    model = as_model(Node(operator, [draw.input(t, (2, 2)) for t in inputs], [Tensor(output)]))
    with pytest.raises(MidgeError, match=f"has type {wrong}, expected {inputs[0]}"):
        run_file(serialize(model), model.feeds)


def test_weights_may_have_another_float_type():
    x = Tensor("float16", (1, 2), feeds=[np.array([[1, 2]], np.float16)])
    weights, bias = constant([[3, 4]], "float32"), constant([5], "bfloat16")
    model = as_model(Node("FULLY_CONNECTED", [x, weights, bias], [x.like()]))
    for configuration in CONFIGURATIONS:
        assert run_file(serialize(model), model.feeds, configuration)[0][0].tolist() == [[16]]


@pytest.mark.parametrize("is_constant", [False, True])
@pytest.mark.parametrize("result", TOLERANCES)
@pytest.mark.parametrize("stored", TOLERANCES)
def test_dequantizing_one_narrow_type_to_another(stored, result, is_constant):
    """Default LiteRT runs this from float16 to float16."""
    values = np.array([1.5, -3, 40] * 30, numpy_type(stored))
    x = constant(values, stored) if is_constant else Tensor(stored, values.shape, feeds=[values])
    y, offset = Tensor(result), Tensor(result, (), feeds=[np.array(1, numpy_type(result))])
    model = as_model([Node("DEQUANTIZE", [x], [y]), Node("SUB", [y, offset], [y.like()])])
    for configuration in CONFIGURATIONS:
        [[found]] = run_file(serialize(model), model.feeds, configuration)
        assert found.tolist() == [0.5, -4, 39] * 30


def test_in_a_called_subgraph():
    x = Tensor("float16", (2,), feeds=[np.array([4, 9], np.float16)])
    root, square = (
        Graph([Node(operator, [x.like((2,))], [x.like((2,))])]) for operator in ("SQRT", "SQUARE")
    )
    branches = {"then_subgraph_index": root, "else_subgraph_index": square}
    for condition, expected in [(True, [2, 3]), (False, [16, 81])]:
        model = as_model(Node("IF", [constant(condition, "bool"), x], [x.like()], **branches))
        for configuration in CONFIGURATIONS:
            assert run_file(serialize(model), model.feeds, configuration)[0][0].tolist() == expected


def test_litert_agrees():
    x = Draw.seeded().input("float16", (4, 5), low=1, high=4)
    root, ratio = x.like(x.shape), x.like(x.shape)
    model = as_model(
        [
            Node("RSQRT", [x], [root]),
            Node("DIV", [x, root], [ratio]),
            Node("MEAN", [ratio, constant([1])], [x.like((4,))]),
        ]
    )
    file = serialize(model)
    expected = run_upstream(Oracle.XNNPACK, file, model.feeds, 1)
    for configuration in CONFIGURATIONS:
        assert_same(run_file(file, model.feeds, configuration), expected, 4e-3)


@pytest.mark.parametrize("backends", [None, "reference"])
def test_beside_a_plugin(backends):
    x = Tensor("float32", (2,), feeds=[np.array([-4, -9], np.float32)])
    negated, half, root = x.like((2,)), Tensor("float16", (2,)), Tensor("float16", (2,))
    model = as_model(
        [Node("NEG", [x], [negated]), Node("CAST", [negated], [half]), Node("SQRT", [half], [root])]
    )
    plugin = Plugin(lambda seen: seen.name == "NEG")
    configuration = replace(ON_HEAP, backends=backends, plugins=[plugin.address])
    assert run_file(serialize(model), model.feeds, configuration)[0][0].tolist() == [2, 3]
    assert plugin.runs == 1


def test_a_buffer_has_only_the_rows():
    x = Draw.seeded().input("float16", (2,))
    model = as_model(Node("ABS", [x], [x.like()]))
    with pytest.raises(MidgeError, match=r"node 0 \(ABS\): has 16-bit floats, .* on the heap"):
        run_file(serialize(model), model.feeds, Configuration())
