"""The checks for circles of files, and for private names that two files share."""

import subprocess
import sys
from pathlib import Path

import pytest

TOOLS = Path(__file__).parents[2] / "tools"


def check(tool, folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    command = [sys.executable, TOOLS / f"check_{tool}.py", folder]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    return result.returncode, result.stdout


def function(name, body=""):
    return f"void {name}(int a,\n        int b) {{\n    {body}\n}}\n"


def test_files_that_depend_one_way(tmp_path):
    files = {
        "all.h": "void midge_a(int a, int b);\nvoid midge_b(int a, int b);\n",
        "a.c": '#include "cpu/all.h"\n' + function("midge_a", "midge_b(1, 2);"),
        "b.c": '#include "cpu/all.h"\n#include "steps/a.h"\n' + function("midge_b", "// midge_a"),
    }
    assert check("cycles", tmp_path / "cpu", files) == (0, "")


@pytest.mark.parametrize(
    "files",
    [
        {"a.c": '#include "cpu/b.h"\n', "a.h": "", "b.h": '#include "cpu/a.h"\n'},
        {"a.c": function("midge_a", "midge_b();"), "b.c": function("midge_b", "midge_a();")},
    ],
    ids=["includes", "calls"],
)
def test_a_circle_of_files(tmp_path, files):
    message = f"{tmp_path / 'cpu'} has a circle of files: a -> b -> a\n"
    assert check("cycles", tmp_path / "cpu", files) == (1, message)


@pytest.mark.parametrize(
    ("declaration", "name"),
    [
        ("static int same(void) {\n}\n", "same"),
        ("static const char *const same[] = {0};\n", "same"),
        ("typedef struct {\n    int x;\n} same;\n", "same"),
        ("enum { SAME = 1 };\n", "SAME"),
    ],
)
def test_a_private_name_in_two_files(tmp_path, declaration, name):
    files = {"ops/a.c": declaration, "steps/b.c": declaration}
    message = f"{name} is declared in ops/a.c and steps/b.c: give each its own name\n"
    assert check("static_names", tmp_path, files) == (1, message)


@pytest.mark.parametrize("names", [["ops/a.c", "backends/cpu/b.c"], ["os/posix.c", "os/windows.c"]])
def test_files_that_are_never_compiled_together_may_share_a_name(tmp_path, names):
    files = dict.fromkeys(names, "static int same(void) {\n}\n")
    assert check("static_names", tmp_path, files) == (0, "")


@pytest.mark.parametrize("tool", ["cycles", "static_names"])
def test_an_empty_folder_is_an_error(tmp_path, tool):
    assert check(tool, tmp_path, {}) == (2, "")
