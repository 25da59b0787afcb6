"""TFLITE_METADATA, and the archive of files that follows a model."""

import io
import zipfile
from collections.abc import Mapping, Sequence
from typing import Any

import flatbuffers
import numpy as np

from rig.model import Model, ModelLike, as_model
from rig.writer import serialize

Table = dict[int, Any]  # From a slot to its value.


def _write(builder: Any, value: Any) -> int:
    if isinstance(value, str):
        return int(builder.CreateString(value))
    if isinstance(value, np.ndarray):
        return int(builder.CreateNumpyVector(value))
    if isinstance(value, list):
        items = [_write(builder, item) for item in value]
        builder.StartVector(4, len(items), 4)
        for item in reversed(items):
            builder.PrependUOffsetTRelative(item)
        return int(builder.EndVector())
    scalars = {slot: item for slot, item in value.items() if isinstance(item, np.generic)}
    children = {slot: _write(builder, item) for slot, item in value.items() if slot not in scalars}
    builder.StartObject(max(value, default=0) + 1)
    for slot, child in children.items():
        builder.PrependUOffsetTRelativeSlot(slot, child, 0)
    for slot, item in scalars.items():
        getattr(builder, f"Prepend{item.dtype.name.capitalize()}Slot")(slot, item.item(), 0)
    return int(builder.EndObject())


def about(
    name: str = "",
    *,
    description: str = "",
    labels: str = "",
    scaling: tuple[Sequence[float], Sequence[float]] | None = None,  # The means and the stds.
    threshold: float = 0,
    audio: tuple[int, int] | None = None,  # The sample rate and the channels.
    box: tuple[Sequence[int], int, int] | None = None,  # The index, type and coordinate type.
) -> Table:
    """A TensorMetadata."""
    table: Table = {0: name, 1: description, 4: []}
    if labels:
        table[6] = [{0: "notes.txt", 2: np.int8(1)}, {0: labels, 2: np.int8(2)}]
    if scaling:
        table[4].append({0: np.uint8(1), 1: dict(enumerate(np.array(scaling, np.float32)))})
    if threshold:
        table[4].append({0: np.uint8(3), 1: {0: np.float32(threshold)}})
    if audio:
        table[3] = {0: np.uint8(4), 1: dict(enumerate(np.array(audio, np.uint32)))}
    if box:
        properties = {0: np.array(box[0], np.uint32), 1: np.int8(box[1]), 2: np.int8(box[2])}
        table[3] = {0: np.uint8(3), 1: properties}
    return table


def pack_metadata(
    inputs: Sequence[Table] = (), outputs: Sequence[Table] = (), name: str = "", *texts: str
) -> bytes:
    """`texts` are the model's description, version, author and licence."""
    table: Table = dict(zip((0, 1, 2, 4, 5), (name, *texts), strict=False))
    builder = flatbuffers.Builder()
    builder.Finish(_write(builder, table | {3: [{2: list(inputs), 3: list(outputs)}]}), b"M001")
    return bytes(builder.Output())


def annotate(source: ModelLike, metadata: bytes | None, files: Mapping[str, str | bytes]) -> bytes:
    entries = {"TFLITE_METADATA": metadata} if metadata else {}
    stream = io.BytesIO(serialize(Model(*as_model(source).graphs, metadata=entries)))
    with zipfile.ZipFile(stream, "a", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return stream.getvalue()
