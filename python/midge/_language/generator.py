"""The native generator, which the replies of one model take turns to use."""

import operator
import threading
from array import array
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from midge import _native

STOPPED, CONTEXT_FULL = -1, -2  # What `next` gives in place of a token.


@dataclass(frozen=True)
class Sampling:
    temperature: float = 0.0
    top_k: int = 0
    top_p: float = 1.0
    seed: int = 0
    stop_tokens: Sequence[int] = ()
    ignore_stop_tokens: bool = False


def _pack(tokens: Iterable[int]) -> bytes:
    try:
        return array("i", map(operator.index, tokens)).tobytes()
    except OverflowError:
        raise ValueError("a token's number is too large to be in any vocabulary") from None


class SharedGenerator:
    """Hold `lock` while using it."""

    def __init__(self, native: _native.Generator) -> None:
        self.native = native
        self.lock = threading.Lock()
        self.owner: object = None  # Stands for the reply that the native generator is writing.

    def start(self, owner: object, prompt: Iterable[int], sampling: Sampling) -> int:
        """Return how many of the prompt's tokens are in the cache already."""
        previous, self.owner = self.owner, None
        try:
            cached = self.native.start(
                _pack(prompt),
                sampling.temperature,
                sampling.top_k,
                sampling.top_p,
                sampling.seed % 2**64,
                _pack(sampling.stop_tokens),
                sampling.ignore_stop_tokens,
            )
        except (TypeError, ValueError):
            self.owner = previous  # Nothing has changed.
            raise
        self.owner = owner
        return cached
