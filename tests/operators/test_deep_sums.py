"""A quantised layer gives the real result even where its sum passes 32 bits."""

import numpy as np
import pytest

from rig import Case, Node, Quantization, Tensor, check, constant, run, serialize
from rig.backends import backend_of
from rig.elementwise import fed
from rig.library import Configuration, interpreter

STRIDES = {"stride_h": 1, "stride_w": 1, "padding": "VALID"}
OPERATORS = ["FULLY_CONNECTED", "CONV_2D", "DEPTHWISE_CONV_2D", "TRANSPOSE_CONV", "BATCH_MATMUL"]


def layer(operator, x, weights, y, bias=None):
    """A node that multiplies a vector by a matrix, which has a row for each of two channels."""
    depth, matrix = x.shape[0], weights.data
    options = {} if operator in ("FULLY_CONNECTED", "BATCH_MATMUL") else STRIDES
    x.shape, weights.data = {
        "FULLY_CONNECTED": ((1, depth), matrix),
        "BATCH_MATMUL": ((1, depth), matrix.T),
        "DEPTHWISE_CONV_2D": ((1, 2, depth // 2, 1), matrix.T.reshape(1, 2, -1, 2)),
    }.get(operator, ((1, 1, 1, depth), matrix.reshape(2, 1, 1, depth)))
    weights.shape = weights.data.shape
    x.feeds = [feed.reshape(x.shape) for feed in x.feeds]
    inputs = [constant([1, 1, 1, 2]), weights, x] if operator == "TRANSPOSE_CONV" else [x, weights]
    return Node(operator, inputs + [bias] * bool(bias), [y], **options)


def check_pair(node, expected, *, may_fall_back=True):
    shape = (1, 2) if len(node.inputs[1].shape) == 2 else (1, 1, 1, 2)
    result = np.array(expected, node.outputs[0].dtype).reshape(shape)
    check(Case(node, lambda _: result, 1e-5, may_fall_back=may_fall_back))


def quantized(dtype, scale, zero_point=0):
    return Tensor(dtype, None, Quantization(scale, zero_point))


def light_and_heavy(depth, dtype="int8", zero_point=0):
    """Only the second channel can overflow. Its weights are -127."""
    rows = np.outer([0, -127], np.ones(depth)) + zero_point
    return constant(rows, dtype, Quantization(1, zero_point))


@pytest.mark.parametrize("operator", OPERATORS)
def test_int8(operator):
    x = fed([127] * 70_000, "int8", Quantization(1, -128))
    node = layer(operator, x, light_and_heavy(70_000), quantized("int8", 255 * 127 * 700))
    check_pair(node, [0, -100])


@pytest.mark.parametrize("operator", OPERATORS[:4])
def test_uint8(operator):
    x = fed([255] * 70_000, "uint8", Quantization(1))
    y = quantized("uint8", 255 * 127 * 700, 128)
    check_pair(layer(operator, x, light_and_heavy(70_000, "uint8", 128), y), [128, 28])


@pytest.mark.parametrize("operator", OPERATORS[:4])
def test_int16_with_an_int32_bias(operator):
    x, y = fed([32767] * 600, "int16", Quantization(1)), quantized("int16", 32767 * 127)
    node = layer(operator, x, light_and_heavy(600), y, constant([0, 0]))
    check_pair(node, [0, -600], may_fall_back=operator == "DEPTHWISE_CONV_2D")


@pytest.mark.parametrize("value", [-32768, 255, 32767])
@pytest.mark.parametrize(("depth", "may_fall_back"), [(66_000, False), (140_000, True)])
def test_int16_on_either_side_of_what_its_bytes_can_sum(value, depth, may_fall_back):
    x = fed([value] * depth, "int16", Quantization(1))
    y = quantized("int16", abs(value) * 127 * depth / 1000)
    node = layer("FULLY_CONNECTED", x, light_and_heavy(depth), y)
    check_pair(node, [0, -1000 if value > 0 else 1000], may_fall_back=may_fall_back)


@pytest.mark.parametrize("last", [-32767, -32768])
def test_int16_on_either_side_of_what_one_pass_can_sum(last):
    x = fed([-32768] * 511 + [last] + [0] * 88, "int16", Quantization(1))
    weights = constant(np.outer([127, -128], np.ones(600)), "int8", Quantization(1))
    node = layer("FULLY_CONNECTED", x, weights, quantized("int16", 2**24))
    check_pair(node, [-127, 128], may_fall_back=False)


@pytest.mark.parametrize("bias_type", ["int32", "int64"])
@pytest.mark.parametrize("operator", ["CONV_2D", "TRANSPOSE_CONV"])
@pytest.mark.parametrize("channels", [1, 19])
def test_deep_int16_layers_have_the_references_bits(operator, bias_type, channels):
    """With padding, a stride, and enough pixels for several tiles.

    The second image is small enough to be summed in one pass, and the first is not.
    """
    random = np.random.default_rng(0)
    values = random.integers(-32768, 32768, (2, 13, 11, 151))
    values[1] //= 4
    x = fed(values, "int16", Quantization(1))
    weights = constant(random.integers(-127, 128, (channels, 3, 3, 151)), "int8", Quantization(1))
    bias = constant(random.integers(-(2**24), 2**24, channels), bias_type)
    inputs = [x, weights, bias]
    if operator == "TRANSPOSE_CONV":
        inputs = [constant([2, 26, 11, channels]), weights, x, bias]
    options = {"stride_h": 2, "stride_w": 1, "padding": "SAME"}
    node = Node(operator, inputs, [quantized("int16", 2**13)], **options)
    [[expected], *_] = run(node, Configuration(backends="reference", on_heap=True))
    check(Case(node, lambda _: expected))


@pytest.mark.parametrize("operator", OPERATORS)
def test_hybrid(operator):
    x = fed([1] * 140_000, "float32")
    node = layer(operator, x, light_and_heavy(140_000), Tensor("float32"))
    check_pair(node, [0, -127 * 140_000])


@pytest.mark.parametrize("operator", OPERATORS[:4])
@pytest.mark.parametrize("make_bias", [constant, fed])
@pytest.mark.parametrize(
    ("dtype", "bias_type"), [("int8", "int32"), ("int16", "int32"), ("int16", "int64")]
)
def test_a_bias_at_the_end_of_its_range(operator, make_bias, dtype, bias_type):
    bias = make_bias([np.iinfo(bias_type).max, np.iinfo(bias_type).min], bias_type)
    x, y = fed([100] * 2, dtype, Quantization(1)), quantized(dtype, 2**25)
    node = layer(operator, x, light_and_heavy(2), y, bias)
    check_pair(node, [64, -64] if bias_type == "int32" else [32767, -32768])


@pytest.mark.parametrize("operator", ["FULLY_CONNECTED", "CONV_2D", "BATCH_MATMUL"])
def test_light_weights_stay_on_the_fast_kernels_at_any_depth(operator):
    weights = constant(np.outer([1, -2], np.ones(70_000)), "int8", Quantization(1))
    x = fed([127] * 70_000, "int8", Quantization(1, -128))
    node = layer(operator, x, weights, quantized("int8", 255 * 7000))
    check_pair(node, [10, -20], may_fall_back=False)


def test_a_dead_channel_stays_on_the_fast_kernels():
    weights = constant([[1, 1], [127, 127]], "int8", Quantization([1, 1e-20]))
    x, bias = fed([3, 4], "int8", Quantization(1)), constant([0, 2**31 - 1])
    node = layer("CONV_2D", x, weights, quantized("int8", 1), bias)
    check_pair(node, [7, 0], may_fall_back=False)


# The bias alone gives exactly 9.5 or -9.5, so the sign of the products decides the output.
@pytest.mark.parametrize("operator", OPERATORS[:4])
@pytest.mark.parametrize(("value", "expected"), [(100, [-9, 10]), (-100, [-10, 9])])
def test_a_saturated_bias(operator, value, expected):
    weights = constant(np.full((2, 40), 127), "int8", Quantization(9.5 / 2**31))
    x, bias = fed([value] * 40, "int8", Quantization(1)), constant([-(2**31), 2**31 - 1])
    node = layer(operator, x, weights, quantized("int8", 1), bias)
    check_pair(node, expected)
    steps = set()
    with interpreter(serialize(node), Configuration()) as net:
        net.invoke([x.feeds[0]], steps)
    assert set(map(backend_of, steps)) == {"cpu"}  # `mcu` may fall back, since it packs nothing.


@pytest.mark.parametrize(
    ("y", "expected"), [(quantized("int8", 2**14 * 1400), 100), (Tensor("int32"), 2**31 - 1)]
)
def test_a_product_of_two_inputs(y, expected):
    a, b = (fed(np.full(s, -128), "int8", Quantization(1)) for s in ((1, 140_000), (140_000, 2)))
    check_pair(Node("BATCH_MATMUL", [a, b], [y]), [expected] * 2)


def test_a_hybrid_recurrent_product():
    x, weights = fed(np.ones((1, 140_000)), "float32"), light_and_heavy(140_000)
    state = Tensor("float32", (1, 2), variable=True)
    others = [constant(np.zeros((2, 2)), "int8", Quantization(1)), constant([0, 0], "float32")]
    check_pair(Node("RNN", [x, weights, *others, state], [x.like()]), [0, -127 * 140_000])


def test_int16_columns_that_tasks_share():
    random = np.random.default_rng(0)
    x = fed(random.integers(-32768, 32768, (3, 1100)), "int16", Quantization(1))
    weights = constant(random.integers(-127, 128, (300, 1100)), "int8", Quantization(1))
    node = Node("FULLY_CONNECTED", [x, weights], [quantized("int16", 2**13)])
    [[expected], *_] = run(node, Configuration(backends="reference", on_heap=True))
    check(Case(node, lambda _: expected))
