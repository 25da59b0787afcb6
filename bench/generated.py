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
    """The scheme is "f32", "int8" or "hybrid"."""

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

    def reals(self, shape: Sequence[int], mean: float = 0.0, spread: float = 0.1) -> Tensor:
        return constant(self.random.normal(mean, spread, shape), "float32")

    def weights(self, x: Tensor, shape: Sequence[int], axis: int) -> list[Tensor]:
        """And a bias."""
        channels = shape[axis]
        spread = (prod(shape) / channels) ** -0.5
        if self.scheme == "f32":
            return [self.reals(shape, spread=spread), self.reals([channels])]
        scales = self.random.uniform(0.8, 1.2, channels) * spread / 36
        steps = np.clip(self.random.normal(0, 36, shape).round(), -127, 127)
        weights = constant(steps, "int8", Quantization(scales, 0, axis))
        if self.scheme == "hybrid":
            return [weights, self.reals([channels])]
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
        options = {"keep_num_dims": True, "asymmetric_quantize_inputs": self.scheme == "hybrid"}
        return self.add("FULLY_CONNECTED", operands, self.tensor([*rows, outputs]), **options)

    def pair(self, operator: str, a: Tensor, b: Tensor, **options: object) -> Tensor:
        shape = np.broadcast_shapes(shape_of(a), shape_of(b))
        scale = self.random.uniform(1.1, 1.5) / 24  # As in real models, sums meet few ties.
        return self.add(operator, [a, b], self.tensor(shape, Quantization(scale)), **options)

    def mean(self, x: Tensor, axes: list[int]) -> Tensor:
        shape = [1 if axis in axes else extent for axis, extent in enumerate(shape_of(x))]
        return self.add("MEAN", [x, constant(axes)], self.tensor(shape), keep_dims=True)

    def reshape(self, x: Tensor, *shape: int) -> Tensor:
        return self.add("RESHAPE", [x, constant(shape)], x.like(shape))

    def transpose(self, x: Tensor, *order: int) -> Tensor:
        shape = tuple(shape_of(x)[axis] for axis in order)
        return self.add("TRANSPOSE", [x, constant(order)], x.like(shape))

    def softmax(self, x: Tensor) -> Tensor:
        return self.add("SOFTMAX", [x], self.tensor(shape_of(x), FRACTION), beta=1.0)

    def classify(self, x: Tensor) -> None:
        batch, _, _, channels = shape_of(x)
        flat = self.add("RESHAPE", [x, constant([-1, channels])], x.like((batch, channels)))
        self.softmax(self.dense(flat, 1000))


def shape_of(x: Tensor) -> tuple[int, ...]:
    assert x.shape is not None
    return tuple(x.shape)


def resnet_50(net: Builder) -> None:
    x = net.convolve(net.tensor((1, 224, 224, 3)), 64, 7, 2, "RELU")
    window = {"filter_height": 3, "filter_width": 3, "stride_h": 2, "stride_w": 2}
    x = net.add("MAX_POOL_2D", [x], x.like((1, 56, 56, 64)), padding="SAME", **window)
    for width, blocks in (64, 3), (128, 4), (256, 6), (512, 3):
        for block in range(blocks):
            stride = 2 if block == 0 and width > 64 else 1
            shortcut = x if block else net.convolve(x, 4 * width, 1, stride)
            x = net.convolve(x, width, then="RELU")
            x = net.convolve(net.convolve(x, width, 3, stride, "RELU"), 4 * width)
            x = net.pair("ADD", shortcut, x, fused_activation_function="RELU")
    net.classify(net.mean(x, [1, 2]))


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


def normalize(net: Builder, x: Tensor) -> Tensor:
    """As Keras writes a layer normalisation."""
    mean = net.mean(x, [2])
    variance = net.mean(net.pair("SQUARED_DIFFERENCE", x, mean), [2])
    variance = net.pair("ADD", variance, constant(1e-12, "float32"))
    gain = net.reals(shape_of(x)[2:], mean=1)
    factor = net.pair("MUL", net.add("RSQRT", [variance], variance.like(variance.shape)), gain)
    shift = net.pair("SUB", net.reals(shape_of(x)[2:]), net.pair("MUL", mean, factor))
    return net.pair("ADD", net.pair("MUL", x, factor), shift)


def bert(net: Builder) -> None:
    """BERT-Small's encoder: 4 layers of width 512, on 128 tokens."""
    tokens, heads, depth = 128, 8, 64
    width = heads * depth
    x = net.tensor((1, tokens, width))
    for _ in range(4):
        query, key, value = (
            net.transpose(net.reshape(net.dense(x, width), 1, tokens, heads, depth), 0, 2, 1, 3)
            for _ in range(3)
        )
        scores = net.tensor((1, heads, tokens, tokens))
        net.add("BATCH_MATMUL", [query, key], scores, adj_y=True)
        shares = net.softmax(net.pair("MUL", scores, constant(depth**-0.5, "float32")))
        mixed = net.add("BATCH_MATMUL", [shares, value], value.like(value.shape))
        mixed = net.reshape(net.transpose(mixed, 0, 2, 1, 3), 1, tokens, width)
        x = normalize(net, net.pair("ADD", x, net.dense(mixed, width)))
        hidden = net.dense(x, 4 * width)
        hidden = net.add("GELU", [hidden], hidden.like(hidden.shape))
        x = normalize(net, net.pair("ADD", x, net.dense(hidden, width)))


MODELS: dict[str, tuple[Callable[[Builder], None], str]] = {
    "resnet_50_int8": (resnet_50, "int8"),
    "mobilenet_v3_small_int8": (mobilenet_v3_small, "int8"),
    "resnet_50_f32": (resnet_50, "f32"),
    "mobilenet_v2_f32": (mobilenet_v2, "f32"),
    "mobilenet_v2_int8": (mobilenet_v2, "int8"),
    "bert_f32": (bert, "f32"),
    "bert_hybrid": (bert, "hybrid"),
}


def generate(name: str) -> bytes:
    architecture, scheme = MODELS[name]
    net = Builder(scheme)
    architecture(net)
    file: bytes = serialize(net.nodes)
    return file
