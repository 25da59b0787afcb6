from rig import Graph, Node, constant
from rig.arithmetic import Arithmetic
from rig.rewrite import Rewrite, rewrites

NEAR_MISSES = ["sign", "order", "other tensor", "shifted", "reversed", "second reader", "visible"]


def halves(f, x, fault):
    draw, (*rows, depth) = f.draw, x.shape
    half, zeros = depth // 2, [0] * len(rows)
    second = half - (fault == "shifted")
    form = {"shifted": "SLICE", "reversed": "STRIDED_SLICE"}.get(fault) or draw.choice(
        "SLICE", "STRIDED_SLICE", "SPLIT"
    )
    if form == "SLICE":
        return [f(form, x, constant([*zeros, at]), constant([*rows, half])) for at in (0, second)]
    if form == "SPLIT":
        f.nodes.append(Node(form, [constant(-1), x], [x.like(), x.like()], num_splits=2))
        return f.nodes[-1].outputs

    def strided(begin, end, step=1, **masks):
        lists = (constant([first, last]) for first, last in ((0, begin), (0, end), (1, step)))
        return f(form, x, *lists, ellipsis_mask=1, **masks)

    if fault == "reversed":
        return strided(0, half), strided(half, 0, -1)
    return strided(1, half, begin_mask=2), strided(draw.choice(half, -half), 0, end_mask=2)


def rotary(draw, is_sum, fault=None, rows=None):
    f, half = Arithmetic(draw), 1 + draw.channels(40)
    rows = rows or draw.shape(1, 3, empty=False)
    x = draw.input("float32", (*rows, 2 * half))
    table = (*draw.broadcastable(rows), 2 * half if is_sum else half)
    cosines, sines = (draw.operand("float32", table, low=-1, high=1) for _ in range(2))
    a, b = halves(f, x, fault)
    if fault == "other tensor":
        b = halves(f, draw.input("float32", x.shape), fault)[1]
    axis = draw.choice(-1, len(rows))
    if is_sum:
        parts = [b if fault == "sign" else f.negated(b), a]
        inner = f("CONCATENATION", *(parts[::-1] if fault == "order" else parts), axis=axis)
        y = f.add(f.mul(x, cosines), f.mul(inner, sines))
    else:
        inner = f("ADD" if fault == "sign" else "SUB", f.mul(a, cosines), f.mul(b, sines))
        tables = (sines, cosines) if fault == "order" else (cosines, sines)
        second = f.add(f.mul(b, tables[0]), f.mul(a, tables[1]))
        y = f("CONCATENATION", inner, second, axis=axis)
    outputs = [y]
    if fault in ("second reader", "visible"):
        read = draw.choice(a, b, inner)
        outputs.append(read if fault == "visible" else f("TANH", read))
    return Graph(f.nodes, outputs=outputs)


@rewrites(["sum", "concatenation"], examples=15)
def test_each_form_is_one_step(draw, variant):
    return Rewrite(rotary(draw, variant == "sum"), ["rotary"], steps=1)


@rewrites(["sum", "concatenation"], examples=2)
def test_enough_rows_for_threads(draw, variant):
    return Rewrite(rotary(draw, variant == "sum", rows=(7, 41, 13)), ["rotary"], steps=1)


@rewrites(NEAR_MISSES, examples=6)
def test_near_miss(draw, fault):
    return Rewrite(rotary(draw, draw.flag(), fault), [])
