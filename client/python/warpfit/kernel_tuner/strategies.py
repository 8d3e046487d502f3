"""Each of Kernel Tuner's strategies, as a value for `strategy`."""

NAMES = frozenset(
    """brute_force random_sample adaptive_tabu_greywolf basinhopping bayes_opt diff_evo
    dual_annealing firefly_algorithm genetic_algorithm greedy_ils greedy_mls hybrid_vndx minimize
    mls nsga2 nsga3 ordered_greedy_mls pso pyatf_strategies simulated_annealing skopt""".split()  # noqa: SIM905
)


def __getattr__(name: str) -> str:
    if name not in NAMES:
        raise AttributeError(f"Kernel Tuner has no strategy {name!r}")
    return name
