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
        """The first that is free, so that only calls which overlap make further plans.

        Two threads may choose the same one. The second then waits for its lock.
        """
        for worker in self.all:
            if not worker.lock.locked():
                return worker
        return self.all[next(self._turns) % len(self.all)]

    def leave_parent(self) -> None:
        """In the child of a fork: each plans again, with the weights that the parent has packed."""
        for position, worker in enumerate(self.all):
            worker.subgraph = None
            if worker.lock.locked():
                _interrupted.append(worker)
                self.all[position] = Worker()


# A fork has stopped a thread in the middle of each of these plans, so it is not safe to free them.
_interrupted: list[Worker] = []
