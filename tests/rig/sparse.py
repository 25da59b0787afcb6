"""From a dense array to the values and index vectors of a sparse tensor."""

from typing import Any

import numpy as np
from ai_edge_litert import schema_py_generated as schema

from rig.dtypes import Array
from rig.model import Sparsity


def _split_blocks(dense: Array, sparsity: Sparsity) -> Array:
    """Gives each blocked axis a second axis, within the block, after all the original ones."""
    for axis, size in sparsity.blocks.items():
        shape = (*dense.shape[:axis], dense.shape[axis] // size, size, *dense.shape[axis + 1 :])
        dense = np.moveaxis(dense.reshape(shape), axis + 1, -1)
    return dense


def _compressed_level(is_kept: Array, index_dtype: str) -> Any:
    name = f"{index_dtype.capitalize()}Vector"
    vector, vector_type = getattr(schema, f"{name}T"), getattr(schema.SparseIndexVector, name)
    return schema.DimensionMetadataT(
        format=schema.DimensionType.SPARSE_CSR,
        arraySegmentsType=vector_type,
        arraySegments=vector([0, *is_kept.sum(axis=1).cumsum().tolist()]),
        arrayIndicesType=vector_type,
        arrayIndices=vector(is_kept.nonzero()[1].tolist()),
    )


def compress(dense: Array, sparsity: Sparsity) -> tuple[Array, Any]:
    """The stored values, and the SparsityParameters that place them."""
    order = list(sparsity.traversal_order or range(len(sparsity.formats)))
    kept = _split_blocks(dense, sparsity).transpose(order)[None]  # A list of subtrees.
    levels = []
    for level_format in sparsity.formats:
        if level_format == "DENSE":
            levels.append(schema.DimensionMetadataT(denseSize=kept.shape[1]))
            kept = kept[np.ones(kept.shape[:2], bool)]
        else:
            is_kept = np.any(kept != 0, axis=tuple(range(2, kept.ndim)))
            levels.append(_compressed_level(np.asarray(is_kept), sparsity.index_dtype))
            kept = kept[is_kept]
    return kept, schema.SparsityParametersT(order, list(sparsity.blocks) or None, levels)
