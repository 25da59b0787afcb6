"""Checking Midge's outputs for a model, before any time is reported.

LiteRT is the first judge. But a deep quantised network magnifies each difference in rounding, so
two right runtimes may be far apart. Then the float network decides: Midge must be about as near to
it as LiteRT is.

With quantised activations even that may say nothing. Quantising may have ruined the network, and
Midge defines a few integer operators otherwise than LiteRT (see docs/differences.md). Midge's fast
kernels must then match its own reference kernels, and a greater error is listed among the losses.
"""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

import numpy as np

from accuracy import Truth, error, is_float_throughout, real_values, recorded_truth
from agreement import FLOAT_NOISE, QUANTISED_NOISE, NoJudgeError, Outputs, disagreement
from child import RunError, outputs_of
from runtimes import THREADS, is_quantised
from suite import EXPORTED_MODELS

RUINED = 0.5  # An error above this leaves little of the float network's result.
Ours = Mapping[int, Outputs]  # Midge's outputs, by number of threads.


def find_truth(model: Path) -> Truth | None:
    """What errors are measured against. None if LiteRT cannot compute it."""
    with suppress(RunError):
        return recorded_truth(model) or Truth(
            real_values(model, outputs_of("LiteRT with float weights", model)),
            is_float_throughout(model),
        )
    return None


def midge_reference(model: Path) -> Outputs:
    """The outputs of Midge's reference kernels. They take up to a minute, so they are kept."""
    file = model.stat()
    kept = EXPORTED_MODELS / f"{model.stem}-{file.st_size}-{file.st_mtime_ns}.npz"
    if not kept.exists():
        kept.parent.mkdir(parents=True, exist_ok=True)
        with kept.with_suffix(".part").open("wb") as part:
            np.savez(part, *outputs_of("Midge's reference", model))
        kept.with_suffix(".part").replace(kept)
    with np.load(kept) as outputs:
        return list(outputs.values())


def wrong(threads: int, fault: str) -> RunError:
    return RunError("Midge", f"is wrong with num_threads={threads}: {fault}")


def check_by_truth(model: Path, ours: Ours, theirs: float, truth: Truth, noise: float) -> None:
    """`theirs` is LiteRT's error."""
    for threads, outputs in ours.items():
        found = error(model, outputs, truth)
        if found <= theirs + noise and theirs <= RUINED:
            continue
        if is_float_throughout(model) and theirs <= RUINED:
            raise wrong(threads, f"its error is {found:.2g}, and LiteRT's is {theirs:.2g}")
        reference = midge_reference(model)
        if disagreement(outputs, reference, reference, FLOAT_NOISE):
            raise wrong(threads, "its fast kernels and its reference kernels disagree")


def check(model: Path) -> Outputs:
    """Raises a RunError unless Midge's outputs are right. Returns LiteRT's."""
    ours = {threads: outputs_of("Midge", model, threads) for threads in THREADS}
    default = reference = outputs_of("LiteRT", model)
    noise = QUANTISED_NOISE if is_quantised(model) else FLOAT_NOISE
    if not any(disagreement(outputs, default, default, noise) for outputs in ours.values()):
        return default  # The reference kernels are slow, and are not needed.
    if truth := recorded_truth(model):
        check_by_truth(model, ours, error(model, default, truth), truth, noise)
        return default
    with suppress(RunError):
        reference = outputs_of("LiteRT's reference", model)
    try:
        for threads, outputs in ours.items():
            if fault := disagreement(outputs, default, reference, noise):
                raise wrong(threads, fault)
    except NoJudgeError as doubt:
        truth = find_truth(model)
        if not truth or not truth.is_float:
            raise RunError("LiteRT", f"cannot judge Midge on this input: {doubt}") from doubt
        theirs = min(error(model, outputs, truth) for outputs in (default, reference))
        check_by_truth(model, ours, theirs, truth, noise)
    return default
