"""A network as an .onnx file, from PyTorch's exporter and ONNX Runtime's own quantiser."""

from copy import deepcopy
from pathlib import Path

import torch
from onnxruntime import quantization
from transformers import PreTrainedModel

from networks import Inputs, Network

SCHEMES = "hybrid", "int8"  # ONNX Runtime has no kernels for 16-bit activations.


class Calibration(quantization.CalibrationDataReader):  # type: ignore[misc]
    def __init__(self, calls: list[Inputs]) -> None:
        self.calls = ({f"input_0_{i}": x for i, x in enumerate(inputs)} for inputs in calls)

    def get_next(self) -> object:
        return next(self.calls, None)


def convert(network: Network, path: Path) -> None:
    module = deepcopy(network.module)
    for part in module.modules():
        if isinstance(part, PreTrainedModel):
            # PyTorch's own attention would export with a slow test of every score for NaN.
            part.set_attn_implementation("eager")
    example = tuple(map(torch.from_numpy, network.inputs[0]))
    names = [f"input_0_{i}" for i in range(len(example))]
    torch.onnx.export(module, example, path, input_names=names, dynamo=False)


def quantise(network: Network, float_model: Path, scheme: str, path: Path) -> None:
    """The weights have a scale for each channel, as in the .tflite files."""
    if scheme == "hybrid":
        quantization.quantize_dynamic(float_model, path, per_channel=True)
    else:
        # With signed activations, ONNX Runtime computes half of a ResNet in float on x86.
        calibration, unsigned = Calibration(network.inputs[1:]), quantization.QuantType.QUInt8
        quantization.quantize_static(
            float_model, path, calibration, per_channel=True, activation_type=unsigned
        )
