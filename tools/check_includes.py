"""Check that each folder includes only what docs/architecture.md allows it to."""

import argparse
import posixpath
import re
import sys
from collections.abc import Iterator
from pathlib import Path

# These use Midge as any other program does, so they include only themselves and include/midge/.
FRONT_ENDS = ["compat/litert", "generate", "gpu", "js"]
# A folder may include from itself and from the rows above it, but not from the rest of its row.
ROWS = [
    ["include/midge"],
    ["src/base"],
    ["src/numeric"],
    ["src/os"],
    ["src/kernels"],
    ["src/steps"],
    ["src/format"],
    ["src/graph"],
    ["src/ops"],
    ["src/plan"],
    ["src/backends"],
    ["src/rewrite"],
    ["src/runtime/core"],
    ["src/runtime/heap"],
    ["src/codegen", "src/testing"],
    ["compat", *FRONT_ENDS],
    ["cli", "python"],
]
# Folders above it that a folder must not know either.
HIDDEN = {
    "src/kernels": {"src/os"},
    "src/steps": {"src/os"},
    "src/format": {"src/os", "src/kernels", "src/steps"},
    "src/graph": {"src/os", "src/kernels"},
    "src/ops": {"src/os"},
    "src/plan": {"src/os", "src/kernels", "src/ops"},
    "src/rewrite": {"src/os", "src/kernels", "src/backends"},
    "src/backends": {"src/os", "src/format"},
}
INCLUDE = re.compile(r'\s*#\s*include\s*["<]([^">]+)[">]')


def allowed_folders() -> dict[str, set[str]]:
    allowed = {}
    above: set[str] = set()
    for row in ROWS:
        for folder in row:
            allowed[folder] = {folder} | (above - HIDDEN.get(folder, set()))
        above.update(row)
    return allowed | {folder: {folder, "include/midge"} for folder in ("examples", *FRONT_ENDS)}


ALLOWED = allowed_folders()


def folder_of(path: str) -> str:
    """The innermost folder that has a row, or else the one that the file is in."""
    listed = (folder for folder in ALLOWED if path.startswith(f"{folder}/"))
    return max(listed, key=len, default=posixpath.dirname(path))


def resolve(root: Path, source: str, name: str) -> str | None:
    """The file of the project that an #include names, if it names one."""
    bases = posixpath.dirname(source), "src", "include", "compat", "compat/include"
    paths = (posixpath.normpath(posixpath.join(base, name)) for base in bases)
    return next((path for path in paths if (root / path).is_file()), None)


def faults_in(root: Path, source: str) -> Iterator[str]:
    folder = folder_of(source)
    if folder not in ALLOWED:
        yield f"{source}: {folder} has no row in tools/check_includes.py"
        return
    for number, line in enumerate((root / source).read_text().splitlines(), 1):
        include = INCLUDE.match(line)
        target = include and resolve(root, source, include[1])
        if target and folder_of(target) not in ALLOWED[folder]:
            yield f"{source}:{number}: {folder} may not include {target}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root", nargs="?", type=Path, default=Path(__file__).parent.parent)
    root = parser.parse_args().root
    tops = {folder.split("/")[0] for folder in ALLOWED}
    sources = sorted(path for top in tops for path in (root / top).rglob("*.[ch]"))
    if not sources:
        parser.error(f"there are no C files in {root}")
    faults = [f for path in sources for f in faults_in(root, path.relative_to(root).as_posix())]
    for fault in faults:
        print(fault)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
