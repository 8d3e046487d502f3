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
    "replaced, with one of the four moved within its allocation",
    "replaced, with another grid than the last",
    "replaced, through cuLaunchKernelEx",
    "replaced, of a kernel that is seldom launched",
    "of a kernel that has no variant",
    "of an untuned shape",
    "whose pointers overlap",
]
HANDLES = ["CUkernel", "CUfunction"]
FIGURES = [
    "`true`, ms",
    "first launch, ms",
    "launch past run, ns",
    *(f"{place} launch, {kind}, ns" for place in ("alternating", "repeated") for kind in KINDS),
]
# The share of each kernel's launches that `run` must replace, for the figures to be what they say.
REPLACED_SHARES = {"narrow": 3 / 4, "seldom": 1, "summing": 3 / 4}


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def measure(prefix: list[str | Path], program: Path, handle: str) -> list[float]:
    start = time.perf_counter()
    output_of(*prefix, "true")
    start_ms = 1000 * (time.perf_counter() - start)
    return [start_ms, *map(float, output_of(*prefix, program, handle).split())]


def check_shares(warpfit: Path, program: Path, handle: str) -> None:
    """Ends the benchmark unless the variants serve just the launches that they should."""
    command: list[str | Path] = [warpfit, "run", "--report", "--", program, handle]
    tally = subprocess.run(command, check=True, capture_output=True, text=True).stderr
    for kernel, share in REPLACED_SHARES.items():
        counts = re.search(rf"{kernel}.*: (\d+) of (\d+) launches replaced", tally)
        if not counts or abs(int(counts[1]) / int(counts[2]) - share) > 0.01:
            sys.exit(f"Other launches are replaced than were meant to be:\n{tally}")


def print_costs(warpfit: Path, program: Path, handle: str, pair_count: int) -> None:
    pairs = [
        (measure([], program, handle), measure([warpfit, "run", "--"], program, handle))
        for _ in range(pair_count)
    ]
    print(f"| With a {handle} | As it is | Added by run: median | Least | Most |")
    for index, name in enumerate(FIGURES):
        added = [under[index] - plain[index] for plain, under in pairs]
        usual = statistics.median(plain[index] for plain, _ in pairs)
        cells = (usual, statistics.median(added), min(added), max(added))
        print(f"| {name} | {' | '.join(f'{cell:.1f}' for cell in cells)} |")


def main() -> None:
    folder = Path(sys.argv[1]).resolve()
    warpfit, program = folder / "warpfit", folder / "run_launches"
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(XDG_CACHE_HOME=home, XDG_DATA_HOME=home)
        for kernel in REPLACED_SHARES:
            output_of(warpfit, "optimize", "--kernel", kernel, "--time", "3", "--", program)
        for handle in HANDLES:
            check_shares(warpfit, program, handle)
            print_costs(warpfit, program, handle, int(sys.argv[2]) if len(sys.argv) > 2 else 15)


if __name__ == "__main__":
    main()
