"""Builds small models and compares Midge with upstream on them. docs/testing.md is the guide."""

from rig.case import Case, assert_refused, check
from rig.description import describe
from rig.draw import Draw
from rig.library import MidgeError, run
from rig.model import Blockwise, Graph, Model, Node, Quantization, Sparsity, Tensor, constant
from rig.upstream import Oracle
from rig.writer import serialize

__all__ = [
    "Blockwise",
    "Case",
    "Draw",
    "Graph",
    "MidgeError",
    "Model",
    "Node",
    "Oracle",
    "Quantization",
    "Sparsity",
    "Tensor",
    "assert_refused",
    "check",
    "constant",
    "describe",
    "run",
    "serialize",
]
