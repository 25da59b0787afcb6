"""Check from its symbols that a build of the core uses no heap, no stdio and no mutable globals."""

import argparse
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

# All that the core may take from the C library, apart from libm. None of them keeps any state.
ALLOWED = re.compile(r"mem(chr|cmp|cpy|move|set)|str(chr|cmp|cspn|len|ncmp|spn)")
UNDEFINED = "Uvw"
WRITABLE = "BbCDdGgSs"


class Symbol(NamedTuple):
    owner: str
    name: str
    kind: str  # The letter that nm gives it.


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout


def symbols_of(nm: str, library: str | Path) -> list[Symbol]:
    listing = output_of(nm, "--quiet", "--portability", "--print-file-name", library)
    return [Symbol(*found) for found in re.findall(r"\[([^\]]+)\]: (\S+) (\S)", listing)]


def faults_in(core: list[Symbol], support: list[Symbol]) -> Iterator[str]:
    defined = {symbol.name for symbol in core + support if symbol.kind not in UNDEFINED}
    for owner, name, kind in core:
        if kind in WRITABLE:
            yield f"{owner} has the mutable global {name}"
        elif name not in defined and not ALLOWED.fullmatch(name):
            yield f"{owner} uses {name}, which firmware may not have"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", type=Path, help="a static library")
    parser.add_argument("--prefix", default="arm-none-eabi-", help="of the toolchain's commands")
    arguments = parser.parse_args()
    gcc, nm = f"{arguments.prefix}gcc", f"{arguments.prefix}nm"

    core = symbols_of(nm, arguments.library)
    if not core:
        parser.error(f"there are no symbols in {arguments.library}")
    support = [
        symbol
        for name in ("libgcc.a", "libm.a")
        for symbol in symbols_of(nm, output_of(gcc, f"-print-file-name={name}").strip())
    ]
    faults = list(faults_in(core, support))
    for fault in faults:
        print(fault)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
