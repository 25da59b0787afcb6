import runpy
import subprocess
from pathlib import Path

import pytest

TOOL = runpy.run_path(str(Path(__file__).parents[2] / "tools" / "check_firmware.py"))


def symbols(folder, source):
    """The host's tools list symbols as the cross tools do."""
    (folder / "part.c").write_text(source)
    subprocess.run(["cc", "-c", "-fno-builtin", "-fno-pic", "part.c"], cwd=folder, check=True)
    subprocess.run(["ar", "rc", "part.a", "part.o"], cwd=folder, check=True)
    return TOOL["symbols_of"]("nm", folder / "part.a")


@pytest.mark.parametrize(
    ("statement", "fault"),
    [
        ("return strlen(text) + from_libm();", None),
        ("static const int table[] = {1, 2}; return table[*text];", None),
        ("return !malloc(1);", "uses malloc"),
        ("return !strdup(text);", "uses strdup"),
        ("return puts(text);", "uses puts"),
        ("abort();", "uses abort"),
        ("static int calls; return calls++;", "has the mutable global calls"),
        ("static int calls = 1; return calls++;", "has the mutable global calls"),
    ],
)
def test_faults(tmp_path, statement, fault):
    support = symbols(tmp_path, "int puts(const char *); int from_libm(void) { return puts(0); }")
    headers = "".join(f"#include <{name}.h>\n" for name in ("stdio", "stdlib", "string"))
    core = symbols(tmp_path, f"{headers}int from_libm(void); int f(char *text) {{ {statement} }}")
    faults = list(TOOL["faults_in"](core, support))
    assert [f"part.o {fault}" in found for found in faults] == ([True] if fault else [])
