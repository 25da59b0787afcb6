import numpy as np

from midge import Interpreter

net = Interpreter("examples/digits/digits.tflite", num_threads=2)
net.allocate_tensors()
image = np.full((1, 16, 16, 1), 127, np.int8)
image[0, 1:15, 7:10] = -128  # A black stroke on white.
net.set_tensor(net.get_input_details()[0]["index"], image)
net.invoke()
print(net.get_tensor(net.get_output_details()[0]["index"]).argmax())
