"""Name the best class of every image in a folder, with Ray Data.

    pip install . "ray[data]" pillow
    python examples/ray/classify_folder.py mobilenet.tflite labels.txt photos/

Ray pickles the model for its workers, so they need Midge and the images, but not the model's file.
"""

import argparse
from pathlib import Path
from typing import Any

import numpy as np
import ray

import midge

IMAGES = ["bmp", "gif", "jpeg", "jpg", "png", "tif", "tiff"]


class Classifier:
    """Classifies one image at a time. Each Ray worker has its own instance."""

    def __init__(self, model: midge.Model, low: float, high: float) -> None:
        self.model, self.low, self.high = model, low, high

    def __call__(self, row: dict[str, Any]) -> dict[str, Any]:
        pixels = np.atleast_3d(row["image"])[np.newaxis]
        scores = np.ravel(self.model(self.low + pixels / 255 * (self.high - self.low)))
        return {"path": row["path"], "best": int(scores.argmax()), "score": float(scores.max())}


def main() -> None:
    parser = argparse.ArgumentParser(description="Name the best class of every image in a folder.")
    parser.add_argument("model", type=Path)
    parser.add_argument("labels", type=Path, help="a line for each class")
    parser.add_argument("folder")
    parser.add_argument(
        "--range",
        type=float,
        nargs=2,
        default=(-1, 1),
        metavar=("BLACK", "WHITE"),
        help="the values that the model takes for pixels (default: -1 1)",
    )
    parser.add_argument("--workers", type=int, default=1)
    arguments = parser.parse_args()

    model = midge.Model(arguments.model)
    labels = arguments.labels.read_text(encoding="utf-8-sig").splitlines()
    _, height, width, channels = model.inputs[0]["shape"].tolist()
    images = ray.data.read_images(
        arguments.folder,
        size=(height, width),
        mode="L" if channels == 1 else "RGB",
        include_paths=True,
        file_extensions=IMAGES,
    )
    results = images.map(
        Classifier,
        fn_constructor_args=(model, *arguments.range),
        compute=ray.data.ActorPoolStrategy(size=arguments.workers),
    )
    for row in results.iter_rows():
        print(f"{row['score']:.3f}  {labels[row['best']]}  {row['path']!r}")


if __name__ == "__main__":
    main()
