"""Every public name of LiteRT's interpreter module, with its errors. Each test holds for both."""

import ctypes
import gc
import inspect
import operator

import numpy as np
import pytest
from ai_edge_litert import interpreter as litert

import midge
from rig import Graph, Model, Node, Quantization, Tensor, constant, serialize
from rig.control import Block

X, OFFSETS, SUM, Y = range(4)
CLASSES = ["Delegate", "Interpreter", "InterpreterWithCustomOps", "SignatureRunner"]


def floats(*rows):
    return np.array(rows, np.float32)


def public(owner):
    return [name for name in vars(owner) if name[0] != "_" or name in ("__init__", "__call__")]


def test_module_has_literts_names(runtime):
    own = {
        name
        for name in public(litert)
        if getattr(vars(litert)[name], "__module__", "") == litert.__name__
    }
    assert own == {*CLASSES, "OpResolverType", "load_delegate"}
    assert own <= set(vars(runtime))


@pytest.mark.parametrize(
    "path",
    [f"{owner}.{name}" for owner in CLASSES for name in public(getattr(litert, owner))]
    + ["load_delegate"],
)
def test_arguments_are_literts(path):
    def arguments(runtime):
        found = operator.attrgetter(path)(runtime)
        parameters = inspect.signature(getattr(found, "fget", found)).parameters.values()
        # Midge's own take only keywords, so that LiteRT can add positional ones.
        return [
            "**" if p.kind is p.VAR_KEYWORD else (p.name, repr(p.default))
            for p in parameters
            if p.kind is not p.KEYWORD_ONLY
        ]

    assert arguments(midge) == arguments(litert)


# Interpreter


def test_constructor(runtime, model, predict, tmp_path):
    (tmp_path / "model.tflite").write_bytes(model)
    net = runtime.Interpreter(
        str(tmp_path / "model.tflite"),
        num_threads=2,
        experimental_op_resolver_type=runtime.OpResolverType.BUILTIN_REF,
        experimental_preserve_all_tensors=True,
        experimental_compress_quantization_zero_points=True,
    )
    net.allocate_tensors()
    assert predict(net, [[1, 1, -9]]) == [[2, 3, 0]]
    assert net.get_tensor(SUM).tolist() == [[2, 3, -6]]
    assert net.experimental_compress_quantization_zero_points


@pytest.mark.parametrize(
    "wrong",
    [
        {"model_content": None},
        {"model_content": b"this is not a model"},
        {"model_path": "model.tflite"},
        {"model_content": None, "model_path": "missing.tflite"},
        {"num_threads": 0},
        {"num_threads": 1.0},
        {"experimental_op_resolver_type": 7},
    ],
    ids=str,
)
def test_constructor_errors(runtime, model, wrong):
    with pytest.raises(ValueError, match=r"(?i)model|thread|resolver|missing"):
        runtime.Interpreter(**{"model_content": model, **wrong})


def test_midge_takes_another_runtimes_resolver_type(model, predict):
    resolver = litert.OpResolverType.BUILTIN_REF
    net = midge.Interpreter(model_content=model, experimental_op_resolver_type=resolver)
    net.allocate_tensors()
    assert predict(net, [[1, 1, -9]]) == [[2, 3, 0]]


def test_private_names_that_the_quantiser_reads(runtime):
    def negation(key):
        x, y = Tensor("float32", (1,), name="x"), Tensor("float32", (1,), name="y")
        return Graph([Node("NEG", [x], [y])], [x], [y], signature=key)

    net = runtime.Interpreter(model_content=serialize(Model(negation("a"), negation("b"))))
    assert net.get_signature_runner("b")._subgraph_index == 1
    assert net._get_full_signature_list()["b"] == {"inputs": {"x": 0}, "outputs": {"y": 1}}


def test_details(net):
    (x,), (y,), every = net.get_input_details(), net.get_output_details(), net.get_tensor_details()
    assert (x["name"], x["index"], x["dtype"], x["quantization"]) == ("x", X, np.float32, (0, 0))
    assert (y["index"], y["shape"].tolist(), y["shape_signature"].tolist()) == (Y, [1, 3], [-1, 3])
    assert [details["index"] for details in every] == [X, OFFSETS, SUM, Y]
    assert net.num_subgraphs() == 1


def test_the_result_of_numeric_verify_is_float_whatever_the_file_says(runtime):
    x, wanted = Tensor("int8", (1, 3), Quantization(0.5)), Tensor("float32", (1, 3))
    gap = Tensor("int8", (1, 3), Quantization(0.5), name="NumericVerify/x:0")
    node = Node("NumericVerify", [x, wanted], [gap], tolerance=5.0, log_if_failed=False)
    net = runtime.Interpreter(model_content=serialize(Graph([node], [x, wanted], [wanted])))
    net.allocate_tensors()
    net.set_tensor(0, np.int8([[2, 4, 6]]))
    net.set_tensor(1, floats([1, 2.25, 2.5]))
    net.invoke()
    assert net.get_tensor(2).tolist() == [[0, -0.25, 0.5]]


def test_operator_details(runtime):
    x, weights = Tensor("float32", (1, 2)), constant([[1, 2]], "float32")
    y, z = Tensor("float32", (1, 1)), Tensor("int32", (1, 1))
    file = serialize([Node("FULLY_CONNECTED", [x, weights, None], [y]), Node("Mine", [y], [z])])
    net = runtime.Interpreter(model_content=file)
    found = net._get_ops_details()
    np.testing.assert_equal(net._get_op_details(1), found[1])
    np.testing.assert_equal(net._get_tensor_details(3, 0), net.get_output_details()[0])
    with pytest.raises(ValueError, match="node"):
        net._get_op_details(2)
    assert {details[side].dtype.name for details in found for side in ("inputs", "outputs")} == {
        "int32"
    }
    np.testing.assert_equal(
        found,
        [
            {
                "index": 0,
                "op_name": "FULLY_CONNECTED",
                "inputs": [0, 1, -1],
                "outputs": [2],
                "operand_types": [np.float32] * 2,
                "result_types": [np.float32],
            },
            {
                "index": 1,
                "op_name": "Mine",
                "inputs": [2],
                "outputs": [3],
                "operand_types": [np.float32],
                "result_types": [np.int32],
            },
        ],
    )


def test_resizing_and_views(net):
    net.resize_tensor_input(X, [2, 3], strict=True)
    net.allocate_tensors()
    net.tensor(X)()[:] = [1, 1, -9]
    net.invoke()
    assert net.tensor(Y)().tolist() == net.get_tensor(Y).tolist() == [[2, 3, 0]] * 2


def test_an_index_may_be_a_numpy_scalar(net):
    net.allocate_tensors()
    value = np.ones_like(net.get_tensor(X))
    net.set_tensor(np.array(X), value)
    assert net.get_tensor(np.int64(X)).tolist() == value.tolist()


def under_a_view(call):
    return lambda net: (net.tensor(X)(), call(net))


def after_resize(shape, call):
    return lambda net: (net.resize_tensor_input(X, shape), call(net))


ERRORS = {
    "subgraph of details": (ValueError, lambda net: net.get_tensor_details(1)),
    "set index": (ValueError, lambda net: net.set_tensor(99, floats([1, 2, 3]))),
    "set type": (ValueError, lambda net: net.set_tensor(X, np.zeros((1, 3)))),
    "set shape": (ValueError, lambda net: net.set_tensor(X, floats([1, 2]))),
    "set rank": (ValueError, lambda net: net.set_tensor(X, floats(1, 2, 3))),
    "get index": (ValueError, lambda net: net.get_tensor(99)),
    "get subgraph": (ValueError, lambda net: net.get_tensor(X, 1)),
    "view index": (ValueError, lambda net: net.tensor(99)()),
    "resize to no list": (ValueError, lambda net: net.resize_tensor_input(X, [[1, 3]])),
    "resize index": (RuntimeError, lambda net: net.resize_tensor_input(99, [1, 3])),
    "strict resize": (RuntimeError, lambda net: net.resize_tensor_input(X, [1, 4], True)),
    "allocate misfit": (RuntimeError, after_resize([1, 4], lambda net: net.allocate_tensors())),
    "invoke unallocated": (RuntimeError, after_resize([2, 3], lambda net: net.invoke())),
    "allocate under view": (RuntimeError, under_a_view(lambda net: net.allocate_tensors())),
    "invoke under view": (RuntimeError, under_a_view(lambda net: net.invoke())),
    "resize under view": (RuntimeError, under_a_view(lambda n: n.resize_tensor_input(X, [2, 3]))),
    "no signature": (ValueError, lambda net: net.get_signature_runner()),
}


@pytest.mark.parametrize("case", ERRORS)
def test_method_errors(net, case):
    exception, call = ERRORS[case]
    with pytest.raises(exception):
        call(net)


def test_invoke_refuses_bad_data(runtime):
    places, found = Tensor("int32", (1,)), Tensor("float32", (1,))
    file = serialize([Node("GATHER", [constant([1, 2], "float32"), places], [found])])
    net = runtime.Interpreter(model_content=file)
    net.allocate_tensors()
    net.set_tensor(net.get_input_details()[0]["index"], np.array([2], np.int32))
    with pytest.raises(RuntimeError, match=r"(?i)index"):
        net.invoke()


def test_reset_all_variables(runtime, predict):
    one, zero = constant([[1]], "float32"), constant([0], "float32")
    x, y = Tensor("float32", (1, 1)), Tensor("float32", (1, 1))
    state = Tensor("float32", (1, 1), variable=True)
    net = runtime.Interpreter(
        model_content=serialize([Node("RNN", [x, one, one, zero, state], [y])])
    )
    net.allocate_tensors()
    assert [predict(net, [[1]]) for _ in range(2)] == [[[1]], [[2]]]
    net.reset_all_variables()
    assert predict(net, [[1]]) == [[1]]


def test_interpreter_with_custom_ops(runtime, model, predict):
    net = runtime.InterpreterWithCustomOps(custom_op_registerers=[], model_content=model)
    net.allocate_tensors()
    assert predict(net, [[1, 1, -9]]) == [[2, 3, 0]]
    with pytest.raises(ValueError, match="model_path"):
        runtime.InterpreterWithCustomOps()


# Signatures


@pytest.fixture
def doubler(runtime):
    block, x = Block(), Tensor("float32", (1,), shape_signature=(-1,), name="x")
    y = block.add(x, x)
    y.name = "y"
    return runtime.Interpreter(
        model_content=serialize(Model(block.graph([x], [y], signature="double")))
    )


def test_signatures(runtime, doubler):
    assert doubler.get_signature_list() == {"double": {"inputs": ["x"], "outputs": ["y"]}}
    for run in doubler.get_signature_runner(), runtime.SignatureRunner(doubler, "double"):
        assert run(x=floats(1, 2))["y"].tolist() == [2, 4]
        assert run.get_input_details()["x"]["shape"].tolist() == [2]
        assert run.get_output_details()["y"]["dtype"] == np.float32


SIGNATURE_ERRORS = {
    "key": lambda _, net: net.get_signature_runner("triple"),
    "no interpreter": lambda runtime, _: runtime.SignatureRunner(None, "double"),
    "no key": lambda runtime, net: runtime.SignatureRunner(net),
    "no input": lambda _, net: net.get_signature_runner()(),
    "input's name": lambda _, net: net.get_signature_runner()(z=floats(1)),
    "input's type": lambda _, net: net.get_signature_runner()(x=np.zeros(1)),
}


@pytest.mark.parametrize("case", SIGNATURE_ERRORS)
def test_signature_errors(runtime, doubler, case):
    with pytest.raises(ValueError, match=r"(?i)signature|interpreter|input|float64"):
        SIGNATURE_ERRORS[case](runtime, doubler)


# Delegates


@pytest.mark.parametrize("load", ["load_delegate", "Delegate"])
def test_delegate_runs_its_part_and_outlives_its_name(
    runtime, delegable, predict, small_delegate, load
):
    library = ctypes.CDLL(small_delegate)
    nodes_run = ctypes.c_int.in_dll(library, "small_delegate_nodes_run")
    kernels = ctypes.c_int.in_dll(library, "small_delegate_kernels_alive")
    gc.collect()
    nodes_run.value = 0
    net = runtime.Interpreter(
        model_content=delegable,
        experimental_delegates=[getattr(runtime, load)(small_delegate, {1: 2})],
    )
    net.allocate_tensors()
    assert predict(net, [[1, 1, -9]]) == [[2, 3, 0]]
    assert (nodes_run.value, kernels.value) == (1, 1)
    del net
    assert kernels.value == 0


# LiteRT's finaliser trips over a delegate whose library was not opened.
@pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")
def test_delegate_errors(runtime, small_delegate, tmp_path):
    with pytest.raises(OSError, match=r"missing\.so"):
        runtime.load_delegate(str(tmp_path / "missing.so"))
    with pytest.raises(ValueError, match="asked to fail at create"):
        runtime.load_delegate(small_delegate, {"fail": "create"})
