"""Runs `warpfit optimize` on programs that are already built, and tabulates what it found.

Usage: optimize_programs.py WARPFIT LIST [OPTIMIZE-OPTION...]. Each line of LIST is a program's
folder, relative to LIST, and then the command that runs it there.
"""

import json
import os
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path


def measure(warpfit: Path, folder: Path, command: list[str]) -> tuple[float, float] | None:
    """Prints a program's row. Returns its top kernel's gain, and the seconds taken."""
    with tempfile.TemporaryDirectory() as home:
        start = time.monotonic()
        done = subprocess.run(
            [str(warpfit), "optimize", "--json", *sys.argv[3:], "--", *command],
            cwd=folder,
            env={**os.environ, "XDG_CACHE_HOME": home, "XDG_DATA_HOME": home},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            errors="replace",
            check=False,
        )
        seconds = time.monotonic() - start
    if done.returncode != 0:
        print(f"| {folder.name} | | | {seconds:.1f} | {done.stderr.splitlines()[-1]} |")
        return None
    result = json.loads(done.stdout)
    top = result["kernels"][0]
    outcome = top["reason"] or "; ".join(top["changes"])
    print(
        f"| {folder.name} | {top['gain']:.2f} | {result['gain']:.2f} | {seconds:.1f} | {outcome} |"
    )
    return top["gain"], seconds


def main() -> None:
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    warpfit, listing = Path(sys.argv[1]).resolve(), Path(sys.argv[2])
    programs = [words for words in map(shlex.split, listing.read_text().splitlines()) if words]
    print("| Program | Top kernel's gain | All kernels' | Seconds | Top kernel's outcome |")
    rows = [measure(warpfit, listing.parent / folder, command) for folder, *command in programs]
    finished = [row for row in rows if row]
    if finished:
        gains, seconds = zip(*finished, strict=True)
        print(
            f"{len(finished)} of {len(rows)} finished. Geometric mean of the top kernels' gains: "
            f"{statistics.geometric_mean(gains):.2f}. Median seconds, with the program's own runs: "
            f"{statistics.median(seconds):.1f}"
        )
    if len(finished) < len(rows):
        sys.exit(1)


if __name__ == "__main__":
    main()
