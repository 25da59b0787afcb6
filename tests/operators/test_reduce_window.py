from rig import Case, Node, Tensor, constant, describe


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
