import subprocess
import sys

from rig.c_api import REPOSITORY

PAGE = REPOSITORY / "docs/operators.md"


def generate(build_dir, *options):
    command = [
        sys.executable,
        REPOSITORY / "tools/generate_operators.py",
        build_dir / "libmidge.so",
    ]
    result = subprocess.run([*command, *options], capture_output=True, text=True, check=False)
    return result.returncode, result.stderr


def test_the_page_is_current(build_dir):
    assert generate(build_dir, "--check") == (0, "")


def test_a_stale_page_is_noticed_and_rewritten(build_dir, tmp_path):
    page = tmp_path / "operators.md"
    page.write_text(PAGE.read_text().replace("`add_q8` int8, uint8", "`add_q8` int8"))
    status, message = generate(build_dir, "--check", "--page", page)
    assert status == 1
    assert "out of date" in message

    assert generate(build_dir, "--page", page) == (0, "")
    assert "`add_q8` int8, uint8" in page.read_text()
    assert (
        "| WHILE | `while` | A loop whose values change shape needs the heap." in page.read_text()
    )
