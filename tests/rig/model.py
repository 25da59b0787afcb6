"""A model as objects that refer to each other. The writer gives them their numbers."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from rig.dtypes import Array, Shape, numpy_type


@dataclass
class Quantization:
    """One scale, or one for each index along `axis`. A single zero point serves them all."""

    scale: Any
    zero_point: Any = 0
    axis: int = 0


@dataclass
class Blockwise:
    scales: Tensor
    block_size: int
    zero_points: Tensor | None = None


@dataclass
class Sparsity:
    """How to store a constant, whose `data` stays dense."""

    formats: Sequence[str]  # "DENSE" or "SPARSE_CSR" for each level, block levels included.
    blocks: Mapping[int, int] = field(default_factory=dict)  # From an axis to its block size.
    traversal_order: Sequence[int] | None = None
    index_dtype: str = "int32"


@dataclass(eq=False)
class Tensor:
    dtype: str
    shape: Shape | None = None  # None leaves it to the node that writes the tensor.
    quantization: Quantization | Blockwise | None = None
    _: KW_ONLY
    data: Array | bytes | None = None  # A constant's. Bytes go into the file as they are.
    feeds: Sequence[Array] = ()  # An input's, one for each run.
    decides_shape: bool = False  # Whether an output's shape depends on this input's feeds.
    variable: bool = False
    sparsity: Sparsity | None = None
    shape_signature: Shape | None = None
    name: str = ""

    @property
    def scale(self) -> Any:
        assert isinstance(self.quantization, Quantization)
        return np.float32(self.quantization.scale)

    @property
    def zero_point(self) -> Any:
        assert isinstance(self.quantization, Quantization)
        return self.quantization.zero_point

    def like(self, shape: Shape | None = None) -> Tensor:
        """A new tensor with this one's type and quantisation."""
        return Tensor(self.dtype, shape, self.quantization)

    def __repr__(self) -> str:
        words = [f"{self.dtype}{'[?]' if self.shape is None else list(self.shape)}"]
        words += [str(detail) for detail in (self.quantization, self.sparsity) if detail]
        words += ["variable"] * self.variable + ["constant"] * (self.data is not None)
        values = self.feeds[0] if self.feeds else self.data
        if isinstance(values, np.ndarray) and values.size <= 16:
            words.append(str(values.tolist()))
        return f"<{' '.join(words)}>"


def constant(
    values: ArrayLike, dtype: str = "int32", quantization: Quantization | Blockwise | None = None
) -> Tensor:
    data = np.array(values, numpy_type(dtype))
    return Tensor(dtype, data.shape, quantization, data=data)


class Node:
    """An operator, by its name in the schema. Any other name is that of a custom operator.

    Further keywords are the fields of its options in snake case, or for a custom operator the keys
    of a FlexBuffer map. A value may be the name of an enumerator, or a Graph for its index.
    """

    def __init__(
        self,
        operator: str,
        inputs: Iterable[Tensor | None],
        outputs: Iterable[Tensor],
        /,
        *,
        intermediates: Iterable[Tensor] = (),
        operator_version: int | None = None,
        options_table: str | None = None,  # Such as "Pool2DOptions", if the usual one won't do.
        custom_options: bytes | None = None,
        **options: Any,
    ) -> None:
        self.operator = operator
        self.inputs = list(inputs)  # None is an omitted input.
        self.outputs = list(outputs)
        self.intermediates = list(intermediates)
        self.operator_version = operator_version
        self.options_table = options_table
        self.custom_options = custom_options
        self.options = options

    def __repr__(self) -> str:
        return f"{self.operator} {self.options}\n  in  {self.inputs}\n  out {self.outputs}"


class Graph:
    """By default its inputs are the tensors that lack a value, and its outputs those left unread.

    A signature calls each input and output by the tensor's name.
    """

    def __init__(
        self,
        nodes: Iterable[Node],
        inputs: Iterable[Tensor] | None = None,
        outputs: Iterable[Tensor] | None = None,
        *,
        signature: str | None = None,
    ) -> None:
        self.nodes = list(nodes)
        read = dict.fromkeys(t for node in self.nodes for t in node.inputs if t)
        written = dict.fromkeys(t for node in self.nodes for t in node.outputs)
        unset = (t for t in read if t not in written and t.data is None and not t.variable)
        unread = (t for t in written if t not in read)
        self.inputs = list(unset if inputs is None else inputs)
        self.outputs = list(unread if outputs is None else outputs)
        self.signature = signature

    def __repr__(self) -> str:
        return "\n".join(map(repr, self.nodes))


class Model:
    """The first graph is the main one. Graphs that options refer to need not be listed."""

    def __init__(self, *graphs: Graph, metadata: Mapping[str, bytes] | None = None) -> None:
        self.graphs = list(graphs)
        self.metadata = dict(metadata or {})

    @property
    def main(self) -> Graph:
        return self.graphs[0]

    @property
    def feeds(self) -> list[list[Array]]:
        """The main graph's inputs for each run. Without inputs there are two runs."""
        runs = zip(*(tensor.feeds for tensor in self.main.inputs), strict=True)
        return [list(run) for run in runs] if self.main.inputs else [[], []]

    def __repr__(self) -> str:
        return "\n\n".join(map(repr, self.graphs))


ModelLike = Model | Graph | Node | Sequence[Node]


def as_model(source: ModelLike) -> Model:
    if isinstance(source, Model):
        return source
    if isinstance(source, Graph):
        return Model(source)
    return Model(Graph([source] if isinstance(source, Node) else source))
