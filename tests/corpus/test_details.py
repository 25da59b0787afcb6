"""Descriptions of real files against LiteRT's, for each way of storing weights."""

import numpy as np
import pytest
from ai_edge_litert import interpreter as litert

import midge

MODELS = [
    "litert_dynamic_shapes",
    "litert_nested_while",
    "litert_qwen_fc_blockwise_int4",
    "mlperf_kws_hybrid",
    "mlperf_kws_int8",
    "mobilenet_v1_025_224_uint8",
    "mp_face_detection_full_sparse",
    "mp_face_landmark_f16",
]


@pytest.mark.parametrize("name", MODELS)
def test_details_match_litert(corpus, name):
    path = str(corpus / "models" / f"{name}.tflite")
    ours, theirs = midge.Interpreter(path), litert.Interpreter(path)

    assert ours.num_subgraphs() == theirs.num_subgraphs()
    np.testing.assert_equal(ours.get_input_details(), theirs.get_input_details())
    np.testing.assert_equal(ours.get_output_details(), theirs.get_output_details())
    for subgraph in range(ours.num_subgraphs()):
        details = ours.get_tensor_details(subgraph)
        assert details
        # LiteRT's kernels add temporaries at the end.
        np.testing.assert_equal(details, theirs.get_tensor_details(subgraph)[: len(details)])
