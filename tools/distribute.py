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

COMPAT = ROOT / "compat"
HEADERS = COMPAT / "include"
# The headers that programs for TFLite Micro include. Those that these include go with them.
ENTRY_POINTS = re.compile(
    r"TensorFlowLite|flatbuffers/|signal/|tensorflow/lite/(micro/|schema/|version|c/c_api_types"
    r"|kernels/(internal/(?!tensor\.h)|padding)|core/api/error_reporter)"
)
INCLUDE = re.compile(r'^#include "(tensorflow/.+)"', re.MULTILINE)
COMMON = "tensorflow/lite/core/c/common.h"
PORT = "tensorflow/lite/micro/port.h"


def without_library(common: str) -> str:
    """common.h for a program without libtensorflowlite_c, so that all its functions link."""
    types = re.sub(r"^(//.*\n)*TFL_CAPI_EXPORT[^;]*;.*\n", "", common, flags=re.MULTILINE)
    source = (COMPAT / "host/common_inline.c").read_text()
    functions = INCLUDE.sub("", source[source.index("#include") :])
    inline = re.sub(r"^(?=\w)", "static inline ", functions, flags=re.MULTILINE)
    body = types.removesuffix("#endif\n")
    return f"{body}#define MIDGE_TFLITE_WITHOUT_HEAP\n\n{inline}\n#endif\n"


def micro_headers() -> dict[str, str]:
    """The texts by their paths, with the one header in place of Midge's several."""
    names = (path.relative_to(HEADERS).as_posix() for path in HEADERS.rglob("*.*"))
    wanted = set(filter(ENTRY_POINTS.match, names))
    texts = {}
    while wanted:
        name = wanted.pop()
        text = (HEADERS / name).read_text()
        texts[name] = re.sub(r'(#include "midge/\w+\.h"\n)+', '#include "midge.h"\n', text)
        wanted.update(INCLUDE.findall(text) - texts.keys())
    texts[COMMON] = without_library(texts[COMMON])
    texts[PORT] = re.sub(r"(?<=IS_SINGLE_FILE )0.*", "1", texts[PORT])
    return texts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    header, source = join()
    (version,) = re.findall(r'#define MIDGE_VERSION "(.+)"', header)
    source += "\n" + (COMPAT / "micro/port.c").read_text()
    library = {"midge.h": header, "midge.c": source, **micro_headers()}
    for name, (sources, manifests) in layouts(version).items():
        files = {f"{sources}/{path}": text for path, text in library.items()} | manifests
        for path, text in files.items():
            (folder / name / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / name / path).write_text(text)
        for terms in ("LICENSE", "NOTICE"):
            shutil.copy(ROOT / terms, folder / name)


if __name__ == "__main__":
    main()
