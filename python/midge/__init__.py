"""Midge runs .tflite models."""

from midge._delegates import Delegate, load_delegate
from midge._interpreter import Interpreter, InterpreterWithCustomOps, OpResolverType
from midge._language.model import LanguageModel
from midge._language.reply import Reply
from midge._model import Model
from midge._native import VERSION as _VERSION
from midge._signatures import SignatureRunner

__all__ = [
    "Delegate",
    "Interpreter",
    "InterpreterWithCustomOps",
    "LanguageModel",
    "Model",
    "OpResolverType",
    "Reply",
    "SignatureRunner",
    "load_delegate",
]
__version__ = _VERSION
