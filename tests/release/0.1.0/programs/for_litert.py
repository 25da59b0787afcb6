"""A program for LiteRT, which `python -m midge` runs."""

from ai_edge_litert.interpreter import Interpreter

net = Interpreter("examples/digits/digits.tflite")
net.allocate_tensors()
net.invoke()
print(Interpreter.__module__.split(".")[0], net.get_tensor(net.get_output_details()[0]["index"]))
