#!python
"""The wheel's `midge`. The program itself lies in the package, near its bundled libraries."""

import os
import signal
import sys
from importlib.util import find_spec
from pathlib import Path

# Importing the package would load NumPy, which takes longer than most runs.
package = find_spec("midge")
if package is None or package.origin is None:
    sys.exit("midge: this Python does not have the package midge")
# Python ignores these, and the program would inherit that.
for number in signal.SIGPIPE, signal.SIGXFSZ:
    signal.signal(number, signal.SIG_DFL)
os.execv(Path(package.origin).parent / "bin/midge", sys.argv)
