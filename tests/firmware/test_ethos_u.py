"""Models from the real Vela, on a mock of Arm's driver that records its calls. No NPU runs."""

import struct
import sys
from typing import NamedTuple

import numpy as np
import pytest
from ai_edge_litert.schema_py_generated import ModelT

from firmware.test_start import build_start
from rig import Draw, Node, Quantization, Tensor, firmware, serialize
from rig.c_api import REPOSITORY
from rig.firmware import HARNESS, M55, output_of
from rig.library import run_file

DIGITS = REPOSITORY / "examples/digits/digits.tflite"
DRIVER = HARNESS / "ethos_u_driver.c"
U55 = "--accelerator-config ethos-u55-128"
# With memory of its own for the NPU, Vela plans a second scratch tensor.
U65 = (
    "--accelerator-config ethos-u65-256 --config Arm/vela.ini "
    "--system-config Ethos_U65_High_End --memory-mode Dedicated_Sram"
)
MODES = pytest.mark.parametrize("options", [[], ["--interpreter"]], ids=["compiled", "interpreter"])


class Piece(NamedTuple):
    address: int
    content: bytes


def vela(model, folder, configuration=U55):
    words = model, "--output-dir", folder, *configuration.split()
    output_of(sys.executable, "-m", "ethosu.vela", *words)
    return folder / f"{model.stem}_vela.tflite"


def recorded_calls(folder):
    calls = []
    with (folder / "driver.bin").open("rb") as file:
        while count := file.read(8):
            calls.append([])
            for _ in range(*struct.unpack("<Q", count)):
                address, size = struct.unpack("<QQ", file.read(16))
                calls[-1].append(Piece(address, file.read(size)))
    return calls


def assert_follows_the_plan(path, calls):
    """For one invoke. Every tensor of these models has one byte an element."""
    model = ModelT.InitFromPackedBuf(path.read_bytes(), 0)
    (graph,) = model.subgraphs
    (plan,) = (m.buffer for m in model.metadata if m.name == b"OfflineMemoryAllocation")
    offsets = model.buffers[plan].data.view("<i4")[3:].tolist()
    codes = [code.customCode for code in model.operatorCodes]
    nodes = [node for node in graph.operators if codes[node.opcodeIndex] == b"ethos-u"]
    arena = calls[0][2].address - offsets[nodes[0].inputs[2]]
    for node, call in zip(nodes, calls, strict=True):
        for index, piece in zip([*node.inputs, *node.outputs], call, strict=True):
            tensor = graph.tensors[index]
            constant = model.buffers[tensor.buffer].data
            assert len(piece.content) == np.prod(tensor.shape)
            assert piece.address % 16 == 0
            if constant is not None:
                assert piece.content == constant.tobytes()
            elif piece.content:
                assert piece.address == arena + offsets[index]


def counting(shape):
    """What the mock writes to an output."""
    return np.arange(1, 1 + np.prod(shape)).astype(np.int8).reshape(shape)


@MODES
@pytest.mark.parametrize("configuration", [U55, U65], ids=["u55", "u65"])
def test_the_driver_gets_what_vela_planned(tmp_path, configuration, options):
    model = vela(DIGITS, tmp_path, configuration)
    image = firmware.build(M55, model, tmp_path / "out", *options, sources=[DRIVER])
    feeds = [[Draw.seeded(seed).values("int8", (1, 16, 16, 1))] for seed in range(2)]
    runs = image.run(feeds)
    for (feed,), run, call in zip(feeds, runs, recorded_calls(tmp_path / "out"), strict=True):
        assert_follows_the_plan(model, [call])
        assert call[4].content == feed.tobytes()
        np.testing.assert_array_equal(run.outputs[0], counting((1, 10)))


@MODES
def test_a_node_on_the_cpu_between_two_on_the_npu(tmp_path, options):
    shape = 1, 3, 3, 5  # Not a multiple of 16 bytes.
    x, doubled, normal, y = (Tensor("int8", shape, Quantization(1 / 128)) for _ in range(4))
    on_cpu = Node("L2_NORMALIZATION", [doubled], [normal])
    nodes = [Node("ADD", [x, x], [doubled]), on_cpu, Node("MUL", [normal, doubled], [y])]
    (tmp_path / "mixed.tflite").write_bytes(serialize(nodes))
    model = vela(tmp_path / "mixed.tflite", tmp_path)
    image = firmware.build(M55, model, tmp_path / "out", *options, sources=[DRIVER])
    (run,) = image.run([[Draw.seeded().values("int8", shape)]])

    calls = recorded_calls(tmp_path / "out")
    assert_follows_the_plan(model, calls)
    ((expected,),) = run_file(serialize([on_cpu]), [[counting(shape)]])
    inputs = {piece.content for piece in calls[1][4:6]}
    assert inputs == {expected.tobytes(), counting(shape).tobytes()}
    np.testing.assert_array_equal(run.outputs[0], counting(shape))


def test_tflite_micros_resolver_in_an_arena_of_any_size(tmp_path):
    model, start = vela(DIGITS, tmp_path), build_start(tmp_path, DRIVER)
    for arena in 8192, 8200:
        start(model.read_bytes(), ["ETHOSU"], arena)
        assert_follows_the_plan(model, recorded_calls(tmp_path))


def test_without_a_driver_the_invoke_fails(tmp_path):
    image = firmware.build(M55, vela(DIGITS, tmp_path), tmp_path / "out")
    with pytest.raises(AssertionError, match="the invoke failed"):
        image.run([[np.zeros((1, 16, 16, 1), np.int8)]])
