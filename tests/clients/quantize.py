"""Usage: quantize.py MODEL RESULT. Calibrates, quantises and validates with ai-edge-quantizer."""

import json
import sys
from pathlib import Path

from ai_edge_quantizer import quantizer, recipe
from ai_edge_quantizer.utils import tfl_interpreter_utils as utils

model, result = sys.argv[1:]
# Floats get values from this range, and so do token numbers and positions.
samples = utils.create_random_normal_input_data(model, num_samples=2, min_max_range=(0, 3))
job = quantizer.Quantizer(model, recipe.static_wi8_ai8())
ranges = job.calibrate(samples, num_threads=1)
# A constant on the left would get scales along the summed axis, from which LiteRT computes zeros.
job.update_quantization_recipe(".*", "BATCH_MATMUL", algorithm_key="no_quantize")
job.quantize(ranges)
errors = job.validate(samples, num_threads=1).get_all_tensor_results()

found = {
    "runtime": type(utils.create_tfl_interpreter(model, num_threads=1)).__module__,
    "ranges": {name: [r["min"].item(), r["max"].item()] for name, r in ranges.items() if r},
    "errors": {name: error["mse"] for name, error in errors.items()},
}
Path(result).write_text(json.dumps(found))
