import json
import struct
from pathlib import Path

import pytest

from rig import Node, Tensor


@pytest.fixture
def plugin(build_dir):
    return build_dir / "tests/compat/libsmall_delegate.so"


@pytest.fixture
def files(save_model, save_array):
    """A model of which the plug-in takes the first node, and an input."""
    x, double, y = (Tensor("float32", (2,)) for _ in range(3))
    model = save_model([Node("ADD", [x, x], [double]), Node("NEG", [double], [y])])
    return model, save_array([1, 2], "f4")


def test_every_command_takes_a_delegate(midge, plugin, files):
    words = "--delegate", plugin, "--delegate-option", "a=b=c", "--delegate-option=d="
    assert midge.json("run", *files, *words)["outputs"][0]["values"] == [-2, -4]
    add, neg = midge.json("info", files[0], *words)["operators"]
    assert add["backend"] not in {"cpu", "reference", neg["backend"]}
    layers = midge.json("bench", *files, *words, "--runs=1")["layers"]
    assert [layer["backend"] for layer in layers] == [add["backend"], neg["backend"]]
    midge.text("report", *files, *words, "--runs=1", "-o", "r.html")
    assert f"<td>{layers[0]['kernel']}<" in Path("r.html").read_text()
    report = midge.json("compare", *files, *words)
    assert ([row["node"] for row in report["layers"]], report["first"]) == ([0, 1], None)


@pytest.mark.parametrize("stage", ["create", "claim", "Prepare", "init", "prepare", "invoke"])
def test_a_delegate_that_declines_or_fails_leaves_the_cpu(midge, plugin, files, stage):
    words = *files, "--json", "--delegate", plugin, "--delegate-option", f"fail={stage}"
    result = midge.start("run", *words)
    assert json.loads(result.stdout)["outputs"][0]["values"] == [-2, -4]
    assert (result.returncode, len(result.stderr.splitlines())) == (0, 1)
    compared = midge.start("compare", *words)
    assert (compared.returncode, compared.stdout) == (1, "")
    assert compared.stderr.startswith(result.stderr)
    assert "nothing to compare" in compared.stderr
    layers = json.loads(midge.start("bench", *words, "--runs=1").stdout)["layers"]
    assert {layer["backend"] for layer in layers} <= {"cpu", "reference"}


def test_the_flags_of_benchmark_model(midge, plugin, files):
    words = "bench", f"--graph={files[0]}", "--num_runs=1", f"--external_delegate_path={plugin}"
    assert midge.json(*words)["layers"][0]["backend"] != "cpu"
    result = midge.start(*words, "--external_delegate_options=fail:claim;other:1")
    assert "has claimed no node" in result.stderr
    assert "does not run node 1, NEG" in midge.error(*words, "--require_full_delegation=true")


def test_refusals(midge, plugin, files):
    assert "absent.so" in midge.error("run", *files, "--delegate", "./absent.so")
    assert "need --delegate" in midge.error("run", *files, "--delegate-option=a=b", status=2)
    words = "info", files[0], "--delegate", plugin
    assert "KEY=VALUE" in midge.error(*words, "--delegate-option=a", status=2)
    assert "no delegates" in midge.error(*words, "--target=cortex-m4", status=2)


def settings(delegate):
    """A TFLiteSettings FlatBuffer with only its first field."""
    return struct.pack("<I4H2i", 12, 6, 8, 4, 0, 8, delegate)


@pytest.mark.parametrize("content", [None, settings(1)])
def test_a_stable_delegate(midge, build_dir, files, content):
    words = ["--delegate", build_dir / "tests/compat/libstable_delegate.so"]
    if content:
        Path("settings.bin").write_bytes(content)
        words += ["--delegate-option", "settings=settings.bin"]
    assert midge.json("run", *files, *words)["outputs"][0]["values"] == [-2, -4]
    assert "stable" in midge.json("info", files[0], *words)["operators"][0]["backend"]


@pytest.mark.parametrize(
    ("library", "option", "content", "message"),
    [
        ("stable", "settings=given", settings(2), "has made no delegate"),
        ("stable", "settings=given", b'{"delegate": 1}', "given is not a FlatBuffer"),
        ("stable", "settings=given", b"", "given is not a FlatBuffer"),
        ("stable", "settings=absent", b"", "absent"),
        ("stable", "threads=2", b"", 'no option "threads"'),
        ("unlinked", "settings=given", settings(0), "undefined symbol: TfLite"),
    ],
)
def test_a_stable_delegate_that_cannot_be_made(
    midge, build_dir, files, library, option, content, message
):
    Path("given").write_bytes(content)
    path = build_dir / f"tests/compat/lib{library}_delegate.so"
    result = midge.start("run", *files, "--delegate", path, "--delegate-option", option)
    assert message in result.stderr
