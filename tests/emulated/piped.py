"""As much of an Interpreter as the corpus's checker uses, over run_model in another process.

MIDGE_RUNNER is the command that starts it, such as "qemu-arm build/arm/tests/run_model".
"""

import os
import shlex
from subprocess import PIPE, Popen

import numpy as np


class Interpreter:
    def __init__(self, path, experimental_delegates, num_threads):
        assert not experimental_delegates
        command = [*shlex.split(os.environ["MIDGE_RUNNER"]), path, str(num_threads)]
        self._runner = Popen(command, stdin=PIPE, stdout=PIPE, stderr=PIPE)

    def _read_words(self):
        line = self._runner.stdout.readline()
        if not line:
            message = self._runner.communicate()[1].decode()
            raise RuntimeError(f"status {self._runner.returncode}: {message}")
        return line.decode().split()

    def _read_output(self):
        dtype, size, *shape = self._read_words()
        data = self._runner.stdout.read(int(size))
        return np.frombuffer(data, dtype).reshape([int(n) for n in shape])

    def allocate_tensors(self):
        self._inputs, self._outputs = ([None] * int(count) for count in self._read_words())

    def get_input_details(self):
        return [{"index": i} for i in range(len(self._inputs))]

    def get_output_details(self):
        return [{"index": i} for i in range(len(self._outputs))]

    def set_tensor(self, index, value):
        self._inputs[index] = value.tobytes()

    def invoke(self):
        self._runner.stdin.write(b"".join([b"\n", *self._inputs]))
        self._runner.stdin.flush()
        self._outputs = [self._read_output() for _ in self._outputs]

    def get_tensor(self, index):
        return self._outputs[index]
