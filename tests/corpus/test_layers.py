"""Every layer of some integer models against LiteRT's reference kernels.

A model's outputs prove less than they seem to, since a final softmax hides small errors.
"""

import numpy as np
import pytest
from ai_edge_litert import interpreter as litert

import midge

MODELS = [
    "mlperf_ic_resnet_int8",
    "mlperf_kws_int8",
    "mlperf_vww_int8",
    "mobilenet_v1_025_224_uint8",
    "mobilenet_v2_224_int8",
    "tflm_micro_speech_int8",
]
# LiteRT rounds this operator once, where TFLite Micro and Midge round twice.
STEPS_ALLOWED = {"FULLY_CONNECTED": 1}


def run(runtime, path, resolver):
    net = runtime.Interpreter(
        str(path),
        experimental_op_resolver_type=runtime.OpResolverType[resolver],
        experimental_preserve_all_tensors=True,
    )
    net.allocate_tensors()
    with np.load(path.with_suffix(".npz")) as case:
        for position, details in enumerate(net.get_input_details()):
            net.set_tensor(details["index"], case[f"input_0_{position}"])
    net.invoke()
    return net


@pytest.mark.parametrize("resolver", ["AUTO", "BUILTIN_REF"])
@pytest.mark.parametrize("name", MODELS)
def test_layers_match_litert(corpus, name, resolver):
    path = corpus / "models" / f"{name}.tflite"
    ours, theirs = run(midge, path, resolver), run(litert, path, "BUILTIN_REF")

    diverged = set()  # Tensors that an allowed difference has reached.
    for node in theirs._get_ops_details():
        if diverged.intersection(node["inputs"]):
            diverged.update(node["outputs"])
            continue
        for index in node["outputs"]:
            got, want = ours.get_tensor(index), theirs.get_tensor(index)
            where = f"node {node['index']} ({node['op_name']})"
            assert (got.dtype, got.shape) == (want.dtype, want.shape), where
            steps = np.abs(got.astype(np.float64) - want).max()
            assert steps <= STEPS_ALLOWED.get(node["op_name"], 0), where
            if steps:
                diverged.add(index)
