"""Uses what docs/python.md promises beyond the README."""

import pickle
from pathlib import Path

import numpy as np

import midge

PATH = "examples/digits/digits.tflite"
image = (np.arange(256) * 37 % 256 - 128).astype(np.int8).reshape(1, 16, 16, 1)

model = midge.Model(PATH, threads=2, signature=None, max_memory=1 << 24)
print("inputs:", [details["name"] for details in model.inputs])
print("outputs:", [details["name"] for details in model.outputs])
print("by position:", model(image).dtype, (model(image) * 256).tolist())
print("by name, from reals:", (model(image=image / 128) * 256).tolist())
step = model.profile(image)[0]
print("profile:", step.node, step.operator, bool(step.kernel), step.seconds >= 0)
model.reset()
print("a copy:", (pickle.loads(pickle.dumps(model))(image) * 256).tolist())

net = midge.Interpreter(
    model_content=Path(PATH).read_bytes(), num_threads=2, small_weights=True, max_memory=1 << 24
)
given, scores = net.get_input_details()[0], net.get_output_details()[0]
print("details:", given["shape"].tolist(), given["dtype"].__name__, given["quantization"])
print("nodes:", [node["op_name"] for node in net._get_ops_details()])
try:
    net.invoke()
except RuntimeError:
    print("before allocation: RuntimeError")

net.resize_tensor_input(given["index"], [2, 16, 16, 1])
net.allocate_tensors()
net.tensor(given["index"])()[:] = image
net.invoke()
print("two images:", net.get_tensor(scores["index"]).tolist())
try:
    net.set_tensor(given["index"], image)
except ValueError:
    print("a wrong shape: ValueError")
