"""One C program, built once, sees the same through our library as through upstream's."""

import os
import re
import shutil
import subprocess
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest

from rig import Draw, Graph, Model, Node, Quantization, Tensor, constant, serialize

UPSTREAM = Path(find_spec("pymicro_wakeword").origin).parent / "lib"


@pytest.fixture
def see(build_dir, tmp_path):
    def run(library, model, *words):
        if not isinstance(model, Path):
            (tmp_path / "model.tflite").write_bytes(serialize(model))
            model = tmp_path / "model.tflite"
        environment = os.environ | {"LD_LIBRARY_PATH": str(library)}
        done = subprocess.run(
            [build_dir / "tests/compat/client", model, *words],
            capture_output=True,
            text=True,
            env=environment,
            check=False,
        )
        assert done.returncode == 0, done.stderr
        assert ("midge" in done.stderr.splitlines()[0]) == (library == build_dir)
        return done

    return run


def assert_alike(ours, theirs):
    for our, their in zip(ours.splitlines(), theirs.splitlines(), strict=True):
        if not our.startswith("values"):
            assert our == their
            continue
        a, b = (np.array(line.split()[1:], float) for line in (our, their))
        assert np.linalg.norm(a - b) <= 1e-4 * max(np.linalg.norm(b), 1e-6)


@pytest.fixture
def compare(see, build_dir):
    def run(model, *words):
        ours = see(build_dir, model, *words).stdout
        assert_alike(ours, see(UPSTREAM, model, *words).stdout)
        return ours

    return run


@pytest.mark.parametrize(
    "name",
    [
        "mobilenet_v1_025_224_f32",
        "mlperf_ic_resnet_f32",
        "mlperf_ad_f32",
        "mp_face_detection_short_f16",
        "tflm_mnist_lstm_f32",
        "dtln_1_f32",
        "mlperf_kws_int8",
        "mww_v2_okay_nabu",
        "tflm_hello_world_f32",
    ],
)
def test_corpus_models(corpus, compare, name):
    assert "TfLiteInterpreterInvoke(net): 0" in compare(corpus / "models" / f"{name}.tflite")


def rows(name=""):
    return Tensor("float32", (1, 6), shape_signature=(-1, 6), name=name)


def test_registered_operators(compare):
    x, scaled, filled, total = rows(), rows(), rows(), rows()
    kept, result = Tensor("float32", (1,)), Tensor("float32", (1,))
    seen = compare(
        [
            Node("Scale", [x], [scaled], custom_options=b"\x03"),
            Node("Positives", [scaled], [kept]),
            Node("Scale", [kept], [result], custom_options=b"\x02"),
            Node("FAKE_QUANT", [x], [filled], num_bits=5, min=0, max=1),
            Node("SUB", [filled, x], [total]),
        ]
    )
    assert "values 2.88" in seen


def test_each_version_has_its_own_registration(compare):
    x = rows()
    compare(
        [Node("Scale", [x], [rows()], custom_options=b"\x03", operator_version=v) for v in (1, 2)]
    )


def test_signatures(compare):
    def graph(operator, key):
        return Graph([Node(operator, [rows("z"), rows("a")], [rows("result")])], signature=key)

    first, second = graph("SUB", "minus"), graph("DIV", "over")
    for tensor in first.inputs:
        tensor.shape_signature = None
    assert "signature over" in compare(Model(first, second))


def test_refusals(compare, tmp_path):
    assert "model != NULL: 0" in compare(tmp_path / "absent.tflite")
    assert "allocated: 1" in compare(Node("ADD", [rows(), constant([1, 2], "float32")], [rows()]))
    assert "allocated: 7" in compare(Node("NotRegistered", [rows()], [rows()]))


@pytest.fixture
def half_claimed():
    """The small delegate takes three nodes, in two partitions."""
    draw = Draw.seeded()
    x, a, b, c, d, e = (rows() for _ in range(6))
    return [
        Node("ADD", [x, x], [a], fused_activation_function="RELU"),
        Node("MUL", [a, x], [b], fused_activation_function="NONE"),
        Node("SUB", [b, draw.constant("float32", (6,))], [c]),
        Node("MUL", [c, a], [d], fused_activation_function="NONE"),
        Node("TANH", [d], [e]),
    ]


def test_a_delegate_that_claims_part_of_a_graph(compare, see, build_dir, half_claimed):
    seen = compare(half_claimed, build_dir / "tests/compat/libsmall_delegate.so")
    assert seen.endswith("nodes run 15, kernels alive 0\n")
    assert_alike(seen.rpartition("nodes run")[0], see(build_dir, half_claimed).stdout)


def test_midge_as_the_delegate(compare, build_dir, half_claimed):
    compare(half_claimed, build_dir / "libmidge_delegate.so")


@pytest.mark.parametrize("stage", ["claim", "Prepare", "init", "prepare", "invoke"])
def test_a_delegate_that_declines_or_fails(see, build_dir, half_claimed, stage):
    done = see(build_dir, half_claimed, build_dir / "tests/compat/libsmall_delegate.so", stage)
    assert done.stdout == see(build_dir, half_claimed).stdout + "nodes run 0, kernels alive 0\n"
    reason = {"claim": "claimed no node", "init": "init function"}.get(stage, f"fail at {stage}")
    assert done.stderr.count("so the model runs without it") == 1
    assert reason in done.stderr


# The opaque API


def test_opaque_operators(compare):
    x, shifted, again = rows(), rows(), rows()
    spelled, read = Tensor("string", (1,)), Tensor("float32", (1,))
    seen = compare(
        [
            Node("Shift", [x], [shifted], custom_options=b"\x03"),
            Node("Shift", [shifted], [again], custom_options=b"\x02"),
            Node("Spell", [x], [spelled]),
            Node("Read", [spelled], [read]),
        ]
    )
    assert "values 4 4.73999977 5.48" in seen
    assert "values 0.479999989 0.680000007\n" in seen


def test_an_opaque_operator_that_refuses_a_node(compare, see, build_dir):
    node = Node("Shift", [Tensor("int32", (1,))], [rows()])
    assert "allocated: 1" in compare(node)
    assert "== (kTfLiteFloat32)" in see(build_dir, node).stderr


def test_what_an_opaque_operator_sees(compare):
    inputs = [
        # Too large for the client's custom allocation, which an operator would see as an arena.
        Tensor("float32", (1, 300), shape_signature=(-1, 300), name="x"),
        None,
        Tensor("int8", (2, 3), Quantization([0.5], [-3]), name="q"),
        constant([1, 2], "int32"),
        Tensor("float32", (2,), name="state", variable=True),
    ]
    seen = compare(Node("Look", inputs, [Tensor("float32", (1,))], custom_options=b"abc"))
    assert "q: type 9, 6 bytes, variable 0, quantization 1 0.5 -3" in seen
    assert "options abc" in seen


def assert_runs_in_the_stable_delegate(compare, see, build_dir, model, nodes_run):
    seen = compare(model, build_dir / "tests/compat/libstable_delegate.so", "stable")
    name, _, rest = seen.partition("stable 1.0.0\n")
    results, _, counts = rest.rpartition("nodes run ")
    assert counts == f"{nodes_run}, kernels alive 0\n"
    assert_alike(name + results, see(build_dir, model).stdout)


def test_an_opaque_delegate(compare, see, build_dir, half_claimed):
    half_claimed[0].options["fused_activation_function"] = "NONE"
    assert_runs_in_the_stable_delegate(compare, see, build_dir, half_claimed, 15)


def test_an_opaque_delegate_that_reads_other_subgraphs(compare, see, build_dir):
    def branch(operator):
        x = Tensor("float32", (6,))
        return Graph([Node(operator, [x, x], [x.like()])])

    x, sign, condition = Tensor("float32", (6,)), Tensor("float32", (1,)), Tensor("bool", (1,))
    nodes = [
        Node("LESS", [sign, constant([-0.7], "float32")], [condition]),
        Node(
            "IF",
            [condition, x],
            [x.like()],
            then_subgraph_index=branch("ADD"),
            else_subgraph_index=branch("MUL"),
        ),
    ]
    assert_runs_in_the_stable_delegate(compare, see, build_dir, Graph(nodes, [x, sign]), 4)


def test_midge_as_a_stable_delegate(compare, build_dir, half_claimed):
    seen = compare(half_claimed, build_dir / "libmidge_delegate.so", "stable")
    assert "midge_delegate 1.0.0" in seen


# Symbols


def exports(library):
    listing = subprocess.run(
        ["nm", "-D", "--defined-only", library], capture_output=True, text=True, check=True
    )
    return set(re.findall(r" [^A] (\S+)$", listing.stdout, re.MULTILINE))


def test_the_exports_are_those_of_the_headers(build_dir):
    headers = (Path(__file__).parents[2] / "compat/include").rglob("*.h")
    text = "".join(path.read_text() for path in headers)
    declared = re.findall(r"^TFL_CAPI_EXPORT[^(;]*?(\w+)\(", text, re.MULTILINE)
    assert exports(build_dir / "libtensorflowlite_c.so") == {
        f"{name}@@VERS_1.0" for name in declared
    }
    assert exports(build_dir / "libmidge_delegate.so") == {
        "tflite_plugin_create_delegate",
        "tflite_plugin_destroy_delegate",
        "TFL_TheStableDelegate",
    }


def test_every_symbol_of_upstreams_library_resolves(build_dir):
    theirs = exports(UPSTREAM / "libtensorflowlite_c.so")
    assert len(theirs) > 200
    assert theirs <= exports(build_dir / "libtensorflowlite_c.so")


def test_the_headers_that_the_rust_binding_copies_need_no_others(tmp_path):
    def check(main, *others):
        for name in f"lite/{main}", *others:
            copy = tmp_path / "tensorflow" / name
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(Path(__file__).parents[2] / "compat/include/tensorflow" / name, copy)
        command = ["cc", "-fsyntax-only", "-I.", f"tensorflow/lite/{main}"]
        subprocess.run(command, cwd=tmp_path, check=True)

    check(
        "c/c_api.h",
        *("lite/core/c/c_api.h", "lite/core/c/c_api_types.h", "lite/core/c/operator.h"),
        *("lite/core/async/c/types.h", "lite/builtin_ops.h"),
        "compiler/mlir/lite/core/c/tflite_types.h",
    )
    check("delegates/xnnpack/xnnpack_delegate.h", "lite/core/c/common.h")
