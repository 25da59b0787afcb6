"""What worked with Midge 0.1.0 still works. 0.1.0/README.md describes the fixtures."""

import ctypes
import json
import os
import pickle
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from rig import Node, Tensor, serialize

REPOSITORY = Path(__file__).resolve().parents[2]
RELEASE = Path(__file__).resolve().parent / "0.1.0"
DIGITS = REPOSITORY / "examples/digits"
MODEL = DIGITS / "digits.tflite"
C_PROGRAMS = ["readme", "c_api", "plugin", "moving_median_test", "tflite_c_api"]

# An input of the digits model, and the output that 0.1.0 gave for it.
IMAGE = (np.arange(256) * 37 % 256 - 128).astype(np.int8).reshape(1, 16, 16, 1)
SCORES = [score / 256 for score in (10, 10, 52, 52, 41, 20, 26, 3, 26, 16)]


def run(*words, status=0, **options):
    done = subprocess.run(
        words, cwd=REPOSITORY, capture_output=True, text=True, timeout=120, check=False, **options
    )
    assert done.returncode == status, done.stderr
    return done


def printed(name):
    return (RELEASE / "printed" / f"{name}.txt").read_text()


# C ------------------------------------------------------------------------------------------------


@pytest.mark.parametrize("headers", ["current", "released"])
@pytest.mark.parametrize("name", C_PROGRAMS)
def test_a_c_program_prints_the_same(build_dir, name, headers):
    assert run(build_dir / f"tests/release/{name}_{headers}").stdout == printed(f"{name}.c")


def test_the_released_headers_are_really_used(build_dir):
    """The options have grown since, and the program reports their size."""
    released, current = (
        int(run(build_dir / f"tests/release/c_api_{headers}").stderr)
        for headers in ("released", "current")
    )
    assert released < current


@pytest.mark.parametrize(
    ("library", "headers", "pattern", "count"),
    [
        ("libmidge.so.0", "midge/*.h", r"^MIDGE_API [^(;]*\b(midge_\w+)\(", 35),
        ("libmidge.so.0", "midge/operators.def", r"^MIDGE_OPERATOR\((\w+)\)", 370),
        ("libtensorflowlite_c.so", "tensorflow/lite/c/c_api.h", r"\b(TfLite\w+)\(", 51),
    ],
    ids=["functions", "operator rows", "TensorFlow Lite's functions"],
)
def test_every_released_symbol_is_exported(build_dir, library, headers, pattern, count):
    text = "".join(path.read_text() for path in (RELEASE / "include").glob(headers))
    symbols = set(re.findall(pattern, text, re.MULTILINE))
    assert len(symbols) == count
    loaded = ctypes.CDLL(build_dir / library)
    assert not [symbol for symbol in symbols if not hasattr(loaded, symbol)]


# Python -------------------------------------------------------------------------------------------


@pytest.mark.parametrize(
    ("name", "flags"),
    [("readme.py", []), ("python_api.py", []), ("for_litert.py", ["-m", "midge"])],
)
def test_a_python_program_prints_the_same(build_dir, name, flags):
    environment = os.environ | {"PYTHONPATH": str(build_dir / "python")}
    done = run(sys.executable, *flags, RELEASE / "programs" / name, env=environment)
    assert done.stdout == printed(name)


def test_a_pickled_model_loads():
    model = pickle.loads((RELEASE / "digits.pickle").read_bytes())
    assert model(IMAGE).tolist() == [SCORES]


# The command --------------------------------------------------------------------------------------


@pytest.fixture
def midge(build_dir):
    return lambda *words: json.loads(run(build_dir / "midge", *words, "--json").stdout)


@pytest.fixture
def image(tmp_path):
    np.save(tmp_path / "image.npy", IMAGE)
    return tmp_path / "image.npy"


TENSOR = "name type shape scale zero_point"


def assert_keys(found, keys):
    assert set(keys.split()) <= set(found)


def test_run_on_a_photo(midge):
    result = midge("run", MODEL, DIGITS / "three.png", "--labels", DIGITS / "labels.txt", "--top=1")
    assert_keys(result, "model inputs outputs")
    assert_keys(result["inputs"][0], f"{TENSOR} file image")
    assert_keys(result["inputs"][0]["image"], "width height mean std normalization")
    assert_keys(result["outputs"][0], f"{TENSOR} top labels")
    (best,) = result["outputs"][0]["top"]
    assert best.items() >= {"row": 0, "index": 3, "label": "three", "score": 255 / 256}.items()


def test_run_on_a_tensor(midge, image, tmp_path):
    options = "--threads 2 --backends cpu,reference --instruction-set portable --small-weights"
    result = midge("run", MODEL, image, *options.split(), "--max-memory", "16M", "--values")
    assert result["outputs"][0]["values"] == SCORES
    midge("run", MODEL, image, "-o", tmp_path / "out")
    saved = np.load(tmp_path / "out/0_probabilities.npy")
    assert saved.tolist() == [[score * 256 - 128 for score in SCORES]]


def test_run_as_csv(build_dir, image):
    lines = run(build_dir / "midge", "run", MODEL, image, "--csv").stdout.splitlines()
    assert lines[0] == "file,start,end,output,row,index,label,score,left,top,right,bottom"
    assert [float(line.split(",")[7]) for line in lines[1:]] == SCORES


def test_run_with_a_custom_operator_built_then(midge, build_dir, tmp_path):
    node = Node("MovingMedian", [Tensor("float32", (2,))], [Tensor("float32", (2,))], window=3)
    (tmp_path / "median.tflite").write_bytes(serialize(node))
    np.save(tmp_path / "x.npy", np.float32([1, 2]))
    own = f"--custom-operators={build_dir}/tests/release/libreleased_operators.so"
    result = midge("run", tmp_path / "median.tflite", tmp_path / "x.npy", own)
    assert result["outputs"][0]["values"] == [1, 2]


def test_info(midge):
    result = midge("info", MODEL, "--target", "cortex-m4")
    assert_keys(result, "model file_bytes inputs outputs signatures target")
    assert_keys(result["inputs"][0], f"{TENSOR} shape_signature")
    assert_keys(result["operators"][0], "name code custom backend count")
    assert_keys(result["heap_bytes"], "activations constants bookkeeping total")
    assert_keys(result["buffer_bytes"], "keeping_inputs overwriting_inputs")
    for key in "ram_bytes", "weight_bytes":
        assert_keys(result[key], "compiled interpreter")
    counts = {operator["name"]: operator["count"] for operator in result["operators"]}
    assert counts == {"CONV_2D": 2, "FULLY_CONNECTED": 1, "SOFTMAX": 1}


@pytest.mark.parametrize(
    "words",
    [
        [MODEL, "--threads", "2", "--runs", "3", "--warmup", "1"],
        [f"--graph={MODEL}", "--num_threads=2", "--num_runs=3", "--warmup_runs=1"],
    ],
    ids=["own flags", "benchmark_model's flags"],
)
def test_bench(midge, words):
    result = midge("bench", *words)
    assert_keys(result, "model inputs load_ms peak_memory_mib first_run_ms")
    assert_keys(result["latency_ms"], "min median mean p90 max")
    assert_keys(result["layers"][0], "node operator shape backend kernel ms share macs")
    assert (result["threads"], result["runs"]) == (2, 3)
    assert [layer["node"] for layer in result["layers"]] == [0, 1, 2, 3]


def test_compare(midge):
    result = midge("compare", MODEL, "--backends", "mcu", "--against-backends", "cpu")
    assert_keys(result, "model against inputs outputs unpaired")
    keys = "node operator against differing largest steps relative past_tolerance"
    assert_keys(result["layers"][0], f"{TENSOR} {keys}")
    assert result["first"] is None


def test_report(build_dir, tmp_path):
    run(build_dir / "midge", "report", MODEL, "--runs", "1", "-o", tmp_path / "report.html")
    assert "FULLY_CONNECTED" in (tmp_path / "report.html").read_text()


@pytest.mark.parametrize("flags", [[], ["--interpreter"]], ids=["compiled", "interpreter"])
def test_compile(midge, tmp_path, flags):
    options = "--target cortex-m4 --name digits --max-ram 64K"
    result = midge("compile", MODEL, *options.split(), *flags, "-o", tmp_path)
    assert_keys(result, "model target mode ram_bytes weight_bytes")
    assert {"digits.h", "digits.c"} <= set(result["files"])
    assert sorted(result["files"]) == sorted(path.name for path in tmp_path.iterdir())


@pytest.mark.parametrize(("words", "status"), [(["info", "missing.tflite"], 1), (["info"], 2)])
def test_exit_statuses(build_dir, words, status):
    done = run(build_dir / "midge", *words, status=status)
    assert len(done.stderr.splitlines()) == 1
