from dataclasses import replace

import numpy as np
import pytest

from rig import Graph, Node, Tensor, constant
from rig.library import ON_HEAP, run_file
from rig.model import as_model
from rig.rewrite import Rewrite, rewrites
from rig.writer import serialize

# The reference rounds after every node, and a widened region only at its end.
TOLERANCES = {"float16": 0.01, "bfloat16": 0.08}


def narrow_type(draw):
    return draw.choice(*TOLERANCES)


def grow(draw, nodes, tensors):
    """Adds a node that keeps the shape, and does not make rounding errors much larger."""
    x, other = draw.choice(*tensors), draw.choice(*tensors)
    y, wide = x.like(x.shape), Tensor("float32")
    factor = draw.constant(x.dtype, draw.broadcastable(x.shape), low=-1, high=1)
    weights = draw.constant(x.dtype, (x.shape[-1],) * 2, low=-0.2, high=0.2)
    nodes += draw.choice(
        [Node(draw.choice("TANH", "LOGISTIC", "RELU6", "ABS", "NEG", "ELU"), [x], [y])],
        [Node(draw.choice("ADD", "SUB", "MAXIMUM"), [x, other], [y])],
        [Node(draw.choice("MUL", "PRELU"), [x, factor], [y])],
        [Node("FULLY_CONNECTED", [x, weights, None], [y], keep_num_dims=True)],
        [Node("REVERSE_V2", [x, constant([0])], [y])],
        [Node("CAST", [x], [wide]), Node("CAST", [wide], [y])],
    )
    tensors.append(y)


@rewrites(["float16", "bfloat16"], examples=40)
def test_random_regions(draw, variant):
    x = draw.input(variant, draw.shape(1, 3, empty=False), low=-1, high=1)
    nodes = [Node("TANH", [x], [x.like(x.shape)])]
    tensors = [x, *nodes[0].outputs]
    for _ in range(draw.integer(1, 6)):
        grow(draw, nodes, tensors)
    outputs = dict.fromkeys([*Graph(nodes).outputs, draw.choice(*tensors[1:])])
    return Rewrite(Graph(nodes, outputs=outputs), ["widen"], TOLERANCES[variant])


@rewrites(["narrow ends", "wide ends", "float32 activations"])
def test_a_layer_is_one_step_after_its_cast(draw, variant):
    narrow = narrow_type(draw)
    inner = "float32" if variant == "float32 activations" else narrow
    x = draw.input(inner if variant == "narrow ends" else "float32", (2, 8), low=-1, high=1)
    first = Tensor(inner) if variant == "wide ends" else x
    weights, bias = (draw.constant(narrow, shape, low=-1, high=1) for shape in [(64, 8), (64,)])
    product, y = Tensor(inner), Tensor(inner)
    nodes = [
        Node("FULLY_CONNECTED", [first, weights, bias], [product]),
        Node("TANH", [product], [y]),
    ]
    if variant == "wide ends":
        nodes = [Node("CAST", [x], [first]), *nodes, Node("CAST", [y], [x.like()])]
    steps = 2 if variant == "narrow ends" else 1  # The last cast joins the layer's chain.
    return Rewrite(nodes, ["widen"], TOLERANCES[narrow], steps)


@rewrites(["FLOOR", "CEIL", "ROUND", "GREATER", "EQUAL", "CAST", "ARG_MAX", "BITCAST"])
def test_rounding_before_a_discrete_operator_is_kept(draw, variant):
    """The sums round to whole numbers or halves, so float32 sums would give other results."""
    narrow = narrow_type(draw)
    base = constant(512 if narrow == "float16" else 64, narrow)
    value = Tensor(narrow)
    nodes = [Node("ADD", [draw.input(narrow, (64,), low=-1, high=1), base], [value])]
    if draw.flag():
        nodes.append(Node("REVERSE_V2", [value, constant([0])], [value := value.like()]))
    if variant != "BITCAST" and draw.flag():
        nodes.append(Node("CAST", [value], [value := Tensor("float32")]))
        base = constant(base.data, "float32")
    others, dtype = {
        "GREATER": ([base], "bool"),
        "EQUAL": ([base], "bool"),
        "CAST": ([], "int32"),
        "ARG_MAX": ([constant(0)], "int32"),
        "BITCAST": ([], "int16"),
    }.get(variant, ([], value.dtype))
    options = {"output_type": "INT32"} if variant == "ARG_MAX" else {}
    nodes.append(Node(variant, [value, *others], [Tensor(dtype)], **options))
    return Rewrite(nodes, ["widen"], tolerance=0)


@rewrites(["at once", "after a move", "from integers"])
def test_a_cast_there_and_back_is_kept(draw, variant):
    is_integer = variant == "from integers"
    x = draw.input("int32" if is_integer else "float32", (16,), low=-9000, high=9000)
    value = Tensor(narrow_type(draw))
    nodes = [Node("CAST", [x], [value])]
    if variant == "after a move":
        nodes.append(Node("REVERSE_V2", [value, constant([0])], [value := value.like()]))
    nodes.append(Node("CAST", [value], [Tensor("float32")]))
    return Rewrite(nodes, [] if variant == "at once" else ["widen"], tolerance=0)


@rewrites(["cache", "table", "visible"])
def test_moving_narrow_elements_is_left_alone(draw, variant):
    narrow = narrow_type(draw)
    stored, y = draw.input(narrow, (6, 4)), Tensor(narrow)
    update = [stored, draw.input(narrow, (1, 4)), constant([2, 0])]
    node = {
        "cache": Node("DYNAMIC_UPDATE_SLICE", update, [y]),
        "table": Node("GATHER", [draw.operand(narrow, (6, 4)), constant([5, 1])], [y]),
        "visible": Node("TRANSPOSE", [stored, constant([1, 0])], [y]),
    }[variant]
    cast = Node("CAST", [y], [Tensor("float32")])
    outputs = [*cast.outputs, y] if variant == "visible" else None
    return Rewrite(Graph([node, cast], outputs=outputs), [], tolerance=0)


@rewrites(["float16", "bfloat16"], examples=2)
def test_dequantizing_an_input_joins_the_region(draw, variant):
    wide = Tensor("float32")
    nodes = [Node("DEQUANTIZE", [draw.input(variant, (9,))], [wide])]
    return Rewrite([*nodes, Node("NEG", [wide], [wide.like()])], ["widen"], tolerance=0, steps=1)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, [0.25, 1, 60000]),
        ({"keep_all_tensors": True}, [0, 0, np.inf]),
        ({"skip_rewrites": True}, [0, 0, np.inf]),
    ],
)
def test_a_region_is_rounded_inside_only_where_that_can_be_seen(options, expected):
    x = Tensor("float16", (3,), feeds=[np.array([0.25, 1, 60000], np.float16)])
    large, total = constant(8192, "float16"), x.like()
    model = as_model([Node("ADD", [x, large], [total]), Node("SUB", [total, large], [x.like()])])
    [[found]] = run_file(serialize(model), model.feeds, replace(ON_HEAP, **options))
    assert found.tolist() == expected
