"""Counts the instructions of one step of a model, through Midge's own API and CompiledModel.

A step writes the inputs, runs, and reads the outputs. A model with a "decode" signature runs that,
for the first token of a prompt, which has the least work to hide an overhead in. Its caches are
bound: first each to one buffer, and then to two that swap roles after each step.

steps.c and steps.py call getppid after each round of steps, and Callgrind writes a count there.
Of each interface's two rounds, the first warms up.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

import midge

STEPS = 6
MOST_OVERHEAD = 0.03


def input_bytes(net: midge.CompiledModel, key: str) -> bytes:
    """Zeros, except for a mask, which hides every position but the first."""
    outputs = net.get_output_tensor_details(key)
    arrays = {
        name: np.zeros(details["shape"], details["dtype"])
        for name, details in net.get_input_tensor_details(key).items()
        if name not in outputs
    }
    if "mask" in arrays:
        arrays["mask"][..., 1:] = -np.inf
    return b"".join(array.tobytes() for array in arrays.values())


def count(command: list[str], inputs: bytes) -> list[int]:
    """The instructions of a step through each interface."""
    with tempfile.TemporaryDirectory() as folder:
        options = ["--tool=callgrind", "--dump-before=getppid", f"--callgrind-out-file={folder}/n"]
        subprocess.run(
            ["valgrind", "--quiet", *options, *command],
            input=inputs,
            env=os.environ | {"PYTHONHASHSEED": "0", "OPENBLAS_NUM_THREADS": "1"},
            check=True,
        )
        dumps = [Path(folder, f"n.{number}").read_text() for number in (2, 4)]
    return [int(re.findall(r"^totals: (\d+)", dump, re.MULTILINE)[0]) // STEPS for dump in dumps]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", help="steps.c, built")
    parser.add_argument("models", nargs="+", type=Path)
    arguments = parser.parse_args()
    programs = {
        "C": [arguments.program],
        "Python": [sys.executable, str(Path(__file__).with_name("steps.py"))],
    }
    worst = 0.0
    print("| Model | Caches | Language | Own API | CompiledModel | More |")
    print("|---|---|---|--:|--:|--:|")
    for path in arguments.models:
        net = midge.CompiledModel.from_file(path)
        decode = net.get_signature_index("decode")
        index = max(decode, 0)
        inputs = input_bytes(net, net.get_signature_by_index(index)["key"])
        for sets, caches in enumerate(["In place", "Swapped"] if decode >= 0 else [""], 1):
            for language, program in programs.items():
                own, compiled = count([*program, str(path), str(index), str(sets)], inputs)
                more = compiled / own - 1
                worst = max(worst, more)
                cells = path.stem, caches, language, f"{own:,}", f"{compiled:,}", f"{more:.2%}"
                print(f"| {' | '.join(cells)} |", flush=True)
    return worst > MOST_OVERHEAD


if __name__ == "__main__":
    raise SystemExit(main())
