"""Damaged copies of the corpus's models run, are refused with a reason, or are cancelled.

`make fuzz` tries 100 truncations and 300 corruptions of each, in 2 GiB.
"""

import subprocess

import pytest

from rig.description import scaled

TRUNCATIONS, CORRUPTIONS = scaled(1), scaled(3)
MAX_MEMORY = min(scaled(32 << 20), 2 << 30)
MOST_BYTES = 1 << 20
PARTS = 8  # For several workers to share.


@pytest.mark.parametrize("part", range(PARTS))
def test_damaged_models(corpus, build_dir, part):
    models = sorted(path for path in corpus.rglob("*.tflite") if path.stat().st_size < MOST_BYTES)
    outcomes = []
    for path in models[part::PARTS]:
        command = [
            build_dir / "tests/fuzz/damage",
            path,
            *map(str, (TRUNCATIONS, CORRUPTIONS, MAX_MEMORY)),
        ]
        result = subprocess.run(command, capture_output=True, text=True, check=False)
        assert result.returncode == 0, f"{path.name}: {result.stderr}"
        outcomes.append([int(count) for count in result.stdout.split()])
    ran, refused, cancelled = map(sum, zip(*outcomes, strict=True))
    print(f"{ran} ran, {refused} were refused, and {cancelled} were cancelled")
    assert ran + refused + cancelled == len(outcomes) * (TRUNCATIONS + CORRUPTIONS)
    assert ran, "all the damage stops at the reader"
