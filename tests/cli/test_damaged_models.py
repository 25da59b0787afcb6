"""The command and the package describe parts of a file that no plan has looked at."""

import contextlib
import math
import random
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from midge import Interpreter, Model
from rig import Blockwise, Graph, Node, Quantization, Sparsity, Tensor, constant, serialize
from rig import Model as File
from rig.control import Block
from rig.description import scaled
from rig.metadata import about, annotate, pack_metadata

MAX_MEMORY = 4 << 20
IMAGE = (1, 4, 4, 3)
LINES = [
    "info m.tflite",
    "info m.tflite --json --target=cortex-m4",
    "run m.tflite x.png",
    "run m.tflite x.png --json --draw=drawn.png -o saved",
    "report m.tflite --runs=1 -o page.html",
    "compare m.tflite x.png",
    "compare whole.tflite --against m.tflite --tolerance=2",
    "compile m.tflite -o compiled",
]


def segmenter():
    """It has metadata, labels, a signature and a scale for each channel."""
    x = Tensor("int8", IMAGE, Quantization(0.5, -1), shape_signature=(-1, 4, 4, 3), name="x")
    weights = constant(np.ones((2, 1, 1, 3)), "int8", Quantization([0.25, 0.5], [0, 0]))
    bias = constant([1, 2], "int32", Quantization([0.125, 0.25], [0, 0]))
    y = Tensor("int8", (1, 4, 4, 2), Quantization(1, 0), name="y")
    node = Node("CONV_2D", [x, weights, bias], [y], padding="SAME", stride_w=1, stride_h=1)
    metadata = pack_metadata([about(scaling=([1], [2]))], [about(labels="names.txt")])
    return annotate(Graph([node], signature="main"), metadata, {"names.txt": "ant\nbee\n"})


def detector():
    image, boxes, scores = Tensor("float32", IMAGE), Tensor("float32"), Tensor("float32")
    found = [Tensor("float32") for _ in range(4)]
    options = {"max_detections": 2, "max_classes_per_detection": 1, "num_classes": 4}
    options |= {"nms_score_threshold": 0.0, "nms_iou_threshold": 0.5}
    options |= {f"{axis}_scale": 1.0 for axis in "xywh"}
    anchors = constant(np.full((12, 4), 0.5), "float32")
    nodes = [
        Node("RESHAPE", [image, constant([1, 12, 4])], [boxes]),
        Node("ABS", [boxes], [scores]),
        Node("TFLite_Detection_PostProcess", [boxes, scores, anchors], found, **options),
    ]
    outputs = [about(box=([1, 0, 3, 2], 1, 0)), about(labels="names.txt"), about(threshold=0.5)]
    return annotate(nodes, pack_metadata([], outputs), {"names.txt": "a\nb\nc\nd\n"})


def library():
    """It has callees, a variable, and a signature whose constants the first never reads."""
    main, image = Block(), Tensor("float32", IMAGE, name="image")
    is_small = main.less(main.apply("SUM", image, constant([0, 1, 2, 3])), constant(9, "float32"))
    (result,) = main.branch(is_small, lambda b, x: [b.add(x, x)], lambda _, x: [x], image)
    main.assign("last", result)
    sparsity = Sparsity(["DENSE", "SPARSE_CSR", "DENSE"], {1: 2}, index_dtype="uint8")
    constants = [
        Tensor("float32", (4, 4), data=np.eye(4, dtype=np.float32), sparsity=sparsity),
        constant([[1] * 32], "int4", Blockwise(constant([[0.5]], "float16"), 32)),
        constant([b"one", b"", b"three"], "string"),
    ]
    for name, tensor in zip("abc", constants, strict=True):
        tensor.name = name
    result.name = "result"
    other = Graph([], [], constants, signature="constants")
    return serialize(File(main.graph([image], [result], signature="main"), other))


@pytest.fixture(scope="module", params=[segmenter, detector, library])
def whole(request):
    return request.param()


def damage(content, count):
    """Most of what a FlatBuffer's verifier lets through is a wrong index, extent or count."""
    draw = random.Random(0)
    words = np.frombuffer(content, np.int32, len(content) // 4)
    small = np.flatnonzero((words >= -1) & (words < 20)).tolist()
    for _ in range(math.ceil(count / 10)):
        yield content[: draw.randrange(1, len(content))]
        at = draw.randrange(len(content))
        yield content[:at] + draw.randbytes(1) + content[at + 1 :]
        for _ in range(8):
            damaged = words.copy()
            for at in draw.sample(small, draw.choice([1, 1, 2])):
                damaged[at] = draw.choice([*range(-2, 9), 1000, 1 << 24, 2**31 - 1, -(2**31)])
            yield damaged.tobytes() + content[damaged.nbytes :]


def test_the_command_gives_a_result_or_an_error(midge, whole):
    Image.new("RGB", (4, 4), (0, 128, 255)).save("x.png")
    Path("whole.tflite").write_bytes(whole)
    midge.text("run", "whole.tflite", "x.png")
    statuses = set()
    for number, content in enumerate(damage(whole, scaled(40))):
        Path("m.tflite").write_bytes(content)
        line = LINES[number % len(LINES)]
        result = midge.start(*line.split(), f"--max-memory={MAX_MEMORY}")
        complaints = result.stderr.splitlines()
        assert all(text.startswith("midge: ") for text in complaints), (number, line, complaints)
        assert result.returncode in ({0, 1, 2, 3} if complaints else {0, 3}), (number, line)
        statuses.add(result.returncode)
    assert {0, 1} <= statuses


def zeros(details):
    return np.broadcast_to(np.zeros((), details["dtype"]), details["shape"])


def use_interpreter(content, attempt):
    net = Interpreter(model_content=content, max_memory=MAX_MEMORY)

    def read_everything():
        attempt(net._get_ops_details)
        for subgraph in range(net.num_subgraphs()):
            for details in attempt(net.get_tensor_details, subgraph) or []:
                attempt(net.get_tensor, details["index"], subgraph)

    def run_signature(key):
        runner = net.get_signature_runner(key)
        runner.get_output_details()
        runner(**{name: zeros(details) for name, details in runner.get_input_details().items()})

    read_everything()
    for key in net.get_signature_list():
        attempt(run_signature, key)
    net.allocate_tensors()
    for details in net.get_input_details():
        net.set_tensor(details["index"], zeros(details))
    net.invoke()
    read_everything()


def use_model(content):
    model = Model(content, max_memory=MAX_MEMORY)
    model(*map(zeros, model.inputs))
    return model.profile(*map(zeros, model.inputs))


def test_the_package_gives_a_result_or_an_error(whole):
    def attempt(function, *arguments):
        with contextlib.suppress(ValueError, RuntimeError, MemoryError):
            return function(*arguments)

    use_interpreter(whole, attempt)
    have_run = set()
    for content in damage(whole, scaled(300)):
        attempt(use_interpreter, content, attempt)
        have_run.add(bool(attempt(use_model, content)))
    assert have_run == {False, True}
