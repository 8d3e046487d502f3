"""Tuning from a source string and NumPy arrays, by way of a spec and the warpfit program."""

import itertools
import math
import random
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from ._geometry import Divisors, Formula, Geometry
from ._kernel_source import File, KernelSource, Source
from ._library import Error, InputError
from ._script import Answers, run_script, spec_folder, write_spec
from ._search_space import Restriction, SearchSpace

RESULT_KEYS = {"time", "status", "reason"}


def tune_kernel(
    kernel_name: str,
    kernel_source: Source,
    problem_size: Formula | Sequence[Formula],
    arguments: Sequence[Any],
    tune_params: Mapping[str, Iterable[Any]],
    grid_div_x: Divisors = None,
    grid_div_y: Divisors = None,
    grid_div_z: Divisors = None,
    restrictions: Restriction | Sequence[Restriction] | None = None,
    answer: Sequence[Any] | None = None,
    atol: float | None = None,
    *,
    lang: str | None = None,
    device: int | str = 0,
    block_size_names: Sequence[str] = (),
    compiler_options: Sequence[str] = (),
    cmem_args: Mapping[str, Any] | None = None,
    smem_args: Mapping[str, Formula] | None = None,
    default: Mapping[str, Any] | None = None,
    budget: int | None = None,
    seed: int | None = None,
    timeout: float | None = None,
    db: File | None = None,
    quiet: bool = False,
    verbose: bool = False,
) -> tuple[list[dict[str, Any]], dict[str, Any]]:
    """Tunes a kernel, with the main arguments of Kernel Tuner's function of this name.

    It tries every config, or `budget` of them by guided search. Each is checked against `answer`,
    or else against the output of `default`. Returns a row for each config, with its `time` in
    milliseconds (infinite if it failed), and a summary that holds `best_config`.
    """
    from ._arguments import describe_arguments  # Only tuning needs NumPy.

    if taken := sorted(RESULT_KEYS & tune_params.keys()):
        raise InputError(f"tune_params[{taken[0]!r}]: this name is taken in the results")
    if unknown := [name for name in block_size_names if name not in tune_params]:
        raise InputError(f"block_size_names: {unknown[0]!r} is not in tune_params")
    if budget is not None and budget < 1:
        raise InputError(f"budget is {budget}, and must be at least 1")
    space = SearchSpace(tune_params, block_size_names, restrictions)
    source = KernelSource(kernel_name, kernel_source, lang, compiler_options, space)
    geometry = Geometry(space, problem_size, [grid_div_x, grid_div_y, grid_div_z], smem_args)
    baseline = space.default(default or {})
    job: dict[str, Any] = {
        "request": {
            "device": device if isinstance(device, str) else f"{source.backend}:{device}",
            "strategy": "exhaustive" if budget is None else "guided",
            "budget": budget and int(budget),
            "seed": seed and int(seed),
            "timeout_s": timeout and float(timeout),
        }
    }
    if space.needs_python and budget is None:
        job["search"] = {"chooses": True}
    elif space.needs_python and budget is not None:
        among = [baseline, *space.sample(random.Random(job["request"]["seed"]), budget)]
        job["search"] = {"among": [*map(space.to_spec, among)]}
    unchosen = map(space.to_spec, space.configs())
    answers: Answers = {
        "choose": lambda count: list(itertools.islice(unchosen, count)),
        "resume": lambda device, stored: [
            config for config in stored if config == space.to_spec(baseline) or space.allows(config)
        ],
    }
    with spec_folder() as folder:
        described = describe_arguments(arguments, answer, atol, cmem_args or {}, folder)
        write_spec(folder, source, geometry, described, baseline)
        sweep = run_script(folder, source, job, answers, db)
    if sweep["error"]:
        raise Error(sweep["error"])
    result = sweep["results"][0]
    summary = {
        "kernel_name": sweep["kernel"],
        "device_name": sweep["device"]["name"],
        "device_key": sweep["device"]["key"],
        "best_config": row_of(result["best"]),
        "default_config": row_of(result["default"]),
    }
    rows = [row_of(trial) for trial in result["trials"]]
    if verbose and not quiet:
        for row in rows:
            print(", ".join(f"{name}={value}" for name, value in row.items() if value != ""))
    if not quiet:
        config = ", ".join(f"{name}={value}" for name, value in result["best"]["config"].items())
        print(f"{kernel_name}: {config} is best, at {summary['best_config']['time']:.4g} ms")
    return rows, summary


def row_of(trial: Mapping[str, Any]) -> dict[str, Any]:
    timed = trial["status"] in ("ok", "pruned") and trial["time_us"] is not None
    time = trial["time_us"] / 1000 if timed else math.inf
    return {**trial["config"], "time": time, "status": trial["status"], "reason": trial["reason"]}
