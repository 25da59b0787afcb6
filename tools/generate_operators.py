"""Rewrite the end of docs/operators.md from a built library and the comments on limits in src/."""

import argparse
import ctypes
import re
import sys
import textwrap
from collections import defaultdict
from collections.abc import Collection
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PAGE = ROOT / "docs" / "operators.md"
MARKER = "<!-- tools/generate_operators.py writes the rest of this page. -->\n"
PREFIX = "midge_op_"
# Codes that stand for no operator of their own.
PLACEHOLDERS = {"CUSTOM", "DELEGATE", "PLACEHOLDER_FOR_GREATER_OP_CODES"}
PLAIN_TYPES = {
    *(f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)),
    *("float8_e4m3fn", "float8_e5m2", "bfloat16", "float16", "float32", "float64"),
    *("bool", "complex64", "complex128"),
}


# These two begin as their namesakes in src/graph/operator.h do.
class OpDef(ctypes.Structure):
    _fields_ = (
        ("code", ctypes.c_int32),
        ("arity", ctypes.c_uint8 * 3),
        ("data_input", ctypes.c_uint8),
        ("weights_input", ctypes.c_uint8),
        ("flags", ctypes.c_bool * 4),
        ("copied_inputs", ctypes.c_uint8),
        ("options_size", ctypes.c_uint16),
        ("custom_name", ctypes.c_char_p),
    )


class Operator(ctypes.Structure):
    _fields_ = (
        ("definition", ctypes.POINTER(OpDef)),
        ("types", ctypes.c_uint32),
        ("weight_types", ctypes.c_uint32),
        ("backend", ctypes.c_void_p),
    )


def builtin_names() -> dict[int, str]:
    schema = (ROOT / "src" / "format" / "schema.h").read_text()
    return {int(code): name for name, code in re.findall(r"TFL_OP_(\w+) = (\d+)", schema)}


def list_types(library: ctypes.CDLL, type_set: int) -> str:
    library.midge_type_name.restype = ctypes.c_char_p
    names = {library.midge_type_name(bit).decode() for bit in range(32) if type_set >> bit & 1}
    summary = []
    if names >= PLAIN_TYPES:
        summary, names = ["plain types"], names - PLAIN_TYPES
    by_width = sorted(names, key=lambda name: (re.sub(r"\d.*", "", name), len(name), name))
    return ", ".join(summary + by_width)


def read_registrations(library: ctypes.CDLL) -> dict[str, list[str]]:
    """A description of each reference registration, by its operator."""
    registry = (ROOT / "include" / "midge" / "operators.def").read_text()
    builtins = builtin_names()
    registrations = defaultdict(list)
    for symbol in sorted(re.findall(r"^MIDGE_OPERATOR\((\w+)\)", registry, re.MULTILINE)):
        registration = Operator.in_dll(library, symbol)
        if (
            registration.backend
            or not registration.definition
            or registration.definition.contents.code < 0
        ):
            continue
        definition = registration.definition.contents
        text = f"`{symbol.removeprefix(PREFIX)}`"
        if registration.types:
            text += f" {list_types(library, registration.types)}"
        if registration.types and definition.data_input:
            text += f" (input {definition.data_input})"
        if registration.weight_types:
            text += f" with {list_types(library, registration.weight_types)}"
        custom_name = definition.custom_name
        registrations[custom_name.decode() if custom_name else builtins[definition.code]].append(
            text
        )
    return registrations


def read_limits(source: str) -> list[tuple[list[str], str]]:
    """The operators and the text of each comment that starts "Limits of"."""
    comments = re.findall(r"// Limits of (.*\n(?:// (?!Limits of ).*\n)*)", source)
    limits = []
    for comment in comments:
        names, text = " ".join(comment.replace("\n//", " ").split()).split(": ", 1)
        # A name such as int8 keeps its case.
        sentence = text[0].upper() + text[1:] if text.split()[0].strip(",").isalpha() else text
        limits.append((names.split(", "), sentence))
    return limits


def limits_by_operator(operators: Collection[str]) -> dict[str, list[str]]:
    limits = defaultdict(list)
    for path in sorted((ROOT / "src").rglob("*.c")):
        for names, text in read_limits(path.read_text()):
            for name in names:
                if name not in operators:
                    sys.exit(f"{path} states limits of {name}, which is not in the registry")
                limits[name].append(text)
    return limits


def generate(library: ctypes.CDLL) -> str:
    registrations, builtins = (
        read_registrations(library),
        set(builtin_names().values()) - PLACEHOLDERS,
    )
    limits = limits_by_operator(registrations)

    def table(title: str, names: Collection[str]) -> str:
        lines = [
            f"## {title}\n",
            "| Operator | Registrations and their types | Limits |",
            "|---|---|---|",
        ]
        for name in sorted(names, key=str.upper):
            cells = (
                name,
                "<br>".join(registrations[name]),
                " ".join(limits[name]).replace("|", "\\|"),
            )
            lines.append(f"| {' | '.join(cells)} |")
        return "\n".join(lines)

    parts = [
        table("Builtin operators", registrations.keys() & builtins),
        table("Custom operators", registrations.keys() - builtins),
        "## Builtin codes without a registration",
        textwrap.fill(", ".join(sorted(builtins - registrations.keys())) + ".", 100),
    ]
    return "\n" + "\n\n".join(parts) + "\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", nargs="?", type=Path, default=ROOT / "build" / "libmidge.so")
    parser.add_argument("--page", type=Path, default=PAGE)
    parser.add_argument("--check", action="store_true", help="fail if the page is out of date")
    arguments = parser.parse_args()

    page = arguments.page.read_text()
    current = page[: page.index(MARKER)] + MARKER + generate(ctypes.CDLL(arguments.library))
    if not arguments.check:
        arguments.page.write_text(current)
    elif page != current:
        sys.exit(f"{arguments.page} is out of date: run tools/generate_operators.py")


if __name__ == "__main__":
    main()
