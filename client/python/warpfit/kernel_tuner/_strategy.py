"""Which configs a call of `tune_kernel` tries."""

import itertools
import math
import random
from collections.abc import Iterator, Mapping
from typing import Any

from .._library import InputError
from .._search_space import Config, SearchSpace
from .strategies import NAMES


class Strategy:
    def __init__(self, given: Any, options: Mapping[str, Any] | None, seed: int | None) -> None:
        self.name = name_of(given)
        self.is_guided = self.name not in ("brute_force", "random_sample")
        self.options = options or {}
        self.seed = None if seed is None else int(seed)
        self.chance = random.Random(self.seed)
        limit, seconds = self.options.get("max_fevals"), self.options.get("time_limit")
        self.max_fevals = None if limit is None else int(limit)
        self.time_limit = None if seconds is None else float(seconds)
        self.fraction = self.options.get("fraction", 0.1)
        for name, value in (("max_fevals", self.max_fevals), ("time_limit", self.time_limit)):
            if value is not None and value <= 0:
                raise InputError(f"strategy_options: {name} is {value}, and must be more than 0")
        if not 0 < self.fraction <= 1:
            raise InputError(
                f"strategy_options: fraction is {self.fraction}, and must be in (0, 1]"
            )

    def configs(self, space: SearchSpace) -> Iterator[Config]:
        """Those of brute_force or random_sample."""
        if self.name == "brute_force":
            return itertools.islice(space.configs(), self.max_fevals)
        count = self.max_fevals or math.ceil(self.fraction * sum(1 for _ in space.configs()))
        return itertools.islice(space.shuffled(self.chance), count)

    def start(self, space: SearchSpace) -> Config:
        """The values of the tunables at which the script wants a guided search to start."""
        values = self.options.get("x0") if self.is_guided else None
        start = {} if values is None else dict(zip(space.values, values, strict=False))
        if start and not space.allows(start):
            raise InputError(f"strategy_options: x0 is {values}, which is no allowed config")
        return space.from_spec(start) if start else {}


def name_of(strategy: Any) -> str:
    if strategy is None or isinstance(strategy, str):
        name = strategy or "brute_force"
        if name not in NAMES:
            raise InputError(f"strategy is {name!r}, and must be one of {', '.join(sorted(NAMES))}")
        return name
    package, _, name = getattr(strategy, "__name__", "").rpartition(".")
    if package != "kernel_tuner.strategies":
        raise InputError(
            "strategy: a strategy of your own cannot drive warpfit's sweep; name any of Kernel "
            "Tuner's, such as bayes_opt, to get warpfit's guided search"
        )
    return str(name)
