from rig import Graph, Node, Tensor, constant
from rig.rewrite import Rewrite, rewrites

NEAR_MISSES = ["other axes", "broadcast", "second reader", "int8"]


@rewrites(["pattern", "default options", *NEAR_MISSES], examples=5)
def test_transposed_right_side(draw, variant):
    dtype = "int8" if variant == "int8" else "float32"
    batches, rows, depth, columns = (1 + draw.channels(n) for n in (3, 20, 40, 40))
    options = {} if variant == "default options" else {"adj_y": draw.flag()}
    matrix = (columns, depth) if options.get("adj_y") else (depth, columns)
    shape = (1 if variant == "broadcast" else batches, *matrix)
    order = (2, 0, 1) if variant == "other axes" else draw.choice((0, 2, 1), (0, -1, -2))
    source = [extent for _, extent in sorted(zip((axis % 3 for axis in order), shape, strict=True))]
    left, given = draw.input(dtype, (batches, rows, depth)), draw.input(dtype, tuple(source))
    right = given.like()
    nodes = [
        Node("TRANSPOSE", [given, constant(order)], [right]),
        Node("BATCH_MATMUL", [left, right], [draw.output(dtype)], **options),
    ]
    if variant == "second reader":
        nodes.append(Node("NEG", [right], [Tensor(dtype)]))
    if variant in NEAR_MISSES:
        return Rewrite(Graph(nodes), [], 1e-4)
    return Rewrite(Graph(nodes), ["adjoint"], 1e-4, steps=1)
