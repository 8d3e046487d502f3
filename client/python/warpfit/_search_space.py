"""Kernel Tuner's description of a search space: candidates, and restrictions on them."""

import ast
import inspect
import itertools
import math
import random
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

from ._library import InputError

Restriction = str | Callable[..., Any]
Config = dict[str, Any]
Rule = Callable[[Mapping[str, Any]], Any]

# What a formula may call besides Python's built-in functions.
FUNCTIONS = {
    "math": math,
    "ceil_div": lambda a, b: -(-a // b),
    **{name: getattr(math, name) for name in "floor ceil sqrt log2 log exp sin cos".split()},  # noqa: SIM905
}
# Python that a spec's expressions lack.
PYTHON_ONLY = (ast.Dict, ast.Set, ast.Slice, ast.Lambda, ast.Attribute, ast.Is, ast.IsNot)
MAX_LISTED = 250_000
MAX_MISSES = 20_000
MAX_SAMPLED = 50_000
MAX_DRAWS = 250_000


def as_list(given: Any) -> list[Any]:
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]


def native(value: Any) -> Any:
    """NumPy's scalars as Python's."""
    return value.item() if getattr(value, "ndim", None) == 0 else value


def plain(value: Any) -> int | float | str:
    """A value as the compiler sees it: booleans are 1 and 0, and all but numbers are text."""
    value = native(value)
    if isinstance(value, bool):
        return int(value)
    return value if isinstance(value, int | float) else str(value)


class Unbound(Exception):
    """A function has read a tunable that has no value yet."""

    def __init__(self, name: str) -> None:
        self.name = name


class PartialConfig(Mapping[str, Any]):
    """Shows which tunables a user's function reads, by raising Unbound for those not in `bound`."""

    def __init__(self, names: Mapping[str, Any], bound: Config) -> None:
        self.names, self.bound = names, bound

    def __getitem__(self, name: str) -> Any:
        if name in self.names and name not in self.bound:
            raise Unbound(name)
        return self.bound[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.names)

    def __len__(self) -> int:
        return len(self.names)


class SearchSpace:
    """Its configs hold the user's own values; `to_spec` gives those that the program knows."""

    def __init__(
        self,
        tune_params: Mapping[str, Iterable[Any]],
        block_size_names: Sequence[str],
        restrictions: Restriction | Sequence[Restriction] | None,
    ) -> None:
        self._by_plain = {
            name: {plain(value): native(value) for value in as_list(given)}
            for name, given in tune_params.items()
        }
        self.values = {name: list(values.values()) for name, values in self._by_plain.items()}
        for name, values in self.values.items():
            if not values:
                raise InputError(f"tune_params[{name!r}] has no values")
        self.block_names = [
            *block_size_names,
            *(f"block_size_{axis}" for axis in "xyz"[len(block_size_names) :]),
        ]
        self.block = [
            name if name in self.values else absent
            for name, absent in zip(self.block_names, ["256", "1", "1"], strict=False)
        ]
        given = as_list(restrictions or [])
        self.rules = [self._rule_of(restriction) for restriction in given]
        self.constraints = [text for text in given if self._fits_a_spec(text)]
        self.needs_python = len(self.constraints) < len(given)
        """Whether some restriction is not among the spec's `constraints`."""

    def to_spec(self, config: Mapping[str, Any]) -> Config:
        return {name: plain(value) for name, value in config.items()}

    def from_spec(self, config: Mapping[str, Any]) -> Config:
        """Raises KeyError if it is not made of this space's candidates."""
        return {name: values[plain(config[name])] for name, values in self._by_plain.items()}

    def candidates(self, name: str) -> list[Any]:
        """As a spec lists them. Booleans stay, so that an export can spell them as Python does."""
        return [value if isinstance(value, bool) else plain(value) for value in self.values[name]]

    def threads(self, config: Mapping[str, Any]) -> int:
        return math.prod(int(config.get(side, side)) for side in self.block)

    def allows(self, config: Mapping[str, Any]) -> bool:
        try:
            own = self.from_spec(config)
        except KeyError:
            return False
        return all(holds(rule, own) for rule in self.rules)

    def configs(self, fixed: Mapping[str, Any] | None = None) -> Iterator[Config]:
        """The allowed ones in the order of itertools.product, or only those that extend `fixed`.

        A restriction is asked as soon as the tunables that it reads have values, so that one
        refusal rules out all configs that start alike.
        """
        values = self.values | {name: [value] for name, value in (fixed or {}).items()}
        names, bound = list(values), Config()
        partial = PartialConfig(values, bound)

        def extend(depth: int, undecided: list[tuple[Rule, str | None]]) -> Iterator[Config]:
            waiting = []
            for rule, awaited in undecided:
                try:
                    if awaited is not None and awaited not in bound:
                        waiting.append((rule, awaited))
                    elif not holds(rule, partial if depth < len(names) else dict(bound)):
                        return
                except Unbound as unbound:
                    waiting.append((rule, unbound.name))
                except (TypeError, AttributeError):
                    if depth == len(names):
                        raise
                    waiting.append((rule, names[-1]))  # It needs a real dict.
            if depth == len(names):
                yield dict(bound)
                return
            for value in values[names[depth]]:
                bound[names[depth]] = value
                yield from extend(depth + 1, list(waiting))
            del bound[names[depth]]

        return extend(0, [(rule, None) for rule in self.rules])

    def shuffled(self, chance: random.Random) -> Iterator[Config]:
        """The allowed configs in a random order."""
        return (config for config in self._draws(chance) if config is not None)

    def sample(self, chance: random.Random, least: int) -> list[Config]:
        """All allowed configs, or as many random ones as are found in moments, if `least` are."""
        found: list[Config] = []
        for draws, config in enumerate(self._draws(chance)):
            if len(found) >= least and (len(found) >= MAX_SAMPLED or draws >= MAX_DRAWS):
                break
            found += [] if config is None else [config]
        return found

    def default(self, given: Mapping[str, Any], threads: int = 256) -> Config:
        """Completes it to the first allowed config among those with nearest to so many threads."""
        fixed = {name: native(value) for name, value in given.items()}
        sides = [name for name in self.block if name in self.values and name not in fixed]
        blocks = [
            fixed | dict(zip(sides, row, strict=True))
            for row in itertools.product(*(self.values[name] for name in sides))
        ]
        blocks.sort(key=lambda block: abs(math.log2(max(self.threads(block), 1) / threads)))
        for block in blocks:
            for config in self.configs(block):
                return config
        raise InputError(f"no config{' with this default' if given else ''} meets the restrictions")

    def _draws(self, chance: random.Random) -> Iterator[Config | None]:
        """Each allowed config once, and None for each draw that found no new one."""
        seen: set[tuple[Any, ...]] = set()
        misses = 0
        is_large = math.prod(map(len, self.values.values())) > MAX_LISTED
        while is_large and misses < MAX_MISSES:
            columns = [chance.choices(values, k=1000) for values in self.values.values()]
            for row in zip(*columns, strict=True):
                config = dict(zip(self.values, row, strict=True))
                is_allowed = all(holds(rule, config) for rule in self.rules)
                if is_allowed and (key := self._key(config)) not in seen:
                    seen.add(key)
                    misses = 0
                    yield config
                else:
                    misses += 1
                    yield None
        rest = [config for config in self.configs() if not seen or self._key(config) not in seen]
        chance.shuffle(rest)
        yield from rest

    @staticmethod
    def _key(config: Config) -> tuple[Any, ...]:
        return tuple(map(plain, config.values()))

    def _names_in(self, text: str) -> list[str]:
        return [name for name in dict.fromkeys(re.findall(r"\w+", text)) if name in self.values]

    def _fits_a_spec(self, restriction: Restriction) -> bool:
        if not isinstance(restriction, str):
            return False
        try:
            tree = ast.parse(restriction.strip(), mode="eval")
        except SyntaxError:
            return True  # The program explains mistakes better.
        return not any(isinstance(node, PYTHON_ONLY) for node in ast.walk(tree)) and all(
            isinstance(value, int | float | str)
            for name in self._names_in(restriction)
            for value in self.values[name]
        )

    def _rule_of(self, restriction: Restriction) -> Rule:
        if isinstance(restriction, str):
            return text_rule(
                restriction, self._names_in(restriction), self._fits_a_spec(restriction)
            )
        if not callable(restriction) or hasattr(restriction, "preProcess"):
            raise InputError(
                f"restrictions: a {type(restriction).__name__} is not supported; "
                "write it as a string or a function"
            )
        parameters = inspect.signature(restriction).parameters
        if any(each.kind == each.VAR_KEYWORD for each in parameters.values()):
            return lambda config: restriction(**config)
        names = [
            name
            for name, each in parameters.items()
            if name in self.values or each.default is each.empty
        ]
        if all(name in self.values for name in names):
            return lambda config: restriction(**{name: config[name] for name in names})
        return restriction


def text_rule(text: str, names: list[str], in_spec: bool) -> Rule:
    """The program has the last word on a rule in the spec, as it also knows the device's names."""
    try:
        function = eval(f"lambda {', '.join(names)}: ({text})", dict(FUNCTIONS))
    except SyntaxError:
        return lambda _: True

    def rule(config: Mapping[str, Any]) -> Any:
        try:
            return function(*[config[name] for name in names])
        except NameError as error:
            if in_spec:
                return True
            raise InputError(f"restrictions: {error} in {text!r}") from None

    return rule


def holds(rule: Rule, config: Mapping[str, Any]) -> bool:
    try:
        return bool(rule(config))
    except ZeroDivisionError:
        return False
