"""Programs written for TFLite Micro, built against the headers that stand in for its own."""

import re
import subprocess

import numpy as np

from rig import firmware, serialize
from rig.c_api import BUILD, REPOSITORY
from rig.firmware import DESKTOP, HARNESS, M4, output_of
from rig.library import run_file
from rig.stateful import counter

FACADE = REPOSITORY / "compat/include"
ROWS = set(
    re.findall(r"\((midge_op_\w+)\)", (REPOSITORY / "include/midge/operators.def").read_text())
)


def registrations():
    text = (FACADE / "tensorflow/lite/micro/kernels/micro_ops.def").read_text()
    entries = re.findall(r"^MIDGE_MICRO_OPERATOR\((\w+),\s+(\w+),([^)]+)", text, re.MULTILINE)
    return {method: (name, set(re.findall(r"\w+", rows))) for method, name, rows in entries}


def test_each_method_has_its_operators_rows():
    assert len(registrations()) > 100
    for name, rows in registrations().values():
        own = re.compile(rf"midge_op_{name.lower()}(_(mcu|any|f32|hybrid|q\d+))?")
        shared = {"midge_op_requantize"} if name in ("MAXIMUM", "MINIMUM") else set()
        assert rows == set(filter(own.fullmatch, ROWS)) | shared


def test_wake_word_on_a_cortex_m4(corpus, tmp_path):
    model, source = corpus / "models/mww_v2_okay_nabu.tflite", HARNESS / "wake_word.cc"
    features = np.fromfile(corpus / "inputs/okay_nabu_features_int8.bin", np.int8)
    features = features[: features.size // 120 * 120].reshape(-1, 1, 3, 40)
    features.tofile(tmp_path / "features.bin")
    image = firmware.build_on_facade(M4, source, model, tmp_path)
    image.start()

    desktop = [
        outputs[0].item() for outputs in run_file(model.read_bytes(), [[f] for f in features])
    ]
    assert list((tmp_path / "outputs.bin").read_bytes()) == desktop * 2
    assert max(desktop) > 250

    symbols = image.symbols()
    added = re.findall(r"resolver\.Add(\w+)\(\)", source.read_text())
    expected = {row for method in added for row in registrations()[method][1]}
    expected |= {"midge_op_fully_connected_mcu", "midge_op_fully_connected_q8"}
    assert ROWS.intersection(symbols) == expected
    assert not [s for s in symbols if re.search("malloc|printf|sbrk|__cxa|softmax|lstm|pool", s)]


def test_edges_with_the_library(tmp_path):
    program = tmp_path / "checks"
    output_of(
        *firmware.cxx_compiler(DESKTOP),
        f"-I{FACADE}",
        f"-I{REPOSITORY / 'include'}",
        HARNESS / "micro_checks.cc",
        f"-L{BUILD}",
        f"-Wl,-rpath,{BUILD}",
        "-lmidge",
        "-o",
        program,
    )
    digits = REPOSITORY / "examples/digits/digits.tflite"
    (tmp_path / "counter.tflite").write_bytes(serialize(counter()))
    command = program, digits, tmp_path / "counter.tflite"
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    for used in map(int, done.stdout.split()):
        assert re.search(
            f"the arena has {used - 1} bytes, and needs (at least )?{used}\n", done.stderr
        )
    assert re.search("CONV_2D.*SOFTMAX", done.stderr)
    assert "not a .tflite model" in done.stderr
