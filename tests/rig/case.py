"""A model with its judge, and the checks that every such case goes through."""

import copy
import os
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import partial

import numpy as np
import pytest

from rig.backends import (
    INSTRUCTION_SETS,
    assert_backends,
    assert_promises_kept,
    backend_of,
    float_kernels,
)
from rig.c_api import BUILD, Status
from rig.compare import Runs, assert_same
from rig.dtypes import Array
from rig.library import Configuration, MidgeError, Step, interpreter
from rig.model import Model, ModelLike, Tensor, as_model
from rig.outliers import Outliers
from rig.upstream import Oracle, run_upstream
from rig.writer import serialize

# From the values of the inputs and constants to the output or outputs. Called once for each run.
Formula = Callable[[Mapping[Tensor, Array]], Array | Sequence[Array]]

REFERENCE = Configuration(backends="reference")
BEST = Configuration()
THREADED = Configuration(threads=2, on_heap=True)
CONFIGURATIONS = (
    REFERENCE,
    Configuration(backends="mcu", overwrite_inputs=True),  # It leaves most nodes to the reference.
    BEST,
    *(Configuration(instruction_set=name) for name in INSTRUCTION_SETS[:-1]),
    replace(BEST, overwrite_inputs=True),
    THREADED,
)


class Disguise(Enum):
    """A change to the file that Midge gets, which must not change the results.

    Only outputs to which the case gives no shape have theirs declared, rightly or wrongly.
    """

    RIGHT_SHAPES = auto()
    NO_SHAPES = auto()
    WRONG_SHAPES = auto()
    CONSTANT_INPUTS = auto()


@dataclass
class Case:
    model: ModelLike
    oracle: Oracle | Formula = Oracle.REFERENCE
    tolerance: float | None = None  # For floats, as a share of 1 + |expected|.
    dynamic: bool = False  # Whether shapes depend on data. Some inputs imply it: see `check`.
    may_fall_back: bool = False  # Whether `cpu` or `mcu` may decline a node of a kind they take.
    takes_outliers: bool = (
        True  # Whether its float inputs may hold NaN, infinities and huge values.
    )


def _apply(formula: Formula, model: Model, inputs: Sequence[Array]) -> list[Array]:
    read = (tensor for node in model.main.nodes for tensor in node.inputs if tensor)
    constants = {tensor: tensor.data for tensor in read if isinstance(tensor.data, np.ndarray)}
    result = formula(constants | dict(zip(model.main.inputs, inputs, strict=True)))
    return [np.asarray(a) for a in (result if isinstance(result, list | tuple) else [result])]


def _judge(oracle: Oracle | Formula, model: Model, feeds: Runs) -> Runs:
    if isinstance(oracle, Oracle):
        return run_upstream(oracle, serialize(model), feeds, len(model.main.outputs))
    return [_apply(oracle, model, inputs) for inputs in feeds]


def _disguised(model: Model, disguise: Disguise, results: Sequence[Array]) -> Model:
    model = copy.deepcopy(model)
    for tensor, result in zip(model.main.outputs, results, strict=True):
        if tensor.shape is None and disguise is not Disguise.NO_SHAPES:
            is_wrong = disguise is Disguise.WRONG_SHAPES
            tensor.shape = (3, *result.shape[2:]) if is_wrong else result.shape
    if disguise is Disguise.CONSTANT_INPUTS:
        for tensor in model.main.inputs:
            tensor.data = tensor.feeds[0]
        model.main.inputs = []
    return model


@contextmanager
def kept_on_failure(file: bytes) -> Iterator[None]:
    """The file is written first, so that it outlasts a crash too."""
    test = os.environ.get("PYTEST_CURRENT_TEST", "case").removesuffix(" (call)").split("/")[-1]
    path = BUILD / "failures" / (re.sub(r"\W+", "-", test)[:200].strip("-") + ".tflite")
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(file)
    try:
        yield
    except Exception as error:
        error.add_note(f"The model is {path}")
        raise
    path.unlink(missing_ok=True)


def _assert_needs_heap(file: bytes) -> None:
    with pytest.raises(MidgeError, match="heap") as refusal, interpreter(file, REFERENCE):
        pass
    assert refusal.value.status == Status.UNSUPPORTED


def _run(file: bytes, feeds: Runs, configuration: Configuration) -> tuple[Runs, set[Step]]:
    """The outputs of each run, and the steps of the first."""
    steps: set[Step] = set()
    with interpreter(file, configuration) as net:
        return [net.invoke(feeds[0], steps), *map(net.invoke, feeds[1:])], steps


def _has_empty_tensors(model: Model, results: Runs) -> bool:
    shapes = [tensor.shape for node in model.main.nodes for tensor in node.inputs if tensor]
    return any(0 in shape for shape in [*shapes, *(y.shape for y in results[0])] if shape)


def check(
    case: Case | ModelLike, disguise: Disguise = Disguise.RIGHT_SHAPES, *, outliers: bool = False
) -> None:
    """Asserts that Midge agrees with the oracle in every configuration, run after run.

    With `outliers`, the case then goes through rig.outliers too.
    """
    case = case if isinstance(case, Case) else Case(case)
    model = as_model(case.model)
    assert model.main.outputs, "the model has no output"
    assert len(model.feeds) >= 2, "each input needs feeds for two runs"
    folds = disguise is Disguise.CONSTANT_INPUTS
    feeds = [model.feeds[0]] * 2 if folds else model.feeds
    expected = _judge(case.oracle, model, feeds)

    awaits_input = not folds and any(
        (t.decides_shape and t.feeds[0].size) or t.dtype == "string" for t in model.main.inputs
    )
    on_heap = case.dynamic or awaits_input
    disguised = _disguised(model, disguise, expected[0])
    file = serialize(disguised)
    with kept_on_failure(file):
        if on_heap and disguised.main.inputs:
            _assert_needs_heap(file)
        keeps_promises = not (case.may_fall_back or _has_empty_tensors(model, expected))
        results: dict[Configuration, Runs] = {}
        uses_cpu = False
        for configuration in CONFIGURATIONS:
            if configuration.instruction_set and not uses_cpu:
                continue  # No other back end looks at that option.
            placed = replace(configuration, on_heap=True) if on_heap else configuration
            try:
                results[configuration], steps = _run(file, disguised.feeds, placed)
                uses_cpu |= any(backend_of(step) == "cpu" for step in steps)
                assert_same(results[configuration], expected, case.tolerance)
                if configuration is THREADED:
                    # Only on the heap is a model rewritten, so BEST may round otherwise.
                    alone, _ = _run(file, disguised.feeds, replace(THREADED, threads=1))
                    assert_same(results[THREADED], alone, tolerance=0)
                assert_backends(steps, configuration)
                if keeps_promises:
                    assert_promises_kept(model.main, steps, configuration)
            except (AssertionError, MidgeError) as error:
                error.add_note(f"With {placed}")
                raise

        if outliers and case.takes_outliers and not case.dynamic:
            # One configuration for each set of float kernels. THREADED comes last, and so wins.
            vector = {float_kernels(c): c for c in results if uses_cpu and not c.backends}
            clean = {REFERENCE: results[REFERENCE]}
            for chosen in vector.values():  # Outliers run on the heap, where a model is rewritten.
                clean[chosen], _ = _run(file, disguised.feeds, replace(chosen, on_heap=True))
            judge = partial(_judge, case.oracle, model)
            Outliers(disguised, file, judge, case.tolerance, clean).check()


def assert_refused(source: ModelLike, message: str, *, on_invoke: bool = False) -> MidgeError:
    """Asserts that making an interpreter fails, with `message` as part of the reason.

    With `on_invoke` that must succeed instead, and the first run fail.
    """
    model = as_model(source)
    file = serialize(model)
    for configuration in (THREADED, replace(REFERENCE, on_heap=on_invoke)):
        reason = pytest.raises(MidgeError, match=re.escape(message))
        if on_invoke:
            with interpreter(file, configuration) as net, reason as refusal:
                net.invoke(model.feeds[0])
        else:
            with reason as refusal, interpreter(file, configuration):
                pass
    return refusal.value
