from rig import Graph, Node, Tensor, constant
from rig.rewrite import Rewrite, rewrites

NEAR_MISSES = ["other bound", "less", "activation", "second reader", "visible", "other tensor"]


@rewrites(["pattern", *NEAR_MISSES])
def test_select_between_x_and_a_multiple(draw, variant):
    shape = (*draw.shape(max_rank=3, empty=False), 1 + draw.channels())
    x, slopes = draw.input("float32", shape), draw.operand("float32", draw.broadcastable(shape))
    tested = draw.input("float32", shape) if variant == "other tensor" else x
    positive, product, y = Tensor("bool"), x.like(), x.like()
    test = "LESS" if variant == "less" else draw.choice("GREATER", "GREATER_EQUAL")
    activation = "RELU" if variant == "activation" else "NONE"
    nodes = [
        Node(test, [tested, constant(variant == "other bound", "float32")], [positive]),
        Node("MUL", draw.permutation([x, slopes]), [product], fused_activation_function=activation),
        Node(draw.choice("SELECT", "SELECT_V2"), [positive, x, product], [y]),
    ]
    if variant == "second reader":
        nodes.append(Node("NEG", [product], [x.like()]))
    graph = Graph(nodes, outputs=[y, positive] if variant == "visible" else None)
    return Rewrite(graph, ["prelu"] if variant == "pattern" else [])
