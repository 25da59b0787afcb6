"""TensorFlow Lite's C API has a status of its own for a missing operator."""

import pytest

from rig import Tensor, serialize
from rig.control import Block
from rig.tflite_api import ERROR, OK, UNRESOLVED_OPS, api, tflite_interpreter


@pytest.mark.parametrize("is_called", [False, True])
@pytest.mark.parametrize(
    ("operator", "version", "status"),
    [("NEG", 1, OK), ("Mine", 1, UNRESOLVED_OPS), ("NEG", 99, ERROR)],
)
def test_only_a_missing_operator_is_unresolved(operator, version, status, is_called):
    def body(block, x):
        return [block.apply(operator, block.apply("ABS", x), operator_version=version)]

    block, x = Block(), Tensor("float32", (2,))
    if is_called:
        block.branch(Tensor("bool", ()), body, body, x)
    else:
        body(block, x)
    with tflite_interpreter(serialize(block.nodes)) as net:
        assert api().TfLiteInterpreterAllocateTensors(net) == status
