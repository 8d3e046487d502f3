"""Runs `warpfit script`, which sweeps a spec and asks this process what a spec cannot say.

Each side writes a line of JSON at a time. The first is ours, the job:

    request    a sweep's request, as for POST /v1/sweeps
    once       run the default config, and save `outputs` in `folder`, in place of a sweep
    generates  ask `generate` for each variant
    outputs    ask `check` after a config's first run, with these arguments saved below `folder`
    timing     time `iterations` runs, fewer if it `prunes`, and the `power`; ask `measured` and
               `record` of each config
    search     `chooses`: ask `choose` for the configs. Otherwise the request's strategy searches
               `among` these configs, tries the `first` ones first, and starts from the `known`
               costs, and from other sweeps' times if the cost is `by_time`

The program then asks questions, each a `topic` with `details`, and ends with the topic `end`:

    resume(device, stored)  -> the stored configs that need not run again
    choose(count)           -> at most so many configs; none when there are no more
    generate(config)        -> its source, entry and defines
    check(folder)           -> whether the outputs there are right
    measured(config, device, times_us, power_w, checking_s, timing_s)
    record(trial)           -> its cost, which is positive and least for the best; null if it failed
"""

import contextlib
import json
import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import IO, Any

from ._geometry import Geometry
from ._kernel_source import File, KernelSource
from ._library import Error, InputError
from ._search_space import Config

Answers = Mapping[str, Callable[..., Any]]


@contextlib.contextmanager
def spec_folder() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="warpfit-") as temporary:
        yield Path(temporary).resolve()


def write_spec(
    folder: Path,
    source: KernelSource,
    geometry: Geometry,
    arguments: Sequence[Mapping[str, Any]],
    default: Config,
) -> None:
    space, defines = source.space, source.define_names()
    stamp = [f"-DWARPFIT_GENERATED_{source.stamp}"] if source.stamp else []
    spec = {
        "name": re.sub(r"[^\w.-]+", "_", source.entry.partition("<")[0], flags=re.ASCII),
        "sources": {source.backend: os.path.relpath(source.place(folder), folder)},
        "entry": source.entry,
        "options": [*source.own_options, *source.options, *stamp],
        "parameters": {
            name: space.candidates(name) for name in space.values if name not in defines
        },
        "defines": {name: space.candidates(name) for name in defines},
        "constraints": space.constraints,
        "default": space.to_spec(default),
        "block": space.block,
        "grid": geometry.grid,
        "shared_bytes": geometry.shared_bytes,
        "arguments": arguments,
    }
    (folder / "kernel.json").write_text(json.dumps(spec))


def program() -> str:
    found = shutil.which(os.environ.get("WARPFIT_PROGRAM") or "warpfit")
    if found is None:
        raise Error("tuning needs the warpfit program: put it on PATH, or set WARPFIT_PROGRAM")
    return found


def run_script(
    folder: Path,
    source: KernelSource,
    job: Mapping[str, Any],
    answers: Answers,
    db: File | None = None,
) -> Any:
    """Returns the details of `end`. An answer's exception stops the program, and is raised."""
    command = [program(), "script", str(folder), *([f"--db={Path(db).absolute()}"] if db else [])]
    job = {**job, "folder": str(folder), "generates": source.is_generated}
    answers = {**answers, "generate": lambda config: source.variant(own_config(source, config))}
    with tempfile.TemporaryFile("w+", errors="replace") as log:
        process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log
        )
        assert process.stdin and process.stdout
        try:
            result = converse(process.stdout, process.stdin, job, answers)
        except BaseException:
            process.terminate()
            raise
        finally:
            process.communicate()
        if process.returncode != 0:
            log.seek(0)
            message = log.read().replace(f"{folder}/", "").strip()
            kind = InputError if process.returncode == 2 else Error
            raise kind(message or f"warpfit ended with status {process.returncode}")
    return result


def own_config(source: KernelSource, config: Config) -> Config:
    """A user's default need not be among the candidates."""
    try:
        return source.space.from_spec(config)
    except KeyError:
        return config


def converse(questions: IO[bytes], replies: IO[bytes], job: Any, answers: Answers) -> Any:
    def send(reply: Any) -> None:
        with contextlib.suppress(BrokenPipeError):  # The exit status says why.
            replies.write(json.dumps(reply).encode() + b"\n")
            replies.flush()

    send(job)
    for line in questions:
        if not line.endswith(b"\n"):
            break
        message = json.loads(line)
        if message["topic"] == "end":
            return message["details"]
        send(answers[message["topic"]](**message["details"]))
    return None
