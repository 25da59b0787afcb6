import numpy as np

from rig import Graph, Node, Quantization, Tensor, constant
from rig.rewrite import Rewrite, rewrites


class Chain:
    """Nodes that each take the result of the one before."""

    def __init__(self, draw, dtype, shape):
        self.draw, self.nodes = draw, []
        self.x = draw.input(dtype, shape, **({"low": -2, "high": 2} if dtype == "float32" else {}))

    def add(self, operator, inputs, shape=None, **options):
        self.x = self.x.like(tuple(self.x.shape if shape is None else shape))
        self.nodes.append(Node(operator, inputs, [self.x], **options))
        return self.x

    def transpose(self, order):
        shape = [self.x.shape[axis] for axis in order]
        axes = [axis - len(order) * self.draw.one_in(4) for axis in order]
        return self.add("TRANSPOSE", [self.x, constant(axes)], shape)

    def reshape(self, shape):
        return self.add("RESHAPE", [self.x, constant(shape)], shape)

    def element_wise(self, operand):
        draw = self.draw
        if draw.flag():
            return self.add(draw.choice("RELU", "ABS"), [self.x])
        other = operand(self.x.dtype, draw.broadcastable(self.x.shape))
        inputs, operator = draw.permutation([self.x, other]), draw.choice("ADD", "SUB", "MUL")
        return self.add(operator, inputs, fused_activation_function=draw.activation())


def shuffled(draw, rank):
    order = draw.permutation(range(rank))
    return order[::-1] if order == sorted(order) else order


def draw_chain(draw):
    shape = tuple(draw.integer(2, 4) for _ in range(draw.integer(2, 5)))
    return Chain(draw, draw.choice("float32", "int8"), shape)


@rewrites(["cancels", "merges", "merged axes", "unit axes", "gate", "second reader of the first"])
def test_pairs(draw, variant):
    chain = draw_chain(draw)
    shape = chain.x.shape
    if variant == "unit axes":
        chain.reshape([*shape, 1])
        chain.transpose([len(shape), *range(len(shape))])
        return Rewrite(chain.nodes, ["transposes"], steps=1)  # The output is a copy of the input.
    if variant == "merged axes":
        chain.transpose([len(shape) - 1, *range(len(shape) - 1)])
        chain.reshape([shape[-1], int(np.prod(shape[:-1]))])
        chain.add("RELU", [chain.x])
        chain.transpose([1, 0])
        return Rewrite(chain.nodes, ["transposes"], steps=1)

    order = shuffled(draw, len(shape))
    first = chain.transpose(order)
    if variant == "gate":
        chain.add("MUL", [chain.add("ABS", [first]), first])
    for _ in range(draw.integer(0, 4)):
        chain.element_wise(draw.constant)
    last = chain.transpose(shuffled(draw, len(shape)) if variant == "merges" else np.argsort(order))
    outputs = [last, first] if variant == "second reader of the first" else [last]
    return Rewrite(Graph(chain.nodes, outputs=outputs), ["transposes"])


@rewrites(["second reader", "visible", "other scale", "computed operands", "uneven reshape"])
def test_near_misses(draw, variant):
    chain = Chain(draw, "int8", (6, 4))
    chain.transpose([1, 0])
    middle = chain.add("RELU", [chain.x])
    if variant == "computed operands":  # Each would need a TRANSPOSE of its own.
        for _ in range(2):
            chain.add("ADD", [chain.x, draw.input("int8", (4, 6))])
    if variant == "uneven reshape":
        chain.reshape([6, 4])
    last = chain.transpose([1, 0])
    if variant == "other scale":
        last.quantization = Quantization(2 * last.scale, last.zero_point)
    if variant == "second reader":
        chain.nodes.append(Node("ABS", [middle], [middle.like()]))
    return Rewrite(Graph(chain.nodes, outputs=[middle, last] if variant == "visible" else None), [])


@rewrites(["random"], examples=150)
def test_any_chain_keeps_its_results(draw, variant):
    """Its first TRANSPOSE moves only an axis of 1, so that the pass always has something to do."""
    chain = Chain(draw, draw.choice("float32", "int8"), (1, draw.choice(24, 36, 48, 60)))
    chain.transpose([1, 0])
    seen = []
    for _ in range(draw.integer(2, 9)):
        count, shape = int(np.prod(chain.x.shape)), []
        while count > 1 and len(shape) < 5:
            shape.append(draw.choice(*(n for n in range(1, 7) if count % n == 0)))
            count //= shape[-1]
        if len(chain.x.shape) < 3 or draw.one_in(4):
            chain.reshape([*shape, count])
        for _ in range(draw.integer(0, 2)):
            chain.element_wise(draw.operand)
        seen += [chain.x] * draw.one_in(8)
        chain.transpose(draw.permutation(range(len(chain.x.shape))))
    return Rewrite(Graph(chain.nodes, outputs=[*seen, chain.x]), ["transposes"], 1e-5)


@rewrites(["per channel"], examples=1)
def test_scales_along_an_axis_stay_on_it(draw, variant):
    x = draw.input("int8", (3, 3), Quantization([0.5, 1, 2], 0, axis=0))
    real, y = Tensor("float32"), Tensor("float32")
    back, other = Tensor("float32"), draw.input("float32", (3, 3))
    turned, total = Tensor("float32"), Tensor("float32")
    nodes = [
        Node("DEQUANTIZE", [x], [real]),
        Node("TRANSPOSE", [other, constant([1, 0])], [turned]),
        Node("ADD", [real, turned], [total]),
        Node("TRANSPOSE", [total, constant([1, 0])], [back]),
        Node("NEG", [back], [y]),
    ]
    return Rewrite(nodes, ["transposes"])
