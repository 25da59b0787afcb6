"""Midge runs .tflite models."""

from midge._compiled.buffer import TensorBuffer
from midge._compiled.model import CompiledModel
from midge._compiled.options import (
    CpuKernelMode,
    CpuOptions,
    Environment,
    EnvironmentOptions,
    GpuOptions,
    HardwareAccelerator,
    IntelOpenVinoOptions,
    Options,
    QualcommOptions,
)
from midge._delegates import Delegate, load_delegate
from midge._interpreter import Interpreter, InterpreterWithCustomOps, OpResolverType
from midge._language.model import LanguageModel
from midge._language.reply import Reply
from midge._metadata import Metadata, TensorMetadata
from midge._model import Model
from midge._native import VERSION as _VERSION
from midge._signatures import SignatureRunner

__all__ = [
    "CompiledModel",
    "CpuKernelMode",
    "CpuOptions",
    "Delegate",
    "Environment",
    "EnvironmentOptions",
    "GpuOptions",
    "HardwareAccelerator",
    "IntelOpenVinoOptions",
    "Interpreter",
    "InterpreterWithCustomOps",
    "LanguageModel",
    "Metadata",
    "Model",
    "OpResolverType",
    "Options",
    "QualcommOptions",
    "Reply",
    "SignatureRunner",
    "TensorBuffer",
    "TensorMetadata",
    "load_delegate",
]
__version__ = _VERSION
