"""An output of a convolution does not change when an input outside its window does.

The rig checks this on every description. These are the layers that the `cpu` back end rearranges.
"""

import numpy as np
import pytest

from rig import Draw, Node, constant, run
from rig.case import CONFIGURATIONS
from rig.description import scaled
from rig.elementwise import fed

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
