"""The process that rig.upstream starts. It answers pickled requests until its input ends."""

import os
import pickle
import signal
from collections.abc import Iterator
from typing import Any

import ml_dtypes  # noqa: F401 (gives NumPy bfloat16)
import numpy as np
from ai_edge_litert.interpreter import Interpreter, OpResolverType

Arrays = list[Any]

MICRO_ARENA_BYTES = 1 << 22
SECONDS_BEFORE_GIVING_UP = 60


def settable(array: Any) -> Any:
    """LiteRT takes a scalar array's own memory for its string, even if that holds a pointer."""
    if array.dtype == object and array.ndim == 0:
        return np.ndarray((), f"S{len(array.item())}", array.item())
    return array


def run_litert(oracle: str, file: bytes, feeds: list[Arrays]) -> Iterator[Arrays]:
    resolver, _, manner = oracle.partition(" ")
    net = Interpreter(
        model_content=file,
        experimental_op_resolver_type=OpResolverType[resolver],
        experimental_preserve_all_tensors=manner == "unshared",
    )
    net.allocate_tensors()
    for inputs in feeds:
        for port, array in zip(net.get_input_details(), inputs, strict=True):
            if array.size or array.dtype == object:
                net.set_tensor(port["index"], settable(array))
        net.invoke()
        # An empty tensor may have no memory, which get_tensor takes for an error.
        yield [
            net.get_tensor(port["index"])
            if port["shape"].all()
            else np.empty(port["shape"], object if port["dtype"] is np.bytes_ else port["dtype"])
            for port in net.get_output_details()
        ]


def run_micro(file: bytes, feeds: list[Arrays], output_count: int) -> Iterator[Arrays]:
    from tflite_micro.python.tflite_micro import runtime  # type: ignore[import-untyped]

    net = runtime.Interpreter.from_bytes(file, arena_size=MICRO_ARENA_BYTES)
    for inputs in feeds:
        for position, array in enumerate(inputs):
            net.set_input(array, position)
        net.invoke()
        yield [np.array(net.get_output(position)) for position in range(output_count)]


def answer(oracle: str, file: bytes, feeds: list[Arrays], output_count: int) -> list[Arrays] | str:
    try:
        if oracle == "tflite-micro":
            return list(run_micro(file, feeds, output_count))
        return list(run_litert(oracle, file, feeds))
    except (RuntimeError, ValueError) as error:
        return str(error)


def main() -> None:
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # Whatever upstream prints goes to the log.
    requests = os.fdopen(0, "rb")
    while requests.peek():
        request = pickle.load(requests)
        signal.alarm(SECONDS_BEFORE_GIVING_UP)
        pickle.dump(answer(*request), answers)
        signal.alarm(0)
        answers.flush()


if __name__ == "__main__":
    main()
