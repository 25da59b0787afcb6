"""An output does not change when an input outside its window does.

The rig checks this on every description. Here are the layers that the `cpu` back end rearranges,
and those on which no oracle can judge an outlier.
"""

import numpy as np
import pytest

from rig import Draw, Node, constant, run
from rig.case import CONFIGURATIONS
from rig.description import scaled
from rig.elementwise import fed
from rig.recurrent import Cell, draw_bias, draw_weights, recurrent_node, variable

OUTLIERS = [1e6, np.finfo(np.float32).min, np.inf, np.nan]


def convolution(x, weights, stride=1):
    inputs = [x, constant(weights, "float32"), constant(np.zeros(len(weights)), "float32")]
    return Node("CONV_2D", inputs, [x.like()], padding="SAME", stride_h=stride, stride_w=stride)


def transposed(x, weights, stride):
    batch, height, width, _ = x.shape
    shape = constant([batch, height * stride, width * stride, len(weights)])
    options = {"padding": "SAME", "stride_h": stride, "stride_w": stride}
    return Node("TRANSPOSE_CONV", [shape, constant(weights, "float32"), x], [x.like()], **options)


def assert_local(layer, image, weights, stride, pixel):
    """`layer` is one of the two functions above."""
    mark = np.zeros_like(image)
    mark[pixel] = 1
    counts = run(layer(fed(mark, "float32"), np.ones_like(weights), stride), CONFIGURATIONS[0])
    outside = counts[0][0] == 0
    x = fed(image, "float32")
    x.feeds = [image, *(np.where(mark, np.float32(outlier), image) for outlier in OUTLIERS)]
    for configuration in CONFIGURATIONS:
        (clean,), *others = run(layer(x, weights, stride), configuration)
        for (found,) in others:
            np.testing.assert_array_equal(found[outside], clean[outside], str(configuration))
        assert np.isnan(others[-1][0][~outside]).all()


@pytest.mark.parametrize("pixel", [(0, 0, 0), (0, 13, 13), (0, 14, 17), (0, 31, 30)])
def test_winograd(draw, pixel):
    image = draw.values("float32", (1, 32, 32, 16), 0.5, 1.5)
    assert_local(convolution, image, draw.values("float32", (16, 3, 3, 16), -0.2, 0.2), 1, pixel)


@pytest.mark.parametrize("layer", [convolution, transposed])
@pytest.mark.parametrize("seed", range(scaled(12)))
def test_taps_with_the_weight_zero(layer, seed):
    """Few filters make pixels merge. The phases of a transposed layer may lack taps."""
    draw = Draw.seeded(seed)
    depth, taps = draw.integer(1, 5), (draw.integer(1, 5), draw.integer(1, 5))
    image = draw.values("float32", (2, draw.integer(1, 6), draw.integer(9, 70), depth))
    weights = draw.values("float32", (draw.choice(1, 1, 2, 3), *taps, depth), -0.2, 0.2)
    pixel = tuple(draw.integer(0, extent - 1) for extent in image.shape[:3])
    assert_local(layer, image, weights, draw.integer(1, 3), pixel)


def test_a_convolution_with_ones_grows_a_mask_by_one_pixel(draw):
    mask = np.float32(draw.rng.random((1, 32, 32, 1)) < 0.07) * np.ones(16, np.float32)
    padded = np.pad(mask[0, :, :, 0], 1)
    counts = sum(padded[y : y + 32, x : x + 32] for y, x in np.ndindex(3, 3))
    for configuration in CONFIGURATIONS:
        (found,), _ = run(convolution(fed(mask, "float32"), np.ones((16, 3, 3, 16))), configuration)
        np.testing.assert_array_equal(found[0, :, :, 0], 16 * counts)


def row_by_row(draw, operator, x, dtype):
    """A layer of 20 units, whose weights have this type."""

    def matrices(count, depth=20):
        return [draw_weights(draw, dtype, (20, depth)) for _ in range(count)]

    rows, y = x.shape[0], x.like()
    biases, state = (
        [draw_bias(draw, "float32", 20) for _ in range(4)],
        variable("float32", (rows, 20)),
    )
    if operator == "LSTM":
        cell = Cell(matrices(4), matrices(4), biases, state, variable("float32", (rows, 20)))
        return recurrent_node(operator, x, [cell], [y], fused_activation_function="TANH")
    if operator == "SVDF":
        inputs = [x, *matrices(1), *matrices(1, 3), biases[0], variable("float32", (rows, 60))]
        return Node(operator, inputs, [y], rank=1)
    others = [*matrices(2), biases[0], state] if operator == "RNN" else [*matrices(1), biases[0]]
    return Node(operator, [x, *others], [y])


@pytest.mark.parametrize("dtype", ["float32", "int8"])
@pytest.mark.parametrize("operator", ["FULLY_CONNECTED", "RNN", "LSTM", "SVDF"])
def test_an_outlier_stays_in_its_row_of_a_batch(draw, operator, dtype):
    x = draw.input("float32", (2 * len(OUTLIERS) + 1, 20))
    node = row_by_row(draw, operator, x, dtype)
    clean = [run(node, configuration) for configuration in CONFIGURATIONS]
    x.feeds[0][1::2, 7] = OUTLIERS
    for configuration, expected in zip(CONFIGURATIONS, clean, strict=True):
        found = np.array(run(node, configuration))
        np.testing.assert_array_equal(found[:, :, ::2], np.array(expected)[:, :, ::2])
        assert np.isnan(found[0, 0, -2]).all()
