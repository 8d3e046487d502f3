"""Runs `warpfit optimize` and then `warpfit run` on programs that are already built.

Each line of LIST is a program's folder, relative to LIST, and then the command that runs it there.
After a `|`, a line may give a second command with other arguments, which is run with the variants
of the first. Options that are not listed here go to `optimize`.
"""

import argparse
import json
import os
import re
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

HOME_VARIABLES = ("XDG_CACHE_HOME", "XDG_DATA_HOME", "WARPFIT_LOCK_DIR")
DURATION = re.compile(r"[\d.]+ ?\(?([mun]?s|seconds)\b")


@dataclass
class Program:
    warpfit: str
    folder: Path
    home: Path

    def call(self, *words: str) -> subprocess.CompletedProcess[str]:
        done = subprocess.run(
            [self.warpfit, *words],
            cwd=self.folder,
            env=os.environ | dict.fromkeys(HOME_VARIABLES, str(self.home)),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            errors="replace",
            check=False,
        )
        with (self.home / "log").open("a") as log:
            log.write(f"$ warpfit {shlex.join(words)}\n{done.stderr}{done.stdout}")
        return done

    def observe(self, command: list[str]) -> tuple[float, int, set[str]]:
        """One run's GPU time, status and lines of output, without their durations."""
        done = self.call("profile", "--json", "--", *command)
        if not done.stdout:
            raise RuntimeError(done.stderr.splitlines()[-1])
        gpu_us = json.loads(done.stdout)["gpu_time_us"]
        return gpu_us, done.returncode, set(DURATION.sub("", done.stderr).splitlines())

    def gain_under_run(self, command: list[str], pairs: int) -> float:
        """Measured anew, since the runs by which `optimize` chose would flatter its choice.

        Lines that every run of the original prints must be printed again.
        """
        under_run = [self.warpfit, "run", "--", *command]
        runs = [(self.observe(command), self.observe(under_run)) for _ in range(pairs)]
        steady = set.intersection(*(lines for (_, _, lines), _ in runs))
        for (_, status, _), (_, new_status, new_lines) in runs:
            missing = steady - new_lines
            if missing or new_status != status:
                raise RuntimeError(f"under run, its status is {new_status} and it lacks {missing}")
        return statistics.median(original[0] / optimized[0] for original, optimized in runs)


def measure(
    program: Program, commands: list[list[str]], pairs: int, options: list[str]
) -> tuple[float, float]:
    """Prints a program's row. Returns its gain under `run`, and the seconds of `optimize`."""
    start = time.monotonic()
    done = program.call("optimize", "--json", *options, "--", *commands[0])
    seconds = time.monotonic() - start
    if done.returncode != 0:
        raise RuntimeError(done.stderr.splitlines()[-1])
    top = json.loads(done.stdout)["kernels"][0]
    gains = [program.gain_under_run(command, pairs) for command in commands]
    print(
        f"| {program.folder.name} | {top['tuned_launch_gain']:.2f} "
        f"| {', '.join(f'{gain:.3f}' for gain in gains)} | {seconds:.1f} "
        f"| {top['reason'] or '; '.join(top['changes'])} |",
        flush=True,
    )
    return gains[0], seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("warpfit", type=Path)
    parser.add_argument("list", type=Path)
    parser.add_argument(
        "--pairs", type=int, default=3, choices=range(2, 16), help="of runs with and without `run`"
    )
    parser.add_argument("--keep", type=Path, help="a folder for each program's store and log")
    parser.add_argument(
        "--jobs", type=int, default=1, help="programs at once, if they take turns on the GPU"
    )
    args, options = parser.parse_known_args()
    lines = list(filter(str.strip, args.list.read_text(encoding="utf-8-sig").splitlines()))

    def row_of(line: str) -> tuple[float, float] | None:
        (folder, *command), *others = map(shlex.split, line.split("|"))
        home = (args.keep or Path(scratch)).resolve() / Path(folder).name
        home.mkdir(parents=True, exist_ok=True)
        program = Program(str(args.warpfit.resolve()), args.list.parent / folder, home)
        try:
            return measure(program, [command, *others], args.pairs, options)
        except RuntimeError as error:
            print(f"| {program.folder.name} | | | | FAILED: {error} |", flush=True)
            return None

    print("| Program | Top kernel's gain | GPU time under run | Seconds | Top kernel's outcome |")
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(args.jobs) as pool:
        rows = list(filter(None, pool.map(row_of, lines)))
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
