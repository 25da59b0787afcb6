"""Every kind of input from standard input and from named pipes."""

import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
import soundfile
from PIL import Image

from rig import Node, Tensor, constant

PIXELS = np.random.default_rng(0).integers(0, 256, (1, 160, 160, 3), np.uint8)
SAMPLES = np.random.default_rng(0).integers(-30000, 30000, 50000, np.int16)
WRITERS = {
    "x.png": (PIXELS, lambda name: Image.fromarray(PIXELS[0]).save(name)),
    "x.tif": (PIXELS, lambda name: Image.fromarray(PIXELS[0]).save(name)),
    "x.npy": (PIXELS, lambda name: np.save(name, PIXELS)),
    "x.npz": (PIXELS, lambda name: np.savez(name, x=PIXELS)),
    "x.dat": (PIXELS, PIXELS.tofile),
    "x.wav": (SAMPLES, lambda name: soundfile.write(name, SAMPLES, 16000)),
    "x.flac": (SAMPLES, lambda name: soundfile.write(name, SAMPLES, 16000)),
}


@pytest.fixture(params=["-", "/dev/stdin", "named"])
def piped(request, midge):
    """Runs the command on a pipe that `cat` fills from a file."""

    def run(name, *words):
        if request.param == "named":
            os.mkfifo("named")
        script = 'exec cat "$0"' + " > named" * (request.param == "named")
        with subprocess.Popen(["sh", "-c", script, name], stdout=subprocess.PIPE) as writer:
            try:
                return midge.text(*words, request.param, stdin=writer.stdout)
            finally:
                writer.kill()

    return run


@pytest.mark.parametrize("name", WRITERS)
def test_every_kind(piped, identity, name):
    values, write = WRITERS[name]
    write(name)
    piped(name, "run", identity(values.dtype.name, values.shape), "-o", "out")
    np.testing.assert_array_equal(np.load("out/0_y.npy"), values)


def test_one_npz_for_two_inputs(piped, save_model):
    a, b, total = (Tensor("float32", (1,)) for _ in range(3))
    np.savez("x.npz", np.float32([1]), np.float32([2]))
    line = piped("x.npz", "run", save_model(Node("ADD", [a, b], [total])), "--json")
    assert json.loads(line)["outputs"][0]["values"] == [3]


@pytest.mark.parametrize(("name", "shape"), [("x.png", PIXELS.shape), ("x.wav", (1000,))])
def test_compare_reads_it_for_each_side(piped, identity, name, shape):
    WRITERS[name][1](name)
    assert json.loads(piped(name, "compare", identity("float32", shape), "--json"))["first"] is None


def endless_wav_header():
    soundfile.write("x.wav", SAMPLES[:0], 16000)
    return Path("x.wav").read_bytes()[:-4] + b"\xff" * 4


def test_a_live_wav_gives_results_as_it_arrives(midge, identity):
    words = "run", identity("int16", (1000,)), "-", "--json", "--rate", "16000"
    with subprocess.Popen(
        ["timeout", "60", midge.program, *words], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as process:
        process.stdin.write(endless_wav_header() + SAMPLES[:1].tobytes())
        for start in range(0, 5000, 1000):
            process.stdin.write(SAMPLES[start + 1 : start + 1001].tobytes())
            process.stdin.flush()
            values = json.loads(process.stdout.readline())["outputs"][0]["values"]
            assert values == SAMPLES[start : start + 1000].tolist()
        process.communicate()
    assert process.returncode == 0


@pytest.mark.skipif(not Path("/proc/self/status").exists(), reason="needs /proc")
def test_memory_does_not_grow_with_a_piped_wav(midge, save_model):
    x, first = Tensor("int16", (1 << 19,)), Tensor("int16", (1,))
    model = save_model(Node("GATHER", [x, constant(np.int32([0]))], [first]))
    with subprocess.Popen(
        [midge.program, "run", model, "-"], stdin=subprocess.PIPE, stdout=subprocess.DEVNULL
    ) as process:
        process.stdin.write(endless_wav_header())
        peaks = []
        for mebibytes in 4, 24:
            process.stdin.write(bytes(mebibytes << 20))
            status = Path(f"/proc/{process.pid}/status").read_text()
            peaks.append(int(status.split("VmRSS:")[1].split()[0]))
    assert process.returncode == 0
    assert peaks[1] - peaks[0] < 8 << 10


def test_an_endless_pipe_of_other_data_is_refused(midge, identity):
    with subprocess.Popen(["yes"], stdout=subprocess.PIPE) as writer:
        message = midge.error("run", identity("float32", (4,)), "-", stdin=writer.stdout)
    assert "as raw data it is longer than the 16 " in message


def test_refusals(midge, identity):
    model = identity("int16", (100,))
    assert "-: the file is empty" in midge.error("run", model, "-", input="")
    assert "neither a file nor a pipe" in midge.error("run", model, "/dev/zero")
    WRITERS["x.wav"][1]("x.wav")
    with Path("x.wav").open("rb") as stream:
        result = midge.start("run", model, "-", "-", stdin=stream)
    assert result.returncode == 1
    assert "can be read only once" in result.stderr


def test_a_named_pipe_in_a_folder_is_passed_over(midge, identity, save_array):
    Path("all").mkdir()
    os.mkfifo("all/pipe")
    save_array([1], "float32", "all/x.npy")
    assert len(midge.json_lines("run", identity("float32", (1,)), "all")) == 1
