"""What TensorFlow Lite's C API keeps and resets. Most tests also run upstream's library."""

import ctypes
import os
from contextlib import ExitStack
from ctypes import c_char_p, c_int, c_size_t, c_void_p
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest

from rig import Model, Node, Tensor, constant, serialize, stateful
from rig.pages import touched_pages, untouched_floats

UPSTREAM = Path(find_spec("pymicro_wakeword").origin).parent / "lib"
OK, ERROR, CANCELLED = 0, 1, 8


class Runner:
    """An interpreter, or one of its signature runners, with one input x and one output y."""

    def __init__(self, library, handle, kind):
        self.library, self.handle, self.kind = library, handle, kind
        self.x, self.y = (0, 0) if kind == "Interpreter" else (b"x", b"y")

    def call(self, name, *arguments):
        return getattr(self.library, f"TfLite{self.kind}{name}")(self.handle, *arguments)

    def make(self, name, *arguments):
        return make(self.library, f"{self.kind}{name}", self.handle, *arguments)

    def resize(self, *shape):
        return self.call("ResizeInputTensor", self.x, (c_int * len(shape))(*shape), len(shape))

    def feed(self, values):
        data = np.float32(values).tobytes()
        tensor = self.make("GetInputTensor", self.x)
        assert self.library.TfLiteTensorCopyFromBuffer(tensor, data, c_size_t(len(data))) == OK

    def allocate_in(self, side, position, array, flags=0):
        """Gives an "Input" or an "Output" a custom allocation."""
        index = self.call(f"Get{side}TensorIndex", position)
        allocation = (c_size_t * 2)(array.ctypes.data, array.nbytes)
        flags = ctypes.c_int64(flags)
        assert self.call("SetCustomAllocationForTensor", index, allocation, flags) == OK

    def last_output(self):
        assert self.call("Invoke") == OK
        tensor = self.make("GetOutputTensor", self.y)
        data = make(self.library, "TensorData", tensor)
        size = self.library.TfLiteTensorByteSize(tensor)
        return np.frombuffer(ctypes.string_at(data, size), np.float32)[-1]

    def run(self, steps):
        assert self.resize(1, steps, 1) == self.call("AllocateTensors") == OK
        self.feed([1] * steps)
        return self.last_output()


def make(library, name, *arguments):
    function = getattr(library, f"TfLite{name}")
    function.restype = c_void_p
    return c_void_p(function(*arguments))


@pytest.fixture
def stack():
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def ours(build_dir):
    return ctypes.CDLL(build_dir / "libtensorflowlite_c.so")


@pytest.fixture(params=["midge", "upstream"])
def library(request, ours):
    return ours if request.param == "midge" else ctypes.CDLL(UPSTREAM / "libtensorflowlite_c.so")


@pytest.fixture
def load(stack, tmp_path):
    """Returns the interpreter, and then a runner for each key."""

    def open_model(library, source, *keys):
        path = tmp_path / "model.tflite"
        path.write_bytes(serialize(source))
        model = make(library, "ModelCreateFromFile", bytes(path))
        stack.callback(library.TfLiteModelDelete, model)
        net = Runner(library, make(library, "InterpreterCreate", model, None), "Interpreter")
        stack.callback(net.call, "Delete")
        runners = [net]
        for key in keys:
            runners.append(Runner(library, net.make("GetSignatureRunner", key), "SignatureRunner"))
            stack.callback(runners[-1].call, "Delete")
        return runners

    return open_model


@pytest.fixture
def delegate(stack, build_dir):
    """Ask for it before `load`, so that it outlives the interpreter."""
    plugin = ctypes.CDLL(build_dir / "tests/compat/libsmall_delegate.so")
    plugin.tflite_plugin_create_delegate.restype = c_void_p

    def create(stage=b""):
        options = (c_char_p * 1)(b"fail"), (c_char_p * 1)(stage)
        made = c_void_p(plugin.tflite_plugin_create_delegate(*options, c_size_t(1), None))
        stack.callback(plugin.tflite_plugin_destroy_delegate, made)
        return made

    create.nodes_run = c_int.in_dll(plugin, "small_delegate_nodes_run")
    return create


def test_a_resize_resets_its_own_variable_tensors(library, load):
    net, other = load(library, Model(stateful.running_sum("a"), stateful.running_sum("b")), b"b")
    calls = [(net, 3), (other, 3), (net, 3), (net, 2), (other, 3), (other, 1), (net, 2)]
    assert [runner.run(steps) for runner, steps in calls] == [3, 3, 6, 2, 6, 1, 4]


def test_resource_variables_survive_a_resize_and_a_reset(library, load):
    (net,) = load(library, stateful.counter())
    assert [net.run(3), net.run(2)] == [2, 3]
    assert net.call("ResetVariableTensors") == OK
    assert net.run(2) == 4


def test_a_reset_reaches_the_variable_tensors_of_every_signature(library, load):
    net, other = load(library, Model(stateful.running_sum("a"), stateful.running_sum("b")), b"b")
    assert [net.run(3), other.run(3)] == [3, 3]
    assert net.call("ResetVariableTensors") == OK
    assert [net.run(3), other.run(3)] == [3, 3]


@pytest.mark.parametrize("shape", [(2, 3, 1), (1, 3, 2), (1, 3), (1, 3, 1, 1), (), (1, -1, 1)])
def test_a_signature_resizes_only_free_axes(library, load, shape):
    _, runner = load(library, stateful.running_sum("a"), b"a")
    assert runner.resize(*shape) == ERROR


def test_a_new_delegate_keeps_the_state_and_the_inputs(ours, delegate, load):
    late = delegate()
    graphs = stateful.counter("count"), stateful.running_sum("sum"), stateful.running_sum("resized")
    net, total, resized = load(ours, Model(*graphs), b"sum", b"resized")
    assert [net.run(3), total.run(3), resized.run(3)] == [2, 3, 3]
    net.feed([0, 0, 5])
    assert resized.resize(1, 2, 1) == OK
    nodes_run = delegate.nodes_run.value
    assert net.call("ModifyGraphWithDelegate", late) == OK
    assert [net.last_output(), total.last_output(), resized.run(2)] == [27, 6, 2]
    assert delegate.nodes_run.value == nodes_run + 1


def test_a_new_delegate_keeps_the_state_during_a_resize(ours, delegate, load):
    late = delegate()
    (net,) = load(ours, stateful.counter())
    assert net.run(3) == 2
    assert net.resize(1, 2, 1) == net.call("ModifyGraphWithDelegate", late) == OK
    assert net.run(2) == 3


def test_a_delegate_may_cancel_a_run(ours, delegate, load):
    cancelling = delegate(b"cancel")
    (net,) = load(ours, stateful.counter(counts_first=False))
    assert net.call("ModifyGraphWithDelegate", cancelling) == net.call("AllocateTensors") == OK
    assert [net.call("Invoke"), net.call("Invoke")] == [CANCELLED, CANCELLED]


@pytest.mark.parametrize(("rows", "status"), [(1000, OK), (300_000, ERROR)])
def test_a_file_that_is_cut_short(ours, load, tmp_path, rows, status):
    table, index = constant(np.ones(rows), "float32"), Tensor("int32", (1,), name="x")
    (net,) = load(ours, Node("GATHER", [table, index], [Tensor("float32", (1,))]))
    assert net.call("AllocateTensors") == OK
    os.truncate(tmp_path / "model.tflite", 0)
    assert net.call("Invoke") == status
    assert ctypes.string_at(make(ours, "TensorName", net.make("GetInputTensor", 0))) == b"x"


def test_custom_allocations_are_not_copied(ours, load):
    count = 1 << 17
    x = Tensor("float32", (count,))
    update = [x, constant([7], "float32"), constant([0])]
    (net,) = load(ours, Node("DYNAMIC_UPDATE_SLICE", update, [x.like()]))
    caches = untouched_floats(count), untouched_floats(count)
    for cache in caches:
        net.allocate_in("Input", 0, cache)
        net.allocate_in("Output", 0, cache)
        if cache is caches[0]:  # Another address needs no new plan.
            assert net.call("AllocateTensors") == OK
        assert net.call("Invoke") == OK
        assert (touched_pages(cache), cache[0]) == ([0], 7)

    net.allocate_in("Output", 0, caches[0])
    caches[1][1] = 8
    assert [net.call(name) for name in ("Invoke", "AllocateTensors", "Invoke")] == [ERROR, OK, OK]
    assert caches[0][:2].tolist() == [7, 8]


@pytest.mark.parametrize(
    ("starts", "sums"),
    [
        ((0, 0, 8), [0, 2, 4, 6]),
        ((1, 6, 11), [7, 9, 11, 13]),
        ((0, 4, 4), [4, 6, 8, 10]),
        ((0, 4, 6), None),
    ],
    ids=["one for two inputs", "unaligned", "shared", "overlapping"],
)
def test_custom_allocations_in_one_array(ours, load, starts, sums):
    a, b = Tensor("float32", (4,)), Tensor("float32", (4,))
    (net,) = load(ours, Node("ADD", [a, b], [a.like()]))
    memory, skip_alignment_check = np.arange(16, dtype=np.float32), 1
    for port, start in zip((("Input", 0), ("Input", 1), ("Output", 0)), starts, strict=True):
        net.allocate_in(*port, memory[start : start + 4], skip_alignment_check)
    assert net.call("AllocateTensors") == OK
    assert net.call("Invoke") == (OK if sums else ERROR)
    assert memory[starts[2] :][:4].tolist() == (sums or [6, 7, 8, 9])
