"""Makes a wheel self-contained: bundles the libraries that it needs, with their licences.

    python tools/repair_wheel.py WHEEL FOLDER

The licences are Debian's, so the libraries must come from its packages.
"""

import argparse
import json
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import auditwheel.main
import auditwheel.policy
from auditwheel.libc import Libc

# manylinux expects every system to have these, but servers and containers do not.
DESKTOP_LIBRARIES = re.compile(r"lib(X|ICE|SM)")
COMMON_LICENSE = re.compile(r"/usr/share/common-licenses/([\w+-]+(?:\.\d)?)")


def bundle(wheel: Path, folder: Path) -> Path:
    # auditwheel has no option to bundle more than its policy asks.
    files = auditwheel.policy._POLICY_JSON_MAP
    policies = json.loads(files[Libc.GLIBC].read_text())
    for policy in policies:
        expected = policy["lib_whitelist"]
        policy["lib_whitelist"] = [name for name in expected if not DESKTOP_LIBRARIES.match(name)]
    files[Libc.GLIBC] = folder / "policy.json"
    files[Libc.GLIBC].write_text(json.dumps(policies))

    sys.argv = ["auditwheel", "repair", "-z", "0", "--wheel-dir", str(folder), str(wheel)]
    if auditwheel.main.main():
        sys.exit(f"auditwheel could not repair {wheel}")
    (repaired,) = folder.glob("*.whl")
    return repaired


def package_of(library: Path) -> str:
    """The Debian package that a bundled library came from. auditwheel put a hash in its name."""
    name = re.sub(r"-[0-9a-f]{8}\.", ".", library.name)
    search = ["dpkg-query", "--search", f"/usr/lib/*{name}", f"/lib/*{name}"]
    found = subprocess.run(search, capture_output=True, text=True, check=False).stdout
    if not found:
        sys.exit(f"{name} is from no Debian package, so its licence is unknown")
    return found.split(":")[0]


def add_licenses(root: Path) -> None:
    (info,) = root.glob("*.dist-info")
    folder = info / "licenses/bundled"
    for package in set(map(package_of, root.glob("*.libs/*"))):
        folder.mkdir(exist_ok=True)
        notice = Path("/usr/share/doc", package, "copyright").read_text(encoding="utf-8")
        (folder / f"{package}.txt").write_text(notice, encoding="utf-8")
        for name in set(COMMON_LICENSE.findall(notice)):
            if (text := Path("/usr/share/common-licenses", name)).exists():
                shutil.copy(text, folder)
    if folder.exists():
        metadata = (info / "METADATA").read_text(encoding="utf-8")
        declared = r"\g<0> AND LicenseRef-bundled-libraries"
        metadata = re.sub(r"(?m)^License-Expression: .*", declared, metadata, count=1)
        (info / "METADATA").write_text(metadata, encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description="Make a wheel self-contained.")
    parser.add_argument("wheel", type=Path)
    parser.add_argument("folder", type=Path, help="where the new wheel goes")
    arguments = parser.parse_args()
    wheel = [sys.executable, "-m", "wheel"]
    with tempfile.TemporaryDirectory() as name:
        repaired = bundle(arguments.wheel, Path(name))
        subprocess.run([*wheel, "unpack", "--dest", f"{name}/unpacked", repaired], check=True)
        (root,) = Path(name, "unpacked").iterdir()
        add_licenses(root)
        arguments.folder.mkdir(parents=True, exist_ok=True)
        subprocess.run([*wheel, "pack", "--dest-dir", arguments.folder, root], check=True)


if __name__ == "__main__":
    main()
