"""A model with its judge, and the checks that every such case goes through."""

import copy
import os
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from enum import Enum, auto

import numpy as np
import pytest

from rig.c_api import BUILD, Status
from rig.compare import Runs, assert_same
from rig.dtypes import Array
from rig.library import Configuration, MidgeError, interpreter, run_file
from rig.model import Model, ModelLike, Tensor, as_model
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
    Configuration(instruction_set="portable"),
    BEST,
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
def _kept_on_failure(file: bytes) -> Iterator[None]:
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


def check(case: Case | ModelLike, disguise: Disguise = Disguise.RIGHT_SHAPES) -> None:
    """Asserts that Midge agrees with the oracle in every configuration, run after run."""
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
    with _kept_on_failure(file):
        if on_heap and disguised.main.inputs:
            _assert_needs_heap(file)
        results = {}
        for configuration in CONFIGURATIONS:
            placed = replace(configuration, on_heap=True) if on_heap else configuration
            try:
                results[configuration] = run_file(file, disguised.feeds, placed)
                assert_same(results[configuration], expected, case.tolerance)
                if configuration is THREADED:
                    assert_same(results[THREADED], results[BEST], tolerance=0)
            except (AssertionError, MidgeError) as error:
                error.add_note(f"With {placed}")
                raise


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
