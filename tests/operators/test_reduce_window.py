import numpy as np
import pytest

from rig import Case, Graph, Node, Oracle, Tensor, assert_refused, check, constant, describe
from rig.movement import fed, spread

from .test_accumulate import body


@describe("REDUCE_WINDOW", "float32 float64 int8 int16 int32 int64 uint8 bool", examples=240)
def test_reduce_window(draw, operator, dtype):
    x = draw.input(dtype, draw.shape(min_rank=1, max_rank=6), None)
    dilations = [draw.choice(1, 1, 2, 3) for _ in x.shape]
    strides = [draw.choice(1, 1, 2, 3) for _ in x.shape]
    too_long = draw.one_in(12)
    sizes = [
        draw.integer(1, min(max(extent - 1, 0) // dilation, 3) + 1 + too_long)
        for extent, dilation in zip(x.shape, dilations, strict=True)
    ]
    function = draw.choice("ADD", "MUL", "MINIMUM", "MAXIMUM", "ALL", "ANY")
    if function in ("ALL", "ANY"):
        for feed in x.feeds:
            feed[draw.rng.random(feed.shape) < (0.2 if function == "ALL" else 0.8)] = 0
    initial = draw.operand(dtype, draw.choice((), (1,)), None)
    geometry = [constant(values, "int64") for values in (sizes, strides, dilations)]
    node = Node(operator, [x, initial, *geometry], [Tensor(dtype)], reduce_function=function)
    return Case(node, tolerance=0)


def stablehlo(x, initial, function="STABLEHLO_ADD", **options):
    options["body_subgraph_index"] = body(
        function, "bool" if "LOGICAL" in str(function) else "float32"
    )
    return Node("STABLEHLO_REDUCE_WINDOW", [x, initial], [x.like()], **options)


@describe("STABLEHLO_REDUCE_WINDOW", "float32 float64 int8 int16 int32 int64 uint8 bool", 120)
def test_stablehlo_reduce_window(draw, operator, dtype):
    x = draw.input(dtype, tuple(min(n, 6) for n in draw.shape(1, 4, empty=False)), None)
    options = {
        name: [draw.choice(1, 1, 2, 3) for _ in x.shape]
        for name in ("window_strides", "base_dilations", "window_dilations")
        if draw.flag()
    }
    edges = np.zeros((len(x.shape), 2), int)
    if draw.flag():
        edges[:] = [[draw.integer(-1 if n > 2 else 0, 2) for _ in range(2)] for n in x.shape]
        options["padding"] = edges.ravel().tolist()
    gaps = np.subtract(options.get("base_dilations", [1] * len(x.shape)), 1)
    room = np.subtract(spread(x.feeds[0], 0, *edges.T, gaps).shape, 1) // options.get(
        "window_dilations", 1
    )
    options["window_dimensions"] = [draw.integer(1, min(most, 2) + 1) for most in room.tolist()]
    arithmetic = ("STABLEHLO_ADD", "STABLEHLO_MULTIPLY", "STABLEHLO_MAXIMUM", "MINIMUM")
    function = draw.choice(*(("LOGICAL_AND", "LOGICAL_OR") if dtype == "bool" else arithmetic))
    node = stablehlo(x, draw.operand(dtype, (), None), function, **options)
    return Case(node, Oracle.BUILTIN, tolerance=0)


@pytest.mark.parametrize(
    ("values", "padding", "expected"),
    [([], [2, 1], [15, 15]), ([1, 2], [-3, 3], [15]), ([1, 2], [-1, -2], [])],
)
def test_windows_of_nothing_but_padding(values, padding, expected):
    node = stablehlo(fed(values), fed(5), window_dimensions=[2], padding=padding)
    check(Case(node, lambda _: np.float32(expected)))


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"function": None}, "a body without nodes"),
        ({"function": "SUB"}, "not a single ADD"),
        ({"window_dimensions": []}, "0 values in window_dimensions"),
        ({"window_strides": [0]}, "0 in window_strides"),
        ({"padding": [1]}, "1 values in padding, expected 2"),
        ({"base_dilations": [2**30]}, "limit is 2 GiB"),
    ],
)
def test_refusal(changes, cause):
    assert_refused(stablehlo(fed([1, 2]), fed(0), **{"window_dimensions": [1]} | changes), cause)


def test_a_body_with_an_activation_is_refused():
    a, b, x = (Tensor("float32", shape) for shape in ((), (), (4,)))
    adder = Graph([Node("ADD", [a, b], [a.like()], fused_activation_function="RELU")])
    options = {"window_dimensions": [2], "body_subgraph_index": adder}
    node = Node("STABLEHLO_REDUCE_WINDOW", [x, constant(0, "float32")], [x.like()], **options)
    assert_refused(node, "has a body with a fused activation")
