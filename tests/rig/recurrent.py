"""Recurrent layers: drawing their cells, and what they compute in real numbers."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from rig.case import Formula
from rig.draw import Draw
from rig.dtypes import Array, Shape, integer_range
from rig.model import Node, Quantization, Tensor, constant

Gates = list[Tensor | None]  # Input, forget, candidate and output. An RNN has only one.

INPUT, FORGET, CANDIDATE, OUTPUT = range(4)

ACTIVATIONS = {
    "TANH": np.tanh,
    "RELU": lambda x: np.maximum(x, 0),
    "RELU6": lambda x: np.clip(x, 0, 6),
    "RELU_N1_TO_1": lambda x: np.clip(x, -1, 1),
    "SIGN_BIT": lambda x: np.signbit(x) * 1.0,
    "NONE": lambda x: x,
}


def _omitted() -> Gates:
    return [None] * 4


@dataclass
class Cell:
    """The tensors of one direction. An RNN has no `memory`."""

    weights: Gates
    recurrent: Gates
    biases: Gates
    state: Tensor
    memory: Tensor | None = None
    auxiliary: Gates = field(default_factory=_omitted)
    peepholes: Gates = field(default_factory=_omitted)
    norms: Gates = field(default_factory=_omitted)
    projection: Tensor | None = None
    projection_bias: Tensor | None = None

    @property
    def parameters(self) -> Gates:
        """In the order of an operator's inputs."""
        if not self.memory:
            return [*self.weights, *self.recurrent, *self.biases]
        peepholes = [self.peepholes[gate] for gate in (INPUT, FORGET, OUTPUT)]
        projection = [self.projection, self.projection_bias]
        return [*self.weights, *self.recurrent, *peepholes, *self.biases, *projection]


def variable(dtype: str, shape: Shape, quantization: Quantization | None = None) -> Tensor:
    return Tensor(dtype, shape, quantization, variable=True)


def draw_weights(draw: Draw, dtype: str, shape: Shape, reach: float = 1.0) -> Tensor:
    """Real values within about `reach`, and less in long rows. uint8 is int8 by an older name."""
    reach /= np.sqrt(max(shape[-1], 1)) if len(shape) == 2 else 1
    if dtype == "float32":
        return draw.constant(dtype, shape, low=-reach, high=reach)
    signed = "int8" if dtype == "uint8" else dtype
    most = integer_range(signed)[1]
    quantization = Quantization(draw.scale(reach / most / 2, reach / most))
    # Converters leave out -128, and LiteRT's hybrid kernels for x86 get its sign wrong.
    values = draw.values(signed, shape, low=-most)
    return constant(values.view(dtype), dtype, quantization)


def draw_bias(draw: Draw, dtype: str, count: int, scale: float = 1.0) -> Tensor:
    """Real values within 1/2."""
    if dtype == "float32":
        return draw.constant(dtype, (count,), low=-0.5, high=0.5)
    most = min(int(0.5 / scale), integer_range(dtype)[1] // 4)
    return draw.constant(dtype, (count,), Quantization(scale), low=-most, high=most)


def recurrent_node(
    operator: str,
    x: Tensor,
    cells: list[Cell],
    outputs: list[Tensor],
    auxiliary: Tensor | None = None,
    **options: Any,
) -> Node:
    inputs: Gates = [x]
    if operator.endswith("RNN"):
        inputs += [tensor for cell in cells for tensor in (*cell.parameters, cell.state)]
    else:
        inputs += [tensor for cell in cells for tensor in cell.parameters]
        inputs += [tensor for cell in cells for tensor in (cell.state, cell.memory)]
    if len(cells) == 2:
        gates = len(cells[0].weights)
        inputs += [auxiliary, *(tensor for cell in cells for tensor in cell.auxiliary[:gates])]
    elif cells[0].memory:
        inputs += cells[0].norms
    return Node(operator, inputs, outputs, **options)


def _as_hybrid_sees(rows: Array, asymmetric: bool) -> Array:
    low = rows.min(-1, keepdims=True, initial=0)
    high = rows.max(-1, keepdims=True, initial=0)
    step = (high - low) / 255 if asymmetric else np.maximum(high, -low) / 127
    step[step == 0] = 1
    least = np.round(low / step) if asymmetric else -127
    return np.asarray(np.clip(np.round(rows / step), least, least + 255) * step)


@dataclass
class _Arithmetic:
    values: Mapping[Tensor, Array]
    options: Mapping[str, Any]
    is_hybrid: bool

    def real(self, tensor: Tensor | None) -> Any:
        if not tensor:
            return 0.0
        values = self.values[tensor]
        values = (values.view(np.int8) if tensor.dtype == "uint8" else values).astype(float)
        return (values - tensor.zero_point) * tensor.scale if tensor.quantization else values

    def weigh(self, weights: Tensor | None, rows: Array) -> Any:
        if not weights or self.values[weights].ndim == 1:
            return self.real(weights) * rows if weights else 0.0
        if self.is_hybrid:
            rows = _as_hybrid_sees(rows, self.options["asymmetric_quantize_inputs"])
        return rows @ self.real(weights).T

    def clip(self, values: Array, option: str) -> Array:
        bound = self.options.get(option) or np.inf
        return np.clip(values, -bound, bound)

    def advance(self, cell: Cell, x: Array, auxiliary: Array, held: dict[Tensor, Array]) -> Array:
        activate = ACTIVATIONS[self.options["fused_activation_function"]]

        def total(gate: int) -> Any:
            sums = self.weigh(cell.weights[gate], x) + self.weigh(cell.auxiliary[gate], auxiliary)
            sums += self.weigh(cell.recurrent[gate], held[cell.state])
            sums += self.weigh(cell.peepholes[gate], held[cell.memory or cell.state])
            if cell.norms[gate]:
                sums -= sums.mean(-1, keepdims=True)
                sums *= self.real(cell.norms[gate]) / np.sqrt(sums.var(-1, keepdims=True) + 1e-8)
            return sums + self.real(cell.biases[gate])

        def share(gate: int) -> Any:
            return (1 + np.tanh(total(gate) / 2)) / 2

        if not cell.memory:
            held[cell.state] = activate(total(0))
            return held[cell.state]
        added = (share(INPUT) if cell.weights[INPUT] else 1 - share(FORGET)) * activate(
            total(CANDIDATE)
        )
        held[cell.memory] = self.clip(share(FORGET) * held[cell.memory] + added, "cell_clip")
        hidden = share(OUTPUT) * activate(held[cell.memory])
        if cell.projection:
            hidden = self.weigh(cell.projection, hidden) + self.real(cell.projection_bias)
            hidden = self.clip(hidden, "proj_clip")
        held[cell.state] = hidden
        return held[cell.state]


def recurrent_formula(node: Node, cells: list[Cell], auxiliary: Tensor | None = None) -> Formula:
    """The float32 results of a node. Like an interpreter, it keeps state from call to call."""
    x = node.inputs[0]
    assert x
    states = [tensor for cell in cells for tensor in (cell.state, cell.memory) if tensor]
    held = {tensor: np.zeros(tensor.shape or ()) for tensor in states}
    is_hybrid = x.dtype == "float32" and any(t and t.quantization for t in node.inputs)
    time_axis = 0 if node.options.get("time_major", True) else 1

    def formula(values: Mapping[Tensor, Array]) -> list[Array]:
        arithmetic = _Arithmetic(values, node.options, is_hybrid)
        first, second = (
            np.moveaxis(real if real.ndim == 3 else real[np.newaxis], time_axis, 0)
            for real in (arithmetic.real(x), arithmetic.real(auxiliary or x))
        )
        results = []
        for cell, direction in zip(cells, (1, -1), strict=False):
            main = second if direction == -1 and not any(cell.auxiliary) else first
            result = np.empty((len(main), *held[cell.state].shape), np.float32)
            for time in range(len(main))[::direction]:
                result[time] = arithmetic.advance(cell, main[time], second[time], held)
            results.append(np.moveaxis(result, 0, time_axis) if values[x].ndim == 3 else result[0])
        return [np.concatenate(results, -1)] if node.options.get("merge_outputs") else results

    return formula
