"""Trains the demo's digit classifier, and writes it beside this file with labels and a picture.

README.md says how to run it, and credits the data.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import Interpreter
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from PIL import Image, ImageDraw
from sklearn.datasets import load_digits

Array = NDArray[Any]

FOLDER = Path(__file__).parent
NAMES = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]
SIDE = 16
STRIDE = 2
HELD_OUT = 360
EPOCHS = 150
BATCH = 32

# Data ---------------------------------------------------------------------------------------------


def enlarge(ink: Array, matrix: Array, shift: Array) -> Array:
    """Draws an 8 x 8 digit on a SIDE x SIDE page, through an affine map about their centres."""
    matrix = matrix * 8 / SIDE
    offset = 5 + shift - matrix @ np.full(2, SIDE / 2)
    coefficients = np.column_stack([matrix, offset]).ravel().tolist()
    image = Image.fromarray(np.pad(ink, 1).astype(np.float32))
    page = image.transform(
        (SIDE, SIDE), Image.Transform.AFFINE, coefficients, Image.Resampling.BILINEAR
    )
    return np.asarray(page)


def as_input(pages: Sequence[Array]) -> Array:
    """Stack pages as a batch of inputs, in which black ink is -1 and white paper is 1."""
    return np.asarray(1 - 2 * np.stack(pages)[..., np.newaxis].clip(0, 1))


def plain(inks: Array) -> Array:
    return as_input([enlarge(ink, np.eye(2), np.zeros(2)) for ink in inks])


def distorted(inks: Array, random: np.random.Generator) -> Array:
    """Varies size, slant, position and weight of stroke."""
    pages = []
    for ink in inks:
        matrix = np.diag(random.uniform(0.9, 1.4, 2)) + random.normal(0, 0.1, (2, 2))
        page = enlarge(ink, matrix, random.normal(0, 0.4, 2))
        pages.append((page - random.uniform(0, 0.4)) * random.uniform(1, 3))
    return as_input(pages)


# Training -----------------------------------------------------------------------------------------


class Convolution:
    """A convolution without padding. If its window covers its input, it is fully connected."""

    def __init__(self, shape: Sequence[int], relu: bool, random: np.random.Generator) -> None:
        # Output channels, height, width, input channels: the order that the file wants.
        self.weights = random.normal(0, np.sqrt(2 / np.prod(shape[1:])), shape)
        self.bias = np.zeros(shape[0])
        self.relu = relu

    def forward(self, x: Array) -> Array:
        windows = sliding_window_view(x, self.weights.shape[1:], (1, 2, 3))
        windows = windows[:, ::STRIDE, ::STRIDE, 0]
        y = np.tensordot(windows, self.weights, ([3, 4, 5], [1, 2, 3])) + self.bias
        self.input_shape, self.windows = x.shape, windows
        self.output: Array = np.maximum(y, 0) if self.relu else y
        return self.output

    def backward(self, dy: Array) -> tuple[Array, Array, Array]:
        """The gradients for the input, weights and bias, at the last forward pass."""
        if self.relu:
            dy = dy * (self.output > 0)
        dx = np.zeros(self.input_shape)
        _, height, width, _ = dy.shape
        for row, column in np.ndindex(self.weights.shape[1:3]):
            reached = dx[:, row::STRIDE, column::STRIDE][:, :height, :width]
            reached += dy @ self.weights[:, row, column]
        return dx, np.tensordot(dy, self.windows, ([0, 1, 2], [0, 1, 2])), dy.sum((0, 1, 2))


def predict(layers: Sequence[Convolution], x: Array) -> Array:
    for layer in layers:
        x = layer.forward(x)
    odds: Array = np.exp(x - x.max(-1, keepdims=True))
    odds /= odds.sum(-1, keepdims=True)
    return odds


def train(inks: Array, digits: Array, random: np.random.Generator) -> list[Convolution]:
    """Gradient descent with momentum on the cross-entropy."""
    layers = [
        Convolution((16, 4, 4, 1), True, random),  # To 7 x 7.
        Convolution((32, 3, 3, 16), True, random),  # To 3 x 3.
        Convolution((len(NAMES), 3, 3, 32), False, random),
    ]
    parameters = [array for layer in layers for array in (layer.weights, layer.bias)]
    velocities = [np.zeros_like(array) for array in parameters]
    for rate in np.linspace(0.02, 0, EPOCHS, endpoint=False):
        for batch in np.array_split(random.permutation(len(inks)), len(inks) // BATCH):
            error = predict(layers, distorted(inks[batch], random))
            error[np.arange(len(batch)), 0, 0, digits[batch]] -= 1
            error /= len(batch)
            gradients: list[Array] = []
            for layer in reversed(layers):
                error, *own = layer.backward(error)
                gradients = own + gradients
            for array, velocity, gradient in zip(parameters, velocities, gradients, strict=True):
                velocity[...] = 0.9 * velocity + gradient
                array[...] -= rate * velocity
    return layers


# The file -----------------------------------------------------------------------------------------


@dataclass
class Quantized:
    """A tensor in the file."""

    index: int
    scale: float | Array


class Writer:
    def __init__(self) -> None:
        self.graph = schema.SubGraphT(tensors=[], operators=[])
        self.model = schema.ModelT(
            version=3, operatorCodes=[], subgraphs=[self.graph], buffers=[schema.BufferT()]
        )

    def variable(
        self, name: str, shape: Sequence[int], scale: float | Array, zero_point: int
    ) -> Quantized:
        scales = np.ravel(scale).astype(np.float32)
        quantization = schema.QuantizationParametersT(
            scale=scales, zeroPoint=[zero_point] * len(scales)
        )
        self.graph.tensors.append(
            schema.TensorT(list(shape), schema.TensorType.INT8, 0, name, quantization)
        )
        return Quantized(len(self.graph.tensors) - 1, scale)

    def activation(self, name: str, samples: Array) -> Quantized:
        """Spreads the 256 steps over the range of the samples, and zero."""
        low, high = min(samples.min(), 0), max(samples.max(), 0)
        scale = (high - low) / 255
        return self.variable(name, (1, *samples.shape[1:]), scale, -128 - round(low / scale))

    def constant(self, name: str, values: Array, scales: Array, dtype: str) -> Quantized:
        """Adds a quantised constant, with a scale for each index along the first axis."""
        result = self.variable(name, values.shape, scales, 0)
        tensor = self.graph.tensors[result.index]
        tensor.type = getattr(schema.TensorType, dtype.upper())
        tensor.buffer = len(self.model.buffers)
        steps = (values.T / scales).T.round().astype(dtype)
        self.model.buffers.append(schema.BufferT(np.frombuffer(steps.tobytes(), np.uint8)))
        return result

    def node(
        self, name: str, inputs: Sequence[Quantized], output: Quantized, options: object
    ) -> None:
        code = getattr(schema.BuiltinOperator, name)
        codes = self.model.operatorCodes
        if all(known.builtinCode != code for known in codes):
            codes.append(schema.OperatorCodeT(deprecatedBuiltinCode=code, builtinCode=code))
        self.graph.operators.append(
            schema.OperatorT(
                opcodeIndex=[known.builtinCode for known in codes].index(code),
                inputs=[tensor.index for tensor in inputs],
                outputs=[output.index],
                builtinOptionsType=getattr(schema.BuiltinOptions, type(options).__name__[:-1]),
                builtinOptions=options,
            )
        )

    def finish(self, source: Quantized, result: Quantized) -> bytes:
        self.graph.inputs, self.graph.outputs = [source.index], [result.index]
        builder = flatbuffers.Builder()
        builder.Finish(self.model.Pack(builder), b"TFL3")
        return bytes(builder.Output())


def quantize(layers: Sequence[Convolution], samples: Array) -> bytes:
    """The network as an int8 .tflite file, with ranges taken from `samples`."""
    predict(layers, samples)
    writer = Writer()
    x = image = writer.variable("image", (1, SIDE, SIDE, 1), 1 / 128, 0)
    for number, layer in enumerate(layers):
        weights, output = layer.weights, layer.output
        if layer is layers[-1]:
            operator, options = "FULLY_CONNECTED", schema.FullyConnectedOptionsT()
            weights, output = weights.reshape(len(weights), -1), output.reshape(len(output), -1)
        else:
            operator = "CONV_2D"
            options = schema.Conv2DOptionsT(schema.Padding.VALID, STRIDE, STRIDE)
        if layer.relu:
            options.fusedActivationFunction = schema.ActivationFunctionType.RELU
        scales = np.abs(weights).reshape(len(weights), -1).max(1) / 127
        inputs = [
            x,
            writer.constant(f"weights{number}", weights, scales, "int8"),
            writer.constant(f"bias{number}", layer.bias, scales * x.scale, "int32"),
        ]
        x = writer.activation(f"layer{number}", output)
        writer.node(operator, inputs, x, options)
    probabilities = writer.variable("probabilities", (1, len(NAMES)), 1 / 256, -128)
    writer.node("SOFTMAX", [x], probabilities, schema.SoftmaxOptionsT(beta=1.0))
    return writer.finish(image, probabilities)


def count_right(model: bytes, images: Array, digits: Array) -> int:
    """Counts the right answers with LiteRT, so that something other than Midge checks the file."""
    interpreter = Interpreter(model_content=model)
    interpreter.allocate_tensors()
    (source,), (result,) = interpreter.get_input_details(), interpreter.get_output_details()
    right = 0
    for image, digit in zip((images * 128).round().clip(-128, 127), digits, strict=True):
        interpreter.set_tensor(source["index"], image[np.newaxis].astype(np.int8))
        interpreter.invoke()
        right += int(interpreter.get_tensor(result["index"]).argmax() == digit)
    return right


def draw_three() -> Image.Image:
    """Draws the demo's picture from scratch, without using the training data."""
    page = Image.new("L", (512, 512), "white")
    pen = ImageDraw.Draw(page)
    pen.arc((130, 40, 370, 275), 200, 100, "black", 52)
    pen.arc((115, 223, 390, 475), 260, 160, "black", 52)
    return page.reduce(4)


def main() -> None:
    random = np.random.default_rng(0)
    data = load_digits()
    inks, digits = data.images / 16, data.target
    layers = train(inks[:-HELD_OUT], digits[:-HELD_OUT], random)
    model = quantize(layers, distorted(inks[:-HELD_OUT], random))

    (FOLDER / "digits.tflite").write_bytes(model)
    (FOLDER / "labels.txt").write_text("\n".join(NAMES) + "\n")
    draw_three().save(FOLDER / "three.png")
    right = count_right(model, plain(inks[-HELD_OUT:]), digits[-HELD_OUT:])
    print(f"{len(model)} bytes; right on {right} of {HELD_OUT} digits held out from training")


if __name__ == "__main__":
    main()
