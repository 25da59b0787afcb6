import pytest

from rig import Draw


@pytest.fixture
def draw():
    """For tests of one fixed case. Descriptions get theirs from Hypothesis."""
    return Draw.seeded()
