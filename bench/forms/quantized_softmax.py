"""SOFTMAX of 8-bit and 16-bit integers."""

from collections.abc import Iterator

from forms import Form, Shape, given, spanning, spell
from rig import Node, Quantization, Tensor

OUTPUTS = {
    "int8": Quantization(2**-8, -128),
    "uint8": Quantization(2**-8),
    "int16": Quantization(2**-15),
}
SHAPES = [(1, 10), (1, 1001), (6, 128, 128), (64, 64, 2), (2000, 21)]


def softmax(dtype: str, shape: Shape) -> Node:
    x = given(dtype, shape, spanning(dtype, 8))
    return Node("SOFTMAX", [x], [Tensor(dtype, None, OUTPUTS[dtype])], beta=1.0)


def forms() -> Iterator[Form]:
    for dtype in OUTPUTS:
        for shape in SHAPES:
            yield Form(f"SOFTMAX {dtype} {spell(shape)}", softmax, dtype, shape)
