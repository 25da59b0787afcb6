"""The sweep of single operators leaves none out, and reports no time for a wrong answer."""

import importlib
import re
from pathlib import Path

import pytest

REPOSITORY = Path(__file__).parents[2]
FORM = "^NEG float32"


@pytest.fixture
def bench(monkeypatch):
    monkeypatch.syspath_prepend(REPOSITORY / "bench")
    return importlib.import_module


def test_every_operator_has_a_form_or_a_reason(bench):
    manual = (REPOSITORY / "docs/operators.md").read_text().partition("## Builtin operators")[2]
    operators = set(re.findall(r"^\| ([\w.]+) \| `", manual, re.MULTILINE))
    timed = {word for form in bench("forms").all_forms() for word in form.name.split()}
    assert "ADD" in operators
    assert operators - timed == set(bench("forms").untimed())


def test_it_times_the_forms_that_match(bench, capsys):
    assert bench("sweep").main([FORM]) == 0
    output = capsys.readouterr().out
    assert "| NEG float32 " in output
    assert "1 forms: geometric mean" in output


def test_a_wrong_answer_fails_and_has_no_time(bench, capsys, monkeypatch):
    sweep = bench("sweep")
    right = sweep.outputs_of

    def outputs_of(net):
        return [y + isinstance(net, sweep.midge.Interpreter) for y in right(net)]

    monkeypatch.setattr(sweep, "outputs_of", outputs_of)
    assert sweep.main([FORM]) == 1
    output = capsys.readouterr().out
    assert "Midge is wrong" in output
    assert "geometric mean" not in output
