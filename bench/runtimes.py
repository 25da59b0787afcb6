"""Starting each runtime on a model, with the same inputs."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np
from ai_edge_litert import interpreter as litert
from numpy.typing import NDArray

import midge
from hybrid import with_float_weights

THREADS = 1, 2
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


def run_once(net: Net, inputs: Sequence[NDArray[Any]]) -> None:
    for tensor, value in zip(net.get_input_details(), inputs, strict=True):
        if value.shape != tuple(tensor["shape"]):
            net.resize_tensor_input(tensor["index"], value.shape)
    net.allocate_tensors()
    for tensor, value in zip(net.get_input_details(), inputs, strict=True):
        net.set_tensor(tensor["index"], value)
    net.invoke()


def load(interpreter_type: Callable[..., Net], model: Path, **options: object) -> Net:
    """An interpreter that has run once."""
    net = interpreter_type(str(model), **options)
    run_once(net, choose_inputs(model, net.get_input_details()))
    return net


def start_interpreter(
    interpreter_type: Callable[..., Net], model: Path, threads: int, **options: object
) -> Started:
    net = load(interpreter_type, model, num_threads=threads, **options)
    return Started(net.invoke, [net.get_tensor(y["index"]) for y in net.get_output_details()])


def litert_with_float_weights(model: str, **options: object) -> litert.Interpreter:
    """On LiteRT's reference kernels."""
    content, resolver = with_float_weights(Path(model)), litert.OpResolverType.BUILTIN_REF
    return litert.Interpreter(
        model_content=content, experimental_op_resolver_type=resolver, **options
    )


def float_twin(model: Path) -> Path:
    """The float model from which an exported one was quantised."""
    return model.with_stem(f"{model.stem.rpartition('_')[0]}_f32")


def onnx_twin(model: Path) -> tuple[Path, dict[str, NDArray[Any]]]:
    """The same network as an .onnx file, and its inputs by name, which are never quantised."""
    if not (file := model.with_suffix(".onnx")).exists():
        raise ValueError(f"there is no {file.name}")
    with np.load(float_twin(model).with_suffix(".npz")) as case:
        return file, {name: case[name] for name in case if name.startswith("input_")}


def start_openvino(model: Path, threads: int) -> Started:
    import openvino

    core = openvino.Core()
    try:
        network, file = core.read_model(model), litert.Interpreter(str(model))
        tensors = file.get_input_details()
        inputs = dict(zip((x["name"] for x in tensors), choose_inputs(model, tensors), strict=True))
        outputs = [y["name"] for y in file.get_output_details()]
    except RuntimeError:  # It cannot read the AI Edge Quantizer's files, for example.
        twin, inputs = onnx_twin(model)
        network, outputs = core.read_model(twin), [0]
    # Left alone, it would compute floats in bfloat16 where the processor has that.
    settings = {
        "INFERENCE_NUM_THREADS": threads,
        "INFERENCE_PRECISION_HINT": "f32",
        "ENABLE_CPU_PINNING": False,
    }
    request = core.compile_model(network, "CPU", settings).create_infer_request()
    results = request.infer(inputs)
    return Started(lambda: request.infer(share_outputs=True), [results[y] for y in outputs])


def start_onnx_runtime(model: Path, threads: int) -> Started:
    import onnxruntime

    twin, inputs = onnx_twin(model)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    session = onnxruntime.InferenceSession(twin, options, ["CPUExecutionProvider"])
    invoke = partial(session.run, None, inputs)
    return Started(invoke, invoke())


# Each takes a model and a number of threads. A refusal is a RuntimeError or a ValueError.
STARTERS: dict[str, Callable[[Path, int], Started]] = {
    "Midge": partial(start_interpreter, midge.Interpreter),
    "Midge's reference": partial(
        start_interpreter,
        midge.Interpreter,
        experimental_op_resolver_type=midge.OpResolverType.BUILTIN_REF,
    ),
    "Midge in float": lambda model, threads: STARTERS["Midge"](float_twin(model), threads),
    "LiteRT": partial(start_interpreter, litert.Interpreter),
    "LiteRT's reference": partial(
        start_interpreter,
        litert.Interpreter,
        experimental_op_resolver_type=litert.OpResolverType.BUILTIN_REF,
    ),
    "LiteRT with float weights": partial(start_interpreter, litert_with_float_weights),
    "OpenVINO": start_openvino,
    "ONNX Runtime": start_onnx_runtime,
}


def is_quantised(model: Path) -> bool:
    tensors = litert.Interpreter(str(model)).get_tensor_details()
    return any(tensor["quantization_parameters"]["scales"].size for tensor in tensors)
