"""The C extension. Types are given by Midge's names, and the file's vectors as raw bytes.

The number of a subgraph or tensor that does not exist raises ValueError.
"""

from collections.abc import Callable
from os import PathLike
from typing import Any, Self, TypeAlias, TypedDict, final, type_check_only

import numpy as np
from numpy.typing import NDArray

_Shape: TypeAlias = tuple[int, ...]
_Indices: TypeAlias = tuple[bytes, str]  # The elements and their type.
_Texts: TypeAlias = tuple[bytes | None, ...]
_Described: TypeAlias = list[tuple[int, tuple[_Texts, tuple[bytes, bytes], tuple[int, int]]]]
_Ports: TypeAlias = list[tuple[bytes, int]]  # Names and tensor numbers.
_Key: TypeAlias = bytes | None  # A signature's key, or None for the first subgraph.

VERSION: str

def load_delegate(path: str | PathLike[str], options: tuple[bytes, ...], /) -> object:
    """`options` has all the keys and then all the values."""

@final
class Model:
    """A checked file, which threads may share.

    `content` and `constant` raise RuntimeError if a mapped file has changed.
    """

    @classmethod
    def open(cls, path: str | PathLike[str], /) -> Self: ...
    @classmethod
    def from_bytes(cls, content: bytes, /) -> Self: ...
    def find_weights(self, folder: str | PathLike[str] | None, allow_outside: bool, /) -> None:
        """Look again for external weights. It must come before any other use of the model."""

    def has_weights_files(self) -> bool: ...
    def content(self) -> bytes: ...
    def subgraph_count(self) -> int: ...
    def tensor_count(self, subgraph: int, /) -> int: ...
    def ports(self, subgraph: int, /) -> tuple[bytes, bytes]:
        """The tensor numbers of the inputs and of the outputs, as int32."""

    def nodes(self, subgraph: int, /) -> list[tuple[bytes, bytes, bytes]]:
        """Each node's operator name, and the tensor numbers of its inputs and outputs, as int32."""

    def signatures(self) -> list[tuple[bytes, int, _Ports, _Ports, str | None]]:
        """Each signature's key, subgraph, inputs, outputs, and why it is unusable or None."""

    def metadata(self, signature: _Key, /) -> tuple[_Texts, _Described, _Described]:
        """The name, description, version, author and licence, then the inputs and the outputs.

        Each of those has its tensor's number, then its name, description and labels file, its means
        and standard deviations as float32, and its sample rate and channels.
        """

    def has_unknown_builtin(self) -> bool:
        """Whether an operator code is newer than Midge's schema."""

    def tensor(self, subgraph: int, index: int, /) -> tuple[bytes, str, _Shape, _Shape]:
        """The name, type, shape and shape signature."""

    def constant(self, subgraph: int, index: int, /) -> bytes | None:
        """A copy of the data, if the file has it in dense form."""

    def quantization(self, subgraph: int, index: int, /) -> tuple[bytes, bytes, int]:
        """The float32 scales, the int64 zero points and their axis."""

    def blocks(self, subgraph: int, index: int, /) -> tuple[int, int, int] | None:
        """For blockwise quantisation: the scales' tensor, the zero points' or -1, block size."""

    def sparsity(
        self, subgraph: int, index: int, /
    ) -> tuple[bytes, bytes, list[int | tuple[_Indices, _Indices]]] | None:
        """If sparse: the int32 traversal order and block map, and the dimensions.

        A dense dimension is its size, and a compressed one its segments and indices.
        """

@final
class View:
    """A tensor's memory, writable if it is an input's."""

    def __buffer__(self, flags: int, /) -> memoryview: ...

@final
class Port:
    """The quick way to an input's or output's data. Each method may decline, by False or None."""

    def write(self, value: object, /) -> bool:
        """Copy a contiguous array of exactly the input's type and shape into it."""

    def read(self) -> NDArray[Any] | None: ...
    def view(self) -> NDArray[Any] | None: ...

@final
class Interpreter:
    """The plans of one model, which share state.

    While one thread plans or runs, other threads may call only `cancel` and `shape`.
    """

    def __new__(
        cls,
        model: Model,
        backends: str | None,
        instruction_set: str | None,
        threads: int,
        max_memory: int,  # 0 for no limit.
        keep_all_tensors: bool,
        small_weights: bool,
        skip_rewrites: bool,
        delegates: tuple[object, ...],
        /,
    ) -> Self: ...
    def check_idle(self) -> None:
        """Raise RuntimeError if a view is alive, as `plan` and `invoke` do."""

    def keeps_all_tensors(self) -> bool: ...
    def cancel(self) -> None: ...
    def reset(self) -> None: ...
    def plan(
        self,
        key: _Key,
        input_shapes: tuple[_Shape, ...],
        bound_buffers: tuple[tuple[int, int], ...],
        restarts: bool,
        /,
    ) -> None:
        """Make a plan or resize it. The methods below need one.

        Each bound buffer has the tensor numbers of its input and its output, or -1.
        With `restarts`, its variable tensors and its nodes' own state are reset.
        """

    def keep(self, key: _Key, tensors: bytes, /) -> None:
        """Plan again, with the same inputs, so that runs keep these tensors: int32 numbers."""

    def has_state(self) -> bool:
        """Whether a run of any of the model's subgraphs can affect a later one."""

    def invoke(self, key: _Key, /) -> None: ...
    def bind(self, key: _Key, number: int, memory: object, /) -> None:
        """Give a bound buffer its memory, which is any contiguous Python buffer, or None."""

    def profile(self, key: _Key, report: Callable[[int, str, int], object], /) -> None:
        """Invoke, reporting the node, the kernel and the nanoseconds of each step."""

    def set_strings(self, key: _Key, position: int, strings: tuple[bytes, ...], /) -> None: ...
    def shape(self, key: _Key, index: int, /) -> _Shape | None:
        """The tensor's planned shape, or None if it is as the file declares it."""

    def lend(
        self, key: _Key, index: int, position: int, /
    ) -> tuple[str, _Shape, View | bytes | None]:
        """A tensor's type, shape and a view of its data, if it has any.

        Strings are copied instead, because they move when they are set. `position` is the tensor's
        position among the inputs, or -1.
        """

    def port(
        self, key: _Key, index: int, position: int, array_type: type, dtype: np.dtype[Any], /
    ) -> Port:
        """`position` is as for `lend`, and `array_type` is `numpy.ndarray`."""

_Marker: TypeAlias = tuple[tuple[int, ...], bytes]  # Token numbers, or else text.

@type_check_only
class LanguageModelInfo(TypedDict):
    """Members of midge_lm_info."""

    vocabulary_size: int
    context_length: int
    keeps_every_position: bool
    is_sentencepiece: bool
    tokenizer: bytes
    chat_template: bytes
    affixes: dict[str, tuple[bytes, bytes]]
    start: _Marker
    padding: _Marker
    stops: list[_Marker]
    sampling: tuple[float, int, float]  # The temperature, top_k and top_p.

@final
class Generator:
    """A language model and its generator, as in midge/generate.h. Tokens are int32 in bytes."""

    def __new__(cls, path: str | PathLike[str], /) -> Self: ...
    def describe(self) -> LanguageModelInfo: ...
    def plan(self, threads: int, instruction_set: str | None, padding_token: int, /) -> None:
        """Make the generator, once. A padding token of -1 leaves it to the library."""

    def start(
        self,
        prompt: bytes,
        temperature: float,
        top_k: int,
        top_p: float,
        seed: int,
        stop_tokens: bytes,
        ignore_stop_tokens: bool,
        /,
    ) -> int:
        """Return how many of the prompt's tokens are in the cache already."""

    def next(self) -> int:
        """This and `logits` raise InterruptedError after `cancel`."""

    def logits(self) -> bytearray: ...
    def cancel(self) -> None: ...
