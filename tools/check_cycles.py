"""Check that the files of each folder do not depend on one another in a circle.

A C file and its header count as one file. It depends on the headers that it includes, and on the
files whose functions it uses.
"""

import argparse
import re
import sys
from collections import defaultdict
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

COMMENT = re.compile(r"//.*")
INCLUDE = re.compile(r'^#include "(.+)"', re.MULTILINE)
# The sources are formatted, so a definition starts in the first column.
FUNCTION = re.compile(r"^(?!static)\w[^(=;\n]*\b(\w+)\([^;{]*\{", re.MULTILINE)


def dependencies(folder: Path) -> dict[str, set[str]]:
    texts = {path: COMMENT.sub("", path.read_text()) for path in sorted(folder.glob("*.[ch]"))}
    owners = {name: path.stem for path, text in texts.items() for name in FUNCTION.findall(text)}
    found: dict[str, set[str]] = defaultdict(set)
    for path, text in texts.items():
        included = (Path(name) for name in INCLUDE.findall(text))
        others = {name.stem for name in included if name.parent.name in ("", folder.name)}
        if path.suffix == ".c":
            others |= {owners[word] for word in re.findall(r"\w+", text) if word in owners}
        found[path.stem] |= others - {path.stem}
    return found


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    status = 0
    for folder in parser.parse_args().folders:
        files = dependencies(folder)
        if not files:
            parser.error(f"there are no C files in {folder}")
        try:
            TopologicalSorter(files).prepare()
        except CycleError as error:
            print(f"{folder} has a circle of files: {' -> '.join(reversed(error.args[1]))}")
            status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())
