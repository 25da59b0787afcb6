"""Operators for detection, searching, signals, random numbers and recurrent layers."""

from collections.abc import Iterator

import numpy as np

from forms import Form, Shape, given, noise, spell, stored
from rig import Node, Quantization, Tensor, constant
from rig.recurrent import Cell, recurrent_node, variable

ANCHORS, CLASSES = 1917, 90


def postprocess(dtype: str, is_regular: bool) -> Node:
    """As after an SSD: few scores are high."""
    fractions = Quantization(1 / 256, 0) if dtype == "uint8" else None
    scores = given(dtype, (1, ANCHORS, CLASSES + 1), fractions)
    chances = 0.99 * noise("float32", (1, ANCHORS, CLASSES + 1), (0, 1)) ** 400
    scores.feeds = [np.uint8(256 * chances) if fractions else chances]
    offsets = given(dtype, (1, ANCHORS, 4), fractions)
    anchors = stored(dtype, (ANCHORS, 4), fractions, (16, 255) if fractions else (0.05, 1))
    return Node(
        "TFLite_Detection_PostProcess",
        [offsets, scores, anchors],
        [Tensor("float32") for _ in range(4)],
        num_classes=CLASSES,
        max_detections=10,
        max_classes_per_detection=1,
        detections_per_class=100,
        use_regular_nms=is_regular,
        nms_score_threshold=0.3,
        nms_iou_threshold=0.6,
        **{f"{name}_scale": 10.0 if name in "yx" else 5.0 for name in "yxhw"},
    )


def suppression(operator: str) -> Node:
    limits = [constant(value, "float32") for value in (0.5, 0.25)]
    inputs = [given("float32", (2100, 4)), given("float32", (2100,), None, (0, 1))]
    inputs += [constant(100), *limits]
    if operator.endswith("V4"):
        return Node(operator, inputs, [Tensor("int32"), Tensor("int32")])
    outputs = [Tensor("int32"), Tensor("float32"), Tensor("int32")]
    return Node(operator, [*inputs, constant(0, "float32")], outputs)


def where(shape: Shape, share: float) -> Node:
    x = Tensor("bool", shape, feeds=[noise("float32", shape, (0, 1)) < share])
    return Node("WHERE", [x], [Tensor("int64")])


def rfft2d(shape: Shape) -> Node:
    return Node("RFFT2D", [given("float32", shape), constant(shape[-2:])], [Tensor("complex64")])


def single(operator: str) -> Node:
    ids, floats = given("int32", (2000,), None, (0, 499)), Tensor("float32")
    seeds, state = {"seed": 1, "seed2": 2}, given("uint64", (2,))
    bands = {"lower_frequency_limit": 20.0, "upper_frequency_limit": 4000.0}
    bands |= {"filterbank_channel_count": 40, "dct_coefficient_count": 13}
    frames = {"window_size": 480, "stride": 320, "magnitude_squared": True}
    table = [constant(np.arange(0, 500, 2)), stored("float32", (250, 16))]
    ends = [Tensor("int32", (), feeds=[np.int32(value)]) for value in (0, 10000, 1)]
    nodes = [
        Node("UNIQUE", [ids], [Tensor("int32"), Tensor("int32")], idx_out_type="int32"),
        Node(
            "BUCKETIZE",
            [given("float32", (10000,))],
            [Tensor("int32")],
            boundaries=[*np.linspace(-4, 4, 20)],
        ),
        Node("RANGE", ends, [Tensor("int32")]),
        Node("HASHTABLE_LOOKUP", [ids, *table], [floats, Tensor("uint8")]),
        Node(
            "LSH_PROJECTION",
            [stored("float32", (8, 16)), given("int32", (50,))],
            [Tensor("int32")],
            type="SPARSE",
        ),
        Node("AudioSpectrogram", [given("float32", (16000, 1))], [floats], **frames),
        Node(
            "Mfcc",
            [given("float32", (1, 49, 257), None, (0, 4)), constant([16000])],
            [floats],
            **bands,
        ),
        Node(
            "STABLEHLO_RNG_BIT_GENERATOR",
            [state],
            [state.like((2,)), Tensor("int32", (10000,))],
            algorithm="PHILOX",
        ),
        Node(
            "aeq.hadamard_rotation",
            [given("float32", (16, 512))],
            [Tensor("float32", (16, 512))],
            hadamard_size=128,
            random_binary_vector=[1] * 128,
        ),
        Node("RANDOM_UNIFORM", [constant([10000])], [floats], **seeds),
        Node("RANDOM_STANDARD_NORMAL", [constant([10000])], [floats], **seeds),
        Node("MULTINOMIAL", [given("float32", (4, 1000)), constant(8)], [Tensor("int32")], **seeds),
    ]
    return next(node for node in nodes if node.operator == operator)


def weights(dtype: str, *shape: int) -> Tensor:
    if dtype == "float32":
        return stored(dtype, shape, None, (-0.1, 0.1))
    return stored(dtype, shape, Quantization(0.001, 0), (-127, 127))


def recurrent(operator: str, dtype: str) -> Node:
    """128 cells on 64 inputs. A sequence has 20 steps."""
    gates = range(4 if operator.endswith("LSTM") else 1)
    cells = [
        Cell(
            [weights(dtype, 128, 64) for _ in gates],
            [weights(dtype, 128, 128) for _ in gates],
            [weights("float32", 128) for _ in gates],
            variable("float32", (1, 128)),
            variable("float32", (1, 128)) if operator.endswith("LSTM") else None,
        )
        for _ in range(1 + operator.startswith("BI"))
    ]
    is_sequence = "SEQUENCE" in operator
    x = given("float32", (1, 20, 64) if is_sequence else (1, 64))
    options = {"time_major": False} if is_sequence else {}
    outputs = [x.like() for _ in cells]
    return recurrent_node(operator, x, cells, outputs, fused_activation_function="TANH", **options)


def svdf(dtype: str) -> Node:
    filters = [weights(dtype, 128, 64), weights(dtype, 128, 16), weights("float32", 128)]
    inputs = [given("float32", (1, 64)), *filters, variable("float32", (1, 128 * 16))]
    return Node("SVDF", inputs, [Tensor("float32")], rank=1, fused_activation_function="RELU")


def forms() -> Iterator[Form]:
    for dtype in ("float32", "uint8"):
        for is_regular in (False, True):
            name = f"TFLite_Detection_PostProcess {dtype} {'regular' if is_regular else 'fast'}"
            yield Form(name, postprocess, dtype, is_regular)
    for operator in ("NON_MAX_SUPPRESSION_V4", "NON_MAX_SUPPRESSION_V5"):
        yield Form(f"{operator} float32 100 of 2100", suppression, operator)
    for shape, share in [((8400,), 0.01), ((64, 64, 4), 0.5)]:
        yield Form(f"WHERE bool {spell(shape)} {share:.0%} true", where, shape, share)
    for shape in [(1, 1, 512), (100, 1, 512), (20, 1, 2048), (1, 64, 64)]:
        yield Form(f"RFFT2D float32 {spell(shape)}", rfft2d, shape)
    operators = "UNIQUE BUCKETIZE RANGE HASHTABLE_LOOKUP LSH_PROJECTION AudioSpectrogram Mfcc"
    operators += " aeq.hadamard_rotation STABLEHLO_RNG_BIT_GENERATOR"
    for operator in f"{operators} RANDOM_UNIFORM RANDOM_STANDARD_NORMAL MULTINOMIAL".split():
        yield Form(operator, single, operator)
    for dtype in ("float32", "int8"):
        yield Form(f"SVDF {dtype} weights", svdf, dtype)
        for kind in ("RNN", "LSTM"):
            for start in ("", "UNIDIRECTIONAL_SEQUENCE_", "BIDIRECTIONAL_SEQUENCE_"):
                yield Form(f"{start}{kind} {dtype} weights", recurrent, start + kind, dtype)
