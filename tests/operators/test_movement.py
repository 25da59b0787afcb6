import numpy as np

from rig import Case, Node, Oracle, check, constant, describe
from rig.movement import COMMON, PACKED, PAST_LITERT, RARE, SIGNED, SIZES, litert_has, moved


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


@describe("CONCATENATION", PAST_LITERT, examples=40)
def test_concatenation_past_litert(draw, operator, dtype):
    shape = list(draw.shape(min_rank=1))
    axis = draw.axis(len(shape))
    inputs = []
    for _ in range(draw.integer(1, 4)):
        inputs.append(draw.operand(dtype, shape))
        shape[axis] = draw.integer(0, 4)
    node = Node(operator, inputs, [draw.output(dtype)], axis=axis)
    return moved(node, lambda v: np.concatenate([v[x] for x in inputs], axis), by_litert=False)


def test_scalars_are_concatenated_into_a_vector(draw):
    inputs = [draw.constant("int32", ()) for _ in range(3)]
    check(Node("CONCATENATION", inputs, [draw.output("int32")], axis=0))


@describe("PACK", f"{SIZES} uint32 {PAST_LITERT}")
def test_pack(draw, operator, dtype):
    shape, output = draw.shape(max_rank=7), draw.output(dtype)
    inputs = [draw.operand(dtype, shape, output.quantization) for _ in range(draw.integer(1, 4))]
    axis = draw.axis(len(shape) + 1)
    node = Node(operator, inputs, [output], values_count=len(inputs), axis=axis)
    return moved(
        node, lambda v: np.stack([v[x] for x in inputs], axis), by_litert=litert_has(dtype)
    )


@describe("UNPACK", f"{COMMON} complex128")
def test_unpack(draw, operator, dtype):
    shape = list(draw.shape(min_rank=1))
    axis, count = draw.axis(len(shape)), draw.integer(1, 4)
    shape[axis] = count
    x = draw.input(dtype, shape)
    node = Node(operator, [x], [x.like() for _ in range(count)], num=count, axis=axis)
    by_litert = dtype not in ("int64", "complex128") and all(shape)
    return moved(node, lambda v: list(np.moveaxis(v[x], axis, 0)), by_litert=by_litert)


@describe("SPLIT", f"{SIZES} int32 complex128")
def test_split(draw, operator, dtype):
    shape = list(draw.shape(min_rank=1))
    axis, count = draw.axis(len(shape)), draw.integer(1, 4)
    shape[axis] *= count
    x = draw.input(dtype, shape)
    outputs = [x.like() for _ in range(count)]
    node = Node(operator, [draw.parameter(axis), x], outputs, num_splits=count)
    return moved(node, lambda v: np.split(v[x], count, axis), by_litert=litert_has(dtype))


@describe("TILE", f"{SIZES} bool string complex128")
def test_tile(draw, operator, dtype):
    x = draw.input(dtype, draw.shape(min_rank=1))
    repeated = draw.permutation(range(len(x.shape)))[:3]
    least = 0 if draw.one_in(10) else 1
    multiples = draw.parameter(
        lambda: [draw.integer(least, 3) if a in repeated else 1 for a in range(len(x.shape))],
        draw.choice("int32", "int64"),
    )
    node = Node(operator, [x, multiples], [x.like()])
    return moved(node, lambda v: np.tile(v[x], v[multiples]), by_litert=litert_has(dtype))


@describe("REVERSE_V2", f"{COMMON} {PAST_LITERT}")
def test_reverse(draw, operator, dtype):
    x = draw.input(dtype, draw.shape(min_rank=1))
    rank = len(x.shape)
    chosen = draw.permutation(range(rank))[: draw.integer(1, rank)]
    axes = [axis - rank * draw.flag() for axis in chosen]
    node = Node(operator, [x, draw.parameter(axes)], [x.like()])
    are_adjacent = max(chosen) - min(chosen) < len(chosen)
    by_litert = litert_has(dtype) and are_adjacent and all(x.shape)
    return moved(node, lambda v: np.flip(v[x], axes), by_litert=by_litert)


def draw_paddings(draw, limits):
    def paddings():
        pairs = [(draw.integer(0, most), draw.integer(0, most)) for most in limits]
        return np.reshape(pairs, (-1, 2))

    return draw.parameter(paddings, draw.choice("int32", "int64"))


@describe("PAD PADV2", COMMON)
def test_pad(draw, operator, dtype):
    x = draw.input(dtype, draw.shape(max_rank=5))
    inputs = [x, draw_paddings(draw, [2] * len(x.shape))]
    if operator == "PADV2" or draw.one_in(4):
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


@describe("TRANSPOSE", f"{COMMON} {RARE} {PACKED}")
def test_transpose(draw, operator, dtype):
    x = draw.input(dtype, draw.shape(min_rank=1))
    rank = len(x.shape)
    order = draw.parameter(lambda: [a - rank * draw.flag() for a in draw.permutation(range(rank))])
    node = Node(operator, [x, order], [x.like()])
    return moved(node, lambda v: v[x].transpose(v[order]), by_litert=litert_has(dtype))


def test_transposing_a_scalar_copies_it(draw):
    """LiteRT leaves the output unwritten."""
    x = draw.input("float32", ())
    check(Case(Node("TRANSPOSE", [x, constant([])], [x.like()]), lambda values: values[x], 0))
