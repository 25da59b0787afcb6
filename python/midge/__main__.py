"""usage: python -m midge app.py [argument ...]
       python -m midge -m module [argument ...]

Runs a program, and the Python processes that it starts, with Midge in the place of
ai_edge_litert.interpreter, tflite_runtime.interpreter and litert_lm. It takes the arguments of
python.
"""

import os
import sys
from pathlib import Path


def main() -> None:
    arguments = sys.argv[1:]
    if arguments in ([], ["-h"], ["--help"]):
        print(__doc__, end="", file=sys.stdout if arguments else sys.stderr)
        sys.exit(0 if arguments else 2)
    if sys.flags.ignore_environment:
        sys.exit("midge: this needs PYTHONPATH, which -E and -I turn off")
    stand_ins = str(Path(__file__).with_name("_stand_ins"))
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [stand_ins, os.getenv("PYTHONPATH")]))
    # Python's own options, such as -u, come before "-m midge".
    before = sys.orig_argv[1 : -len(arguments)]
    options = before[:-2] if before[-2:] == ["-m", "midge"] else []
    os.execv(sys.executable, [sys.executable, *options, *arguments])


if __name__ == "__main__":
    main()
