"""Turns a function that draws one valid case into property tests."""

import importlib
import os
import pkgutil
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from random import Random
from typing import Any

import hypothesis
import pytest
from hypothesis import strategies

from rig.c_api import REPOSITORY
from rig.case import Case, Disguise, check
from rig.draw import Draw
from rig.model import ModelLike, as_model

DrawCase = Callable[[Draw, str, str], Case | ModelLike]

EXAMPLES_PER_OPERATOR = 75
LEAST_EXAMPLES_PER_VARIANT = 10

SETTINGS = hypothesis.settings(
    database=None,
    deadline=None,
    print_blob=False,
    report_multiple_bugs=False,
    phases=(hypothesis.Phase.generate, hypothesis.Phase.shrink),
    suppress_health_check=(hypothesis.HealthCheck.too_slow, hypothesis.HealthCheck.filter_too_much),
)

_DISGUISES = (Disguise.RIGHT_SHAPES, Disguise.RIGHT_SHAPES, *Disguise)


def scaled(example_count: int) -> int:
    return max(round(example_count * float(os.environ.get("MIDGE_EXAMPLES", "1"))), 1)


@dataclass(repr=False)
class Example:
    case: Case
    disguise: Disguise

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        """Hypothesis prints a failing example through this."""
        printer.text(f"{self.disguise}\n{as_model(self.case.model)}")


@dataclass(frozen=True)
class Description:
    draw_case: DrawCase
    operator: str
    variant: str
    example_count: int

    def example(self, random: Random) -> Example:
        draw = Draw(lambda low, high: low + random.randint(0, high - low))
        disguise = draw.choice(*_DISGUISES)
        case = self.draw_case(draw, self.operator, self.variant)
        return Example(case if isinstance(case, Case) else Case(case), disguise)

    def examples(self) -> strategies.SearchStrategy[Example]:
        # From one strategy for each integer, Hypothesis would make half its examples near copies.
        @strategies.composite
        def example(from_strategy: strategies.DrawFn) -> Example:
            return self.example(from_strategy(strategies.randoms()))

        return example()

    def check(self) -> None:
        @hypothesis.seed(zlib.crc32(f"{self.draw_case.__name__} {self}".encode()))
        @hypothesis.settings(SETTINGS, max_examples=scaled(self.example_count))
        @hypothesis.given(self.examples())
        def agrees_with_oracle(example: Example) -> None:
            check(example.case, example.disguise, outliers=True)

        agrees_with_oracle()

    def __str__(self) -> str:
        return f"{self.operator}-{self.variant}"


def describe(
    operators: str, variants: str, examples: int = EXAMPLES_PER_OPERATOR
) -> Callable[[DrawCase], Callable[[Description], None]]:
    """Makes a test of `function(draw, operator, variant)` for each pair of words.

    A variant is usually a type, but only the function reads it. The variants share an operator's
    `examples`.
    """
    count = max(examples // len(variants.split()), LEAST_EXAMPLES_PER_VARIANT)

    def decorate(draw_case: DrawCase) -> Callable[[Description], None]:
        descriptions = [
            Description(draw_case, operator, variant, count)
            for operator in operators.split()
            for variant in variants.split()
        ]

        @pytest.mark.parametrize("description", descriptions, ids=str)
        def test(description: Description) -> None:
            description.check()

        vars(test)["descriptions"] = descriptions
        return test

    return decorate


def all_descriptions() -> Iterator[Description]:
    for module in pkgutil.walk_packages([str(REPOSITORY / "tests/operators")], "operators."):
        for test in vars(importlib.import_module(module.name)).values():
            yield from getattr(test, "descriptions", ())
