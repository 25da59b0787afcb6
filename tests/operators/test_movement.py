import numpy as np

from rig import Case, Node, Oracle, check, constant, describe

SIGNED = "int8 int16 int32 int64"
COMMON = f"float32 float16 bfloat16 {SIGNED} uint8 bool"
RARE = "float64 uint16 uint32 uint64 complex64"


@describe("CONCATENATION", f"{COMMON} uint32")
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


@describe("PAD", COMMON)
def test_pad(draw, operator, dtype):
    x = draw.input(dtype, draw.shape(max_rank=5))
    inputs = [x, draw_paddings(draw, [2] * len(x.shape))]
    if draw.one_in(4):
        inputs.append(draw.operand(dtype, draw.choice((), (1,)), x.quantization))
    return Case(Node(operator, inputs, [x.like()]), tolerance=0)


@describe("PAD", f"int8 {RARE} complex128")
def test_pad_past_litert(draw, operator, dtype):
    """LiteRT stops at rank 5, and lacks most of these types."""
    x = draw.input(dtype, draw.shape(min_rank=1))
    paddings = draw_paddings(draw, [1] * len(x.shape))
    zero = x.zero_point if x.quantization else 0
    node = Node(operator, [x, paddings], [x.like()])
    return Case(node, lambda v: np.pad(v[x], v[paddings], constant_values=zero), tolerance=0)


@describe("MIRROR_PAD", f"{COMMON} {RARE}")
def test_mirror_pad(draw, operator, dtype):
    x = draw.input(dtype, draw.shape(empty=False))
    mode = draw.choice("REFLECT", "SYMMETRIC")
    padded_axes = draw.permutation(range(len(x.shape)))[:4]  # Each may triple the size.
    limits = [n - (mode == "REFLECT") if a in padded_axes else 0 for a, n in enumerate(x.shape)]
    paddings = draw_paddings(draw, limits)
    return Case(Node(operator, [x, paddings], [x.like()], mode=mode), tolerance=0)


SPLIT_BY_LITERT = f"float32 {SIGNED} uint8"


@describe("SPLIT_V", f"{SPLIT_BY_LITERT} float16 bool float64 complex128")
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
    node = Node(operator, inputs, [x.like() for _ in range(count)], num_splits=count)

    def formula(values):
        given = values[inputs[1]]
        whole = np.where(given == -1, x.shape[axis] - given.sum() - 1, given)
        return np.split(values[x], whole.cumsum()[:-1], axis)

    return Case(node, Oracle.REFERENCE if dtype in SPLIT_BY_LITERT.split() else formula, 0)


@describe("RESHAPE", f"{COMMON} complex128")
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


@describe("TRANSPOSE", f"{COMMON} {RARE}")
def test_transpose(draw, operator, dtype):
    x = draw.input(dtype, draw.shape(min_rank=1))
    rank = len(x.shape)
    order = draw.parameter(lambda: [a - rank * draw.flag() for a in draw.permutation(range(rank))])
    return Case(Node(operator, [x, order], [x.like()]), tolerance=0)


def test_transposing_a_scalar_copies_it(draw):
    """LiteRT leaves the output unwritten."""
    x = draw.input("float32", ())
    check(Case(Node("TRANSPOSE", [x, constant([])], [x.like()]), lambda values: values[x], 0))
