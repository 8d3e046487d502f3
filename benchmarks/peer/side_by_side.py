"""Runs warpfit and Kernel Tuner, one after the other and with cold caches, on the same kernel.

Each run prints one line of JSON as it ends, and the last line compares the two.
"""

import argparse
import gzip
import json
import math
import os
import shutil
import signal
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from typing import Any

from problems import GEMM, PROBLEMS, ROOT, SMALL_SPACE, Problem

WARPFIT = Path(os.environ.get("WARPFIT_BUILD", ROOT / "build")) / "bin" / "warpfit"
CACHES = ("XDG_CACHE_HOME", "XDG_DATA_HOME", "CUDA_CACHE_PATH", "CUPY_CACHE_DIR", "POCL_CACHE_DIR")
CORES = len(os.sched_getaffinity(0))
FIRST_BATCH = CORES + 2
Run = dict[str, Any]


def cold_environment(home: str) -> dict[str, str]:
    return os.environ | {name: f"{home}/{name}" for name in CACHES}


def run_cold(*command: object) -> tuple[Any, float]:
    """The JSON that a command prints when every cache and store is empty, and its wall time."""
    with tempfile.TemporaryDirectory() as home:
        started = time.perf_counter()
        output = subprocess.check_output(list(map(str, command)), env=cold_environment(home))
        seconds = time.perf_counter() - started
        return json.loads(output), seconds


def report(tool: str, run: Run) -> Run:
    rounded = {key: round(v, 3) if isinstance(v, float) else v for key, v in run.items()}
    print(tool, json.dumps(rounded), flush=True)
    return run


def run_peer(*options: object) -> Run:
    script = Path(__file__).with_name("peer_sweep.py")
    with tempfile.TemporaryDirectory() as folder:
        run, _ = run_cold(sys.executable, script, "--cache", f"{folder}/cache.json", *options)
    return report("Kernel Tuner", run)


def tune_command(problem: Problem, *options: object) -> list[str]:
    size = ",".join(f"{axis}={extent}" for axis, extent in problem.size.items())
    return list(map(str, (WARPFIT, "tune", problem.folder, "--size", size, "--json", *options)))


def run_warpfit(problem: Problem, keep: Path, *options: object) -> Run:
    sweep, seconds = run_cold(*tune_command(problem, *options))
    keep.write_text(json.dumps(sweep))
    result = sweep["results"][0]
    trials = sorted(result["trials"], key=lambda trial: trial["elapsed_s"])
    return {
        "seconds": seconds,
        "configs": len(trials),
        "first_trial_s": trials[0]["elapsed_s"],
        "last_trial_s": trials[-1]["elapsed_s"],
        "compile_s_on_each_core": sum(trial["compile_ms"] for trial in trials) / 1000 / CORES,
        "best_us": result["best"]["time_us"],
    }


def copy_of(problem: Problem, folder: Path, **changes: object) -> Problem:
    shutil.copytree(problem.folder, folder, dirs_exist_ok=True)
    (folder / "kernel.json").write_text(json.dumps(problem.spec | changes))
    return Problem(folder, problem.size)


def exhaustive(args: argparse.Namespace) -> None:
    small = copy_of(GEMM, args.out / "small-gemm", defines=SMALL_SPACE)
    ours = report("warpfit", run_warpfit(small, args.out / "exhaustive.json", "--exhaustive"))
    print(
        f"warpfit takes {ours['seconds'] / ours['compile_s_on_each_core']:.2f} times its compiles"
    )
    if not args.without_peer:
        theirs = run_peer("gemm", "--cap", args.cap)
        bound = "at least " if theirs["configs"] < ours["configs"] else ""
        print(f"warpfit is {bound}{theirs['seconds'] / ours['seconds']:.1f} times as fast")


def record(args: argparse.Namespace) -> None:
    name, store = args.problem, args.out / "recordings.db"
    keep = args.out / f"{name}-sweep.json"
    report("warpfit", run_warpfit(PROBLEMS[name], keep, "--exhaustive", "--db", store))
    cache = subprocess.check_output(
        [WARPFIT, "export", name, "--db", store, "--format", "kernel-tuner"]
    )
    (args.out / f"{name}.json.gz").write_bytes(gzip.compress(cache))


def stored_trials(store: Path) -> list[Run]:
    """In the order of their storing. There are none until a sweep has made the store."""
    query = "SELECT config, status, details FROM trials ORDER BY id"
    try:
        with closing(sqlite3.connect(f"{store.as_uri()}?mode=ro", uri=True)) as database:
            rows = database.execute(query).fetchall()
    except sqlite3.OperationalError:
        return []
    return [
        json.loads(details) | {"config": json.loads(config), "status": status}
        for config, status, details in rows
    ]


def way_to_goal(problem: Problem, out: Path, seed: int, store: Path) -> Run:
    """Searches from cold caches until a config within 3% of the optimum has been timed."""
    goals = problem.near_optimum(out)
    earlier = len(stored_trials(store))

    def hits(trials: list[Run]) -> list[float]:
        return [
            each["elapsed_s"]
            for each in trials
            if each["status"] == "ok" and problem.key_of(each["config"]) in goals
        ]

    command = tune_command(problem, "--seed", seed, "--db", store)
    with (
        tempfile.TemporaryDirectory() as home,
        subprocess.Popen(command, env=cold_environment(home), stdout=subprocess.DEVNULL) as sweep,
    ):
        while sweep.poll() is None and not hits(stored_trials(store)[earlier:]):
            time.sleep(0.05)
        if sweep.returncode:
            raise subprocess.CalledProcessError(sweep.returncode, command)
        sweep.send_signal(signal.SIGINT)
    trials = stored_trials(store)[earlier:]
    reached_s = min(hits(trials), default=math.inf)
    configs = sum(each["elapsed_s"] <= reached_s for each in trials) if hits(trials) else math.inf
    return report("warpfit", {"seed": seed, "reached_s": reached_s, "reached_configs": configs})


def peer_median(args: argparse.Namespace, seeds: range) -> tuple[float, bool]:
    """The median seconds to the goal, or a lower bound. No run goes on once it cannot change it."""
    majority = len(seeds) // 2 + 1
    options = (args.problem, "--strategy", args.strategy, "--recordings", args.out)
    reached: list[float] = []
    missed: list[float] = []

    def try_seed(seed: int) -> None:
        if len(missed) >= majority:
            return
        run = run_peer(*options, "--cap", args.cap, "--caps", caps, "--seed", seed)
        (reached if run["reached"] else missed).append(run["seconds"])
        if len(reached) >= majority:
            Path(caps, str(sorted(reached)[majority - 1])).touch()

    with tempfile.TemporaryDirectory() as caps, ThreadPoolExecutor(args.peer_jobs) as pool:
        list(pool.map(try_seed, seeds))
    if len(reached) < majority:
        return args.cap, False
    return sorted(reached)[majority - 1], True


def search(args: argparse.Namespace) -> None:
    seeds = range(1, args.seeds + 1)
    with tempfile.TemporaryDirectory() as folder:
        runs = [
            way_to_goal(PROBLEMS[args.problem], args.out, seed, Path(folder, f"{seed}.db"))
            for seed in seeds
        ]
    ours, configs = (
        statistics.median(run[figure] for run in runs)
        for figure in ("reached_s", "reached_configs")
    )
    print(f"warpfit comes within 3% after a median of {ours:.2f} s and {configs} configs")
    if not args.without_peer:
        theirs, exact = peer_median(args, seeds)
        bound = "" if exact else "at least "
        print(f"Kernel Tuner takes {bound}{theirs:.1f} s, {theirs / ours:.1f} times as long")


def edited(args: argparse.Namespace) -> None:
    """Each seed searches, adds a comment to the source, and searches again with the same store."""
    counts = []
    for seed in range(1, args.seeds + 1):
        with tempfile.TemporaryDirectory() as folder:
            problem = copy_of(PROBLEMS[args.problem], Path(folder) / "kernel")
            store = Path(folder) / "store.db"
            way_to_goal(problem, args.out, seed, store)
            with (problem.folder / problem.spec["sources"]["cuda"]).open("a") as source:
                source.write("// An edit that keeps the ranking.\n")
            counts.append(way_to_goal(problem, args.out, seed, store)["reached_configs"])
    hits = sum(count <= FIRST_BATCH for count in counts)
    print(
        f"After the edit, {hits} of {len(counts)} searches come within 3% in {FIRST_BATCH} configs"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path, help="a folder for recordings and warpfit's sweeps")
    parser.add_argument("--cap", type=float, default=600, help="seconds for a Kernel Tuner run")
    parser.add_argument("--without-peer", action="store_true", help="run warpfit alone")
    parser.add_argument("--seeds", type=int, default=15, choices=range(1, 16, 2))
    commands = parser.add_subparsers(required=True)
    commands.add_parser("exhaustive", help="sweep 288 variants").set_defaults(run=exhaustive)
    for run, summary in (
        (record, "time all configs, by which the next two are judged"),
        (edited, "search again after an edit"),
        (search, "come within 3%% of the best"),
    ):
        command = commands.add_parser(run.__name__, help=summary)
        command.add_argument("problem", choices=PROBLEMS)
        command.set_defaults(run=run)
    command.add_argument("strategy", help="Kernel Tuner's; choose_strategy.py finds the best")
    command.add_argument("--peer-jobs", type=int, default=1, help="Kernel Tuner's runs at once")

    args = parser.parse_args()
    args.out.mkdir(parents=True, exist_ok=True)
    args.run(args)


if __name__ == "__main__":
    main()
