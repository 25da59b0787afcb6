"""One C program for CompiledModel sees the same through our libLiteRt.so as through LiteRT's."""

import ctypes
import os
import subprocess
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest

from rig import Graph, Model, Node, Quantization, Tensor, constant, serialize

UPSTREAM = Path(find_spec("ai_edge_litert").origin).parent


def subtraction(key, shape, signature=None):
    b, a, y = (Tensor("float32", shape, name=name, shape_signature=signature) for name in "bay")
    return Graph([Node("SUB", [b, a], [y])], [b, a], [y], signature=key)


FILE = serialize(Model(subtraction("flat", (3,)), subtraction("rows", (1, 3), (-1, 3))))


@pytest.fixture
def see(build_dir, tmp_path):
    def run(library, file, scenario):
        (tmp_path / "model.tflite").write_bytes(file)
        done = subprocess.run(
            [build_dir / "tests/compat/litert_client", "model.tflite", scenario],
            capture_output=True,
            text=True,
            cwd=tmp_path,
            env=os.environ | {"LD_LIBRARY_PATH": str(library)},
            check=False,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        assert ("library: midge" in done.stderr) == (library == build_dir)
        return done

    return run


@pytest.fixture
def compare(see, build_dir):
    def run(file, scenario):
        ours, theirs = (
            see(lib, file, scenario).stdout.splitlines() for lib in (build_dir, UPSTREAM)
        )
        for our, their in zip(ours, theirs, strict=True):
            if our.startswith("values"):
                a, b = (np.array(line.split()[1:], float) for line in (our, their))
                assert np.linalg.norm(a - b) <= 1e-4 * np.linalg.norm(b)
            else:
                assert our == their
        return ours

    return run


@pytest.mark.parametrize(
    "scenario", ["describe", "share", "resize", "buffers", "handles", "options"]
)
def test_scenario(compare, scenario):
    assert len(compare(FILE, scenario)) > 10


@pytest.mark.parametrize(
    "name", ["mobilenet_v1_025_224_f32", "mp_face_landmark_f16", "mww_v2_okay_nabu"]
)
def test_a_real_model(compare, corpus, name):
    lines = compare((corpus / f"models/{name}.tflite").read_bytes(), "describe")
    assert lines[-1].startswith("values")


def test_an_old_file_does_not_show_its_dynamic_axis(compare, corpus):
    lines = compare((corpus / "models/mlperf_ad_f32.tflite").read_bytes(), "describe")
    assert {line for line in lines if line.startswith("shape")} == {"shape 1 640"}


def test_scales_for_each_channel(compare):
    x = Tensor("int8", (2, 3), Quantization([0.5, 2.0], [0, 0], axis=0), name="x")
    y = Tensor("float32", (2, 3), name="y")
    assert "axis 0: 2 0" in compare(serialize(Node("DEQUANTIZE", [x], [y])), "describe")


def test_a_truncated_file(compare):
    assert compare(FILE[:100], "describe") == ["open: 1"]


SWAP = serialize(
    Node("GATHER", [Tensor("string", (2,)), constant([1, 0])], [Tensor("string", (2,))])
)


def test_strings(compare):
    lines = compare(SWAP, "strings")
    assert bytes(map(int, lines[2].split()[1:])).endswith(b"bluered\0")
    assert [line[-1] for line in lines if line.startswith("LiteRt")] == list("0033")


def test_damaged_strings(see, build_dir):
    done = see(build_dir, SWAP, "damaged strings")
    assert done.stdout.splitlines()[1:] == ["LiteRtRunCompiledModel: 3"] * 3
    assert done.stderr.count("does not hold 2 strings") == 3


def test_a_repeated_output_is_not_cut_to_fit_its_buffer(see, build_dir):
    x, distinct = Tensor("float32", (3,)), Tensor("float32", (1,), shape_signature=(-1,))
    node = Node("UNIQUE", [x], [distinct, Tensor("int32", (3,))], idx_out_type="INT32")
    done = see(build_dir, serialize(Graph([node], [x], [distinct, distinct])), "repeated output")
    assert done.stdout.splitlines()[1:] == [
        *("LiteRtRunCompiledModel: 0", "values 1 2 3"),
        *("LiteRtRunCompiledModel: 3", "values 0 0"),
    ]
    assert "has 12 bytes, but its buffer has only 8" in done.stderr


def test_what_litert_does_differently_or_crashes_on(see, build_dir):
    done = see(build_dir, FILE, "further")
    assert done.stdout.splitlines() == [
        "open: 0",
        *("run: 1", "run: 1", "run: 3"),
        "LiteRtCreateManagedTensorBuffer: 5",
        "missing: 5",
        "LiteRtCreateCompiledModel: 5",
        *("run: 100", "run: 0", "values 0 0 0"),
        "2 events of SUB: 1",
        "LiteRtCreateModelFromFd: 1",
    ]
    for message in 'buffer of input "a" is NULL', "LiteRtCreateManagedEvent is not supported":
        assert message in done.stderr


def symbols(path):
    """The name and size of everything that a library exports."""
    lines = subprocess.check_output(["nm", "-DS", "--defined-only", path], text=True).splitlines()
    return {row[3].split("@")[0]: int(row[1], 16) for row in map(str.split, lines) if len(row) == 4}


def table_of(path):
    """The name of each function in kLiteRtRuntimeBuiltin, or None if it is not exported."""
    library, sizes = ctypes.CDLL(str(path)), symbols(path)
    names = {}
    for name in sizes:
        names.setdefault(ctypes.cast(library[name], ctypes.c_void_p).value, set()).add(name)
    count = sizes["kLiteRtRuntimeBuiltin"] // ctypes.sizeof(ctypes.c_void_p)
    return [
        names.get(slot)
        for slot in (ctypes.c_void_p * count).in_dll(library, "kLiteRtRuntimeBuiltin")
    ]


def test_every_symbol_resolves_and_the_table_has_the_same_order(build_dir):
    ours, theirs = build_dir / "libLiteRt.so", UPSTREAM / "libLiteRt.so"
    assert set(symbols(theirs)) <= set(symbols(ours))
    for our, their in zip(table_of(ours), table_of(theirs), strict=True):
        assert our & (their or {"LiteRtGetNumLayoutElements", "LiteRtIsSameLayout"})
