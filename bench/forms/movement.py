"""Operators that copy elements to other places, by strides or by indices."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from forms import Form, Shape, given, spanning, spell, stored
from rig import Graph, Node, Quantization, Tensor, constant

TOKENS = (1, 128, 384)
IMAGE = (1, 28, 28, 96)
PICTURE = (1, 128, 128, 3)
LARGE = (1, 160, 160, 64)

TO_PLANES, FROM_PLANES = (0, 3, 1, 2), (0, 2, 3, 1)
TRANSPOSES = [
    (IMAGE, TO_PLANES),
    (PICTURE, TO_PLANES),
    ((1, 3, 128, 128), FROM_PLANES),
    (PICTURE, (0, 2, 1, 3)),
    ((1, 128, 12, 32), (0, 2, 1, 3)),
    ((1, 128, 12, 32), FROM_PLANES),
    ((1, 84, 2100), (0, 2, 1)),
    ((1, 28, 28, 2, 58), (0, 1, 2, 4, 3)),
    ((1, 10, 17), (0, 2, 1)),
    ((1, 6, 2100), (0, 2, 1)),
    ((1024, 1024), (1, 0)),
]
SPATIAL = [[0, 0], [1, 1], [1, 1], [0, 0]]

# An operator, the shape of its first input, its other inputs, its options, and a description.
COPIES: list[tuple[str, Shape, Sequence[object], dict[str, object], str]] = [
    ("PAD", IMAGE, [SPATIAL], {}, "spatial"),
    ("PAD", PICTURE, [SPATIAL], {}, "spatial"),
    ("PAD", LARGE, [SPATIAL], {}, "spatial"),
    ("PAD", IMAGE, [[[0, 0]] * 3 + [[0, 32]]], {}, "channels"),
    ("PAD", PICTURE, [[[0, 0]] * 3 + [[0, 1]]], {}, "channels"),
    ("MIRROR_PAD", IMAGE, [SPATIAL], {"mode": "REFLECT"}, "spatial"),
    ("MIRROR_PAD", PICTURE, [SPATIAL], {"mode": "REFLECT"}, "spatial"),
    ("SLICE", IMAGE, [[0, 0, 0, 48], [1, 28, 28, 48]], {}, "half the channels"),
    ("SLICE", PICTURE, [[0, 8, 8, 0], [1, 100, 100, 3]], {}, "crop"),
    ("SLICE", PICTURE, [[0, 0, 0, 1], [1, 128, 128, 1]], {}, "one channel"),
    ("SLICE", (1, 2100, 84), [[0, 0, 0], [1, 2100, 4]], {}, "four columns"),
    ("STRIDED_SLICE", PICTURE, [[0] * 4, PICTURE, [1, 2, 2, 1]], {}, "alternate pixels"),
    ("STRIDED_SLICE", TOKENS, [[0] * 3, TOKENS, [1, 1, 2]], {}, "alternate elements"),
    ("STRIDED_SLICE", TOKENS, [[0, 1, 0], TOKENS, [1] * 3], {}, "rows"),
    ("REVERSE_V2", PICTURE, [[3]], {}, "channels"),
    ("REVERSE_V2", PICTURE, [[2]], {}, "columns"),
    ("REVERSE_V2", TOKENS, [[2]], {}, "elements"),
    ("TILE", (1, 1, 384), [[1, 128, 1]], {}, "rows"),
    ("TILE", (1, 128, 128, 1), [[1, 1, 1, 3]], {}, "to 3 channels"),
    ("BROADCAST_TO", (1, 128, 1), [TOKENS], {}, "columns"),
    ("BROADCAST_TO", (1, 3, 1, 64, 64), [(1, 3, 3, 64, 64)], {}, "heads"),
    ("DEPTH_TO_SPACE", IMAGE, [], {"block_size": 2}, "by 2"),
    ("DEPTH_TO_SPACE", (1, 64, 64, 12), [], {"block_size": 2}, "by 2"),
    ("DEPTH_TO_SPACE", (1, 64, 64, 9), [], {"block_size": 3}, "by 3"),
    ("SPACE_TO_DEPTH", IMAGE, [], {"block_size": 2}, "by 2"),
    ("SPACE_TO_DEPTH", PICTURE, [], {"block_size": 2}, "by 2"),
    ("SPACE_TO_BATCH_ND", IMAGE, [[2, 2], [[2, 2], [2, 2]]], {}, "by 2"),
    ("BATCH_TO_SPACE_ND", (4, 14, 14, 96), [[2, 2], [[0, 0], [0, 0]]], {}, "by 2"),
    ("RESHAPE", TOKENS, [[128, 384]], {}, "to a matrix"),
    ("EXPAND_DIMS", TOKENS, [0], {}, "first"),
    ("SQUEEZE", TOKENS, [], {}, "first"),
]
JOINS = [(IMAGE, 3, 2), (PICTURE, 3, 2), ((1, 128, 128, 1), 3, 3), (TOKENS, 1, 2), (LARGE, 3, 2)]
JOINS += [((1, 4, 32), 1, 2)]
SPLITS = [(IMAGE, 3, 2), (PICTURE, 3, 3), (TOKENS, 2, 3)]
# The shapes of the data and of the indices, and the axis.
GATHERS = [
    ((10000, 16), (1, 256), 0),
    ((5000, 384), (1, 128), 0),
    ((20000,), (100, 256), 0),
    ((128, 384), (200,), 1),
    (PICTURE, (3,), 3),
    (PICTURE, (200,), 2),
]


def data(dtype: str, shape: Shape) -> Tensor:
    return given(dtype, shape, spanning(dtype))


def copy(
    operator: str, dtype: str, shape: Shape, lists: Sequence[object], **options: object
) -> Node:
    x = data(dtype, shape)
    return Node(operator, [x, *(constant(np.array(v)) for v in lists)], [x.like()], **options)


def join(operator: str, dtype: str, shape: Shape, axis: int, count: int) -> Node:
    parts = [data(dtype, shape) for _ in range(count)]
    options = {"values_count": count} if operator == "PACK" else {}
    return Node(operator, parts, [parts[0].like()], axis=axis, **options)


def split(operator: str, dtype: str, shape: Shape, axis: int, count: int) -> Node:
    x = data(dtype, shape)
    parts = [x.like() for _ in range(count)]
    if operator == "UNPACK":
        return Node(operator, [x], parts, axis=axis, num=count)
    sizes = constant([shape[axis] // count] * count)
    inputs = [constant(axis), x] if operator == "SPLIT" else [x, sizes, constant(axis)]
    return Node(operator, inputs, parts, num_splits=count)


def strided_forms(dtype: str) -> Iterator[Form]:
    for operator, shape, lists, options, what in COPIES:
        name = f"{operator} {dtype} {spell(shape)} {what}"
        yield Form(name, copy, operator, dtype, shape, lists, **options)
    families: list[tuple[str, Callable[..., Node], Sequence[tuple[Shape, int, int]]]] = [
        ("CONCATENATION", join, JOINS),
        ("PACK", join, [(TOKENS, 0, 2), (TOKENS, 3, 2)]),
        ("SPLIT", split, SPLITS),
        ("SPLIT_V", split, SPLITS[:1]),
        ("UNPACK", split, [(PICTURE, 3, 3), ((3, 128, 384), 0, 3)]),
    ]
    for operator, build, cases in families:
        for shape, axis, count in cases:
            name = f"{operator} {dtype} {spell(shape)} {count} along {axis}"
            yield Form(name, build, operator, dtype, shape, axis, count)


def indices(shape: Shape, extent: int, dtype: str = "int32") -> Tensor:
    return given(dtype, shape, None, (0, extent - 1))


def gather(dtype: str, shape: Shape, picks: Shape, axis: int, index_type: str = "int32") -> Node:
    x = data(dtype, shape)
    return Node("GATHER", [x, indices(picks, shape[axis], index_type)], [x.like()], axis=axis)


def gather_nd(shape: Shape, picks: Shape) -> Node:
    x = data("float32", shape)
    return Node("GATHER_ND", [x, indices(picks, min(shape[: picks[-1]]))], [x.like()])


def look_up(dtype: str) -> Node:
    scales = None if dtype == "float32" else Quantization(np.linspace(0.01, 0.02, 5000), 0)
    table = stored(dtype, (5000, 384), scales)
    return Node("EMBEDDING_LOOKUP", [indices((128,), 5000), table], [Tensor("float32")])


def bags() -> Node:
    places = constant([[i // 8, i % 8] for i in range(256)])
    inputs = [indices((256,), 5000), places, constant([32, 8]), given("float32", (256,))]
    table = stored("float32", (5000, 64))
    return Node("EMBEDDING_LOOKUP_SPARSE", [*inputs, table], [Tensor("float32")], combiner="SUM")


def scatter_nd(shape: Shape, depth: int) -> Node:
    updates = data("float32", (1000, *shape[depth:]))
    places = indices((1000, depth), min(shape[:depth]))
    return Node("SCATTER_ND", [places, updates, constant(shape)], [updates.like()])


def update_slice(update: Shape, starts: Sequence[int]) -> Node:
    x, begin = (
        data("float32", (1, 4, 256, 64)),
        Tensor("int32", (4,), feeds=[np.array(starts, np.int32)]),
    )
    return Node("DYNAMIC_UPDATE_SLICE", [x, data("float32", update), begin], [x.like()])


def one_hot(count: int, depth: int) -> Node:
    on, off = constant(1, "float32"), constant(0, "float32")
    inputs = [indices((count,), depth), constant(depth), on, off]
    return Node("ONE_HOT", inputs, [Tensor("float32")], axis=-1)


def stablehlo_gather() -> Node:
    x = data("float32", (1000, 64))
    options = {"offset_dims": [1], "collapsed_slice_dims": [0], "start_index_map": [0]}
    inputs = [x, indices((128, 1), 1000)]
    return Node(
        "STABLEHLO_GATHER", inputs, [x.like()], index_vector_dim=1, slice_sizes=[1, 64], **options
    )


def stablehlo_scatter() -> Node:
    x, a, b = data("float32", (1000, 64)), Tensor("float32", ()), Tensor("float32", ())
    return Node(
        "STABLEHLO_SCATTER",
        [x, indices((128, 1), 1000), data("float32", (128, 64))],
        [x.like()],
        update_window_dims=[1],
        inserted_window_dims=[0],
        scatter_dims_to_operand_dims=[0],
        index_vector_dim=1,
        update_computation_subgraph_index=Graph([Node("STABLEHLO_ADD", [a, b], [a.like(())])]),
    )


def indexed_forms() -> Iterator[Form]:
    for shape, picks, axis in GATHERS:
        name = f"{spell(picks)} from {spell(shape)} along {axis}"
        for dtype in ("float32", "int8"):
            yield Form(f"GATHER {dtype} {name}", gather, dtype, shape, picks, axis)
    yield Form("GATHER float32 by int64", gather, "float32", *GATHERS[2], "int64")
    for shape, picks in [((80, 80, 80), (20000, 3)), ((48, 48, 34), (1000, 2))]:
        name = f"GATHER_ND float32 {spell(picks)} from {spell(shape)}"
        yield Form(name, gather_nd, shape, picks)
    for dtype in ("float32", "int8", "int4"):
        yield Form(f"EMBEDDING_LOOKUP {dtype} 128 from 5000x384", look_up, dtype)
    yield Form("EMBEDDING_LOOKUP_SPARSE float32 256 from 5000x64", bags)
    for shape, depth in [((500, 64), 1), ((100, 100), 2)]:
        yield Form(f"SCATTER_ND float32 1000 into {spell(shape)}", scatter_nd, shape, depth)
    for update, starts in [((1, 4, 1, 64), [0, 0, 9, 0]), ((1, 4, 256, 1), [0, 0, 0, 9])]:
        yield Form(f"DYNAMIC_UPDATE_SLICE float32 {spell(update)}", update_slice, update, starts)
    for count, depth in [(128, 1000), (10000, 4)]:
        yield Form(f"ONE_HOT float32 {count} of {depth}", one_hot, count, depth)
    yield Form("STABLEHLO_GATHER float32 128 from 1000x64", stablehlo_gather)
    yield Form("STABLEHLO_SCATTER float32 128 into 1000x64", stablehlo_scatter)


def rare(operator: str) -> Node:
    x, zero, edges = data("float32", IMAGE), constant(0, "float32"), [0, 1, 1, 0]
    points = constant([[i, i] for i in range(200)])
    inputs = {
        "PADV2": [x, constant(SPATIAL), zero],
        "STABLEHLO_PAD": [x, zero],
        "DILATE": [x, constant([1, 2, 2, 1]), zero],
        "FILL": [constant(IMAGE), data("float32", ())],
        "MATRIX_DIAG": [data("float32", (8, 100))],
        "MATRIX_SET_DIAG": [data("float32", (8, 100, 100)), data("float32", (8, 100))],
        "REVERSE_SEQUENCE": [data("float32", (8, 100, 64)), indices((8,), 100)],
        "SPARSE_TO_DENSE": [points, constant([200, 200]), data("float32", (200,)), zero],
        "BITCAST": [data("int32", IMAGE)],
    }
    options: dict[str, dict[str, object]] = {
        "STABLEHLO_PAD": {
            "edge_padding_low": edges,
            "edge_padding_high": edges,
            "interior_padding": [0] * 4,
        },
        "REVERSE_SEQUENCE": {"seq_dim": 1, "batch_dim": 0},
    }
    return Node(operator, inputs[operator], [x.like()], **options.get(operator, {}))


def forms() -> Iterator[Form]:
    for dtype, count in [("float32", None), ("int8", None), ("int16", 3), ("int64", 1)]:
        for shape, order in TRANSPOSES[:count]:
            name = f"TRANSPOSE {dtype} {spell(shape)} to {','.join(map(str, order))}"
            yield Form(name, copy, "TRANSPOSE", dtype, shape, [order])
    yield from strided_forms("float32")
    yield from strided_forms("int8")
    yield from indexed_forms()
    operators = "PADV2 STABLEHLO_PAD DILATE FILL MATRIX_DIAG MATRIX_SET_DIAG REVERSE_SEQUENCE"
    for operator in (*operators.split(), "SPARSE_TO_DENSE", "BITCAST"):
        yield Form(f"{operator} float32", rare, operator)
