"""The program and the libraries that a wheel carries, laid out as they are installed."""

import os
import sys
from pathlib import Path

FOLDER = Path(__file__).with_name("native")
PROGRAM = FOLDER / "bin" / "warpfit"


def main() -> None:
    """The `warpfit` command that pip installs."""
    os.execv(PROGRAM, ["warpfit", *sys.argv[1:]])
