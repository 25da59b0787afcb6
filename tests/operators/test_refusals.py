"""A model that is wrong, or needs what Midge lacks, gets a message that names the cause."""

import numpy as np
import pytest

from rig import Graph, MidgeError, Node, Quantization, Tensor, assert_refused, constant, serialize
from rig.c_api import Status
from rig.library import Configuration, interpreter
from rig.writer import pack, to_schema


def f32(*shape):
    return Tensor("float32", shape)


def i8(*shape, scale=0.5, zero_point=0, axis=0):
    return Tensor("int8", shape, Quantization(scale, zero_point, axis))


def node(operator, *inputs, outputs=None, **options):
    """Lists are int32 constants, and the output is like the first input."""
    tensors = [constant(x) if isinstance(x, list) else x for x in inputs]
    return Node(operator, tensors, outputs or [inputs[0].like()], **options)


def conv(*inputs, operator="CONV_2D", **options):
    return node(operator, *inputs, **{"stride_h": 1, "stride_w": 1} | options)


def split(sizes, axis=0):
    return node("SPLIT_V", f32(4), sizes, [axis], outputs=[f32(), f32()], num_splits=2)


def reduce_window(initial=None, size=(2,), stride=(1,), function="ADD"):
    geometry = [constant(values, "int64") for values in (size, stride, [1])]
    return node("REDUCE_WINDOW", f32(4), initial or f32(), *geometry, reduce_function=function)


def pool(operator, x):
    return conv(x, operator=operator, filter_height=1, filter_width=5, padding="VALID")


TOO_SMALL = "has a window that spans 5, but its input has only 3"
BOTH_GRIDS = {"align_corners": True, "half_pixel_centers": True}

INVALID = [
    (node("ADD", f32(2)), "has 1 inputs, expected at least 2"),
    (node("ADD", f32(2), None), "input 1 is omitted"),
    (node("ADD", f32(2), f32(2), outputs=[f32(), f32()]), "has 2 outputs, expected 1"),
    (node("ADD", f32(2, 3), f32(2)), "does not broadcast"),
    (node("MUL", f32(2), i8(2)), "has type int8, expected float32"),
    (node("RELU", f32(2), outputs=[i8()]), "has type int8, expected float32"),
    (node("LOGISTIC", Tensor("int8", (2,))), "no scale"),
    (node("RELU", i8(2, scale=0)), "not positive and finite"),
    (node("RELU", i8(2, scale=np.nan)), "not positive and finite"),
    (node("DEQUANTIZE", i8(2, zero_point=128), outputs=[f32()]), "zero point 128"),
    (conv(f32(4, 4, 2), f32(1, 1, 1, 2)), "expected rank 4"),
    (conv(f32(1, 4, 4, 3), f32(2, 1, 1, 2)), "does not fit 3 input channels"),
    (conv(f32(1, 4, 4, 4), f32(3, 1, 1, 2)), "does not fit 4 input channels"),
    (conv(f32(1, 4, 4, 2), f32(2, 1, 1, 2), f32(3)), "expected 2 elements"),
    (conv(f32(1, 4, 4, 2), f32(2, 1, 1, 2), stride_h=0), "stride 0"),
    (conv(f32(1, 4, 4, 2), f32(2, 1, 1, 2), dilation_w_factor=-1), "dilation -1"),
    (conv(f32(1, 4, 4, 2), f32(2, 1, 1, 2), padding=2), "expected SAME or VALID"),
    (conv(i8(1, 4, 4, 2), i8(2, 1, 1, 2, zero_point=1)), "zero point 1, expected 0"),
    (conv(f32(1, 4, 4, 2), f32(1, 1, 1, 3), operator="DEPTHWISE_CONV_2D"), "2 input channels"),
    (conv(f32(1, 4, 4, 2), operator="MAX_POOL_2D"), "window size 0"),
    (conv(f32(1, 3, 9, 1), f32(1, 5, 5, 1), padding="VALID"), TOO_SMALL),
    (conv(i8(1, 9, 3, 1), i8(1, 3, 3, 1), padding="VALID", dilation_w_factor=2), TOO_SMALL),
    (
        conv(f32(1, 3, 9, 1), f32(1, 5, 5, 1), operator="DEPTHWISE_CONV_2D", padding="VALID"),
        TOO_SMALL,
    ),
    (
        conv(f32(1, 3, 1, 1, 1), f32(5, 1, 1, 1, 1), operator="CONV_3D", padding=1, stride_d=1),
        TOO_SMALL,
    ),
    (pool("MAX_POOL_2D", i8(1, 1, 3, 1)), TOO_SMALL),
    (pool("AVERAGE_POOL_2D", f32(1, 1, 3, 1)), TOO_SMALL),
    (pool("L2_POOL_2D", f32(1, 1, 3, 1)), TOO_SMALL),
    (node("FULLY_CONNECTED", f32(2, 5), f32(3, 4)), "expected rows of 4"),
    (node("FULLY_CONNECTED", f32(2, 2), f32(3, 4), keep_num_dims=True), "expected rows of 4"),
    (node("SOFTMAX", f32(), beta=1.0), "is a scalar"),
    (node("SOFTMAX", i8(2), beta=1.0), "scale 1/256"),
    (node("RESIZE_NEAREST_NEIGHBOR", f32(1, 2, 2, 1), [0, 2]), "at least one pixel"),
    (node("RESIZE_BILINEAR", f32(1, 2, 2, 1), [3, 3], **BOTH_GRIDS), "both align_corners and"),
    (node("CONCATENATION", f32(2, 3), f32(2, 4), axis=0), "cannot join"),
    (node("CONCATENATION", f32(2), f32(2), axis=1), "no axis 1"),
    (node("PAD", f32(2), [[0, -1]]), "negative padding"),
    (node("PAD", f32(2, 2), [[0, 1]]), "has shape [1, 2], expected [2, 2]"),
    (node("MIRROR_PAD", f32(3), [[3, 0]], mode="REFLECT"), "can mirror 2 elements, not 3"),
    (node("MIRROR_PAD", f32(3), [[0, 4]], mode="SYMMETRIC"), "can mirror 3 elements, not 4"),
    (node("MIRROR_PAD", f32(3), [[0, 0]], mode=2), "expected REFLECT or SYMMETRIC"),
    (split([-1, -1]), "only one may be negative"),
    (split([-2, 6]), "the size -2"),
    (split([1, 2]), "add up to 3, but the axis has 4"),
    (split([5, -1]), "add up to 5"),
    (split([4]), "expected 2 elements"),
    (split([2, 2], axis=-2), "no axis -2"),
    (node("RESHAPE", f32(6), [4, -1]), "cannot become"),
    (node("RESHAPE", f32(6), [-1, -1]), "cannot become"),
    (node("RESHAPE", f32(6), [-2, -3]), "cannot become"),
    (node("RESHAPE", f32(6), [6, -2]), "negative extent"),
    (node("SQUEEZE", f32(1, 2), squeeze_dims=[1]), "axis 1 cannot be squeezed"),
    (node("TRANSPOSE", f32(2, 2), [1, -1]), "names axis 1 twice"),
    (node("MEAN", f32(2, 2), [2]), "no axis 2"),
    (node("MEAN", f32(2), constant([0], "float32")), "has type float32, expected int32"),
    (reduce_window(function="UNSUPPORTED"), "has the function 0"),
    (reduce_window(stride=[0]), "has 0 at position 0"),
    (reduce_window(size=[1, 1]), "expected 1 elements"),
    (reduce_window(initial=i8()), "expected float32"),
]

UNSUPPORTED = [
    (node("ADD", f32(2), f32(2), fused_activation_function="SIGN_BIT"), "fused activation 5"),
    (node("ADD", i8(2, scale=[1, 2]), i8(2), outputs=[i8()]), "has 2 scales, expected 1"),
    (conv(i8(1, 4, 4, 2), i8(2, 1, 1, 2, scale=[1, 2], axis=3)), "scales along axis 3"),
    (conv(f32(1, 4, 4, 1), f32(1, 3, 3, 1), dilation_h_factor=2**31 - 1), "too many"),
    (node("CONCATENATION", f32(2), fused_activation_function="RELU"), "fused activation"),
    (node("RESHAPE", f32(1), [1] * 9), "rank 9, and the limit is 8"),
    (node("PAD", f32(2), constant([[2**40, 0]], "int64")), "limit"),
    (node("PAD", f32(2, 2), [[2**20, 0], [2**20, 0]]), "limit"),
]


def name_of(value):
    return value.operator if isinstance(value, Node) else None


@pytest.mark.parametrize(("faulty", "cause"), INVALID + UNSUPPORTED, ids=name_of)
def test_the_error_names_the_node_and_the_cause(faulty, cause):
    error = assert_refused(faulty, cause)
    assert error.status == (Status.MODEL if (faulty, cause) in INVALID else Status.UNSUPPORTED)
    assert error.node == 0
    assert str(error).startswith(f"node 0 ({faulty.operator}): ")


def test_all_missing_operators_are_listed_at_once():
    nodes = [node("Mystery", f32(2)), node("RELU", f32(2)), node("RELU6", Tensor("bool", (2,)))]
    assert_refused(nodes, "missing operators: Mystery (custom), RELU6 for bool")


def test_weights_in_another_file_are_refused(draw):
    x = draw.input("float32", (2,))
    table = to_schema(Node("ADD", [x, draw.constant("float32", (2,))], [x.like()]))
    weights = table.subgraphs[0].tensors[1]
    weights.buffer, weights.externalBuffer = 0, 1
    message = "tensor 1 .* is stored in another file, which is not supported"
    with pytest.raises(MidgeError, match=message), interpreter(pack(table)):
        pass


def test_a_shape_that_depends_on_data_is_checked_on_invoke(draw):
    shape = Tensor("int32", (2,), feeds=[np.int32([4, 2])] * 2)
    faulty = node("RESHAPE", draw.input("float32", (6,)), shape)
    assert_refused(faulty, "cannot become [4, 2]", on_invoke=True)


def test_a_window_waits_for_a_free_axis_to_be_resized():
    x = Tensor("float32", (1, 1, 1, 1), shape_signature=(1, 1, -1, 1))
    with interpreter(serialize(pool("MAX_POOL_2D", x))) as net:
        with pytest.raises(MidgeError, match="spans 5, but its input has only 1"):
            net.invoke([np.zeros(x.shape, np.float32)])
        with pytest.raises(MidgeError, match=TOO_SMALL):
            net.resize((1, 1, 3, 1))
        net.resize((1, 1, 6, 1))
        (found,) = net.invoke([np.arange(6, dtype=np.float32).reshape(1, 1, 6, 1)])
        assert found.ravel().tolist() == [4, 5]


@pytest.mark.parametrize("on_heap", [False, True])
@pytest.mark.parametrize(
    ("is_called", "names"),
    [
        (False, "node 1 (GATHER): "),
        (True, "node 1 (STABLEHLO_COMPOSITE): in a subgraph's GATHER: "),
    ],
)
def test_an_error_in_a_run_names_the_operator(on_heap, is_called, names):
    index, positive = Tensor("int32", (1,)), Tensor("int32")
    faulty = Node("GATHER", [constant([1, 2]), positive], [Tensor("int32")])
    if is_called:
        body = Graph([Node("GATHER", [constant([1, 2]), index.like((1,))], [Tensor("int32")])])
        faulty = node("STABLEHLO_COMPOSITE", positive, decomposition_subgraph_index=body)
    file = serialize([Node("ABS", [index], [positive]), faulty])
    with interpreter(file, Configuration(on_heap=on_heap)) as net, pytest.raises(MidgeError) as bad:
        net.invoke([np.int32([5])])
    assert str(bad.value).startswith(names)
    assert bad.value.node == 1
