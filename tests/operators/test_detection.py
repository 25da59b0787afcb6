"""Non-maximum suppression, alone and within TFLite_Detection_PostProcess."""

import numpy as np
import pytest

from rig import Case, Node, Oracle, Tensor, assert_refused, check, constant, describe, serialize
from rig.model import as_model
from rig.movement import fed
from rig.upstream import run_upstream

POSTPROCESS = "TFLite_Detection_PostProcess"


def detection_outputs():
    return [Tensor("float32") for _ in range(4)]


def litert_with_unused_rows_zeroed(node):
    """LiteRT leaves them unwritten."""
    model = as_model(node)
    options = node.options
    per_box = options["max_classes_per_detection"]

    def judge(values):
        feeds = [[values[tensor] for tensor in model.main.inputs]]
        *lists, count = run_upstream(Oracle.REFERENCE, serialize(model), feeds, 4)[0]
        row = np.arange(lists[0].shape[1])
        is_used = (row // per_box < count) & (row % per_box < options["num_classes"])
        for output in lists:
            output[0, row >= count if options.get("use_regular_nms") else ~is_used] = 0
        return [*lists, count]

    return judge


@describe(POSTPROCESS, "float32 uint8", examples=100)
def test_detection_postprocess(draw, operator, dtype):
    count, classes = draw.integer(0, 80), draw.channels(20)
    options = {
        "num_classes": classes,
        "max_detections": draw.integer(1, 25),
        "max_classes_per_detection": draw.choice(1, 1, 2, 3),
        "nms_score_threshold": draw.choice(0.0, 0.25, 0.875, -np.inf),
        "nms_iou_threshold": draw.choice(0.5, 0.1, 1.0),
    } | {f"{name}_scale": float(draw.integer(5, 12)) for name in "yxhw"}
    if draw.flag():
        options["use_regular_nms"] = not draw.one_in(4)
    if draw.flag():
        options["detections_per_class"] = draw.integer(1, 6)

    offsets = draw.input(dtype, (1, count, draw.choice(4, 6)))
    fractions = draw.quantization(dtype, 1 / 256, draw.choice(0, 3))
    low, high = (16, 255) if dtype == "uint8" else (0.05, 1)
    anchors = draw.operand(dtype, (count, 4), fractions, low=low, high=high)

    # Scores tie often, except within a row where LiteRT's ranking of equals is arbitrary.
    score_type = draw.choice(dtype, "float32", "uint8")
    shape = (1, count, classes + draw.flag())
    scores = draw.input(score_type, shape, draw.quantization(score_type, 1 / 32, draw.choice(0, 5)))
    ties_in_rows = options["max_classes_per_detection"] == 1 and draw.flag()
    for feed in scores.feeds:
        for row in feed[0]:
            steps = draw.rng.choice(32, row.size, replace=ties_in_rows)
            row[:] = steps if score_type == "uint8" else steps / 32

    node = Node(operator, [offsets, scores, anchors], detection_outputs(), **options)
    return Case(node, litert_with_unused_rows_zeroed(node), tolerance=2e-6)


def draw_setting(draw, *choices):
    feeds = [np.array(draw.choice(*choices), np.float32) for _ in range(2)]
    return Tensor("float32", (), feeds=feeds) if draw.flag() else constant(feeds[0], "float32")


def suppression(inputs):
    if len(inputs) == 5:
        return Node("NON_MAX_SUPPRESSION_V4", inputs, [Tensor("int32"), Tensor("int32")])
    outputs = [Tensor("int32"), Tensor("float32"), Tensor("int32")]
    return Node("NON_MAX_SUPPRESSION_V5", inputs, outputs)


@describe("NON_MAX_SUPPRESSION_V4 NON_MAX_SUPPRESSION_V5", "float32", examples=50)
def test_non_max_suppression(draw, operator, dtype):
    boxes = draw.input(dtype, (draw.integer(0, 60), 4))
    if draw.flag():  # Some overlaps then equal the limit.
        boxes.feeds = [np.round(feed) for feed in boxes.feeds]
        for feed in boxes.feeds:  # LiteRT chooses a box without area again and again.
            feed[:, 2:] += feed[:, 2:] == feed[:, :2]
    inputs = [
        boxes,
        draw.input(dtype, boxes.shape[:1], low=-0.2, high=1),
        draw.parameter(lambda: draw.integer(0, 30)),
        draw_setting(draw, 0.5, 0.0, 0.25, 1.0),
        draw_setting(draw, 0.0, 0.4, -np.inf),
    ]
    sigma = [draw_setting(draw, 0.5, 0.0, 0.05)] if operator.endswith("V5") else []
    # A negative sigma is an error.
    return Case(suppression(inputs + sigma), takes_outliers=not (sigma and sigma[0].feeds))


def f32(values):
    return constant(values, "float32")


def test_equal_scores_go_to_the_earlier_box_and_nan_to_none():
    boxes = f32([[0, left, 1, left + 1] for left in (0, 2, 0, 4, 6, 8, 10)])
    node = suppression([boxes, fed([1, 1, 1, 2, np.nan, 1, 1]), constant(6), f32(0.5), f32(0)])
    check(Case(node, lambda _: [np.int32([3, 0, 1, 5, 6, 0]), np.int32(5)]))


def postprocess(offsets=(1, 3, 4), scores=(1, 3, 2), anchors=(3, 4), **changes):
    options = {
        "num_classes": 2,
        "max_detections": 2,
        "max_classes_per_detection": 1,
        "nms_score_threshold": 0.5,
        "nms_iou_threshold": 0.5,
    } | {f"{name}_scale": 1.0 for name in "yxhw"}
    inputs = [t if isinstance(t, Tensor) else fed(np.ones(t)) for t in (offsets, scores, anchors)]
    return Node(POSTPROCESS, inputs, detection_outputs(), **options | changes)


def test_equal_scores_go_to_the_earlier_class_and_nan_to_none():
    scores = fed([[[np.nan, 1, 1], [np.nan] * 3, [0, 0, 0]]])
    node = postprocess(fed(np.zeros((1, 3, 4))), scores, num_classes=3, max_classes_per_detection=2)
    boxes = np.float32([[[0.5, 0.5, 1.5, 1.5]] * 2 + [[0] * 4] * 2])
    lists = np.float32([[[1, 2, 0, 0]], [[1, 1, 0, 0]]])
    check(Case(node, lambda _: [boxes, *lists, np.float32([1])]))


@pytest.mark.parametrize("is_regular", [False, True])
def test_a_detection_without_area_hides_no_other(is_regular):
    anchors, scores = fed([[1, 1, 0, 0], [1, 1, 2, 2]]), fed([[[0.9], [0.8]]])
    offsets = fed(np.zeros((1, 2, 4)))
    node = postprocess(offsets, scores, anchors, num_classes=1, use_regular_nms=is_regular)
    expected = [[[[1, 1, 1, 1], [0, 0, 2, 2]]], [[0, 0]], [[0.9, 0.8]], [2]]
    check(Case(node, lambda values: [np.float32(output) for output in expected]))


def test_no_detections_may_be_wanted():
    check(postprocess(max_detections=0))


@pytest.mark.parametrize("sigma", [[], [0.0], [0.5]])
@pytest.mark.parametrize(("best", "limit"), [([1, 1, 1, 1], 0.5), ([5, 5, 6, 6], 1.5)])
def test_no_box_is_chosen_twice(best, limit, sigma):
    """Neither one without area, nor any under a limit that no overlap reaches."""
    boxes, scores = fed([best, [0, 0, 2, 2]]), fed([0.9, 0.8])
    node = suppression([boxes, scores, constant(3), *map(f32, (limit, 0, *sigma))])
    chosen_scores = [np.float32([0.9, 0.8, 0])] * len(sigma)
    check(Case(node, lambda values: [np.int32([0, 1, 0]), *chosen_scores, np.int32(2)]))


def faulty_suppression(position, tensor):
    inputs = [fed(np.ones((2, 4))), fed([1, 2]), constant(2), f32(0.5), f32(0), f32(0)]
    inputs[position] = tensor
    return suppression(inputs)


@pytest.mark.parametrize(
    ("faulty", "cause"),
    [
        (postprocess(offsets=(2, 3, 4)), "expected a batch of 1"),
        (postprocess(offsets=(3, 4)), "expected rank 3"),
        (postprocess(offsets=(1, 3, 3)), "expected 3 rows of 4"),
        (postprocess(scores=(1, 4, 2)), "expected 3 rows of 2"),
        (postprocess(scores=(1, 3, 4)), "expected 3 rows of 2"),
        (postprocess(anchors=(2, 4)), "expected 3 rows of 4"),
        (postprocess(anchors=Tensor("int8", (3, 4))), "expected float32"),
        (postprocess(anchors=Tensor("uint8", (3, 4))), "no scale"),
        (postprocess(num_classes=0), "num_classes 0, expected at least 1"),
        (postprocess(num_classes="two"), "no number for the option num_classes"),
        (postprocess(max_detections=-1), "max_detections -1"),
        (postprocess(max_detections=2**20, max_classes_per_detection=2**20), "limit"),
        (postprocess(use_regular_nms=True, detections_per_class=0), "detections_per_class 0"),
        (postprocess(h_scale=0.0), "h_scale that is zero"),
        (postprocess(nms_iou_threshold=np.nan), "nms_iou_threshold"),
        (faulty_suppression(0, fed(np.ones((3, 4)))), "expected [2, 4]"),
        (faulty_suppression(1, constant([1, 2])), "expected float32"),
        (faulty_suppression(2, constant(-1)), "negative extent"),
        (faulty_suppression(3, f32([])), "expected 1 elements"),
        (faulty_suppression(5, constant(1)), "expected float32"),
    ],
)
def test_refusal(faulty, cause):
    assert_refused(faulty, cause)


def test_a_negative_sigma_fails_the_run():
    assert_refused(faulty_suppression(5, fed(-1)), "sigma is negative", on_invoke=True)
