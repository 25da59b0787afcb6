from math import prod

from rig import Graph, constant
from rig.arithmetic import Arithmetic
from rig.rewrite import Rewrite, rewrites

TOLERANCE = 1e-4


class Norm:
    """Writes a norm in one of its forms. With a `fault`, the nodes are only nearly a norm."""

    def __init__(self, draw, fault=None, rows=None, row=None):
        self.draw, self.fault, self.f = draw, fault, Arithmetic(draw)
        self.row = row or draw.choice((31 + draw.channels(),), (draw.integer(2, 4), 16))
        self.rows = draw.shape(0, 2, empty=False) if rows is None else rows
        self.shape = (*self.rows, *self.row)
        self.x = draw.input("float32", self.shape)
        self.inner = []  # Tensors that nothing else may read.

    def parameter(self):
        return self.draw.operand("float32", self.row, low=-2, high=2)

    def mean(self, x):
        draw, f, rank = self.draw, self.f, len(self.shape)
        axes = [axis - rank * draw.flag() for axis in range(len(self.rows), rank)]
        axes += [axis for axis, extent in enumerate(self.rows) if extent == 1 and draw.flag()]
        axes = [0] if self.fault == "first axis" else draw.permutation(axes)
        keeps = draw.flag() and self.fault != "across rows"
        count = prod(self.row) - (self.fault == "other divisor")
        if self.fault == "other divisor" or draw.one_in(3):
            total = f("SUM", x, constant(axes), keep_dims=keeps)
            mean = f("DIV", total, count) if draw.flag() else f.mul(total, 1 / count)
        else:
            mean = f("MEAN", x, constant(axes), keep_dims=keeps)
        self.inner.append(mean)
        if keeps or self.fault == "across rows":
            return mean
        return f.reshaped(mean, (*self.rows, *[1] * len(self.row)))

    def variance(self, mean):
        f, x = self.f, self.x
        if self.fault == "other tensor":
            x = self.draw.input("float32", self.shape)
        if mean is None:
            return self.mean(f.squared(x))
        form = self.draw.integer(0, 3)
        if form == 0:
            return self.mean(f.either_way("SQUARED_DIFFERENCE", x, mean))
        y = x if form == 1 else f("SUB", x, mean)
        if form == 2:
            return self.mean(f.squared(y))
        squares, square = self.mean(f.squared(y)), f.squared(self.mean(y))
        if self.draw.flag():
            return f("SUB", squares, square, fused_activation_function="RELU")
        return f.either_way("MAXIMUM", f("SUB", squares, square), 0)

    def statistics(self, is_centered):
        """The mean, or None, and the variance with its epsilon."""
        mean = self.mean(self.x) if is_centered else None
        variance = self.variance(mean)
        if self.fault == "epsilon for each column":
            return mean, self.f.add(variance, self.draw.constant("float32", self.row, low=1))
        return mean, self.f.add(variance, self.draw.scale(1e-6, 1))

    def inverse_root(self, variance):
        f = self.f
        if self.fault == "other power":
            return f("POW", variance, -0.25)
        if self.draw.one_in(3):
            return f("DIV", 1, f("SQRT", variance))
        return f("RSQRT", variance) if self.draw.flag() else f("POW", variance, -0.5)

    def plain(self, is_centered):
        f, x = self.f, self.x
        mean, variance = self.statistics(is_centered)
        if self.fault == "not centred":
            mean = None
        if mean and self.draw.flag():
            r = self.inverse_root(variance)
            product = f.mul(r, mean)
            return f.add(f.mul(x, r), product if self.fault == "sign" else f("SUB", 0, product))
        if mean:
            x = f("ADD" if self.fault == "sign" else "SUB", x, mean)
        if self.fault != "other power" and self.draw.one_in(3):
            return f("DIV", x, f("SQRT", variance))
        return f.mul(x, self.inverse_root(variance))

    def with_gain_inside(self):
        f, gain = self.f, self.parameter()
        mean, variance = self.statistics(True)
        r = self.inverse_root(variance)
        scale = f.mul(r, gain)
        if self.fault == "two gains":
            return f("SUB", f.mul(self.x, scale), f.mul(mean, r, self.parameter()))
        form = self.draw.integer(0, 2)
        if form == 0:
            return f.add(f.mul(f("SUB", self.x, mean), scale), self.parameter())
        if form == 1:
            return f.add(f.mul(self.x, scale), f("SUB", self.parameter(), f.mul(mean, scale)))
        return f.add(f.mul(self.x, scale), f.add(f.mul(f.negated(mean), scale), self.parameter()))

    def rewrite(self, outputs, passes=("norms",), steps=None):
        return Rewrite(Graph(self.f.nodes, outputs=outputs), passes, TOLERANCE, steps)


def count_if_no_copies(norm, steps):
    """A RESHAPE of the model's own input or output may be a step too."""
    return steps if len(norm.row) == 1 else None


@rewrites(["layer", "rms", "gain inside"], examples=25)
def test_each_form_is_one_step(draw, variant):
    norm = Norm(draw)
    if variant == "gain inside":
        y = norm.with_gain_inside()
    else:
        y = norm.plain(variant == "layer")
        y = norm.f.mul(y, norm.parameter()) if draw.flag() else y
        y = norm.f.add(y, norm.parameter()) if draw.flag() else y
    return norm.rewrite([y], steps=count_if_no_copies(norm, 1))


@rewrites(["plain", "scaled", "early reader", "float16", "float16 and an early reader"])
def test_other_nodes_read_a_value_on_the_way(draw, variant):
    norm = Norm(draw, row=(31 + draw.channels(),))
    f, plain = norm.f, norm.plain(draw.flag())
    early = [f("TANH", plain)] if "early reader" in variant else []

    def parameter():
        if "float16" in variant:
            return f("DEQUANTIZE", draw.constant("float16", norm.row))
        return norm.parameter()

    scaled = f.mul(plain, parameter())
    y = f.add(scaled, parameter())
    steps = 1 if variant in ("plain", "float16") else None
    return norm.rewrite([y, *early, scaled if variant == "scaled" else plain], steps=steps)


@rewrites(["as PyTorch writes it", "gain for each row"])
def test_reshapes_between_the_nodes(draw, variant):
    depth = 31 + draw.channels(20)
    shape = (draw.integer(1, 3), depth, depth)
    f, rows = Arithmetic(draw), shape[0] * depth
    x = f.reshaped(f("TANH", draw.input("float32", shape)), (1, rows, depth))
    axes, column = constant([0, 2]), (1, rows, 1)
    mean = f("MEAN", x, axes)
    variance = f("MEAN", f("SQUARED_DIFFERENCE", x, f.reshaped(mean, column)), axes)
    r = f("RSQRT", f.add(variance, 1e-5))
    shift = f.reshaped(f("SUB", 0, f.mul(r, mean)), column)
    plain = f.reshaped(f.add(f.mul(x, f.reshaped(r, column)), shift), shape)
    gain = draw.constant("float32", (depth, 1) if variant == "gain for each row" else (depth,))
    y = f.add(f.mul(plain, gain), draw.constant("float32", (depth,)))
    return Rewrite(Graph(f.nodes, outputs=[y, plain][: draw.integer(1, 2)]), ["norms"], TOLERANCE)


FAULTS = ["other divisor", "other tensor", "other power", "sign", "not centred", "two gains"]


@rewrites([*FAULTS, "epsilon for each column", "second reader", "visible"], examples=6)
def test_near_miss(draw, fault):
    norm = Norm(draw, fault)
    is_centered = fault in ("sign", "not centred") or draw.flag()
    y = norm.with_gain_inside() if fault == "two gains" else norm.plain(is_centered)
    outputs = [y]
    if fault in ("second reader", "visible"):
        inner = draw.choice(*norm.inner)
        outputs.append(inner if fault == "visible" else norm.f("TANH", inner))
    return norm.rewrite(outputs, passes=[])


@rewrites(["first axis", "across rows"], examples=6)
def test_square_input_whose_means_do_not_belong_to_its_rows(draw, fault):
    depth = draw.integer(32, 40)
    norm = Norm(draw, fault, rows=(depth,), row=(depth,))
    return norm.rewrite([norm.plain(is_centered=False)], passes=[])


@rewrites(["layer", "rms"], examples=2)
def test_short_rows_are_left(draw, variant):
    norm = Norm(draw, row=(draw.integer(8, 31),))
    return norm.rewrite([norm.plain(variant == "layer")], passes=[])


@rewrites(["layer", "rms"], examples=1)
def test_enough_rows_for_threads(draw, variant):
    norm = Norm(draw, rows=(301,), row=(100,))
    plain = norm.plain(variant == "layer")
    return norm.rewrite([norm.f.mul(plain, norm.parameter()), plain], steps=1)
