from rig import Case, Node, Tensor, describe
from rig.window import draw_batch, draw_window


@describe("AVERAGE_POOL_2D MAX_POOL_2D", "float32 int8 uint8")
def test_pool(draw, operator, dtype):
    image, (height, width), options = draw_window(draw, dilates=False)
    x = draw.input(dtype, (draw_batch(draw), *image, draw.channels()))
    return Node(operator, [x], [x.like()], filter_height=height, filter_width=width, **options)


@describe("SOFTMAX", "float32 int8 uint8")
def test_softmax(draw, operator, dtype):
    x = draw.input(dtype, draw.shape(min_rank=1), draw.quantization(dtype, draw.scale(0.005, 1)))
    quantization = draw.quantization(dtype, 1 / 256, -128 if dtype == "int8" else 0)
    beta = draw.choice(1.0, draw.scale(0.1, 4))
    return Node(operator, [x], [Tensor(dtype, None, quantization)], beta=beta)


def draw_resize(draw, operator, dtype, align_corners, half_pixel_centers):
    shape = (draw.integer(1, 3), draw.integer(1, 9), draw.integer(1, 9), draw.channels(20))
    x = draw.input(dtype, shape)
    size = draw.parameter(lambda: [draw.choice(2 * n, draw.integer(1, 20)) for n in shape[1:3]])
    options = {"align_corners": align_corners, "half_pixel_centers": half_pixel_centers}
    return Node(operator, [x, size], [x.like()], **options)


@describe("RESIZE_BILINEAR", "float32 int8 uint8")
def test_resize_bilinear(draw, operator, dtype):
    grid = draw.choice((False, False), (True, False), (False, True))
    return draw_resize(draw, operator, dtype, *grid)


@describe("RESIZE_NEAREST_NEIGHBOR", "float32 float16 bfloat16 int8 uint8 int16 int32")
def test_resize_nearest_neighbor(draw, operator, dtype):
    return Case(draw_resize(draw, operator, dtype, draw.flag(), draw.flag()), tolerance=0)
