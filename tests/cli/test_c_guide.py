"""Compiles the examples of docs/c-guide.md, and calls them on toy models."""

import os
import re
import subprocess
from pathlib import Path

from rig import Graph, Model, Node, Tensor, serialize, stateful
from rig.c_api import REPOSITORY
from rig.control import Block


def negation():
    x = Tensor("float32", (1, 2), shape_signature=(-1, 2))
    doubled, y = x.like(), x.like()
    return [Node("ADD", [x, x], [doubled]), Node("SUB", [x, doubled], [y])]


def put_and_get():
    x, put, get = Tensor("float32", (1, 2), name="x"), Block(), Block()
    put.assign("kept", x)
    value = get.read("kept", x)
    return Model(put.graph([x], [], signature="put"), get.graph([], [value], signature="get"))


def writing(signature, count):
    rows, at = Tensor("float32", (count,), name="rows"), Tensor("int32", (1,), name="at")
    cache, updated = (Tensor("float32", (4,), name=name) for name in ("cache", "updated"))
    node = Node("DYNAMIC_UPDATE_SLICE", [cache, rows, at], [updated])
    return Graph([node], [rows, at, cache], [updated], signature=signature)


def test_the_examples_work(build_dir, tmp_path):
    for name, model in {
        "negation": negation(),
        "sum": stateful.running_sum(),
        "variable": put_and_get(),
        "cache": Model(writing("prefill", 2), writing("decode", 1)),
    }.items():
        (tmp_path / f"{name}.tflite").write_bytes(serialize(model))
    guide = (REPOSITORY / "docs/c-guide.md").read_text()
    examples = re.findall(r"^```c\n(.*?)^```", guide, re.MULTILINE | re.DOTALL)
    (tmp_path / "examples.h").write_text("\n".join(examples))

    # The library may need a sanitizer's runtime, which the program then inherits from this process.
    flags = ["-std=c11", "-Wall", "-Wextra", "-Werror", "-pthread", "-Wl,--allow-shlib-undefined"]
    paths = [
        f"-I{tmp_path}",
        f"-I{REPOSITORY}/include",
        f"-L{build_dir}",
        f"-Wl,-rpath,{build_dir}",
    ]
    source, program = Path(__file__).with_name("c_guide.c.in"), tmp_path / "guide"
    plain = {name: value for name, value in os.environ.items() if name != "LD_PRELOAD"}
    command = ["cc", *flags, *paths, "-xc", source, "-lmidge", "-o", program]
    subprocess.run(command, env=plain, check=True)
    assert subprocess.check_output([program], cwd=tmp_path, text=True).splitlines() == [
        "resizing: -1 -2 -3 -4 -5 -6",
        "inner: 2 4 6 8 10 12",
        "inner: there is no tensor 9",
        "state: 10 11 12",
        "state: 1 3 6",
        "signatures: 1 2",
        "threads: -1 -3",
        "rows: -1 -2 -3 -4 -5 -6",
        "cache: 1 2 3 0",
    ]
