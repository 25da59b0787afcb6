"""Ordinary models that other runtimes got wrong, according to their public bug reports."""

import weakref
from dataclasses import replace

import numpy as np
import pytest

import midge
from rig import Case, Node, Oracle, Quantization, Tensor, check, constant, run, serialize
from rig.case import CONFIGURATIONS
from rig.compare import assert_same
from rig.control import Block
from rig.library import interpreter
from rig.weighted import SUM_TOLERANCE, avoid_ties, draw_layer, fully_connected_formula

from .test_integer_lstm import integer_lstm


def convolution(draw, x, weights_shape, stride=1, operator="CONV_2D", **options):
    axis = 0 if operator == "CONV_2D" else 3
    weights, bias, y = draw_layer(draw, x, weights_shape, axis, per_channel=x.dtype == "int8")
    options |= {"padding": "SAME", "stride_h": stride, "stride_w": stride}
    return Case(Node(operator, [x, weights, bias], [y], **options), tolerance=SUM_TOLERANCE)


def test_every_kernel_rounds_a_large_convolution_alike(draw):
    check(convolution(draw, draw.input("int8", (1, 40, 40, 8)), (32, 3, 3, 8)))


@pytest.mark.parametrize("image", [(8, 9), (9, 8)])
def test_one_axis_is_padded_at_both_ends_and_the_other_at_one(draw, image):
    x = draw.input("int8", (1, *image, 8))
    check(convolution(draw, x, (8, 3, 3, 8), stride=2))
    check(convolution(draw, x, (1, 3, 3, 8), 2, "DEPTHWISE_CONV_2D", depth_multiplier=1))


@pytest.mark.parametrize("dtype", ["float32", "int8"])
@pytest.mark.parametrize("filter_depth", [16, 1])
def test_grouped_convolution(draw, dtype, filter_depth):
    check(convolution(draw, draw.input(dtype, (1, 6, 6, 64)), (64, 3, 3, filter_depth)))


@pytest.mark.parametrize("dtype", ["float32", "int8"])
def test_a_dilated_convolution_in_three_operators_is_padded_with_real_zeros(dtype):
    def real(values, zero_point=0):
        quantization = Quantization(1.0, zero_point) if dtype == "int8" else None
        return constant(np.add(values, zero_point if quantization else 0), dtype, quantization)

    ones, block = real(np.ones((1, 5, 5, 1)), -20), Block()
    x = Tensor(dtype, ones.shape, ones.quantization, feeds=[ones.data] * 2)
    bias = constant([0], "int32", Quantization(1.0)) if dtype == "int8" else real([0])
    y = block.apply("SPACE_TO_BATCH_ND", x, constant([2, 2]), constant([[2, 3], [2, 3]]))
    options = {"padding": "VALID", "stride_h": 1, "stride_w": 1}
    y = block.apply("CONV_2D", y, real(np.ones((1, 3, 3, 1))), bias, **options)
    block.apply("BATCH_TO_SPACE_ND", y, constant([2, 2]), constant([[0, 1], [0, 1]]))
    taps_inside = [2, 2, 3, 2, 2]
    sums = real(np.outer(taps_inside, taps_inside).reshape(x.shape), -20)
    check(Case(block.nodes, lambda _: sums.data))


def test_borders_are_padded_with_the_zero_point(draw):
    x = draw.input("int8", (1, 49, 10, 1), Quantization(0.58, 83))
    check(convolution(draw, x, (64, 10, 4, 1), stride=2))


@pytest.mark.parametrize(("per_channel", "has_bias"), [(True, True), (False, False)])
def test_fully_connected_with_a_scale_per_channel_or_no_bias(draw, per_channel, has_bias):
    x = draw.input("int8", (3, 40))
    weights, bias, y = draw_layer(draw, x, (21, 40), per_channel=per_channel)
    node = Node("FULLY_CONNECTED", [x, weights, bias if has_bias else None], [y])
    check(Case(node, fully_connected_formula(node)))


def transposed_convolution(draw, x, weights_shape, **options):
    weights, bias, y = draw_layer(draw, x, weights_shape)
    shape = constant([1, 2 * x.shape[1], 2 * x.shape[2], weights_shape[0]])
    options |= {"padding": "SAME", "stride_h": 2, "stride_w": 2}
    return Node("TRANSPOSE_CONV", [shape, weights, x, bias], [y], **options)


def test_a_quantized_transposed_convolution_applies_its_activation(draw):
    x = draw.input("int8", (1, 8, 8, 8), Quantization(0.2))
    node = transposed_convolution(draw, x, (8, 2, 2, 8), fused_activation_function="RELU6")
    (y,) = node.outputs
    y.quantization = Quantization(0.125)
    check(node)
    assert (run(node)[0][0].min(), run(node)[0][0].max()) == (0, 6 / y.scale)


def test_a_transposed_convolution_pads_each_axis_for_its_own_taps(draw):
    node = transposed_convolution(draw, draw.input("float32", (1, 50, 54, 3)), (4, 3, 6, 3))
    check(Case(node, tolerance=SUM_TOLERANCE))


@pytest.mark.parametrize("operator", ["CONV_2D", "FULLY_CONNECTED"])
def test_float_activations_with_int8_weights(draw, operator):
    x = draw.input("float32", (2, 1, 1, 32))
    avoid_ties(draw, x, 32)
    is_conv = operator == "CONV_2D"
    shape = (8, 1, 1, 32) if is_conv else (8, 32)
    weights, bias, y = draw_layer(draw, x, shape, per_channel=True, weights_dtype="int8")
    options = {"stride_h": 1, "stride_w": 1} if is_conv else {"asymmetric_quantize_inputs": True}
    check(Case(Node(operator, [x, weights, bias], [y], **options), tolerance=SUM_TOLERANCE))


def test_fully_connected_of_rank_7(draw):
    x = draw.input("float32", (2, 1, 2, 1, 3, 2, 5))
    weights, bias, y = draw_layer(draw, x, (4, 5))
    node = Node("FULLY_CONNECTED", [x, weights, bias], [y], keep_num_dims=True)
    check(Case(node, tolerance=SUM_TOLERANCE))


@pytest.mark.parametrize("operator", ["MAX_POOL_2D", "AVERAGE_POOL_2D"])
@pytest.mark.parametrize("dtype", ["float32", "int8"])
def test_pooling_computes_every_item_of_a_batch(draw, operator, dtype):
    x = draw.input(dtype, (3, 4, 4, 5))
    check(Node(operator, [x], [x.like()], filter_height=2, filter_width=2, stride_h=2, stride_w=2))


def test_mean_of_the_last_axis_is_not_taken_for_pooling(draw):
    x = draw.input("int8", (1, 3, 3, 3))
    check(Node("MEAN", [x, constant([3])], [draw.output("int8")], keep_dims=True))


def test_a_global_maximum_ignores_what_the_arena_held(draw):
    x = draw.input("int8", (1, 2, 2, 8))
    check(Node("REDUCE_MAX", [x, constant([1, 2])], [x.like()], keep_dims=False))


@pytest.mark.parametrize("scale", [2**-19, 1e-7, 1e-30])
def test_add_saturates_when_its_output_multiplier_exceeds_1(draw, scale):
    a, b = (draw.input("int8", (200,), Quantization(1.0), low=-2, high=2) for _ in range(2))
    node = Node("ADD", [a, b], [Tensor("int8", None, Quantization(scale))])
    # LiteRT aborts.
    check(Case(node, lambda v: np.int8(np.clip((v[a] + v[b]) / scale, -128, 127))))


@pytest.mark.parametrize("dtype", ["float32", "int8"])
@pytest.mark.parametrize("outer", [(), (2,)])
def test_mul_broadcasts_at_ranks_5_and_6(draw, dtype, outer):
    a, b = draw.input(dtype, (*outer, 2, 1, 3, 1, 4)), draw.input(dtype, (1, 3, 1, 2, 4))
    check(Node("MUL", [a, b], [draw.output(dtype)], fused_activation_function="NONE"))


@pytest.mark.parametrize("dtype", ["float32", "int8", "uint8"])
def test_a_mask_is_not_shifted_by_resizing(draw, dtype):
    x = draw.input(dtype, (1, 33, 33, 2))
    check(Node("RESIZE_BILINEAR", [x, constant([257, 257])], [x.like()], align_corners=True))


@pytest.mark.parametrize("dtype", ["int8", "int16"])
def test_an_integer_lstm_keeps_its_state_and_keeps_batches_apart(draw, dtype):
    x = draw.input(dtype, (3, 2, 8))
    node, _ = integer_lstm(draw, x, cells=6, time_major=False)
    if dtype == "int16":
        node.intermediates = []
    check(Case(node, Oracle.MICRO if dtype == "int16" else Oracle.REFERENCE))

    clip = x.feeds[0]
    for configuration in CONFIGURATIONS:
        with interpreter(serialize(node), configuration) as net:
            (first,), (second,) = net.invoke([clip]), net.invoke([clip])
            net.reset()
            (reordered,) = net.invoke([clip[::-1]])
        assert not np.array_equal(first, second)
        np.testing.assert_array_equal(reordered, first[::-1])


def test_an_lstm_written_as_a_loop_with_an_integer_counter(draw):
    times, batches, width, units = 5, 2, 7, 4
    x = draw.input("float32", (times, batches, width), low=-1, high=1)
    weights = draw.constant("float32", (4, units, width + units), low=-1, high=1).data

    def cell(block, time, state, memory, sequence):
        both = block.apply("CONCATENATION", block.apply("GATHER", sequence, time), state, axis=1)
        sums = (block.apply("FULLY_CONNECTED", both, constant(w, "float32"), None) for w in weights)
        admit, keep, fresh, show = map(block.apply, ["LOGISTIC"] * 2 + ["TANH", "LOGISTIC"], sums)
        memory = block.add(block.apply("MUL", keep, memory), block.apply("MUL", admit, fresh))
        return [block.apply("MUL", show, block.apply("TANH", memory)), memory, sequence]

    block, zeros = Block(), constant(np.zeros((batches, units)), "float32")
    state, memory, _ = block.repeat(constant(times), cell, zeros, zeros, x)
    check(Case(block.graph([x], [state, memory]), tolerance=SUM_TOLERANCE))


def test_an_input_survives_operators_that_could_work_in_place(draw):
    block, x = Block(), draw.input("float32", (4, 6))
    y = block.apply("NEG", block.apply("RESHAPE", x, constant([24])))
    net = midge.Interpreter(model_content=serialize(block.graph([x], [y])))
    net.allocate_tensors()
    net.set_tensor(0, x.feeds[0])
    for _ in range(2):
        net.invoke()
        result = net.get_tensor(net.get_output_details()[0]["index"])
        np.testing.assert_array_equal(result, -x.feeds[0].ravel())


@pytest.mark.parametrize("had_a_plan", [False, True])
def test_an_interpreter_is_destroyed_after_a_failed_allocation(draw, had_a_plan):
    case = convolution(draw, draw.input("float32", (1, 5, 5, 3)), (4, 3, 3, 3))
    net = midge.Interpreter(model_content=serialize(case.model), num_threads=2)
    if had_a_plan:
        net.allocate_tensors()
    net.resize_tensor_input(0, [1, 12_000, 12_000, 3])
    with pytest.raises(RuntimeError, match="2 GiB"):
        net.allocate_tensors()
    remains = weakref.ref(net)
    del net
    assert remains() is None


@pytest.mark.parametrize("offset", [1, 2, 4])
def test_a_model_at_an_unaligned_address(draw, offset):
    case = convolution(draw, draw.input("float32", (1, 5, 5, 3)), (4, 3, 3, 3))
    for configuration in CONFIGURATIONS:
        moved = replace(configuration, model_offset=offset, on_heap=True)
        assert_same(run(case.model, moved), run(case.model, configuration), tolerance=0)
