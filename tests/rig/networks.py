"""Random networks of the operators that the "mcu" back end takes, and a few others."""

from math import prod
from typing import Any

from rig.draw import Draw
from rig.model import Node, Quantization, Tensor, constant
from rig.weighted import draw_layer, is_real


class Network:
    """Each method adds to it, and leaves the result in `x`."""

    def __init__(self, draw: Draw, shape: tuple[int, ...], dtype: str = "int8") -> None:
        self.draw = draw
        self.x = draw.input(dtype, shape)
        self.nodes: list[Node] = []

    @property
    def shape(self) -> tuple[int, ...]:
        assert self.x.shape
        return self.x.shape

    def add(
        self, operator: str, others: list[Tensor], y: Tensor, shape: Any, **options: Any
    ) -> None:
        y.shape = tuple(shape)
        self.nodes.append(Node(operator, [self.x, *others], [y], **options))
        self.x = y

    def window(
        self, *, dilates: bool, keeps_size: bool = False
    ) -> tuple[list[int], list[int], dict[str, Any]]:
        """The taps, the output's height and width, and the options."""
        draw = self.draw
        taps = draw.choice([3, 3], [1, 1], [draw.integer(1, 5), draw.integer(1, 5)])
        dilations = [draw.choice(1, 1, 1, 2, 3) if dilates else 1 for _ in taps]
        strides = [1 if keeps_size else draw.choice(1, 1, 1, 2, 3) for _ in taps]
        rooms = [n - (t - 1) * d for n, t, d in zip(self.shape[1:3], taps, dilations, strict=True)]
        pads = keeps_size or min(rooms) < 1 or draw.flag()
        image = [
            -(-n // s) for n, s in zip(self.shape[1:3] if pads else rooms, strides, strict=True)
        ]
        options = {
            "padding": "SAME" if pads else "VALID",
            "stride_h": strides[0],
            "stride_w": strides[1],
            "fused_activation_function": draw.activation(),
        }
        if dilates:
            options |= {"dilation_h_factor": dilations[0], "dilation_w_factor": dilations[1]}
        return taps, image, options

    def weigh(self, shape: tuple[int, ...], axis: int) -> tuple[list[Tensor], Tensor]:
        draw = self.draw
        dtype = self.x.dtype
        weights, bias, y = draw_layer(
            draw,
            self.x,
            shape,
            axis,
            per_channel=not draw.one_in(4),
            weights_dtype=dtype if is_real(dtype) else "int8",
            bias_dtype=draw.choice("int64", "int64", "int32") if dtype == "int16" else None,
        )
        if is_real(dtype):
            return [weights] if draw.one_in(8) else [weights, bias], y
        step = draw.scale(0.02, 0.1) / (256 if dtype == "int16" else 1)
        y.quantization = draw.quantization(dtype, step)
        if draw.one_in(6):  # Multipliers near 1 and above take other paths.
            y.quantization = Quantization(
                float(self.x.scale * weights.scale.max()) * draw.choice(0.5, 1.5, 3)
            )
            weights.data, weights.feeds = (
                draw.values("int8", shape, -1, 1) * (draw.rng.random(shape) < 0.2),
                (),
            )
            return [weights], y
        return [weights] if draw.one_in(8) else [weights, bias], y

    def convolution(self, channels: int = 0) -> None:
        taps, image, options = self.window(dilates=True, keeps_size=bool(channels))
        channels = channels or self.draw.channels(40)
        others, y = self.weigh((channels, *taps, self.shape[3]), 0)
        self.add("CONV_2D", others, y, (self.shape[0], *image, channels), **options)

    def depthwise(self) -> None:
        taps, image, options = self.window(dilates=True)
        multiplier = self.draw.choice(1, 8, 5) if self.shape[3] == 1 else 1 + self.draw.one_in(10)
        channels = self.shape[3] * multiplier
        others, y = self.weigh((1, *taps, channels), 3)
        self.add(
            "DEPTHWISE_CONV_2D",
            others,
            y,
            (self.shape[0], *image, channels),
            depth_multiplier=multiplier,
            **options,
        )

    def pool(self) -> None:
        taps, image, options = self.window(dilates=False)
        operator = self.draw.choice("MAX_POOL_2D", "AVERAGE_POOL_2D")
        self.add(
            operator,
            [],
            self.x.like(),
            (self.shape[0], *image, self.shape[3]),
            filter_height=taps[0],
            filter_width=taps[1],
            **options,
        )

    def padded_layer(self) -> None:
        amounts = [[0, 0], *([self.draw.integer(0, 2) for _ in "ab"] for _ in "yx"), [0, 0]]
        shape = [n + sum(pair) for n, pair in zip(self.shape, amounts, strict=True)]
        self.add("PAD", [constant(amounts)], self.x.like(), shape)
        self.draw.choice(self.convolution, self.depthwise, self.depthwise, self.pool)()

    def residual(self) -> None:
        shortcut, channels = self.x, self.shape[3]
        for _ in range(self.draw.integer(0, 2)):
            self.convolution(self.draw.channels(24))
        self.convolution(channels)
        y = self.draw.output(self.x.dtype)
        self.add("ADD", [shortcut], y, self.shape, fused_activation_function=self.draw.activation())

    def negation(self) -> None:
        self.add("NEG", [], self.x.like(), self.shape)

    def fully_connected(self) -> None:
        depth = self.draw.choice(prod(self.shape), self.shape[3])
        channels = self.draw.channels(24)
        others, y = self.weigh((channels, depth), 0)
        self.add(
            "FULLY_CONNECTED",
            others,
            y,
            (prod(self.shape) // depth, channels),
            fused_activation_function=self.draw.activation(),
        )


def draw_network(draw: Draw, most_layers: int = 6, dtype: str = "int8") -> list[Node]:
    channels = draw.choice(1, 3, draw.channels(24))
    net = Network(
        draw, (draw.choice(1, 1, 1, 2), draw.integer(1, 14), draw.integer(1, 14), channels), dtype
    )
    for _ in range(draw.integer(0, most_layers)):
        layers = (net.convolution, net.depthwise) * 2
        draw.choice(*layers, net.pool, net.padded_layer, net.residual, net.negation)()
    if not net.nodes or draw.one_in(3):
        net.fully_connected()
    return net.nodes
