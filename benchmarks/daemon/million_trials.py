"""Imports, exports, merges and deletes a million trials, while another process writes to the store.

Usage: million_trials.py [TRIALS]
Prints each step's time, its peak memory, and the other writer's longest wait for the lock.
"""

import contextlib
import json
import os
import random
import re
import sqlite3
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from pathlib import Path

from running_daemon import TOKEN, WARPFIT, Daemon

NAMES = "abcdefg"


def write_cache(file: Path, configs: range) -> None:
    """A Kernel Tuner cache with seven samples in each row, in an order that is not the configs'."""
    chance = random.Random(configs.start)
    header = {
        "kernel_name": "k",
        "device_name": "NVIDIA A100",
        "tune_params_keys": list(NAMES),
        "tune_params": {name: list(range(10)) for name in NAMES},
    }
    with file.open("w") as text:
        text.write(json.dumps(header)[:-1] + ', "cache": {')
        for number in configs:
            digits = f"{number * 7919 % 10**7:07}"
            base = 1 + chance.random()
            times = [round(base + chance.random() / 50, 6) for _ in range(7)]
            config = dict(zip(NAMES, map(int, digits), strict=True))
            row = {**config, "time": sum(times) / 7, "times": times}
            text.write(f'{"," * (number > configs.start)}\n"{",".join(digits)}": {json.dumps(row)}')
        text.write("}}")


@contextlib.contextmanager
def other_writer(store: Path) -> Iterator[list[float]]:
    """Takes the write lock 20 times a second, waiting as warpfit does, and lists its waits."""
    waits = [0.0]
    done = threading.Event()

    def write() -> None:
        with contextlib.closing(sqlite3.connect(store, timeout=0)) as database:
            while not done.wait(0.05):
                started = time.perf_counter()
                while not database.in_transaction:
                    try:
                        database.execute("BEGIN IMMEDIATE")
                    except sqlite3.OperationalError:
                        time.sleep(0.002)
                waits.append(time.perf_counter() - started)
                database.rollback()

    thread = threading.Thread(target=write)
    thread.start()
    try:
        yield waits
    finally:
        done.set()
        thread.join()


def measure(step: str, store: Path, *words: object) -> None:
    subprocess.run([WARPFIT, "kernels", f"--db={store}"], check=True, capture_output=True)
    command = [str(WARPFIT), *map(str, words), "--json", f"--db={store}"]
    environment = os.environ | {"WARPFIT_TOKEN": TOKEN}
    with other_writer(store) as waits:
        started = time.perf_counter()
        with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE) as process:
            assert process.stdout is not None
            said = process.stdout.read().decode()
            _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
    assert status == 0, step
    counts = ", ".join(re.findall(r'"(?:stored|trials)": ?\d+', said))
    print(
        f"{step}: {seconds:.1f} s, {usage.ru_maxrss >> 10} MiB, "
        f"longest wait {max(waits):.2f} s; {counts}",
        flush=True,
    )


def main() -> None:
    trials = int(sys.argv[1]) if len(sys.argv) > 1 else 1_000_000
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        first, second, cache = folder / "first.db", folder / "second.db", folder / "cache.json"
        write_cache(cache, range(trials))
        print(f"a cache of {trials} trials, {cache.stat().st_size >> 20} MiB")
        measure("import", first, "import", cache)
        for form in ("t4", "kernel-tuner", "csv"):
            measure(f"export {form}", first, "export", "k", "--format", form, "-o", cache)
        measure("merge", second, "merge", first)
        daemon = Daemon(folder)
        try:
            measure("merge into a daemon", daemon.store, "merge", first, "--server", daemon.url)
            status = Path(f"/proc/{daemon.process.pid}/status").read_text()
            (peak_kib,) = re.findall(r"VmHWM:\s+(\d+)", status)
            print(f"  the daemon: {int(peak_kib) >> 10} MiB")
        finally:
            daemon.kill()
        write_cache(cache, range(trials * 9 // 10, trials * 11 // 10))
        measure("import of a fifth as many, half of them known", second, "import", cache)
        measure("delete", first, "delete", "k")
        print(f"  the store is left with {first.stat().st_size >> 10} KiB")


if __name__ == "__main__":
    main()
