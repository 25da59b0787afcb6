"""Which back end and instruction set must run a node, as told by the kernels' names in a profile.

Without this, a back end that claimed nothing would pass every test on the reference's results.
"""

from collections.abc import Iterable
from math import prod
from pathlib import Path

from rig.library import Configuration, Step
from rig.model import Graph, Node, Tensor

# For each instruction set, the flags that it needs in /proc/cpuinfo, and whose float kernels it
# uses. The best comes last.
_AVX2 = "avx2 fma f16c"
_AVX512 = f"{_AVX2} avx512f avx512bw avx512dq avx512vl"
_NEEDS = {
    "portable": ("", "portable"),
    "avx2": (_AVX2, "avx2"),
    "avxvnni": (f"{_AVX2} avx_vnni", "avx2"),
    "avx512": (_AVX512, "avx512"),
    "avx512vnni": (f"{_AVX512} avx512_vnni", "avx512"),
    "amx": (f"{_AVX512} avx512_vnni amx_tile amx_int8", "avx512"),
    "neon": ("asimd", "neon"),
    "neondot": ("asimd asimddp", "neon"),
    "neoni8mm": ("asimd asimddp i8mm", "neon"),
}
_FLAGS = set(Path("/proc/cpuinfo").read_text().split())

INSTRUCTION_SETS = [name for name, (flags, _) in _NEEDS.items() if set(flags.split()) <= _FLAGS]

_PRODUCT_KERNELS = ("gemm_", "depthwise_", "winograd_")
_CPU_KERNELS = (
    *_PRODUCT_KERNELS,
    "bands",
    "vector_",
    "chain",
    "compressed",
    "quantize_rows_for_kernels",
)

_MOST_INT16_TAPS = 512  # Longer depthwise sums may not fit 32 bits.
_MOST_MCU_INT16_TAPS = 496

_LAYERS = "CONV_2D DEPTHWISE_CONV_2D FULLY_CONNECTED TRANSPOSE_CONV"
_PRODUCTS = "BATCH_MATMUL CONV_3D CONV_3D_TRANSPOSE"
_ANY_TYPE = (
    "ADD SUB MUL PRELU RELU RELU6 RELU_N1_TO_1 RELU_0_TO_1 LEAKY_RELU HARD_SWISH LOGISTIC TANH ELU "
    "GELU EXP LOG SQRT RSQRT AVERAGE_POOL_2D MAX_POOL_2D RESIZE_BILINEAR RESIZE_NEAREST_NEIGHBOR "
    "MEAN SUM REDUCE_MAX REDUCE_MIN TOPK_V2 LOG_SOFTMAX"
)
_FLOATS_ONLY = "DIV MAXIMUM MINIMUM SQUARED_DIFFERENCE ABS NEG SQUARE SOFTMAX"
_FLOATS_ONLY += " CUMSUM L2_NORMALIZATION L2_POOL_2D REDUCE_PROD"
_CUSTOM = (
    "odml.scaled_dot_product_attention midge.layer_norm midge.rms_norm midge.rotary midge.silu"
)

# The operators that a back end must take, by the type of their input. It takes more than these.
_PROMISES = {
    ("cpu", "float32"): f"{_LAYERS} {_ANY_TYPE} {_FLOATS_ONLY} {_PRODUCTS} {_CUSTOM}",
    ("cpu", "int8"): f"{_LAYERS} {_ANY_TYPE} BATCH_MATMUL",
    ("cpu", "uint8"): f"{_LAYERS} {_ANY_TYPE}",
    ("cpu", "int16"): f"{_LAYERS} BATCH_MATMUL MAX_POOL_2D RESIZE_BILINEAR REDUCE_MAX REDUCE_MIN",
    ("mcu", "int8"): "CONV_2D DEPTHWISE_CONV_2D FULLY_CONNECTED AVERAGE_POOL_2D MAX_POOL_2D ADD",
    ("mcu", "int16"): "CONV_2D DEPTHWISE_CONV_2D FULLY_CONNECTED",
    ("mcu", "float32"): "CONV_2D DEPTHWISE_CONV_2D FULLY_CONNECTED",
}


def float_kernels(configuration: Configuration) -> str:
    return _NEEDS[configuration.instruction_set or INSTRUCTION_SETS[-1]][1]


def backend_of(step: Step) -> str:
    if step.kernel.startswith("mcu_"):
        return "mcu"
    return "cpu" if step.kernel.startswith(_CPU_KERNELS) else "reference"


def _cpu_may_not_pack(node: Node, x: Tensor, weights: Tensor) -> bool:
    """Whether the weights or the bias are computed, and of a type that a run need not pack."""
    computed = [t for t in node.inputs if t and t is not x and (t.feeds or t.variable)]
    return bool(computed) and (
        weights.dtype not in ("float32", "int8")
        or any(t is not weights and t.dtype != "float32" for t in computed)
    )


def _cpu_may_decline(node: Node, x: Tensor, weights: Tensor) -> bool:
    if node.operator == "BATCH_MATMUL":
        return weights.dtype not in (x.dtype, "int8")
    if node.operator not in _LAYERS.split():
        return False
    assert weights.shape
    return (
        _cpu_may_not_pack(node, x, weights)
        or (
            x.dtype == "int16"
            and node.operator == "DEPTHWISE_CONV_2D"
            and prod(weights.shape[1:3]) >= _MOST_INT16_TAPS
        )
        or weights.dtype not in ("float32", "int8", "uint8", "int4", "int2")
        or node.options.get("fused_activation_function") in ("TANH", "SIGN_BIT")
    )


def _mcu_may_decline(node: Node, x: Tensor, other: Tensor) -> bool:
    if node.operator == "ADD":
        return x.shape is None or x.shape != other.shape
    if other is x:
        return False
    assert other.shape
    bias = (*node.inputs, None)[2]
    if bias and (bias.dtype == "int16" or (x.dtype == "int8" and bias.data is None)):
        return True  # A computed bias could take a sum past 32 bits.
    if other.dtype != ("float32" if x.dtype == "float32" else "int8"):
        return True
    if node.operator == "FULLY_CONNECTED":
        return bool(other.quantization and other.zero_point)
    if x.dtype == "int16" and prod(other.shape[1:3]) > _MOST_MCU_INT16_TAPS:
        return True
    return not x.shape or x.shape[3] != other.shape[3]


def _is_promised(backend: str, node: Node) -> bool:
    tensors = [tensor for tensor in node.inputs if tensor]
    if node.operator in ("TRANSPOSE_CONV", "CONV_3D_TRANSPOSE"):
        tensors = tensors[2:0:-1]
    if not tensors or node.operator not in _PROMISES.get((backend, tensors[0].dtype), "").split():
        return False
    x, other = (*tensors, tensors[0])[:2]
    may_decline = _cpu_may_decline if backend == "cpu" else _mcu_may_decline
    return node.outputs[0].dtype == x.dtype and not may_decline(node, x, other)


def assert_backends(steps: Iterable[Step], configuration: Configuration) -> None:
    """Asserts that no other back end or instruction set ran than those asked for."""
    chosen = configuration.instruction_set or INSTRUCTION_SETS[-1]
    names = (chosen, float_kernels(configuration), "avx512vnni" if chosen == "amx" else chosen)
    for step in steps:
        assert backend_of(step) in (configuration.backends or "cpu", "reference"), step
        if step.kernel.startswith(_PRODUCT_KERNELS):
            assert step.kernel.rpartition("_")[2] in names, step


def assert_promises_kept(graph: Graph, steps: Iterable[Step], configuration: Configuration) -> None:
    """Asserts that no node fell back to the reference that the back end is known to take."""
    if any(isinstance(value, Graph | list) for n in graph.nodes for value in n.options.values()):
        return  # A step's node may be one of a subgraph's.
    backend = configuration.backends or "cpu"
    for step in steps:
        if backend_of(step) != backend and _is_promised(backend, graph.nodes[step.node]):
            raise AssertionError(f"{backend} left node {step.node} to the kernel {step.kernel}")
