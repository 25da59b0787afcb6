from rig import Graph, Node, Tensor, constant
from rig.arithmetic import Arithmetic
from rig.rewrite import Rewrite, rewrites

NEAR_MISSES = [
    "other bound",
    "less",
    "swapped",
    "activation",
    "second reader",
    "visible",
    "other tensor",
]
SUM_MISSES = ["other bound", "other tensor", "reversed", "second reader"]


@rewrites(["pattern", "less, swapped", *NEAR_MISSES])
def test_select_between_x_and_a_multiple(draw, variant):
    shape = (*draw.shape(max_rank=3, empty=False), 1 + draw.channels())
    x, slopes = draw.input("float32", shape), draw.operand("float32", draw.broadcastable(shape))
    tested = draw.input("float32", shape) if variant == "other tensor" else x
    positive, product, y = Tensor("bool"), x.like(), x.like()
    test = ("LESS" if variant.startswith("less") else "GREATER") + draw.choice("", "_EQUAL")
    choices = [product, x] if variant.endswith("swapped") else [x, product]
    activation = "RELU" if variant == "activation" else "NONE"
    nodes = [
        Node(test, [tested, constant(variant == "other bound", "float32")], [positive]),
        Node("MUL", draw.permutation([x, slopes]), [product], fused_activation_function=activation),
        Node(draw.choice("SELECT", "SELECT_V2"), [positive, *choices], [y]),
    ]
    if variant == "second reader":
        nodes.append(Node("NEG", [product], [x.like()]))
    graph = Graph(nodes, outputs=[y, positive] if variant == "visible" else None)
    return Rewrite(graph, [] if variant in NEAR_MISSES else ["prelu"])


@rewrites(["minimum", "negated", "absolute", *SUM_MISSES])
def test_sum_of_the_positive_and_negative_parts(draw, variant):
    shape = (*draw.shape(max_rank=3, empty=False), 1 + draw.channels())
    x, slopes = draw.input("float32", shape), draw.constant("float32", draw.broadcastable(shape))
    other = draw.input("float32", shape) if variant == "other tensor" else x
    f = Arithmetic(draw)
    negative_parts = {
        "minimum": lambda: f.either_way("MINIMUM", other, 0),
        "negated": lambda: f("RELU", f.negated(other)),
        "absolute": lambda: f("SUB", x, f("ABS", other)),
    }
    negative = negative_parts.get(variant, draw.choice(*negative_parts.values()))()
    bound = variant == "other bound"
    positive = f.either_way("MAXIMUM", x, bound) if bound or draw.flag() else f("RELU", x)
    product = f.mul(slopes, negative)
    if variant == "reversed":
        f("SUB", product, positive)
    elif draw.flag():
        f("SUB", positive, product)
    else:
        f.add(positive, product)
    if variant == "second reader":
        f("TANH", draw.choice(positive, negative, product))
    return Rewrite(f.nodes, [] if variant in SUM_MISSES else ["prelu"])
