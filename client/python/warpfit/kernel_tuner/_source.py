"""The macros that Kernel Tuner gives a source."""

import hashlib
import re
import uuid
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from .._geometry import Geometry
from .._kernel_source import KernelSource, Source
from .._library import InputError
from .._search_space import Config, SearchSpace, plain

GRID_NAMES = ["grid_size_x", "grid_size_y", "grid_size_z"]
UNROLL = re.compile(r"^[ \t]*#[ \t]*pragma[ \t]+unroll[ \t]+(\w*loop_unroll_factor\w*)", re.M)


class ScriptSource(KernelSource):
    """`defines` are the only macros. By default, those are the tunables, block and grid."""

    def __init__(
        self,
        entry: str,
        given: Source | Sequence[Source],
        lang: str | None,
        options: Iterable[str],
        space: SearchSpace,
        geometry: Geometry,
        defines: Mapping[str, Any] | None,
    ) -> None:
        super().__init__(entry, given, lang, options, space)
        if lang is None and not re.search(r"__global__|\b_*kernel\b|#\s*include", self.text):
            raise InputError(
                "kernel_source holds no CUDA, HIP or OpenCL kernel. Host code is not tuned: "
                "`warpfit optimize` tunes the kernels of a whole program"
            )
        if unfit := [name for name in defines or {} if not name.isidentifier()]:
            raise InputError(f"defines: {unfit[0]!r} is not a valid name for a macro")
        self._geometry, self._defines = geometry, defines
        self._grid_names = [
            name for name in GRID_NAMES if name in self.text and name not in space.values
        ]
        if defines is None:
            constant_sides = zip(space.block_names, space.block, strict=False)
            self.own_options += [
                f"-D{name}={side}" for name, side in constant_sides if name != side
            ]
        else:
            self.own_options = []
            is_opaque = self.generator or any(map(callable, defines.values()))
            digest = hashlib.sha256(repr(defines).encode()).hexdigest()[:32]
            self.stamp = uuid.uuid4().hex if is_opaque else digest
        self.is_generated |= bool(
            defines is not None or self._grid_names or UNROLL.search(self.text)
        )

    def define_names(self) -> list[str]:
        names = list(self.space.values)
        if self._defines is None:
            return names if self._grid_names else super().define_names()
        if self.generator or any(map(callable, self._defines.values())):
            return names
        words = re.findall(r"\w+", " ".join([self.entry, *map(str, self._defines.values())]))
        return [name for name in names if name in words]

    def variant(self, config: Config) -> dict[str, Any]:
        variant = super().variant(config)
        if self._defines is None:
            grid = dict(zip(GRID_NAMES, self._geometry.grid_of(config), strict=True))
            macros = {name: grid[name] for name in self._grid_names} | variant["defines"]
        else:
            macros = {name: macro_of(value, config) for name, value in self._defines.items()}

        def unroll(pragma: re.Match[str]) -> str:
            """A factor of 0 leaves the choice to the compiler."""
            factor = macros.get(pragma[1], pragma[1])
            return "" if str(factor) == "0" else f"#pragma unroll {factor}"

        return {
            "source": UNROLL.sub(unroll, variant["source"]),
            "entry": substitute(self.entry, config),
            "defines": macros,
        }


def macro_of(given: Any, config: Config) -> str:
    value = given(dict(config)) if callable(given) else substitute(str(plain(given)), config)
    return str(plain(value)).replace("\n", "\\\n")


def substitute(text: str, config: Config) -> str:
    return re.sub(r"\w+", lambda word: str(plain(config.get(word[0], word[0]))), text)
