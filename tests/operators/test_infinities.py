"""NaN, infinities and huge values, judged by NumPy because LiteRT clamps or drops many of them."""

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

from rig import Case, Node, Quantization, Tensor, check, constant, run
from rig.dtypes import numpy_type
from rig.elementwise import fed
from rig.weighted import ACTIVATION_BOUNDS

from .test_accumulate import body
from .test_nn import VALID, argmax_pool

pytestmark = pytest.mark.filterwarnings("ignore:invalid value:RuntimeWarning")

LARGEST = float(np.finfo(np.float32).max)
SPECIAL = [np.nan, np.inf, -np.inf, 1, -2]
WINDOW = {"padding": "VALID", "stride_w": 1, "stride_h": 1}
POOL = WINDOW | {"filter_width": 1, "filter_height": 1}
EXTREMES = [("MAX", np.max), ("MIN", np.min)]


def unchanging(operator, x, **options):
    """A node whose result, before its activation, is `x`, which has one channel."""
    one, zero = constant(np.ones((1, 1, 1, 1)), x.dtype), constant([0], x.dtype)
    inputs, more = {
        "ADD": ([x, zero], {}),
        "SUB": ([x, zero], {}),
        "MUL": ([x, one], {}),
        "DIV": ([x, one], {}),
        "CONV_2D": ([x, one, zero], WINDOW),
        "DEPTHWISE_CONV_2D": ([x, one, zero], WINDOW | {"depth_multiplier": 1}),
        "TRANSPOSE_CONV": ([constant(x.shape), one, x], WINDOW),
        "FULLY_CONNECTED": ([x, constant([[1]], x.dtype), zero], {"keep_num_dims": True}),
        "AVERAGE_POOL_2D": ([x], POOL),
        "MAX_POOL_2D": ([x], POOL),
    }[operator]
    return Node(operator, inputs, [x.like()], **more, **options)


LAYERS = ["CONV_2D", "DEPTHWISE_CONV_2D", "TRANSPOSE_CONV", "FULLY_CONNECTED"]
POOLS = ["AVERAGE_POOL_2D", "MAX_POOL_2D"]


@pytest.mark.parametrize("activation", ACTIVATION_BOUNDS)
@pytest.mark.parametrize(
    ("operator", "dtype"),
    [
        *((operator, "float32") for operator in ["ADD", "SUB", "MUL", "DIV", *LAYERS, *POOLS]),
        *((operator, "float16") for operator in ["ADD", "MUL", *LAYERS, *POOLS]),
        *((operator, "bfloat16") for operator in [*LAYERS, *POOLS]),
    ],
)
def test_a_fused_activation_clamps_only_to_its_own_bounds(operator, dtype, activation):
    x = fed(np.resize(SPECIAL, (1, 2, 21, 1)), dtype)
    node = unchanging(operator, x, fused_activation_function=activation)
    expected = np.float32(x.feeds[0]).clip(*ACTIVATION_BOUNDS[activation])
    check(Case(node, lambda _: expected.astype(numpy_type(dtype)), tolerance=0))


def test_an_overflow_lasts_through_a_chain():
    x, power, total = fed([100, 0], "float32"), Tensor("float32"), Tensor("float32")
    nodes = [
        Node("EXP", [x], [power]),
        Node("ADD", [power, constant(1, "float32")], [total]),
        Node("LOG", [total], [x.like()]),
    ]
    check(Case(nodes, lambda _: np.float32([np.inf, np.log(2)])))


@pytest.mark.parametrize(
    ("operator", "expected"),
    [
        ("RELU", [np.inf, 0, LARGEST, 0]),
        ("RELU6", [6, 0, 6, 0]),
        ("RELU_0_TO_1", [1, 0, 1, 0]),
        ("RELU_N1_TO_1", [1, -1, 1, -1]),
        ("HARD_SWISH", [np.inf, np.nan, LARGEST, 0]),
        ("GELU", [np.inf, np.nan, LARGEST, 0]),
        ("ELU", [np.inf, -1, LARGEST, -1]),
        ("LOGISTIC", [1, 0, 1, 0]),
        ("TANH", [1, -1, 1, -1]),
        ("EXP", [np.inf, 0, np.inf, 0]),
        ("LOG", [np.inf, np.nan, np.log(LARGEST), np.nan]),
        ("RSQRT", [0, np.nan, LARGEST**-0.5, np.nan]),
    ],
)
def test_functions_at_the_ends_of_the_range(operator, expected):
    x = fed([np.nan, np.inf, -np.inf, LARGEST, -LARGEST] * 7, "float32")
    check(Case(Node(operator, [x], [x.like()]), lambda _: np.float32([np.nan, *expected] * 7)))


@pytest.mark.parametrize("dtype", ["float32", "float16", "bfloat16"])
@pytest.mark.parametrize(
    ("operator", "function"),
    [
        ("MAXIMUM", np.maximum),
        ("MINIMUM", np.minimum),
        ("STABLEHLO_MAXIMUM", np.maximum),
        ("STABLEHLO_MINIMUM", np.minimum),
    ],
)
def test_nan_on_either_side_is_the_maximum_and_the_minimum(operator, function, dtype):
    a, b = (fed(side, dtype) for side in np.meshgrid(SPECIAL, SPECIAL))
    check(Case(Node(operator, [a, b], [a.like()]), lambda values: function(values[a], values[b])))


def test_fake_quantisation_keeps_nan():
    x = fed(SPECIAL, "float32")
    node = Node("FAKE_QUANT", [x], [x.like()], min=0.0, max=255.0, num_bits=8)
    check(Case(node, lambda _: np.float32([np.nan, 255, 0, 1, 0])))


def every_row():
    """All rows of three special values."""
    return fed(np.stack(np.meshgrid(*[SPECIAL] * 3), -1).reshape(-1, 3), "float32")


@pytest.mark.parametrize(("name", "function"), EXTREMES)
def test_reductions_keep_nan_and_infinities(name, function):
    x = every_row()
    node = Node(f"REDUCE_{name}", [x, constant(1)], [x.like()])
    check(Case(node, lambda values: function(values[x], 1)))


@pytest.mark.parametrize(("name", "function"), EXTREMES)
def test_segments_keep_nan_and_infinities(name, function):
    x = every_row()
    count = x.shape[0]
    segments = constant(np.arange(3 * count).reshape(x.shape) // 3)
    node = Node(f"UNSORTED_SEGMENT_{name}", [x, segments, constant(count + 1)], [x.like()])
    empty = np.float32(-function([LARGEST, -LARGEST]))
    check(Case(node, lambda values: np.append(function(values[x], 1), empty)))


@pytest.mark.parametrize("is_stablehlo", [False, True])
@pytest.mark.parametrize(("name", "function"), EXTREMES)
def test_windows_keep_nan_and_infinities(name, function, is_stablehlo):
    x, initial = every_row(), constant(-function([np.inf, -np.inf]), "float32")
    if is_stablehlo:
        options = {"body_subgraph_index": body(f"STABLEHLO_{name}IMUM", "float32")}
        node = Node(
            "STABLEHLO_REDUCE_WINDOW", [x, initial], [x.like()], window_dimensions=[1, 3], **options
        )
    else:
        geometry = [constant(values, "int64") for values in ([1, 3], [1, 1], [1, 1])]
        inputs = [x, initial, *geometry]
        node = Node("REDUCE_WINDOW", inputs, [x.like()], reduce_function=f"{name}IMUM")
    check(Case(node, lambda values: function(values[x], 1, keepdims=True)))


@pytest.mark.parametrize(("name", "function"), EXTREMES)
def test_a_scatter_keeps_nan_and_infinities(name, function):
    x, updates = (fed(side.ravel(), "float32") for side in np.meshgrid(SPECIAL, SPECIAL))
    node = Node(
        "STABLEHLO_SCATTER",
        [x, constant([[0]]), updates],
        [x.like()],
        update_window_dims=[1],
        inserted_window_dims=[],
        scatter_dims_to_operand_dims=[0],
        index_vector_dim=1,
        update_computation_subgraph_index=body(f"STABLEHLO_{name}IMUM", "float32"),
    )
    updates.shape, updates.feeds = (1, *x.shape), [feed[None] for feed in updates.feeds]
    check(Case(node, lambda values: function([values[x], values[updates][0]], 0)))


@pytest.mark.parametrize("dtype", ["float32", "float16"])
def test_max_pools_keep_nan_and_infinities(dtype):
    x = fed(every_row().feeds[0].T[None, None], dtype)
    node = Node("MAX_POOL_2D", [x], [x.like()], **POOL | {"filter_width": 2})
    check(Case(node, lambda values: sliding_window_view(values[x], 2, 2).max(-1)))


def test_a_pool_with_indices_points_at_its_first_nan():
    x = fed(every_row().feeds[0].T[None, None], "float32")

    def formula(values):
        indices = np.float32(values[x].argmax(2, keepdims=True)) + np.float32(0.1)
        return [values[x].max(2, keepdims=True), indices]

    check(Case(argmax_pool(x, (1, 3), (1, 1), padding=VALID), formula, tolerance=0))


@pytest.mark.parametrize("value", [np.inf, -np.inf, -LARGEST])
@pytest.mark.parametrize("grid", [{}, {"align_corners": True}, {"half_pixel_centers": True}])
def test_a_flat_image_stays_flat_in_a_resize(value, grid):
    """Where an output lies on an input or past the edge, a weight is 0 or negative."""
    x = fed(np.full((1, 2, 2, 19), value), "float32")
    node = Node("RESIZE_BILINEAR", [x, constant([4, 2])], [x.like()], **grid)
    check(Case(node, lambda _: np.full((1, 4, 2, 19), value, np.float32)))


@pytest.mark.parametrize("dtype", ["float32", "float16"])
@pytest.mark.parametrize("length", [2, 70])
def test_a_wholly_masked_row_has_a_uniform_softmax(dtype, length):
    scores, masked = fed(np.arange(4 * length).reshape(4, length), dtype), Tensor(dtype)
    mask = np.full(scores.shape, -np.inf)
    mask[1:, 1] = 0, np.nan, np.inf
    expected = np.full(scores.shape, np.nan)
    expected[:2] = np.full(length, 1 / length), np.arange(length) == 1
    add = Node("ADD", [scores, constant(mask, dtype)], [masked])
    softmax = Node("SOFTMAX", [masked], [Tensor(dtype)], beta=1.0)
    check(Case([add, softmax], lambda _: expected.astype(dtype)))


def test_a_wholly_masked_row_has_a_uniform_log_softmax():
    x = fed([[-np.inf, -np.inf], [3, -np.inf], [-np.inf, np.nan]], "float32")
    expected = np.float32([[-np.log(2)] * 2, [0, -np.inf], [np.nan] * 2])
    check(Case(Node("LOG_SOFTMAX", [x], [x.like()]), lambda _: expected))


def test_a_wholly_masked_query_attends_to_all_values_alike(draw):
    query, key, value = (draw.input("float32", (1, 2, 1, 4)) for _ in range(3))
    mask = constant([[-np.inf, -np.inf], [-np.inf, 0]], "float32")
    node = Node("odml.scaled_dot_product_attention", [query, key, value, mask], [query.like()])
    check(Case(node, lambda v: np.stack([v[value].mean(1), v[value][:, 1]], 1)))


def test_int16_softmax_whose_scale_was_calibrated_on_a_mask():
    scores = fed([[0, 0, -32767]], "int16", Quantization(7e33))
    node = Node("SOFTMAX", [scores], [Tensor("int16", None, Quantization(2**-15))], beta=1.0)
    np.testing.assert_allclose(run(node)[0][0], [[2**14, 2**14, 0]], atol=4)
