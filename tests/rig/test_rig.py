"""The rig itself: upstream understands what it writes, and its checks can fail."""

from dataclasses import replace

import numpy as np
import pytest
from ai_edge_litert.interpreter import Interpreter

from rig import (
    Blockwise,
    Case,
    Draw,
    Graph,
    Model,
    Node,
    Oracle,
    Quantization,
    Sparsity,
    Tensor,
    assert_refused,
    case,
    check,
    constant,
    outliers,
    serialize,
)
from rig.backends import INSTRUCTION_SETS
from rig.compare import assert_same
from rig.dtypes import decode, encode
from rig.library import ON_HEAP, Configuration, interpreter, run_file
from rig.model import as_model
from rig.upstream import OracleError, run_upstream

pytestmark = pytest.mark.usefixtures("scratch_failures")


@pytest.fixture
def scratch_failures(monkeypatch, tmp_path):
    monkeypatch.setattr("rig.case.BUILD", tmp_path)


@pytest.fixture
def draw():
    return Draw.seeded()


def upstream(source, oracle=Oracle.BUILTIN):
    """The only output of each run."""
    model = as_model(source)
    return [output for (output,) in run_upstream(oracle, serialize(model), model.feeds, 1)]


@pytest.mark.parametrize("dtype", ["string", "int4", "uint4", "int2", "bfloat16", "complex64"])
def test_decoding_undoes_encoding(draw, dtype):
    values = draw.values(dtype, (3, 7))
    assert_same([[decode(dtype, values.shape, encode(dtype, values))]], [[values]], 0)


@pytest.mark.parametrize("dtype", ["int4", "uint4", "int2"])
def test_packed_constants(draw, dtype):
    x = draw.constant(dtype, (3, 7), Quantization(1.0))
    assert np.array_equal(upstream(Node("DEQUANTIZE", [x], [Tensor("float32")]))[0], x.data)


def test_strings():
    words = constant([b"", b"one\0", b"three"], "string")
    (found, _) = upstream(Node("GATHER", [words, constant([2, 0, 1])], [words.like()], axis=0))
    assert found.tolist() == [b"three", b"", b"one\0"]


@pytest.mark.parametrize(
    "sparsity",
    [
        Sparsity(["DENSE", "SPARSE_CSR"]),
        Sparsity(["SPARSE_CSR", "SPARSE_CSR"], traversal_order=[1, 0], index_dtype="uint8"),
        Sparsity(["DENSE", "SPARSE_CSR", "DENSE"], {1: 4}, index_dtype="uint16"),
        Sparsity(["DENSE", "SPARSE_CSR", "DENSE", "DENSE"], {0: 2, 1: 4}),
    ],
)
def test_sparse_constants(draw, sparsity):
    x = draw.constant("float32", (6, 16))
    x.data[draw.rng.random(x.shape) < 0.9] = 0
    x.sparsity = sparsity
    assert np.array_equal(upstream(Node("DENSIFY", [x], [x.like()]))[0], x.data)


def test_blockwise_weights(draw):
    scales = draw.constant("float16", (4, 2), low=0.5, high=2)
    weights = draw.constant("int4", (4, 64), Blockwise(scales, 32))
    x = Tensor("float32", (64, 64), feeds=[np.eye(64, dtype=np.float32)])
    (found,) = upstream(Node("FULLY_CONNECTED", [x, weights, None], [x.like()]), Oracle.XNNPACK)
    assert np.allclose(found.T, weights.data * scales.data.repeat(32, axis=1), rtol=0.02)


def unary_graph(operator, signature=None):
    x, y = Tensor("float32", (3,), name="x"), Tensor("float32", (3,), name="y")
    return Graph([Node(operator, [x], [y])], signature=signature)


def test_graphs_as_options(draw):
    x = draw.input("float32", (3,))
    condition = Tensor("bool", (), feeds=[np.array(True), np.array(False)])
    branches = {
        "then_subgraph_index": unary_graph("NEG"),
        "else_subgraph_index": unary_graph("ABS"),
    }
    found = upstream(Node("IF", [condition, x], [x.like()], **branches))
    assert np.array_equal(found, [-x.feeds[0], abs(x.feeds[1])])


def test_signatures():
    model = Model(unary_graph("ABS", "abs"), unary_graph("NEG", "neg"), metadata={"a": b"b"})
    negate = Interpreter(model_content=serialize(model)).get_signature_runner("neg")
    assert negate(x=np.float32([1, -2, 3]))["y"].tolist() == [-1, 2, -3]


def test_a_variable_lasts_between_runs(draw):
    x, one = draw.input("float32", (1, 1)), constant([[1]], "float32")
    inputs = [x, one, one, constant([0], "float32"), Tensor("float32", (1, 1), variable=True)]
    found = upstream(Node("RNN", inputs, [x.like()], fused_activation_function="NONE"))
    assert np.array_equal(found, np.cumsum(x.feeds, axis=0))


def test_custom_options_in_tflite_micro(draw):
    x = draw.input("int16", (4,), None)
    weights = constant([1] * 4, "int16")
    found = upstream(Node("SignalWindow", [x, weights], [x.like((4,))], shift=3), Oracle.MICRO)
    assert np.array_equal(found, np.array(x.feeds) >> 3)


def test_an_abort_upstream_is_an_error_and_the_next_case_runs(draw):
    x = draw.input("int8", (2,), Quantization(1.0))
    with pytest.raises(OracleError, match="died"):
        check(Node("ADD", [x, x], [Tensor("int8", None, Quantization(1e-7))]))
    check(Node("ADD", [x, x], [x.like()]))


def test_a_case_that_the_oracle_refuses_fails(draw):
    with pytest.raises(OracleError, match="failed to prepare"):
        check(Node("RELU", [draw.input("float32", (2,))], [Tensor("int32")]))


@pytest.mark.parametrize(
    ("dtype", "spoil"),
    [
        ("int8", lambda right: right ^ 1),
        ("int8", lambda right: right.astype(np.int16)),
        ("float32", lambda right: right * np.float32(1.00001)),
        ("float32", lambda right: right * np.nan),
        ("float32", lambda right: right[None]),
    ],
)
def test_a_small_difference_fails(draw, dtype, spoil):
    x = draw.input(dtype, (5,))
    node = Node("SQUEEZE", [x], [x.like()])
    check(Case(node, lambda values: values[x]))
    with pytest.raises(AssertionError, match="in run 0, output 0"):
        check(Case(node, lambda values: spoil(values[x])))


def test_the_second_run_is_compared(draw):
    x = draw.input("int32", (5,))
    with pytest.raises(AssertionError, match="in run 1"):
        check(Case(Node("SQUEEZE", [x], [x.like()]), lambda _: x.feeds[0]))


def dense_layer(draw, dtype):
    x, weights = draw.input(dtype, (30, 8)), draw.constant(dtype, (8, 8), Quantization(0.01))
    weights.quantization = weights.quantization if dtype == "int8" else None
    return Node("FULLY_CONNECTED", [x, weights, None], [x.like()])


@pytest.mark.parametrize("name", INSTRUCTION_SETS)
def test_each_instruction_set_of_the_machine_runs_its_own_kernels(draw, name):
    model, steps = as_model(dense_layer(draw, "int8")), set()
    with interpreter(serialize(model), replace(ON_HEAP, instruction_set=name)) as net:
        net.invoke(model.feeds[0], steps)
    assert [step.kernel.rpartition("_")[2] for step in steps] == [name]


@pytest.mark.parametrize(
    ("change", "complaint"),
    [({"backends": "reference"}, "mcu left node 0"), ({"instruction_set": "portable"}, "portable")],
)
def test_a_case_fails_if_other_kernels_run_it(draw, monkeypatch, change, complaint):
    options = Configuration.options
    monkeypatch.setattr(Configuration, "options", lambda self: options(replace(self, **change)))
    with pytest.raises(AssertionError, match=complaint):
        check(Case(dense_layer(draw, "float32"), tolerance=1e-4))


@pytest.mark.parametrize(
    ("spoils_reference", "spoil"),
    [
        (False, lambda y: np.nextafter(y, np.float32(9))),  # Well within the tolerance.
        (False, lambda y: np.where(np.isnan(y), np.float32(0), y)),
        (True, lambda y: np.full_like(y, np.nan)),
    ],
)
def test_a_case_fails_if_an_outlier_spreads_or_is_lost(draw, monkeypatch, spoils_reference, spoil):
    def spoiled(file, feeds, configuration):
        runs = run_file(file, feeds, configuration)
        is_spared = configuration.backends == case.REFERENCE.backends and not spoils_reference
        return runs if is_spared else [[spoil(y)] for (y,) in runs]

    layer = Case(dense_layer(draw, "float32"), tolerance=1e-4)
    check(layer, outliers=True)
    monkeypatch.setattr(outliers, "run_file", spoiled)
    with pytest.raises(AssertionError, match="differs"):
        check(layer, outliers=True)


def test_a_valid_model_is_not_taken_for_refused(draw):
    x = draw.input("float32", (2,))
    with pytest.raises(pytest.fail.Exception):
        assert_refused(Node("RELU", [x], [x.like()]), "RELU")


@pytest.mark.parametrize("shape", [(), (0,), (2, 3)])
def test_strings_go_in_and_come_out(shape):
    text = Draw.seeded().input("string", shape)
    text.feeds = [*text.feeds, np.full(shape, b"", object)]
    check(Graph([], [text], [text]))
