"""The least time that a model's multiply-adds could take on this processor."""

import json
import os
import subprocess
from collections import defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from ai_edge_litert import interpreter as litert

from runtimes import THREADS, choose_inputs
from suite import BUILD

Rates = dict[str, float]  # Multiply-adds a second, by the type of number.

# Winograd's F(2, 3) does 16 products in place of 36, and F(4, 3) does 36 in place of 144. A profile
# does not say which one an integer layer uses, so that counts the fewer.
WINOGRAD_SHARES = {"winograd_f32": 16 / 36, "winograd_q8": 36 / 144}


def measure_peak() -> Rates:
    """Of bare loops on one core. It is empty if there is no loop for the instruction set."""
    cap = os.environ.get("MIDGE_INSTRUCTION_SET")
    program = BUILD / "bench" / (f"peak_{cap}" if cap else "peak")
    if not program.exists():
        return {}
    return dict(json.loads(subprocess.run([program], check=True, capture_output=True).stdout))


def type_of_product(kernel: str, input_type: type, weights_type: type) -> str:
    # A hybrid layer may be computed in float, and integer Winograd needs 16 bits.
    if "f32" in kernel or np.issubdtype(weights_type, np.floating):
        return "float"
    return "int16" if input_type is np.int16 or "winograd" in kernel else "int8"


def count_products(model: Path) -> dict[str, float]:
    """The multiply-adds that Midge's kernels do, by type. Those on added padding do not count."""
    file = litert.Interpreter(str(model))
    types = {tensor["index"]: tensor["dtype"] for tensor in file.get_tensor_details()}
    nodes = file._get_ops_details()
    with TemporaryDirectory() as folder:
        command = [str(BUILD / "midge"), "bench", str(model)]
        for position, value in enumerate(choose_inputs(model, file.get_input_details())):
            command.append(f"{folder}/{position}.npy")
            np.save(command[-1], value)
        command += "--json", "--runs=1", "--warmup=0"
        report = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)

    counts: dict[str, float] = defaultdict(float)
    for layer in report["layers"]:
        if layer["macs"]:
            inputs, kernel = nodes[layer["node"]]["inputs"], layer["kernel"] or ""
            # A transposed convolution has its output's shape first. An LSTM may omit input 1.
            x = inputs[2 if "TRANSPOSE" in layer["operator"] else 0]
            weights = next(index for index in inputs[1:] if index >= 0)
            share = WINOGRAD_SHARES.get(kernel.rpartition("_")[0], 1)
            counts[type_of_product(kernel, types[x], types[weights])] += share * layer["macs"]
    return counts


def seconds_at_peak(model: Path) -> dict[int, float]:
    """By number of threads, each with a core of its own. It is empty if the peak is not known."""
    rates = measure_peak()  # A processor's clock drifts, so this is measured for each model.
    if not rates:
        return {}
    seconds = sum(count / rates[kind] for kind, count in count_products(model).items())
    return {threads: seconds / threads for threads in THREADS}
