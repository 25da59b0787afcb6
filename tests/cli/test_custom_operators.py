import shutil
from pathlib import Path

import pytest

from rig import Node, Tensor


@pytest.fixture
def library(midge, build_dir):
    """By a bare name, in the folder where the command runs."""
    return Path(shutil.copy(build_dir / "examples/libmoving_median.so", "own.so"))


@pytest.fixture
def median(save_model):
    def save(window):
        x, y = Tensor("float32", (2,)), Tensor("float32", (2,))
        return save_model(Node("MovingMedian", [x], [y], window=window))

    return save


def test_every_command_takes_them(midge, library, median, save_array):
    model, x, own = median(3), save_array([1, 2], "f4"), f"--custom-operators={library}"
    assert "MovingMedian" in midge.error("run", model, x)
    assert midge.json("run", model, x, own)["outputs"][0]["values"] == [1, 2]
    assert midge.json("info", model, own, "--target=cortex-m4")["ram_bytes"]["compiled"] >= 44
    report = midge.json("bench", model, own, "--runs=1")
    assert len(report["layers"]) == 1
    assert [row["reference"] for row in report["operators"]] == [False]
    assert midge.json("compare", model, own)["first"] is None
    for target in [], ["--target=cortex-m4"]:
        midge.text("report", model, own, *target, "-o", "r.html")
        assert "MovingMedian" in Path("r.html").read_text()


def test_faults_are_named(midge, library, median, build_dir):
    words = "compile", median(0), "-o", "out", "--custom-operators"
    assert "needs a window from 1 to 255" in midge.error(*words, library)
    assert "absent.so" in midge.error(*words, "absent.so")
    other = build_dir / "tests/compat/libsmall_delegate.so"
    assert "does not define midge_custom_operators" in midge.error(*words, other)
    assert not Path("out").exists()
