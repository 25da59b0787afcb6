"""The constructor, and the models that are refused."""

import copy
import os
import re
import sys
from pathlib import Path

import numpy as np
import pytest
from ai_edge_litert import interpreter as litert
from ai_edge_litert import schema_py_generated as schema

import midge
from rig import Graph, MidgeError, Model, Node, Tensor, serialize
from rig.control import Block
from rig.library import Configuration, run_file
from rig.writer import pack, to_schema


def chain(*operators):
    tensors = [Tensor("float32", (1,)) for _ in range(len(operators) + 1)]
    return [Node(name, [tensors[i]], [tensors[i + 1]]) for i, name in enumerate(operators)]


def test_version_is_the_headers():
    header = Path(__file__).parents[2] / "include" / "midge" / "midge.h"
    assert f'#define MIDGE_VERSION "{midge.__version__}"' in header.read_text()


def test_resolver_types_are_literts():
    assert list(map(repr, midge.OpResolverType)) == list(map(repr, litert.OpResolverType))


@pytest.mark.parametrize("kind", [str, Path])
def test_loads_from_a_path(runtime, model, predict, tmp_path, kind):
    path = tmp_path / "modèle 1.tflite"
    path.write_bytes(model)
    net = runtime.Interpreter(kind(path))
    net.allocate_tensors()
    assert predict(net, [[1, 1, -9]]) == [[2, 3, 0]]


def test_holds_the_content_until_it_is_deleted(model):
    content = bytes(bytearray(model))
    holders = sys.getrefcount(content)
    net = midge.Interpreter(model_content=content)
    net.allocate_tensors()
    assert sys.getrefcount(content) == holders + 1
    del net
    assert sys.getrefcount(content) == holders


@pytest.mark.parametrize("wrap", [lambda buffer: buffer, memoryview])
def test_content_that_can_change_is_copied(model, predict, wrap):
    buffer = bytearray(model)
    net = midge.Interpreter(model_content=wrap(buffer))
    buffer[:] = bytes(len(buffer))
    net.allocate_tensors()
    assert predict(net, [[1, 1, -9]]) == [[2, 3, 0]]


def test_needs_exactly_one_source(runtime, model):
    for arguments in {}, {"model_content": b""}, {"model_path": "a", "model_content": model}:
        with pytest.raises(ValueError, match=r"model_path.*model_content"):
            runtime.Interpreter(**arguments)


def test_missing_file_is_named(runtime, tmp_path):
    with pytest.raises(ValueError, match=r"absent\.tflite"):
        runtime.Interpreter(tmp_path / "absent.tflite")


def test_message_may_quote_what_is_not_utf8(tmp_path):
    with pytest.raises(ValueError, match="absent\ufffd"):
        midge.Interpreter(tmp_path / os.fsdecode(b"absent\xff"))


def test_other_file_is_refused(runtime):
    with pytest.raises(ValueError, match=r"not a (\.tflite|valid)"):
        runtime.Interpreter(model_content=b"<!DOCTYPE html><html></html>")


@pytest.mark.parametrize("threads", [0, -1, 1.0, "2"])
def test_wrong_thread_count(runtime, model, threads):
    with pytest.raises(ValueError, match="num_threads"):
        runtime.Interpreter(model_content=model, num_threads=threads)


@pytest.mark.parametrize("threads", [2, 2**40])
def test_any_thread_count_runs(model, predict, threads):
    net = midge.Interpreter(model_content=model, num_threads=threads)
    net.allocate_tensors()
    assert predict(net, [[1, 1, -9]]) == [[2, 3, 0]]


def test_wrong_resolver_type(runtime, model):
    with pytest.raises(ValueError, match="resolver"):
        runtime.Interpreter(model_content=model, experimental_op_resolver_type=2)


@pytest.mark.parametrize("resolver", midge.OpResolverType)
def test_only_builtin_ref_selects_the_reference(model, predict, monkeypatch, resolver):
    plan, chosen = midge._native.Interpreter, []

    def spy(file, backends, *options):
        chosen.append(backends)
        return plan(file, backends, *options)

    monkeypatch.setattr(midge._native, "Interpreter", spy)
    net = midge.Interpreter(model_content=model, experimental_op_resolver_type=resolver)
    net.allocate_tensors()
    assert chosen == ["reference" if resolver.name == "BUILTIN_REF" else None]
    assert predict(net, [[1, 1, -9]]) == [[2, 3, 0]]


def test_instruction_set_reaches_the_library(model, monkeypatch):
    monkeypatch.setenv("MIDGE_INSTRUCTION_SET", "mmx")
    with pytest.raises(ValueError, match=re.escape('"mmx": choose from portable')):
        midge.Interpreter(model_content=model).allocate_tensors()


def test_custom_operator_is_refused_by_name_at_allocation(runtime):
    net = runtime.Interpreter(model_content=serialize(chain("Frobnicate")))
    assert len(net.get_input_details()) == 1
    with pytest.raises(RuntimeError, match="Frobnicate"):
        net.allocate_tensors()


def test_all_missing_operators_are_named():
    net = midge.Interpreter(model_content=serialize(chain("Frobnicate", "RELU", "Twiddle")))
    with pytest.raises(RuntimeError, match=r"Frobnicate.*Twiddle"):
        net.allocate_tensors()


def test_unknown_builtin_is_refused_by_the_constructor(runtime):
    table = to_schema(chain("RELU"))
    table.operatorCodes[0].builtinCode = 9999
    with pytest.raises(ValueError, match="9999"):
        runtime.Interpreter(model_content=pack(table))


# Parts of a file that nothing uses ----------------------------------------------------------------


def allocated(runtime, table):
    net = runtime.Interpreter(model_content=pack(table))
    net.allocate_tensors()
    return net


@pytest.mark.parametrize(
    "name", ["min_runtime_version", "TFLITE_METADATA", "OfflineMemoryAllocation"]
)
def test_metadata_may_name_a_buffer_that_is_gone(predict, name):
    table = to_schema(chain("NEG"))
    table.metadata = [schema.MetadataT(name, 99)]
    assert predict(allocated(midge, table), [2]) == [-2]
    assert run_file(pack(table), [[np.float32([2])]], Configuration()) == [[[-2]]]


@pytest.mark.parametrize("stale", ["subgraph", "input", "output"])
def test_a_stale_signature_stops_only_itself(predict, stale):
    graphs = [Graph(chain("NEG"), signature="first"), Graph(chain("ABS"), signature="sound")]
    table = to_schema(Model(*graphs))
    broken = copy.deepcopy(table.signatureDefs[1])
    broken.signatureKey = "stale"
    if stale == "subgraph":
        broken.subgraphIndex = 99
    else:
        (broken.inputs if stale == "input" else broken.outputs)[0].tensorIndex = 99
    table.signatureDefs.insert(0, broken)

    net = allocated(midge, table)
    assert predict(net, [2]) == [-2]
    assert list(net.get_signature_list()) == ["stale", "first", "sound"]
    assert net.get_signature_runner("sound")(t0=np.float32([-3]))["t1"] == 3
    cause = "signature 0 refers to (subgraph|tensor) 99"
    with pytest.raises(ValueError, match=cause):
        net.get_signature_runner("stale")
    with pytest.raises(ValueError, match=cause):
        midge.Model(pack(table), signature="stale")
    with pytest.raises(MidgeError, match=cause):
        run_file(pack(table), [], Configuration(signature="stale"))


@pytest.mark.parametrize("shape", [[1] * 9, [2] * 40, [65536, 65536]])
@pytest.mark.parametrize("has_data", [False, True])
def test_limits_on_shapes_hold_only_for_tensors_in_use(predict, shape, has_data):
    table = to_schema(chain("NEG"))
    table.buffers.append(schema.BufferT(np.zeros(4, np.uint8)))
    scales = schema.QuantizationParametersT(scale=[1, 2], zeroPoint=[0, 0])
    unused = schema.TensorT(shape, buffer=int(has_data), quantization=scales, shapeSignature=shape)
    table.subgraphs[0].tensors.append(unused)
    net = midge.Interpreter(model_content=pack(table), experimental_preserve_all_tensors=True)
    net.allocate_tensors()
    assert predict(net, [2]) == [-2]
    assert net.get_tensor_details()[2]["shape"].tolist() == shape
    with pytest.raises(ValueError, match="has no data"):
        net.get_tensor(2)

    graph = table.subgraphs[0]
    node = graph.operators[0]
    uses = (
        (graph, "inputs"),
        (graph, "outputs"),
        (node, "inputs"),
        (node, "outputs"),
        (node, "intermediates"),
    )
    for owner, field in uses:
        before = getattr(owner, field)
        setattr(owner, field, [2])
        with pytest.raises(ValueError, match=r"tensor 2 has .*limit"):
            midge.Interpreter(model_content=pack(table))
        setattr(owner, field, before)


def test_a_subgraph_past_the_limits_stops_only_what_runs_it(predict):
    x, y = (Tensor("float32", (1,) * 9) for _ in range(2))
    deep = Graph([Node("NEG", [x], [y])], signature="deep")
    block, scalar = Block(), Tensor("float32", (1,), name="x")
    caller = block.graph([scalar], block.composite(deep, scalar), signature="caller")
    net = allocated(midge, to_schema(Model(Graph(chain("NEG")), deep, caller)))
    assert predict(net, [2]) == [-2]
    for key, name in ("deep", "t0"), ("caller", "x"):
        with pytest.raises(RuntimeError, match="in subgraph 1, tensor 0 has rank 9"):
            net.get_signature_runner(key)(**{name: np.float32([1])})
