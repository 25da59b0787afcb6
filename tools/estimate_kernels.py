"""Estimate how near the matrix products' inner loops come to their processors' limits.

llvm-mca times each loop, as it was built, beside the same loop with only its multiplications. This
fails if a loop touches the stack, or reaches less than the target. Its figures come from LLVM's
models of the processors, with all data in the first cache: they are not timings.
"""

import argparse
import re
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

TARGET = 0.85
ITERATIONS = 500


class Architecture(NamedTuple):
    triple: str
    stack: re.Pattern[str]


class Instruction(NamedTuple):
    address: int
    text: str


X86_64 = Architecture("x86_64-linux-gnu", re.compile(r"%rsp"))
AARCH64 = Architecture("aarch64-linux-gnu", re.compile(r"\bsp\b"))

# The kernels that each processor would choose, by LLVM's name for it.
X86_KERNELS = ["avx512/f32", "avx512/q8_vnni", "avx512/q8_vnni_wide"]
PROCESSORS = {
    "neoverse-n1": (AARCH64, ["neon/f32", "neon/q8_dot", "neon/q8"]),
    "neoverse-v1": (AARCH64, ["neon/f32", "neon/q8_i8mm", "neon/q8_dot", "neon/q8"]),
    "icelake-server": (X86_64, X86_KERNELS),
    "znver4": (X86_64, X86_KERNELS),
}
MAIN_TILE = "gemm_tall_4"  # All of those kernels have panels of four vectors.
MULTIPLICATION = re.compile(r"fmla|smlal|sdot|smmla|vfmadd|vpdp")
BRANCH = re.compile(r"(?:j\w+|b|b\.\w+)\s+0x([0-9a-f]+)")


def output_of(command: list[str], text: str = "") -> str:
    return subprocess.run(command, input=text, stdout=subprocess.PIPE, text=True, check=True).stdout


def disassemble(path: Path) -> list[Instruction]:
    options = ["--no-show-raw-insn", f"--disassemble-symbols={MAIN_TILE}"]
    listing = output_of(["llvm-objdump-19", *options, str(path)])
    lines = re.findall(r"^ *([0-9a-f]+):\s+([^<\n]*)", listing, re.MULTILINE)
    return [Instruction(int(address, 16), text.strip()) for address, text in lines]


def multiplications(loop: list[str]) -> list[str]:
    return [text for text in loop if MULTIPLICATION.match(text)]


def inner_loop(code: list[Instruction]) -> list[str]:
    """The shortest stretch that a branch repeats, of those that multiply the most."""
    loops = [
        [text for address, text in code if int(branch[1], 16) <= address <= last.address]
        for last in code
        if (branch := BRANCH.match(last.text))
    ]
    loop = min(loops, key=lambda loop: (-len(multiplications(loop)), len(loop)), default=[])
    if not multiplications(loop):
        raise ValueError(f"{MAIN_TILE} has no loop that multiplies")
    return [BRANCH.sub(lambda branch: f"{branch[0].split()[0]} .", text) for text in loop]


def cycles(loop: list[str], architecture: Architecture, processor: str) -> float:
    options = [f"-mtriple={architecture.triple}", f"-mcpu={processor}", f"-iterations={ITERATIONS}"]
    report = output_of(["llvm-mca-19", *options], "\n".join(loop))
    return int(re.findall(r"Total Cycles: +(\d+)", report)[0]) / ITERATIONS


def corrected(loop: list[str], processor: str) -> list[str]:
    """LLVM has a broadcast from memory take one of Zen 4's multipliers. It is only a load."""
    if processor != "znver4":
        return loop
    return [re.sub(r"^vp?broadcast\w+(?=\s+\S*\()", "vmovups", text) for text in loop]


def judge(loop: list[str], architecture: Architecture, processor: str) -> tuple[str, bool]:
    """A row of the table, and whether the loop is good enough."""
    bare = cycles(multiplications(loop), architecture, processor)
    share, corrected_share = (
        bare / cycles(code, architecture, processor) for code in (loop, corrected(loop, processor))
    )
    spills = sum(bool(architecture.stack.search(text)) for text in loop)
    row = f"{share:6.0%} {corrected_share:10.0%} {spills:7}"
    return row, corrected_share >= TARGET and not spills


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("x86_64", type=Path, help="a build folder for x86-64")
    parser.add_argument("aarch64", type=Path, help="a build folder for 64-bit Arm")
    args = parser.parse_args()
    print(f"{'Processor':15} {'Kernel':20}  Share  Corrected  Spills")
    all_good = True
    for processor, (architecture, kernels) in PROCESSORS.items():
        build = args.x86_64 if architecture is X86_64 else args.aarch64
        for kernel in kernels:
            path = build / f"src/CMakeFiles/midge_internal.dir/kernels/{kernel}.c.o"
            if not path.is_file():
                parser.error(f"{path} has not been built")
            row, is_good = judge(inner_loop(disassemble(path)), architecture, processor)
            print(f"{processor:15} {kernel:20} {row}{'' if is_good else '  FAILS'}")
            all_good &= is_good
    return 0 if all_good else 1


if __name__ == "__main__":
    sys.exit(main())
