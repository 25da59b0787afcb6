"""Infinities and huge values, such as the masks of attention layers hold."""

import numpy as np
import pytest

from rig import Node, Quantization, Tensor, check, constant, run
from rig.elementwise import fed

ONE = constant(np.ones((1, 1, 1, 1)), "float32")
BIAS = constant([0], "float32")
WINDOW = {"padding": "VALID", "stride_w": 1, "stride_h": 1}
POOL = WINDOW | {"filter_width": 1, "filter_height": 1}


@pytest.mark.parametrize("activation", ["NONE", "RELU"])
@pytest.mark.parametrize(
    ("operator", "operands", "options"),
    [
        *((operator, [ONE], {}) for operator in ("ADD", "SUB", "MUL", "DIV")),
        ("CONV_2D", [ONE, BIAS], WINDOW),
        ("DEPTHWISE_CONV_2D", [ONE, BIAS], WINDOW | {"depth_multiplier": 1}),
        ("FULLY_CONNECTED", [constant([[1]], "float32"), BIAS], {}),
        ("AVERAGE_POOL_2D", [], POOL),
        ("MAX_POOL_2D", [], POOL),
    ],
)
def test_every_fused_activation_clamps_infinities(operator, operands, options, activation):
    x = fed(np.reshape([np.inf, 1, -np.inf, -1], (1, 2, 2, 1)), "float32")
    check(
        Node(operator, [x, *operands], [x.like()], fused_activation_function=activation, **options)
    )


def test_a_wholly_masked_row_has_a_uniform_softmax():
    scores, masked = fed([[1, 2], [3, 4]], "float32"), Tensor("float32")
    mask = constant([[0, -np.inf], [-np.inf, -np.inf]], "float32")
    nodes = [
        Node("ADD", [scores, mask], [masked], fused_activation_function="NONE"),
        Node("SOFTMAX", [masked], [Tensor("float32")], beta=1.0),
    ]
    check(nodes)
    np.testing.assert_allclose(run(nodes)[0][0], [[1, 0], [0.5, 0.5]], atol=1e-6)


def test_int16_softmax_whose_scale_was_calibrated_on_a_mask():
    scores = fed([[0, 0, -32767]], "int16", Quantization(7e33))
    node = Node("SOFTMAX", [scores], [Tensor("int16", None, Quantization(2**-15))], beta=1.0)
    np.testing.assert_allclose(run(node)[0][0], [[2**14, 2**14, 0]], atol=4)
