"""The suite's ratios as a chart."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure


def draw(
    models: Sequence[str], ratios_by_threads: Mapping[int, Sequence[float]], path: Path
) -> None:
    """Bars start from 1 on a logarithmic scale, so that a loss shows as much as a win."""
    figure = Figure(figsize=(8, 1 + 0.3 * len(models)), layout="constrained")
    axes = figure.subplots()
    height = 0.8 / len(ratios_by_threads)
    rows = np.arange(len(models))
    for place, (threads, ratios) in enumerate(ratios_by_threads.items()):
        label = f"{threads} thread{'s' * (threads > 1)}"
        bars = axes.barh(rows - 0.4 + (place + 0.5) * height, np.log2(ratios), height, label=label)
        axes.bar_label(bars, [f"{ratio:.2f}" for ratio in ratios], padding=2, fontsize=7)
    axes.set_yticks(rows, models)
    axes.set_ylim(len(models) - 0.5, -0.5)
    axes.xaxis.set_major_formatter(lambda exponent, _: f"{2**exponent:.2g}")
    axes.axvline(0, color="black", linewidth=0.8)
    axes.set_xlabel("LiteRT's time ÷ Midge's")
    axes.legend()
    figure.savefig(path, dpi=100)
