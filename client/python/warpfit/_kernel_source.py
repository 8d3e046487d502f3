"""A kernel's source, given as text, as a file, or as a function of the config."""

import os
import re
import uuid
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

from ._library import InputError
from ._search_space import Config, SearchSpace

File = str | os.PathLike[str]
Source = File | Callable[[Any], str]

EXTENSIONS = {"cuda": ".cu", "hip": ".hip", "opencl": ".cl"}
QUOTED_INCLUDE = r'#\s*include\s*"'
# The device decides what to compile for.
TARGET_OPTION = r"--?(arch|gpu-architecture|code|gpu-code|gencode|generate-code|offload-arch)\b"


class KernelSource:
    def __init__(
        self,
        entry: str,
        given: Source | Sequence[Source],
        lang: str | None,
        options: Iterable[str],
        space: SearchSpace,
    ) -> None:
        """Of a list, the first is the source, and it includes the others."""
        listed: list[Any] = list(given) if isinstance(given, list | tuple) else [given]
        first, *included = listed
        self.entry, self.space = entry, space
        self.generator = first if callable(first) else None
        self.file = None if self.generator or is_code(first) else Path(first).resolve()
        if self.generator:
            self.text: str = self.generator(space.default({}))
        else:
            self.text = self.file.read_text("utf-8-sig", "replace") if self.file else first
        self.backend = backend_of(self.text, lang)
        folders = [Path(file).resolve().parent for file in included]
        if self.file is None and re.search(QUOTED_INCLUDE, self.text):
            folders.append(Path.cwd())
        self.options = [*spec_options(options), *(f"-I{folder}" for folder in folders)]
        # Sources written for Kernel Tuner hide their own defaults behind this name.
        self.own_options = ["-Dkernel_tuner=1"]
        self.is_generated = self.generator is not None
        """Whether each variant comes from `variant`."""
        self.stamp = uuid.uuid4().hex if self.generator else ""
        """Stands in the kernel's hash for what `variant` does, which no text shows."""

    def uses(self, names: Iterable[str]) -> list[str]:
        """Those of the names that the compiler may meet."""
        text = " ".join([self.text, self.entry, *self.options])
        words = set(re.findall(r"\w+", text))
        unseen_uses = self.generator or re.search(f"{QUOTED_INCLUDE}|##| -I", text)
        return [name for name in names if unseen_uses or name in words]

    def define_names(self) -> list[str]:
        """The tunables that need a compile of their own."""
        return self.uses(self.space.values)

    def variant(self, config: Config) -> dict[str, Any]:
        text = self.generator(dict(config)) if self.generator else self.text
        if not isinstance(text, str):
            raise InputError(f"kernel_source returned a {type(text).__name__}, and not a string")
        defines = self.space.to_spec({name: config[name] for name in self.define_names()})
        return {"source": text, "entry": self.entry, "defines": defines}

    def place(self, folder: Path) -> Path:
        """A file stays where it is, among its headers."""
        if self.file:
            return self.file
        file = folder / f"kernel{EXTENSIONS[self.backend]}"
        file.write_text(self.text, encoding="utf-8")
        return file


def is_code(source: Any) -> bool:
    return isinstance(source, str) and ("{" in source or "\n" in source)


def backend_of(source: str, lang: str | None) -> str:
    if lang is None:
        return "cuda" if "__global__" in source else "opencl"
    backend = {"cupy": "cuda", "nvcuda": "cuda", "pycuda": "cuda"}.get(lang.lower(), lang.lower())
    if backend not in EXTENSIONS:
        raise InputError(
            f"lang is {lang!r}, and must be CUDA, HIP or OpenCL. Host code is not tuned: name the "
            "kernel that it launches, or use `warpfit optimize` on the whole program"
        )
    return backend


def spec_options(given: Iterable[str]) -> list[str]:
    """One option in each string, with folders that do not depend on where the spec lies."""
    options: list[str] = []
    for word in map(str.strip, given):
        if options and (not word.startswith("-") or options[-1] == "-Xptxas"):
            options[-1] += f" {word}"
        elif word:
            options.append(word)
    spelt = []
    for option in options:
        if folder := re.fullmatch(r"(-I|-isystem )\s*(.+)", option):
            spelt.append(folder[1] + os.path.abspath(folder[2]))
        elif not re.match(TARGET_OPTION, option):
            option = re.sub(r"^(-[DU]) +", r"\1", option)
            spelt.append(re.sub(r"^(--?[a-zX][\w-]+) +", r"\1=", option))
    return spelt
