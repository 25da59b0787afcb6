"""TensorFlow Lite's delegate plug-ins."""

import os
from collections.abc import Mapping
from typing import Any

from midge import _native


class Delegate:
    """A loaded plug-in, as `load_delegate` returns it. Its interpreters keep it loaded."""

    def __init__(
        self, library: str | os.PathLike[str], options: Mapping[Any, object] | None = None
    ) -> None:
        options = options or {}
        words = tuple(str(word).encode() for word in (*options, *options.values()))
        self._handle = _native.load_delegate(library, words)


def load_delegate(
    library: str | os.PathLike[str], options: Mapping[Any, object] | None = None
) -> Delegate:
    """Load a plug-in for `experimental_delegates`. It gets its options' keys and values as text.

    Raises:
        OSError: The library cannot be opened, or is not a plug-in.
        ValueError: The plug-in created no delegate, for example because its device is absent.
    """
    return Delegate(library, options)
