"""Real packages give the same results under `python -m midge` as on their own runtimes."""

import json
import os
import subprocess
from pathlib import Path

import flatbuffers
import numpy as np
import pytest
from ai_edge_litert import schema_py_generated as schema


@pytest.fixture
def both(build_dir, tmp_path):
    """Runs a program of this folder on Midge and then without it, and returns what each found."""

    def run(environment, program, *arguments):
        python = build_dir / "clients" / environment / "bin/python"
        result = tmp_path / "result.json"
        for options in ["-m", "midge"], []:
            done = subprocess.run(
                [python, *options, Path(__file__).with_name(program), *arguments, result],
                env=os.environ | {"PYTHONPATH": str(build_dir / "python")},
                cwd=tmp_path,
                capture_output=True,
                text=True,
                check=False,
            )
            assert done.returncode == 0, done.stderr
            assert "midge: " not in done.stderr
            found = json.loads(result.read_text())
            assert found["runtime"].startswith("midge.") == bool(options)
            yield found

    return run


def assert_close(ours, theirs, tolerance):
    """Within this fraction of the largest value."""
    np.testing.assert_allclose(ours, theirs, rtol=0, atol=tolerance * np.abs(theirs).max())


def modernized(file):
    """The quantiser needs a signature and the newer field for operators' codes."""
    model = schema.ModelT.InitFromPackedBuf(file, 0)
    graph = model.subgraphs[0]
    inputs, outputs = (
        [schema.TensorMapT(graph.tensors[index].name, int(index)) for index in side]
        for side in (graph.inputs, graph.outputs)
    )
    model.signatureDefs = model.signatureDefs or [schema.SignatureDefT(inputs, outputs, "main")]
    for code in model.operatorCodes:
        code.builtinCode = max(code.builtinCode, code.deprecatedBuiltinCode)
    builder = flatbuffers.Builder()
    builder.Finish(model.Pack(builder), b"TFL3")
    return builder.Output()


@pytest.mark.parametrize(
    "name",
    [
        "mlperf_ad_f32",
        "mlperf_ic_resnet_f32",
        "mlperf_vww_f32",
        "mobilenet_v1_025_224_f32",
        "aeq_toy_transformer_kv_cache",
    ],
)
def test_the_ai_edge_quantizer(both, corpus, tmp_path, name):
    file = modernized((corpus / f"models/{name}.tflite").read_bytes())
    (tmp_path / "model.tflite").write_bytes(file)
    ours, theirs = both("current", "quantize.py", "model.tflite")
    assert len(theirs["ranges"]) > 10
    assert ours["ranges"].keys() == theirs["ranges"].keys()
    for tensor, extremes in theirs["ranges"].items():
        assert_close(ours["ranges"][tensor], extremes, 1e-4)
    assert ours["errors"].keys() == theirs["errors"].keys()
    ratios = [ours["errors"][name] / error for name, error in theirs["errors"].items() if error]
    assert np.median(ratios) == pytest.approx(1, abs=0.05)


def test_birdnetlib(both, corpus):
    ours, theirs = both("birdnet", "birdnet.py", corpus / "inputs/vocadito_10.wav")
    assert np.shape(theirs["embeddings"])[1] == 1024
    assert_close(ours["embeddings"], theirs["embeddings"], 1e-4)
    assert ours["species"] == theirs["species"] != []
    assert ours["scores"] == pytest.approx(theirs["scores"], abs=1e-4)
    assert ours["scores"]


def test_tensorflow(both):
    ours, theirs = both("current", "with_tensorflow.py")
    assert ours["outputs"].pop("int8") == theirs["outputs"].pop("int8")
    assert ours["outputs"].keys() == theirs["outputs"].keys()
    for scores in ours["outputs"].values():
        assert_close(scores, ours["keras"], 1e-5)
    assert ours["layers"] == pytest.approx(theirs["layers"], rel=0.05, abs=1e-6)
    assert ours["layers"]
