import itertools

import pytest

import midge
from rig.toy_chat import chat_file
from rig.toy_language_model import Toy


@pytest.fixture(scope="session")
def toy():
    return Toy()


@pytest.fixture(scope="session")
def chat_path(toy, tmp_path_factory):
    path = tmp_path_factory.mktemp("language") / "toy.litertlm"
    path.write_bytes(chat_file(toy))
    return path


@pytest.fixture
def lm(chat_path):
    return midge.LanguageModel(chat_path, threads=1)


@pytest.fixture
def load(tmp_path):
    """Opens a file with these contents."""
    numbers = itertools.count()

    def load(contents, **options):
        path = tmp_path / f"model{next(numbers)}"
        path.write_bytes(contents)
        return midge.LanguageModel(path, **({"threads": 1} | options))

    return load
