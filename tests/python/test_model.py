"""midge.Model."""

import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import midge
from rig import Graph, Model, Node, Quantization, Tensor, constant, serialize
from rig.control import Block, fed


def identity(dtype, shape, quantization=None):
    x = Tensor(dtype, shape, quantization, name="x")
    return midge.Model(serialize(Graph([], [x], [x])))


@pytest.fixture(scope="module")
def tally():
    """The signature `add` returns a running total, and `split` the sum and the difference."""
    start, add, amount = constant([0], "float32"), Block(), Tensor("float32", (1,))
    add.initialize(total=start)
    total = add.add(add.read("total", start), amount)
    add.assign("total", total)
    split, b, a = Block(), Tensor("float32", (1,), name="b"), Tensor("float32", (1,), name="a")
    plus, minus = split.add(a, b), split.apply("SUB", a, b)
    plus.name, minus.name = "plus", "minus"
    graphs = (
        add.graph([amount], [total], signature="add"),
        split.graph([b, a], [plus, minus], signature="split"),
    )
    return serialize(Model(*graphs))


def test_call_converts_and_resizes(model, tmp_path):
    (tmp_path / "model.tflite").write_bytes(model)
    net = midge.Model(tmp_path / "model.tflite")
    first, second = net([[1, 1, -9]]), net(x=np.ones((2, 3), np.uint8))
    assert (first.dtype, first.tolist(), second.tolist()) == (
        "float32",
        [[2, 3, 0]],
        [[2, 3, 4]] * 2,
    )
    assert [(d["name"], d["shape"].tolist()) for d in net.inputs + net.outputs] == [
        ("x", [1, 3]),
        ("y", [1, 3]),
    ]


@pytest.mark.parametrize(("dtype", "zero_point"), [("int8", -3), ("uint8", 128), ("int16", 0)])
@pytest.mark.parametrize("scale", [0.25, 0.0173])
def test_conversions_are_those_of_the_operators(dtype, zero_point, scale):
    values = np.append(np.arange(-600, 600) * scale / 2, [1e6, -1e6]).astype(np.float32)
    quantization = Quantization(scale, zero_point)
    x, y = Tensor("float32", values.shape), Tensor("float32", values.shape)
    between = Tensor(dtype, values.shape, quantization)
    operators = serialize([Node("QUANTIZE", [x], [between]), Node("DEQUANTIZE", [between], [y])])
    found = identity(dtype, values.shape, quantization)(values)
    assert found.dtype == np.float32
    assert found.tolist() == midge.Model(operators)(values).tolist()


def test_only_an_array_of_the_inputs_type_is_taken_as_quantised():
    net = identity("int8", (2,), Quantization(0.5, 1))
    assert net(np.array([3, 5], np.int8)).tolist() == [1, 2]
    assert net([3, 5]).tolist() == [3, 5]
    assert net([np.inf, -1e300]).tolist() == [63, -64.5]


PHOTO = np.arange(0, 252, 21, np.uint8).reshape(1, 2, 2, 3)


@pytest.mark.parametrize(
    ("dtype", "quantization", "value", "expected"),
    [
        ("int8", Quantization(1 / 128), PHOTO, "from -1 to 0.9922, or an array of int8"),
        ("int8", Quantization(1 / 128), PHOTO.tolist(), "int64 from 0 to 231"),
        ("int8", Quantization(1 / 128), PHOTO / np.float32(1.01), "float32 from 0 to 228.7"),
        ("int8", Quantization(1 / 255, -128), PHOTO, "from 0 to 1,"),
        ("int8", Quantization(1), PHOTO, "from -128 to 127,"),
        ("int16", Quantization(1 / 32768), PHOTO, "from -1 to 1,"),
        ("uint8", Quantization(1 / 128, 128), PHOTO.view(np.int8), "an array of uint8"),
        ("int8", Quantization(1 / 128), np.array([-9000, 0], np.int16), "int16 from -9000 to 0"),
    ],
)
def test_unscaled_data_for_a_quantised_input_is_refused(dtype, quantization, value, expected):
    with pytest.raises(ValueError, match=f"'x' expects real values .*{expected}"):
        identity(dtype, np.shape(value), quantization)(value)


def test_pixels_that_fit_an_input_are_its_real_values():
    assert (identity("int8", PHOTO.shape, Quantization(1, -128))(PHOTO) == PHOTO).all()
    measured_range = identity("int8", PHOTO.shape, Quantization(225 / 255, -128))
    assert measured_range(PHOTO).max() == pytest.approx(225)
    white = np.ones(PHOTO.shape)
    assert (identity("int8", PHOTO.shape, Quantization(1 / 128))(white) == 127 / 128).all()


def test_byte_order_does_not_make_quantised_values_real():
    net = identity("int16", (1,), Quantization(0.5))
    assert [net(np.array([6], order + "i2")).item() for order in "<>"] == [3, 3]


def test_floats_that_numpy_lacks_are_not_taken_for_integers():
    net = identity("float8_e5m2", (1,), Quantization(0.5))
    assert net(np.array([0x3C], np.int8)).tolist() == [0x3C]
    with pytest.raises(ValueError, match="takes its bits as an array of int8"):
        net([1])


def test_a_scale_for_each_channel():
    net = identity("int8", (2, 2), Quantization([1, 10], 0, axis=0))
    assert net([[4.4, 16], [4.4, 16]]).tolist() == [[4, 16], [0, 20]]


def test_other_types():
    assert identity("int32", (2,))([1, 2]).dtype == np.int32
    assert identity("float16", (2,))([np.inf, 1]).tolist() == [np.inf, 1]
    assert identity("string", (2,))(["é", b"b"]).tolist() == ["é".encode(), b"b"]
    assert identity("int8", (), Quantization(0.5))(1.3).tolist() == 1.5


@pytest.mark.parametrize(
    ("dtype", "quantization", "value", "cause"),
    [
        ("int8", Quantization(1), [np.nan], "NaN"),
        ("int8", Quantization(1), ["1"], "cannot take <U1"),
        ("int8", None, [128], "overflows"),
        ("float16", None, [70000], "overflows"),
        ("float32", None, [1e39], "overflows"),
        ("int32", None, [0.5], "cannot take float64"),
        ("float32", None, [1j], "cannot take complex128"),
        ("float32", None, [1, 2], r"shape \[1\], but the value has \[2\]"),
        ("float32", None, 1, r"shape \[1\], but the value has \[\]"),
    ],
)
def test_wrong_values(dtype, quantization, value, cause):
    with pytest.raises(ValueError, match=cause):
        identity(dtype, (1,), quantization)(value)


def test_a_signature_has_its_ports_in_the_order_of_their_names(tally):
    net = midge.Model(tally, signature="split")
    assert [d["name"] for d in net.inputs + net.outputs] == ["a", "b", "minus", "plus"]
    for results in net([5], [2]), net([5], b=[2]), net(b=[2], a=[5]):
        assert [result.tolist() for result in results] == [[3], [7]]
    for inputs, named in (1, {}), (3, {}), (1, {"a": [1]}), (2, {"c": [1]}):
        with pytest.raises(ValueError, match=r"takes \['a', 'b'\]"):
            net(*[[1]] * inputs, **named)


def test_wrong_models(tally, tmp_path):
    with pytest.raises(ValueError, match=r"missing\.tflite"):
        midge.Model(tmp_path / "missing.tflite")
    with pytest.raises(ValueError, match="split"):
        midge.Model(tally, signature="other")
    with pytest.raises(ValueError, match="threads"):
        midge.Model(tally, threads=0)
    with pytest.raises(RuntimeError, match="Mine"):
        midge.Model(serialize([Node("Mine", [Tensor("float32", (1,))], [Tensor("float32", (1,))])]))


def test_state_lasts_until_a_reset_and_a_pickle_starts_afresh(tally, tmp_path):
    path = tmp_path / "model.tflite"
    path.write_bytes(tally)
    net = midge.Model(path, threads=2, signature="add")
    assert [net([2]).item() for _ in range(2)] == [2, 4]
    path.unlink()
    assert pickle.loads(pickle.dumps(net))([1]).item() == 1
    net.reset()
    assert net([3]).item() == 3


def test_threads_may_call_with_different_shapes(model):
    net = midge.Model(model)
    with ThreadPoolExecutor(3) as pool:
        results = list(pool.map(lambda rows: net(np.full((rows, 3), rows)), range(1, 200)))
    assert all((r == len(r) + np.array([1, 2, 3])).all() for r in results)


def test_profile_names_the_nodes_and_sums_a_loop():
    block, count, x = Block(), fed("int32", 0), fed("float32", [1])
    (y,) = block.repeat(count, lambda inner, _, x: [inner.add(x, x)], block.apply("TANH", x))
    net = midge.Model(serialize(block.graph([count, x], [y])))
    profile = net.profile(50, [1])
    assert {(step.node, step.operator) for step in profile} == {(0, "TANH"), (1, "WHILE")}
    assert len(profile) == len(net.profile(2, [1]))
    assert all(step.kernel for step in profile)
    assert sum(step.seconds for step in profile) > 0


@pytest.mark.parametrize("dtype", ["int8", "int16", "int32"])
def test_only_true_halves_round_away_from_zero(dtype):
    model = identity(dtype, (6,), Quantization(1.0, 0))
    below = np.nextafter(np.float32([0.5, 2.5]), np.float32(0))
    assert model([*below, -below[0], 0.5, 2.5, -0.5]).tolist() == [0, 2, 0, 1, 3, -1]
