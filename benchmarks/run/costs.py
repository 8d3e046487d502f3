"""What `warpfit run` adds to a launch, and to a program's start.

Usage: costs.py BUILD/bin [PAIRS]. The program runs alternately without and with `run`. The driver's
pace differs between processes by more than `run` adds, so each launch is timed against the same
launch in the same process, made past `run`. Without `run`, these differences should be near zero.
"""

import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

# In the order of launches.cu.
KINDS = [
    "replaced",
    "replaced, with four pointers to check",
    "replaced, with one of the four just allocated",
    "replaced, with another grid than the last",
    "replaced, through cuLaunchKernelEx",
    "replaced, of a CUfunction",
    "of a kernel that has no variant",
    "of an untuned shape",
    "whose pointers overlap",
]
FIGURES = [
    "`true`, ms",
    "first launch, ms",
    "launch past run, ns",
    *(f"{place} launch, {kind}, ns" for place in ("alternating", "repeated") for kind in KINDS),
]
# The share of each kernel's launches that `run` must replace, for the figures to be what they say.
REPLACED_SHARES = {"narrow": 4 / 5, "summing": 2 / 3}


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def measure(prefix: list[str | Path], program: Path) -> list[float]:
    start = time.perf_counter()
    output_of(*prefix, "true")
    start_ms = 1000 * (time.perf_counter() - start)
    return [start_ms, *map(float, output_of(*prefix, program, "untuned").split())]


def optimize(warpfit: Path, program: Path, kernel: str) -> None:
    """Ends the benchmark unless the kernel's variant serves just the launches that it should."""
    report = output_of(warpfit, "optimize", "--kernel", kernel, "--time", "3", "--", program)
    command: list[str | Path] = [warpfit, "run", "--report", "--", program, "untuned"]
    tally = subprocess.run(command, check=True, capture_output=True, text=True).stderr
    counts = re.search(rf"{kernel}.*: (\d+) of (\d+) launches replaced", tally)
    if not counts or abs(int(counts[1]) / int(counts[2]) - REPLACED_SHARES[kernel]) > 0.01:
        sys.exit(f"Other launches are replaced than were meant to be:\n{report}{tally}")


def main() -> None:
    folder = Path(sys.argv[1]).resolve()
    warpfit, program = folder / "warpfit", folder / "run_launches"
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(XDG_CACHE_HOME=home, XDG_DATA_HOME=home)
        for kernel in REPLACED_SHARES:
            optimize(warpfit, program, kernel)
        pairs = [
            (measure([], program), measure([warpfit, "run", "--"], program))
            for _ in range(int(sys.argv[2]) if len(sys.argv) > 2 else 15)
        ]
    print("| | As it is | Added by run: median | Least | Most |")
    for index, name in enumerate(FIGURES):
        added = [under[index] - plain[index] for plain, under in pairs]
        usual = statistics.median(plain[index] for plain, _ in pairs)
        cells = (usual, statistics.median(added), min(added), max(added))
        print(f"| {name} | {' | '.join(f'{cell:.1f}' for cell in cells)} |")


if __name__ == "__main__":
    main()
