"""usage: python -m midge app.py [argument ...]
       python -m midge -m module [argument ...]
       python -m midge script-on-the-path [argument ...]

Runs a program, and the Python processes that it starts, with Midge in the place of ai_edge_litert,
tflite_runtime, tf.lite and litert_lm. It takes the arguments of python.
"""

import os
import shutil
import sys
from pathlib import Path

# These names mean the `midge` command, even if the PATH has a program such as `info` or `compare`.
_COMMANDS = {"bench", "compare", "compile", "evaluate", "info", "report", "run"}


def _run_from_path(arguments: list[str]) -> None:
    """Replace this process with a program on the PATH, if the first argument names one."""
    name = arguments[0]
    if name.startswith("-") or Path(name).is_file():
        return
    if name in _COMMANDS:
        command = shutil.which("midge") or sys.exit(f"midge: {name} needs the midge command")
        os.execv(command, [command, *arguments])
    if not Path(name).exists() and (script := shutil.which(name)):
        os.execv(script, arguments)


def main() -> None:
    arguments = sys.argv[1:]
    if arguments in ([], ["-h"], ["--help"]):
        print(__doc__, end="", file=sys.stdout if arguments else sys.stderr)
        sys.exit(0 if arguments else 2)
    if sys.flags.ignore_environment:
        sys.exit("midge: this needs PYTHONPATH, which -E and -I turn off")
    stand_ins = str(Path(__file__).with_name("_stand_ins"))
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [stand_ins, os.getenv("PYTHONPATH")]))
    _run_from_path(arguments)
    # Python's own options, such as -u, come before "-m midge".
    before = sys.orig_argv[1 : -len(arguments)]
    options = before[:-2] if before[-2:] == ["-m", "midge"] else []
    os.execv(sys.executable, [sys.executable, *options, *arguments])


if __name__ == "__main__":
    main()
