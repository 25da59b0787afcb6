"""Midge as a delegate of stock LiteRT, and of itself."""

import ctypes
import re
import subprocess
import sys
from ctypes import POINTER, c_void_p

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
from rig.options import squash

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
    x, a = (Tensor("float32", (8,), name=name) for name in "xa")
    b, c = (Tensor("float32", (8, 8), name=name) for name in "bc")
    where = Tensor("int64", (1, 2), name="where")
    file = serialize(
        [
            Node("RELU", [x], [a]),
            Node("MATRIX_DIAG", [a], [b]),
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


def test_a_resize_restarts_a_seeded_random_sequence():
    x, noise, y = (Tensor("float32", (3,)) for _ in range(3))
    nodes = [
        Node("RANDOM_UNIFORM", [constant([3])], [noise], seed=1, seed2=2),
        Node("ADD", [x, noise], [y]),
    ]
    net = under_litert(serialize(nodes))
    assert claimed(net) == ["t3"]
    results = []
    for shape in [3], [1, 3]:
        net.resize_tensor_input(0, shape)
        net.allocate_tensors()
        net.set_tensor(0, np.zeros(shape, np.float32))
        net.invoke()
        results.append(net.get_tensor(3).ravel().tolist())
    assert results[0] == results[1]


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


_LOWER = ctypes.CFUNCTYPE(c_void_p, c_void_p, c_void_p, POINTER(c_void_p))
_RUN = ctypes.CFUNCTYPE(c_void_p, c_void_p, c_void_p, c_void_p)


class Partition(ctypes.Structure):
    """The start of midge_plugin_partition. An operation starts with its name."""

    _fields_ = (("operations", POINTER(POINTER(ctypes.c_char_p))), ("count", ctypes.c_size_t))


class Plugin(ctypes.Structure):
    """midge_plugin."""

    _fields_ = (
        ("before", c_void_p * 4),
        ("lower", _LOWER),
        ("run", _RUN),
        ("after", c_void_p * 5),
    )


class Spy:
    """Stands between Midge and a plug-in, and notes the operators that the plug-in has run."""

    def __init__(self, address):
        self.original = Plugin.from_address(address)
        self.plugin = Plugin.from_buffer_copy(self.original)
        self.plugin.lower, self.plugin.run = _LOWER(self.lower), _RUN(self.run)
        self.programs, self.operators_run, self.failures = {}, set(), []

    def note(self, reason):
        self.failures += [ctypes.string_at(reason)] if reason else []
        return reason

    def lower(self, session, address, program):
        reason = self.original.lower(session, address, program)
        partition = Partition.from_address(address)
        names = (partition.operations[i][0].decode() for i in range(partition.count))
        self.programs[program[0]] = set(map(squash, names))
        return self.note(reason)

    def run(self, program, inputs, outputs):
        self.operators_run |= self.programs[program]
        return self.note(self.original.run(program, inputs, outputs))


@pytest.fixture
def spy():
    delegate = c_void_p()
    call(midge().midge_delegate_load, bytes(DELEGATE), None, None, 0, delegate)
    yield Spy(midge().midge_delegate_plugin(delegate))
    midge().midge_delegate_free(delegate)


# The operators that never reach the delegate, or that it always leaves to its host.
LEFT_TO_THE_HOST = re.compile(
    "stablehlo.*|densify"  # Their options have no struct, or the host expands them.
    "|if|while|callonce"
    "|varhandle|(read|assign)variable|hashtable(import|find|size)?"  # They use resources.
    "|.*sequencelstm|.*rnn|svdf"  # They use variable tensors.
    "|unique|where|range|skipgram"  # Their shapes depend on data.
    "|shape|rank"  # The host knows their values while it prepares.
)


@pytest.mark.parametrize("operator", descriptions_by_operator())
def test_every_operator_survives_the_round_trip(spy, operator):
    """From a file to TensorFlow Lite's structs in the host, and back to a file in the delegate."""
    delegated = Configuration(on_heap=True, plugins=(ctypes.addressof(spy.plugin),))
    descriptions = descriptions_by_operator()[operator]
    must_run = not LEFT_TO_THE_HOST.fullmatch(operator)
    for seed, description in enumerate(descriptions * 20):
        # In some cases a shape depends on data, so it may take a few more to reach the delegate.
        if seed >= 2 * len(descriptions) and (operator in spy.operators_run or not must_run):
            break
        case = description.draw_case(Draw.seeded(seed), description.operator, description.variant)
        case = case if isinstance(case, Case) else Case(case)
        model = as_model(case.model)
        file = serialize(model)
        found = run_file(file, model.feeds, delegated)
        assert_same(found, run_file(file, model.feeds), case.tolerance)
    assert spy.failures == []
    assert (operator in spy.operators_run) == must_run
