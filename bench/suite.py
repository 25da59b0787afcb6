"""The benchmark's models, their inputs, and the runtimes that run them."""

import os
import sys
from collections.abc import Callable, Sequence
from math import prod
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from ai_edge_litert import interpreter as litert
from numpy.typing import NDArray

import generated
import midge

SUITE = {
    "Quantised": [
        "mobilenet_v2_224_int8",
        "mobilenet_v2_224_uint8",
        "ssd_mobilenet_v1_coco_uint8",
        "movenet_lightning_int8",
        "yolox_nano_int8",
        "mlperf_ic_resnet_int8",
        "mlperf_kws_int8",
        "mlperf_vww_int8",
        "resnet_50_int8",
        "mobilenet_v3_small_int8",
    ],
    "Float": [
        "mobilenet_v1_025_224_f32",
        "deeplabv3_257_f32",
        "mp_face_landmark_f16",
        "mp_palm_detection_lite_f16",
        "mp_selfie_segmentation_f16",
        "mlperf_ic_resnet_f32",
        "basic_pitch",
        "litert_conformer",
        "resnet_50_f32",
        "mobilenet_v2_f32",
        "bert_f32",
    ],
    "Hybrid": ["yolox_nano_hybrid", "style_transfer_hybrid", "dtln_2_hybrid", "bert_hybrid"],
}
REPOSITORY = Path(__file__).resolve().parents[1]
CORPUS_MODELS = (
    Path(os.environ.get("MIDGE_SHARED") or REPOSITORY.parent / "shared") / "corpus/models"
)
GENERATED_MODELS = REPOSITORY / "build/bench/models"

Net = TypeVar("Net", midge.Interpreter, litert.Interpreter)
Invoke = Callable[[], object]
INTERPRETERS = {"Midge": midge.Interpreter, "LiteRT": litert.Interpreter}


class CannotRunError(Exception):
    """A runtime has refused a model."""


def find_model(name: str) -> Path:
    if name in generated.MODELS:
        path = GENERATED_MODELS / f"{name}.tflite"
        if not path.exists() or path.stat().st_mtime < Path(generated.__file__).stat().st_mtime:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.with_suffix(".part").write_bytes(generated.generate(name))
            path.with_suffix(".part").replace(path)
        return path
    for path in Path(name), CORPUS_MODELS / f"{name}.tflite":
        if path.is_file():
            return path
    sys.exit(f"{name} is neither a file nor a model in {CORPUS_MODELS}, which MIDGE_SHARED sets")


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


def start_openvino(model: Path, threads: int) -> Invoke:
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
    request.infer()
    return lambda: request.infer(share_outputs=True)


def start(runtime: str, model: Path, threads: int) -> Invoke:
    try:
        if runtime == "OpenVINO":
            return start_openvino(model, threads)
        invoke: Invoke = load(INTERPRETERS[runtime], model, num_threads=threads).invoke
    except (RuntimeError, ValueError) as error:
        raise CannotRunError(f"{runtime} cannot run it: {' '.join(str(error).split())}") from error
    return invoke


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
