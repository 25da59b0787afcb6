"""A network as a .tflite file, from litert-torch and the AI Edge Quantizer with their defaults."""

from pathlib import Path

import torch
from ai_edge_quantizer import Quantizer, recipe

from networks import Network

RECIPES = {
    "hybrid": recipe.dynamic_wi8_afp32,
    "int8": recipe.static_wi8_ai8,
    "16x8": recipe.static_wi8_ai16,
}
SCHEMES = tuple(RECIPES)


def convert(network: Network, path: Path) -> None:
    import litert_torch  # Importing it takes several seconds.

    example = tuple(map(torch.from_numpy, network.inputs[0]))
    litert_torch.convert(network.module, example).export(str(path))


def quantise(network: Network, float_model: Path, scheme: str, path: Path) -> None:
    quantizer = Quantizer(str(float_model), RECIPES[scheme]())
    calls = [{f"args_{i}": x for i, x in enumerate(inputs)} for inputs in network.inputs[1:]]
    ranges = quantizer.calibrate({"serving_default": calls}, num_threads=1)
    path.write_bytes(quantizer.quantize(ranges, enable_progress_report=False).quantized_model)
