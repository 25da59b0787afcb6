import re
import wave
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from rig import Node, Tensor, constant

COMMANDS = [
    "run MODEL x.npy",
    "info MODEL",
    "bench MODEL --runs 1",
    "report MODEL --runs 1 -o out",
    "report MODEL --target cortex-m4 -o out",
    "compare MODEL",
    "compile MODEL -o out",
    "compile MODEL -o out --interpreter",
]


@pytest.mark.parametrize("line", COMMANDS)
def test_every_command_keeps_to_it(midge, save_model, save_array, line):
    x, y = Tensor("int8", (1,)), Tensor("int8")
    model = save_model(Node("TILE", [x, constant([100_000])], [y]))
    save_array([1], "i1")
    words = line.replace("MODEL", model.name).split()

    refusal = midge.start(*words, "--max-memory", "64K")
    assert refusal.returncode == 1
    assert re.fullmatch(r"midge: .* at least \d+ bytes.* max_memory is 65536\n", refusal.stderr)
    assert not Path("out").exists()
    midge.text(*words, "--max-memory", "1M")


def test_info_does_not_call_impossible_what_it_could_not_measure(midge, save_model):
    """The heap has room for the packed weights, but a trial buffer is twice their size."""
    x, weights = Tensor("float32", (1, 512)), constant(np.ones((512, 512)), "float32")
    model = save_model(Node("FULLY_CONNECTED", [x, weights, None], [x.like()]))
    assert "not measured: the model needs" in midge.text("info", model, "--max-memory=1500K")


def test_it_may_be_past_32_bits(midge, digits):
    assert midge.json("info", digits / "digits.tflite", "--max-memory=8GiB")["heap_bytes"]


@pytest.mark.parametrize(
    ("name", "shape"), [("x.png", (1, 9000, 9000, 3)), ("x.wav", (1, 400_000_000))]
)
def test_no_file_is_stretched_past_it(midge, identity, name, shape):
    Image.new("RGB", (2, 2)).save("x.png")
    with wave.open("x.wav", "wb") as sound:
        sound.setparams((1, 2, 16000, 0, "NONE", ""))
        sound.writeframes(bytes(4))
    message = midge.error("run", identity("float32", shape), name, "--max-memory=1M")
    assert message.endswith(f"bytes as {list(shape)}, and --max-memory is 1048576")
