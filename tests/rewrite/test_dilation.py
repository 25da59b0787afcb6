from rig import Graph, Node, Quantization, constant
from rig.rewrite import Rewrite, rewrites

NEAR_MISSES = ["stride", "same", "blocks", "crop", "hybrid", "rescaled", "winograd", "visible"]


def margins(draw, extent, block, taps, variant):
    """The padding and the cropping of one axis."""
    before, after = draw.integer(0, taps * block), taps * block
    extra = -(before + extent + after) % block
    return [before, after + extra], [before + 1 if variant == "crop" else 0, extra]


@rewrites(["float32", "int8", *NEAR_MISSES], examples=5)
def test_convolution_between_blocks(draw, variant):
    dtype = "int8" if variant in ("int8", "rescaled") else "float32"
    weight_type = "int8" if variant == "hybrid" else dtype
    is_depthwise = variant not in ("hybrid", "winograd") and draw.flag()
    taps = draw.permutation([draw.integer(1, 4), 3 if is_depthwise else 2])
    taps = [3, 3] if variant == "winograd" else taps
    blocks, channels = draw.permutation([2, draw.integer(3, 4)]), draw.channels(20)
    x = draw.input(dtype, (draw.integer(1, 2), draw.integer(2, 9), draw.integer(2, 9), channels))
    axes = zip(x.shape[1:3], blocks, taps, strict=True)
    padding, crops = zip(*(margins(draw, *axis, variant) for axis in axes), strict=True)
    if variant == "stride":
        crops = [[0, 0]] * 2

    scale = Quantization(0.001) if weight_type == "int8" else None
    shape = (1 if is_depthwise else channels, *taps, channels)
    bounds = {} if scale else {"low": -1, "high": 1}
    weights = draw.constant(weight_type, shape, scale, **bounds)
    batched = draw.output(dtype) if variant == "rescaled" else x.like()
    convolved = draw.output(dtype)
    y = convolved.like()
    options = {"stride_h": 1 + (variant == "stride"), "stride_w": 1}
    options |= {"padding": "SAME" if variant == "same" else "VALID"}
    options |= {"fused_activation_function": draw.activation()}
    layer = "DEPTHWISE_CONV_2D" if is_depthwise else "CONV_2D"
    last_blocks = blocks[::-1] if variant == "blocks" else blocks
    nodes = [
        Node("SPACE_TO_BATCH_ND", [x, constant(blocks), constant(padding)], [batched]),
        Node(layer, [batched, weights], [convolved], **options),
        Node("BATCH_TO_SPACE_ND", [convolved, constant(last_blocks), constant(crops)], [y]),
    ]
    extra = [draw.choice(batched, convolved)] if variant == "visible" else []
    passes = [] if variant in NEAR_MISSES else ["dilation"]
    return Rewrite(Graph(nodes, outputs=[y, *extra]), passes, tolerance=1e-4)
