"""What `tune_kernel` can measure besides time."""

from . import nvml, register

__all__ = ["nvml", "register"]
