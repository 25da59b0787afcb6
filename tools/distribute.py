"""Write the library as one C file and one header, alone and in the layouts of firmware tools.

The file has every operator and the "mcu" and "reference" back ends, but not the "cpu" one, whose
kernels each need their own compiler flags. The headers for TFLite Micro's programs go with it.
"""

import argparse
import re
import shutil
from pathlib import Path

from library_layouts import layouts
from single_file import ROOT, join

FACADE = ROOT / "compat/include"
FACADE_FILES = re.compile(
    r"tensorflow/lite/(micro/|schema/|kernels/(?!register|builtin_op_kernels)|portable_|version"
    r"|core/api/error_reporter|(core/)?c/(common|c_api_types|builtin_op_data))"
)


def facade() -> dict[str, str]:
    """The texts by their paths, with the one header in place of Midge's several."""
    paths = {path.relative_to(FACADE).as_posix(): path for path in sorted(FACADE.rglob("*.*"))}
    return {
        name: re.sub(r'#include "midge/\w+\.h"', '#include "midge.h"', path.read_text())
        for name, path in paths.items()
        if FACADE_FILES.match(name)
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
        for terms in ("LICENSE", "NOTICE"):
            shutil.copy(ROOT / terms, folder / name)


if __name__ == "__main__":
    main()
