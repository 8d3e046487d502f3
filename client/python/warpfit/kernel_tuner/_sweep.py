"""One call of `tune_kernel`, as the script's side of a sweep."""

import statistics
from collections.abc import Callable, Iterator, Mapping
from datetime import datetime, timezone
from typing import Any

from .._library import Error, InputError
from .._script import Answers
from .._search_space import Config, SearchSpace
from ._cache import Cache, key_of
from ._observation import Observation
from ._results import COSTS, Results
from ._strategy import Strategy
from .util import (
    CompilationFailedConfig,
    InvalidConfig,
    Row,
    RuntimeFailedConfig,
    get_config_string,
)

FAILURES = {"compile_failed": CompilationFailedConfig(), "unlaunchable": InvalidConfig()}
USUAL_MAX_THREADS = 1024


class KernelError(Error, RuntimeError):
    """A kernel does not compile, run or verify. Kernel Tuner raises a RuntimeError for these."""


class Sweep:
    """The program also runs a default config, and the best that is cached so that it can be served.

    Those enter the results only if the strategy chooses them.
    """

    def __init__(
        self,
        space: SearchSpace,
        strategy: Strategy,
        cache: Cache,
        results: Results,
        observation: Observation,
        is_checked: bool,
    ) -> None:
        self._space, self._strategy, self._cache = space, strategy, cache
        self._results, self._observation, self._is_checked = results, observation, is_checked
        self.device: Mapping[str, Any] = {}
        self.has_trials = False
        self._cached = {
            key: results.with_metrics(row)
            for key, row in cache.rows.items()
            if space.allows(row) and key == key_of(space.from_spec(row))
        }
        self._chosen: dict[str, None] = {}
        self._unchosen: dict[str, Mapping[str, Any]] = {}
        self._measurements: dict[str, Row] = {}
        self._to_choose = self._choices()

    def job(self, default: Config) -> tuple[dict[str, Any], dict[str, Any]]:
        """The job's `search`, and the members of its `request` that go with it."""
        strategy, space, objective = self._strategy, self._space, self._results.objective
        request: dict[str, Any] = {"seed": strategy.seed, "time_s": strategy.time_limit}
        if not self._is_searching():
            return {"chooses": True}, request | {"strategy": "exhaustive"}
        first = self._best_cached()
        known = [
            {"config": space.to_spec(space.from_spec(row)), "cost": objective.cost(row)}
            for row in self._cached.values()
        ]
        search = {
            "by_time": objective.is_time,
            "first": [*map(space.to_spec, first)],
            "known": known,
        }
        if space.needs_python:
            among = [default, *space.sample(strategy.chance, strategy.max_fevals or 1)]
            search["among"] = [*map(space.to_spec, among), *(each["config"] for each in known)]
        if strategy.max_fevals:
            repeated = self._cached.keys() & map(key_of, [default, *first])
            request["budget"] = strategy.max_fevals - len(self._cached) + len(repeated)
        return search, request

    def answers(self, check: Callable[[str], bool] | None) -> Answers:
        answers: dict[str, Callable[..., Any]] = {
            "resume": self._begin,
            "choose": self._choose,
            "measured": self._note_measurements,
            "record": self._record,
        }
        return answers | ({"check": check} if check else {})

    def finish(self) -> None:
        """Puts the rows in the strategy's order. If time ran out before any, the default stands."""
        if not self._results.rows:
            for key, trial in self._unchosen.items():
                self._chosen[key] = None
                self._report(key, trial)
        rows = self._results.rows
        self._results.rows = {key: rows[key] for key in self._chosen if key in rows}

    def simulate(self) -> float:
        """Takes every row from the cache. Returns the milliseconds that they took to measure."""
        if self._strategy.is_guided:
            raise InputError(
                "simulation_mode replays brute_force and random_sample; "
                f"`warpfit simulate {self._cache.path}` replays warpfit's guided search"
            )
        spent_ms = 0.0
        for config in self._strategy.configs(self._space):
            if self._strategy.time_limit and spent_ms > 1000 * self._strategy.time_limit:
                break
            if (key := key_of(config)) in self._cached:
                self._results.add(key, self._cached[key], is_new=True)
                spent_ms += sum(self._cached[key].get(cost, 0) for cost in COSTS)
            elif self._space.threads(config) <= USUAL_MAX_THREADS:
                raise InputError(
                    f"{self._cache.path} lacks {get_config_string(config)}, and simulation_mode "
                    "needs every config that the strategy tries"
                )
        return spent_ms

    def _is_searching(self) -> bool:
        limit = self._strategy.max_fevals
        return self._strategy.is_guided and (limit is None or len(self._cached) < limit)

    def _best_cached(self) -> list[Config]:
        timed = [row for row in self._cached.values() if "__error__" not in row]
        return [self._space.from_spec(self._results.objective.best(timed))] if timed else []

    def _fits_the_device(self, config: Mapping[str, Any]) -> bool:
        return bool(self._space.threads(config) <= self.device["limits"]["max_threads_per_block"])

    def _begin(self, device: Mapping[str, Any], stored: list[Config]) -> list[Config]:
        """Keeps none of the store's trials: only the cache carries results from call to call."""
        if not self.device:
            self.device = device
            self._cache.require("device_name", device["name"])
            self._results.say(f"Using: {device['name']}")
            self._space.rules.append(self._fits_the_device)
        # A sweep whose default failed begins again with another.
        self._chosen, self._results.rows = {}, {}
        if self._strategy.is_guided:
            for key in list(self._cached)[: self._strategy.max_fevals]:
                self._take_from_cache(key)
        self._to_choose = self._choices()
        return []

    def _take_from_cache(self, key: str) -> None:
        self._chosen[key] = None
        self._results.add(key, self._cached[key] | dict.fromkeys(COSTS, 0), is_new=False)

    def _choices(self) -> Iterator[Config]:
        """The configs for the program to run."""
        yield from self._best_cached()
        for config in [] if self._strategy.is_guided else self._strategy.configs(self._space):
            key = key_of(config)
            self._chosen[key] = None
            if key in self._cached:
                self._take_from_cache(key)
            elif key in self._unchosen:
                self._report(key, self._unchosen.pop(key))
            else:
                yield config

    def _choose(self, count: int) -> list[Config]:
        return [
            self._space.to_spec(config)
            for _, config in zip(range(count), self._to_choose, strict=False)
        ]

    def _note_measurements(
        self,
        config: Config,
        device: Mapping[str, Any],
        times_us: list[float],
        power_w: float | None,
        checking_s: float,
        timing_s: float,
    ) -> None:
        times = [time_us / 1000 for time_us in times_us]
        time = statistics.fmean(times)
        self._measurements[key_of(self._space.from_spec(config))] = {
            "time": time,
            "times": times,
            **self._observation.sensors(device, power_w, time),
            "verification_time": 1000 * checking_s,
            "benchmark_time": 1000 * timing_s,
        }

    def _record(self, trial: Mapping[str, Any]) -> float | None:
        self.has_trials = True
        config = self._space.from_spec(trial["config"])
        key = key_of(config)
        if key in self._cached:
            return self._results.objective.cost(self._cached[key])
        if self._is_searching() and self._fits_the_device(config):
            self._chosen[key] = None
        if key not in self._chosen:
            self._unchosen[key] = trial
            return None
        return self._results.objective.cost(self._report(key, trial))

    def _report(self, key: str, trial: Mapping[str, Any]) -> Row:
        config = self._space.from_spec(trial["config"])
        if trial["status"] == "wrong_output" and self._is_checked:
            raise KernelError(
                f"Kernel result verification failed for: {get_config_string(config)}: "
                + trial["reason"]
            )
        if trial["status"] in ("ok", "pruned"):
            outcome = self._measurements.pop(key) | self._observation.resources(trial)
            outcome["checked"] = self._is_checked
        else:
            error = FAILURES.get(trial["status"], RuntimeFailedConfig())
            outcome = {"__error__": error, "reason": trial["reason"]}
        row = config | outcome | {"compile_time": trial["compile_ms"]}
        row |= {cost: 0.0 for cost in COSTS if cost not in row}
        row = self._results.with_metrics(row | {"timestamp": str(datetime.now(timezone.utc))})
        self._cache.add(key, row)
        self._results.add(key, row, is_new=True)
        return row
