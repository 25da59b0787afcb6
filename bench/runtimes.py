"""Starting each runtime on a model, with the same inputs."""

from collections.abc import Callable, Sequence
from functools import partial
from math import prod
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np
from ai_edge_litert import interpreter as litert
from numpy.typing import NDArray

import midge

Net = TypeVar("Net", midge.Interpreter, litert.Interpreter)
INTERPRETERS = {"Midge": midge.Interpreter, "LiteRT": litert.Interpreter}


class Started(NamedTuple):
    """A runtime that has run a model once."""

    invoke: Callable[[], object]
    outputs: list[NDArray[Any]]


def choose_inputs(model: Path, details: Sequence[Any]) -> list[NDArray[Any]]:
    """The inputs of the case that is recorded beside the model, or else seeded noise."""
    if (recorded := model.with_suffix(".npz")).exists():
        with np.load(recorded) as case:
            return [case[f"input_0_{position}"] for position in range(len(details))]

    random = np.random.default_rng(0)
    inputs = []
    for tensor in details:
        # Wider integers may be indices, for which only 0 is sure to be valid.
        limit = 256 if tensor["dtype"] in (np.int8, np.uint8) else 1
        noise = random.uniform(0, limit, tensor["shape"])
        inputs.append((noise.astype(int) if limit > 1 else noise).astype(tensor["dtype"]))
    return inputs


def load(interpreter_type: Callable[..., Net], model: Path, **options: object) -> Net:
    """An interpreter that has run once."""
    net = interpreter_type(str(model), **options)
    inputs = choose_inputs(model, net.get_input_details())
    for tensor, value in zip(net.get_input_details(), inputs, strict=True):
        if value.shape != tuple(tensor["shape"]):
            net.resize_tensor_input(tensor["index"], value.shape)
    net.allocate_tensors()
    for tensor, value in zip(net.get_input_details(), inputs, strict=True):
        net.set_tensor(tensor["index"], value)
    net.invoke()
    return net


def start_interpreter(
    interpreter_type: Callable[..., Net], model: Path, threads: int, **options: object
) -> Started:
    net = load(interpreter_type, model, num_threads=threads, **options)
    return Started(net.invoke, [net.get_tensor(y["index"]) for y in net.get_output_details()])


def start_openvino(model: Path, threads: int) -> Started:
    import openvino

    # Left alone, it would compute floats in bfloat16 where the processor has that.
    settings = {
        "INFERENCE_NUM_THREADS": threads,
        "INFERENCE_PRECISION_HINT": "f32",
        "ENABLE_CPU_PINNING": False,
    }
    request = openvino.Core().compile_model(str(model), "CPU", settings).create_infer_request()
    details = litert.Interpreter(str(model)).get_input_details()
    for position, value in enumerate(choose_inputs(model, details)):
        request.set_input_tensor(position, openvino.Tensor(value))
    outputs = list(request.infer().values())
    return Started(lambda: request.infer(share_outputs=True), outputs)


# Each takes a model and a number of threads. A refusal is a RuntimeError or a ValueError.
STARTERS: dict[str, Callable[[Path, int], Started]] = {
    "Midge": partial(start_interpreter, midge.Interpreter),
    "LiteRT": partial(start_interpreter, litert.Interpreter),
    "LiteRT's reference": partial(
        start_interpreter,
        litert.Interpreter,
        experimental_op_resolver_type=litert.OpResolverType.BUILTIN_REF,
    ),
    "OpenVINO": start_openvino,
}


def is_quantised(model: Path) -> bool:
    tensors = litert.Interpreter(str(model)).get_tensor_details()
    return any(tensor["quantization_parameters"]["scales"].size for tensor in tensors)


def count_products(model: Path) -> dict[str, int]:
    """The multiply-adds of a direct computation of the layers, by the kind of their weights."""
    net = load(litert.Interpreter, model)
    tensors = {tensor["index"]: tensor for tensor in net.get_tensor_details()}
    counts = {"float": 0, "integer": 0}
    for node in net._get_ops_details():
        if node["op_name"] in ("CONV_2D", "DEPTHWISE_CONV_2D", "FULLY_CONNECTED", "BATCH_MATMUL"):
            x, weights, y = (tensors[i] for i in (*node["inputs"][:2], node["outputs"][0]))
            terms = prod(weights["shape"].tolist()) // int(y["shape"][-1])
            terms = int(x["shape"][-1]) if node["op_name"] == "BATCH_MATMUL" else terms
            kind = "float" if weights["dtype"] == np.float32 else "integer"
            counts[kind] += terms * prod(y["shape"].tolist())
    return counts
