"""Midge as a delegate of stock LiteRT, and of itself."""

import ctypes
import subprocess
import sys
from contextlib import contextmanager

import numpy as np
import pytest
from ai_edge_litert import interpreter as litert

import midge as package
from corpus.test_cases import has_case
from operators.test_registry import descriptions_by_operator
from rig import Case, Draw, Graph, Node, Tensor, constant, serialize
from rig.c_api import BUILD, midge
from rig.compare import assert_same
from rig.library import Configuration, call, run_file
from rig.model import as_model

DELEGATE = BUILD / "libmidge_delegate.so"


def under_litert(file, **options):
    net = litert.Interpreter(
        model_content=file,
        experimental_delegates=[litert.load_delegate(str(DELEGATE), options)],
        experimental_op_resolver_type=litert.OpResolverType.BUILTIN_REF,
    )
    net.allocate_tensors()
    return net


def claimed(net):
    """The outputs of the delegate's kernels."""
    names = {tensor["index"]: tensor["name"] for tensor in net.get_tensor_details()}
    return [
        names[i]
        for node in net._get_ops_details()
        if node["op_name"] == "DELEGATE"
        for i in node["outputs"]
    ]


@pytest.mark.parametrize("share", range(4))
def test_the_corpus_under_litert(corpus, share):
    # LiteRT refuses the first for its biases' scales, and refuses the second only when it runs.
    cannot = {"tflm_person_detect_int8", "refuse_flex_planestrike"}
    models = sorted(m for m in corpus.glob("*/*.tflite") if has_case(m) and m.stem not in cannot)[
        share::4
    ]
    words = "--runtime", "ai_edge_litert.interpreter", "--reference", "--delegate", DELEGATE
    done = subprocess.run(
        [sys.executable, corpus / "check.py", *words, *models],
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.stdout == f"{len(models)} passed, 0 failed, 0 skipped\n", done.stderr


def test_it_claims_what_its_backends_take():
    x, a, b, c = (Tensor("float32", (8,), name=name) for name in "xabc")
    where = Tensor("int64", (1, 1), name="where")
    file = serialize(
        [
            Node("RELU", [x], [a]),
            Node("CUMSUM", [a, Tensor("int32", (), data=np.array(0, np.int32))], [b]),
            Node("NEG", [b], [c]),
            Node("WHERE", [c], [where]),
        ]
    )
    assert claimed(under_litert(file)) == ["c"]
    assert claimed(under_litert(file, backends="reference", threads=2)) == ["c"]
    assert claimed(under_litert(file, backends="cpu")) == ["a", "c"]
    assert claimed(under_litert(file, backends="mcu")) == []


def with_dequantised_output():
    x, weights, y = (Tensor("float32", (2,)) for _ in range(3))
    nodes = [
        Node("DEQUANTIZE", [constant([1.5, -2], "float16")], [weights]),
        Node("ADD", [x, weights], [y]),
    ]
    return serialize(Graph(nodes, [x], [y, weights]))


@pytest.mark.parametrize("host", [litert, package])
def test_a_dequantised_constant_that_is_an_output(host):
    net = host.Interpreter(
        model_content=with_dequantised_output(),
        experimental_delegates=[host.load_delegate(str(DELEGATE))],
    )
    net.allocate_tensors()
    net.set_tensor(0, np.ones(2, np.float32))
    net.invoke()
    outputs = [net.get_tensor(details["index"]).tolist() for details in net.get_output_details()]
    assert outputs == [[2.5, -1], [1.5, -2]]


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"backends": "GpuAcc"}, 'no back end "GpuAcc"'),
        ({"threads": "0"}, "from 1 to 256"),
        ({"threads": "2x"}, "whole number"),
        ({"speed": "1"}, 'no option "speed"'),
    ],
)
def test_a_wrong_option_is_named(options, reason):
    with pytest.raises(ValueError, match=reason):
        litert.load_delegate(str(DELEGATE), options)


@contextmanager
def loaded():
    delegate = ctypes.c_void_p()
    call(midge().midge_delegate_load, bytes(DELEGATE), None, None, 0, delegate)
    try:
        yield midge().midge_delegate_plugin(delegate)
    finally:
        midge().midge_delegate_free(delegate)


@pytest.mark.parametrize("operator", descriptions_by_operator())
def test_every_operator_survives_the_round_trip(operator):
    """From a file to TensorFlow Lite's structs in the host, and back to a file in the delegate."""
    with loaded() as plugin:
        for seed, description in enumerate(descriptions_by_operator()[operator] * 2):
            case = description.draw_case(
                Draw.seeded(seed), description.operator, description.variant
            )
            case = case if isinstance(case, Case) else Case(case)
            model = as_model(case.model)
            file = serialize(model)
            found = run_file(file, model.feeds, Configuration(on_heap=True, plugins=(plugin,)))
            assert_same(found, run_file(file, model.feeds), case.tolerance)
