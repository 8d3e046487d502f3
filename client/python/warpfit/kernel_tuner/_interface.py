"""`tune_kernel` and `run_kernel`, with the signatures of Kernel Tuner 1.4."""

import contextlib
import logging
import os
import time
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import datetime
from typing import Any

from .._arguments import describe_arguments
from .._geometry import Divisors, Formula, Geometry
from .._kernel_source import File, Source
from .._library import Error, InputError
from .._script import run_script, spec_folder, write_spec
from .._search_space import Restriction, SearchSpace
from ._cache import Cache
from ._observation import Observation
from ._outputs import Outputs, check_in_python
from ._results import Metrics, Objective, Results
from ._source import ScriptSource
from ._strategy import Strategy
from ._sweep import KernelError, Sweep
from .util import Row

# Kernel Tuner waits for ever, so only a kernel that hangs should meet this limit.
TIMEOUT_S = 300
# A sweep starts from a config that works. These are the block sizes at which to look for one.
DEFAULT_THREADS = (256, 64, 1)
DEVICE_SETTINGS = {"nvml_pwr_limit", "nvml_gr_clock", "nvml_mem_clock", "cuda_sm_percentage"}
RESULT_KEYS = {"time", "times", "checked", "reason"}
UNCHECKED = (
    "No answer was given, so nothing shows that a config is right. The winner is served only if "
    "you pin it, with `warpfit pin`; until then, neither is one from an earlier call."
)


def tune_kernel(
    kernel_name: str,
    kernel_source: Source | Sequence[Source],
    problem_size: Formula | Sequence[Formula],
    arguments: Sequence[Any],
    tune_params: Mapping[str, Iterable[Any]],
    grid_div_x: Divisors = None,
    grid_div_y: Divisors = None,
    grid_div_z: Divisors = None,
    restrictions: Restriction | Sequence[Restriction] | None = None,
    answer: Sequence[Any] | None = None,
    atol: float = 1e-6,
    verify: Callable[..., Any] | None = None,
    verbose: bool = False,
    lang: str | None = None,
    device: int = 0,
    platform: int = 0,
    smem_args: Mapping[str, Formula] | None = None,
    cmem_args: Mapping[str, Any] | None = None,
    texmem_args: Mapping[str, Any] | None = None,
    compiler: str | None = None,
    compiler_options: Sequence[str] | None = None,
    defines: Mapping[str, Any] | None = None,
    log: int | None = None,
    iterations: int = 7,
    block_size_names: Sequence[str] | None = None,
    quiet: bool = False,
    strategy: Any = None,
    strategy_options: Mapping[str, Any] | None = None,
    cache: File | None = None,
    metrics: Metrics | None = None,
    simulation_mode: bool | None = None,
    parallel: bool | int | None = None,
    observers: Sequence[Any] | None = None,
    objective: str | Sequence[str] | None = None,
    objective_higher_is_better: bool | Sequence[bool] | None = None,
    objectives: Mapping[str, bool] | None = None,
    seed: int | None = None,
) -> tuple[list[Row], dict[str, Any]]:
    """Tunes a kernel as Kernel Tuner does. Returns a row for each config, and the environment.

    A row has the config with its `time` in milliseconds, or an `__error__`. The environment has
    the `best_config`. docs/kernel-tuner.md lists where warpfit differs.
    """
    started = time.perf_counter()
    start_log(kernel_name, log)
    if taken := sorted(RESULT_KEYS & tune_params.keys()):
        raise InputError(f"tune_params[{taken[0]!r}]: this name is taken in the results")
    if iterations < 1:
        raise InputError(f"iterations is {iterations}, and must be at least 1")
    space = SearchSpace(tune_params, block_size_names or (), restrictions)
    geometry = Geometry(space, problem_size, [grid_div_x, grid_div_y, grid_div_z], smem_args)
    source = ScriptSource(
        kernel_name, kernel_source, lang, compiler_options or (), space, geometry, defines
    )
    goal = Objective(objective, objective_higher_is_better, objectives)
    search = Strategy(strategy, strategy_options, seed)
    results = Results(space.values, goal, metrics, quiet, verbose)
    header = {
        "kernel_name": kernel_name,
        "problem_size": "callable" if callable(problem_size) else problem_size,
        "tune_params_keys": list(space.values),
        "tune_params": space.values,
        "objective": goal.name,
    }
    kept = Cache(cache, header)
    if answer is not None and all(entry is None for entry in answer):
        answer = None if verify is None else answer
    is_checked = answer is not None or verify is not None
    observation = Observation(() if simulation_mode else observers or (), source.backend)
    sweep = Sweep(space, search, kept, results, observation, is_checked)
    env = {"iterations": iterations, "compiler_options": compiler_options}
    if simulation_mode:
        if not kept.rows:
            raise InputError(f"simulation_mode needs a cache with results, and {cache!r} is none")
        env |= {"device_name": kept.header.get("device_name"), "simulation": True}
        return results.conclude(env | {"simulated_time": sweep.simulate()}, elapsed_ms(started))

    refuse_what_is_missing(space, source, platform, texmem_args)
    if search.is_guided and not quiet:
        warnings.warn(
            "warpfit runs its own guided search in place of Kernel Tuner's strategies, other than "
            "brute_force and random_sample. It keeps to max_fevals, time_limit and x0.",
            stacklevel=1,  # One place, so that it is said once.
        )
    outputs = Outputs(arguments, answer)
    check = check_in_python(outputs, answer, atol, verify)
    on_all_gpus = os.environ.get("KERNEL_TUNER_PARALLEL") if parallel is None else parallel
    request = {
        "device": "" if on_all_gpus else f"{source.backend}:{device}",
        "timeout_s": TIMEOUT_S,
    }
    job: dict[str, Any] = {
        "timing": {
            "iterations": int(iterations),
            "prunes": goal.is_time,
            "power": observation.needs_power,
        },
        **({"outputs": outputs.indices} if check else {}),
    }
    with spec_folder() as folder, contextlib.closing(kept):
        described = describe_arguments(
            outputs.on_host,
            answer,
            atol,
            cmem_args or {},
            folder,
            compared=is_checked and not check,
        )
        failures: dict[str, Error] = {}
        for threads in DEFAULT_THREADS:
            default = space.default(search.start(space), threads)
            if str(default) in failures:
                continue
            write_spec(folder, source, geometry, described, default)
            job["search"], limits = sweep.job(default)
            try:
                end = run_script(
                    folder, source, job | {"request": request | limits}, sweep.answers(check)
                )
                break
            except InputError as error:
                if sweep.has_trials or "the default config (" not in str(error):
                    raise
                failures[str(default)] = error
        else:
            raise KernelError(str(next(iter(failures.values()))))
        sweep.finish()
    for note in end["notes"]:
        if not note.startswith("No output is compared"):
            results.say(note)
    if not is_checked:
        results.say(UNCHECKED)
    env |= {
        "device_name": sweep.device["name"],
        "device_key": sweep.device["key"],
        "device_properties": sweep.device["limits"],
        "driver_version": sweep.device["driver_version"],
        "checked": is_checked,
    }
    if sweep.device["architecture"].startswith("sm_"):
        env["compute_capability"] = sweep.device["architecture"].removeprefix("sm_")
    return results.conclude(env, elapsed_ms(started))


def run_kernel(
    kernel_name: str,
    kernel_source: Source | Sequence[Source],
    problem_size: Formula | Sequence[Formula],
    arguments: Sequence[Any],
    params: Mapping[str, Any],
    grid_div_x: Divisors = None,
    grid_div_y: Divisors = None,
    grid_div_z: Divisors = None,
    lang: str | None = None,
    device: int = 0,
    platform: int = 0,
    smem_args: Mapping[str, Formula] | None = None,
    cmem_args: Mapping[str, Any] | None = None,
    texmem_args: Mapping[str, Any] | None = None,
    compiler: str | None = None,
    compiler_options: Sequence[str] | None = None,
    defines: Mapping[str, Any] | None = None,
    block_size_names: Sequence[str] | None = None,
    quiet: bool = False,
    log: int | None = None,
) -> list[Any]:
    """Runs one config once. Returns copies of the arguments as the kernel left them."""
    start_log(kernel_name, log)
    space = SearchSpace(
        {name: [value] for name, value in params.items()}, block_size_names or (), None
    )
    geometry = Geometry(space, problem_size, [grid_div_x, grid_div_y, grid_div_z], smem_args)
    source = ScriptSource(
        kernel_name, kernel_source, lang, compiler_options or (), space, geometry, defines
    )
    refuse_what_is_missing(space, source, platform, texmem_args)
    outputs = Outputs(arguments)
    request = {"device": f"{source.backend}:{device}", "timeout_s": TIMEOUT_S}
    with spec_folder() as folder:
        described = describe_arguments(
            outputs.on_host, None, None, cmem_args or {}, folder, compared=False
        )
        write_spec(folder, source, geometry, described, space.default({}))
        try:
            end = run_script(
                folder, source, {"request": request, "once": True, "outputs": outputs.indices}, {}
            )
        except Error as error:
            raise KernelError(str(error)) from None
        found = outputs.read(folder)
    if not quiet:
        print(f"Using: {end['device']['name']}")
    return [
        given if array is None else array for given, array in zip(arguments, found, strict=True)
    ]


def refuse_what_is_missing(
    space: SearchSpace, source: ScriptSource, platform: int, texmem_args: Mapping[str, Any] | None
) -> None:
    if texmem_args:
        raise InputError(
            "texmem_args: warpfit lacks texture references, which CUDA 12 removed; pass the array "
            "as an argument, and read it through `const __restrict__` or __ldg()"
        )
    if platform != 0 and source.backend == "opencl":
        raise InputError(
            "platform: warpfit numbers the OpenCL devices of all platforms together; pass "
            "device=N for the one that `warpfit devices` lists as opencl:N"
        )
    if settings := sorted(DEVICE_SETTINGS & space.values.keys()):
        raise InputError(
            f"tune_params[{settings[0]!r}]: warpfit never changes a device's settings; set it "
            "yourself, and tune once for each value"
        )


def start_log(kernel_name: str, level: int | None) -> None:
    if level:
        logging.basicConfig(
            filename=f"{kernel_name}{datetime.now():%Y%m%d-%H:%M:%S}.log", level=level
        )


def elapsed_ms(started: float) -> float:
    return 1000 * (time.perf_counter() - started)
