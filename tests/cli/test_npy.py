import random
from pathlib import Path

import numpy as np
import pytest

from rig import Graph, Node, Quantization, Tensor
from rig.writer import pack, to_schema


def round_trip(midge, model):
    midge.text("run", model, "x.npy", "-o", "out")
    return np.load("out/0_y.npy")


def write_header(header, data=b""):
    length = len(header).to_bytes(2, "little")
    Path("x.npy").write_bytes(b"\x93NUMPY\1\0" + length + header.encode() + data)


@pytest.mark.parametrize("dtype", ["?", "i1", "u1", "i2", "u4", "i8", "f2", "f4", "f8", "c8"])
@pytest.mark.parametrize(("byte_order", "axis_order"), ["<C", ">C", "<F", ">F"])
def test_types_and_orders(midge, identity, save_array, dtype, byte_order, axis_order):
    values = np.random.default_rng(0).integers(0, 100, (2, 3, 4)) * (1 + 2j)
    values = {"?": values.real > 50, "c8": values}.get(dtype, values.real).astype(dtype)
    save_array(values.astype(byte_order + dtype, order=axis_order))
    result = round_trip(midge, identity(values.dtype.name, values.shape))
    np.testing.assert_array_equal(result, values, strict=True)


@pytest.mark.parametrize("version", [(1, 0), (2, 0), (3, 0)])
@pytest.mark.parametrize("shape", [(), (5,), (0, 3)])
def test_versions_and_small_shapes(midge, identity, version, shape):
    values = np.full(shape, 1.5, np.float32)
    with Path("x.npy").open("wb") as file:
        np.lib.format.write_array(file, values, version)
    result = round_trip(midge, identity("float32", shape))
    np.testing.assert_array_equal(result, values, strict=True)


def test_a_header_from_another_writer(midge, identity):
    write_header('{"shape":(1L,2L),"fortran_order":False,"descr":"<u1"}', b"\7\11")
    assert round_trip(midge, identity("uint8", (1, 2))).tolist() == [[7, 9]]


@pytest.mark.parametrize(
    ("given", "used"),
    [
        ((5, 4, 6, 3), (5, 4, 6, 3)),
        ((4, 6, 3), (1, 4, 6, 3)),
        ((8, 2, 3), (1, 8, 2, 3)),
        ((1, 1, 4, 6, 3), (1, 4, 6, 3)),
    ],
)
def test_another_shape(midge, identity, save_array, given, used):
    model = identity("int32", (1, 4, 6, 3))
    values = np.arange(np.prod(given), dtype=np.int32).reshape(given)
    (report,) = midge.json("run", model, save_array(values))["inputs"]
    assert report.get("resized_from") == (None if used == (1, 4, 6, 3) else [1, 4, 6, 3])
    np.testing.assert_array_equal(round_trip(midge, model), values.reshape(used), strict=True)


@pytest.mark.parametrize("shape", [(72,), (3, 4, 6)])
def test_a_shape_that_would_be_a_guess(midge, identity, save_array, shape):
    array = save_array(np.zeros(shape, np.int32))
    message = midge.error("run", identity("int32", (1, 4, 6, 3)), array)
    assert f'shape {list(shape)}, but the input "x" has [1, 4, 6, 3]' in message


def test_a_shape_that_the_model_cannot_take(midge, save_model, save_array):
    a, b, total = (Tensor("float32", (2,)) for _ in range(3))
    arrays = save_array([1, 2], "f4", "a.npy"), save_array([1, 2, 3], "f4", "b.npy")
    message = midge.error("run", save_model(Node("ADD", [a, b], [total])), *arrays)
    assert "b.npy has the shape [3] in place of [2]" in message
    assert "ADD" in message


def test_a_wrong_type_comes_with_the_remedy(midge, identity, save_array):
    array = save_array([1.0, 2.0])
    message = midge.error("run", identity("float32", (2,)), array)
    assert 'is float64, but the input "x" is float32: save x.astype("float32")' in message
    message = midge.error("run", identity("int8", (2,), Quantization(0.5, 3)), array)
    assert '(x / 0.5 + 3).round().clip(-128, 127).astype("int8")' in message


@pytest.mark.parametrize(
    ("descr", "shape", "message"),
    [
        ("'|O'", "(2,)", "dtype '|O'"),
        ("[('a', '<f4')]", "(2,)", "records"),
        ("'<f4'", "(3,)", "takes 12 bytes, but the file has 8"),
        ("'<f4'", "(1,)", "takes 4 bytes, but the file has 8"),
        ("'<f4'", "(-2,)", "damaged"),
        ("'<f4'", f"({2**64 + 2},)", "limit of 2 GiB"),
        ("'<f4'", str((1,) * 9), "rank 9"),
    ],
)
def test_a_header_that_cannot_be_used(midge, identity, descr, shape, message):
    write_header(f"{{'descr': {descr}, 'fortran_order': False, 'shape': {shape}, }}", bytes(8))
    assert message in midge.error("run", identity("float32", (2,)), "x.npy")


def test_damage_never_crashes(midge, identity, save_array):
    model = identity("float32", (2, 3))
    whole = Path(save_array(np.ones((2, 3)), "f4")).read_bytes()
    for length in [0, 3, 6, 9, 11, 40, 128, len(whole) - 1]:
        Path("x.npy").write_bytes(whole[:length])
        assert "x.npy: " in midge.error("run", model, "x.npy")

    draw = random.Random(0)
    for _ in range(40):
        damaged = bytearray(whole)
        damaged[draw.randrange(6, 72)] = draw.choice(b"\0\xff'(),:{}9 ")
        Path("x.npy").write_bytes(damaged)
        result = midge.start("run", model, "x.npy")
        assert (result.returncode, result.stderr.count("\n")) in [(0, 0), (1, 1)], result.stderr


@pytest.fixture
def subtraction(save_model):
    a, b = (Tensor("float32", (1,), name=name) for name in ["net/a:0", "b"])
    return save_model(Node("SUB", [a, b], [Tensor("float32", (1,))]))


def test_npz_goes_by_name(midge, subtraction):
    five, three = np.float32([5]), np.array([3], ">f4")
    np.savez("plain.npz", **{"b": three, "spare": three, "net/a:0": five})
    np.savez_compressed("packed.npz", **{"b": five, "net/a:0": three})
    np.savez("unnamed.npz", five, five)
    lines = midge.json_lines("run", subtraction, "plain.npz", "packed.npz", "unnamed.npz")
    assert [line["outputs"][0]["values"] for line in lines] == [[2], [-2], [0]]


def test_npz_goes_by_the_names_in_a_signature(midge):
    x, y = Tensor("float32", (1,), name="serving_default_x:0"), Tensor("float32", (1,))
    model = to_schema(Graph([Node("NEG", [x], [y])], signature="serving_default"))
    model.signatureDefs[0].inputs[0].name = "x"
    Path("m.tflite").write_bytes(pack(model))
    np.savez("x.npz", x=np.float32([4]))
    assert midge.json("run", "m.tflite", "x.npz")["outputs"][0]["values"] == [-4]


def test_npz_refusals(midge, subtraction):
    np.savez("x.npz", b=np.float32([1]))
    assert 'no array is named "net/a:0"' in midge.error("run", subtraction, "x.npz")
    np.savez("x.npz", np.float32([1234]), np.float32([1]))
    whole = Path("x.npz").read_bytes()
    Path("x.npz").write_bytes(whole.replace(np.float32(1234).tobytes(), bytes(4)))
    assert "arr_0.npy is damaged (CRC error)" in midge.error("run", subtraction, "x.npz")
    Path("x.npz").write_bytes(whole[:-30])
    assert "cut short" in midge.error("run", subtraction, "x.npz")


def test_raw_bytes(midge, identity):
    model = identity("uint8", (1, 4))
    for name, content in [("x", b"\1\2\3\4"), ("x.bin", b"BM\0\1")]:
        Path(name).write_bytes(content)
        assert midge.json("run", model, name)["outputs"][0]["values"] == list(content)
    Path("x.bin").write_bytes(bytes(16))
    assert 'its 16 bytes are not the 4 of "x"' in midge.error("run", model, "x.bin")
