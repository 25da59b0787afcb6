"""The example for clusters, on the local one that it starts."""

import csv
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
from PIL import Image

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
DIGITS = EXAMPLES / "digits"


def test_every_file_is_scored_or_reported(build_dir, tmp_path):
    (tmp_path / "deeper").mkdir()
    paths = [tmp_path / f"{'deeper/' * (i % 2)}{i}.PNG" for i in range(700)]
    for path in paths:
        shutil.copy(DIGITS / "three.png", path)
    grey = np.asarray(Image.open(paths[0]).convert("L"))
    Image.fromarray(grey.astype(np.uint16) * 257).save(paths[1])
    Image.fromarray(np.dstack([0 * grey, 255 - grey])).save(paths[2])  # Black, on transparency.
    zeros = tmp_path / "zeros.png"  # Its later chunks are gone.
    Image.fromarray(np.random.default_rng(1).integers(0, 256, (500, 500), np.uint8)).save(zeros)
    zeros.write_bytes(zeros.read_bytes()[:30000] + bytes(300000))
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
    assert result.returncode == 1
    assert all(name in result.stderr for name in ("cut.png", "zeros.png")), result.stderr
    rows = list(csv.DictReader(result.stdout.splitlines()))
    assert sorted(row["file"] for row in rows) == sorted(map(str, paths))
    assert {row["label"] for row in rows} == {"three"}
