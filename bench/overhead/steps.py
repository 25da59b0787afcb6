"""Usage: steps.py MODEL SIGNATURE_INDEX CACHE_SETS <INPUTS. Does in Python what steps.c does."""

import os
import sys
from collections.abc import Callable

import numpy as np

import midge

STEPS = 6

path, index, set_count = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
compiled = midge.CompiledModel.from_file(path)
signature = compiled.get_signature_by_index(index)
inputs = compiled.get_input_tensor_details(signature["key"])
outputs = compiled.get_output_tensor_details(signature["key"])
caches = [name for name in inputs if name in outputs]
values = {
    name: np.zeros(d["shape"], d["dtype"]) for name, d in inputs.items() if name not in caches
}
for array in values.values():
    array.flat[:] = np.frombuffer(sys.stdin.buffer.read(array.nbytes), array.dtype)


def count(step: Callable[[int], None]) -> None:
    for _ in range(2):
        for number in range(STEPS):
            step(number % set_count)
        os.getppid()


def count_interpreter() -> None:
    net = midge.Interpreter(path)
    net.allocate_tensors()
    feeds = [(inputs[name]["index"], array) for name, array in values.items()]
    results = [details["index"] for details in outputs.values()]

    def step(_: int) -> None:
        for tensor, array in feeds:
            net.set_tensor(tensor, array)
        net.invoke()
        for tensor in results:
            net.get_tensor(tensor)

    count(step)


def count_signature_runner() -> None:
    runner = midge.Interpreter(path).get_signature_runner(signature["key"])
    sets = [
        {name: np.zeros(inputs[name]["shape"], inputs[name]["dtype"]) for name in caches}
        for _ in range(set_count)
    ]
    runner.bind(sets[0], sets[-1])

    def step(number: int) -> None:
        if set_count > 1:
            runner.bind(sets[number], sets[number - 1])
        runner(**values)

    count(step)


def count_compiled_model() -> None:
    sets = [
        dict(zip(inputs, compiled.create_input_buffers(index), strict=True))
        for _ in range(set_count)
    ]
    made = dict(zip(outputs, compiled.create_output_buffers(index), strict=True))
    calls = [
        (
            [(sets[number][name], array) for name, array in values.items()],
            list(sets[number].values()),
            [sets[number - 1].get(name, buffer) for name, buffer in made.items()],
        )
        for number in range(set_count)
    ]
    results = [
        (made[name], int(np.prod(details["shape"])), np.dtype(details["dtype"]).type)
        for name, details in outputs.items()
        if name not in caches
    ]

    def step(number: int) -> None:
        feeds, input_buffers, output_buffers = calls[number]
        for buffer, array in feeds:
            buffer.write(array)
        compiled.run_by_index(index, input_buffers, output_buffers)
        for buffer, size, dtype in results:
            buffer.read(size, dtype)

    count(step)


(count_signature_runner if caches else count_interpreter)()
count_compiled_model()
