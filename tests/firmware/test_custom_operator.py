"""Custom operators in firmware: the example, which has state and scratch, and a mock of Vela's."""

import struct

import numpy as np
import pytest

from rig import Graph, Model, Node, Tensor, firmware, serialize
from rig.c_api import REPOSITORY
from rig.firmware import HARNESS, M4

OPERATOR = REPOSITORY / "examples/custom_operator/moving_median.c"


def test_its_own_test_passes(tmp_path):
    test = OPERATOR.with_name("test_moving_median.c")
    image = firmware.build_program(M4, tmp_path, test, OPERATOR)
    image.start()
    assert not [name for name in image.symbols() if "malloc" in name or "printf" in name]


@pytest.mark.parametrize("options", [[], ["--interpreter"]], ids=["compiled", "interpreter"])
def test_between_builtins(tmp_path, options):
    x, negated, median, y = (Tensor("float32", (6,)) for _ in range(4))
    nodes = [
        Node("NEG", [x], [negated]),
        Node("MovingMedian", [negated], [median], window=5),
        Node("ADD", [median, x], [y]),
    ]
    model = tmp_path / "model.tflite"
    model.write_bytes(serialize(nodes))
    image = firmware.build(M4, model, tmp_path, *options, custom_operators=OPERATOR)

    rows = np.random.default_rng(0).normal(size=(9, 6)).astype(np.float32)
    windows = [np.sort(-rows[max(i - 4, 0) : i + 1], axis=0) for i in range(len(rows))]
    expected = [window[len(window) // 2] + row for window, row in zip(windows, rows, strict=True)]
    feeds = [[row] for row in rows]
    runs = image.run([*feeds, None, *feeds])
    np.testing.assert_array_equal([run.outputs[0] for run in runs], expected * 2)


@pytest.mark.parametrize("options", [[], ["--interpreter"]], ids=["compiled", "interpreter"])
def test_an_accelerator_finds_its_tensors_where_the_offline_plan_says(tmp_path, options):
    x, y = (Tensor("int8", (8,)) for _ in range(2))
    scratch = Tensor("int8", (64,))
    plan = struct.pack("<6i", 1, 1, 3, 16, 0, 40)  # For x, the scratch and y.
    graph = Graph([Node("ethos-u", [x, scratch], [y])], [x], [y])
    model = tmp_path / "model.tflite"
    model.write_bytes(serialize(Model(graph, metadata={"OfflineMemoryAllocation": plan})))
    mock = HARNESS / "accelerator.c"
    image = firmware.build(M4, model, tmp_path, *options, custom_operators=mock)
    values = np.arange(8, dtype=np.int8)
    np.testing.assert_array_equal(image.run([[values]])[0].outputs[0], values + 1)
