"""Runs `warpfit optimize` and then `warpfit run` on programs that are already built.

Usage: programs.py WARPFIT LIST [OPTIMIZE-OPTION...]. Each line of LIST is a program's folder,
relative to LIST, and then the command that runs it there. After a `|`, a line may give a second
command with other arguments, which is run with the variants of the first.
"""

import json
import os
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path


@dataclass
class Program:
    warpfit: str
    folder: Path
    home: str

    def call(self, *words: str) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            [self.warpfit, *words],
            cwd=self.folder,
            env={**os.environ, "XDG_CACHE_HOME": self.home, "XDG_DATA_HOME": self.home},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            errors="replace",
            check=False,
        )

    def observe(self, command: list[str]) -> tuple[float, int, set[str]]:
        """One run's GPU time, status and lines of output."""
        done = self.call("profile", "--json", "--", *command)
        gpu_us = json.loads(done.stdout)["gpu_time_us"]
        return gpu_us, done.returncode, set(done.stderr.splitlines())

    def gain_under_run(self, command: list[str], first_output: str) -> float:
        """Measured anew, since the runs by which `optimize` chose would flatter its choice.

        Lines that two runs of the original both print, unlike its timings, must be printed again.
        """
        original_us, status, lines = self.observe(command)
        optimized_us, new_status, new_lines = self.observe([self.warpfit, "run", "--", *command])
        missing = (lines & set(first_output.splitlines())) - new_lines
        if missing or new_status != status:
            raise RuntimeError(f"under run, its status is {new_status} and it lacks {missing}")
        return original_us / optimized_us


def measure(program: Program, commands: list[list[str]]) -> tuple[float, float]:
    """Prints a program's row. Returns its gain under `run`, and the seconds of `optimize`."""
    start = time.monotonic()
    done = program.call("optimize", "--json", *sys.argv[3:], "--", *commands[0])
    seconds = time.monotonic() - start
    if done.returncode != 0:
        raise RuntimeError(done.stderr.splitlines()[-1])
    top = json.loads(done.stdout)["kernels"][0]
    gains = [program.gain_under_run(command, done.stderr) for command in commands]
    print(
        f"| {program.folder.name} | {top['tuned_launch_gain']:.2f} "
        f"| {', '.join(f'{gain:.2f}' for gain in gains)} | {seconds:.1f} "
        f"| {top['reason'] or '; '.join(top['changes'])} |"
    )
    return gains[0], seconds


def main() -> None:
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    warpfit, listing = str(Path(sys.argv[1]).resolve()), Path(sys.argv[2])
    lines = [line for line in listing.read_text(encoding="utf-8-sig").splitlines() if line.strip()]
    print("| Program | Top kernel's gain | GPU time under run | Seconds | Top kernel's outcome |")
    rows = []
    for line in lines:
        (folder, *command), *others = map(shlex.split, line.split("|"))
        with tempfile.TemporaryDirectory() as home:
            program = Program(warpfit, listing.parent / folder, home)
            try:
                rows.append(measure(program, [command, *others]))
            except RuntimeError as error:
                print(f"| {program.folder.name} | | | | FAILED: {error} |")
    if rows:
        gains, seconds = zip(*rows, strict=True)
        print(
            f"{len(rows)} of {len(lines)} finished. GPU time under run, geometric mean: "
            f"{statistics.geometric_mean(gains):.2f}; worst: {min(gains):.2f}. Median seconds of "
            f"optimize, with the program's own runs: {statistics.median(seconds):.1f}"
        )
    if len(rows) < len(lines):
        sys.exit(1)


if __name__ == "__main__":
    main()
