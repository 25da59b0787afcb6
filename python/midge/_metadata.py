"""What a model's author has put beside its graph: the metadata, and the files packed after it."""

import ast
import io
import json
import re
import zipfile
import zlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from midge import _native

_MOST_PACKED_BYTES = 256 << 20
# Where Ultralytics keeps a dictionary with the "names" of the classes, as Python or as JSON.
_SETTINGS: dict[str, Callable[[str], object]] = {
    "temp_meta.txt": ast.literal_eval,
    "metadata.json": json.loads,
}


@dataclass(frozen=True)
class TensorMetadata:
    """What the metadata says of an input or output. Each member is None if it is left out."""

    name: str | None
    description: str | None
    mean: tuple[float, ...] | None  # A pixel x, from 0 to 255, stands for (x - mean) / std.
    std: tuple[float, ...] | None
    sample_rate: int | None
    channels: int | None
    labels_file: str | None


@dataclass(frozen=True)
class Metadata:
    """What the metadata says of a model. Each text is None if it is left out."""

    name: str | None
    description: str | None
    version: str | None
    author: str | None
    license: str | None
    inputs: tuple[TensorMetadata, ...]
    outputs: tuple[TensorMetadata, ...]
    files: Mapping[str, bytes] = field(repr=False)


def read_metadata(
    model: _native.Model, signature: bytes | None, inputs: Sequence[int], outputs: Sequence[int]
) -> Metadata:
    """`inputs` and `outputs` are the numbers of the tensors to describe."""
    (name, description, version, author, license_), *sides = model.metadata(signature)
    described = (
        tuple(_describe(*dict(side)[tensor]) for tensor in tensors)
        for side, tensors in zip(sides, (inputs, outputs), strict=True)
    )
    return Metadata(
        name=_text(name),
        description=_text(description),
        version=_text(version),
        author=_text(author),
        license=_text(license_),
        inputs=next(described),
        outputs=next(described),
        files=_unpack(model.content()),
    )


def _text(encoded: bytes | None) -> str | None:
    return encoded.decode(errors="replace") if encoded else None


def _describe(
    texts: tuple[bytes | None, ...], scaling: tuple[bytes, bytes], audio: tuple[int, int]
) -> TensorMetadata:
    name, description, labels_file = map(_text, texts)
    mean, std = (tuple(np.frombuffer(floats, "<f4").tolist()) or None for floats in scaling)
    sample_rate, channels = (count or None for count in audio)
    return TensorMetadata(name, description, mean, std, sample_rate, channels, labels_file)


def _unpack(content: bytes) -> dict[str, bytes]:
    stream = io.BytesIO(content)
    if not zipfile.is_zipfile(stream):
        return {}
    files = {}
    try:
        with zipfile.ZipFile(stream) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > _MOST_PACKED_BYTES:
                raise ValueError(f"they are past the limit of {_MOST_PACKED_BYTES >> 20} MiB")
            for entry in archive.infolist():
                # zipfile does not bound what the other methods unpack to.
                if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                    raise ValueError(f"{entry.filename!r} is neither stored nor deflated")
                with archive.open(entry) as file:
                    files[entry.filename] = file.read(entry.file_size)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError) as error:
        raise ValueError(f"cannot read the files that are packed in the model: {error}") from error
    return files


def read_labels(metadata: Metadata) -> list[str]:
    """The names of the classes of the first output that has any."""
    files = metadata.files
    named = [output.labels_file for output in metadata.outputs if output.labels_file]
    # macOS adds a file such as "__MACOSX/._labels.txt" for each that it zips.
    lists = [name for name in files if re.fullmatch(r"(?i)(?!__macosx/).*label.*\.txt", name)]
    name = next(iter([*named, *lists, *(name for name in _SETTINGS if name in files)]), None)
    if name is None:
        return []
    if name not in files:
        raise ValueError(f"the metadata names {name!r}, which is not packed in the model")
    try:
        is_utf16 = files[name].startswith((b"\xff\xfe", b"\xfe\xff"))
        text = files[name].decode("utf-16" if is_utf16 else "utf-8-sig")
        if name in _SETTINGS:
            return _names_in(_SETTINGS[name](text))
        lines = [line.strip() for line in re.split(r"\r*\n|\r", text.rstrip())]
        return lines if named else _without_indices(lines)
    except (ValueError, SyntaxError, TypeError, KeyError, RecursionError, MemoryError) as error:
        raise ValueError(f"cannot read the labels in {name!r}: {error!r}") from error


def _names_in(settings: object) -> list[str]:
    names = settings.get("names", []) if isinstance(settings, dict) else []
    if isinstance(names, dict):
        by_index = {int(index): name for index, name in names.items()}
        names = [by_index[index] for index in range(len(names))]
    return [str(name) for name in names]


def _without_indices(lines: list[str]) -> list[str]:
    """Turns "0 cat", "1 dog" into "cat", "dog"."""
    matches = (re.fullmatch(rf"{i}[\s:,]+(.+)", line) for i, line in enumerate(lines))
    names = [match[1] for match in matches if match]
    return names if len(names) == len(lines) else lines
