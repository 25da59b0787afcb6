import pytest

from rig import Graph, Model, Node, Tensor
from rig.writer import pack, to_schema


@pytest.fixture
def model(tmp_path):
    """Its second signature lists the inputs of a - b in reverse, under other names."""
    x, y, a, b, c = (Tensor("float32", (2,), name=name) for name in "xyabc")
    table = to_schema(
        Model(
            Graph([Node("RELU", [x], [y])], signature="clip\x1b"),
            Graph([Node("SUB", [a, b], [c])], signature="subtract"),
        )
    )
    ports = table.signatureDefs[1]
    ports.inputs.reverse()
    ports.inputs[0].name, ports.inputs[1].name, ports.outputs[0].name = "right", "left", "rest"
    (tmp_path / "model.tflite").write_bytes(pack(table))
    return "model.tflite"


def names(tensors):
    return [tensor["name"] for tensor in tensors]


def test_info_lists_signatures(midge, model, identity):
    report = midge.json("info", model)
    assert names(report["inputs"]) == ["x"]
    assert report["signatures"] == [
        {"key": "clip\x1b", "inputs": ["x"], "outputs": ["y"]},
        {"key": "subtract", "inputs": ["right", "left"], "outputs": ["rest"]},
    ]
    listed = "\nsignatures\n  clip?(x) -> (y)\n  subtract(right, left) -> (rest)\n"
    assert listed in midge.text("info", model)
    assert "signatures" not in midge.text("info", identity("float32", (1,))).split()


def test_info_describes_a_signature(midge, model):
    report = midge.json("info", model, "--signature", "subtract", "--backends", "reference")
    assert names(report["inputs"] + report["outputs"]) == ["right", "left", "rest"]
    backends = {row["name"]: row["backend"] for row in report["operators"]}
    assert backends == {"RELU": None, "SUB": "reference"}


def test_run_takes_inputs_in_the_order_of_the_signature(midge, model, save_array):
    right, left = save_array([1], "f4", "right.npy"), save_array([5, 6, 7], "f4", "left.npy")
    report = midge.json("run", model, right, left, "--signature", "subtract")
    assert names(report["inputs"] + report["outputs"]) == ["right", "left", "rest"]
    assert report["outputs"][0]["values"] == [4, 5, 6]


def test_bench_profiles_a_signature(midge, model):
    report = midge.json("bench", model, "--signature", "subtract", "--runs", "1")
    assert [layer["operator"] for layer in report["layers"]] == ["SUB"]


@pytest.mark.parametrize("command", ["run", "info", "bench"])
def test_a_wrong_key_gets_the_choices(midge, model, command):
    message = midge.error(command, model, "--signature", "add", status=2)
    assert message == 'midge: there is no signature "add": choose from clip?, subtract'


def test_bench_lists_signatures_as_benchmark_model_does(midge, model):
    listed = "\nsignatures\n  clip?(x) -> (y)\n  subtract(right, left) -> (rest)\n"
    assert midge.text("bench", f"--graph={model}", "--list_signatures=true") == listed
