"""What `warpfit run` adds to a launch, and to a program's start.

Usage: costs.py BUILD/bin [PAIRS]. The program runs alternately without and with `run`. The driver's
pace differs between processes by more than `run` adds, so a process's launches are scaled by its
time for a kind of launch that `run` never sees.
"""

import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

FIGURES = [
    "first launch, ms",
    "replaced launch, ns",
    "replaced launch with another grid than the last, ns",
    "launch of an untuned shape, ns",
    "other launch, ns",
    "`true`, ms",
]


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def measure(prefix: list[str | Path], program: Path) -> list[float]:
    start = time.perf_counter()
    output_of(*prefix, "true")
    start_ms = 1000 * (time.perf_counter() - start)
    return [*map(float, output_of(*prefix, program, "16").split()), start_ms]


def at_one_pace(row: list[float], unseen_ns: float) -> list[float]:
    first_ms, *launches_ns, own_unseen_ns, start_ms = row
    scale = unseen_ns / own_unseen_ns
    return [first_ms, *(each * scale for each in launches_ns), start_ms]


def check_replaced(warpfit: Path, program: Path, report: str) -> None:
    """Ends the benchmark unless two of the kernel's three kinds of launch are replaced."""
    command: list[str | Path] = [warpfit, "run", "--report", "--", program, "16"]
    tally = subprocess.run(command, check=True, capture_output=True, text=True).stderr
    counts = re.search(r"narrow.*: (\d+) of (\d+) launches replaced", tally)
    if not counts or round(3 * int(counts[1]) / int(counts[2]), 2) != 2:
        sys.exit(f"Other launches are replaced than were meant to be:\n{report}{tally}")


def main() -> None:
    folder = Path(sys.argv[1]).resolve()
    warpfit, program = folder / "warpfit", folder / "run_launches"
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(XDG_CACHE_HOME=home, XDG_DATA_HOME=home)
        report = output_of(warpfit, "optimize", "--kernel", "narrow", "--time", "2", "--", program)
        check_replaced(warpfit, program, report)
        pairs = [
            (measure([], program), measure([warpfit, "run", "--"], program))
            for _ in range(int(sys.argv[2]) if len(sys.argv) > 2 else 15)
        ]
    pace_ns = statistics.median(plain[-2] for plain, _ in pairs)
    pairs = [(at_one_pace(plain, pace_ns), at_one_pace(under, pace_ns)) for plain, under in pairs]
    print("| | As it is | Added by run: median | Least | Most |")
    for index, name in enumerate(FIGURES):
        added = [under[index] - plain[index] for plain, under in pairs]
        usual = statistics.median(plain[index] for plain, _ in pairs)
        cells = (usual, statistics.median(added), min(added), max(added))
        print(f"| {name} | {' | '.join(f'{cell:.1f}' for cell in cells)} |")


if __name__ == "__main__":
    main()
