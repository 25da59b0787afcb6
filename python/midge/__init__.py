"""Midge runs .tflite models."""

from midge._interpreter import Interpreter, OpResolverType
from midge._native import VERSION as _VERSION
from midge._signatures import SignatureRunner

__all__ = ["Interpreter", "OpResolverType", "SignatureRunner"]
__version__ = _VERSION
