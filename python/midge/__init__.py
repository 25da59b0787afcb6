"""Midge runs .tflite models."""

from midge._interpreter import Interpreter, OpResolverType
from midge._native import VERSION as _VERSION

__all__ = ["Interpreter", "OpResolverType"]
__version__ = _VERSION
