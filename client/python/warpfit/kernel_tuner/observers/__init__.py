"""What `tune_kernel` can measure besides time."""

from .._missing import refuse_attribute
from . import nvml, register

__all__ = ["nvml", "register"]

__getattr__ = refuse_attribute
