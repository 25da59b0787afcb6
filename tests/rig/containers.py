"""Writes the files that language models come in: .litertlm and .task."""

import io
import struct
import zipfile
import zlib
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import flatbuffers

MODEL, SENTENCEPIECE, METADATA, HUGGING_FACE, WEIGHTS, EXECUTOR_METADATA = 3, 4, 5, 6, 7, 9


class Section(NamedTuple):
    type: int
    contents: bytes
    model_type: str | None = None


def _varint(value: int) -> bytes:
    value %= 1 << 64
    return bytes([value]) if value < 128 else bytes([value % 128 + 128]) + _varint(value >> 7)


def protobuf(fields: Mapping[int, Any]) -> bytes:
    """A dict is a nested message, a list is a repeated field, and a tuple is packed integers."""
    written = b""
    for number, values in fields.items():
        for value in values if isinstance(values, list) else [values]:
            if isinstance(value, int):
                written += _varint(number << 3) + _varint(value)
            elif isinstance(value, float):
                written += _varint(number << 3 | 5) + struct.pack("<f", value)
            else:
                if isinstance(value, tuple):
                    contents = b"".join(map(_varint, value))
                else:
                    contents = value.encode() if isinstance(value, str) else protobuf(value)
                written += _varint(number << 3 | 2) + _varint(len(contents)) + contents
    return written


def hugging_face_section(json: bytes) -> Section:
    return Section(HUGGING_FACE, struct.pack("<Q", len(json)) + zlib.compress(json))


def _header(sections: Sequence[Section], places: Sequence[tuple[int, int]]) -> bytes:
    builder = flatbuffers.Builder()

    def table(*fields: tuple[str, int]) -> int:
        builder.StartObject(len(fields))
        for slot, (kind, value) in enumerate(fields):
            getattr(builder, f"Prepend{kind}Slot")(slot, value, 0)
        return int(builder.EndObject())

    def vector(items: Sequence[int]) -> int:
        builder.StartVector(4, len(items), 4)
        for item in reversed(items):
            builder.PrependUOffsetTRelative(item)
        return int(builder.EndVector())

    offset, objects = "UOffsetTRelative", []
    for section, (begin, end) in zip(sections, places, strict=True):
        items = []
        if section.model_type:
            value = table((offset, builder.CreateString(section.model_type)))
            key = builder.CreateString("model_type")
            items.append(table((offset, key), ("Uint8", 9), (offset, value)))
        bounds = ("Uint64", begin), ("Uint64", end)
        objects.append(table((offset, vector(items)), *bounds, ("Uint8", section.type)))
    system = table((offset, vector([])))
    builder.Finish(table((offset, system), (offset, table((offset, vector(objects))))))
    return bytes(builder.Output())


def litertlm(
    sections: Sequence[Section],
    alignment: int = 16384,
    places: Mapping[int, tuple[int, int]] | None = None,
) -> bytes:
    """`places` gives some sections, by position, a false begin and end in the header."""
    start = -(-(200 + 200 * len(sections)) // alignment) * alignment
    body, bounds = b"", []
    for position, section in enumerate(sections):
        body += bytes(-len(body) % alignment)
        begin = start + len(body)
        bounds.append((places or {}).get(position, (begin, begin + len(section.contents))))
        body += section.contents
    header = _header(sections, bounds)
    prefix = b"LITERTLM" + struct.pack("<4IQ", 1, 7, 0, 0, 32 + len(header))
    return (prefix + header).ljust(start, b"\0") + body


def task(entries: Mapping[str, bytes], compression: int = zipfile.ZIP_STORED) -> bytes:
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", compression) as archive:
        for name, contents in entries.items():
            archive.writestr(name, contents)
    return stream.getvalue()
