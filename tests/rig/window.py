"""Windows that slide over images, for convolutions and pooling."""

from typing import Any

from rig.draw import Draw


def draw_window(draw: Draw, *, dilates: bool) -> tuple[list[int], list[int], dict[str, Any]]:
    """The height and width of an image and of a window on it, and the options that place it."""
    options: dict[str, Any] = {"padding": draw.choice("SAME", "VALID")}
    options["fused_activation_function"] = draw.activation()
    drawn = (3, 3) if draw.flag() else (1, 1) if draw.flag() else draw.shape(2, 2, empty=False)
    taps = [min(count, 5) for count in drawn]
    image = []
    for side, count in zip("hw", taps, strict=True):
        options[f"stride_{side}"] = draw.choice(1, 1, 2, 2, 3)
        dilation = draw.choice(1, 1, 1, 2, 3) if dilates else 1
        if dilates:
            options[f"dilation_{side}_factor"] = dilation
        span = (count - 1) * dilation + 1
        image.append(draw.integer(0, 8) + (span if options["padding"] == "VALID" else 1))
    return image, taps, options


def draw_batch(draw: Draw) -> int:
    return 0 if draw.one_in(20) else draw.choice(1, 1, 2, 3)
