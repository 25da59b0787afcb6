import csv
import json
import re
from pathlib import Path

import numpy as np
import pytest

from rig import Node, Tensor, constant


def test_info(midge, digits):
    model = digits / "digits.tflite"
    report = midge.json("info", model, "--backends", "reference", "--threads", "2")
    assert report["file_bytes"] == model.stat().st_size
    assert set(report["inputs"][0].pop("metadata").values()) == {None}
    assert report["inputs"] == [
        {
            "name": "image",
            "type": "int8",
            "shape": [1, 16, 16, 1],
            "shape_signature": [1, 16, 16, 1],
            "scale": 1 / 128,
            "zero_point": 0,
        }
    ]
    assert [output["shape"] for output in report["outputs"]] == [[1, 10]]
    assert [(row["name"], row["backend"], row["count"]) for row in report["operators"]] == [
        ("CONV_2D", "reference", 2),
        ("FULLY_CONNECTED", "reference", 1),
        ("SOFTMAX", "reference", 1),
    ]
    heap, buffer = report["heap_bytes"], report["buffer_bytes"]
    assert heap["total"] == heap["activations"] + heap["constants"] + heap["bookkeeping"]
    assert 7 * 7 * 16 < buffer["overwriting_inputs"] <= buffer["keeping_inputs"]

    text = midge.text("info", model, "--backends", "reference")
    assert f" {buffer['keeping_inputs']}  keeping the inputs" in text
    assert "input 0  image  int8 [1, 16, 16, 1]  scale 0.0078125, zero point 0" in text


def test_info_shows_free_axes(midge, identity):
    model = identity("float32", (1, 3), shape_signature=(-1, 3))
    assert "resizable as [-1, 3]" in midge.text("info", model)


def test_info_shows_what_it_can_of_a_model_that_cannot_run(midge, save_model):
    x, y, z = (Tensor("float32", (2,), name=name) for name in "xyz")
    model = save_model([Node("RELU", [x], [y]), Node("Mystery\x1b", [y], [z])])
    error = "midge: missing operators: Mystery? (custom)"

    result = midge.start("info", model)
    assert (result.returncode, result.stderr) == (1, error + "\n")
    assert "output 0  z  float32 [2]" in result.stdout
    assert "1  Mystery? (custom)" in result.stdout

    result = midge.start("info", model, "--json")
    assert (result.returncode, result.stderr) == (1, error + "\n")
    report = json.loads(result.stdout)
    assert [(row["name"], row["custom"]) for row in report["operators"]] == [
        ("Mystery\x1b", True),
        ("RELU", False),
    ]
    assert (report["heap_bytes"], report["buffer_bytes"]) == (None, None)
    assert midge.error("bench", model) == error


def test_a_shape_that_depends_on_data(midge, save_model, save_array):
    x, shape, y = Tensor("float32", (6,)), Tensor("int32", (2,)), Tensor("float32", (1, 6))
    model = save_model(Node("RESHAPE", [x, shape], [y]))
    assert midge.json("info", model)["buffer_bytes"] is None
    assert "not possible: " in midge.text("info", model)
    arrays = save_array(range(6), "f4"), save_array([3, 2], "i4", "shape.npy")
    assert midge.json("run", model, *arrays)["outputs"][0]["shape"] == [3, 2]
    assert midge.json("bench", model, *arrays, "--runs", "1")["layers"][0]["shape"] == [3, 2]


@pytest.mark.parametrize("runs", [1, 20])
def test_bench(midge, digits, runs):
    words = "bench", digits / "digits.tflite", "--runs", str(runs), "--threads", "2"
    report = midge.json(*words)
    assert (report["runs"], report["threads"]) == (runs, 2)
    times = report["latency_ms"]
    assert 0 < times["min"] <= times["median"] <= times["p90"] <= times["max"]
    assert times["min"] <= times["mean"] <= times["max"]

    layers = report["layers"]
    assert [(layer["node"], layer["operator"], layer["shape"]) for layer in layers] == [
        (0, "CONV_2D", [1, 7, 7, 16]),
        (1, "CONV_2D", [1, 3, 3, 32]),
        (2, "FULLY_CONNECTED", [1, 10]),
        (3, "SOFTMAX", [1, 10]),
    ]
    assert sum(layer["share"] for layer in layers) == pytest.approx(1)
    text = midge.text(*words)
    assert all(f" {layer['kernel']} " in text for layer in layers)


def test_bench_chooses_how_many_runs(midge, digits):
    report = midge.json("bench", digits / "digits.tflite", "--backends", "reference")
    assert report["runs"] >= 5
    assert {layer["backend"] for layer in report["layers"]} == {"reference"}


def test_bench_totals_by_operator(midge, digits):
    words = "bench", digits / "digits.tflite", "--runs=2"
    report = midge.json(*words)
    totals = report["operators"]
    assert {row["operator"]: row["count"] for row in totals} == {
        "CONV_2D": 2,
        "FULLY_CONNECTED": 1,
        "SOFTMAX": 1,
    }
    assert totals == sorted(totals, key=lambda row: -row["ms"])
    for row in totals:
        layers = [layer for layer in report["layers"] if layer["operator"] == row["operator"]]
        for key in "ms", "share", "macs":
            assert row[key] == pytest.approx(sum(layer[key] for layer in layers))
    assert report["costly_reference"] == []
    text = midge.text(*words)
    assert re.search(r"^ +2  CONV_2D +cpu +[\d.]+ +[\d.]+%$", text, re.MULTILINE)
    assert "costly" not in text

    report = midge.json(*words, "--dry_run")
    assert report["operators"] == report["costly_reference"] == []


def test_info_names_only_the_reference_nodes_that_are_costly(midge, digits):
    def costly(model, *words):
        rows = midge.json("info", model, *words)["costly_reference"]
        return [(row["operator"], row["count"], row["share"]) for row in rows]

    model = digits / "digits.tflite"
    assert costly(model) == []
    assert "reference" not in midge.text("info", model)

    # The softmax is too small to be listed.
    convolutions, dense, softmax = 7 * 7 * 16 * 16 + 3 * 3 * 32 * 9 * 16, 3 * 3 * 32 * 10, 10
    share = convolutions / (convolutions + dense + softmax)
    assert costly(model, "--backends=reference") == [
        ("CONV_2D", 2, pytest.approx(share)),
        ("FULLY_CONNECTED", 1, pytest.approx(share * dense / convolutions)),
    ]
    text = midge.text("info", model, "--backends=reference")
    assert re.search(rf"plain reference code.*\n +2  CONV_2D +{share:.1%} of the operations", text)


def test_a_look_up_in_a_large_table_is_not_costly(midge, save_model):
    table, rows = constant(np.ones((1000, 20)), "float32"), Tensor("int32", (2,))
    model = save_model(Node("GATHER", [table, rows], [Tensor("float32", (2, 20))]))
    assert midge.json("info", model, "--backends=reference")["costly_reference"] == []


# `cpu` claims every SOFTMAX, but its vector kernel needs a positive beta.
@pytest.mark.parametrize(("beta", "is_reference"), [(0.0, True), (1.0, False)])
def test_a_node_that_cpu_leaves_a_reference_step(midge, save_model, beta, is_reference):
    x, y = Tensor("float32", (10, 200)), Tensor("float32", (10, 200))
    model = save_model(Node("SOFTMAX", [x], [y], beta=beta))
    report = midge.json("bench", model, "--runs=100")
    assert [(row["backend"], row["reference"]) for row in report["operators"]] == [
        ("cpu", is_reference)
    ]
    costly = {"operator": "SOFTMAX", "backend": "cpu", "count": 1, "share": 1}
    assert report["costly_reference"] == [costly] * is_reference
    assert midge.json("info", model)["costly_reference"] == [costly] * is_reference
    text = midge.text("bench", model, "--runs=100")
    assert ("cpu, reference step" in text) == is_reference
    assert ("100.0% of the time" in text) == is_reference


def test_macs(midge, save_model):
    def weights(*shape):
        return constant(np.ones(shape), "float32")

    def real(*shape):
        return Tensor("float32", shape or None)

    window = {"padding": "SAME", "stride_w": 2, "stride_h": 2}
    image = real(1, 8, 8, 4)
    model = save_model(
        [
            Node("CONV_2D", [image, weights(6, 3, 3, 2), weights(6)], [real()], **window),
            Node("DEPTHWISE_CONV_2D", [image, weights(1, 3, 3, 4), weights(4)], [real()], **window),
            Node(
                "TRANSPOSE_CONV",
                [constant([1, 16, 16, 5]), weights(5, 3, 3, 4), image],
                [real()],
                **window,
            ),
            Node("FULLY_CONNECTED", [image, weights(7, 4), None], [real()]),
            Node("BATCH_MATMUL", [real(2, 3, 4), real(2, 4, 5)], [real()]),
            Node("RELU", [image], [real()]),
        ]
    )
    layers = midge.json("bench", model, "--runs", "1")["layers"]
    assert [layer["macs"] for layer in layers] == [
        4 * 4 * 6 * 3 * 3 * 2,
        4 * 4 * 4 * 3 * 3,
        8 * 8 * 4 * 5 * 3 * 3,
        64 * 7 * 4,
        2 * 3 * 4 * 5,
        0,
    ]


def test_a_trace_nests_steps_in_invokes(midge, digits):
    midge.text("bench", digits / "digits.tflite", "--runs=2", "--backends=reference", "--trace=t")
    events = json.loads(Path("t").read_text())["traceEvents"]
    names = ["invoke", "CONV_2D", "CONV_2D", "FULLY_CONNECTED", "SOFTMAX"]
    assert [(event["name"], event["ph"]) for event in events] == [(name, "X") for name in names] * 2
    for invoke, *steps in events[:5], events[5:]:
        edges = [time for step in steps for time in (step["ts"], step["ts"] + step["dur"])]
        edges = [invoke["ts"], *edges, invoke["ts"] + invoke["dur"]]
        assert edges == sorted(edges)
        assert [step["args"]["node"] for step in steps] == [0, 1, 2, 3]


def test_a_command_line_of_benchmark_model(midge, digits):
    words = [
        "bench",
        f"--graph={digits / 'digits.tflite'}",
        *["--num_threads=-1", "--num_runs=3", "--warmup_runs=1", "--use_xnnpack=false"],
        *["--enable_op_profiling=true", "--profiling_output_csv_file=layers.csv"],
        *["--report_peak_memory_footprint", "--run_frequency=1000", "--max_secs=150"],
    ]
    text = midge.text(*words)
    assert "the median of 3 runs on 1 thread" in text
    assert re.search(
        r"Inference timings in us: Init: \d+, First inference: \d+, Warmup \(avg\): [\d.]+, "
        r"Inference \(avg\): [\d.]+\nMemory footprint delta.* init=[\d.]+ overall=[\d.]+",
        text,
    )
    rows = list(csv.DictReader(Path("layers.csv").read_text().splitlines()))
    assert (rows[0]["shape"], rows[2]["macs"]) == ("[1, 7, 7, 16]", "2880")
    assert midge.json(*words, "--max_secs=1e-12")["runs"] == 1
    report = midge.json(*words, "--dry_run=true")
    assert (report["runs"], report["latency_ms"], report["layers"]) == (0, None, [])


def test_flags_of_benchmark_model_that_ask_for_nothing(midge, digits):
    flags = """--use_gpu=false --use_nnapi=false --verbose --use_hexagon=0 --use_coreml=false
        --allow_fp16=false --gpu_precision_loss_allowed=true --nnapi_accelerator_name=
        --disable_nnapi_cpu=true --max_delegated_partitions=0 --benchmark_name=a --use_caching=true
        --external_delegate_path= --input_layer= --output_filepath= --print_preinvoke_state=false
        --require_full_delegation=true --op_profiling_output_mode=csv --op_profiling_output_file=a
    """
    assert midge.json("bench", digits / "digits.tflite", "--runs=2", *flags.split())["runs"] == 2
    assert Path("a").read_text().startswith("node,operator")


@pytest.mark.parametrize(
    "flag", ["--allow_fp16", "--xnnpack_force_fp16=true", "--xnnpack_slinky=1"]
)
def test_flags_of_benchmark_model_that_have_no_effect(midge, digits, flag):
    result = midge.start("bench", digits / "digits.tflite", "--runs=1", flag)
    assert result.returncode == 0
    assert result.stderr.startswith(f"midge: {flag.split('=')[0]} has no effect")


def test_the_input_layers_of_benchmark_model(midge, save_model):
    """GATHER fails on an index out of range, which shows the values that it was given."""
    table, indices = Tensor("float32", (1,)), Tensor("int32", (1,))
    model = save_model(Node("GATHER", [table, indices], [Tensor("float32")]))
    words = "bench", model, "--runs=1", "--input_layer=a,b:0", "--input_layer_shape=5,2:300"
    report = midge.json(*words, "--input_layer_value_range=a,0,1:b:0,0,4")
    assert report["layers"][0]["shape"] == [300, 2]
    assert "index 5 is out of range" in midge.error(*words, "--input_layer_value_range=b:0,0,5")
    np.full(300, 4, np.int32).tofile("b.bin")
    assert "b.bin: raw bytes" in midge.text(*words, "--input_layer_value_files=b::0:b.bin")
