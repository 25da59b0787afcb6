import numpy as np

from rig import Case, Node, Quantization, Tensor, check, describe


@describe("RELU RELU6", "float32 int8 uint8")
def test_relu(draw, operator, dtype):
    x = draw.input(dtype, draw.shape())
    return Case(Node(operator, [x], [x.like() if draw.flag() else draw.output(dtype)]), tolerance=0)


@describe("LOGISTIC", "float32 int8 uint8")
def test_logistic(draw, operator, dtype):
    x = draw.input(dtype, draw.shape())
    quantization = draw.quantization(dtype, 1 / 256, -128 if dtype == "int8" else 0)
    return Node(operator, [x], [draw.output(dtype, None, quantization)])


def per_channel(draw, dtype, shape):
    axis = draw.integer(0, len(shape) - 1)
    scales = [draw.scale() for _ in range(shape[axis])]
    return Quantization(scales, draw.values(dtype, (shape[axis],)), axis)


@describe("QUANTIZE", "int8 uint8")
def test_quantize(draw, operator, dtype):
    x = draw.input("float32", draw.shape())
    if draw.flag():  # Multiples of 1/128 are ties under a scale that is a power of two.
        x.feeds = [np.asarray(np.round(feed * 128) / 128) for feed in x.feeds]
    if x.shape and all(x.shape) and draw.flag():
        return Node(operator, [x], [Tensor(dtype, x.shape, per_channel(draw, dtype, x.shape))])
    return Node(operator, [x], [draw.output(dtype)])


@describe("QUANTIZE", "int8 uint8")
def test_requantize(draw, operator, dtype):
    x = draw.input(dtype, draw.shape())
    target = draw.choice("int8", "uint8")
    quantization = draw.quantization(target, x.scale if draw.flag() else None)
    return Node(operator, [x], [Tensor(target, None, quantization)])


@describe("DEQUANTIZE", "int8 uint8 float16")
def test_dequantize(draw, operator, dtype):
    x = draw.operand(dtype, draw.shape())
    if x.quantization and x.shape and all(x.shape) and draw.flag():
        x.quantization = per_channel(draw, dtype, x.shape)
    return Case(Node(operator, [x], [Tensor("float32")]), tolerance=0)


def test_dequantize_every_float16():
    halves = np.arange(2**16, dtype=np.uint16).view(np.float16)
    x = Tensor("float16", halves.shape, feeds=[halves, halves[::-1]])
    check(Case(Node("DEQUANTIZE", [x], [Tensor("float32")]), tolerance=0))
