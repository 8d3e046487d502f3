"""Runs warpfit and Kernel Tuner, one after the other and with cold caches, on the same gemm.

Each run prints one line of JSON as it ends, and the last line compares the two.
"""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from gemm_space import FOLDER, ORDER, ROOT, SMALL_SPACE, SPEC, key_of, near_optimum

WARPFIT = Path(os.environ.get("WARPFIT_BUILD", ROOT / "build")) / "bin" / "warpfit"
CACHES = ("XDG_CACHE_HOME", "XDG_DATA_HOME", "CUDA_CACHE_PATH", "CUPY_CACHE_DIR", "POCL_CACHE_DIR")
Run = dict[str, Any]


def run_cold(*command: object) -> tuple[Any, float]:
    """The JSON that a command prints when every cache and store is empty, and its wall time."""
    with tempfile.TemporaryDirectory() as home:
        environment = os.environ | {name: f"{home}/{name}" for name in CACHES}
        started = time.perf_counter()
        output = subprocess.check_output(list(map(str, command)), env=environment)
        return json.loads(output), time.perf_counter() - started


def report(tool: str, run: Run) -> Run:
    rounded = {key: round(v, 3) if isinstance(v, float) else v for key, v in run.items()}
    print(tool, json.dumps(rounded), flush=True)
    return run


def run_peer(*options: object) -> Run:
    script = Path(__file__).with_name("peer_sweep.py")
    with tempfile.TemporaryDirectory() as folder:
        run, _ = run_cold(sys.executable, script, "--cache", f"{folder}/cache.json", *options)
    return report("Kernel Tuner", run)


def run_warpfit(spec: Path, keep: Path, *options: object) -> tuple[Run, list[dict[str, Any]]]:
    size = f"m={ORDER},n={ORDER},k={ORDER}"
    sweep, seconds = run_cold(WARPFIT, "tune", spec, "--size", size, "--json", *options)
    keep.write_text(json.dumps(sweep))
    result = sweep["results"][0]
    trials = sorted(result["trials"], key=lambda trial: trial["elapsed_s"])
    run = {
        "seconds": seconds,
        "configs": len(trials),
        "first_trial_s": trials[0]["elapsed_s"],
        "last_trial_s": trials[-1]["elapsed_s"],
        "compile_s_over_all_cores": sum(trial["compile_ms"] for trial in trials) / 1000,
        "best_us": result["best"]["time_us"],
    }
    return run, trials


def exhaustive(args: argparse.Namespace) -> None:
    spec = shutil.copytree(FOLDER, args.out / "small-gemm", dirs_exist_ok=True)
    (spec / "kernel.json").write_text(json.dumps({**SPEC, "defines": SMALL_SPACE}))
    ours = report("warpfit", run_warpfit(spec, args.out / "exhaustive.json", "--exhaustive")[0])
    if not args.without_peer:
        theirs = run_peer("--cap", args.cap)
        bound = "at least " if theirs["configs"] < ours["configs"] else ""
        print(f"warpfit is {bound}{theirs['seconds'] / ours['seconds']:.1f} times as fast")


def seconds_to_goal(seed: int, goals: set[str], out: Path) -> float:
    run, trials = run_warpfit(FOLDER, out / f"seed-{seed}.json", "--seed", seed)
    hits = (trial["elapsed_s"] for trial in trials if key_of(trial["config"]) in goals)
    reached_s = float(next(hits, "inf"))
    configs = sum(trial["elapsed_s"] <= reached_s for trial in trials)
    report("warpfit", {"seed": seed, "reached_s": reached_s, "reached_configs": configs, **run})
    return reached_s


def peer_median(args: argparse.Namespace, seeds: range) -> tuple[float, bool]:
    """The median seconds to the goal, or a lower bound. No run goes on once it cannot change it."""
    majority = len(seeds) // 2 + 1
    options = ("--strategy", args.strategy, "--recording", args.recording)
    reached: list[float] = []
    for done, seed in enumerate(seeds):
        if done - len(reached) == majority and len(reached) < majority:
            break
        cap = sorted(reached)[majority - 1] if len(reached) >= majority else args.cap
        run = run_peer(*options, "--cap", cap, "--seed", seed)
        reached += [run["seconds"]] if run["reached"] else []
    if len(reached) < majority:
        return args.cap, False
    return sorted(reached)[majority - 1], True


def search(args: argparse.Namespace) -> None:
    goals = near_optimum(args.recording)
    seeds = range(1, args.seeds + 1)
    ours = statistics.median(seconds_to_goal(seed, goals, args.out) for seed in seeds)
    print(f"warpfit comes within 3% after a median of {ours:.2f} s", flush=True)
    if not args.without_peer:
        theirs, exact = peer_median(args, seeds)
        bound = "" if exact else "at least "
        print(f"Kernel Tuner takes {bound}{theirs:.1f} s, {theirs / ours:.1f} times as long")


def main() -> None:
    shared = argparse.ArgumentParser(add_help=False)
    shared.add_argument("out", type=Path, help="a folder for the JSON of warpfit's sweeps")
    shared.add_argument("--cap", type=float, default=600, help="seconds for a Kernel Tuner run")
    shared.add_argument("--without-peer", action="store_true", help="run warpfit alone")

    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(required=True)
    command = commands.add_parser("exhaustive", parents=[shared], help="sweep 288 variants")
    command.set_defaults(run=exhaustive)
    command = commands.add_parser("search", parents=[shared], help="come within 3%% of the best")
    command.add_argument("recording", type=Path, help="all its times, as a gzipped cache file")
    command.add_argument("strategy", help="Kernel Tuner's; choose_strategy.py finds the best")
    command.add_argument("--seeds", type=int, default=5, choices=[1, 3, 5])
    command.set_defaults(run=search)

    args = parser.parse_args()
    args.out.mkdir(parents=True, exist_ok=True)
    args.run(args)


if __name__ == "__main__":
    main()
