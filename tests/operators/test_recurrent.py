"""The float and hybrid RNN and LSTM operators, and SVDF."""

from dataclasses import dataclass, replace

import numpy as np
import pytest

from rig import (
    Case,
    MidgeError,
    Node,
    Oracle,
    Quantization,
    Sparsity,
    Tensor,
    assert_refused,
    constant,
    describe,
    run,
    serialize,
)
from rig.compare import assert_same
from rig.library import interpreter
from rig.recurrent import (
    ACTIVATIONS,
    CANDIDATE,
    Cell,
    draw_bias,
    draw_weights,
    recurrent_formula,
    recurrent_node,
    variable,
)
from rig.weighted import avoid_ties

WEIGHTS = "float32 int8 uint8"


@dataclass
class Layer:
    """What the cells of a node have in common."""

    dtype: str
    batches: int
    inputs: int
    auxiliary_inputs: int | None
    # A hybrid cell quantises its own results, where the last bit can tip a rounding. Without that
    # feedback it can be held to the same tolerance as a float one.
    has_feedback: bool

    def gates(self, draw, present, *shape):
        return [draw_weights(draw, self.dtype, shape) if there else None for there in present]

    def cell(self, draw, present, units, outputs):
        cell = Cell(
            weights=self.gates(draw, present, units, self.inputs),
            recurrent=self.gates(draw, present, units, outputs),
            biases=[draw_bias(draw, "float32", units) if there else None for there in present],
            state=variable("float32", (self.batches, outputs)),
        )
        if self.auxiliary_inputs is not None:
            cell.auxiliary = self.gates(draw, present, units, self.auxiliary_inputs)
        for weights in filter(None, cell.recurrent):
            weights.data *= self.has_feedback
        return cell


def draw_rnn_cell(draw, operator, layer, units):
    return layer.cell(draw, [True], units, units)


def draw_lstm_cell(draw, operator, layer, units):
    present = [not draw.flag(), True, True, True]
    projects = layer.has_feedback and draw.flag()
    outputs = draw.choice(units, draw.integer(1, units + 2)) if projects else units
    cell = layer.cell(draw, present, units, outputs)
    cell.memory = variable("float32", (layer.batches, units))
    if draw.flag():
        cell.peepholes = layer.gates(draw, present, units)
        cell.peepholes[CANDIDATE] = None
    if projects:
        cell.projection = draw_weights(draw, layer.dtype, (outputs, units))
        cell.projection_bias = draw_bias(draw, "float32", outputs) if draw.flag() else None
    # The spread of only a few values can be small enough to magnify rounding errors.
    if not operator.startswith("BI") and units >= 6 and draw.flag():
        cell.norms = [draw_weights(draw, "float32", (units,)) if it else None for it in present]
    if operator.startswith("UNI") and outputs == units and draw.one_in(3):
        for gate in np.flatnonzero(present):
            if not draw.one_in(4):
                cell.recurrent[gate] = draw_weights(draw, "float32", (units,))
    return cell


def litert_is_right(node, cells, auxiliary):
    """docs/testing.md says what it does otherwise."""
    x, options = node.inputs[0], node.options
    time_major, is_hybrid = options.get("time_major"), node.inputs[2].dtype != "float32"
    if 0 in x.shape:
        return False
    if node.operator.endswith("LSTM"):
        return (
            options["fused_activation_function"] != "NONE"
            and all(cell.state.shape[1] <= cell.memory.shape[1] for cell in cells)
            and len({(cell.state.shape, cell.memory.shape) for cell in cells}) == 1
            and (not options.get("merge_outputs") or time_major or x.shape[0] == 1)
        )
    if len(cells) == 2 and is_hybrid and time_major:
        return False
    if auxiliary and not any(cells[1].auxiliary):
        return time_major
    return not auxiliary or auxiliary.shape == x.shape or not (time_major or is_hybrid)


def draw_rows(draw, shape, **bounds):
    x = draw.input("float32", shape, **bounds)
    if 0 not in shape:
        avoid_ties(draw, x, shape[-1], **bounds)
    return x


def draw_layer(draw, operator, dtype, draw_cell, **options):
    batches, times, inputs = draw.integer(1, 3), draw.integer(1, 4), draw.channels(40)
    if draw.one_in(15):
        batches, times, inputs = draw.permutation([0, times, batches])
    options["fused_activation_function"] = draw.choice(*ACTIVATIONS) if draw.flag() else "TANH"
    options["asymmetric_quantize_inputs"] = draw.flag()
    leading = (batches,)
    if "SEQUENCE" in operator:
        options["time_major"] = draw.flag()
        leading = (times, batches) if options["time_major"] else (batches, times)
    x = draw_rows(draw, (*leading, inputs), low=-1, high=2)

    layer = Layer(dtype, batches, inputs, None, dtype == "float32" or draw.flag())
    units, auxiliary = [draw.channels(20)], None
    if operator.startswith("BI"):
        options["merge_outputs"] = draw.flag()
        units.append(draw.channels(20) if draw.one_in(4) else units[0])
        if draw.flag():
            layer.auxiliary_inputs = draw.choice(inputs, draw.channels(20), None)
            auxiliary = draw_rows(
                draw, (*leading, layer.auxiliary_inputs or inputs), low=-2, high=1
            )
    cells = [draw_cell(draw, operator, layer, count) for count in units]
    outputs = [x.like() for _ in range(1 if options.get("merge_outputs") else len(cells))]
    node = recurrent_node(operator, x, cells, outputs, auxiliary, **options)

    # The formula also judges some cases that LiteRT could, which shows that the two agree.
    use_litert = litert_is_right(node, cells, auxiliary) and not draw.one_in(6)
    oracle = Oracle.REFERENCE if use_litert else recurrent_formula(node, cells, auxiliary)
    return Case(node, oracle, 1e-2 if dtype != "float32" and layer.has_feedback else 2e-5)


@describe("RNN UNIDIRECTIONAL_SEQUENCE_RNN BIDIRECTIONAL_SEQUENCE_RNN", WEIGHTS, examples=60)
def test_rnn(draw, operator, dtype):
    return draw_layer(draw, operator, dtype, draw_rnn_cell)


@describe("LSTM UNIDIRECTIONAL_SEQUENCE_LSTM BIDIRECTIONAL_SEQUENCE_LSTM", WEIGHTS, examples=60)
def test_lstm(draw, operator, dtype):
    clips = {"cell_clip": draw.choice(0.0, 0.3, 10.0), "proj_clip": draw.choice(0.0, 0.2)}
    case = draw_layer(draw, operator, dtype, draw_lstm_cell, **clips)
    inputs = case.model.inputs
    if len(inputs) == 24 and not inputs[-1] and draw.flag():
        del inputs[20:]  # As in files from before layer normalisation.
    return case


def test_sparse_hybrid_weights_act_as_dense_ones(draw):
    x = draw.input("float32", (2, 32))
    cell = Layer("int8", 2, 32, None, has_feedback=True).cell(draw, [True] * 4, 16, 16)
    cell.memory = variable("float32", (2, 16))
    node = recurrent_node("LSTM", x, [cell], [x.like()], fused_activation_function="TANH")
    for weights in cell.weights + cell.recurrent:
        weights.data[::3, :16] = 0
    dense = run(node)
    for weights in cell.weights + cell.recurrent:
        weights.sparsity = Sparsity(["DENSE", "SPARSE_CSR", "DENSE"], {1: 16})
    assert_same(run(node), dense, tolerance=0)


def basic_lstm(draw, dtype, batches, inputs, cells, keeps_state=True):
    is_real = dtype == "float32"
    wide = dtype if is_real else "int16"
    unit, q4_11 = (None, None) if is_real else (Quantization(2**-7, 128), Quantization(2**-11))
    x = draw.input(dtype, (batches, inputs), unit)
    make_state = variable if keeps_state else draw.input
    state, cell = (
        make_state(dtype, (batches, cells), unit),
        make_state(wide, (batches, cells), q4_11),
    )
    shape = (4 * cells, inputs + cells)
    if is_real:
        weights, bias = draw_weights(draw, dtype, shape), draw_bias(draw, dtype, 4 * cells)
    else:
        # At smaller scales the products are shifted, and LiteRT rounds those ties another way.
        middle = draw.integer(20, 235)
        quantization = Quantization(draw.scale(2**-6, 2**-4), middle)
        weights = draw.constant(dtype, shape, quantization, low=middle - 20, high=middle + 20)
        bias = draw_bias(draw, "int32", 4 * cells, weights.scale / 128)
    outputs = [state.like(), cell.like(), x.like(), draw.output(wide)]
    options = {"kernel_type": "BASIC", "fused_activation_function": "TANH"}
    return Node("LSTM", [x, state, weights, bias, cell], outputs, **options)


@describe("LSTM", "float32 uint8", examples=30)
def test_basic_lstm(draw, operator, dtype):
    sizes = draw.integer(1, 3), draw.channels(40), draw.channels(20)
    return Case(basic_lstm(draw, dtype, *sizes, keeps_state=not draw.flag()), tolerance=2e-5)


@pytest.mark.parametrize(
    "option", [{"fused_activation_function": "RELU"}, {"cell_clip": 1.0}, {"proj_clip": 1.0}]
)
def test_the_basic_kernel_refuses_the_options_of_the_full_one(draw, option):
    node = basic_lstm(draw, "float32", 1, 2, 3)
    node.options |= option
    assert_refused(node, "(LSTM): has the basic kernel, which needs the fused activation TANH")


def test_the_basic_kernel_refuses_an_input_in_another_scale(draw):
    node = basic_lstm(draw, "uint8", 1, 2, 3)
    node.inputs[0].quantization = Quantization(0.5, 128)
    assert_refused(node, "must have the scale 1/128 and zero point 128")


def svdf(draw, x, weight_type, state, rank, units, memory, **options):
    """`state` gives the type and the quantisation of the state."""
    is_real, filters = x.dtype == "float32", rank * units
    features = draw_weights(draw, weight_type, (filters, x.shape[1]))
    time = draw_weights(draw, weight_type if is_real else state.dtype, (filters, memory))
    bias_format = ("float32", units) if is_real else ("int32", units, state.scale * time.scale)
    held = variable(state.dtype, (x.shape[0], filters * memory), state.quantization)
    inputs = [x, features, time, draw_bias(draw, *bias_format), held]
    return Node("SVDF", inputs, [draw.output(x.dtype, (x.shape[0], units))], rank=rank, **options)


@describe("SVDF", f"{WEIGHTS} int16-state int8-state")
def test_svdf(draw, operator, variant):
    shape = draw.integer(1, 3), draw.channels(40)
    sizes = draw.integer(1, 3), draw.channels(20), draw.integer(1, 5)
    oracle = Oracle.MICRO if variant == "int8-state" else Oracle.REFERENCE
    if variant.endswith("state"):
        # Upstream lets a state with a zero point wrap, and leaves RELU to the output's range.
        state = draw.output(variant.removesuffix("-state"), None, Quantization(draw.scale()))
        x = draw.input("int8", shape)
        node = svdf(draw, x, "int8", state, *sizes, fused_activation_function="RELU")
        node.outputs[0].quantization.zero_point = -128
    else:
        x = draw.input("float32", shape)
        node = svdf(
            draw,
            x,
            variant,
            x,
            *sizes,
            fused_activation_function=draw.choice(*ACTIVATIONS),
            asymmetric_quantize_inputs=draw.flag(),
        )
    if oracle is Oracle.MICRO:
        # It forms its factors in double. Powers of two make them the same in float32.
        for tensor in (node.inputs[1], state, node.outputs[0]):
            tensor.quantization.scale = 2.0 ** round(np.log2(tensor.scale))
        node.inputs[3].quantization.scale = state.scale * node.inputs[2].scale
    elif draw.flag():
        node.inputs[3] = None
    # Enough runs for the first features to leave the memory.
    x.feeds = [draw.values(x.dtype, shape) for _ in range(sizes[2] + 2)]
    if variant in ("int8", "uint8"):
        avoid_ties(draw, x, shape[1])
    return Case(node, oracle, 2e-5)


# Refusals


def full_node(draw, operator):
    """A float node that has every input it can have, with no two sizes alike."""
    x = draw.input("float32", (2, 6, 3) if "SEQUENCE" in operator else (2, 3))
    if operator == "SVDF":
        return svdf(draw, x, "float32", x, rank=2, units=4, memory=5)
    if operator == "basic":
        return basic_lstm(draw, "float32", 2, 3, 4)
    two_way, is_lstm = operator.startswith("BI"), operator.endswith("LSTM")
    layer = Layer("float32", 2, 3, 7 if two_way else None, has_feedback=True)
    present = [True] * (4 if is_lstm else 1)
    cells = [layer.cell(draw, present, 4, 5 if is_lstm else 4) for _ in range(1 + two_way)]
    for cell in cells if is_lstm else ():
        cell.memory = variable("float32", (2, 4))
        cell.peepholes, cell.norms = (layer.gates(draw, present, 4) for _ in range(2))
        cell.projection, cell.projection_bias = layer.gates(draw, [True], 5, 4) + layer.gates(
            draw, [True], 5
        )
    auxiliary = draw.input("float32", (2, 6, 7)) if two_way else None
    options = {"time_major": False} if "SEQUENCE" in operator else {}
    return recurrent_node(operator, x, cells, [x.like() for _ in cells], auxiliary, **options)


OPERATORS = ["SVDF", "basic"] + [
    kind + cell
    for cell in ("RNN", "LSTM")
    for kind in ("", "UNIDIRECTIONAL_SEQUENCE_", "BIDIRECTIONAL_SEQUENCE_")
]


@pytest.mark.parametrize("operator", OPERATORS)
def test_every_input_is_checked(draw, operator):
    node = full_node(draw, operator)
    assert run(node)
    optional = {"SVDF": [3], "BIDIRECTIONAL_SEQUENCE_LSTM": [17, 34]}.get(operator, [17])
    for position, right in enumerate(list(node.inputs)):
        changes = [{"dtype": "int32"}] + [
            {"shape": tuple(n + (axis == longer) for axis, n in enumerate(right.shape))}
            for longer in range(len(right.shape))
            # A unidirectional layer takes a sequence of any length.
            if (position, longer) != (0, 1) or not operator.startswith("UNI")
        ]
        wrong = [replace(right, data=None, feeds=(), **change) for change in changes]
        for tensor in wrong + [None] * (position not in optional):
            node.inputs[position] = tensor
            with (
                pytest.raises(
                    MidgeError, match=r"expected|must hold|input \d+ is|missing operators"
                ),
                interpreter(serialize(node)),
            ):
                pass
        node.inputs[position] = right


@pytest.mark.parametrize("operator", OPERATORS)
def test_the_count_of_outputs_is_checked(draw, operator):
    node = full_node(draw, operator)
    node.outputs.append(node.outputs[0].like())
    assert_refused(node, f"{len(node.outputs)} outputs, expected")


@pytest.mark.parametrize(
    ("operator", "options", "message"),
    [
        ("SVDF", {"rank": 0}, "has rank 0, expected a divisor of its 8 filters"),
        ("SVDF", {"rank": 3}, "has rank 3, expected a divisor of its 8 filters"),
        ("LSTM", {"kernel_type": 2}, "has the kernel type 2"),
        ("RNN", {"fused_activation_function": 6}, "has the fused activation 6"),
    ],
)
def test_bad_options_are_refused(draw, operator, options, message):
    node = full_node(draw, operator)
    node.options |= options
    assert_refused(node, message)


def unit_svdf(inputs, state, weight=1, memory=1, output_scale=1, **options):
    """One filter whose weights are all alike, with a run for each input. Other scales are 1."""
    one = Quantization(1)
    x = Tensor("int8", (1, 1), one, feeds=[np.int8([[value]]) for value in inputs])
    weights = [constant([[1]], "int8", one), constant([[weight] * memory], state.dtype, one)]
    held = variable(state.dtype, (1, memory), state.quantization)
    y = Tensor("int8", None, Quantization(output_scale))
    return Node("SVDF", [x, *weights, None, held], [y], rank=1, **options)


WIDE_STATE = Tensor("int16", None, Quantization(1))


@pytest.mark.parametrize(
    ("activation", "expected"),
    [("NONE", [10, -10]), ("RELU", [10, 0]), ("RELU6", [6, 0]), ("RELU_N1_TO_1", [1, -1])],
)
def test_quantised_svdf_applies_its_activation(activation, expected):
    node = unit_svdf([10, -10], WIDE_STATE, fused_activation_function=activation)
    assert np.ravel(run(node)).tolist() == expected


def test_quantised_svdf_refuses_tanh():
    node = unit_svdf([10], WIDE_STATE, fused_activation_function="TANH")
    assert_refused(node, "(SVDF): is int8, so its fused activation cannot be TANH")


def test_quantised_svdf_refuses_a_bias_in_the_wrong_scale():
    node = unit_svdf([10], WIDE_STATE)
    scale = node.inputs[4].scale * node.inputs[2].scale
    node.inputs[3] = constant([round(20 / scale)], "int32", Quantization(scale))
    assert np.ravel(run(node)).tolist() == [30]
    node.inputs[3].quantization.scale *= 2
    assert_refused(node, "is a bias, so its scale must be")


def test_quantised_svdf_sums_past_32_bits():
    node = unit_svdf([1] * 4, Tensor("int16", None, Quantization(2**-15)), 32767, 4, 2**12)
    assert np.ravel(run(node)).tolist() == [8, 16, 24, 32]


def test_the_int8_state_of_svdf_saturates():
    node = unit_svdf([20, -100], Tensor("int8", None, Quantization(1, -50)))
    assert np.ravel(run(node)).tolist() == [20, -78]


def test_svdf_without_memory_is_refused(draw):
    x = draw.input("float32", (1, 3))
    assert_refused(svdf(draw, x, "float32", x, rank=1, units=2, memory=0), "have no memory")


@pytest.mark.parametrize(
    ("quantization", "message"),
    [
        (None, "but no scale"),
        (Quantization([0.1, 0.2]), "has 2 scales, expected 1"),
        (Quantization(0.1, 3), "has the zero point 3, expected 0"),
    ],
)
def test_hybrid_weights_have_one_scale(draw, quantization, message):
    x = draw.input("float32", (1, 3))
    node = svdf(draw, x, "int8", x, rank=1, units=2, memory=2)
    node.inputs[2].quantization = quantization
    assert_refused(node, message)
