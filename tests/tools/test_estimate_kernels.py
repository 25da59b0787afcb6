"""That the judge of inner loops finds them, and can fail."""

import runpy
from pathlib import Path
from types import SimpleNamespace

import pytest

PATH = Path(__file__).parents[2] / "tools/estimate_kernels.py"
tool = SimpleNamespace(**runpy.run_path(str(PATH)))
MULTIPLY = "fmla v0.4s, v1.4s, v2.s[0]"


def numbered(*lines):
    return [tool.Instruction(4 * i, line) for i, line in enumerate(lines)]


def test_finds_the_innermost_loop():
    code = numbered("mov x0, x1", MULTIPLY, "b.ne 0x4", "str q0, [sp]", "b.ne 0x0")
    assert tool.inner_loop(code) == [MULTIPLY, "b.ne ."]


def test_refuses_code_without_one():
    with pytest.raises(ValueError, match="no loop"):
        tool.inner_loop(numbered(MULTIPLY, "b 0x8", "ret"))


@pytest.mark.parametrize(
    ("extra", "is_good"),
    [(["ldr q1, [x0]"], True), (["ldr q1, [x0]"] * 2, False), (["ldr q1, [sp]"], False)],
)
def test_fails_slow_loops_and_spills(monkeypatch, extra, is_good):
    monkeypatch.setitem(tool.judge.__globals__, "cycles", lambda loop, *_: len(loop))
    assert tool.judge([MULTIPLY] * 9 + extra, tool.AARCH64, "neoverse-n1")[1] == is_good
