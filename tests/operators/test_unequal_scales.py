"""An operator that only moves or chooses elements keeps their real values, whatever the scales."""

import numpy as np
import pytest

from rig import (
    Case,
    Graph,
    MidgeError,
    Node,
    Quantization,
    Tensor,
    assert_refused,
    check,
    constant,
    run,
)
from rig.dtypes import integer_range
from rig.elementwise import COMPARISONS, every_value, fed
from rig.library import Configuration

WINDOW = {"filter_height": 2, "filter_width": 3, "stride_h": 1, "stride_w": 2, "padding": "SAME"}
IMAGE = (1, 4, 6, 4)
PADS = [[0, 0], [1, 2], [2, 0], [0, 0]]


def mask():
    return constant([True, False, False, True], "bool")


def window_inputs():
    return [constant(values, "int64") for values in ([2], [1], [1])]


# For each operator: its inputs, in which a tuple is the shape of a quantised one, and its options.
NODES = {
    "AVERAGE_POOL_2D": ([IMAGE], WINDOW | {"fused_activation_function": "RELU6"}),
    "BATCH_TO_SPACE_ND": ([(4, 2, 2, 1), [2, 2], [[0, 1], [0, 0]]], {}),
    "BROADCAST_TO": ([(4,), [3, 4]], {}),
    "CONCATENATION": ([(2, 3)] * 9, {"axis": 1}),
    "DEPTH_TO_SPACE": ([IMAGE], {"block_size": 2}),
    "DILATE": ([(3,), [2], ()], {}),
    "DYNAMIC_UPDATE_SLICE": ([(5,), (2,), [1]], {}),
    "EMBEDDING_LOOKUP": ([[2, 0], (3, 4)], {}),
    "EXPAND_DIMS": ([(5,), [0]], {}),
    "FILL": ([[2, 3], ()], {}),
    "GATHER": ([(5, 3), [4, 1]], {}),
    "GATHER_ND": ([(2, 3), [[1], [0], [1]]], {}),
    "HASHTABLE_LOOKUP": ([[7, 8, 3], [3, 7], (2, 4)], {}),
    "MATRIX_DIAG": ([(3,)], {}),
    "MATRIX_SET_DIAG": ([(3, 3), (3,)], {}),
    "MAX_POOL_2D": ([IMAGE], WINDOW | {"fused_activation_function": "RELU_N1_TO_1"}),
    "MAXIMUM": ([(5, 4), (4,)], {}),
    "MINIMUM": ([(5, 1), (5, 4)], {}),
    "MIRROR_PAD": ([IMAGE, PADS], {"mode": "REFLECT"}),
    "ONE_HOT": ([[0, 2], constant(3), (), ()], {"axis": -1}),
    "PACK": ([(3,), (3,)], {"values_count": 2}),
    "PAD": ([IMAGE, PADS], {}),
    "PADV2": ([IMAGE, PADS, ()], {}),
    "REDUCE_MAX": ([(4, 3), [1]], {}),
    "REDUCE_MIN": ([(4, 3), [0]], {}),
    "REDUCE_WINDOW": ([(6,), (), *window_inputs()], {"reduce_function": "MAXIMUM"}),
    "RESHAPE": ([IMAGE, [-1]], {}),
    "RESIZE_BILINEAR": ([IMAGE, [8, 3]], {"half_pixel_centers": True}),
    "RESIZE_NEAREST_NEIGHBOR": ([IMAGE, [5, 2]], {}),
    "REVERSE_SEQUENCE": ([(2, 3), [3, 2]], {"seq_dim": 1}),
    "REVERSE_V2": ([(2, 3), [1]], {}),
    "SCATTER_ND": ([[[1], [3], [1], [1]], (4, 2), [5, 2]], {}),
    "SELECT": ([mask(), (4,), (4,)], {}),
    "SELECT_V2": ([mask(), (3, 4), ()], {}),
    "SLICE": ([(6,), [1], [4]], {}),
    "SPACE_TO_BATCH_ND": ([IMAGE, [2, 2], [[1, 1], [0, 2]]], {}),
    "SPACE_TO_DEPTH": ([IMAGE], {"block_size": 2}),
    "SPARSE_TO_DENSE": ([[0, 3], [5], (2,), ()], {}),
    "SPLIT": ([[0], (6,)], {"num_splits": 2}),
    "SPLIT_V": ([(6,), [2, 4], [0]], {"num_splits": 2}),
    "SQUEEZE": ([IMAGE], {}),
    "STABLEHLO_MAXIMUM": ([(6,), (6,)], {}),
    "STABLEHLO_MINIMUM": ([(6,), (6,)], {}),
    "STABLEHLO_PAD": (
        [(3,), ()],
        {"edge_padding_low": [1], "edge_padding_high": [0], "interior_padding": [1]},
    ),
    "STRIDED_SLICE": ([(6,), [5], [0], [-2]], {}),
    "TILE": ([(3,), [2]], {}),
    "TOPK_V2": ([(2, 9), constant(4)], {}),
    "TRANSPOSE": ([(2, 3), [1, 0]], {}),
    "UNPACK": ([(2, 3)], {"num": 2}),
    "ZEROS_LIKE": ([(3,)], {}),
}
SPLITS = ("SPLIT", "SPLIT_V", "UNPACK")
SECOND_OUTPUTS = {"TOPK_V2": "int32", "HASHTABLE_LOOKUP": "uint8"}


def make_node(operator, make_input, make_output):
    specifications, options = NODES[operator]
    made = {tuple: make_input, list: constant, Tensor: lambda tensor: tensor}
    outputs = [make_output() for _ in range(2 if operator in SPLITS else 1)]
    outputs += [Tensor(SECOND_OUTPUTS[operator])] if operator in SECOND_OUTPUTS else []
    return Node(operator, [made[type(x)](x) for x in specifications], outputs, **options)


def real(tensor, values):
    return np.asarray(tensor.scale * (values.astype(np.float32) - tensor.zero_point), np.float32)


def in_steps(tensor, values):
    if not tensor.quantization:
        return values
    return np.clip(values / tensor.scale + tensor.zero_point, *integer_range(tensor.dtype))


@pytest.mark.parametrize("dtype", ["int8", "uint8", "int16"])
@pytest.mark.parametrize("operator", NODES)
def test_the_output_has_the_real_values(draw, operator, dtype):
    """The same operator on float32 is the judge. The first pass finds the bits for the second."""
    node = make_node(operator, lambda shape: draw.input(dtype, shape), lambda: draw.output(dtype))
    reals = iter(
        Tensor("float32", x.shape, feeds=[real(x, feed) for feed in x.feeds])
        for x in node.inputs
        if x.feeds
    )
    wanted = run(make_node(operator, lambda shape: next(reals), lambda: Tensor("float32")))
    results = run(node)
    for outputs, real_outputs in zip(results, wanted, strict=True):
        for tensor, got, exact in zip(node.outputs, outputs, real_outputs, strict=True):
            np.testing.assert_allclose(got, in_steps(tensor, exact), rtol=0, atol=0.51)
    runs = iter(results)
    check(Case(node, lambda values: next(runs), may_fall_back=True))


def i8(values, scale, zero_point=0):
    return fed(values, "int8", Quantization(scale, zero_point))


def output(scale, zero_point=0, dtype="int8"):
    return Tensor(dtype, None, Quantization(scale, zero_point))


def test_maximum_of_five_and_one():
    node = Node("MAXIMUM", [i8([5], 1), i8([100], 0.01)], [output(1)])
    check(Case(node, lambda values: np.int8([5])))


def test_firmware_links_the_conversion_only_with_its_row():
    def run_with(operator, *rows):
        node = Node(operator, [i8([5], 1), i8([100], 0.01)], [output(1)])
        return run(node, Configuration(rows=[f"midge_op_{row}" for row in rows]))[0][0].tolist()

    assert run_with("MAXIMUM", "maximum_q8", "requantize") == [5]
    assert run_with("CONCATENATION", "concatenation") == [5, 1]
    with pytest.raises(
        MidgeError, match=r"\(MAXIMUM\): .* needs the registration midge_op_requantize"
    ):
        run_with("MAXIMUM", "maximum_q8")


def test_an_input_is_unchanged_for_its_other_readers():
    x, flat = i8([[10, -20]], 1), output(0.5)
    nodes = [
        Node("CONCATENATION", [x, x], [output(2, 1)], axis=1),
        Node("RESHAPE", [x, constant([2])], [flat]),
        Node("ADD", [flat, x], [output(1)]),
    ]
    check(Case(nodes, lambda values: [np.int8([[6, -9, 6, -9]]), np.int8([[20, -40]])]))


def test_a_constant_is_converted_when_it_is_folded():
    weights = constant([[10, -20]], "int8", Quantization(1))
    node = Node("TRANSPOSE", [weights, constant([1, 0])], [output(0.5)])
    check(Case(node, lambda values: np.int8([[20], [-40]])))


def test_a_pad_that_requantises_is_not_folded_into_a_convolution():
    padded, weights = output(0.5, 3), constant([[[[1]]]], "int8", Quantization(1))
    nodes = [
        Node("PAD", [i8([[[[7]]]], 1), constant([[0, 0], [0, 0], [1, 0], [0, 0]])], [padded]),
        Node("CONV_2D", [padded, weights], [output(1)], stride_h=1, stride_w=1),
    ]
    check(Case(nodes, lambda values: np.int8([[[[0], [7]]]])))


def test_channels_that_keep_their_scales_are_moved():
    x = fed([[1, 2, 3]], "int8", Quantization([1, 2, 4], axis=1))
    y = Tensor("int8", (1, 2), Quantization([2, 4], axis=1))
    node = Node("SLICE", [x, constant([0, 1]), constant([1, 2])], [y])
    check(Case(node, lambda values: np.int8([[2, 3]])))


@pytest.mark.parametrize("operator", COMPARISONS)
@pytest.mark.parametrize("dtype", ["int8", "uint8", "int16"])
@pytest.mark.parametrize("scales", [(0.25, 1), (2**-12, 2**-14), (1e-4, 1e-4), (2**20, 2**22)])
def test_comparisons_are_of_real_values(operator, dtype, scales):
    a = fed(np.arange(0, 128, 2).reshape(-1, 1), dtype, Quantization(scales[0], 4))
    b = fed(np.arange(40), dtype, Quantization(scales[1], 4))
    node = Node(operator, [a, b], [Tensor("bool")])
    check(Case(node, lambda v: COMPARISONS[operator](real(a, v[a]), real(b, v[b]))))


def test_a_circular_buffer_converts_what_it_takes():
    y = Tensor("int8", (1, 1, 1, 2), Quantization(2, 1))
    node = Node("CIRCULAR_BUFFER", [i8([[[[10, -20]]]], 1)], [y], cycles_max=1)
    check(Case(node, lambda values: np.int8([[[[6, -9]]]])))


def test_where_finds_what_is_not_the_zero_point():
    node = Node("WHERE", [i8([0, 5, 6], 1, 5)], [Tensor("int64")])
    check(Case(node, lambda values: np.int64([[0], [2]]), dynamic=True))


def test_a_running_total_starts_at_a_real_zero():
    node = Node("CUMSUM", [i8([11, 12, 13], 1, 10), constant(0)], [output(1, -5)])
    check(Case(node, lambda values: np.int8([-4, -2, 1])))


def test_the_sum_of_nothing_is_a_real_zero():
    node = Node("SUM", [i8([[]], 1), constant([1])], [output(1, -128)])
    check(Case(node, lambda values: np.int8([-128])))


def test_a_narrowed_product_heeds_its_scales():
    a, b = (fed([values], "int16", Quantization(0.5)) for values in (6, -10))
    check(Case(Node("MUL", [a, b], [output(1, 2)]), lambda values: np.int8([-13])))


@pytest.mark.parametrize(("operator", "end"), [("RSQRT", 32767), ("LOG", -32768), ("SQRT", 0)])
@pytest.mark.parametrize("zero_point", [0, 50])
def test_int16_values_up_to_zero_have_one_result(operator, end, zero_point):
    values = every_value("int16")[: 2**15 + zero_point + 1]
    x = fed(values, "int16", Quantization(0.001, zero_point))
    node = Node(operator, [x], [output(0.001, dtype="int16")])
    check(Case(node, lambda _: np.full(values.shape, end, np.int16)))


@pytest.mark.parametrize("dtype", ["int8", "uint8"])
def test_a_variable_starts_at_a_real_zero(dtype):
    handle, value = Tensor("resource", ()), Tensor(dtype, (2,), Quantization(1, 9))
    nodes = [
        Node("VAR_HANDLE", [], [handle], shared_name="v"),
        Node("READ_VARIABLE", [handle], [value]),
    ]
    check(Case(nodes, lambda values: np.full(2, 9, dtype)))


def variable_read_in_another_scale():
    handle = Tensor("resource", ())
    return [
        Node("VAR_HANDLE", [], [handle], shared_name="v"),
        Node("ASSIGN_VARIABLE", [handle, i8([1], 1)], []),
        Node("READ_VARIABLE", [handle], [output(2)]),
    ]


def call_in_another_scale():
    body = Graph([Node("RELU", [i8([1], 2)], [output(1)])])
    return Node("STABLEHLO_COMPOSITE", [i8([1], 1)], [output(1)], decomposition_subgraph_index=body)


def reshape(x, y):
    return Node("RESHAPE", [x, constant([2])], [y])


SAME = "must have the scale and zero point"
INAPPLICABLE = "has a scale or zero point that the operator cannot apply"


@pytest.mark.parametrize(
    ("model", "operator", "cause"),
    [
        (variable_read_in_another_scale(), "READ_VARIABLE", SAME),
        (call_in_another_scale(), "STABLEHLO_COMPOSITE", SAME),
        (reshape(i8([1, 2], [1, 2]), output(1)), "RESHAPE", SAME),
        (reshape(i8([1, 2], [1, 2]), Tensor("int8", (2,), Quantization([1, 3]))), "RESHAPE", SAME),
        (reshape(fed([1, 2], "int32", Quantization(1)), output(2, 0, "int32")), "RESHAPE", SAME),
        (reshape(i8([1, 2], -1), output(1)), "RESHAPE", SAME),
        (
            Node("UNIQUE", [constant([1], "int8", Quantization(1))], [output(2), Tensor("int32")]),
            "UNIQUE",
            SAME,
        ),
        (
            Node("ADD", [fed([1], "int32", Quantization(1))] * 2, [output(2, 0, "int32")]),
            "ADD",
            SAME,
        ),
        (Node("FLOOR_DIV", [i8([8], 2), i8([2], 2)], [output(2)]), "FLOOR_DIV", INAPPLICABLE),
        (Node("FLOOR_MOD", [i8([8], 2), i8([3], 1)], [output(2)]), "FLOOR_MOD", INAPPLICABLE),
        (Node("STABLEHLO_ADD", [i8([1], 1, 3)] * 2, [output(1, 3)]), "STABLEHLO_ADD", INAPPLICABLE),
        (
            Node(
                "REDUCE_WINDOW",
                [i8([1, 2], 2), i8(1, 2), *window_inputs()],
                [output(2)],
                reduce_function="MUL",
            ),
            "REDUCE_WINDOW",
            INAPPLICABLE,
        ),
    ],
)
def test_what_cannot_be_converted_is_refused_by_name(model, operator, cause):
    assert f"({operator}): " in str(assert_refused(model, cause))
