"""A model as a function of arrays."""

import os
import weakref
from collections import Counter
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from midge._arrays import Array
from midge._conversion import Converter
from midge._details import TensorDetails, describe
from midge._loading import choose_threads, load_model, make_plans
from midge._metadata import Metadata, read_labels, read_metadata
from midge._signatures import by_name, find_signature, read_signatures
from midge._subgraph import Subgraph
from midge._workers import Worker, Workers


class Timing(NamedTuple):
    node: int
    operator: str
    kernel: str
    seconds: float


class Model:
    """A .tflite model to call with arrays: `scores = Model("model.tflite")(image)`.

    Calls from several threads run in parallel, on one copy of the weights. They take turns if the
    model has state or a `max_memory`. A copy, whether pickled or in the child of a fork, starts
    with fresh state and its own threads. A pickle holds the file's bytes, and the folder of any
    external weights.

    Args:
        source: The file's path or its bytes. If a file of over 1 MiB is overwritten, calls raise.
        threads: The threads that work on a call, the caller's included.
        signature: The key of the signature to run. By default, the first subgraph runs.
        max_memory: A limit in bytes on tensors, state, the plan and packed weights.
        weights_folder: Where the files of external weights are. By default, the model's folder.
        allow_outside_weights: Lets a model that you trust name such files outside that folder.

    Raises:
        ValueError: An argument is wrong, or the model is missing or damaged.
        RuntimeError: The model needs an operator that Midge lacks.
        MemoryError: It needs more than `max_memory`.
    """

    def __init__(
        self,
        source: str | os.PathLike[str] | bytes | bytearray | memoryview,
        *,
        threads: int = 1,
        signature: str | None = None,
        max_memory: int | None = None,
        weights_folder: str | os.PathLike[str] | None = None,
        allow_outside_weights: bool = False,
    ) -> None:
        self._file = load_model(source, weights_folder, allow_outside_weights)
        # What a pickle needs to find external weights: their folder, and allow_outside_weights.
        self._weights: tuple[str, bool] | tuple[()] = ()
        if self._file.has_weights_files():
            if weights_folder is None and isinstance(source, str | os.PathLike):
                weights_folder = Path(source).parent
            self._weights = str(Path(weights_folder or "").absolute()), allow_outside_weights
        self._threads = choose_threads("threads", threads)
        self._max_memory = max_memory
        self._key = signature
        self._signature = (
            None
            if signature is None
            else find_signature(read_signatures(self._file), "signature", signature)
        )
        self._number = self._signature.subgraph if self._signature else 0
        first = Worker()
        self._plan(first).allocate()
        # A second worker would have its own state and its own `max_memory`, so use only one.
        takes_turns = max_memory is not None or (first.plans and first.plans.has_state())
        self._workers = Workers(first, 1 if takes_turns else (os.cpu_count() or 1) // self._threads)
        self._inputs = [(d["name"], d["index"], self._converter(d)) for d in self.inputs]
        self._input_indices = [index for _, index, _ in self._inputs]
        self._outputs = [(d["index"], self._converter(d).from_tensor) for d in self.outputs]
        _models.add(self)

    def _converter(self, details: TensorDetails) -> Converter:
        _, type_name, _, _ = self._file.tensor(self._number, details["index"])
        return Converter(details, type_name)

    def _plan(self, worker: Worker) -> Subgraph:
        if worker.subgraph is None:
            worker.plans = make_plans(self._file, self._threads, max_memory=self._max_memory)
            found = self._signature
            entry = (found.key, (index for _, index in found.inputs)) if found else None
            worker.subgraph = Subgraph(self._file, worker.plans, self._number, entry)
        return worker.subgraph

    # Describing -----------------------------------------------------------------------------------

    @property
    def inputs(self) -> list[TensorDetails]:
        """The details of each input as the file has them, in the order of a call's arguments."""
        return self._describe(0)

    @property
    def outputs(self) -> list[TensorDetails]:
        """The details of each output as the file has them, in the order of a call's results."""
        return self._describe(1)

    @cached_property
    def metadata(self) -> Metadata:
        """What the author says of the model, its inputs and its outputs, and the packed files.

        Raises:
            ValueError: The metadata or the archive of files is damaged.
        """
        outputs = [index for index, _ in self._outputs]
        key = self._signature.key if self._signature else None
        return read_metadata(self._file, key, self._input_indices, outputs)

    @cached_property
    def labels(self) -> list[str]:
        """The names of the classes, from the model's own files. Empty if it has none.

        Raises:
            ValueError: The file with the names is missing or damaged.
        """
        return read_labels(self.metadata)

    def _describe(self, side: int) -> list[TensorDetails]:
        if self._signature is None:
            indices = np.frombuffer(self._file.ports(0)[side], np.int32).tolist()
            return [describe(self._file, 0, index, None) for index in indices]
        ports = by_name((self._signature.inputs, self._signature.outputs)[side])
        return [
            {**describe(self._file, self._number, index, None), "name": name}
            for name, index in ports.items()
        ]

    # Running --------------------------------------------------------------------------------------

    def __call__(self, /, *inputs: ArrayLike, **named: ArrayLike) -> Array | tuple[Array, ...]:
        """Return the output, or a tuple of several. Quantised ones become float32.

        A quantised input takes real values, or an array of its own type, which is used unchanged.
        Shapes may vary along the axes that are -1 in "shape_signature".

        Raises:
            ValueError: The inputs have other names, types, shapes or ranges than the model takes.
            RuntimeError: An operator has refused its data, or the file has changed.
            MemoryError: These inputs need more than `max_memory`.
        """
        worker = self._workers.choose()
        with worker.lock:
            subgraph = self._feed(worker, inputs, named)
            subgraph.invoke()
            results = [convert(subgraph.read(index)) for index, convert in self._outputs]
        return results[0] if len(results) == 1 else tuple(results)

    def profile(self, /, *inputs: ArrayLike, **named: ArrayLike) -> list[Timing]:
        """Run once, and return the `node`, `operator`, `kernel` and `seconds` of each step."""
        nanoseconds: Counter[tuple[int, str]] = Counter()
        worker = self._workers.choose()
        with worker.lock:
            self._feed(worker, inputs, named).profile(
                lambda node, kernel, ticks: nanoseconds.update({(node, kernel): ticks})
            )
        names = {
            index: name.decode(errors="replace")
            for index, (name, _, _) in enumerate(self._file.nodes(self._number))
        }
        return [
            Timing(node, names.get(node, ""), kernel, ticks / 1e9)
            for (node, kernel), ticks in nanoseconds.items()
        ]

    def reset(self) -> None:
        """Clear all state left by earlier calls, such as that of a streaming model."""
        worker = self._workers.all[0]  # A model with state has only one worker.
        with worker.lock:
            if worker.subgraph and worker.plans:
                worker.plans.reset()

    def _feed(
        self, worker: Worker, inputs: tuple[ArrayLike, ...], named: dict[str, ArrayLike]
    ) -> Subgraph:
        subgraph = self._plan(worker)
        indices = self._input_indices
        is_by_position = not named and len(inputs) == len(indices)
        if is_by_position and subgraph.write_unchanged(zip(indices, inputs)):  # noqa: B905
            return subgraph

        names = [name for name, _, _ in self._inputs]
        rest = names[len(inputs) :]
        if len(inputs) > len(names) or sorted(named) != sorted(rest):
            raise ValueError(
                f"the model takes {names}, "
                f"but got {len(inputs)} by position and {list(named)} by name"
            )
        values = (*inputs, *(named[name] for name in rest))
        tensors = {
            index: converter.to_tensor(value)
            for (_, index, converter), value in zip(self._inputs, values, strict=True)
        }
        # Keep the state across a resize, since a stream's last chunk may be shorter.
        subgraph.feed(tensors, keeps_state=True)
        return subgraph

    # Copies ---------------------------------------------------------------------------------------

    def __getstate__(self) -> tuple[Any, ...]:
        return self._file.content(), self._threads, self._key, self._max_memory, *self._weights

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        source, threads, signature, max_memory, *weights = state
        folder, allow_outside = weights or (None, False)
        Model.__init__(
            self,
            source,
            threads=threads,
            signature=signature,
            max_memory=max_memory,
            weights_folder=folder,
            allow_outside_weights=allow_outside,
        )


_models: weakref.WeakSet[Model] = weakref.WeakSet()


def _after_fork() -> None:
    for model in _models:
        model._workers.leave_parent()


os.register_at_fork(after_in_child=_after_fork)
