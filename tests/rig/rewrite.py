"""Property tests of a pass: a rewritten model against the same model on `reference`."""

import importlib
import pkgutil
import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace

import pytest

from rig.backends import INSTRUCTION_SETS
from rig.c_api import REPOSITORY
from rig.case import kept_on_failure
from rig.compare import assert_same
from rig.description import scaled
from rig.draw import Draw
from rig.library import ON_HEAP, Step, interpreter, run_file
from rig.model import ModelLike, as_model
from rig.writer import serialize


@dataclass
class Rewrite:
    """A model, and the names of the passes that must be the last to change some node of it."""

    model: ModelLike
    passes: Iterable[str]
    tolerance: float | None = None  # For floats, as a share of 1 + |expected|.
    steps: int | None = None  # How many the rewritten model must run, if that matters.


def check_rewrite(case: Rewrite) -> None:
    model = as_model(case.model)
    file, nodes = serialize(model), range(len(model.main.nodes))
    with kept_on_failure(file):
        expected = run_file(file, model.feeds, replace(ON_HEAP, backends="reference"))
        steps: set[Step] = set()
        with interpreter(file) as net:
            assert {net.rewritten_by(node) for node in nodes} - {None} == set(case.passes)
            results = [net.invoke(inputs, steps) for inputs in model.feeds]
        assert_same(results, expected, case.tolerance)
        assert all(step.node in nodes for step in steps)
        assert case.steps in (None, len(steps)), steps

        assert_same(run_file(file, model.feeds, replace(ON_HEAP, threads=2)), results, tolerance=0)
        for configuration in (
            *(replace(ON_HEAP, instruction_set=name) for name in INSTRUCTION_SETS[:-1]),
            replace(ON_HEAP, overwrite_inputs=True),
            replace(ON_HEAP, keep_all_tensors=True),
        ):
            assert_same(run_file(file, model.feeds, configuration), expected, case.tolerance)
        with interpreter(file, replace(ON_HEAP, skip_rewrites=True)) as net:
            assert not any(map(net.rewritten_by, nodes))


def rewrites(variants: Iterable[str], examples: int = 10) -> Callable[..., Callable[[str], None]]:
    """Makes a test of `function(draw, variant)` for each variant, on that many seeded examples."""

    def decorate(draw_case: Callable[[Draw, str], Rewrite]) -> Callable[[str], None]:
        @pytest.mark.parametrize("variant", list(variants))
        def test(variant: str) -> None:
            for draw in draws(variant):
                check_rewrite(draw_case(draw, variant))

        def draws(variant: str) -> Iterable[Draw]:
            seed = zlib.crc32(f"{draw_case.__name__} {variant}".encode())
            return (Draw.seeded(seed + example) for example in range(scaled(examples)))

        vars(test)["models"] = lambda: ([draw_case(d, v).model for d in draws(v)] for v in variants)
        return test

    return decorate


def all_patterns() -> Iterator[list[ModelLike]]:
    """The models of each variant of each such test. The fuzzers choose seeds from these."""
    for module in pkgutil.walk_packages([str(REPOSITORY / "tests/rewrite")], "rewrite."):
        for test in vars(importlib.import_module(module.name)).values():
            yield from getattr(test, "models", tuple)()
