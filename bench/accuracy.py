"""How far a runtime's results are from those of the float network."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from ai_edge_litert import interpreter as litert
from numpy.typing import NDArray

from agreement import Outputs, distance


class Truth(NamedTuple):
    outputs: Outputs
    is_float: bool  # If not, the model has no float twin, and LiteRT's reference kernels ran it.


def real_values(model: Path, outputs: Outputs) -> Outputs:
    """The outputs as the real numbers that they stand for.

    A model that ranks its rows, as some detectors do with their boxes, puts them in another order
    after any small change. So each column of such a model's outputs is sorted.
    """
    file = litert.Interpreter(str(model))
    ranks_rows = any(node["op_name"] == "TOPK_V2" for node in file._get_ops_details())
    reals: list[NDArray[Any]] = []
    for output, tensor in zip(outputs, file.get_output_details(), strict=True):
        scale, zero_point = tensor["quantization"]
        is_scaled = scale and output.dtype.kind in "iu"
        values = output.astype(np.float64) if output.dtype.kind in "biuf" else output
        values = (values - zero_point) * scale if is_scaled else values
        reals.append(np.sort(values, axis=-2) if ranks_rows and values.ndim > 1 else values)
    return reals


def error(model: Path, outputs: Outputs, truth: Truth) -> float:
    """The relative L2 error of the worst output."""
    pairs = zip(real_values(model, outputs), truth.outputs, strict=True)
    return max((distance(found, expected) for found, expected in pairs), default=0)


def recorded_truth(model: Path) -> Truth | None:
    """What PyTorch gave, if the benchmark has exported the model itself."""
    if (recorded := model.with_suffix(".npz")).exists():
        with np.load(recorded) as case:
            if "float_output_0" in case:
                return Truth([case["float_output_0"].astype(np.float64)], is_float=True)
    return None


def is_float_throughout(model: Path) -> bool:
    """Whether no node has a quantised output. The weights may be quantised."""
    file = litert.Interpreter(str(model))
    scales = {
        x["index"]: x["quantization"][0]
        for x in file.get_tensor_details()
        if x["dtype"] is not np.float32
    }
    return not any(scales.get(y) for node in file._get_ops_details() for y in node["outputs"])
