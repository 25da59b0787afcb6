"""Where the tests find the build and the corpus.

MIDGE_BUILD names the build folder, and MIDGE_SHARED the folder that holds `corpus/`.
"""

import os
import sys
from pathlib import Path

import pytest

REPOSITORY = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("MIDGE_BUILD") or REPOSITORY / "build").resolve()
SHARED = Path(os.environ.get("MIDGE_SHARED") or REPOSITORY.parent / "shared").resolve()

# Each has a make target, which names the folder.
collect_ignore = [
    "builds",
    "clients",
    "converters",
    "firmware",
    "language_exports",
    "packages",
    "wasm",
]

# Ahead of any installed copy.
sys.path.insert(0, str(BUILD / "python"))


@pytest.fixture(scope="session")
def build_dir():
    return BUILD


@pytest.fixture(scope="session")
def corpus():
    folder = SHARED / "corpus"
    if not folder.is_dir():
        give_up = pytest.fail if os.environ.get("CI") else pytest.skip
        give_up(f"there is no corpus at {folder}: set MIDGE_SHARED to the folder that holds it")
    return folder
