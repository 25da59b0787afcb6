"""Well-known architectures with seeded random weights, for what the corpus has no file of."""

from collections.abc import Callable, Sequence
from math import prod

import numpy as np

from rig import Node, Quantization, Tensor, constant, serialize

# Weights keep the variance of activations near 1, so one scale serves them all.
SIGNED = Quantization(1 / 24, 0)
RECTIFIED = Quantization(1 / 48, -128)
FRACTION = Quantization(1 / 256, -128)


class Builder:
    """The scheme is "f32" or "int8"."""

    def __init__(self, scheme: str) -> None:
        self.scheme = scheme
        self.random = np.random.default_rng(0)
        self.nodes: list[Node] = []

    def tensor(self, shape: Sequence[int], quantization: Quantization = SIGNED) -> Tensor:
        if self.scheme == "int8":
            return Tensor("int8", tuple(shape), quantization)
        return Tensor("float32", tuple(shape))

    def add(self, operator: str, inputs: list[Tensor], output: Tensor, **options: object) -> Tensor:
        self.nodes.append(Node(operator, inputs, [output], **options))
        return output

    def reals(self, shape: Sequence[int], spread: float = 0.1) -> Tensor:
        return constant(self.random.normal(0, spread, shape), "float32")

    def weights(self, x: Tensor, shape: Sequence[int], axis: int) -> list[Tensor]:
        """And a bias."""
        channels = shape[axis]
        spread = (prod(shape) / channels) ** -0.5
        if self.scheme == "f32":
            return [self.reals(shape, spread=spread), self.reals([channels])]
        scales = self.random.uniform(0.8, 1.2, channels) * spread / 36
        steps = np.clip(self.random.normal(0, 36, shape).round(), -127, 127)
        weights = constant(steps, "int8", Quantization(scales, 0, axis))
        bias_scales = x.scale * weights.scale
        bias = self.random.normal(0, 0.1, channels) / bias_scales
        return [weights, constant(bias, "int32", Quantization(bias_scales))]

    def convolve(
        self, x: Tensor, channels: int | None, taps: int = 1, stride: int = 1, then: str = "NONE"
    ) -> Tensor:
        """Depthwise if `channels` is None."""
        batch, height, width, inputs = shape_of(x)
        fused = "NONE" if then == "HARD_SWISH" else then
        shape = (batch, -(-height // stride), -(-width // stride), channels or inputs)
        y = self.tensor(shape, SIGNED if fused == "NONE" else RECTIFIED)
        options = {"padding": "SAME", "stride_h": stride, "stride_w": stride}
        options["fused_activation_function"] = fused
        if channels:
            weights = self.weights(x, (channels, taps, taps, inputs), 0)
            self.add("CONV_2D", [x, *weights], y, **options)
        else:
            weights = self.weights(x, (1, taps, taps, inputs), 3)
            self.add("DEPTHWISE_CONV_2D", [x, *weights], y, depth_multiplier=1, **options)
        return y if fused == then else self.add(then, [y], self.tensor(shape))

    def dense(self, x: Tensor, outputs: int) -> Tensor:
        *rows, inputs = shape_of(x)
        operands = [x, *self.weights(x, (outputs, inputs), 0)]
        return self.add(
            "FULLY_CONNECTED", operands, self.tensor([*rows, outputs]), keep_num_dims=True
        )

    def pair(self, operator: str, a: Tensor, b: Tensor) -> Tensor:
        shape = np.broadcast_shapes(shape_of(a), shape_of(b))
        scale = self.random.uniform(1.1, 1.5) / 24  # As in real models, sums meet few ties.
        return self.add(operator, [a, b], self.tensor(shape, Quantization(scale)))

    def mean(self, x: Tensor, axes: list[int]) -> Tensor:
        shape = [1 if axis in axes else extent for axis, extent in enumerate(shape_of(x))]
        return self.add("MEAN", [x, constant(axes)], self.tensor(shape), keep_dims=True)

    def softmax(self, x: Tensor) -> Tensor:
        return self.add("SOFTMAX", [x], self.tensor(shape_of(x), FRACTION), beta=1.0)

    def classify(self, x: Tensor) -> None:
        batch, _, _, channels = shape_of(x)
        flat = self.add("RESHAPE", [x, constant([-1, channels])], x.like((batch, channels)))
        self.softmax(self.dense(flat, 1000))


def shape_of(x: Tensor) -> tuple[int, ...]:
    assert x.shape is not None
    return tuple(x.shape)


def bottleneck(
    net: Builder, x: Tensor, wide: int, outputs: int, taps: int, stride: int, then: str, gate: int
) -> Tensor:
    """MobileNet's block. `gate` is the width of its squeeze and excitation, or 0."""
    y = x if wide == shape_of(x)[3] else net.convolve(x, wide, then=then)
    y = net.convolve(y, None, taps, stride, then)
    if gate:
        squeezed = net.convolve(net.mean(y, [1, 2]), gate, then="RELU")
        excited = net.convolve(squeezed, wide, then="RELU6")
        y = net.pair("MUL", y, excited)
    y = net.convolve(y, outputs)
    return net.pair("ADD", x, y) if y.shape == x.shape else y


def mobilenet_v2(net: Builder) -> None:
    x = net.convolve(net.tensor((1, 224, 224, 3)), 32, 3, 2, "RELU6")
    stages = (16, 1, 1), (24, 2, 2), (32, 3, 2), (64, 4, 2), (96, 3, 1), (160, 3, 2), (320, 1, 1)
    for outputs, blocks, stride in stages:
        for block in range(blocks):
            wide = shape_of(x)[3] * (1 if outputs == 16 else 6)
            x = bottleneck(net, x, wide, outputs, 3, 1 if block else stride, "RELU6", 0)
    net.classify(net.mean(net.convolve(x, 1280, then="RELU6"), [1, 2]))


def mobilenet_v3_small(net: Builder) -> None:
    x = net.convolve(net.tensor((1, 224, 224, 3)), 16, 3, 2, "HARD_SWISH")
    for wide, outputs, stride, gate in (16, 16, 2, 8), (72, 24, 2, 0), (88, 24, 1, 0):
        x = bottleneck(net, x, wide, outputs, 3, stride, "RELU", gate)
    for wide, outputs, stride, gate in (
        *[(96, 40, 2, 24), (240, 40, 1, 64), (240, 40, 1, 64), (120, 48, 1, 32), (144, 48, 1, 40)],
        *[(288, 96, 2, 72), (576, 96, 1, 144), (576, 96, 1, 144)],
    ):
        x = bottleneck(net, x, wide, outputs, 5, stride, "HARD_SWISH", gate)
    x = net.mean(net.convolve(x, 576, then="HARD_SWISH"), [1, 2])
    net.classify(net.convolve(x, 1024, then="HARD_SWISH"))


MODELS: dict[str, tuple[Callable[[Builder], None], str]] = {
    "mobilenet_v3_small_int8": (mobilenet_v3_small, "int8"),
    "mobilenet_v2_f32": (mobilenet_v2, "f32"),
    "mobilenet_v2_int8": (mobilenet_v2, "int8"),
}


def generate(name: str) -> bytes:
    architecture, scheme = MODELS[name]
    net = Builder(scheme)
    architecture(net)
    file: bytes = serialize(net.nodes)
    return file
