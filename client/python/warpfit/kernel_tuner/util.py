"""Helps a script to read the results of `tune_kernel`."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any

Row = dict[str, Any]


class ErrorConfig(str):
    """Why a config has no measurements. A failed row has one under `__error__`."""

    def __new__(cls, *_: object) -> "ErrorConfig":
        return super().__new__(cls, cls.__name__)


class InvalidConfig(ErrorConfig):
    pass


class CompilationFailedConfig(ErrorConfig):
    pass


class RuntimeFailedConfig(ErrorConfig):
    pass


def get_best_config(
    results: Iterable[Row], objective: str, objective_higher_is_better: bool = False
) -> Row:
    """The best row; a failed one only if all failed."""
    sign = -1 if objective_higher_is_better else 1
    return min(
        results, key=lambda row: (1, 0) if "__error__" in row else (0, sign * row[objective])
    )


def get_config_string(
    params: Mapping[str, Any],
    keys: Collection[str] | None = None,
    units: Mapping[str, str] | None = None,
) -> str:
    """Such as `block_size_x=128, time=0.123ms`."""
    return ", ".join(
        f"{name}={value:{'.3f' if isinstance(value, float) else ''}}{(units or {}).get(name, '')}"
        for name, value in params.items()
        if not keys or name in keys
    )
