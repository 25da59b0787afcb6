"""RAM, code, stack and instructions are the committed ones, which are for Debian 12's tools."""

import runpy
from types import SimpleNamespace

import pytest

from rig.c_api import REPOSITORY

mcu = SimpleNamespace(**runpy.run_path(REPOSITORY / "bench/mcu.py"))


@pytest.mark.usefixtures("corpus")
@pytest.mark.parametrize(
    ("mode", "name"), [(mode, name) for mode, names in mcu.MODELS.items() for name in names]
)
def test_no_figure_has_changed(tmp_path, mode, name):
    """One that has shrunk fails too, or it could later grow back unnoticed."""
    found, committed = mcu.measure(name, mode, tmp_path), mcu.load()[mode][name]
    changes = [
        f"{figure} has {'GROWN' if now > before else 'shrunk'} from {before:,} to {now:,}"
        for figure, before, now in zip(found._fields, committed, found, strict=True)
        if now != before
    ]
    assert not changes, f"{'; '.join(changes)}. To accept that, run make firmware-figures."


def test_the_manual_has_the_committed_figures():
    manual = mcu.MANUAL.read_text()
    assert manual == mcu.with_tables(manual, mcu.load())


def test_the_stack_that_the_manual_advises_is_enough():
    for figures in (figures for models in mcu.load().values() for figures in models.values()):
        assert figures.invoke_stack <= 1024
        assert figures.setup_stack <= 2560
