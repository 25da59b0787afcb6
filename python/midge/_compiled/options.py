"""The options and the environment of a CompiledModel, with LiteRT's names."""

import enum
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Self


class HardwareAccelerator(enum.IntFlag):
    """What a model may run on. Midge has only the CPU."""

    CPU = 1
    GPU = 2
    NPU = 4


class CpuKernelMode(enum.IntEnum):
    """Which kernels to use. REFERENCE is the reference back end; the rest are the fastest."""

    DELEGATE = 0
    XNNPACK = 0
    REFERENCE = 1
    BUILTIN = 2


@dataclass
class CpuOptions:
    """`num_threads` counts the caller's thread, and 0 means 1. The last three have no effect."""

    num_threads: int = 0
    kernel_mode: CpuKernelMode | None = None
    enable_ynnpack: bool = False
    xnnpack_flags: int | None = None
    xnnpack_weight_cache_path: str = ""


@dataclass
class GpuOptions:
    """These have no effect."""

    enforce_f32: bool = False
    constant_tensor_sharing: bool = False
    infinite_float_capping: bool = False
    benchmark_mode: bool = False
    allow_src_quantized_fc_conv_ops: bool = False
    hint_waiting_for_completion: bool = False


class QualcommOptions(SimpleNamespace):
    """Takes any field. None has an effect."""


class IntelOpenVinoOptions(SimpleNamespace):
    """Takes any field. None has an effect."""


class Options:
    """How to compile a model. A group of options that is left out has its defaults."""

    def __init__(
        self,
        hardware_accelerators: HardwareAccelerator = HardwareAccelerator.CPU,
        cpu_options: CpuOptions | None = None,
        gpu_options: GpuOptions | None = None,
        qualcomm_options: QualcommOptions | None = None,
        intel_openvino_options: IntelOpenVinoOptions | None = None,
    ) -> None:
        self.hardware_accelerators = hardware_accelerators
        self.cpu_options = cpu_options or CpuOptions()
        self.gpu_options = gpu_options or GpuOptions()
        self.qualcomm_options = qualcomm_options or QualcommOptions()
        self.intel_openvino_options = intel_openvino_options or IntelOpenVinoOptions(configs_map={})

    @classmethod
    def create(cls) -> Self:
        return cls()


@dataclass(frozen=True)
class EnvironmentOptions:
    """Where LiteRT looks for its libraries. Midge loads none of them."""

    runtime_path: str | None = None
    compiler_plugin_path: str = ""
    dispatch_library_path: str = ""


class Environment:
    """What LiteRT's models share. Midge's models need nothing from it."""

    def __init__(self, options: EnvironmentOptions) -> None:
        self.options = options
        self._is_closed = False

    @classmethod
    def create(
        cls,
        *,
        options: EnvironmentOptions | str | None = None,
        runtime_path: str | None = None,
        compiler_plugin_path: str = "",
        dispatch_library_path: str = "",
    ) -> Self:
        """Takes `options`, or else its fields one by one. A string is a `runtime_path`."""
        if isinstance(options, str) and runtime_path is None:
            options, runtime_path = None, options
        fields = EnvironmentOptions(runtime_path, compiler_plugin_path, dispatch_library_path)
        if options is not None and fields != EnvironmentOptions():
            raise ValueError("give either options or the paths, but not both")
        return cls(options if isinstance(options, EnvironmentOptions) else fields)

    def close(self) -> None:
        """No model can be made with it afterwards. Those that were made keep working."""
        self._is_closed = True

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
