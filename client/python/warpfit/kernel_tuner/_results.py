"""The rows that `tune_kernel` returns: their metrics, their ranking, and what is printed."""

import logging
import math
import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np

from .._library import InputError
from .._search_space import FUNCTIONS, as_list
from .util import Row, get_best_config, get_config_string

Metrics = Mapping[str, str | Callable[[Row], Any]]

COSTS = ["compile_time", "verification_time", "benchmark_time", "strategy_time", "framework_time"]
MAXIMISED = r"fitness|[GT](FLOP/[sJ]|FLOPS/W|B/s)"
LOG = logging.getLogger("warpfit.kernel_tuner")


class Objective:
    def __init__(
        self, name: Any, higher_is_better: Any, several: Mapping[str, bool] | None
    ) -> None:
        names = list(several) if several else as_list(name or "time")
        if len(names) != 1:
            raise InputError(
                f"objective: warpfit tunes for one, and not for {', '.join(names)}; "
                "combine them in one of the `metrics`"
            )
        self.name: str = names[0]
        higher = several[self.name] if several else as_list(higher_is_better)[0]
        self.is_maximised = bool(re.fullmatch(MAXIMISED, self.name) if higher is None else higher)
        self.is_time = self.name == "time" and not self.is_maximised

    def cost(self, row: Row) -> float | None:
        """Positive, and least for the best. It keeps ratios, by which the search sees progress."""
        if "__error__" in row or not math.isfinite(row[self.name]):
            return None
        value = float(row[self.name]) * (-1 if self.is_maximised else 1)
        return value * 1000 if self.is_time else math.exp(math.asinh(value * 1e9))

    def best(self, rows: Iterable[Row]) -> Row:
        return get_best_config(rows, self.name, self.is_maximised)


class Results:
    def __init__(
        self,
        tunables: Iterable[str],
        objective: Objective,
        metrics: Metrics | None,
        quiet: bool,
        verbose: bool,
    ) -> None:
        if not isinstance(metrics or {}, Mapping):
            raise InputError("metrics must be a dict of strings or functions")
        self.objective = objective
        self.rows: dict[str, Row] = {}
        self._tunables, self._metrics = list(tunables), metrics or {}
        self._quiet, self._verbose = quiet, verbose

    def say(self, text: str) -> None:
        LOG.info("%s", text)
        if not self._quiet:
            print(text)

    def with_metrics(self, measured: Row) -> Row:
        row = dict(measured)
        if "__error__" in row:
            return row
        for name, metric in self._metrics.items():
            row[name] = (
                metric(row) if callable(metric) else eval(metric, {**FUNCTIONS, "np": np, **row})
            )
        if self.objective.name not in row:
            raise InputError(f"objective: {self.objective.name!r} is not in {', '.join(row)}")
        return row

    def add(self, key: str, row: Row, is_new: bool) -> None:
        self.rows[key] = row
        if is_new and "__error__" not in row:
            self.say(self.line_of(row))
        elif is_new and self._verbose:
            self.say(f"skipping config {self.failure_of(row)}")

    def line_of(self, row: Row) -> str:
        shown = {*self._tunables, "time", self.objective.name, *self._metrics}
        return get_config_string(row, shown, {"time": "ms"})

    def failure_of(self, row: Row) -> str:
        return f"{self.line_of(row)}: {row.get('reason', row['__error__'])}"

    def conclude(self, env: dict[str, Any], elapsed_ms: float) -> tuple[list[Row], dict[str, Any]]:
        rows = list(self.rows.values())
        if rows:
            best = env["best_config"] = self.objective.best(rows)
            if "__error__" in best:
                self.say(f"\nEvery config failed, such as {self.failure_of(best)}")
            else:
                self.say(f"\nBest for {self.objective.name}:\n{self.line_of(best)}")
        totals = {f"total_{cost}": sum(row.get(cost, 0) for row in rows) for cost in COSTS}
        # Variants compile on all cores at once, so the totals can exceed the time that has passed.
        return rows, env | totals | {"overhead_time": max(0, elapsed_ms - sum(totals.values()))}
