"""Kernel Tuner's problem size, grid divisors and shared memory, as the launch fields of a spec."""

import functools
import itertools
import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from ._library import InputError
from ._search_space import FUNCTIONS, PartialConfig, SearchSpace, Unbound, as_list, plain

Formula = int | str | Callable[[Any], Any]
Divisors = Formula | Sequence[Formula] | None

MAX_FORMULA_LENGTH = 16_384
MAX_TABLE_ROWS = MAX_FORMULA_LENGTH // 3


class Geometry:
    def __init__(
        self,
        space: SearchSpace,
        problem_size: Formula | Sequence[Formula],
        divisors: Sequence[Divisors],
        smem_args: Mapping[str, Formula] | None,
    ) -> None:
        self._space = space
        if callable(problem_size):
            rank = len(as_list(problem_size(space.default({}))))
            extents = [functools.partial(extent_of, problem_size, axis) for axis in range(rank)]
        else:
            extents = as_list(problem_size)
        if not 1 <= len(extents) <= 3:
            raise InputError(f"problem_size has {len(extents)} extents, and may have 1 to 3")
        self.grid = [
            self._blocks(axis, extent, as_list(side if given is None else given) or [1])
            for axis, extent, side, given in zip(
                "xyz", extents, space.block, divisors, strict=False
            )
        ]
        size = (smem_args or {}).get("size", 0)
        self.shared_bytes = self._table("smem_args", size) if callable(size) else str(size)

    def grid_of(self, config: Mapping[str, Any]) -> list[int]:
        names = FUNCTIONS | self._space.to_spec(config)
        return [*(int(eval(blocks, names)) for blocks in self.grid), 1, 1][:3]

    def _blocks(self, axis: str, extent: Formula, factors: list[Formula]) -> str:
        items = self._formula("problem_size", extent)
        each = " * ".join(self._formula(f"grid_div_{axis}", factor) for factor in factors)
        if any(map(callable, [extent, *factors])):  # A function may return a fraction.
            return f"ceil({items} / ({each}))"
        return f"ceil_div({items}, {each})"

    def _formula(self, field: str, given: Formula) -> str:
        if callable(given):
            return f"({self._table(field, given)})"
        text = str(plain(given))
        return f"int({text})" if "/" in text.replace("//", "") else f"({text})"

    def _table(self, field: str, function: Callable[[Any], Any]) -> str:
        """A function cannot go into a spec, so its results do, for the tunables that it reads."""
        values = self._space.values
        read: list[str] = []
        while math.prod(len(values[name]) for name in read) <= MAX_TABLE_ROWS:
            try:
                results = [
                    result_of(function, PartialConfig(values, dict(zip(read, row, strict=True))))
                    for row in itertools.product(*(values[name] for name in read))
                ]
            except Unbound as unbound:
                read.append(unbound.name)
                continue
            index = "0"
            for name in read:
                listed, count = [*map(plain, values[name])], len(values[name])
                place = f"sum([at_ for at_ in range({count}) if {listed}[at_] == {name}])"
                index = f"({index}) * {count} + {place}"
            if len(table := f"{results}[{index}]") < MAX_FORMULA_LENGTH:
                return table
            break
        raise InputError(
            f"{field}: this function of {', '.join(read)} has too many results to list; "
            'write it as a string, such as "block_size_x * tile"'
        )


def extent_of(problem_size: Callable[[Any], Any], axis: int, config: Mapping[str, Any]) -> Any:
    return as_list(problem_size(config))[axis]


def result_of(function: Callable[[Any], Any], config: Mapping[str, Any]) -> int | float | str:
    try:
        return plain(function(config))
    except ZeroDivisionError:
        return 0  # The restrictions may rule this config out. If not, it cannot launch.
