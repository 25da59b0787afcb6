"""TensorFlow Lite's C++ API. The checks are in client.cc, and the models that they need here."""

import re
import subprocess
from pathlib import Path

from rig import Graph, Model, Node, Tensor, constant, serialize, stateful

SOURCE = Path(__file__).with_name("client.cc")
HEADERS = Path(__file__).resolve().parents[3] / "compat/include"


def rows(name=""):
    return Tensor("float32", (1, 2), shape_signature=(-1, 2), name=name)


def nameless():
    """The writer would replace an empty name, but C reads this one as empty too."""
    return Tensor("float32", (1,), name="\0")


def negated_square():
    x, square = rows("x"), rows("square\x1b[2J")
    product = Node("MUL", [x, x], [square], fused_activation_function="NONE")
    metadata = {"min_runtime_version": b"2.3.0".ljust(16, b"\0"), "note": b"kept"}
    return Model(Graph([product, Node("NEG", [square], [rows("y")])]), metadata=metadata)


def endless_loop():
    x, asked, given = rows(), rows(), rows()
    condition = Graph([], [asked], [constant(True, "bool")])
    body = Graph([Node("NEG", [given], [rows()])])
    return Node("WHILE", [x], [rows()], cond_subgraph_index=condition, body_subgraph_index=body)


def custom_operators():
    x, table = Tensor("float32", (2, 1)), Tensor("float32", (1, 1))
    return [
        Node("Outer", [x, constant([1, -1, 10], "float32")], [table]),
        Node("Spell", [table], [Tensor("string", (1,))]),
    ]


def signatures():
    def graph(operator, key):
        return Graph([Node(operator, [rows("z"), rows("a")], [rows("result")])], signature=key)

    return Model(graph("SUB", "minus"), graph("DIV", "over"))


MODELS = {
    "state": stateful.running_sum(),
    "cancelling": endless_loop(),
    "custom_operators": custom_operators(),
    "strings": Node("GATHER", [Tensor("string", (2,)), constant([1, 0])], [Tensor("string", (2,))]),
    "signatures": signatures(),
    "no_signatures": Node("NEG", [nameless()], [nameless()]),
}


def test_every_case(build_dir, corpus, tmp_path):
    """One test runs them all, so that only one of pytest's workers compiles the program."""
    warnings = ["-Wall", "-Wextra", "-Wpedantic", "-Wconversion", "-Wshadow", "-Werror"]
    options = [*warnings, "-std=c++11", "-fsanitize=address", "-pthread", f"-I{HEADERS}"]
    library = [f"-L{build_dir}", f"-Wl,-rpath,{build_dir}", "-ltensorflowlite_c"]
    subprocess.run(["c++", *options, SOURCE, *library, "-o", tmp_path / "client"], check=True)

    printed = {}
    for case in re.findall(r"CASE\((\w+)\),", SOURCE.read_text()):
        model = tmp_path / "model.tflite"
        model.write_bytes(serialize(MODELS.get(case) or negated_square()))
        if case == "threads":
            model = corpus / "models/mlperf_vww_int8.tflite"
        delegate = build_dir / "tests/compat/libsmall_delegate.so"
        done = subprocess.run(
            ["./client", case, model, delegate],
            cwd=tmp_path,
            capture_output=True,
            text=True,
            check=False,
        )
        assert done.returncode == 0, f"{case}: {done.stderr}"
        printed[case] = done.stdout

    assert re.search(r"square\?\[2J +FLOAT32 +readable +8 bytes \[1, 2\]", printed["inner_tensors"])
    assert re.search(r"Node +1 NEG \[\d\] -> \[\d\]", printed["inner_tensors"])
