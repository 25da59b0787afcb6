"""The integer schemes of the full LSTM cell."""

import numpy as np
import pytest

from rig import Case, Node, Oracle, Quantization, Tensor, assert_refused, check, describe, run
from rig.compare import assert_same
from rig.dtypes import integer_range
from rig.library import Configuration
from rig.recurrent import (
    CANDIDATE,
    OUTPUT,
    Cell,
    draw_bias,
    draw_weights,
    recurrent_formula,
    recurrent_node,
    variable,
)

SEQUENCE = "UNIDIRECTIONAL_SEQUENCE_LSTM"
FEATURES = ("coupled", "peepholes", "norms", "projection")
NARROW = ("coupled", "norms", "projection")


def intermediate(dtype, scale, zero_point=0):
    return Tensor(dtype, (0,), Quantization(scale, zero_point))


def integer_lstm(draw, x, cells, features=(), *, outputs=None, cell_bits=3, reach=1.0, **options):
    """A node, quantised as a converter would, and its cell. `reach` bounds the weights."""
    outputs = outputs or cells
    batches = x.shape[options.get("time_major", False)]
    gates = range("coupled" in features, 4)
    step = 1 / 128 if x.dtype == "int8" else 1 / 32768

    def each_gate(make):
        return [make(gate) if gate in gates else None for gate in range(4)]

    def unit_range():
        return Quantization(draw.scale(step, 2 * step), draw.integer(-20, 20))

    weights = each_gate(lambda _: draw_weights(draw, "int8", (cells, x.shape[-1]), reach))
    cell = Cell(
        weights=weights,
        recurrent=each_gate(lambda _: draw_weights(draw, "int8", (cells, outputs), 2 * reach)),
        biases=[],
        state=variable(x.dtype, (batches, outputs), unit_range()),
        memory=variable("int16", (batches, cells), Quantization(2.0 ** (cell_bits - 15))),
    )
    hidden = Tensor("int8", (0,), cell.state.quantization)
    sums = [Tensor("float32", (0,)) for _ in range(4)]
    bias_scales = each_gate(lambda gate: x.scale * weights[gate].scale)
    if "peepholes" in features:
        cell.peepholes = each_gate(lambda _: draw_weights(draw, "int16", (cells,), reach))
        cell.peepholes[CANDIDATE] = None
    if "norms" in features:
        cell.norms = each_gate(lambda _: draw_weights(draw, "int16", (cells,), reach))
        bias_scales = each_gate(lambda gate: cell.norms[gate].scale / 1024)
        sums = [intermediate("int16", draw.scale(2**-12, 2**-9)) for _ in range(4)]
    bias_type = "int32" if x.dtype == "int8" else "int64"
    cell.biases = each_gate(lambda gate: draw_bias(draw, bias_type, cells, bias_scales[gate]))
    if "projection" in features:
        hidden.quantization = unit_range()
        cell.projection = draw_weights(draw, "int8", (outputs, cells), reach)
        cell.projection_bias = draw_bias(
            draw, bias_type, outputs, hidden.scale * cell.projection.scale
        )
    y = cell.state.like((*x.shape[:-1], outputs))
    operator = "LSTM" if len(x.shape) == 2 else SEQUENCE
    options |= {"fused_activation_function": "TANH", "intermediates": [*sums, hidden]}
    return recurrent_node(operator, x, [cell], [y], **options), cell


def narrow_lstm(draw, x, cells, **options):
    node, cell = integer_lstm(draw, x, cells, NARROW, cell_bits=0, **options)
    # The hidden vector has 16 bits here.
    bias = cell.projection_bias
    bias.quantization.scale = 2**-15 * cell.projection.scale
    bias.data[...] = draw_bias(draw, "int32", bias.shape[0], bias.scale).data
    node.intermediates = []
    for _ in range(4):
        products = [intermediate("int8", draw.scale(0.02, 0.04), draw.integer(-9, 9)) for _ in "xh"]
        node.intermediates += [intermediate("int16", draw.scale(2**-11, 2**-9)), *products]
    return node, cell


def draw_input(draw, operator, dtype):
    """The input, and the options for its layout."""
    leading = [draw.integer(1, 3) for _ in range(1 if operator == "LSTM" else 2)]
    x = draw.input(dtype, (*leading, draw.channels(40)))
    return x, {} if operator == "LSTM" else {"time_major": draw.flag()}


def clipped_alike(node):
    """LiteRT clips a projection's stored values, which is right only without a zero point."""
    if node.options["proj_clip"] == 0.4:
        node.outputs[0].quantization.zero_point = 0
    return node


@describe(f"LSTM {SEQUENCE}", "int8", examples=60)
def test_int8(draw, operator, dtype):
    x, options = draw_input(draw, operator, dtype)
    features = [feature for feature in FEATURES if draw.flag()]
    # With 16 peepholes LiteRT turns to vector code, which rounds otherwise.
    cells = draw.channels(15 if "peepholes" in features else 33)
    # LiteRT takes the length of the peepholes from the output.
    may_shrink = "projection" in features and "peepholes" not in features
    node, _ = integer_lstm(
        draw,
        x,
        cells,
        features,
        outputs=draw.integer(1, cells) if may_shrink else cells,
        cell_bits=draw.integer(0, 6),
        reach=draw.choice(1.0, 6.0),
        cell_clip=draw.choice(0.0, 0.3, 10.0),
        proj_clip=draw.choice(0.0, 0.4, 10.0),
        **options,
    )
    if draw.flag():
        node.inputs[17] = None
    return clipped_alike(node)


@describe(SEQUENCE, "int16", examples=40)
def test_int16(draw, operator, dtype):
    x, options = draw_input(draw, operator, dtype)
    x.quantization.zero_point = draw.choice(0, -300)
    node, _ = integer_lstm(
        draw,
        x,
        draw.channels(33),
        cell_bits=draw.integer(-2, 8),
        reach=draw.choice(1.0, 6.0),
        cell_clip=draw.choice(0.0, 0.3, 10.0),
        **options,
    )
    node.intermediates = []
    return Case(node, Oracle.MICRO)


def test_int16_multiplies_its_scales_in_double(draw):
    """In float32, this product would round to another multiplier of 16 bits."""
    x = draw.input("int16", (8, 4, 16), Quantization(3.04e-05))
    node, cell = integer_lstm(draw, x, 16, time_major=False)
    node.intermediates = []
    for weights, bias in zip(cell.weights, cell.biases, strict=True):
        weights.quantization.scale = 0.00652
        bias.quantization.scale = x.scale * weights.scale
    check(Case(node, Oracle.MICRO))


@describe("LSTM", "narrow", examples=30)
def test_narrow(draw, operator, variant):
    x, _ = draw_input(draw, operator, "int8")
    cells = draw.integer(2, 12)
    clips = {"cell_clip": draw.choice(0.0, 0.3, 10.0), "proj_clip": draw.choice(0.0, 0.4)}
    node, cell = narrow_lstm(draw, x, cells, outputs=draw.integer(1, cells), **clips)
    # LiteRT scales this product by a number from past the end of an array.
    cell.recurrent[OUTPUT].data[...] = 0
    return clipped_alike(node)


# What upstream cannot judge must be close to the result in real numbers.


def check_against_real_numbers(node, cell):
    dequantize = Node("DEQUANTIZE", node.outputs, [Tensor("float32")])
    check(Case([node, dequantize], recurrent_formula(node, [cell]), tolerance=0.025))


@pytest.fixture
def x(draw):
    return draw.input("int8", (2, 5, 8), Quantization(1 / 64, 10))


@pytest.mark.parametrize("outputs", [3, 20])
def test_peepholes_with_a_projection_of_another_size(draw, x, outputs):
    features = ["peepholes", "projection"]
    check_against_real_numbers(
        *integer_lstm(draw, x, 8, features, outputs=outputs, reach=2.0, time_major=False)
    )


@pytest.mark.parametrize(("cell_bits", "cell_clip"), [(-1, 0.45), (7, 0.0), (8, 0.0)])
def test_cell_scales_beyond_those_of_litert(draw, x, cell_bits, cell_clip):
    options = {"cell_bits": cell_bits, "cell_clip": cell_clip, "time_major": False}
    check_against_real_numbers(*integer_lstm(draw, x, 8, reach=0.7, **options))


def test_int8_without_intermediates_agrees_with_int8_that_has_them(draw, x):
    node, _ = integer_lstm(draw, x, 8, time_major=False)
    expected = run(node)
    node.intermediates = []
    assert_same(run(node), expected)


def test_the_narrow_output_gate_weighs_the_state(draw):
    x = draw.input("int8", (2, 8), Quantization(1 / 256))
    node, cell = narrow_lstm(draw, x, 32, outputs=8, reach=2.0)
    cell.projection_bias.data[...] = 0
    cell.recurrent[OUTPUT].quantization.scale *= 4
    check_against_real_numbers(node, cell)


@pytest.mark.parametrize("scale", [1e-44, 3e38])
@pytest.mark.parametrize("scheme", ["int8", "int16", "narrow"])
def test_extreme_scales_and_biases_give_defined_results(draw, scheme, scale):
    """Sanitizers see any overflow, and memory that is read unset differs in a buffer."""
    x = draw.input(
        "int16" if scheme == "int16" else "int8", (1, 9) if scheme == "narrow" else (1, 2, 9)
    )
    features = FEATURES[1:] if scheme == "int8" else ()
    node, cell = (
        narrow_lstm(draw, x, 5) if scheme == "narrow" else integer_lstm(draw, x, 5, features)
    )
    for bias in filter(None, [*cell.biases, cell.projection_bias]):
        bias.data[:2] = integer_range(bias.dtype)
        bias.quantization = None  # Its scale would no longer fit, and the node would be refused.
    for tensor in node.inputs + node.intermediates:
        if tensor and tensor.quantization and tensor is not cell.memory:
            usual, tensor.quantization.scale = tensor.quantization.scale, scale
            assert_same(run(node, Configuration()), run(node))
            tensor.quantization.scale = usual


@pytest.mark.parametrize("scheme", ["int8", "int16", "norms", "narrow"])
def test_a_bias_in_the_wrong_scale_is_refused(draw, scheme):
    dtype, shape = "int16" if scheme == "int16" else "int8", (1, 2, 9)
    x = draw.input(dtype, shape[1:] if scheme == "narrow" else shape, Quantization(1 / 256))
    features = {"int8": ["projection"], "norms": ["norms"]}.get(scheme, ())
    node, cell = (
        narrow_lstm(draw, x, 5) if scheme == "narrow" else integer_lstm(draw, x, 5, features)
    )
    run(node)
    for bias in filter(None, [*cell.biases, cell.projection_bias]):
        bias.quantization.scale *= 2
        assert_refused(node, "is a bias, so its scale must be")
        bias.quantization.scale /= 2


def test_a_projection_of_no_cells_gives_its_bias(draw, x):
    node, cell = integer_lstm(draw, x, 0, FEATURES, outputs=3, time_major=False)
    bias = cell.projection_bias
    dequantize = Node("DEQUANTIZE", node.outputs, [Tensor("float32")])
    check(
        Case(
            [node, dequantize],
            lambda _: np.tile(np.float32(bias.data * bias.scale), (2, 5, 1)),
            cell.state.scale,
        )
    )


# Refusals


@pytest.mark.parametrize("feature", FEATURES)
def test_int16_has_no_optional_features(draw, feature):
    x = draw.input("int16", (1, 2, 3))
    assert_refused(integer_lstm(draw, x, 4, [feature])[0], "is int16, so it cannot have")


@pytest.mark.parametrize("scale", [0.001, 1.0, 2.0**-30])
def test_the_scale_of_the_cell_is_a_power_of_two(draw, x, scale):
    node, cell = integer_lstm(draw, x, 4)
    cell.memory.quantization.scale = scale
    assert_refused(node, "its scale must be a power of two")


@pytest.mark.parametrize(("feature", "position"), [("norms", 0), ("projection", 4)])
def test_intermediates_that_are_needed_are_checked(draw, x, feature, position):
    node, _ = integer_lstm(draw, x, 4, [feature])
    node.intermediates[position].quantization = None
    assert_refused(node, "but no scale")
    del node.intermediates[position:]
    assert_refused(node, f"lacks intermediate {position}")


def test_a_narrow_cell_has_one_form(draw):
    node, _ = narrow_lstm(draw, draw.input("int8", (1, 3)), 4)
    node.inputs[20:] = []
    assert_refused(node, "has 12 intermediates, so it needs")


def test_a_projection_is_clipped_around_its_zero_point(draw, x):
    options = {"reach": 6.0, "proj_clip": 0.1, "time_major": False}
    node, cell = integer_lstm(draw, x, 8, ["projection"], **options)
    cell.state.quantization.scale, cell.state.quantization.zero_point = 0.0099, 50
    found = np.array(run(node))
    assert (found.min(), found.max()) == (40, 60)


@pytest.mark.parametrize("dtype", ["int8", "int16"])
@pytest.mark.parametrize("activation", ["RELU", "NONE"])
def test_only_tanh_is_taken_as_the_activation(draw, dtype, activation):
    node, _ = integer_lstm(draw, draw.input(dtype, (1, 2, 3)), 4, time_major=False)
    node.options["fused_activation_function"] = activation
    assert_refused(node, f"({SEQUENCE}): is quantised, so its fused activation must be TANH")


def test_an_output_in_another_scale_than_the_state_is_refused(draw, x):
    node, _ = integer_lstm(draw, x, 4, time_major=False)
    node.outputs[0].quantization = Quantization(1.0)
    assert_refused(node, "must have the scale and zero point of")


def test_the_full_kernel_takes_no_uint8(draw):
    node, _ = integer_lstm(draw, draw.input("uint8", (1, 3)), 4)
    assert_refused(node, "has type uint8, expected int8")
