"""Finds which of Kernel Tuner's strategies comes within 3% of the optimum in the fewest configs.

Usage: choose_strategy.py PROBLEM FOLDER [STRATEGY...]
The folder is that of `side_by_side.py record`. This runs in Kernel Tuner's simulation mode, so it
needs no GPU.
"""

import json
import statistics
import sys
import tempfile
from pathlib import Path

from peer_sweep import Watch, kernel_of, tune
from problems import PROBLEMS, Problem

# All that search a discrete space for one objective and need no further package.
STRATEGIES = [
    *("adaptive_tabu_greywolf", "basinhopping", "bayes_opt", "diff_evo", "dual_annealing"),
    *("firefly_algorithm", "genetic_algorithm", "greedy_ils", "greedy_mls", "hybrid_vndx"),
    *("mls", "ordered_greedy_mls", "pso", "random_sample", "simulated_annealing"),
]
SEEDS = range(101, 116)
CAP_CONFIGS = 200


def configs_needed(
    problem: Problem, strategy: str, seed: int, goals: set[str], cache: Path
) -> float:
    watch = Watch(problem, goals, cap_configs=CAP_CONFIGS, cap_s=60)
    options = {"strategy": strategy, "strategy_options": {"max_fevals": 1_000_000}}
    tune(
        watch,
        seed,
        [],
        tune_params=problem.spec["defines"],
        cache=cache,
        simulation_mode=True,
        **options,
    )
    return len(watch.tried) if watch.reached() else float("inf")


def main() -> None:
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    problem, recordings = PROBLEMS[sys.argv[1]], Path(sys.argv[2])
    goals = problem.near_optimum(recordings)
    print(f"{len(goals)} configs are within 3% of the optimum.\n")
    print(f"| Strategy | Median configs | Seeds that need over {CAP_CONFIGS} |\n|---|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        cache = Path(folder) / "cache.json"
        # Kernel Tuner's size has only the axes of the grid.
        size = {"problem_size": kernel_of(problem)["problem_size"]}
        cache.write_text(json.dumps(json.loads(problem.recording_in(recordings)) | size))
        for strategy in sys.argv[3:] or STRATEGIES:
            needed = [configs_needed(problem, strategy, seed, goals, cache) for seed in SEEDS]
            misses = f"{needed.count(float('inf'))} of {len(needed)}"
            print(f"| {strategy} | {statistics.median(needed)} | {misses} |", flush=True)


if __name__ == "__main__":
    main()
