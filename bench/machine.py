"""What a benchmark ran on."""

import importlib.metadata
import os
import platform
import re
from pathlib import Path

import midge

VECTOR_FEATURE = re.compile(r"sse4_\d|avx.*|fma|f16c|amx_.*|neon|asimd.*|i8mm|bf16|sve2?|sme2?")


def describe_cpu() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    text = cpuinfo.read_text() if cpuinfo.exists() else ""
    fields = dict(re.findall(r"^(.+?)\s*: (.*)$", text, re.MULTILINE))
    name = fields.get("model name") or platform.processor() or platform.machine()
    if "cpu family" in fields:  # A virtual machine's name often leaves out the generation.
        name += f" (family {fields['cpu family']}, model {fields['model']})"
    flags = fields.get("flags", fields.get("Features", "")).split()
    features = " ".join(filter(VECTOR_FEATURE.fullmatch, flags)) or "unknown"
    return f"{name}, {os.cpu_count()} logical cores. Vector features: {features}."


def resident_bytes(field: str) -> int:
    """This process's memory: "VmRSS" now, or "VmHWM" at its peak."""
    (kibibytes,) = re.findall(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())
    return 1024 * int(kibibytes)


def describe_versions() -> str:
    cap = os.environ.get("MIDGE_INSTRUCTION_SET")
    return (
        f"Midge {midge.__version__}{f' capped at {cap}' if cap else ''}, "
        f"LiteRT {importlib.metadata.version('ai-edge-litert')} with XNNPACK, "
        f"Python {platform.python_version()}."
    )
