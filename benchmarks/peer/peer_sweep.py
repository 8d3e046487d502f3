"""One run of Kernel Tuner on one of the problems; side_by_side.py starts it with cold caches.

Its clock starts at the call of tune_kernel, after Python's imports and a run of the default config.
"""

import argparse
import json
import random
import re
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import kernel_tuner  # type: ignore[import-not-found]
import numpy as np
from problems import PROBLEMS, SMALL_SPACE, Problem

PHASES = ("compile_time", "verification_time", "benchmark_time")


class Finished(BaseException):
    """Ends a run from inside it; no strategy catches it."""


@dataclass
class Watch:
    """Sees each result as one of Kernel Tuner's metrics, and ends the run at a goal or a cap."""

    problem: Problem
    goals: set[str]
    cap_s: float = float("inf")
    cap_configs: float = float("inf")
    caps: Path | None = None  # A folder whose files' names are lower caps, in seconds.
    tried: dict[str, dict[str, Any]] = field(default_factory=dict)
    started: float = field(default_factory=time.perf_counter)

    def seconds(self) -> float:
        return time.perf_counter() - self.started

    def reached(self) -> bool:
        return not self.goals.isdisjoint(self.tried)

    def see(self, result: dict[str, Any]) -> int:
        self.tried.setdefault(self.problem.key_of(result), result)
        lower = [float(file.name) for file in self.caps.iterdir()] if self.caps else []
        is_late = self.seconds() > min([self.cap_s, *lower])
        if self.reached() or is_late or len(self.tried) >= self.cap_configs:
            raise Finished
        return len(self.tried)


def kernel_of(problem: Problem) -> dict[str, Any]:
    """The arguments that describe a kernel to Kernel Tuner, but for its data."""
    spec = problem.spec
    grid = [re.findall(r"\w+", formula)[1:] for formula in spec["grid"]]
    return {
        "kernel_name": spec["entry"],
        "kernel_source": (problem.folder / spec["sources"]["cuda"]).read_text(),
        "problem_size": tuple(problem.size[axis] for axis, *_ in grid),
        "block_size_names": [*spec["block"], "block_size_z"],
        **{f"grid_div_{axis}": divisors for axis, (_, *divisors) in zip("xyz", grid, strict=False)},
        "lang": "cupy",
        "compiler_options": ["--std=c++17"],
        "quiet": True,
    }


def arguments_of(problem: Problem) -> list[Any]:
    random_numbers = np.random.default_rng(1)
    return [
        random_numbers.uniform(-1, 1, eval(each["count"], dict(problem.size))).astype(np.float32)
        if "count" in each
        else np.int32(problem.size[each["value"]])
        for each in problem.spec["arguments"]
    ]


def tune(watch: Watch, seed: int, arguments: list[Any], **options: Any) -> None:
    random.seed(seed)
    np.random.seed(seed)
    watch.started = time.perf_counter()
    try:
        kernel_tuner.tune_kernel(
            **kernel_of(watch.problem),
            arguments=arguments,
            restrictions=list(watch.problem.spec["constraints"]),
            metrics={"tried": watch.see},
            **options,
        )
    except Finished:
        return


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("problem", choices=PROBLEMS)
    parser.add_argument("--cache", required=True, help="a cache file that does not exist yet")
    parser.add_argument("--cap", type=float, required=True, metavar="SECONDS")
    parser.add_argument("--caps", type=Path, help="a folder in which lower caps may appear")
    parser.add_argument("--strategy", help="without one, the gemm's small space is swept whole")
    parser.add_argument("--recordings", type=Path)
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    problem = PROBLEMS[args.problem]
    spec = problem.spec

    # Kernel Tuner would import this later, on its clock.
    if args.strategy:
        _ = kernel_tuner.interface.strategy_map[args.strategy].tune
    arguments = arguments_of(problem)
    expected, *others = kernel_tuner.run_kernel(
        **kernel_of(problem), arguments=arguments, params=spec["default"]
    )
    options = {
        "tune_params": spec["defines"] if args.strategy else SMALL_SPACE,
        "strategy": args.strategy,
        # Left alone, some strategies would give up after 100 configs.
        "strategy_options": {"max_fevals": 1_000_000} if args.strategy else None,
        "answer": [expected] + len(others) * [None],
        "atol": spec["arguments"][0]["tolerance"]["absolute"],
        "cache": args.cache,
    }
    goals = problem.near_optimum(args.recordings) if args.strategy else set()
    watch = Watch(problem, goals, args.cap, caps=args.caps)
    tune(watch, args.seed, arguments, **options)

    outcome = {"seconds": watch.seconds(), "configs": len(watch.tried), "reached": watch.reached()}
    for phase in PHASES:
        outcome[phase] = sum(result[phase] for result in watch.tried.values()) / 1000
    outcome["best_us"] = 1000 * min(result["time"] for result in watch.tried.values())
    print(json.dumps(outcome))


if __name__ == "__main__":
    main()
