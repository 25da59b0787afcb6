"""Each test works as a user would, in a folder outside the checkout."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from rig.toy_chat import CLOSE, chat_file, scripted

REPOSITORY = Path(__file__).resolve().parents[2]


class Shell:
    def __init__(self, folder):
        self.folder = folder
        unset = {"PYTHONPATH", "LD_LIBRARY_PATH", "PKG_CONFIG_PATH", "MAKEFLAGS", "MAKELEVEL"}
        self.variables = {name: value for name, value in os.environ.items() if name not in unset}
        self.variables["REPOSITORY"] = str(REPOSITORY)
        # These builds test a route, not the optimiser. The wheel's is a real one.
        self.variables["SKBUILD_CMAKE_BUILD_TYPE"] = "None"

    def __call__(self, script, folder=None):
        result = subprocess.run(
            ["bash", "-euo", "pipefail", "-c", script],
            cwd=folder or self.folder,
            env=self.variables,
            capture_output=True,
            text=True,
            check=False,
        )
        assert result.returncode == 0, f"{script}\n{result.stdout}\n{result.stderr}"
        return result.stdout

    def prepend(self, name, folder):
        self.variables[name] = os.pathsep.join(
            filter(None, [str(folder), self.variables.get(name)])
        )

    def use_prefix(self, prefix):
        """Does what a system does for its own prefixes."""
        (module,) = prefix.glob("lib*/**/pkgconfig/midge.pc")
        self.prepend("PATH", prefix / "bin")
        self.prepend("CMAKE_PREFIX_PATH", prefix)
        self.prepend("PKG_CONFIG_PATH", module.parent)
        self.prepend("LD_LIBRARY_PATH", module.parent.parent)

    def use_new_python(self):
        subprocess.run([sys.executable, "-m", "venv", self.folder / "venv"], check=True)
        self.prepend("PATH", self.folder / "venv/bin")

    def check_python(self, corpus):
        assert "/venv/" in self("python -c 'import midge; print(midge.__file__)'")
        self(f"python '{corpus}/check.py' --threads 2 '{corpus}/models/mlperf_vww_int8.tflite'")

    def write_language_model(self):
        (self.folder / "toy.litertlm").write_bytes(chat_file(scripted([*b"Yes", CLOSE])))


@pytest.fixture
def shell(tmp_path):
    shutil.copytree(REPOSITORY / "examples", tmp_path / "examples")
    return Shell(tmp_path)


@pytest.fixture
def repository():
    return REPOSITORY
