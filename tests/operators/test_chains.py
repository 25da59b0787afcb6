"""Element-wise operators on tensors of many strips, with every kind of broadcast."""

from math import prod

import numpy as np
import pytest

from rig import Case, Draw, Graph, Node, Quantization, Tensor, describe, serialize
from rig.backends import backend_of
from rig.elementwise import COMPARISONS
from rig.library import Configuration, interpreter

NUMBERS = ("float32", "int16", "int32", "int64")
ARITHMETIC = {"ADD": np.add, "SUB": np.subtract, "MAXIMUM": np.maximum, "MINIMUM": np.minimum}


def large_shape(draw):
    """Its rows may be shorter than a vector, or longer than a strip."""
    width = draw.choice(3, draw.channels(), draw.integer(64, 300), draw.integer(500, 4500))
    inner = (draw.integer(1, 4), draw.integer(1, 5), width)
    return (draw.integer(1, max(draw.choice(6000, 6000, 40000) // prod(inner), 2)), *inner)


def broadcast_shape(draw, shape):
    return tuple(1 if draw.flag() else extent for extent in shape)


class Chain:
    """Nodes of many types. All values are small whole numbers, so that every result is exact."""

    def __init__(self, draw):
        self.draw, self.shape = draw, large_shape(draw)
        self.nodes, self.functions = [], []
        self.results = [self.fresh(draw.choice(*NUMBERS), self.shape)]
        for _ in range(draw.integer(1, 9)):
            x = self.results[-1] if not draw.one_in(4) else draw.choice(*self.results)
            kinds = (self.select, self.logic) if x.dtype == "bool" else (self.compare, self.combine)
            draw.choice(*kinds, self.cast)(x)

    def fresh(self, dtype, shape):
        bounds = {} if dtype == "bool" else {"low": -5, "high": 5}
        tensor = self.draw.input(dtype, shape, None, **bounds)
        tensor.feeds = [np.round(feed) if dtype == "float32" else feed for feed in tensor.feeds]
        return tensor

    def other(self, dtype):
        earlier = [result for result in self.results if result.dtype == dtype]
        if earlier and self.draw.flag():
            return self.draw.choice(*earlier)
        return self.fresh(dtype, broadcast_shape(self.draw, self.shape))

    def add(self, operator, function, inputs, dtype):
        self.results.append(Tensor(dtype, self.shape))
        self.nodes.append(Node(operator, inputs, self.results[-1:]))
        self.functions.append(function)

    def binary(self, functions, x, dtype):
        operator = self.draw.choice(*functions)
        inputs = self.draw.permutation([x, self.other(x.dtype)])
        self.add(operator, functions[operator], inputs, dtype)

    def combine(self, x):
        self.binary(ARITHMETIC, x, x.dtype)

    def compare(self, x):
        self.binary(COMPARISONS, x, "bool")

    def logic(self, x):
        self.binary({"LOGICAL_AND": np.logical_and, "LOGICAL_OR": np.logical_or}, x, "bool")

    def select(self, x):
        dtype = self.draw.choice(*NUMBERS, "bool")
        if self.draw.flag():  # Then the condition may be the one that broadcasts.
            self.add("SELECT_V2", np.where, [self.other("bool"), x, self.other("bool")], "bool")
        else:
            self.add("SELECT_V2", np.where, [x, self.other(dtype), self.other(dtype)], dtype)

    def cast(self, x):
        dtype = self.draw.choice(*(other for other in (*NUMBERS, "bool") if other != x.dtype))
        self.add("CAST", lambda values: values.astype(dtype), [x], dtype)

    def case(self):
        seen = [result for result in self.results[1:-1] if self.draw.one_in(5)]
        outputs = [*seen, self.results[-1]]

        def formula(given):
            values = dict(given)
            for node, function in zip(self.nodes, self.functions, strict=True):
                values[node.outputs[0]] = function(*(values[x] for x in node.inputs))
            return [values[y] for y in outputs]

        return Case(Graph(self.nodes, outputs=outputs), formula, takes_outliers=False)


@describe("SELECT_V2", "int32", examples=120)
def test_chains_of_many_types(draw, operator, dtype):
    return Chain(draw).case()


def backends_of(graph):
    steps = set()
    with interpreter(serialize(graph), Configuration()) as net:
        net.invoke([x.feeds[0] for x in graph.inputs], steps)
    return {backend_of(step) for step in steps}


@pytest.mark.parametrize("seed", range(30))
def test_no_node_of_a_chain_is_left_to_the_reference(seed):
    assert backends_of(Chain(Draw.seeded(seed)).case().model) == {"cpu"}


# Operators, their number of inputs, and types. "q" marks a quantised type, and ">" the output's.
HAVE_KERNELS = [
    ("SIN COS FLOOR CEIL ROUND SIGN", 1, "float32"),
    ("POW ATAN2 FLOOR_DIV FLOOR_MOD STABLEHLO_ADD ADD_N", 2, "float32"),
    ("ADD SUB MUL MAXIMUM MINIMUM FLOOR_DIV FLOOR_MOD", 2, "int16 int32 int64"),
    ("DIV POW SQUARED_DIFFERENCE BITWISE_XOR RIGHT_SHIFT ADD_N", 2, "int32"),
    ("BITWISE_XOR RIGHT_SHIFT", 2, "uint8 uint16 uint32"),
    ("ABS NEG", 1, "int16 int32 int64 qint16"),
    ("ADD SUB MUL SQUARED_DIFFERENCE", 2, "qint8 qint16"),
    ("EXP GELU LOG SQRT RSQRT RELU RELU6 LOGISTIC TANH", 1, "qint16"),
    ("EQUAL LESS GREATER_EQUAL", 2, "qint8>bool quint8>bool qint16>bool"),
    ("QUANTIZE", 1, "float32>qint16 qint8>qint16 qint16>qint8"),
    ("DEQUANTIZE", 1, "qint16>float32"),
    ("CAST", 1, "float32>uint8 uint8>int64 int64>int8 uint32>int32 float64>float32"),
    ("CAST REAL IMAG", 1, "complex64>float32"),
]


@pytest.mark.parametrize(
    ("operator", "count", "types"),
    [
        (operator, count, types)
        for operators, count, all_types in HAVE_KERNELS
        for operator in operators.split()
        for types in all_types.split()
    ],
)
def test_the_cpu_back_end_takes(draw, operator, count, types):
    def quantization(dtype, scale):
        return draw.quantization(dtype[1:], scale, 0) if dtype.startswith("q") else None

    source, target = types.split(">")[0], types.split(">")[-1]
    inputs = [
        draw.input(
            source.removeprefix("q"), (70,), quantization(source, 2**-12 / (1 + i)), low=1, high=9
        )
        for i in range(count)
    ]
    output = Tensor(target.removeprefix("q"), None, quantization(target, 2**-15))
    assert backends_of(Graph([Node(operator, inputs, [output])])) == {"cpu"}


@describe("ADD SUB MUL SQUARED_DIFFERENCE", "float32 int8", examples=24)
def test_large_broadcasts(draw, operator, dtype):
    shape = large_shape(draw)
    inputs = [draw.input(dtype, draw.choice(shape, broadcast_shape(draw, shape))) for _ in range(2)]
    return Node(operator, inputs, [draw.output(dtype)])


def by_channel(draw, operator, dtype):
    shape, axis = large_shape(draw), draw.integer(0, 3)
    zero_point = draw.quantization(dtype).zero_point
    scales = Quantization(draw.values("float32", (shape[axis],), 0.01, 0.1), zero_point, axis)
    if operator == "QUANTIZE":
        return Node(operator, [draw.input("float32", shape)], [Tensor(dtype, shape, scales)])
    return Node(operator, [draw.input(dtype, shape, scales)], [Tensor("float32")])


@describe("QUANTIZE DEQUANTIZE", "int8 uint8", examples=30)
def test_a_scale_for_each_channel(draw, operator, dtype):
    return by_channel(draw, operator, dtype)


@pytest.mark.parametrize("operator", ["QUANTIZE", "DEQUANTIZE"])
def test_the_cpu_back_end_takes_a_scale_for_each_channel(draw, operator):
    assert backends_of(Graph([by_channel(draw, operator, "int8")])) == {"cpu"}
