"""Checks that faults of the machine change no config's verdict.

Usage: same_results.py [ROUNDS [FIRST_SEED]]. Each round runs tune, a sweep in the daemon, import or
merge on an empty store, while a disk fills up, memory runs out, or processes are stopped or killed.
A command that fails is run again as it was. Once it succeeds, each config must have the status that
it has after a run without faults. A seed fixes the faults and their times, but not the scheduler.
"""

import collections
import contextlib
import itertools
import json
import os
import random
import shutil
import signal
import sqlite3
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from machine import TIMEOUT_S, Faults, empty_disks, enter_private_mounts, family, for_each

ROOT = Path(__file__).resolve().parents[2]
WARPFIT = Path(os.environ.get("WARPFIT_BUILD", ROOT / "build")).resolve() / "bin" / "warpfit"
OPERATIONS = ("tune", "serve", "import", "merge")
MOST_FAULTS = 4
SOURCE = """__kernel void k(__global float* y, int n) {
#if V == 2
#error this variant does not compile
#endif
    const int i = get_global_id(0), bx = get_local_size(0);
    if (V == 1 && bx == 256) y[(long)n << 34] = 1;
    if (i < n) y[i] = V == 1 && bx == 128 ? 2 : 1;
}"""
SPEC = {
    "name": "k",
    "sources": {"opencl": "k.cl"},
    "entry": "k",
    "sizes": {"n": 4096},
    "parameters": {"bx": [64, 128, 256]},
    "defines": {"V": [0, 1, 2]},
    "default": {"bx": 64, "V": 0},
    "block": "bx",
    "grid": "ceil_div(n, bx)",
    "arguments": [
        {"name": "y", "type": "float32", "count": "n", "access": "write"},
        {"name": "n", "type": "int32", "value": "n"},
    ],
}
KNOWN_STATUSES = {"right": 4, "wrong_output": 1, "crashed": 1, "compile_failed": 3}

Statuses = dict[str, str]


def write_inputs(folder: Path) -> None:
    (folder / "k.cl").write_text(SOURCE)
    (folder / "kernel.json").write_text(json.dumps(SPEC))
    values = {name: list(range(1, 16)) for name in "abc"}
    rows = {
        f"{a},{b},{c}": {
            "a": a,
            "b": b,
            "c": c,
            "time": a + b / c if a % 5 else "RuntimeFailedConfig",
        }
        for a, b, c in itertools.product(*values.values())
    }
    header = {"device_name": "NVIDIA A100", "kernel_name": "imported", "problem_size": [1024]}
    space = {"tune_params_keys": list(values), "tune_params": values, "objective": "time"}
    (folder / "recording.json").write_text(json.dumps({**header, **space, "cache": rows}))


class Run:
    """One operation, from its first start until it succeeds."""

    def __init__(self, folder: Path, operation: str) -> None:
        self.folder = folder
        self.operation = operation
        self.store = folder / "data" / "warpfit" / "warpfit.db"
        self.environment = os.environ | {
            "XDG_DATA_HOME": str(folder / "data"),
            "XDG_CACHE_HOME": str(folder / "cache"),
            "POCL_CACHE_DIR": str(folder / "cache" / "pocl"),
            "TMPDIR": str(folder / "tmp"),
            "WARPFIT_LOCK_DIR": str(folder / "locks"),
            "WARPFIT_TOKEN": "a-token-for-this-benchmark-only",
        }
        self.log = (folder / "log").open("w")
        self.command: subprocess.Popen[str] | None = None
        self.daemon: subprocess.Popen[str] | None = None
        self.url = ""

    def launch(self, *words: object, output: int = subprocess.DEVNULL) -> subprocess.Popen[str]:
        command = [str(word) for word in (WARPFIT, *words)]
        return subprocess.Popen(
            command, env=self.environment, stdout=output, stderr=self.log, text=True
        )

    def start(self) -> None:
        if self.operation == "serve" and (self.daemon is None or self.daemon.poll() is not None):
            self.daemon = self.launch("serve", "--port=0", output=subprocess.PIPE)
            assert self.daemon.stdout is not None
            self.url = self.daemon.stdout.readline().split()[-1]
        tune = ["tune", self.folder, "--device=opencl:0", "--exhaustive", f"--timeout={TIMEOUT_S}"]
        self.command = self.launch(
            *{
                "tune": tune,
                "serve": [*tune, "--server", self.url],
                "import": ["import", self.folder / "recording.json"],
                "merge": ["merge", self.folder / "other.db"],
            }[self.operation]
        )

    def status_after(self, seconds: float) -> int | None:
        assert self.command is not None
        with contextlib.suppress(subprocess.TimeoutExpired):
            self.command.wait(seconds)
        return self.command.returncode

    def target(self) -> int:
        process = self.daemon or self.command
        assert process is not None
        return process.pid

    def close(self) -> None:
        for process in (self.command, self.daemon):
            if process is not None and process.poll() is None:
                for_each(family(process.pid), lambda pid: os.kill(pid, signal.SIGKILL))
                process.wait()
        self.log.close()

    def statuses(self) -> Statuses:
        if not self.store.exists():
            return {}
        with contextlib.closing(sqlite3.connect(self.store, timeout=60)) as store:
            assert store.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
            if not store.execute("PRAGMA user_version").fetchone()[0]:
                return {}
            rows = store.execute(
                """SELECT config, CASE WHEN awkward_size = 'failed' THEN 'wrong at another size'
                                       WHEN status IN ('ok', 'pruned') THEN 'right' ELSE status END
                   FROM trials JOIN series ON series.id = series WHERE kernel_hash IS NOT NULL"""
            )
            return dict(rows.fetchall())


def quiet_run(folder: Path, operation: str) -> tuple[Statuses, float]:
    """Also keeps PoCL's cache for the rounds, and adds the results to the store that they merge."""
    with empty_disks(folder), contextlib.closing(Run(folder, operation)) as run:
        if (folder / "pocl").exists():
            shutil.copytree(folder / "pocl", folder / "cache" / "pocl")
        started = time.monotonic()
        run.start()
        assert run.status_after(600) == 0, (folder / "log").read_text()
        seconds = time.monotonic() - started
        if operation == "tune":
            shutil.copytree(folder / "cache" / "pocl", folder / "pocl", dirs_exist_ok=True)
        if operation in ("tune", "import"):
            assert run.launch("merge", run.store, "--db", folder / "other.db").wait() == 0
        return run.statuses(), seconds


def restore_most_of_pocl_cache(folder: Path, chance: random.Random) -> None:
    """Compiling everything in each round would take most of the time."""
    cache = shutil.copytree(folder / "pocl", folder / "cache" / "pocl")
    for program in sorted(cache.glob("*/*/program.bc")):
        if chance.random() < 0.25:
            shutil.rmtree(program.parent)


def faulty_run(run: Run, chance: random.Random, quiet: Statuses, quiet_s: float) -> list[str]:
    """Returns what happened: the name of each fault, and `rerun` for each command that failed."""
    faults = Faults(run.folder, chance)
    events: list[str] = []

    def run_again() -> None:
        stored = run.statuses()
        assert stored.items() <= quiet.items(), f"after {events}: {stored.items() - quiet.items()}"
        assert run.operation in ("tune", "serve") or stored in ({}, quiet), f"in part: {events}"
        events.append("rerun")
        run.start()

    run.start()
    count = chance.randint(1, MOST_FAULTS)
    for _ in range(count):
        status = run.status_after(chance.uniform(0, quiet_s / count))
        if status == 0:
            break
        if status is not None:
            run_again()
        events.append(faults.cause_one(run.target()))
    # The command that met the last fault may fail, and a daemon that is ending may fail one more.
    for _ in range(2):
        if run.status_after(300) not in (0, None):
            run_again()
    assert run.status_after(300) == 0, f"it does not succeed after {events}"
    differences = run.statuses().items() ^ quiet.items()
    assert not differences, f"after {events}: {sorted(differences)[:10]}"
    return events


def play_round(
    folder: Path, operation: str, chance: random.Random, quiet: Statuses, quiet_s: float
) -> list[str]:
    """A run that ends before its first fault proves nothing, and is replaced by another."""
    while True:
        with empty_disks(folder), contextlib.closing(Run(folder, operation)) as run:
            restore_most_of_pocl_cache(folder, chance)
            if events := faulty_run(run, chance, quiet, quiet_s):
                return events
        quiet_s /= 2


def main() -> None:
    rounds = int(sys.argv[1]) if len(sys.argv) > 1 else 200
    first_seed = int(sys.argv[2]) if len(sys.argv) > 2 else 0
    enter_private_mounts()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_inputs(folder)
        assert collections.Counter(quiet_run(folder, "tune")[0].values()) == KNOWN_STATUSES
        quiet = {operation: quiet_run(folder, operation) for operation in OPERATIONS}
        tally: collections.Counter[str] = collections.Counter()
        same = 0
        for seed in range(first_seed, first_seed + rounds):
            operation = OPERATIONS[seed % len(OPERATIONS)]
            try:
                events = play_round(folder, operation, random.Random(seed), *quiet[operation])
            except AssertionError as error:
                print(
                    f"seed {seed}, {operation}: {error}\n{(folder / 'log').read_text()}", flush=True
                )
                continue
            same += 1
            tally.update(events)
            print(f"seed {seed}, {operation}: {', '.join(events)}", file=sys.stderr)
    print(
        f"{same} of {rounds} rounds ended as a quiet run does, with {dict(sorted(tally.items()))}"
    )
    sys.exit(same != rounds)


if __name__ == "__main__":
    main()
