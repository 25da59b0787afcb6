"""Builds what `midge compile` writes into an image, and runs that here or under QEMU."""

import fcntl
import hashlib
import json
import os
import struct
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from rig.c_api import BUILD, REPOSITORY
from rig.dtypes import Array, decode, encode, numpy_type

OBJECTS = BUILD / "firmware"
EXAMPLE = REPOSITORY / "examples/firmware"
HARNESS = REPOSITORY / "tests/firmware"
FLAGS = (
    "-std=c11 -Wall -Wextra -Wpedantic -Wconversion -Wno-missing-field-initializers -Werror "
    "-ffunction-sections -fdata-sections"
)
QEMU = (
    "-display none -monitor none -serial none -nic none -icount shift=7,align=off,sleep=off "
    "-semihosting-config enable=on,target=native -kernel"
)


@dataclass(frozen=True)
class Board:
    name: str
    target: str
    prefix: str = ""  # Of the toolchain's commands.
    flags: str = ""
    emulator: str = ""
    flash_start: int = 0
    ram_start: int = 0x2000_0000
    compiler: str = ""  # If it is not the toolchain's GCC, which still does the linking.

    def __str__(self) -> str:
        return self.name


ARM = "arm-none-eabi-"
DESKTOP = Board("desktop", "portable")
SANITIZED = Board(
    "sanitized", "portable", flags="-fsanitize=address,undefined -fno-sanitize-recover=all"
)
M0 = Board("m0", "cortex-m0", ARM, "-mcpu=cortex-m0", "qemu-system-arm -M mps2-an385")
M4 = Board(
    "m4", "cortex-m4", ARM, "-mcpu=cortex-m4 -mfloat-abi=hard", "qemu-system-arm -M mps2-an386"
)
M55 = Board(
    "m55", "cortex-m55", ARM, "-mcpu=cortex-m55 -mfloat-abi=hard", "qemu-system-arm -M mps3-an547"
)
# With newlib's headers, and GCC's size of an enum.
CLANG = "clang --target=arm-none-eabi -isystem /usr/include/newlib -fshort-enums"
RISCV = Board(
    "rv32",
    "riscv32",
    "riscv64-unknown-elf-",
    "-march=rv32imac -mabi=ilp32 --specs=picolibc.specs",
    "qemu-system-riscv32 -M virt -bios none",
    0x8000_0000,
    0x8010_0000,
)


def output_of(*command: str | Path, cwd: Path | None = None) -> str:
    # Only Python needs the sanitizer that may be preloaded.
    environment = {name: value for name, value in os.environ.items() if name != "LD_PRELOAD"}
    done = subprocess.run(
        command, capture_output=True, text=True, cwd=cwd, env=environment, timeout=900, check=False
    )
    assert done.returncode == 0, f"{command[0]} gave {done.returncode}:\n{done.stdout}{done.stderr}"
    return done.stdout


def midge(*words: str | Path) -> Any:
    return json.loads(output_of(BUILD / "midge", *words, "--json"))


@cache
def _cache() -> Path:
    """It has the single-file build, and is another folder whenever the sources change."""
    paths = sorted(
        p for top in ("src", "include", "compat") for p in (REPOSITORY / top).rglob("*.*")
    )
    paths += [*sorted(REPOSITORY.glob("tools/*.py")), BUILD / "midge"]
    folder = OBJECTS / hashlib.sha256(b"".join(map(Path.read_bytes, paths))).hexdigest()[:16]
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (folder / "zephyr").exists():
            output_of(sys.executable, REPOSITORY / "tools/distribute.py", folder)
    return folder


def single_file() -> Path:
    return _cache() / "single-file"


def _compile_once(compiler: Sequence[str], source: Path) -> Path:
    """For a source that is the same for every model."""
    key = hashlib.sha256(repr(compiler).encode() + source.read_bytes()).hexdigest()[:16]
    result = _cache() / f"{source.stem}-{key}.o"
    with result.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not result.exists():
            output_of(*compiler, f"-I{EXAMPLE}", "-c", source, "-o", result)
    return result


def _read_output(file: BinaryIO, port: Any) -> Array:
    dtype, shape = port["type"], tuple(port["shape"])
    return decode(dtype, shape, file.read(len(encode(dtype, np.zeros(shape, numpy_type(dtype))))))


@dataclass
class Run:
    outputs: list[Array]
    instructions: int
    stack_bytes: int
    setup_stack_bytes: int  # What making the interpreter took.


@dataclass
class Image:
    board: Board
    path: Path
    info: Any  # What `midge info` says of the model.

    def symbols(self) -> dict[str, int]:
        """With their sizes."""
        lines = output_of(f"{self.board.prefix}nm", "-S", "-td", self.path).splitlines()
        return {
            words[-1]: int(words[1]) if len(words) == 4 else 0 for words in map(str.split, lines)
        }

    def sizes(self) -> tuple[int, int]:
        """Of flash and of static RAM."""
        text, data, bss = map(int, output_of(f"{self.board.prefix}size", self.path).split()[6:9])
        return text + data, data + bss

    def start(self) -> str:
        """Runs it in its own folder, and returns what it prints."""
        emulator = f"{self.board.emulator} {QEMU}".split() if self.board.emulator else []
        return output_of(*emulator, self.path, cwd=self.path.parent)

    def run(self, feeds: Sequence[Sequence[Array] | None]) -> list[Run]:
        """An invoke for each list of inputs, and a reset for each None."""
        folder, types = self.path.parent, [port["type"] for port in self.info["inputs"]]
        commands = (b"r" if f is None else b"i" + b"".join(map(encode, types, f)) for f in feeds)
        (folder / "inputs.bin").write_bytes(b"".join(commands))
        self.start()
        runs = []
        with (folder / "outputs.bin").open("rb") as file:
            _, setup_stack = struct.unpack("<II", file.read(8))
            while cost := file.read(8):
                outputs = [_read_output(file, port) for port in self.info["outputs"]]
                runs.append(Run(outputs, *struct.unpack("<II", cost), setup_stack))
        return runs


def _link(
    board: Board,
    folder: Path,
    compiler: Sequence[str],
    *inputs: str | Path,
    main: Path = HARNESS / "harness.c",
) -> Path:
    """Of the inputs, the strings are options, and the paths are sources or objects."""
    support = [
        EXAMPLE / "board.c" if board.emulator else HARNESS / "desktop.c",
        HARNESS / "meter.c",
    ]
    placing = (
        f"-Wl,--gc-sections,--defsym=flash_start={board.flash_start},"
        f"--defsym=ram_start={board.ram_start}"
    )
    bare = ["-nostartfiles", placing, f"-T{EXAMPLE / 'board.ld'}"] if board.emulator else []
    objects = [_compile_once(compiler, source) for source in support]
    options = [f"-I{EXAMPLE}", f"-I{folder}", *(w for w in inputs if isinstance(w, str))]
    for path in main, *(word for word in inputs if isinstance(word, Path)):
        objects.append(path if path.suffix == ".o" else folder / f"{path.stem}.o")
        if path.suffix == ".c":
            output_of(*compiler, *options, "-c", path, "-o", objects[-1])
    linker = f"{board.prefix}gcc {board.flags}".split()
    output_of(*linker, *bare, *objects, "-lm", "-o", folder / "image.elf")
    return folder / "image.elf"


def _compiler(board: Board, level: str) -> list[str]:
    return f"{board.compiler or board.prefix + 'gcc'} {board.flags} {FLAGS} {level}".split()


def _library(compiler: Sequence[str]) -> list[str | Path]:
    library = _compile_once([*compiler, "-DMIDGE_NO_MESSAGES"], single_file() / "midge.c")
    return [f"-I{single_file()}", library]


def build(
    board: Board,
    model: Path,
    folder: Path,
    *options: str,
    level: str = "-Os",
    custom_operators: Path | None = None,
    sources: Sequence[Path] = (),
) -> Image:
    """The options are those of `midge compile`. An interpreter comes from the single-file build."""
    common: list[str | Path] = [model, "--target", board.target]
    inputs: list[str | Path] = [folder / "model.c", folder / "model_constants.c", *sources]
    if custom_operators:
        headers = f"-I{REPOSITORY / 'include'}"
        output_of("cc", "-shared", "-fPIC", headers, custom_operators, "-o", folder / "own.so")
        common += ["--custom-operators", folder / "own.so"]
        inputs += [headers, custom_operators]
    midge("compile", *common, "-o", folder, *options)
    info = midge("info", *common, "--backends", "mcu")
    compiler = _compiler(board, level)
    if "--interpreter" in options:
        inputs += ["-DINTERPRETER", *_library(compiler)]
    else:
        for role in "inputs", "outputs":
            inputs.append(
                f"-D{role.upper()}=" + " ".join(f"PORT({i})" for i in range(len(info[role])))
            )
        inputs += [_compile_once(compiler, source) for source in sorted(folder.glob("midge_*.c"))]
    return Image(board, _link(board, folder, compiler, *inputs), info)


def cxx_compiler(board: Board) -> list[str]:
    flags = FLAGS.replace("-std=c11", "-std=c++11 -fno-exceptions -fno-rtti -Wshadow")
    return f"{board.prefix}g++ {board.flags} {flags} -Os".split()


def c_array(name: str, content: bytes) -> str:
    items = ",".join(map(str, content))
    return f"__attribute__((aligned(16))) const unsigned char {name}[] = {{{items}}};\n"


def build_on_facade(
    board: Board,
    source: Path,
    model: Path,
    folder: Path,
    *definitions: str,
    sources: Sequence[Path] = (),
) -> Image:
    """A C++ program for TFLite Micro, which finds the model in `model_file`."""
    (folder / "model.c").write_text(c_array("model_file", model.read_bytes()))
    options = "-DTF_LITE_STRIP_ERROR_STRINGS", *definitions, f"-I{single_file()}", f"-I{EXAMPLE}"
    program = folder / "program.o"
    output_of(*cxx_compiler(board), *options, "-c", source, "-o", program)
    compiler = _compiler(board, "-Os")
    inputs = folder / "model.c", *sources, *_library(compiler)
    path = _link(board, folder, compiler, *inputs, main=program)
    return Image(board, path, None)


def build_sketch(board: Board, sketch: Path, folder: Path) -> Image:
    """As Arduino's tools would, from the Arduino layout, with the core beside the sketch."""
    library = _cache() / "arduino/Midge/src"
    cxx = [*cxx_compiler(board), "-fno-threadsafe-statics", "-c"]
    prelude = "-DARDUINO", "-x", "c++", "-include", "Arduino.h", f"-I{sketch.parent}"
    output_of(*cxx, *prelude, f"-I{library}", f"-I{folder}", sketch, "-o", folder / "sketch.o")
    output_of(*cxx, f"-I{EXAMPLE}", sketch.with_name("core.cc"), "-o", folder / "core.o")
    compiler = _compiler(board, "-Os")
    objects = folder / "sketch.o", _compile_once(compiler, library / "midge.c")
    newlib = "--specs=nano.specs --specs=nosys.specs -Wl,--defsym=end=bss_end"
    board = replace(board, flags=f"{board.flags} {newlib}")
    return Image(board, _link(board, folder, compiler, *objects, main=folder / "core.o"), None)


def build_for_desktop(source: Path, folder: Path, *flags: str) -> Path:
    """A C++ program, with the single-file folder alone on the include path, and the sanitizers."""
    library = _compile_once(_compiler(SANITIZED, "-O0"), single_file() / "midge.c")
    program = folder / source.stem
    compiler = *cxx_compiler(SANITIZED), "-O0", *flags
    output_of(*compiler, f"-I{single_file()}", source, library, "-o", program)
    return program


def build_program(board: Board, folder: Path, main: Path, *sources: Path) -> Image:
    """A C program for the library, with the headers of the tree."""
    compiler = _compiler(board, "-Os")
    headers = (f"-I{REPOSITORY / top}" for top in ("include", "src"))
    inputs = *headers, *sources, *_library(compiler)
    return Image(board, _link(board, folder, compiler, *inputs, main=main), None)


def build_without_model(board: Board, folder: Path, level: str = "-Os") -> Image:
    folder.mkdir(parents=True, exist_ok=True)
    return Image(board, _link(board, folder, _compiler(board, level)), None)
