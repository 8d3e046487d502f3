"""Kernel Tuner's `tune_kernel` and `run_kernel`, run by warpfit."""

import sys

from . import file_utils, observers, strategies, util
from ._interface import run_kernel, tune_kernel
from ._missing import MissingModules, refuse_attribute

__all__ = ["file_utils", "observers", "run_kernel", "strategies", "tune_kernel", "util"]

__getattr__ = refuse_attribute
sys.meta_path.append(MissingModules())
