"""Every reference registration of the operator table is run by some description."""

import re
from functools import cache
from random import Random

import hypothesis
import pytest
from hypothesis import strategies

from rig import MidgeError, serialize
from rig.c_api import REPOSITORY
from rig.description import SETTINGS, all_descriptions
from rig.library import Configuration, interpreter
from rig.options import squash

REGISTRY = (REPOSITORY / "include/midge/operators.def").read_text()
REGISTRATIONS = re.findall(
    r"^MIDGE_OPERATOR\((?!midge_op_(?:cpu|custom|plugins|requantize)\)|\w+_mcu\))(\w+)\)",
    REGISTRY,
    re.MULTILINE,
)


@cache
def descriptions_by_operator():
    found = {}
    for description in all_descriptions():
        found.setdefault(squash(description.operator), []).append(description)
    return found


@cache
def operator_of(registration):
    """The longest described name that fits, since RELU_0_TO_1's registrations start like RELU's."""
    name = squash(re.sub(r"^midge_op_", "", registration))
    return max(filter(name.startswith, descriptions_by_operator()), key=len, default=None)


def loads(file, registrations):
    try:
        with interpreter(file, Configuration(on_heap=True, rows=registrations)):
            return True
    except MidgeError:
        return False


@pytest.mark.parametrize("registration", REGISTRATIONS)
def test_a_description_runs_on(registration):
    operator = operator_of(registration)
    assert operator, f"no description names the operator of {registration}"
    other_operators = [other for other in REGISTRATIONS if operator_of(other) != operator]

    def needs_registration(example):
        file = serialize(example.case.model)
        return loads(file, [registration, *other_operators]) and not loads(file, other_operators)

    examples = strategies.one_of([d.examples() for d in descriptions_by_operator()[operator]])
    settings = hypothesis.settings(SETTINGS, max_examples=500, phases=[hypothesis.Phase.generate])
    try:
        hypothesis.find(examples, needs_registration, settings=settings, random=Random(0))
    except hypothesis.errors.NoSuchExample:
        pytest.fail(f"no description of its operator draws a case that {registration} takes")
