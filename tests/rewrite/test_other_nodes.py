"""Every operator gives the same results when a pass rewrites another part of its model."""

import copy
import zlib
from collections import defaultdict
from dataclasses import replace
from random import Random

import numpy as np
import pytest

from rig import Node, Tensor, serialize
from rig.case import kept_on_failure
from rig.compare import assert_same
from rig.description import all_descriptions, scaled
from rig.library import ON_HEAP, interpreter, run_file
from rig.model import as_model

DESCRIPTIONS = defaultdict(list)
for each in all_descriptions():
    DESCRIPTIONS[each.operator].append(each)


def with_silu(source):
    """Puts the pattern first, since passes see no node after a shape that depends on data."""
    model = copy.deepcopy(as_model(source))
    x, gate, y = (Tensor("float32", (2,)) for _ in range(3))
    x.feeds = [np.float32([0, 0])] * len(model.feeds)
    model.main.nodes[:0] = [Node("LOGISTIC", [x], [gate]), Node("MUL", [x, gate], [y])]
    model.main.inputs.append(x)
    model.main.outputs.append(y)
    return model


@pytest.mark.parametrize("operator", DESCRIPTIONS)
def test_an_operator_beside_a_pattern(operator):
    random = Random(zlib.crc32(operator.encode()))
    for description in DESCRIPTIONS[operator] * scaled(2):
        case = description.example(random).case
        model = with_silu(case.model)
        file = serialize(model)
        with kept_on_failure(file):
            expected = run_file(file, model.feeds, replace(ON_HEAP, skip_rewrites=True))
            with interpreter(file) as net:
                results = [net.invoke(inputs) for inputs in model.feeds]
                assert net.rewritten_by(1) == "gates"
            assert_same(results, expected, case.tolerance)
