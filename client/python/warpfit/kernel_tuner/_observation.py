"""Turns observers, ours or Kernel Tuner's own, into the readings that warpfit takes."""

import ctypes
import functools
import uuid
from collections.abc import Iterable, Mapping
from typing import Any

from .._library import Error, InputError
from ._missing import COUNTERS, OWN_OBSERVERS, POWER

# NVML's function for each, and its sensor or clock.
SENSORS = {
    "temperature": ("nvmlDeviceGetTemperature", 0),
    "core_freq": ("nvmlDeviceGetClockInfo", 0),
    "mem_freq": ("nvmlDeviceGetClockInfo", 2),
}
FROM_POWER = {"nvml_power", "nvml_energy"}
ADVICE = {
    "NCUObserver": COUNTERS,
    **dict.fromkeys(["PMTObserver", "PowerSensorObserver", "TegraObserver"], POWER),
}
OTHER_ADVICE = (
    "kernels run in another process, where only NVMLObserver and RegisterObserver reach; "
    + OWN_OBSERVERS
)


class Observation:
    def __init__(self, observers: Iterable[Any], backend: str) -> None:
        self.names = [name for observer in observers for name in observed_by(observer)]
        self.needs_power = bool(FROM_POWER & {*self.names})
        if backend == "opencl" and "num_regs" in self.names:
            raise InputError("observers: num_regs is not read on OpenCL; tune the kernel as CUDA")

    def sensors(
        self, device: Mapping[str, Any], power_w: float | None, time_ms: float
    ) -> dict[str, Any]:
        """Call it while the device is as a config's runs have left it."""
        readings = {"nvml_power": power_w, "nvml_energy": (power_w or 0) * time_ms / 1000}
        return {
            name: read_sensor(device["hardware_id"], name) if name in SENSORS else readings[name]
            for name in self.names
            if name != "num_regs"
        }

    def resources(self, trial: Mapping[str, Any]) -> dict[str, Any]:
        return {"num_regs": trial["resources"]["registers"]} if "num_regs" in self.names else {}


def observed_by(observer: Any) -> list[str]:
    observer = observer() if callable(observer) else observer
    kind = type(observer).__name__
    if kind == "RegisterObserver":
        return ["num_regs"]
    if kind != "NVMLObserver":
        raise InputError(f"observers: warpfit lacks {kind}: {ADVICE.get(kind, OTHER_ADVICE)}")
    # Kernel Tuner's own class hands the readings of power to a second observer.
    continuous = getattr(observer, "continuous_observer", None)
    names = [*observer.observables, *getattr(continuous, "observables", [])]
    known = FROM_POWER | SENSORS.keys()
    if unknown := [name for name in names if name not in known] + ["save_all"] * observer.save_all:
        raise InputError(
            f"NVMLObserver: warpfit lacks {unknown[0]}; it takes one reading for each config of "
            f"{', '.join(sorted(known))}"
        )
    return names


@functools.cache
def nvml() -> ctypes.CDLL:
    try:
        library = ctypes.CDLL("libnvidia-ml.so.1")
    except OSError as error:
        raise Error(f"NVMLObserver needs NVIDIA's driver: {error}") from None
    library.nvmlInit_v2()
    return library


def read_sensor(hardware_id: str, name: str) -> float:
    function, sensor = SENSORS[name]
    library, handle, value = nvml(), ctypes.c_void_p(), ctypes.c_uint()
    board = f"GPU-{uuid.UUID(hardware_id)}" if len(hardware_id) == 32 else hardware_id
    status = library.nvmlDeviceGetHandleByUUID(board.encode(), ctypes.byref(handle))
    if status := status or getattr(library, function)(handle, sensor, ctypes.byref(value)):
        raise Error(f"NVMLObserver: NVML cannot read this device's {name} (error {status})")
    return float(value.value)
