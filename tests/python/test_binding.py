"""NumPy arrays as inputs and outputs."""

import gc
import weakref

import numpy as np
import pytest

import midge
from rig import Graph, Model, Node, Tensor, serialize, stateful


def floats(values):
    return np.array(values, np.float32)


def writing(signature, rows):
    """Writes `rows` into `cache`, and also gives the result negated."""
    cache, new = Tensor("float32", (8,), name="cache"), Tensor("float32", (rows,), name="rows")
    at = Tensor("int32", (1,), name="at")
    updated, negated = (Tensor("float32", (8,), name=name) for name in ("updated", "negated"))
    nodes = [
        Node("DYNAMIC_UPDATE_SLICE", [cache, new, at], [updated]),
        Node("NEG", [updated], [negated]),
    ]
    return Graph(nodes, [cache, new, at], [negated, updated], signature=signature)


@pytest.fixture
def runners():
    net = midge.Interpreter(
        model_content=serialize(Model(writing("prefill", 3), writing("decode", 1)))
    )
    return net.get_signature_runner("prefill"), net.get_signature_runner("decode")


def test_two_signatures_share_a_cache(runners):
    prefill, decode = runners
    cache = np.zeros(8, np.float32)
    for runner in runners:
        runner.bind({"cache": cache}, {"updated": cache})
    prefill(rows=floats([1, 2, 3]), at=np.int32([0]))
    outputs = decode(rows=floats([4]), at=np.int32([3]))
    assert outputs["updated"] is cache
    assert cache.tolist() == [1, 2, 3, 4, 0, 0, 0, 0]
    assert outputs["negated"].tolist() == (-cache).tolist()
    with pytest.raises(ValueError, match=r"expected \['at', 'rows'\]"):
        decode(cache=cache, rows=floats([4]), at=np.int32([3]))
    with pytest.raises(ValueError, match="no input 'updated'"):
        decode.bind({"updated": cache})

    decode.bind()
    assert decode(cache=cache, rows=floats([5]), at=np.int32([0]))["updated"][0] == 5
    assert cache[0] == 1


def test_other_arrays_need_no_new_plan(ours):
    a, b = floats([[0, 0, 0]]), floats([[9, 9, 9]])
    ours.bind({0: a}, {3: b})
    with pytest.raises(RuntimeError, match="allocate_tensors"):
        ours.invoke()
    ours.allocate_tensors()
    ours.invoke()
    ours.bind({0: b}, {3: a})
    ours.invoke()
    assert (a.tolist(), b.tolist()) == ([[2, 4, 6]], [[1, 2, 3]])
    ours.set_tensor(0, floats([[5, 5, 5]]))
    assert (b.tolist(), ours.get_tensor(3).tolist()) == ([[5, 5, 5]], [[2, 4, 6]])


def test_an_input_takes_the_shape_of_its_array(ours):
    x = np.zeros((2, 3), np.float32)
    ours.bind({0: x}, {3: x})
    ours.allocate_tensors()
    ours.invoke()
    assert x.tolist() == [[1, 2, 3]] * 2


def test_a_read_only_input_is_never_written(ours):
    x = np.frombuffer(floats([1, 1, 1]).tobytes(), np.float32).reshape(1, 3)
    ours.bind({0: x})
    ours.allocate_tensors()
    ours.invoke()
    assert ours.get_tensor(3).tolist() == [[2, 3, 4]]
    with pytest.raises(ValueError, match="read-only"):
        ours.set_tensor(0, floats([[0, 0, 0]]))
    with pytest.raises(ValueError, match="must be writable"):
        ours.bind(outputs={3: x})


def test_an_array_lives_while_it_is_bound(ours):
    x = floats([[1, 1, 1]])
    alive = weakref.ref(x)
    ours.bind({0: x})
    ours.allocate_tensors()
    view = ours.tensor(0)()
    with pytest.raises(RuntimeError, match="still refers"):
        ours.bind()
    del x, view
    gc.collect()
    assert alive() is not None
    ours.bind()
    ours.allocate_tensors()
    assert alive() is None


@pytest.mark.parametrize(
    ("outputs", "reason"),
    [
        ({3: np.zeros((1, 3))}, "array of float32, not float64"),
        ({3: [[0, 0, 0]]}, "not list"),
        ({3: np.zeros(6, np.float32)[::2]}, "contiguous"),
        ({3: np.zeros(6, np.float32)[1:]}, "aligned to 8"),
        ({2: np.zeros(3, np.float32)}, "tensor 2 is not an output"),
        ({3: np.zeros(2, np.float32)}, "needs 12 bytes, but its buffer has 8"),
    ],
)
def test_wrong_arrays_are_refused(ours, outputs, reason):
    ours.bind(outputs={3: np.zeros(3, np.float32)})
    ours.allocate_tensors()
    with pytest.raises(ValueError, match=reason):
        ours.bind(outputs=outputs)


def test_overlapping_arrays_are_refused(ours):
    memory = np.zeros(5, np.float32)
    ours.bind({0: memory[:3].reshape(1, 3)}, {3: memory[2:]})
    ours.allocate_tensors()
    with pytest.raises(ValueError, match="overlaps"):
        ours.invoke()


def test_binding_keeps_the_state(predict):
    net = midge.Interpreter(model_content=serialize(stateful.running_sum()))
    net.allocate_tensors()
    assert predict(net, [[[1]] * 3]) == [[[1], [2], [3]]]
    sums = np.zeros(3, np.float32)
    net.bind(outputs={net.get_output_details()[0]["index"]: sums})
    net.allocate_tensors()
    predict(net, [[[1]] * 3])
    assert sums.tolist() == [4, 5, 6]


def failing_on(graph, memory, small_delegate):
    """The delegate takes ADD and fails to run it. The first input and output share `memory`."""
    delegates = [midge.load_delegate(small_delegate, {"fail": "invoke"})]
    net = midge.Interpreter(model_content=serialize(graph), experimental_delegates=delegates)
    x, y = net.get_input_details()[0], net.get_output_details()[0]
    net.bind({x["index"]: memory}, {y["index"]: memory})
    net.allocate_tensors()
    return net


def test_a_failed_delegates_run_is_repeated_only_if_the_input_is_intact(small_delegate):
    x, y, z = (Tensor("float32", (2,)) for _ in range(3))
    memory = floats([1, 2])
    nodes = [Node("ADD", [x, x], [y]), Node("CONCATENATION", [y], [z], axis=0)]
    net = failing_on(nodes, memory, small_delegate)
    with pytest.warns(RuntimeWarning):
        net.invoke()
    net.invoke()
    assert memory.tolist() == [4, 8]

    nodes = [Node("NEG", [x], [y]), Node("ADD", [y, y], [z])]
    net = failing_on(Graph(nodes, [x], [y, z]), memory, small_delegate)
    with pytest.warns(RuntimeWarning), pytest.raises(RuntimeError, match="not repeated"):
        net.invoke()
    memory[:] = 1
    net.invoke()
    assert memory.tolist() == [-1, -1]
