"""Operators that combine, compare or normalise the elements along some axes."""

from collections.abc import Iterator

import numpy as np

from forms import Form, Shape, given, noise, spanning, spell
from rig import Graph, Node, Quantization, Tensor, constant

Axes = tuple[int, ...]

TOKENS = (1, 128, 384)
IMAGE = (1, 28, 28, 96)
PICTURE = (1, 128, 128, 3)

USUAL: list[tuple[Shape, Axes]] = [(TOKENS, (2,)), (IMAGE, (1, 2))]
OTHERS: list[tuple[Shape, Axes]] = [
    (TOKENS, (1,)),
    ((1, 7, 7, 1280), (1, 2)),
    (PICTURE, (1, 2)),
    (PICTURE, (3,)),
    ((8, 32, 14, 14), (0, 2, 3)),
    ((1, 256, 8, 12), (1, 3)),
    ((1, 2100, 80), (2,)),
    ((1, 10, 16), (1,)),
    ((1, 160, 160, 64), (0, 1, 2, 3)),
    ((1024, 1024), (0,)),
]
REDUCTIONS = {
    "MEAN": "float32 int8 uint8 int16 int32",
    "SUM": "float32 int8 int16 int32 int64",
    "REDUCE_MAX": "float32 int8 int16 int32 int64",
    "REDUCE_MIN": "float32 uint8 int32",
    "REDUCE_PROD": "float32 int32",
    "REDUCE_ANY": "bool",
    "REDUCE_ALL": "bool",
}
# These are timed over the other axes and shapes too.
COMMONEST = {"MEAN": "float32 int8", "REDUCE_MAX": "float32 int8"}

POSITIONS = [((1, 1000), 1), ((1, 32000), 1), ((1, 65, 65, 21), 3), ((1, 96, 96, 2), 3)]
POSITIONS += [((1, 2304, 17), 1), ((1, 21, 65, 65), 1)]
TOPS = [((1, 1000), 5), ((1, 4000), 100), ((1, 32000), 40), ((1, 8400), 300), ((128, 64), 2)]
TOPS += [((1, 2000), 2000)]
ROWS = [(1, 1000), (128, 384), (8400, 16), (4096, 3)]


def reduction(operator: str, dtype: str, shape: Shape, axes: Axes) -> Node:
    between = (0.99, 1.01) if (operator, dtype) == ("REDUCE_PROD", "float32") else None
    x = given(dtype, shape, spanning(dtype), between)
    reach = {"MEAN": 1, "SUM": 200}.get(operator, 4)
    y = Tensor(dtype, None, spanning(dtype, reach))
    return Node(operator, [x, constant(axes)], [y], keep_dims=True)


def reduction_forms() -> Iterator[Form]:
    for operator, dtypes in REDUCTIONS.items():
        for dtype in dtypes.split():
            is_common = dtype in COMMONEST.get(operator, "").split()
            for shape, axes in USUAL + OTHERS * is_common:
                name = f"{operator} {dtype} {spell(shape)} over {','.join(map(str, axes))}"
                yield Form(name, reduction, operator, dtype, shape, axes)


def position(operator: str, dtype: str, shape: Shape, axis: int) -> Node:
    x = given(dtype, shape, spanning(dtype))
    return Node(operator, [x, constant(axis)], [Tensor("int64")], output_type="int64")


def top(dtype: str, shape: Shape, count: int) -> Node:
    x = given(dtype, shape, spanning(dtype))
    return Node("TOPK_V2", [x, constant(count)], [x.like(), Tensor("int32")])


def cumsum(dtype: str, shape: Shape, axis: int) -> Node:
    return Node("CUMSUM", [given(dtype, shape), constant(axis)], [Tensor(dtype)])


def order_forms() -> Iterator[Form]:
    for operator, dtype, cases in [
        ("ARG_MAX", "float32", POSITIONS),
        ("ARG_MAX", "int8", POSITIONS),
        ("ARG_MAX", "int32", POSITIONS[:1]),
        ("ARG_MIN", "float32", POSITIONS[2:5]),
    ]:
        for shape, axis in cases:
            name = f"{operator} {dtype} {spell(shape)} along {axis}"
            yield Form(name, position, operator, dtype, shape, axis)
    for dtype, tops in [("float32", TOPS), ("int8", TOPS[:2]), ("int32", TOPS[1:2])]:
        for shape, count in tops:
            yield Form(f"TOPK_V2 {dtype} {count} of {spell(shape)}", top, dtype, shape, count)
    for dtype in ("float32", "int32", "int64"):
        for shape, axis in [(TOKENS, 1), (TOKENS, 2), ((1, 512), 1)]:
            yield Form(f"CUMSUM {dtype} {spell(shape)} along {axis}", cumsum, dtype, shape, axis)


def normalization(operator: str, dtype: str, shape: Shape, **options: object) -> Node:
    fixed = Quantization(1 / 16, 127) if operator == "LOG_SOFTMAX" else Quantization(1 / 128, 0)
    y = Tensor(dtype, None, fixed if dtype == "int8" else None)
    return Node(operator, [given(dtype, shape, spanning(dtype))], [y], **options)


def normalization_forms() -> Iterator[Form]:
    for shape in ROWS:
        name = f"SOFTMAX float32 {spell(shape)}"
        yield Form(name, normalization, "SOFTMAX", "float32", shape, beta=1.0)
        for operator in ("LOG_SOFTMAX", "L2_NORMALIZATION"):
            for dtype in ("float32", "int8"):
                name = f"{operator} {dtype} {spell(shape)}"
                yield Form(name, normalization, operator, dtype, shape)
    operator = "LOCAL_RESPONSE_NORMALIZATION"
    for beta in (0.75, 0.5):
        options = {"radius": 2, "bias": 1.0, "alpha": 0.01, "beta": beta}
        name = f"{operator} float32 {spell(IMAGE)} beta {beta}"
        yield Form(name, normalization, operator, "float32", IMAGE, **options)


def segments(operator: str, dtype: str, shape: Shape) -> Node:
    x, ids = given(dtype, shape, None, (0.5, 2)), noise("int32", shape[:1], (0, 49))
    if operator == "SEGMENT_SUM":
        return Node(operator, [x, constant(np.sort(ids))], [x.like()])
    return Node(operator, [x, Tensor("int32", ids.shape, feeds=[ids]), constant(50)], [x.like()])


def windows(operator: str) -> Node:
    x, initial = given("float32", IMAGE), constant(0, "float32")
    sizes, strides = [1, 3, 3, 1], [1, 2, 2, 1]
    if operator == "REDUCE_WINDOW":
        geometry = [constant(values, "int64") for values in (sizes, strides, [1] * 4)]
        return Node(operator, [x, initial, *geometry], [x.like()], reduce_function="ADD")
    a, b = Tensor("float32", ()), Tensor("float32", ())
    body = Graph([Node("STABLEHLO_ADD", [a, b], [a.like(())])])
    options = {"window_dimensions": sizes, "window_strides": strides, "body_subgraph_index": body}
    return Node(operator, [x, initial], [x.like()], **options)


def forms() -> Iterator[Form]:
    yield from reduction_forms()
    yield from order_forms()
    yield from normalization_forms()
    unsorted = [f"UNSORTED_SEGMENT_{name}" for name in ("SUM", "PROD", "MAX", "MIN")]
    for operator in ("SEGMENT_SUM", *unsorted):
        yield Form(f"{operator} float32 500x64", segments, operator, "float32", (500, 64))
    yield Form("UNSORTED_SEGMENT_SUM int32 5000", segments, unsorted[0], "int32", (5000,))
    for operator in ("REDUCE_WINDOW", "STABLEHLO_REDUCE_WINDOW"):
        yield Form(f"{operator} float32 {spell(IMAGE)} 3x3", windows, operator)
