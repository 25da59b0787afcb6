"""Models with weights that have no recorded case, because they are newer than its oracle."""

import numpy as np
from ai_edge_litert.interpreter import Interpreter

from rig import Draw, Oracle
from rig.case import CONFIGURATIONS
from rig.compare import assert_same
from rig.library import run_file
from rig.upstream import run_upstream
from rig.weighted import SUM_TOLERANCE, avoid_ties, rescale_wide


def assert_gives(file, feeds, expected):
    assert np.unique(expected).size > 500, "these inputs prove little"
    for configuration in CONFIGURATIONS:
        assert_same(run_file(file, feeds, configuration), expected, SUM_TOLERANCE)


def test_blockwise_int4_agrees_with_litert(corpus):
    file = (corpus / "models/litert_qwen_fc_blockwise_int4.tflite").read_bytes()
    draw = Draw.seeded()
    x = draw.input("float32", (1, 1, 1024))
    avoid_ties(draw, x, 1024)
    feeds = [[values] for values in x.feeds]
    # Only the optimised kernel knows blocks.
    assert_gives(file, feeds, run_upstream(Oracle.BUILTIN, file, feeds, 1))


def test_einsum_in_16x8_agrees_with_the_formula(corpus):
    """Its weights have a scale for each column, for which LiteRT's reference gives only zeros."""
    file = (corpus / "models/litert_attn_einsum_16x8.tflite").read_bytes()
    reader = Interpreter(model_content=file)
    (product,) = (op for op in reader._get_ops_details() if op["op_name"] == "BATCH_MATMUL")
    details = reader.get_tensor_details()
    x_scale, weight_scales, y_scale = (
        np.float64(details[index]["quantization_parameters"]["scales"])
        for index in (*product["inputs"], *product["outputs"])
    )
    weights = reader.get_tensor(product["inputs"][1]).astype(np.int64)

    def formula(x):
        steps = rescale_wide(x.reshape(8, 100, 128) @ weights, x_scale * weight_scales / y_scale)
        return steps.clip(-(2**15), 2**15 - 1).astype(np.int16)

    inputs = Draw.seeded().input("int16", (8, 100, 32, 4)).feeds
    assert_gives(file, [[x] for x in inputs], [[formula(x)] for x in inputs])
