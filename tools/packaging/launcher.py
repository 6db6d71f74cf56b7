"""Weft, an OpenCL implementation. PyOpenCL finds it by itself; `weft run` offers it to others."""

import os
import signal
import sys
from pathlib import Path


def main() -> None:
    # Python ignores these, and the program that `weft run` starts would inherit that.
    for ignored in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored, signal.SIG_DFL)
    os.execv(Path(__file__).with_name("bin") / "weft", ["weft", *sys.argv[1:]])
