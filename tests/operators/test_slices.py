import numpy as np

from rig import Node, Tensor, constant, describe
from rig.draw import RUNS
from rig.movement import PAST_LITERT, SIZES, litert_has, moved


def run_time(values, dtype="int32"):
    """An input that the function draws for each run, and on which no shape depends."""
    feeds = [np.array(values(), dtype) for _ in range(RUNS)]
    return Tensor(dtype, feeds[0].shape, feeds=feeds)


@describe("SLICE", f"{SIZES} bool string {PAST_LITERT}", examples=150)
def test_slice(draw, operator, dtype):
    x = draw.input(dtype, draw.shape(min_rank=1))
    index_type = draw.choice("int32", "int64")
    sizes = [n - draw.integer(0, n if draw.one_in(8) else max(n - 1, 0)) for n in x.shape]

    def starts():
        return [draw.integer(0, n - size) for n, size in zip(x.shape, sizes, strict=True)]

    if draw.one_in(3):
        begin = run_time(starts, index_type)
    else:
        begin = constant(starts(), index_type)
        sizes = [-1 if draw.one_in(4) else size for size in sizes]

    def formula(v):
        pairs = zip(v[begin], sizes, strict=True)
        return v[x][tuple(slice(at, None if size < 0 else at + size) for at, size in pairs)]

    node = Node(operator, [x, begin, draw.parameter(sizes, index_type)], [x.like()])
    return moved(node, formula, by_litert=litert_has(dtype) and len(x.shape) <= 5)


def draw_range(draw, extent):
    step = draw.choice(1, 1, -1, 2, -2, 3)
    if draw.one_in(8):  # Anywhere, which is mostly empty.
        return slice(*(draw.integer(-extent - 2, extent + 2) for _ in range(2)), step)
    low = draw.integer(0, extent // 2)
    high = draw.integer(min(low + 1, extent), extent + 1)
    ends = (low, high) if step > 0 else (high - 1, low - 1 - extent * (low == 0))
    ends = (end - extent * (0 <= end < extent and draw.flag()) for end in ends)
    return slice(*(None if draw.one_in(4) else end for end in ends), step)


def draw_subscripts(draw, shape):
    """What may stand between the brackets of x[...]."""
    entries = [
        draw.integer(-n, n - 1) if n and draw.one_in(4) else draw_range(draw, n) for n in shape
    ]
    first = draw.integer(0, len(shape))
    if draw.one_in(3):
        entries[first : draw.integer(first, len(shape))] = [...]
    elif draw.one_in(3):
        del entries[max(first, 1) :]
    for _ in range(min(draw.choice(0, 0, 1, 2), 8 - len(shape))):
        entries.insert(draw.integer(0, len(entries)), None)
    return tuple(entries)


def spell(subscripts):
    """The begin, end and strides, and the masks."""

    def mask(holds):
        return sum(holds(entry) << bit for bit, entry in enumerate(subscripts))

    def numbers(entry):
        if isinstance(entry, slice):
            return entry.start or 0, entry.stop or 0, entry.step
        return (entry, entry + 1, 1) if isinstance(entry, int) else (0, 0, 1)

    return np.transpose([numbers(entry) for entry in subscripts]), {
        "begin_mask": mask(lambda entry: isinstance(entry, slice) and entry.start is None),
        "end_mask": mask(lambda entry: isinstance(entry, slice) and entry.stop is None),
        "ellipsis_mask": mask(lambda entry: entry is ...),
        "new_axis_mask": mask(lambda entry: entry is None),
        "shrink_axis_mask": mask(lambda entry: isinstance(entry, int)),
    }


@describe("STRIDED_SLICE", f"{SIZES} bool string {PAST_LITERT}", examples=300)
def test_strided_slice(draw, operator, dtype):
    x = draw.input(dtype, draw.shape(min_rank=1))
    subscripts = draw_subscripts(draw, x.shape)
    (begin, end, strides), masks = spell(subscripts)
    named_axes = sum(isinstance(entry, slice | int) for entry in subscripts)
    steps = draw.parameter(strides) if named_axes else constant(strides)
    node = Node(operator, [x, constant(begin), constant(end), steps], [x.like()], **masks)

    def formula(v):
        return np.asarray(v[x][subscripts], v[x].dtype)

    has_empty_ellipsis = ... in subscripts and named_axes == len(x.shape)
    return moved(node, formula, by_litert=litert_has(dtype) and not has_empty_ellipsis)


@describe("STRIDED_SLICE", "float32 int8")
def test_a_window_of_fixed_size_may_start_anywhere(draw, operator, dtype):
    """With `offset` the end counts from the start, so a fixed buffer will do."""
    x = draw.input(dtype, draw.shape(1, 5, empty=False))
    lengths = [draw.integer(1, n) for n in x.shape]
    strides = [draw.choice(1, 2, -1, -2) for _ in x.shape]
    shrunk = [stride > 0 and draw.one_in(4) for stride in strides]

    def starts():
        axes = zip(x.shape, lengths, strides, strict=True)
        return [
            draw.integer(0, n - length) + (length - 1) * (stride < 0) - n * draw.flag()
            for n, length, stride in axes
        ]

    inputs = [x, run_time(starts), constant(lengths * np.sign(strides)), constant(strides)]
    mask = sum(flag << axis for axis, flag in enumerate(shrunk))
    node = Node(operator, inputs, [x.like()], offset=True, shrink_axis_mask=mask)

    def formula(v):
        axes = zip(v[inputs[1]], lengths, strides, shrunk, strict=True)
        result = v[x]
        for axis, (start, length, stride, is_shrunk) in reversed(list(enumerate(axes))):
            places = start + np.arange(0, length * np.sign(stride), stride)
            result = result.take(start if is_shrunk else places, axis)
        return result

    return moved(node, formula, by_litert=min(strides) > 0)
