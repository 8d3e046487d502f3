from collections.abc import Iterable

from .._missing import refuse_attribute

__getattr__ = refuse_attribute


class NVMLObserver:
    """Adds readings of an NVIDIA board to the results.

    They are `nvml_power` in watts, `nvml_energy` in joules for one run, `temperature` in degrees
    Celsius, and `core_freq` and `mem_freq` in MHz. The other arguments have no effect: the
    device is the one being tuned, its clocks are never changed, and power is read for half a
    second or so.
    """

    def __init__(
        self,
        observables: Iterable[str],
        device: int | None = None,
        save_all: bool = False,
        nvidia_smi_fallback: str | None = None,
        use_locked_clocks: bool = False,
        continuous_duration: float = 1,
    ) -> None:
        self.observables = list(observables)
        self.save_all = save_all
