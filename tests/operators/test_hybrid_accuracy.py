"""A hybrid operator is at least as accurate as on default LiteRT, which has XNNPACK.

Each runtime's error is measured from the float operator on the weights' real values.
"""

import numpy as np
import pytest

from rig import Draw, Node, Oracle, Quantization, Tensor, constant, serialize
from rig.case import CONFIGURATIONS
from rig.hybrid import in_floats
from rig.library import run_file
from rig.upstream import run_upstream

DEPTH, UNITS = 64, 32
IMAGES = (2, 9, 9, DEPTH)

# Two ways of rounding that are as good as each other still differ on a few ties.
ALLOWED_RATIO = 1.02


def rectified(rng, shape):
    """With a zero point, these get twice the levels."""
    return np.maximum(rng.normal(size=shape), 0)


def uneven_rows(rng, shape):
    """With a scale for each row, the small rows keep their precision."""
    return rng.normal(1, 1, shape) * np.exp(rng.normal(size=(*shape[:-1], 1)))


def outlying_channel(rng, shape):
    """As in a transformer's residual stream."""
    values = rng.normal(size=shape)
    values[..., 3] += 40
    return values


def weights_of(draw, dtype, shape, axis):
    """Without an axis they have one scale."""
    scales = draw.rng.uniform(0.001, 0.002, 1 if axis is None else shape[axis])
    low = {"low": -127} if dtype == "int8" else {}
    return draw.constant(dtype, shape, Quantization(scales, 0, axis or 0), **low)


def bias_of(draw, count=UNITS):
    return draw.constant("float32", (count,), low=-0.1, high=0.1)


def fully_connected(draw, dtype, axis, flag):
    x = Tensor("float32", (4, 20, DEPTH))
    inputs = [x, weights_of(draw, dtype, (UNITS, DEPTH), axis), bias_of(draw)]
    return x, Node("FULLY_CONNECTED", inputs, [x.like()], asymmetric_quantize_inputs=flag)


def batch_matmul(draw, adj_x, adj_y, flag):
    x = Tensor("float32", (2, DEPTH, DEPTH))
    weights = weights_of(draw, "int8", (2, UNITS, DEPTH) if adj_y else (2, DEPTH, UNITS), None)
    options = {"adj_x": adj_x, "adj_y": adj_y, "asymmetric_quantize_inputs": flag}
    return x, Node("BATCH_MATMUL", [x, weights], [x.like()], **options)


def conv_2d(draw, dtype, axis, taps, stride=1, groups=1, padding="SAME"):
    x = Tensor("float32", IMAGES)
    weights = weights_of(draw, dtype, (UNITS, taps, taps, DEPTH // groups), axis)
    options = {"padding": padding, "stride_h": stride, "stride_w": stride}
    return x, Node("CONV_2D", [x, weights, bias_of(draw)], [x.like()], **options)


def depthwise_conv_2d(draw, taps):
    x = Tensor("float32", IMAGES)
    inputs = [x, weights_of(draw, "int8", (1, taps, taps, DEPTH), 3), bias_of(draw, DEPTH)]
    options = {"padding": "SAME", "stride_h": 1, "stride_w": 1, "depth_multiplier": 1}
    return x, Node("DEPTHWISE_CONV_2D", inputs, [x.like()], **options)


def transpose_conv(draw, taps, stride):
    x = Tensor("float32", IMAGES)
    shape = constant([2, 9 * stride, 9 * stride, UNITS])
    inputs = [shape, weights_of(draw, "int8", (UNITS, taps, taps, DEPTH), 0), x]
    options = {"padding": "SAME", "stride_h": stride, "stride_w": stride}
    return x, Node("TRANSPOSE_CONV", inputs, [x.like()], **options)


def state(*shape):
    return Tensor("float32", shape, variable=True)


def rnn(draw, operator, flag):
    x = Tensor("float32", (40, DEPTH) if operator == "RNN" else (10, 4, DEPTH))
    matrices = [weights_of(draw, "int8", (UNITS, depth), None) for depth in (DEPTH, UNITS)]
    inputs = [x, *matrices, bias_of(draw), state(x.shape[0], UNITS)]
    options = {"fused_activation_function": "TANH", "asymmetric_quantize_inputs": flag}
    return x, Node(operator, inputs, [x.like()], **options)


def lstm(draw, operator, flag):
    x = Tensor("float32", (40, DEPTH) if operator == "LSTM" else (10, 4, DEPTH))
    depths = [DEPTH] * 4 + [UNITS] * 4
    matrices = [weights_of(draw, "int8", (UNITS, depth), None) for depth in depths]
    biases = [bias_of(draw) for _ in range(4)]
    states = [state(x.shape[0], UNITS) for _ in range(2)]
    inputs = [x, *matrices, None, None, None, *biases, None, None, *states]
    options = {"fused_activation_function": "TANH", "asymmetric_quantize_inputs": flag}
    return x, Node(operator, inputs, [x.like()], **options)


def svdf(draw, flag):
    x = Tensor("float32", (40, DEPTH))
    matrices = [weights_of(draw, "int8", (UNITS, depth), None) for depth in (DEPTH, 4)]
    inputs = [x, *matrices, bias_of(draw), state(40, UNITS * 4)]
    return x, Node("SVDF", inputs, [x.like()], rank=1, asymmetric_quantize_inputs=flag)


FLAGS = (False, True)
FORMS = [
    *(
        (fully_connected, dtype, axis, flag)
        for dtype in ("int8", "int4", "int2")
        for axis in (None, 0)
        for flag in FLAGS
    ),
    *((batch_matmul, adj_x, adj_y, flag) for adj_x in FLAGS for adj_y in FLAGS for flag in FLAGS),
    *(
        (conv_2d, dtype, axis, taps, stride)
        for dtype in ("int8", "int4")
        for axis in (None, 0)
        for taps, stride in ((1, 1), (1, 2), (3, 1))
    ),
    (conv_2d, "int8", 0, 1, 1, 1, "VALID"),
    (conv_2d, "int8", 0, 1, 1, 2),
    (conv_2d, "int8", 0, 3, 1, 2),
    *((depthwise_conv_2d, taps) for taps in (1, 3)),
    *((transpose_conv, taps, stride) for taps, stride in ((1, 1), (2, 2), (3, 2))),
    *((rnn, name, flag) for name in ("RNN", "UNIDIRECTIONAL_SEQUENCE_RNN") for flag in FLAGS),
    *((lstm, name, flag) for name in ("LSTM", "UNIDIRECTIONAL_SEQUENCE_LSTM") for flag in FLAGS),
    *((svdf, flag) for flag in FLAGS),
]


def name_of(form):
    return "-".join(map(str, (form[0].__name__, *form[1:])))


@pytest.mark.parametrize("values", [rectified, uneven_rows, outlying_channel])
@pytest.mark.parametrize("form", FORMS, ids=name_of)
def test_no_less_accurate_than_default_litert(form, values):
    draw = Draw.seeded()
    x, node = form[0](draw, *form[1:])
    feed = values(draw.rng, x.shape).astype(np.float32)
    constants = {tensor: tensor.data for tensor in node.inputs if tensor}
    exact = in_floats(node, constants | {x: feed})
    node.outputs[0].shape = exact.shape  # XNNPACK leaves alone a node whose output has none.

    def error(runs):
        return np.linalg.norm(runs[0][0] - exact)

    file = serialize(node)
    theirs = error(run_upstream(Oracle.XNNPACK, file, [[feed]], 1))
    assert theirs < 0.1 * np.linalg.norm(exact), "LiteRT is too far out to set a bar"
    for configuration in CONFIGURATIONS:
        assert error(run_file(file, [[feed]], configuration)) <= ALLOWED_RATIO * theirs
