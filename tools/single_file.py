"""Joins the library's sources into one header and one C file."""

import re
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SOURCE = ROOT / "src"
# What only the command or the npm package uses, and the "cpu" back end, whose kernels each need
# their own flags.
LEFT_OUT = re.compile(r"codegen/|backends/cpu/|steps/cpu/|kernels/(?!mcu/)|os/wasi")
FIRMWARE = tuple(re.findall(r"^[^#\s]\S*", (SOURCE / "firmware.txt").read_text(), re.MULTILINE))
SYSTEMS = {"os/posix.c": " && !defined(_WIN32)", "os/windows.c": " && defined(_WIN32)"}
PREAMBLE = """\
#define MIDGE_SINGLE_FILE
#if defined(__unix__) || defined(__APPLE__)
#undef _POSIX_C_SOURCE
#define _POSIX_C_SOURCE 200809L
#undef _FILE_OFFSET_BITS
#define _FILE_OFFSET_BITS 64
#define _DEFAULT_SOURCE 1
#define _BSD_SOURCE 1
#define _DARWIN_C_SOURCE 1
#endif
#ifdef __GNUC__
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"
#endif
#ifdef __clang__ // It warns of a header's unused inline functions once they are in the main file.
#pragma clang diagnostic ignored "-Wunused-function"
#endif
"""
HEADERS = (
    "midge",
    "binding",
    "describe",
    "trace",
    "operators",
    "custom",
    "ethos_u",
    "flexbuffer",
    "plugin",
    "testing",
)

INCLUDE = re.compile(r'^#include "(.+)"\n', re.MULTILINE)
FEATURE_MACRO = re.compile(r"^#define _\w+_(?:SOURCE|BITS)\b.*\n", re.MULTILINE)


class Joiner:
    """Puts the text of each header in place of its first #include."""

    def __init__(self) -> None:
        self.seen: set[str] = set()

    def header(self, name: str) -> str:
        path = next(root / name for root in (SOURCE, ROOT / "include") if (root / name).exists())
        if path.suffix == ".def":
            return re.sub(r"//.*\n.*\(midge_op_cpu\)\n", "", path.read_text())
        if name in self.seen:
            return ""
        self.seen.add(name)
        return self.expand(path.read_text())

    def expand(self, text: str) -> str:
        return INCLUDE.sub(lambda found: self.header(found[1]), text)

    def source(self, name: str, text: str) -> str:
        # Other files may need its headers, so they stay outside any condition.
        conditional = re.search(r"^#if MIDGE_MCU_KERNELS", text, re.MULTILINE)
        if conditional:
            return self.expand(text[: conditional.start()]) + self.apart(
                text[conditional.start() :]
            )
        headers = "".join(self.header(h) for h in INCLUDE.findall(text) if h.endswith(".h"))
        body = self.expand(FEATURE_MACRO.sub("", text)) + undefine(text)
        if name.startswith(FIRMWARE):
            return headers + body
        return f"{headers}#if MIDGE_HOSTED{SYSTEMS.get(name, '')}\n{body}#endif\n"

    def apart(self, text: str) -> str:
        """For one of several alternatives, each of which needs its own copy of new headers."""
        seen = set(self.seen)
        expanded = self.expand(text) + undefine(text)
        self.seen = seen
        return expanded


def undefine(text: str) -> str:
    macros = dict.fromkeys(re.findall(r"^#define (?!_)(\w+)", text, re.MULTILINE))
    return "".join(f"#undef {macro}\n" for macro in macros)


def sources(folder: Path = SOURCE) -> dict[str, str]:
    """The texts of the C files that are joined, by their paths in src/."""
    paths = {path.relative_to(folder).as_posix(): path for path in sorted(folder.rglob("*.c"))}
    return {name: path.read_text() for name, path in paths.items() if not LEFT_OUT.match(name)}


def join() -> tuple[str, str]:
    """The header and the C file."""
    texts = sources()
    joiner = Joiner()
    header = "\n".join(joiner.header(f"midge/{name}.h") for name in HEADERS)
    parts = [
        PREAMBLE,
        joiner.header("base/foreign_build.h"),
        '#include "midge.h"\n',
        joiner.header("os/os.h"),
    ]
    # <windows.h> goes last, since its macros take many common names.
    for name in sorted(texts, key=lambda name: name == "os/windows.c"):
        parts += [f"// {name} ".ljust(100, "=") + "\n", joiner.source(name, texts[name])]
    return header, "\n".join(parts)
