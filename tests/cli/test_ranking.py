"""`compare` on a float model and its quantised version."""

import json
import re
from html import unescape
from pathlib import Path

import numpy as np
import pytest

from rig import Node, Quantization, Tensor, constant, serialize
from rig.calibration import Calibration


class Layers:
    def __init__(self):
        self.random = np.random.default_rng(0)
        self.nodes = []

    def __call__(self, operator, shape, *inputs, **options):
        result = Tensor("float32", shape, name=f"layer{len(self.nodes)}")
        self.nodes.append(Node(operator, list(inputs), [result], **options))
        return result

    def weights(self, *shape, outputs):
        values = self.random.normal(0, (outputs / np.prod(shape)) ** 0.5, shape)
        return constant(values, "float32"), constant(self.random.normal(0, 0.1, outputs), "float32")

    def convolve(self, x, operator, rows):
        weights = self.weights(rows, 3, 3, 8, outputs=8)
        return self(operator, x.shape, x, *weights, padding="SAME", stride_w=1, stride_h=1)

    def dense(self, x, width, **options):
        weights = self.weights(width, x.shape[-1], outputs=width)
        return self("FULLY_CONNECTED", (x.shape[0], width), x, *weights, **options)


def residual_cnn():
    f, x = Layers(), Tensor("float32", (1, 12, 12, 8))
    for _ in range(3):
        y = f.convolve(f.convolve(x, "DEPTHWISE_CONV_2D", 1), "CONV_2D", 8)
        x = f("ADD", x.shape, x, y, fused_activation_function="RELU")
    return f.nodes


def transformer():
    f, x = Layers(), Tensor("float32", (8, 32))
    for _ in range(2):
        query, key, value = (f.dense(x, 32) for _ in range(3))
        logits = f("BATCH_MATMUL", (8, 8), query, key, adj_y=True)
        shares = f("SOFTMAX", (8, 8), logits, beta=32**-0.5)
        x = f("ADD", x.shape, x, f.dense(f("BATCH_MATMUL", x.shape, shares, value), 32))
        x = f("ADD", x.shape, x, f.dense(f("GELU", (8, 64), f.dense(x, 64)), 32))
    return f.nodes


def compare(midge, *words):
    result = midge.start("compare", *words, "--json")
    assert (result.returncode in (0, 3), result.stderr) == (True, "")
    return json.loads(result.stdout)


@pytest.mark.parametrize("factor", [8, 1 / 8])
@pytest.mark.parametrize("build", [residual_cnn, transformer])
def test_a_wrong_scale_ranks_first_at_any_depth(midge, build, factor):
    nodes = build()
    samples = np.random.default_rng(1).normal(size=(3, *nodes[0].inputs[0].shape)).astype("f4")
    Path("samples").mkdir()
    for number, sample in enumerate(samples):
        np.save(f"samples/{number}.npy", sample)
    calibration = Calibration(serialize(nodes), samples)
    Path("float").write_bytes(calibration.file)
    assert len(calibration.layers) >= 9
    for layer in calibration.layers:
        Path("int8").write_bytes(calibration.quantize(layer, factor))
        report = compare(midge, "float", "samples", "--against", "int8")
        worst, *others = report["ranking"]
        assert (worst["node"], report["runs"], len(others)) == (layer, 3, len(nodes) - 1)
        assert report["leave_in_float"][0] == worst
        assert (worst["clipped"] > 0.05) == (factor < 1)
        # Its readers are not blamed for what they are given.
        assert max(other["relative"] for other in others) < 0.035


@pytest.fixture
def doubling(midge, save_model):
    """x + x and then twice that. The first sum is clipped to 1.27, and the last is exact."""

    def save(name, dtype, *formats):
        x, a, b = (
            Tensor(dtype, (4,), own, name=name)
            for name, own in zip(["x", '\x1b[2J<img src=x>"', "b"], formats, strict=True)
        )
        return save_model([Node("ADD", [x, x], [a]), Node("ADD", [a, a], [b])], name)

    Path("set").mkdir()
    np.save("set/0.npy", np.float32([0.1, 0.2, 0.3, 1]))
    np.save("set/1.npy", np.float32([0.1, 0.2, 1, 1.2]))
    quantized = save("q", "int8", Quantization(0.01), Quantization(0.01), Quantization(0.02, -128))
    return save("f", "float32", None, None, None), "set", "--against", quantized


def test_the_figures_cover_the_whole_folder(midge, doubling):
    exact = 2 * np.array([0.1, 0.2, 0.3, 1, 0.1, 0.2, 1, 1.2])
    error = np.linalg.norm(exact - np.minimum(exact, 1.27)) / np.linalg.norm(exact)
    report = compare(midge, *doubling)
    first, second = ([row[k] for k in ("relative", "accumulated")] for row in report["layers"])
    assert first == pytest.approx([error, error], abs=1e-6)
    assert second == pytest.approx([0, error], abs=1e-6)
    assert [row["clipped"] for row in report["layers"]] == [3 / 8, 0]
    assert [row["node"] for row in report["leave_in_float"]] == [0]


def test_a_reader_is_not_blamed_for_results_that_bad_inputs_push_out_of_range(midge, save_array):
    """The sum's scale is so coarse that 0.02 becomes 0, whose RSQRT is infinite."""
    f, x = Layers(), Tensor("float32", (4,))
    f("RSQRT", x.shape, f("ADD", x.shape, x, x))
    sample = np.float32([0.01, 0.5, 0.7, 1])
    calibration = Calibration(serialize(f.nodes), [sample])
    Path("float").write_bytes(calibration.file)
    Path("int8").write_bytes(calibration.quantize(0, 8))
    ranking = compare(midge, "float", save_array(sample), "--against", "int8")["ranking"]
    assert [row["operator"] for row in ranking] == ["ADD", "RSQRT"]


def test_an_unreadable_file_is_left_out(midge, doubling):
    Path("set/00.npy").write_text("damaged")
    result = midge.start("compare", *doubling, "--json", "--tolerance=1")
    assert (result.returncode, json.loads(result.stdout)["runs"]) == (1, 2)
    assert "set/00.npy" in result.stderr


def test_the_text_and_the_page(midge, doubling):
    text = midge.text("compare", *doubling, "--top=1", "-o", "page.html", status=3)
    assert re.search(r"\n +0  ADD +\[4\] +0.402 +0.402 +37.50%  \*\n +and 1 more", text)
    assert text.endswith(
        "Leave in float, to remove 100% of the layers' squared error:\n"
        '  node 0, ADD, "?[2J<img src=x>""\n'
    )
    page = Path("page.html").read_text()
    assert "<img" not in page
    assert '?[2J<img src=x>"' in unescape(page)
    heights = re.findall(r'href="#node(.)"><rect [^>]* height="([\d.]+)"', page)
    assert {node: round(float(height)) for node, height in heights} == {"0": 161, "1": 0}
    assert "would replace" in midge.error("compare", *doubling, "-o", "set/0.npy", status=2)
