"""Tensors that take no memory, however long their other axes are.

Those with many nodes would run for hours if their time went by those axes.
"""

from contextlib import suppress
from random import Random

import numpy as np
import pytest

from rig import Graph, MidgeError, Node, Quantization, Tensor, constant, run, serialize
from rig.description import all_descriptions
from rig.dtypes import numpy_type
from rig.library import run_file
from rig.model import as_model

NODES = 1000


def outputs_of(nodes, *inputs):
    """Runs nodes once, on zeros, and gives the last output of each."""
    graph = Graph(nodes, list(inputs), [node.outputs[-1] for node in nodes])
    return run_file(serialize(graph), [[np.zeros(x.shape, x.dtype) for x in inputs]])[0]


@pytest.mark.parametrize("dtype", ["int8", "uint8", "int16", "float16"])
def test_numeric_verify_of_nothing(dtype):
    x = Tensor(dtype, (3, 0), None if dtype == "float16" else Quantization(0.5, 0))
    reference = Tensor("float32", x.shape)
    node = Node("NumericVerify", [x, reference], [Tensor("float32")])
    assert outputs_of([node], x, reference)[0].shape == x.shape


def test_a_transposed_convolution_without_channels_gives_its_bias():
    x, weights = Tensor("float32", (1, 1, 1, 0)), Tensor("float32", (1, 2**28, 1, 0))
    inputs = [constant([1, 100, 100, 1], "int32"), weights, x, constant([3], "float32")]
    options = {"padding": "SAME", "stride_h": 1, "stride_w": 1}
    node = Node("TRANSPOSE_CONV", inputs, [Tensor("float32")], **options)
    np.testing.assert_array_equal(outputs_of([node], x, weights)[0], np.full((1, 100, 100, 1), 3))


def test_empty_rows_project_as_one_does():
    seeds = constant(np.arange(64).reshape(2, 32), "float32")
    one, many = Tensor("uint8", (1, 0)), Tensor("uint8", (2**30, 0))
    nodes = [
        Node("LSH_PROJECTION", [seeds, items], [Tensor("int32")], type="DENSE")
        for items in (one, many)
    ]
    of_one, of_many = outputs_of(nodes, one, many)
    assert set(of_one) == {0, 1}
    np.testing.assert_array_equal(of_many, of_one)


@pytest.mark.parametrize(("count", "expected"), [(2**30, 7), (0, 9)])
def test_points_without_coordinates_set_a_scalar(count, expected):
    points = Tensor("int8", (count, 0))
    inputs = [points, Tensor("int32", (0,)), constant(7, "int32"), constant(9, "int32")]
    nodes = [Node("SPARSE_TO_DENSE", inputs, [Tensor("int32")]) for _ in range(NODES)]
    assert outputs_of(nodes, *inputs[:2]) == [expected] * NODES


@pytest.mark.parametrize("prefill", [False, True])
def test_a_framer_without_rows_still_says_whether_its_frames_are_complete(prefill):
    x = Tensor("int16", (0, 2**28))
    options = {"frame_size": 2, "frame_step": 1, "prefill": prefill}
    nodes = [Node("SignalFramer", [x], [x.like(), Tensor("bool")], **options) for _ in range(NODES)]
    graph = Graph(nodes, [x], [node.outputs[1] for node in nodes])
    runs = run_file(serialize(graph), [[np.zeros(x.shape, x.dtype)]] * 2)
    assert runs == [[prefill] * NODES, [True] * NODES]


def test_a_circular_buffer_of_empty_slots():
    x = Tensor("int8", (2**30, 1, 1, 0))
    nodes = [Node("CIRCULAR_BUFFER", [x], [x.like(x.shape)], cycles_max=1) for _ in range(NODES)]
    assert {y.shape for y in outputs_of(nodes, x)} == {x.shape}


def emptied(tensors, extent):
    """Empties every axis that has this extent, which keeps most models consistent."""
    for tensor in tensors:
        if extent in tensor.shape:
            tensor.shape = tuple(0 if size == extent else size for size in tensor.shape)
            empty = np.zeros(tensor.shape, numpy_type(tensor.dtype))
            tensor.data = None if tensor.data is None else empty
            tensor.feeds = [empty] * len(tensor.feeds)


def shaped_tensors(model):
    used = (t for node in model.main.nodes for t in (*node.inputs, *node.outputs))
    return [t for t in dict.fromkeys(used) if t and t.shape and not t.sparsity]


def test_every_operator_takes_empty_axes_or_refuses_them():
    runs = 0
    for description in all_descriptions():
        model = as_model(description.example(Random(1)).case.model)
        tensors = shaped_tensors(model)
        originals = [vars(tensor).copy() for tensor in tensors]
        for extent in {size for tensor in tensors for size in tensor.shape}:
            emptied(tensors, extent)
            with suppress(MidgeError):
                run(model)
                runs += 1
            for tensor, original in zip(tensors, originals, strict=True):
                vars(tensor).update(original)
    assert runs > 500
