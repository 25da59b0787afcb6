import subprocess
import sys
from pathlib import Path

import pytest

SCRIPT = Path(__file__).parents[2] / "tools" / "check_includes.py"
HEADERS = [
    "cli/text.h",
    "include/midge/midge.h",
    "src/base/error.h",
    "src/format/tflite.h",
    "src/graph/node.h",
    "src/ops/op.h",
    "src/os/os.h",
    "src/runtime/core/settings.h",
    "src/runtime/heap/program.h",
    "compat/c_api/runner.h",
]


def check(root, source, line):
    for name, text in [*((header, "") for header in HEADERS), (source, f"// First.\n{line}\n")]:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    command = [sys.executable, SCRIPT, root]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    return result.returncode, result.stdout + result.stderr


@pytest.mark.parametrize(
    ("source", "line"),
    [
        ("src/ops/nn/pool.c", '#include "graph/node.h"'),
        ("src/ops/nn/pool.c", '#include "ops/op.h"'),
        ("src/base/sort.c", "#include <sys/stat.h>"),
        ("src/base/sort.c", '// #include "ops/op.h"'),
        ("cli/commands/run.c", '#include "text.h"'),
        ("examples/classify.c", "#include <midge/midge.h>"),
        ("src/runtime/heap/model.c", '#include "runtime/core/settings.h"'),
        ("generate/sample.c", '#include "midge/midge.h"'),
        ("compat/litert/model.c", '#include "midge/midge.h"'),
    ],
)
def test_allowed(tmp_path, source, line):
    assert check(tmp_path, source, line) == (0, "")


@pytest.mark.parametrize(
    ("source", "line", "folder", "target"),
    [
        ("src/graph/fold.c", '#include "ops/op.h"', "src/graph", "src/ops/op.h"),
        ("src/graph/fold.h", "  #  include <ops/op.h>", "src/graph", "src/ops/op.h"),
        ("src/graph/fold.c", '#include "../ops/op.h"', "src/graph", "src/ops/op.h"),
        ("src/steps/cpu/add.c", '#include "os/os.h"', "src/steps", "src/os/os.h"),
        ("src/backends/a.c", '#include "format/tflite.h"', "src/backends", "src/format/tflite.h"),
        ("include/midge/new.h", '#include "base/error.h"', "include/midge", "src/base/error.h"),
        ("python/module.c", '#include "../cli/text.h"', "python", "cli/text.h"),
        ("examples/classify.c", '#include "base/error.h"', "examples", "src/base/error.h"),
        (
            "src/runtime/core/a.c",
            '#include "runtime/heap/program.h"',
            "src/runtime/core",
            "src/runtime/heap/program.h",
        ),
        ("generate/sample.c", '#include "base/error.h"', "generate", "src/base/error.h"),
        ("gpu/metal/device.c", '#include "graph/node.h"', "gpu", "src/graph/node.h"),
        ("js/binding.c", '#include "os/os.h"', "js", "src/os/os.h"),
        ("compat/litert/a.c", '#include "base/error.h"', "compat/litert", "src/base/error.h"),
        (
            "compat/litert/a.c",
            '#include "c_api/runner.h"',
            "compat/litert",
            "compat/c_api/runner.h",
        ),
    ],
)
def test_refused(tmp_path, source, line, folder, target):
    message = f"{source}:2: {folder} may not include {target}\n"
    assert check(tmp_path, source, line) == (1, message)


def test_a_new_folder_needs_a_row(tmp_path):
    message = "src/new/new.c: src/new has no row in tools/check_includes.py\n"
    assert check(tmp_path, "src/new/new.c", "") == (1, message)
