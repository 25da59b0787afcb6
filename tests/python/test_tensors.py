"""Describing, writing and reading tensors."""

import ml_dtypes
import numpy as np
import pytest
from ai_edge_litert import interpreter as litert

import midge
from rig import Blockwise, Graph, Model, Node, Quantization, Sparsity, Tensor, constant, serialize
from rig.writer import pack, to_schema

X, OFFSETS, SUM, Y = range(4)
NUMPY_TYPES = [
    "bool", "int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64",
    "float16", "float32", "float64", "complex64", "complex128",
]  # fmt: skip


def holding(tensor):
    """A graph whose tensor 0 is `tensor`, which goes straight to the output."""
    return Graph([], [tensor] if tensor.data is None else [], [tensor])


def sparse(index_dtype, formats, blocks):
    sparsity = Sparsity(formats, blocks, index_dtype=index_dtype)
    return Tensor("float32", (4, 4), data=np.eye(4, dtype=np.float32), sparsity=sparsity)


DESCRIBED = {
    **{name: Tensor(name, (2, 3)) for name in [*NUMPY_TYPES, "int4", "string", "resource"]},
    "scalar": Tensor("float32", (), name="größe"),
    "resizable": Tensor("float32", (1, 3), shape_signature=(-1, 3)),
    "per-tensor": Tensor("int8", (2, 3), Quantization(0.1, -7)),
    "per-channel": constant([[1, 2, 3]], "int8", Quantization([0.1, 0.2, 0.3], [1, 2, 3], axis=1)),
    "blockwise": constant([[1] * 64], "int4", Blockwise(constant([[0.5, 2]], "float16"), 32)),
    "sparse-int32": sparse("int32", ["DENSE", "SPARSE_CSR"], {}),
    "sparse-uint16": sparse("uint16", ["SPARSE_CSR", "SPARSE_CSR"], {}),
    "sparse-blocks": sparse("uint8", ["DENSE", "SPARSE_CSR", "DENSE"], {1: 2}),
}


@pytest.mark.parametrize("kind", DESCRIBED)
def test_details_are_literts(kind):
    content = serialize(holding(DESCRIBED[kind]))
    ours, theirs = (runtime.Interpreter(model_content=content) for runtime in (midge, litert))
    # Unlike equality, repr tells the types of the values too.
    assert repr(ours.get_output_details()) == repr(theirs.get_output_details())


def test_details_are_the_same_after_allocation(runtime, model):
    net = runtime.Interpreter(model_content=model)
    before = repr(net.get_tensor_details())
    net.allocate_tensors()
    details = net.get_tensor_details()
    assert repr(details) == before
    assert repr(net.get_input_details()) == repr([details[X]])
    assert repr(net.get_output_details()) == repr([details[Y]])


def test_details_are_the_callers_own(net):
    net.get_input_details()[0]["shape"][0] = 9
    assert net.get_input_details()[0]["shape"].tolist() == [1, 3]


def test_name_that_is_not_utf8():
    table = to_schema(holding(Tensor("float32", (1,))))
    table.subgraphs[0].tensors[0].name = b"caf\xe9"
    net = midge.Interpreter(model_content=pack(table))
    assert net.get_input_details()[0]["name"] == "caf\ufffd"


def test_other_subgraphs(runtime):
    content = serialize(Model(holding(Tensor("float32", (1,))), holding(constant([4, 5]))))
    net = runtime.Interpreter(model_content=content)
    net.allocate_tensors()
    assert net.num_subgraphs() == 2
    assert [details["dtype"] for details in net.get_tensor_details(1)] == [np.int32]
    assert net.get_tensor(0, subgraph_index=1).tolist() == [4, 5]
    for index in -1, 2:
        with pytest.raises(ValueError, match="subgraph"):
            net.get_tensor_details(index)


@pytest.mark.parametrize("shape", [(), (2, 3), (2, 0)])
@pytest.mark.parametrize("dtype", [*NUMPY_TYPES, "bfloat16"])
def test_values_go_in_and_come_out(dtype, shape):
    net = midge.Interpreter(model_content=serialize(holding(Tensor(dtype, shape))))
    net.allocate_tensors()
    value = np.arange(1, 1 + np.prod(shape)).reshape(shape).astype(dtype)
    net.set_tensor(0, value)
    net.invoke()
    np.testing.assert_array_equal(net.get_tensor(0), value, strict=True)


def test_bfloat16_is_its_bits_without_ml_dtypes(monkeypatch):
    content = serialize(holding(constant([1], "bfloat16")))
    assert midge.Interpreter(model_content=content).get_tensor(0).dtype == ml_dtypes.bfloat16
    monkeypatch.delitem(np.sctypeDict, "bfloat16")
    assert midge.Interpreter(model_content=content).get_tensor(0).tolist() == [0x3F80]


@pytest.mark.parametrize(
    ("dtype", "values"),
    [("int4", [[-8, 7, -1]]), ("uint4", [[15, 0, 8]]), ("int2", [[-2, 1, -1, 0, 1]])],
)
def test_packed_constants_are_unpacked(runtime, dtype, values):
    net = runtime.Interpreter(model_content=serialize(holding(constant(values, dtype))))
    assert net.get_tensor(0).tolist() == values


@pytest.mark.parametrize(
    "value",
    [
        np.array([[1, 0, 2, 0, 3, 0]], np.float32)[:, ::2],
        np.array([[1, 2, 3]], ">f4"),
        [[np.float32(1), np.float32(2), np.float32(3)]],
    ],
    ids=["strided", "big-endian", "list"],
)
def test_set_tensor_takes_any_layout(ours, value):
    ours.set_tensor(np.int64(X), value)
    assert ours.get_tensor(np.int64(X)).tolist() == [[1, 2, 3]]


def test_set_tensor_converts_no_type(net):
    with pytest.raises(ValueError, match=r"(?i)float64"):
        net.set_tensor(X, [[1.0, 2.0, 3.0]])


@pytest.mark.parametrize("shape", [(), (3,), (1, 1), (3, 1), (2, 3), (1, 1, 3)])
def test_set_tensor_does_not_broadcast(net, shape):
    with pytest.raises(ValueError, match=r"tensor"):
        net.set_tensor(X, np.zeros(shape, np.float32))


def test_mismatch_says_what_was_found_and_expected(ours):
    with pytest.raises(ValueError, match=r"0 \('x'\) is float32\[1, 3\], .* is uint8\[2\]"):
        ours.set_tensor(X, np.zeros(2, np.uint8))


@pytest.mark.parametrize("index", [OFFSETS, SUM, Y])
def test_only_inputs_can_be_set(ours, index):
    with pytest.raises(ValueError, match="is not an input"):
        ours.set_tensor(index, np.zeros((1, 3), np.float32))


@pytest.mark.parametrize("index", [-1, 1000])
def test_index_out_of_range(net, index):
    with pytest.raises(ValueError, match=str(index)):
        net.get_tensor(index)
    with pytest.raises(ValueError, match=str(index)):
        net.set_tensor(index, np.zeros((1, 3), np.float32))
    with pytest.raises(ValueError, match=str(index)):
        net.tensor(index)()


@pytest.mark.parametrize("index", [2**32, 2**64])
def test_large_index_does_not_wrap_around(ours, index):
    with pytest.raises(ValueError, match=f"no tensor {index}"):
        ours.get_tensor(index)


def test_get_tensor_gives_a_writable_copy(net, predict):
    predict(net, [[1, 1, 1]])
    first = net.get_tensor(Y)
    first *= 10
    assert net.get_tensor(Y).tolist() == [[2, 3, 4]]
    predict(net, [[0, 0, 0]])
    assert first.tolist() == [[20, 30, 40]]


def test_only_constants_have_data_before_allocation(runtime, model):
    net = runtime.Interpreter(model_content=model)
    assert net.get_tensor(OFFSETS).tolist() == [1, 2, 3]
    with pytest.raises(ValueError, match="allocate_tensors"):
        net.get_tensor(Y)
    with pytest.raises(ValueError, match="allocate_tensors"):
        net.set_tensor(X, np.zeros((1, 3), np.float32))
    with pytest.raises(RuntimeError, match=r"(?i)invoke"):
        net.invoke()


@pytest.mark.filterwarnings("ignore:.*debugging purposes")
@pytest.mark.parametrize("resolver", ["AUTO", "BUILTIN_REF"])
def test_all_tensors_can_be_preserved(runtime, model, predict, resolver):
    net = runtime.Interpreter(
        model_content=model,
        experimental_op_resolver_type=runtime.OpResolverType[resolver],
        experimental_preserve_all_tensors=True,
    )
    net.allocate_tensors()
    assert predict(net, [[1, 1, -9]]) == [[2, 3, 0]]
    assert net.get_tensor(SUM).tolist() == [[2, 3, -6]]


def test_output_shape_may_depend_on_data(runtime):
    shape, output = Tensor("int32", (2,)), Tensor("int32", (1, 1))
    content = serialize(Node("RESHAPE", [constant(range(6)), shape], [output]))
    net = runtime.Interpreter(model_content=content)
    net.allocate_tensors()
    for extents in [2, 3], [6, 1]:
        net.set_tensor(0, np.array(extents, np.int32))
        net.invoke()
        (details,) = net.get_output_details()
        assert details["shape"].tolist() == extents
        assert net.get_tensor(details["index"]).tolist() == np.arange(6).reshape(extents).tolist()

    net.set_tensor(0, np.array([5, 5], np.int32))
    with pytest.raises(RuntimeError, match="RESHAPE"):
        net.invoke()
