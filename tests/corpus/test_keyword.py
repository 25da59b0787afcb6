"""The keyword model with int8 state has no recorded case, since only TFLite Micro runs it."""

import numpy as np
from ai_edge_litert import schema_py_generated as schema

from rig.compare import assert_same
from rig.library import Configuration, run_file
from rig.upstream import Oracle, run_upstream
from rig.writer import pack

RUNS = 100  # Longer than the memory of any filter.


def saturate(state, zero_point):
    """TFLite Micro adds the zero point to an int8 and lets the sum wrap, where Midge saturates."""
    features = (state.astype(int) - zero_point).astype(np.int8)
    state[...] = np.clip(features.astype(int) + zero_point, -128, 127)


def test_layers_and_their_state_agree_with_tflite_micro(corpus):
    file = (corpus / "models/tflm_keyword_scrambled_8bit.tflite").read_bytes()
    model = schema.ModelT.InitFromPackedBuf(file, 0)
    graph = model.subgraphs[0]
    del graph.operators[-2:]  # SOFTMAX to int16, which Midge lacks, and QUANTIZE.
    # The scrambled weights saturate most results, so the model's own output proves little.
    states = [index for index, tensor in enumerate(graph.tensors) if tensor.isVariable]
    graph.outputs = states + [node.outputs[0] for node in graph.operators]
    file = pack(model)
    rng = np.random.default_rng(0)
    feeds = [[rng.integers(-(2**15), 2**15, (1, 96), np.int16)] for _ in range(RUNS)]

    expected = run_upstream(Oracle.MICRO, file, feeds, len(graph.outputs))
    for run in expected:
        for state, index in zip(run, states, strict=False):
            saturate(state, graph.tensors[index].quantization.zeroPoint[0])
    assert len({run[0].tobytes() for run in expected}) == RUNS, "the first state hardly changes"
    for configuration in (Configuration(), Configuration(backends="reference")):
        assert_same(run_file(file, feeds, configuration), expected)
