import numpy as np

from rig import Case, Node, Quantization, Tensor, describe
from rig.hybrid import with_zero_points
from rig.weighted import (
    SUM_TOLERANCE,
    avoid_ties,
    draw_scheme,
    fully_connected_formula,
    input_type,
    is_hybrid,
    tolerance_of,
    widened,
)


def batch_matmul(draw, operator, scheme, batches=None):
    """By default it has at most the three batch axes that LiteRT takes."""
    if batches is None:
        batches = tuple(draw.integer(1, 3) for _ in range(draw.integer(0, 3)))
    rows, depth, columns = draw.integer(1, 14), draw.channels(), draw.channels(40)
    adj_x, adj_y = draw.flag(), draw.flag()
    left = (*draw.broadcastable(batches), *((depth, rows) if adj_x else (rows, depth)))
    right = (*draw.broadcastable(batches), *((columns, depth) if adj_y else (depth, columns)))
    x = draw.input(input_type(scheme), left)
    if is_hybrid(scheme):
        avoid_ties(draw, x, depth, rows if adj_x else 1)
    weights, _, y = draw_scheme(draw, scheme, x, right, len(right) - 1 - adj_y, per_channel=False)
    if weights.data is not None and draw.flag():
        weights.feeds, weights.data = [weights.data, np.flip(weights.data).copy()], None
    if scheme == "int8":
        weights.quantization.zero_point = draw.integer(-20, 20)
    options = {"adj_x": adj_x, "adj_y": adj_y, "asymmetric_quantize_inputs": draw.flag()}
    return Node(operator, [x, weights], [y], **options)


@describe("BATCH_MATMUL", "float32 int8 int16 int16*int8", examples=100)
def test_batch_matmul(draw, operator, scheme):
    return Case(batch_matmul(draw, operator, scheme), tolerance=SUM_TOLERANCE)


@describe("BATCH_MATMUL", "float32*int8", examples=30)
def test_hybrid_batch_matmul(draw, operator, scheme):
    """LiteRT gets one axis of batches, since with more it takes the scales of the wrong rows."""
    node = batch_matmul(draw, operator, scheme)

    def formula(values):
        batches = np.broadcast_shapes(*(tensor.shape[:-2] for tensor in node.inputs))
        flat = {}
        for tensor in node.inputs:
            matrix = tensor.shape[-2:]
            array = np.broadcast_to(values[tensor], batches + matrix).reshape(-1, *matrix)
            flat[tensor.like(array.shape)] = array
        result = with_zero_points(Node(operator, flat, node.outputs, **node.options))(flat)
        return result.reshape(batches + result.shape[1:])

    return Case(node, formula, SUM_TOLERANCE)


@describe("BATCH_MATMUL", "int8 int16*int8 float32*int8", examples=30)
def test_batch_matmul_with_a_scale_for_each_column(draw, operator, scheme):
    """LiteRT's reference takes one scale, so FULLY_CONNECTED stands in for it."""
    depth, columns, adj_y = draw.channels(), 1 + draw.channels(), draw.flag()
    x = draw.input(input_type(scheme), (draw.integer(1, 3), draw.integer(1, 5), depth))
    shape = (columns, depth) if adj_y else (depth, columns)
    weights, _, y = draw_scheme(draw, scheme, x, shape, 1 - adj_y, per_channel=True)
    rows = Tensor("int8", (columns, depth), Quantization(weights.scale))
    twin = Node("FULLY_CONNECTED", [x, rows], [y], keep_num_dims=True)
    if is_hybrid(scheme):
        avoid_ties(draw, x, depth)
    judge = with_zero_points(twin) if is_hybrid(scheme) else fully_connected_formula(twin)

    def formula(values):
        return judge({x: values[x], rows: values[weights] if adj_y else values[weights].T})

    return Case(Node(operator, [x, weights], [y], adj_y=adj_y), formula, SUM_TOLERANCE)


@describe("BATCH_MATMUL", "int8", examples=15)
def test_batch_matmul_to_int32(draw, operator, scheme):
    node = batch_matmul(draw, operator, scheme)
    node.outputs = [Tensor("int32")]
    return node


@describe("BATCH_MATMUL", "float32*float16 bfloat16", examples=0)
def test_batch_matmul_with_narrow_floats(draw, operator, scheme):
    node = batch_matmul(draw, operator, scheme)
    return Case(node, widened(node), tolerance_of(node.inputs[0]))


@describe("BATCH_MATMUL", "float32", examples=25)
def test_batch_matmul_of_any_rank(draw, operator, scheme):
    batches = tuple(draw.choice(2, 1, 2, 1, 2, 1, 3, 0) for _ in range(draw.integer(1, 6)))
    node = batch_matmul(draw, operator, scheme, batches)

    def formula(values):
        left, right = (values[tensor] for tensor in node.inputs)
        return (left.mT if node.options["adj_x"] else left) @ (
            right.mT if node.options["adj_y"] else right
        )

    return Case(node, formula, SUM_TOLERANCE)
