"""Language models: text to tokens and back, around the C library in generate/."""

import importlib
from types import ModuleType


def import_extra(name: str) -> ModuleType:
    """Import a package of the `llm` extra. The rest of Midge works without them."""
    try:
        return importlib.import_module(name)
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(
            f'language models need {error.name}: run pip install "midge[llm]"', name=error.name
        ) from error
