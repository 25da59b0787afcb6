"""A model's plans share packed weights, so the key must hold all that decides how they are packed.

Each plan here follows others of the same model, and must give the bits of a model just opened.
"""

from dataclasses import replace
from random import Random

import pytest

from rig import Draw, MidgeError, serialize
from rig.backends import INSTRUCTION_SETS
from rig.case import kept_on_failure
from rig.compare import assert_same
from rig.description import all_descriptions, scaled
from rig.library import ON_HEAP, interpreter
from rig.model import as_model

LAYERS = ["CONV_2D", "DEPTHWISE_CONV_2D", "TRANSPOSE_CONV", "FULLY_CONNECTED", "BATCH_MATMUL"]


def other_inputs(draw, model):
    """The model's feeds, but the first of the highest rank has new extents before its last axis."""
    data = max(model.feeds[0], key=lambda array: array.ndim)
    shape = [*(draw.choice(extent, 1, 2, 19) for extent in data.shape[:-1]), *data.shape[-1:]]
    return [draw.rng.choice(data.ravel(), shape) if x is data else x for x in model.feeds[0]]


def run_resized(net, inputs):
    """None if the model cannot take these shapes."""
    try:
        net.resize(*(array.shape for array in inputs))
        return net.invoke(inputs)
    except MidgeError:
        return None


def check_plans(draw, model):
    """Returns how many plans ran."""
    file, count = serialize(model), 0
    with kept_on_failure(file), interpreter(file) as first:
        for name in INSTRUCTION_SETS:
            configuration = replace(ON_HEAP, instruction_set=name)
            with replace(first, configuration=configuration).sibling(None) as later:
                for inputs in model.feeds[0], other_inputs(draw, model):
                    with interpreter(file, configuration) as fresh:
                        expected = run_resized(fresh, inputs)
                    if expected:
                        assert_same([run_resized(later, inputs)], [expected], tolerance=0)
                        count += 1
    return count


@pytest.mark.parametrize("operator", LAYERS)
def test_a_plan_does_not_depend_on_earlier_ones(operator):
    counts = []
    for description in (d for d in all_descriptions() if d.operator == operator):
        for seed in range(scaled(3)):
            model = as_model(description.example(Random(seed)).case.model)
            if model.main.inputs and all(array.size for array in model.feeds[0]):
                counts.append(check_plans(Draw.seeded(seed), model))
    assert max(counts) > len(INSTRUCTION_SETS), "no model took other shapes"
