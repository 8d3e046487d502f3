"""Finds which of Kernel Tuner's strategies comes within 3% of the optimum in the fewest configs.

Usage: choose_strategy.py RECORDING.json.gz [STRATEGY...]
The recording is the gemm's, from tuning/served_vs_exhaustive.py or `warpfit export`. This runs in
Kernel Tuner's simulation mode, so it needs no GPU.
"""

import gzip
import statistics
import sys
import tempfile
from pathlib import Path

from gemm_space import SPEC, near_optimum
from peer_sweep import Watch, tune

# All that search a discrete space for one objective and need no further package.
STRATEGIES = [
    *("adaptive_tabu_greywolf", "basinhopping", "bayes_opt", "diff_evo", "dual_annealing"),
    *("firefly_algorithm", "genetic_algorithm", "greedy_ils", "greedy_mls", "hybrid_vndx"),
    *("mls", "ordered_greedy_mls", "pso", "random_sample", "simulated_annealing"),
]
SEEDS = range(101, 116)
CAP_CONFIGS = 200


def configs_needed(strategy: str, seed: int, goals: set[str], cache: Path) -> float:
    watch = Watch(goals, cap_configs=CAP_CONFIGS, cap_s=60)
    options = {"strategy": strategy, "strategy_options": {"max_fevals": 1_000_000}}
    tune(watch, seed, [], tune_params=SPEC["defines"], cache=cache, simulation_mode=True, **options)
    return len(watch.tried) if watch.reached() else float("inf")


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    recording = Path(sys.argv[1])
    goals = near_optimum(recording)
    print(f"{len(goals)} configs are within 3% of the optimum.\n")
    print(f"| Strategy | Median configs | Seeds that need over {CAP_CONFIGS} |\n|---|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        cache = Path(folder) / "cache.json"
        cache.write_bytes(gzip.decompress(recording.read_bytes()))
        for strategy in sys.argv[2:] or STRATEGIES:
            needed = [configs_needed(strategy, seed, goals, cache) for seed in SEEDS]
            misses = f"{needed.count(float('inf'))} of {len(needed)}"
            print(f"| {strategy} | {statistics.median(needed)} | {misses} |", flush=True)


if __name__ == "__main__":
    main()
