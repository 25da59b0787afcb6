import numpy as np

from rig import Case, Node, describe

SIGNED = "int8 int16 int32 int64"


@describe("CONCATENATION", f"float32 float16 {SIGNED} uint8 uint32 bool")
def test_concatenation(draw, operator, dtype):
    shape = list(draw.shape(min_rank=1))
    axis = draw.axis(len(shape))
    output = draw.output(dtype)
    inputs = []
    for _ in range(draw.integer(1, 4)):
        rescales = dtype == "uint8" and draw.flag()
        quantization = draw.quantization(dtype) if rescales else output.quantization
        inputs.append(draw.operand(dtype, shape, quantization))
        shape[axis] = draw.integer(0, 4)
    return Case(Node(operator, inputs, [output], axis=axis), tolerance=0)


def draw_paddings(draw, limits):
    def paddings():
        pairs = [(draw.integer(0, most), draw.integer(0, most)) for most in limits]
        return np.reshape(pairs, (-1, 2))

    return draw.parameter(paddings, draw.choice("int32", "int64"))


@describe("PAD", f"float32 float16 {SIGNED} uint8 bool")
def test_pad(draw, operator, dtype):
    x = draw.input(dtype, draw.shape(max_rank=5))
    inputs = [x, draw_paddings(draw, [2] * len(x.shape))]
    if draw.one_in(4):
        inputs.append(draw.operand(dtype, draw.choice((), (1,)), x.quantization))
    return Case(Node(operator, inputs, [x.like()]), tolerance=0)


@describe("MIRROR_PAD", f"float32 {SIGNED} uint8")
def test_mirror_pad(draw, operator, dtype):
    x = draw.input(dtype, draw.shape(min_rank=1, max_rank=5, empty=False))
    mode = draw.choice("REFLECT", "SYMMETRIC")
    paddings = draw_paddings(draw, [extent - (mode == "REFLECT") for extent in x.shape])
    return Case(Node(operator, [x, paddings], [x.like()], mode=mode), tolerance=0)


@describe("SPLIT_V", f"float32 {SIGNED} uint8")
def test_split_v(draw, operator, dtype):
    x = draw.input(dtype, draw.shape(min_rank=1))
    axis, count = draw.axis(len(x.shape)), draw.integer(1, 4)

    def sizes():
        cuts = sorted(draw.integer(0, x.shape[axis]) for _ in range(count - 1))
        result = np.diff([0, *cuts, x.shape[axis]])
        if draw.flag():
            result[draw.integer(0, count - 1)] = -1
        return result

    inputs = [x, draw.parameter(sizes, draw.choice("int32", "int64")), draw.parameter(axis)]
    outputs = [x.like() for _ in range(count)]
    return Case(Node(operator, inputs, outputs, num_splits=count), tolerance=0)


@describe("RESHAPE", f"float32 float16 {SIGNED} uint8 bool complex64")
def test_reshape(draw, operator, dtype):
    x = draw.input(dtype, draw.shape())
    shape = draw.permutation(x.shape)
    if len(shape) > 1 and draw.flag():
        shape[:2] = [shape[0] * shape[1]]
    if shape and draw.flag():
        shape[draw.integer(0, len(shape) - 1)] = -1
    if shape != [0] and draw.flag():  # As an option, [0] is how old models spell a scalar.
        return Case(Node(operator, [x], [x.like()], new_shape=shape), tolerance=0)
    return Case(Node(operator, [x, draw.parameter(shape)], [x.like()]), tolerance=0)


@describe("SQUEEZE", f"float32 {SIGNED} uint8 bool")
def test_squeeze(draw, operator, dtype):
    x = draw.input(dtype, [draw.choice(1, extent) for extent in draw.shape()])
    ones = [axis for axis, extent in enumerate(x.shape) if extent == 1]
    axes = [axis - len(x.shape) * draw.flag() for axis in ones if draw.flag()]
    return Case(Node(operator, [x], [x.like()], squeeze_dims=axes), tolerance=0)


@describe("TRANSPOSE", f"float32 {SIGNED} uint8 bool")
def test_transpose(draw, operator, dtype):
    x = draw.input(dtype, draw.shape(min_rank=1))
    rank = len(x.shape)
    order = draw.parameter(lambda: [a - rank * draw.flag() for a in draw.permutation(range(rank))])
    return Case(Node(operator, [x, order], [x.like()]), tolerance=0)
