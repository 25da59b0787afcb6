"""The example for clusters, on the local one that it starts."""

import csv
import os
import shutil
import subprocess
import sys
from pathlib import Path

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
DIGITS = EXAMPLES / "digits"


def test_every_file_is_scored_or_reported(build_dir, tmp_path):
    (tmp_path / "deeper").mkdir()
    paths = [tmp_path / f"{'deeper/' * (i % 2)}{i}.PNG" for i in range(700)]
    for path in paths:
        shutil.copy(DIGITS / "three.png", path)
    (tmp_path / "cut.png").write_bytes(paths[0].read_bytes()[:100])
    script = EXAMPLES / "dask/classify_folder.py"
    result = subprocess.run(
        [sys.executable, script, DIGITS / "digits.tflite", DIGITS / "labels.txt", tmp_path],
        env={**os.environ, "PYTHONPATH": str(build_dir / "python")},
        capture_output=True,
        text=True,
        timeout=300,
        check=False,
    )
    assert (result.returncode, "cut.png" in result.stderr) == (1, True), result.stderr
    rows = list(csv.DictReader(result.stdout.splitlines()))
    assert sorted(row["file"] for row in rows) == sorted(map(str, paths))
    assert {row["label"] for row in rows} == {"three"}
