"""A limit on the size of files stands in for a disk that fills, which would need a mount."""

import re
import resource
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from rig import Node, Tensor

WRITERS = [
    "run m.tflite x.png -o out/tensors",
    "run m.tflite x.png --draw out/mask.png",
    "run m.tflite x.png x.png -o out/series",
    "run m.tflite x.png x.png --draw out/masks",
    "bench m.tflite --runs=10 --trace out/trace.json",
    "bench m.tflite --runs=1 --profiling_output_csv_file=out/layers.csv",
    "report m.tflite --runs=1 -o out/page.html",
    "compile m.tflite -o out",
    "compile m.tflite -o out --interpreter",
]
PRINTERS = [
    "--version",
    "info --help",
    "info m.tflite",
    "info m.tflite --json",
    "run m.tflite x.png",
    "run m.tflite x.png --json",
    "run m.tflite x.png x.png --csv",
    "bench m.tflite --runs=1",
    "report m.tflite --runs=1 -o page.html",
    "compare m.tflite",
    "compile m.tflite -o out",
]


@pytest.fixture(autouse=True)
def _files(save_model, tmp_path):
    """The first output fits in stdio's buffer, and the second, which is a mask, does not."""
    x = Tensor("float32", (1, 48, 48, 3))
    pool = {"filter_width": 48, "filter_height": 48, "stride_w": 1, "stride_h": 1}
    nodes = [
        Node("MAX_POOL_2D", [x], [x.like()], padding="VALID", **pool),
        Node("NEG", [x], [x.like()]),
    ]
    save_model(nodes, "m.tflite")
    noise = np.random.default_rng(0).integers(0, 256, (48, 48, 3), np.uint8)
    Image.fromarray(noise).save(tmp_path / "x.png")


def room_for(size):
    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


def contents():
    return {path: path.read_bytes() for path in Path("out").rglob("*") if path.is_file()}


@pytest.mark.parametrize("line", WRITERS)
def test_files_are_whole_or_as_they_were(midge, line):
    Path("out").mkdir()
    midge.text(*line.split())
    whole = contents()
    largest = max(map(len, whole.values()))
    # Times vary in length. Elsewhere even the last byte, which only closing writes, can be denied.
    most = largest * 3 // 4 if "--runs" in line else largest - 1

    # `compile` replaces only a file whose first line says that it wrote it.
    old = {path: content.split(b"\n")[0] + b"old" for path, content in whole.items()}
    for path, content in old.items():
        path.write_bytes(content)
    for size in 0, largest // 2, most:
        message = midge.error(*line.split(), preexec_fn=room_for(size))
        assert re.fullmatch(r"midge: cannot write out/\S+: File too large", message)
        assert contents() == old

    for path in whole:
        path.unlink()
    midge.error(*line.split(), preexec_fn=room_for(most))
    assert not contents()


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
@pytest.mark.parametrize("line", PRINTERS)
def test_standard_output_that_is_full(midge, line):
    with Path("/dev/full").open("w") as full:
        message = midge.error(*line.split(), stdout=full)
    assert message == "midge: cannot write to standard output: No space left on device"


def test_standard_output_that_fills_ends_the_run_and_keeps_its_cause(midge):
    words = "run", "m.tflite", "x.png", "absent.png", "x.png"
    with Path("log").open("w") as log:
        message = midge.error(*words, stdout=log, preexec_fn=room_for(100))
    assert message == "midge: cannot write to standard output: File too large"
