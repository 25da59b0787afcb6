"""The example of a custom operator, which has state and scratch memory, on an emulated board."""

import numpy as np
import pytest

from rig import Node, Tensor, firmware, serialize
from rig.c_api import REPOSITORY
from rig.firmware import M4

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
