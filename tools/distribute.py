"""Write the library as one C file and one header, alone and in the layouts of firmware tools.

The file has every operator and the "mcu" and "reference" back ends, but not the "cpu" one, whose
kernels each need their own compiler flags. The headers for TFLite Micro's programs go with it.
"""

import argparse
import json
import re
import shutil
from collections import Counter
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SOURCE = ROOT / "src"
LEFT_OUT = re.compile(r"codegen/|backends/cpu/|steps/cpu/|kernels/(?!mcu/)")
HEAP = (
    "os/heap",
    "os/pool",
    "runtime/heap/budget",
    "runtime/heap/fallback",
    "runtime/heap/inspect",
    "runtime/heap/model",
    "runtime/heap/on_heap",
    "runtime/heap/program",
    "runtime/heap/restart",
    "runtime/heap/source",
    "runtime/heap/store",
    "runtime/heap/trial",
)
CONDITIONS = {
    **{f"{name}.c": "MIDGE_HOSTED" for name in HEAP},
    **{f"rewrite/{path.name}": "MIDGE_HOSTED" for path in SOURCE.glob("rewrite/*.c")},
    "os/posix.c": "MIDGE_HOSTED && !defined(_WIN32)",
    "os/windows.c": "MIDGE_HOSTED && defined(_WIN32)",
}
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
HEADERS = ("midge", "operators", "custom", "plugin", "testing")
FACADE = ROOT / "compat/include"
FACADE_FILES = re.compile(
    r"tensorflow/lite/(micro/|schema/|kernels/internal/|portable_|(core/)?c/(common|c_api_types))"
)
SUMMARY = "Runs .tflite models on microcontrollers, without a heap"

INCLUDE = re.compile(r'^#include "(.+)"\n', re.MULTILINE)
FEATURE_MACRO = re.compile(r"^#define _\w+_(?:SOURCE|BITS)\b.*\n", re.MULTILINE)
COMMENT_OR_STRING = r'//.*|"(?:\\.|[^"\\\n])*"'
# The sources are formatted, so what is declared for a whole file starts in the first column.
DECLARATION = re.compile(
    r"^(?:__attribute__\(\(.*?\)\)\s)?(?:static|typedef)\b[^=;({\[]*?(\w+)\s*[=;(\[]"
    r"|^(?:typedef enum \{.*)?\} (\w+);",
    re.MULTILINE,
)
ENUMERATION = re.compile(r"^(?:typedef )?enum[^{;(]*\{(.*?)\}", re.MULTILINE | re.DOTALL)


def private_names(text: str) -> set[str]:
    code = re.sub(COMMENT_OR_STRING, "", text)
    names = {first or second for first, second in DECLARATION.findall(code)}
    for members in ENUMERATION.findall(code):
        names.update(re.findall(r"(?:^|,)\s*([A-Z]\w*)", members))
    return names


def rename(text: str, names: set[str], prefix: str) -> str:
    """Members keep their names, both where a struct declares them and where they are used."""
    structure = r"\bstruct (?:\w+ )?\{[^{}]*\}"
    word = rf"(?<![.\w])(?<!->)({'|'.join(names)})\b"

    def replace(found: re.Match[str]) -> str:
        if found["structure"]:  # There, a name is a type if another follows it.
            return re.sub(word + r"(?= [*{\w])", rf"{prefix}_\1", found[0])
        return f"{prefix}_{found[0]}" if found[0] in names else found[0]

    pattern = rf"{COMMENT_OR_STRING}|(?P<structure>{structure})|{word}"
    return re.sub(pattern, replace, text) if names else text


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
        return headers + (f"#if {CONDITIONS[name]}\n{body}#endif\n" if name in CONDITIONS else body)

    def apart(self, text: str) -> str:
        """For one of several alternatives, each of which needs its own copy of new headers."""
        seen = set(self.seen)
        expanded = self.expand(text) + undefine(text)
        self.seen = seen
        return expanded


def undefine(text: str) -> str:
    macros = dict.fromkeys(re.findall(r"^#define (?!_)(\w+)", text, re.MULTILINE))
    return "".join(f"#undef {macro}\n" for macro in macros)


def join() -> tuple[str, str]:
    """The header and the C file."""
    paths = {path.relative_to(SOURCE).as_posix(): path for path in sorted(SOURCE.rglob("*.c"))}
    texts = {name: path.read_text() for name, path in paths.items() if not LEFT_OUT.match(name)}
    owners = Counter(private for text in texts.values() for private in private_names(text))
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
        shared = {private for private in private_names(texts[name]) if owners[private] > 1}
        text = rename(texts[name], shared, re.sub(r"\W", "_", name.removesuffix(".c")))
        parts += [f"// {name} ".ljust(100, "=") + "\n", joiner.source(name, text)]
    return header, "\n".join(parts)


def facade() -> dict[str, str]:
    """The texts by their paths, with the one header in place of Midge's several."""
    paths = {path.relative_to(FACADE).as_posix(): path for path in sorted(FACADE.rglob("*.*"))}
    return {
        name: re.sub(r'#include "midge/\w+\.h"', '#include "midge.h"', path.read_text())
        for name, path in paths.items()
        if FACADE_FILES.match(name)
    }


def layouts(version: str) -> dict[str, tuple[str, dict[str, str]]]:
    """For each: the folder of the sources, and the manifests by their paths."""
    properties = {
        "name": "Midge",
        "version": version,
        "author": "Midge",
        "maintainer": "Midge",
        "sentence": f"{SUMMARY}.",
        "paragraph": "",
        "category": "Data Processing",
        "url": "",
        "architectures": "*",
        "includes": "midge.h",
    }
    library = {
        "name": "Midge",
        "version": version,
        "description": SUMMARY,
        "license": "Apache-2.0",
        "frameworks": "*",
        "platforms": "*",
        "headers": "midge.h",
    }
    zephyr = {
        "zephyr/module.yml": "name: midge\nbuild:\n  cmake: zephyr\n  kconfig: zephyr/Kconfig\n",
        "zephyr/Kconfig": 'config MIDGE\n\tbool "Midge"\n\tselect REQUIRES_FULL_LIBC\n',
        "zephyr/CMakeLists.txt": (
            "if(CONFIG_MIDGE)\n  zephyr_include_directories(../src)\n"
            "  zephyr_library_named(midge)\n"
            "  zephyr_library_sources(../src/midge.c)\n"
            "  zephyr_library_compile_definitions(MIDGE_HOSTED=0)\n"
            "  zephyr_library_compile_options(-std=gnu11)\nendif()\n"
        ),
    }
    esp_idf = {
        "CMakeLists.txt": 'idf_component_register(SRCS "src/midge.c" INCLUDE_DIRS "src")\n',
        "idf_component.yml": f'version: "{version}"\ndescription: "{SUMMARY}"\n',
    }
    return {
        "single-file": (".", {}),
        "arduino/Midge": (
            "src",
            {"library.properties": "".join(f"{k}={v}\n" for k, v in properties.items())},
        ),
        "esp-idf/midge": ("src", esp_idf),
        "platformio/Midge": ("src", {"library.json": json.dumps(library, indent=2) + "\n"}),
        "zephyr/midge": ("src", zephyr),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    header, source = join()
    (version,) = re.findall(r'#define MIDGE_VERSION "(.+)"', header)
    library = {"midge.h": header, "midge.c": source, **facade()}
    for name, (sources, manifests) in layouts(version).items():
        files = {f"{sources}/{path}": text for path, text in library.items()} | manifests
        for path, text in files.items():
            (folder / name / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / name / path).write_text(text)
        shutil.copy(ROOT / "LICENSE", folder / name)


if __name__ == "__main__":
    main()
