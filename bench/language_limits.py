"""The most tokens a second that this machine's multipliers and memory allow."""

import json
import subprocess
from typing import Any, NamedTuple

from language_runtimes import Job
from peak import measure_peak
from suite import BUILD

BYTES_IN_A_WEIGHT = {"int8": 1, "int4": 18 / 32}  # A block of 32 has a float16 scale.


class Limits(NamedTuple):
    prefill_rate: float  # It is NaN if the processor's peak is not known.
    decode_rate: float


def _output_of(program: str, *arguments: str) -> Any:  # noqa: ANN401
    command = [str(BUILD / program), *arguments]
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


def _weight_products(job: Job, signature: str) -> int:
    arguments = ["--json", "--runs=1", "--warmup=0", f"--signature={signature}", job.container]
    layers = _output_of("midge", "bench", *arguments)["layers"]
    return sum(layer["macs"] for layer in layers if layer["operator"] == "FULLY_CONNECTED")


def measure_limits(job: Job) -> Limits:
    """Prefill counts only the weights' products. Decode reads the weights and the filled cache."""
    info = _output_of("midge", "info", "--json", job.container)
    length = info["prefill_lengths"][0]
    products = _weight_products(job, f"prefill_{length}") / length
    filled = (len(job.prompt) + job.decode_tokens / 2) / info["context_length"]
    weights = _weight_products(job, "decode") * BYTES_IN_A_WEIGHT[job.weights]
    bandwidth = _output_of("bench/bandwidth", str(job.threads))
    return Limits(
        job.threads * measure_peak().get("int8", float("nan")) / products,
        bandwidth / (weights + filled * info["cache_bytes"]),
    )
