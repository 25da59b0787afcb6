"""From a model's objects to a .tflite file."""

from collections.abc import Iterable
from typing import Any, TypeVar

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema
from flatbuffers import flexbuffers

from rig import sparse
from rig.dtypes import encode
from rig.model import Blockwise, Graph, ModelLike, Node, Quantization, Tensor, as_model
from rig.options import set_options, table_of

Item = TypeVar("Item")

_FIRST_VERSIONS = {"BROADCAST_TO": 2}


class _Numbered(list[Item]):
    def __init__(self, items: Iterable[Item] = ()) -> None:
        super().__init__(items)
        self.places = {item: place for place, item in enumerate(self)}

    def number(self, item: Item) -> int:
        """The item's place in the list, which grows to hold it, even while a loop walks it."""
        if item not in self.places:
            self.places[item] = len(self)
            self.append(item)
        return self.places[item]


def _tensor_number(tensors: _Numbered[Tensor], tensor: Tensor | None) -> int:
    return -1 if tensor is None else tensors.number(tensor)


def _opcode(name: str, version: int) -> Any:
    code = getattr(schema.BuiltinOperator, name, schema.BuiltinOperator.CUSTOM)
    return schema.OperatorCodeT(
        deprecatedBuiltinCode=min(code, schema.BuiltinOperator.PLACEHOLDER_FOR_GREATER_OP_CODES),
        builtinCode=code,
        customCode=name if code == schema.BuiltinOperator.CUSTOM else None,
        version=version,
    )


def _quantization(given: Quantization | Blockwise, tensors: _Numbered[Tensor]) -> Any:
    if isinstance(given, Blockwise):
        return schema.QuantizationParametersT(
            detailsType=schema.QuantizationDetails.BlockwiseQuantization,
            details=schema.BlockwiseQuantizationT(
                scales=_tensor_number(tensors, given.scales),
                zeroPoints=_tensor_number(tensors, given.zero_points),
                blockSize=given.block_size,
            ),
        )
    scales = np.array(given.scale, np.float32, ndmin=1)
    zero_points = np.zeros(scales.shape, np.int64) + given.zero_point
    return schema.QuantizationParametersT(
        scale=scales, zeroPoint=zero_points, quantizedDimension=given.axis
    )


def _signature(index: int, graph: Graph, subgraph: Any) -> Any:
    def aliases(numbers: list[int]) -> list[Any]:
        return [schema.TensorMapT(subgraph.tensors[number].name, number) for number in numbers]

    return schema.SignatureDefT(
        aliases(subgraph.inputs), aliases(subgraph.outputs), graph.signature, index
    )


class _Writer:
    def __init__(self, graphs: list[Graph]) -> None:
        self.graphs = _Numbered(graphs)
        self.opcodes: _Numbered[tuple[str, int]] = _Numbered()
        self.buffers = [schema.BufferT()]

    def buffer(self, data: bytes) -> int:
        self.buffers.append(schema.BufferT(np.frombuffer(data, np.uint8)))
        return len(self.buffers) - 1

    def tensor(self, index: int, tensors: _Numbered[Tensor]) -> Any:
        tensor = tensors[index]
        table = schema.TensorT(
            shape=tensor.shape,
            type=getattr(schema.TensorType, tensor.dtype.upper()),
            name=tensor.name or f"t{index}",
            quantization=tensor.quantization and _quantization(tensor.quantization, tensors),
            isVariable=tensor.variable,
            shapeSignature=tensor.shape_signature,
            hasRank=tensor.shape is not None,
        )
        data = tensor.data
        if isinstance(data, np.ndarray) and tensor.sparsity:
            data, table.sparsity = sparse.compress(data, tensor.sparsity)
        if data is not None:
            stored = data if isinstance(data, bytes) else encode(tensor.dtype, data)
            table.buffer = self.buffer(stored)
        return table

    def option(self, value: Any) -> Any:
        if isinstance(value, list | tuple):
            return [self.option(item) for item in value]
        if isinstance(value, np.generic):
            return value.item()
        return self.graphs.number(value) if isinstance(value, Graph) else value

    def operator(self, node: Node, tensors: _Numbered[Tensor]) -> Any:
        version = node.operator_version or _FIRST_VERSIONS.get(node.operator, 1)
        table = schema.OperatorT(
            opcodeIndex=self.opcodes.number((node.operator, version)),
            inputs=[_tensor_number(tensors, t) for t in node.inputs],
            outputs=[_tensor_number(tensors, t) for t in node.outputs],
            intermediates=[_tensor_number(tensors, t) for t in node.intermediates] or None,
        )
        options = {keyword: self.option(value) for keyword, value in node.options.items()}
        if node.custom_options is not None:
            table.customOptions = np.frombuffer(node.custom_options, np.uint8)
        elif options and not hasattr(schema.BuiltinOperator, node.operator):
            table.customOptions = np.frombuffer(flexbuffers.Dumps(options), np.uint8)
        elif options or node.options_table:
            set_options(table, node.options_table or table_of(node.operator), options)
        return table

    def subgraph(self, graph: Graph) -> Any:
        tensors: _Numbered[Tensor] = _Numbered()
        table = schema.SubGraphT(
            inputs=[tensors.number(t) for t in graph.inputs],
            operators=[self.operator(node, tensors) for node in graph.nodes],
            outputs=[tensors.number(t) for t in graph.outputs],
        )
        table.tensors = [self.tensor(index, tensors) for index, _ in enumerate(tensors)]
        return table


def to_schema(source: ModelLike) -> Any:
    """The schema's ModelT, for a test that wants to alter it before `pack`."""
    model = as_model(source)
    writer = _Writer(model.graphs)
    subgraphs = [writer.subgraph(graph) for graph in writer.graphs]
    return schema.ModelT(
        version=3,
        operatorCodes=[_opcode(*opcode) for opcode in writer.opcodes],
        subgraphs=subgraphs,
        metadata=[
            schema.MetadataT(name, writer.buffer(data)) for name, data in model.metadata.items()
        ],
        buffers=writer.buffers,
        signatureDefs=[
            _signature(index, graph, subgraphs[index])
            for index, graph in enumerate(writer.graphs)
            if graph.signature is not None
        ],
    )


def pack(table: Any) -> bytes:
    builder = flatbuffers.Builder()
    builder.Finish(table.Pack(builder), b"TFL3")
    return bytes(builder.Output())


def serialize(source: ModelLike) -> bytes:
    return pack(to_schema(source))
