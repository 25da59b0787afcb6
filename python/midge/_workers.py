"""The plans that let several threads call one Model at once."""

import itertools
import threading

from midge import _native
from midge._subgraph import Subgraph


class Worker:
    """A plan with its own tensors and threads, for whichever call holds the lock."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.plans: _native.Interpreter | None = None
        self.subgraph: Subgraph | None = None  # None until a call needs it.


class Workers:
    def __init__(self, first: Worker, count: int) -> None:
        self.all = [first, *(Worker() for _ in range(count - 1))]
        self._turns = itertools.count()

    def choose(self) -> Worker:
        """Return the first free worker, so that more plans are made only when calls overlap.

        Two threads may choose the same one. The second then waits for its lock.
        """
        for worker in self.all:
            if not worker.lock.locked():
                return worker
        return self.all[next(self._turns) % len(self.all)]

    def leave_parent(self) -> None:
        """In the child of a fork, make each worker plan again. Packed weights are reused."""
        for position, worker in enumerate(self.all):
            worker.subgraph = None
            if worker.lock.locked():
                _interrupted.append(worker)
                self.all[position] = Worker()


# Workers that a thread was using at the time of a fork. They are kept, as freeing them is unsafe.
_interrupted: list[Worker] = []
