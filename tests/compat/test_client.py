"""One C program, built once, sees the same through our library as through upstream's."""

import os
import re
import subprocess
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest

from rig import Draw, Graph, Model, Node, Tensor, constant, serialize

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
    }
