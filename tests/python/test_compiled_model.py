"""CompiledModel, TensorBuffer and their options. A test that takes `api` holds for LiteRT too."""

import dataclasses
import inspect
import os

import numpy as np
import pytest
from ai_edge_litert import compiled_model as litert

import midge
from rig import Graph, Model, Node, Tensor, constant, serialize
from rig.control import Block

PLACEHOLDER = "<placeholder signature>"


@pytest.fixture(params=[midge, litert], ids=["midge", "litert"])
def api(request):
    if request.param is litert and "libasan" in os.environ.get("LD_PRELOAD", ""):
        pytest.skip("LiteRT's own CompiledModel ends a process that has AddressSanitizer")
    return request.param


def subtraction(key, shape=(3,), signature=None, dtype="float32"):
    """y = b - a. The inputs are not in the order of their names."""
    b, a, y = (Tensor(dtype, shape, name=name, shape_signature=signature) for name in "bay")
    return Graph([Node("SUB", [b, a], [y])], [b, a], [y], signature=key)


FILE = serialize(Model(subtraction("flat"), subtraction("rows", (1, 3), (-1, 3))))


@pytest.fixture
def net(api):
    with api.CompiledModel.from_buffer(FILE) as compiled:
        yield compiled


@pytest.fixture
def host(api):
    def create(*values, dtype=np.float32):
        return api.TensorBuffer.create_from_host_memory(np.array(values, dtype))

    return create


def contents(buffer):
    details = buffer.get_tensor_details()
    return buffer.read(np.prod(details["shape"]), details["dtype"]).tolist()


def subtract(net, index, b, a):
    inputs, outputs = net.create_input_buffers(index), net.create_output_buffers(index)
    for buffer, values in zip(inputs, (b, a), strict=True):
        buffer.write(np.float32(values))
    net.run_by_index(index, inputs, outputs)
    return contents(outputs[0])


# Names and arguments


@pytest.mark.parametrize("name", ["CompiledModel", "TensorBuffer", "Environment", "Options"])
def test_methods_have_literts_arguments(name):
    def arguments(function):
        return [(p.name, p.default) for p in inspect.signature(function).parameters.values()]

    theirs = getattr(litert, name)
    methods = [key for key in vars(theirs) if key[0] != "_" and callable(getattr(theirs, key))]
    assert methods
    for method in methods:
        assert arguments(getattr(getattr(midge, name), method)) == arguments(
            getattr(theirs, method)
        )


def test_options_have_literts_fields():
    for name in "CpuOptions", "GpuOptions", "EnvironmentOptions":
        ours, theirs = (dataclasses.asdict(getattr(api, name)()) for api in (midge, litert))
        assert list(ours.items()) == list(theirs.items())
    for name in "HardwareAccelerator", "CpuKernelMode":
        assert dict(getattr(midge, name).__members__) == dict(getattr(litert, name).__members__)


# Loading


def test_from_a_file_with_options(api, tmp_path):
    (tmp_path / "model.tflite").write_bytes(FILE)
    options = api.Options.create()
    options.cpu_options.num_threads = 2
    options.cpu_options.kernel_mode = api.CpuKernelMode.REFERENCE
    with api.Environment.create(runtime_path=str(tmp_path)) as environment:
        path = str(tmp_path / "model.tflite")
        net = api.CompiledModel.from_file(path, environment=environment, options=options)
        assert net.environment.options.runtime_path == str(tmp_path)
        assert not net.is_fully_accelerated()
        assert subtract(net, 0, [1, 2, 3], [0, 0, 1]) == [1, 2, 2]
    with pytest.raises(ValueError, match=r"(?i)environment"):
        api.CompiledModel.from_file(path, environment=environment)
    with pytest.raises(ValueError, match="not both"):
        api.CompiledModel.from_file(path, api.HardwareAccelerator.CPU, options=options)


def test_a_missing_or_truncated_file(api, tmp_path):
    with pytest.raises(RuntimeError):
        api.CompiledModel.from_file(str(tmp_path / "missing.tflite"))
    with pytest.raises(RuntimeError):
        api.CompiledModel.from_buffer(FILE[:100])


@pytest.mark.filterwarnings("ignore:Midge has no NPU")
def test_a_missing_accelerator_needs_the_cpu_behind_it(api):
    accelerator = api.HardwareAccelerator
    for alone in accelerator(0), accelerator.NPU:
        with pytest.raises(RuntimeError, match=r"(?i)accelerat"):
            api.CompiledModel.from_buffer(FILE, alone)
    net = api.CompiledModel.from_buffer(FILE, accelerator.NPU | accelerator.CPU)
    assert subtract(net, 0, [1, 2, 3], [0, 0, 1]) == [1, 2, 2]


def test_midge_says_that_it_falls_back():
    with pytest.warns(RuntimeWarning, match="no GPU accelerator") as caught:
        midge.CompiledModel.from_buffer(FILE, midge.HardwareAccelerator(3))
    assert caught[0].filename == __file__


# Describing


def test_signatures(net):
    ports = {"inputs": ["b", "a"], "outputs": ["y"]}
    assert net.get_signature_list() == {"flat": ports, "rows": ports}
    assert net.get_signature_by_index(1) == {"key": "rows", **ports}
    assert net.get_num_signatures() == 2
    assert [net.get_signature_index(key) for key in ("rows", "", "other")] == [1, 0, -1]
    assert net.is_fully_accelerated()


def test_a_model_without_signatures_has_a_placeholder(api):
    net = api.CompiledModel.from_buffer(serialize(subtraction(None)))
    assert net.get_signature_list() == {PLACEHOLDER: {"inputs": ["b", "a"], "outputs": ["y"]}}
    assert subtract(net, 0, [1, 2, 3], [0, 0, 1]) == [1, 2, 2]


def test_details_and_requirements(net):
    def details(name, index):
        return {"name": name, "index": index, "dtype": "float32", "shape": [1, 3]}

    assert net.get_input_tensor_details("rows") == {"b": details("b", 0), "a": details("a", 1)}
    assert net.get_output_tensor_details("rows") == {"y": details("y", 2)}
    requirements = {"buffer_size": 12, "supported_types": [1]}
    assert net.get_input_buffer_requirements(1, 1) == requirements
    assert net.get_output_buffer_requirements(0) == requirements


@pytest.mark.parametrize(
    "call",
    [
        lambda net: net.get_input_tensor_details("other"),
        lambda net: net.get_input_buffer_requirements(7),
        lambda net: net.create_input_buffer_by_name("flat", "other"),
        lambda net: net.create_output_buffer_by_name("flat", "a"),
        lambda net: net.run_by_index(3, [], []),
        lambda net: net.run_by_name("other", {}, {}),
    ],
)
def test_unknown_names_and_indices(net, call):
    with pytest.raises(RuntimeError):
        call(net)


# Resizing


def test_resizing(net):
    net.resize_input_tensor(0, [2, 3], 1)
    net.resize_input_tensor_by_name("rows", "a", [2, 3])
    assert net.get_output_tensor_details("rows")["y"]["shape"] == [2, 3]
    assert net.get_output_buffer_requirements(0, 1)["buffer_size"] == 24
    assert subtract(net, 1, np.arange(6), np.ones(6)) == [-1, 0, 1, 2, 3, 4]
    for index in 0, 1:
        net.resize_input_tensor(index, [2], strict=False)
    assert subtract(net, 0, [5, 6], [1, 1]) == [4, 5]


@pytest.mark.parametrize("shape", [[2, 4], [3], [0, 3], [-1, 3]])
def test_a_wrong_resize_changes_nothing(net, shape):
    with pytest.raises(RuntimeError):
        net.resize_input_tensor(0, shape, 1)
    with pytest.raises(ValueError, match="other"):
        net.resize_input_tensor_by_name("rows", "other", shape)
    assert subtract(net, 1, [1, 2, 3], [0, 0, 1]) == [1, 2, 2]


def test_a_resize_after_a_run(net):
    assert subtract(net, 1, [1, 2, 3], [0, 0, 1]) == [1, 2, 2]
    for index in 0, 1:
        net.resize_input_tensor(index, [2, 3], 1)
    assert subtract(net, 1, np.arange(6), np.ones(6)) == [-1, 0, 1, 2, 3, 4]


def test_dynamic_axes_follow_the_buffers(net):
    calls = []
    for rows in 2, 1:
        for index in 0, 1:
            net.resize_input_tensor(index, [rows, 3], 1)
        calls.append((net.create_input_buffers(1), net.create_output_buffers(1)))
    for inputs, outputs in calls * 2:
        values = np.arange(np.prod(outputs[0].get_tensor_details()["shape"]), dtype=np.float32)
        inputs[0].write(values * 3)
        inputs[1].write(values)
        net.run_by_index(1, inputs, outputs)
        assert contents(outputs[0]) == (values * 2).tolist()


# Buffers


def test_host_memory_is_used_in_place(api, net):
    memory = np.zeros(64, np.float32)
    b, a, y = memory[-memory.ctypes.data % 64 // 4 :][:48].reshape(3, 16)[:, :3]
    buffers = [api.TensorBuffer.create_from_host_memory(array) for array in (b, a, y)]
    for first in 1, 5:
        b[:], a[:] = [first, 2, 3], 1
        net.run_by_index(0, buffers[:2], buffers[2:])
        assert y.tolist() == [first - 1, 1, 2]


def test_one_buffer_for_an_input_and_an_output(net, host):
    total, step = host(10, 20, 30), host(1, 2, 3)
    for _ in range(3):
        net.run_by_name("flat", {"a": step, "b": total}, {"y": total})
    assert contents(total) == [7, 14, 21]


def test_buffers_that_swap_roles(net, host):
    first, second, step = host(10, 20, 30), host(0, 0, 0), host(1, 2, 3)
    for _ in range(4):
        net.run_by_index(0, [first, step], [second])
        first, second = second, first
    assert contents(first) == [6, 12, 18]


def test_one_buffer_for_two_inputs(net, host):
    both, result = host(1, 2, 3), host(9, 9, 9)
    for _ in range(2):
        net.run_by_index(0, [both, both], [result])
        assert contents(result) == [0, 0, 0]
        both.write(np.float32([4, 5, 6]))


def test_a_list_that_changes_between_runs(net, host):
    inputs, outputs = [host(1, 2, 3), host(1, 1, 1)], [host(0, 0, 0, 9)]
    net.run_by_index(0, inputs, outputs)
    inputs[1] = host(2, 2, 2)
    net.run_by_index(0, inputs, outputs)
    assert contents(outputs[0]) == [-1, 0, 1, 9]


def test_an_input_that_is_left_out_keeps_its_buffer(net, host):
    y, a = host(0, 0, 0), host(1, 1, 1)
    net.run_by_name("flat", {"a": a, "b": host(1, 2, 3)}, {"y": y})
    net.run_by_name("flat", {"b": host(4, 5, 6)}, {"y": y})
    assert contents(y) == [3, 4, 5]
    with pytest.raises(RuntimeError, match="output"):
        net.run_by_name("flat", {"a": a, "b": a}, {})


@pytest.mark.parametrize(
    "sizes", [([3], [3]), ([3, 3], []), ([2, 3], [3]), ([6, 6], [6]), ([3, 3], [2])], ids=str
)
def test_wrong_buffers(net, host, sizes):
    with pytest.raises(RuntimeError):
        net.run_by_index(0, *([host(*[0] * size) for size in side] for side in sizes))
    assert subtract(net, 0, [1, 2, 3], [0, 0, 1]) == [1, 2, 2]


def test_reading_and_writing_bytes(host):
    buffer = host(1, 2, 3)
    assert buffer.get_tensor_details() == {"dtype": "float32", "shape": [3]}
    buffer.write(np.float32([[7, 0], [8, 0]])[:, 0])
    buffer.write(np.zeros(4, np.uint8))
    assert buffer.read(2, np.float32).tolist() == [0, 8]
    assert buffer.read(1, np.int32).dtype == np.int32
    for call in lambda: buffer.write(np.zeros(4, np.float32)), lambda: buffer.read(4, np.float32):
        with pytest.raises(RuntimeError, match="larger"):
            call()
    for call in (
        lambda: buffer.write([1.0]),
        lambda: buffer.write(np.zeros(1)),
        lambda: buffer.read(1, np.int64),
        lambda: host(1, dtype=np.float64),
    ):
        with pytest.raises(ValueError, match=r"(?i)array|dtype"):
            call()


def test_a_destroyed_buffer(net, host):
    inputs, outputs = [host(1, 2, 3), host(1, 1, 1)], [host(0, 0, 0)]
    net.run_by_index(0, inputs, outputs)
    for _ in range(2):
        inputs[0].destroy()
    with pytest.raises(ValueError, match="destroyed"):
        net.run_by_index(0, inputs, outputs)
    with pytest.raises(RuntimeError):
        inputs[0].read(1, np.float32)
    assert subtract(net, 0, [1, 2, 3], [0, 0, 1]) == [1, 2, 2]


def test_state_outlasts_a_change_of_buffers(api, host):
    start, block, amount = constant([0], "float32"), Block(), Tensor("float32", (1,), name="amount")
    block.initialize(total=start)
    total = block.add(block.read("total", start), amount)
    block.assign("total", total)
    net = api.CompiledModel.from_buffer(serialize(block.graph([amount], [total], signature="add")))
    result = host(0)
    net.run_by_index(0, [host(2)], [result])
    net.run_by_index(0, [result], [result])
    assert contents(result) == [4]


# Where Midge does more than LiteRT


@pytest.mark.parametrize("api", [midge])
def test_calls_that_crash_or_mislead_litert(net, host):
    x = host(1, 2, 3)
    read_only = midge.TensorBuffer.create_from_host_memory(np.frombuffer(bytes(12), np.float32))
    for call, cause in [
        (lambda: net.get_signature_by_index(-1), "no signature -1"),
        (lambda: net.run_by_index(0, [x, None], [x]), "'a' needs a TensorBuffer"),
        (lambda: net.run_by_index(0, [host(1, 2, 3, dtype=np.int32), x], [x]), "buffer is int32"),
        (lambda: net.run_by_index(0, [x, x], [read_only]), "read-only"),
        (lambda: net.run_by_name("flat", {"a": x}, {"y": x}), "no buffer for input 'b'"),
        (lambda: net.close() or net.create_input_buffers(0), "closed"),
    ]:
        with pytest.raises(RuntimeError, match=cause):
            call()


@pytest.mark.parametrize("api", [midge])
def test_overlapping_buffers_are_refused(net, host):
    memory = np.zeros(6, np.float32)
    first, second = (midge.TensorBuffer.create_from_host_memory(memory[i:][:3]) for i in (0, 2))
    with pytest.raises(RuntimeError, match="overlap"):
        net.run_by_index(0, [first, host(0, 0, 0)], [second])


@pytest.mark.parametrize("api", [midge])
def test_host_memory_suits_an_input_of_any_rank(net, host):
    result = host(0, 0, 0)
    net.run_by_index(1, [host([1, 2, 3]), host([0, 0, 1])], [result])
    assert contents(result) == [1, 2, 2]


def test_a_buffer_takes_its_own_type():
    net = midge.CompiledModel.from_buffer(serialize(subtraction("f", dtype="int64")))
    inputs, outputs = net.create_input_buffers(0), net.create_output_buffers(0)
    inputs[0].write(np.int64([2**40, 2]))
    net.run_by_index(0, inputs, outputs)
    assert outputs[0].read(2, np.int64).tolist() == [2**40, 2]


def test_one_tensor_as_two_outputs_and_an_input_as_an_output():
    x, y = Tensor("float32", (2,), name="x"), Tensor("float32", (2,), name="y")
    net = midge.CompiledModel.from_buffer(serialize(Graph([Node("NEG", [x], [y])], [x], [y, y, x])))
    inputs, outputs = net.create_input_buffers(0), net.create_output_buffers(0)
    inputs[0].write(np.float32([1, 2]))
    net.run_by_index(0, inputs, outputs)
    assert [contents(buffer) for buffer in outputs] == [[-1, -2], [-1, -2], [1, 2]]
