"""Name the best class of every image in a folder, on a Dask cluster, and print CSV.

    pip install . "dask[distributed]" pillow
    python examples/dask/classify_folder.py mobilenet.tflite labels.txt photos/ > results.csv

It starts a cluster on this machine, unless --scheduler names one. The model is pickled once for
each worker, so the workers need Midge, Pillow and the images, but not the model's file.
"""

import argparse
import csv
import sys
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np
from distributed import Client, as_completed
from numpy.typing import NDArray
from PIL import Image, ImageOps

import midge

IMAGES = {".bmp", ".gif", ".jpeg", ".jpg", ".png", ".tif", ".tiff", ".webp"}
FILES_PER_TASK = 64
TASKS_PER_THREAD = 4  # Only these wait at a time, so memory does not grow with the folder.

# The values for black and for white, each with one number or one for each channel.
Range = NDArray[np.float64]
# A file's best class and its score, or else the reason that it could not be read.
Result = tuple[Path, tuple[int, float] | str]


def read_image(path: Path) -> Image.Image:
    """As a viewer shows it: upright, with 8 bits, and on white."""
    with Image.open(path) as file:
        image = ImageOps.exif_transpose(file)
    if image.mode.startswith("I;16"):
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    return Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))


def usual_range(model: midge.Model) -> Range:
    """From the metadata. Without any, an 8-bit input nearly always spans its whole range."""
    said = model.metadata.inputs[0]
    dtype, (scale, zero_point) = model.inputs[0]["dtype"], model.inputs[0]["quantization"]
    if said.mean and said.std:
        return np.array([np.subtract(end, said.mean) / said.std for end in (0, 255)])
    if np.dtype(dtype).itemsize > 1:
        return np.array([-1.0, 1.0])
    least = (-128 if dtype == np.int8 else 0) - zero_point
    return np.array([least, least + 255], np.float64) * (scale or 1)


def classify(model: midge.Model, limits: Range, paths: list[Path]) -> list[Result]:
    _, height, width, channels = model.inputs[0]["shape"].tolist()
    black, white = limits
    results: list[Result] = []
    for path in paths:
        try:
            image = read_image(path).convert("L" if channels == 1 else "RGB")
        except (OSError, SyntaxError, ValueError, Image.DecompressionBombError) as error:
            results.append((path, str(error)))
            continue
        pixels = np.asarray(image.resize((width, height))).reshape(1, height, width, channels)
        scores = np.ravel(model(black + pixels / 255 * (white - black)))
        results.append((path, (int(scores.argmax()), float(scores.max()))))
    return results


def classify_all(
    client: Client, model: midge.Model, limits: Range, folder: Path
) -> Iterator[Result]:
    shared = client.scatter(model, broadcast=True, hash=False)
    paths = (path for path in folder.resolve().rglob("*") if path.suffix.lower() in IMAGES)
    batches = iter(lambda: list(islice(paths, FILES_PER_TASK)), [])
    tasks = (client.submit(classify, shared, limits, batch) for batch in batches)
    pending = as_completed(islice(tasks, TASKS_PER_THREAD * sum(client.nthreads().values())))
    for task in pending:
        pending.update(islice(tasks, 1))
        yield from task.result()


def connect(scheduler: str | None) -> Client:
    if scheduler:
        return Client(scheduler)
    # Whoever can reach a cluster can run code on it, so this one listens only on loopback.
    return Client(
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0", "dashboard": False},
    )


def as_text(field: object) -> str:
    """Keeps a spreadsheet from taking a name for a formula, and a terminal for a command."""
    text = "".join(letter if letter.isprintable() else "?" for letter in str(field))
    return f"'{text}" if text.startswith(("=", "+", "-", "@")) else text


def main() -> None:
    parser = argparse.ArgumentParser(description="Name the best class of every image in a folder.")
    parser.add_argument("model", type=Path)
    parser.add_argument("labels", type=Path, help="a line for each class")
    parser.add_argument("folder", type=Path)
    parser.add_argument(
        "--range",
        type=float,
        nargs=2,
        metavar=("BLACK", "WHITE"),
        help="the values that the model takes for pixels (default: the model's, or the usual ones)",
    )
    parser.add_argument("--scheduler", help="the address of a running cluster")
    arguments = parser.parse_args()

    model = midge.Model(arguments.model)
    labels = arguments.labels.read_text(encoding="utf-8-sig").splitlines()
    classes = model.outputs[0]["shape"][-1]
    if len(labels) != classes:
        parser.error(f"there are {len(labels)} labels for {classes} classes")
    if model.inputs[0]["shape"][3:].tolist() not in ([1], [3]):
        parser.error("the model must take an image, with its 1 or 3 channels last")
    if not arguments.folder.is_dir():
        parser.error(f"{arguments.folder} is not a folder")

    table = csv.writer(sys.stdout, lineterminator="\n")
    table.writerow(["file", "label", "score"])
    failures = 0
    limits = np.array(arguments.range) if arguments.range else usual_range(model)
    print(f"pixels go from {limits[0]} to {limits[1]}", file=sys.stderr)
    with connect(arguments.scheduler) as client:
        for path, result in classify_all(client, model, limits, arguments.folder):
            if isinstance(result, str):
                print(as_text(f"{path}: {result}"), file=sys.stderr)
                failures += 1
            else:
                table.writerow([as_text(path), as_text(labels[result[0]]), f"{result[1]:.4f}"])
    sys.exit(failures > 0)


if __name__ == "__main__":
    main()
