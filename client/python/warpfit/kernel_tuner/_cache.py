"""Kernel Tuner's cache file, which holds a row for each config that has been tried."""

import contextlib
import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TextIO

from .._kernel_source import File
from .._library import InputError
from .._search_space import as_list
from .util import CompilationFailedConfig, ErrorConfig, InvalidConfig, Row, RuntimeFailedConfig

ERRORS = {
    kind.__name__: kind()
    for kind in (ErrorConfig, InvalidConfig, CompilationFailedConfig, RuntimeFailedConfig)
}


def json_path(name: File) -> Path:
    text = os.fspath(name)
    return Path(text if text.endswith(".json") else f"{text}.json")


def to_json(value: Any) -> str:
    return json.dumps(value, default=lambda x: x.tolist() if hasattr(x, "tolist") else str(x))


def key_of(config: Mapping[str, Any]) -> str:
    return ",".join(map(str, config.values()))


class Cache:
    """Rows are appended as they come, so that a script which is killed loses none.

    Until it is closed, the file ends in a comma and lacks its last two braces.
    """

    def __init__(self, name: File | None, header: Mapping[str, Any]) -> None:
        """Without a name, it is kept in memory. `header` is what a new file would say."""
        self.path = json_path(name) if name else None
        self.header: dict[str, Any] = json.loads(to_json(header))
        self.rows: dict[str, Row] = {}
        self._file: TextIO | None = None
        if self.path and self.path.exists() and self.path.stat().st_size > 0:
            stored = read_cache(self.path)
            self.rows = {key: with_error(row) for key, row in stored.pop("cache").items()}
            wanted, self.header = self.header, self.header | stored
            for field in ("kernel_name", "tune_params_keys", "problem_size"):
                if wanted[field] != "callable":
                    self.require(field, wanted[field])
            self.header["tune_params"] = {
                name: values + [new for new in wanted["tune_params"][name] if new not in values]
                for name, values in self.header["tune_params"].items()
            }

    def require(self, field: str, value: Any) -> None:
        stored = self.header.setdefault(field, value)
        if as_list(stored) != as_list(value):
            raise InputError(
                f"{self.path}: its {field} is {stored!r}, and here it is {value!r}; "
                "name another file as the cache"
            )

    def add(self, key: str, row: Row) -> None:
        if self.path and self._file is None:
            self._file = self._open(self.path)
        self.rows[key] = row
        if self._file:
            self._file.write(line_of(key, row))
            self._file.flush()

    def close(self) -> None:
        if self._file:
            self._file.seek(self._file.tell() - 1)
            self._file.write("}\n}")
            self._file.close()
            self._file = None

    def _open(self, path: Path) -> TextIO:
        """Replaces the file in one step, so that its rows are never lost."""
        draft = path.resolve().with_suffix(".json.new")
        file = draft.open("w", encoding="ascii")
        file.write(to_json(self.header)[:-1] + ',\n"cache": {')
        file.writelines(line_of(key, row) for key, row in self.rows.items())
        file.flush()
        draft.replace(path.resolve())
        return file


def line_of(key: str, row: Row) -> str:
    return f"\n{to_json(key)}: {to_json(row)},"


def read_cache(path: Path) -> dict[str, Any]:
    """Also reads a file that was not closed, and one that ends in the middle of a row."""
    text = path.read_text("utf-8-sig", "replace").rstrip()
    unclosed = (part.rstrip().rstrip(",") + "}}" for part in (text, text.rpartition("\n")[0]))
    for attempt in (text, *unclosed):
        with contextlib.suppress(ValueError, RecursionError):
            if is_cache(cache := json.loads(attempt)):
                return dict(cache)
    raise InputError(f"{path} is not a cache of Kernel Tuner; name another file as the cache")


def is_cache(document: Any) -> bool:
    return (
        isinstance(document, dict)
        and isinstance(document.get("tune_params"), dict)
        and list(document["tune_params"].keys() ^ document.get("tune_params_keys", [])) == []
        and isinstance(document.get("cache"), dict)
        and all(isinstance(row, dict) for row in document["cache"].values())
    )


def with_error(row: Row) -> Row:
    """Earlier versions of Kernel Tuner put a failure's name where the objective would be."""
    errors = [ERRORS[value] for value in row.values() if isinstance(value, str) and value in ERRORS]
    return row | {"__error__": errors[0]} if errors else row
