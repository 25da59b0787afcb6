"""Check that no two C files that are joined into the single file declare the same private name."""

import argparse
import re
import sys
from collections import defaultdict
from pathlib import Path

from single_file import SOURCE, SYSTEMS, sources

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


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=SOURCE)
    folder = parser.parse_args().folder
    owners = defaultdict(list)
    for path, text in sources(folder).items():
        for name in private_names(text):
            owners[name].append(path)
    if not owners:
        parser.error(f"there are no private names in {folder}")
    # Only one system's file is ever compiled, so those may have names in common.
    shared = {
        name: paths
        for name, paths in owners.items()
        if len(paths) > 1 and not set(paths) <= set(SYSTEMS)
    }
    for name, paths in sorted(shared.items()):
        print(f"{name} is declared in {' and '.join(paths)}: give each its own name")
    return 1 if shared else 0


if __name__ == "__main__":
    sys.exit(main())
