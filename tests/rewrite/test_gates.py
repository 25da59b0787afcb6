from math import pi, sqrt

from rig import Graph, Node, Quantization, constant
from rig.arithmetic import Arithmetic
from rig.rewrite import Rewrite, rewrites

READERS = ["second reader", "visible"]
GELU_MISSES = ["other cubic", "other factor", "square", "other tensor", "higher rank", *READERS]


def with_readers(f, variant, y, inner):
    extra = [inner] if variant == "visible" else [f("ABS", inner)] if variant in READERS else []
    return Graph(f.nodes, outputs=[y, *extra])


@rewrites(["pattern", "other tensor", "activation", *READERS], examples=5)
def test_silu(draw, variant):
    f, x = Arithmetic(draw), draw.input("float32", draw.shape(empty=False))
    gate = f("LOGISTIC", draw.input("float32", x.shape) if variant == "other tensor" else x)
    activation = "RELU" if variant == "activation" else "NONE"
    y = f.either_way("MUL", x, gate, fused_activation_function=activation)
    return Rewrite(with_readers(f, variant, y, gate), ["gates"] if variant == "pattern" else [])


@rewrites(["int8"], examples=2)
def test_quantized_silu_is_left(draw, dtype):
    x = draw.input(dtype, draw.shape(empty=False))
    gate = draw.output(dtype, quantization=Quantization(1 / 256, -128))
    return Rewrite(
        [Node("LOGISTIC", [x], [gate]), Node("MUL", [x, gate], [draw.output(dtype)])], []
    )


@rewrites(["gated linear unit"], examples=3)
def test_silu_still_runs_in_the_step_of_its_layer(draw, variant):
    f, x = Arithmetic(draw), draw.input("float32", (3, 8), low=-1, high=1)
    gate, up = (f("FULLY_CONNECTED", x, draw.constant("float32", (16, 8))) for _ in range(2))
    f.mul(gate, f("LOGISTIC", gate), up)
    return Rewrite(f.nodes, ["gates"], tolerance=1e-4, steps=2)


def gelu(draw, variant):
    f, x = Arithmetic(draw), draw.input("float32", draw.shape(1, 3, empty=False))
    root, cubic = sqrt(2 / pi), 0.0447 if variant == "other cubic" else 0.044715
    if variant == "square":
        argument = f.mul(f.add(x, f.mul(f.squared(x), cubic)), root)
    elif draw.flag():
        cube = f("POW", x, 3) if draw.flag() else f.mul(f.squared(x), x)
        argument = f.mul(f.add(x, f.mul(cube, cubic)), root)
    else:
        argument = f.mul(x, root, f.add(1, f.mul(*draw.permutation([x, x, cubic]))))
    tanh = f("TANH", argument)
    half = {"other factor": 0.6, "higher rank": constant([[[[0.5]]]], "float32")}.get(variant, 0.5)
    factor = draw.input("float32", x.shape) if variant == "other tensor" else x
    y = f.mul(*draw.permutation([factor, half, f.add(tanh, 1)]))
    return with_readers(f, variant, y, draw.choice(argument, tanh))


@rewrites(["pattern"], examples=25)
def test_gelu_by_tanh(draw, variant):
    return Rewrite(gelu(draw, variant), ["gates"], steps=1)


@rewrites(GELU_MISSES, examples=4)
def test_nearly_gelu(draw, variant):
    return Rewrite(gelu(draw, variant), [])
