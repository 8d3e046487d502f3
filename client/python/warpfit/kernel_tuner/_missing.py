"""The parts of Kernel Tuner that warpfit lacks, each with its nearest alternative."""

from typing import Any, NoReturn

PACKAGE = __name__.rpartition(".")[0]
COUNTERS = "`warpfit tune --counters` reads hardware counters for the fastest configs"
POWER = 'NVMLObserver(["nvml_power", "nvml_energy"]) reads an NVIDIA board\'s own meter'
SERVING = "winners are stored anyway, and warpfit.Client serves them"

MODULES = {
    "accuracy": "tune each precision in a call of its own, with a `verify` function",
    "energy": 'clocks are never changed; objective="nvml_energy" tunes at the present ones',
    "integration": SERVING,
    "kernelbuilder": "run_kernel runs one config, and warpfit.Client's launch() a tuned kernel",
    "observers.ncu": COUNTERS,
    "observers.pmt": POWER,
    "observers.powersensor": POWER,
    "observers.tegra": POWER,
    "utils": "directives are host code, which `warpfit optimize` tunes as a whole program",
}
OWN_OBSERVERS = "derive other quantities in `metrics`, and look at outputs in `verify`"
FUNCTIONS = {
    **dict.fromkeys(["BenchmarkObserver", "ContinuousObserver", "OutputObserver"], OWN_OBSERVERS),
    **dict.fromkeys(
        [f"get_nvml_{name}" for name in ("gr_clocks", "mem_clocks", "pwr_limits")],
        MODULES["energy"],
    ),
    "create_device_targets": SERVING,
    "store_results": SERVING,
    "tune_cache": "pass the file as `cache`, with simulation_mode=True",
    "tune_kernel_T1": "`warpfit tune FILE` takes a T1 spec",
}


class MissingModules:
    """A finder for sys.meta_path, which is asked after those that would find a real module."""

    def find_spec(self, fullname: str, path: Any = None, target: Any = None) -> None:
        name = fullname.removeprefix(f"{PACKAGE}.")
        if name != fullname and name in MODULES:
            raise ImportError(f"warpfit lacks kernel_tuner.{name}: {MODULES[name]}", name=fullname)


def refuse_attribute(name: str) -> NoReturn:
    # `from ... import` would replace the text of an AttributeError.
    if advice := (FUNCTIONS | MODULES).get(name):
        raise ImportError(f"warpfit lacks Kernel Tuner's {name}: {advice}")
    raise AttributeError(f"warpfit lacks Kernel Tuner's {name}")
