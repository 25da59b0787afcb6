import json

import numpy as np
import pytest
from PIL import Image

from rig import Node, Quantization, Tensor, constant


def differences(midge, *words):
    return json.loads(midge.text("compare", *words, "--json", status=3))


@pytest.mark.parametrize("options", [[], ["--backends=mcu", "--against-backends=cpu"]])
def test_back_ends_agree_to_the_bit(midge, digits, options):
    report = midge.json("compare", digits / "digits.tflite", *options)
    assert [(row["node"], row["differing"]) for row in report["layers"]] == [
        (n, 0) for n in range(4)
    ]
    assert (report["outputs"][0]["differing"], report["unpaired"], report["first"]) == (0, 0, None)
    text = midge.text("compare", digits / "digits.tflite", digits / "three.png", *options)
    assert text.endswith("No layer or output differs by more than the tolerance.\n")


def test_both_sides_draw_the_same_random_numbers(midge, save_model):
    model = save_model([Node("RANDOM_UNIFORM", [constant([8])], [Tensor("float32")])])
    assert midge.json("compare", model, "--tolerance=0")["first"] is None


def test_float_sums_differ_only_without_a_tolerance(midge, save_model):
    weights = constant(np.random.default_rng(0).normal(size=(32, 8, 8, 16)), "float32")
    x, y, z = Tensor("float32", (1, 9, 9, 16)), Tensor("float32"), Tensor("float32")
    window = {"padding": "SAME", "stride_w": 1, "stride_h": 1}
    bias = constant(np.ones(32), "float32")
    model = save_model([Node("NEG", [x], [y]), Node("CONV_2D", [y, weights, bias], [z], **window)])
    assert midge.json("compare", model)["first"] is None
    assert differences(midge, model, "--tolerance", "0")["first"]["node"] == 1
    assert midge.json("compare", model, "--tolerance=0", "--backends=reference")["first"] is None


def hybrid_stack(rows=64, width=64):
    """Back ends differ in SOFTMAX's last bits. SUB magnifies them, and a layer rounds them."""
    random = np.random.default_rng(0)
    nodes = []
    x = Tensor("float32", (rows, width))
    for _ in range(4):
        weights = random.integers(-127, 128, (width, width)).astype("i1")
        weights = Tensor("int8", weights.shape, Quantization(100), data=weights)
        shares, centred, product, total = (Tensor("float32", x.shape) for _ in range(4))
        nodes += [
            Node("SOFTMAX", [x], [shares], beta=0.001),
            Node("SUB", [shares, constant(1 / width, "float32")], [centred]),
            Node("FULLY_CONNECTED", [centred, weights, None], [product]),
            Node("ADD", [product, x], [total]),
        ]
        x = total
    return nodes


def test_a_tie_that_rounds_the_other_way_is_no_difference(midge, save_model):
    report = midge.json("compare", save_model(hybrid_stack()))
    assert report["outputs"][0]["relative"] > 1e-3, "no tie has rounded the other way"
    assert max(layer["relative"] for layer in report["layers"]) < 1e-5
    assert report["first"] is None


def test_a_wrong_layer_is_found_among_ties(midge, save_model, build_dir):
    plugin = build_dir / "tests/compat/libsmall_delegate.so"
    words = save_model(hybrid_stack()), "--delegate", plugin
    assert midge.json("compare", *words)["first"] is None
    layers = differences(midge, *words, "--delegate-option=fail=result")["layers"]
    assert [layer["past_tolerance"] for layer in layers] == [False, False, False, True] * 4


def test_quantising_only_the_input_allows_no_ties(midge, save_model):
    x, y = Tensor("float32", (8,)), Tensor("int8", (8,), Quantization(0.01))
    (output,) = midge.json("compare", save_model(Node("QUANTIZE", [x], [y])))["outputs"]
    assert output["tolerance"] == 0


def test_the_first_difference_and_its_size(midge, save_model, save_array):
    def save(name, addend):
        x, a, b, c = Tensor("float32", (1,)), *(Tensor("float32", name=n) for n in "abc")
        add = Node("ADD", [a, constant(addend, "float32")], [b])
        return save_model([Node("ABS", [x], [a]), add, Node("NEG", [b], [c])], name)

    words = save("a", [0, 0]), save_array([-3, 4], "f4"), "--against", save("b", [0, -2])
    first = differences(midge, *words)["first"]
    assert (first["node"], first["operator"], first["name"]) == (1, "ADD", "b")
    assert (first["differing"], first["largest"], first["relative"]) == (1, 2, 0.4)
    text = midge.start("compare", *words).stdout
    assert 'is node 1, ADD, in "b":\n1 of 2 values, by up to 2.' in text
    assert midge.json("compare", *words, "--tolerance", "0.5")["first"] is None
    save("b", [0, np.nan])
    assert differences(midge, *words, "--tolerance", "2")["first"]["largest"] is None


@pytest.mark.parametrize("is_swapped", [False, True])
@pytest.mark.parametrize("files", [[], ["x.png"]])
def test_a_float_model_against_its_quantised_version(midge, save_model, is_swapped, files):
    def save(name, dtype, *scales):
        shape = (1, 16, 16, 1)
        x, a, b = (
            Tensor(dtype, shape, scale and Quantization(scale, -128), name=f"{name}{i}")
            for i, scale in enumerate(scales)
        )
        nodes = [Node("ADD", [x, x], [a]), Node("ADD", [a, a], [b])]
        if dtype == "int8":
            nodes.append(Node("DEQUANTIZE", [b], [Tensor("float32", shape)]))
        return save_model(nodes, name)

    def words(last_scale):
        models = [
            save("f", "float32", *[None] * 3),
            save("q", "int8", 1 / 255, 2 / 255, last_scale),
        ]
        return models[is_swapped], *files, "--against", models[not is_swapped]

    Image.fromarray(np.arange(256, dtype=np.uint8).reshape(16, 16)).save("x.png")
    assert len(midge.json("compare", *words(4 / 255))["layers"]) == 2
    first = differences(midge, *words(2 / 255))["first"]  # Its range is half of what it needs.
    assert (first["node"], first["against"]) == (1, 1)
    assert (first["largest"], first["steps"]) == pytest.approx((2, 255), rel=0.05)


def test_names_outrank_order_and_a_resize_follows_them(midge, save_model, save_array):
    def save(name, order):
        ports = [
            (Tensor("float32", (1,), name=n), Tensor("float32", name=n.upper())) for n in order
        ]
        return save_model([Node("NEG", [x], [y]) for x, y in ports], name)

    arrays = save_array([1, 2, 3], "f4", "a.npy"), save_array([4], "f4", "b.npy")
    report = midge.json("compare", save("ab", "ab"), *arrays, "--against", save("ba", "ba"))
    for rows in report["layers"], report["outputs"]:
        assert [(row["against"], row["shape"]) for row in rows] == [(1, [3]), (0, [1])]


def test_models_that_cannot_be_compared(midge, identity, digits):
    message = midge.error(
        "compare", identity("float32", (3,)), "--against", digits / "digits.tflite"
    )
    assert "the models take different inputs" in message


def test_a_converted_model_pairs_up(midge, corpus):
    models = [corpus / f"models/mlperf_ic_resnet_{kind}.tflite" for kind in ["f32", "int8"]]
    photo = corpus / "inputs/cat.bmp"
    report = midge.json("compare", models[0], photo, "--against", models[1], "--tolerance", "0.5")
    assert (len(report["layers"]), report["unpaired"]) == (16, 0)
