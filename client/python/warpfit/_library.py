"""The C ABI of warpfit/client.h and warpfit/occupancy.h."""

import ctypes
import functools
import operator
import os
from ctypes import (
    POINTER,
    c_char,
    c_char_p,
    c_double,
    c_int,
    c_int32,
    c_int64,
    c_size_t,
    c_uint32,
    c_void_p,
)
from typing import Any, SupportsIndex

from ._native import FOLDER

Handle = c_void_p

NAME = "libwarpfit_client.so.1"
OK, NO_PLAN, INVALID = range(3)


class Error(Exception):
    """The request was sound, but the driver, the daemon or the system failed."""


class InputError(Error, ValueError):
    """The request is wrong."""


class NoPlan(Error):
    """Nothing is known of the kernel yet, or nothing can launch it."""


class Sized(ctypes.Structure):
    """A struct that may grow in later libraries."""

    _fields_ = [("struct_size", c_size_t)]

    def __init__(self, **members: Any) -> None:
        super().__init__(ctypes.sizeof(self), **members)


class ClientOptions(Sized):
    _fields_ = [
        ("url", c_char_p),
        ("token", c_char_p),
        ("bundle", c_char_p),
        ("refresh_ms", c_int32),
        ("frozen", c_int32),
    ]


class Define(ctypes.Structure):
    _fields_ = [("name", c_char_p), ("value", c_char_p)]


class KernelOptions(Sized):
    _fields_ = [
        ("name", c_char_p),
        ("axes", POINTER(c_char_p)),
        ("axis_count", c_size_t),
        ("defines", POINTER(Define)),
        ("define_count", c_size_t),
        ("hash", c_char_p),
        ("device", c_char_p),
        ("opencl_queue", Handle),
    ]


class RawPlan(Sized):
    _fields_ = [
        ("config", Handle),
        ("grid", c_uint32 * 3),
        ("block", c_uint32 * 3),
        ("cluster", c_uint32 * 3),
        ("shared_bytes", c_uint32),
        ("carveout_percent", c_int32),
        ("cooperative", c_int32),
        ("match", c_int32),
        ("pinned", c_int32),
        ("trimmed", c_uint32 * 4),
        ("global_size", c_size_t * 3),
        ("local_size", c_size_t * 3),
    ]


class Argument(ctypes.Structure):
    _fields_ = [("value", c_char_p), ("bytes", c_uint32), ("kind", c_uint32)]


class OccupancyQuery(Sized):
    _fields_ = [
        ("device", c_char_p),
        ("sm_count", c_int64),
        ("registers", c_int64),
        ("static_shared", c_int64),
        ("max_threads", c_int64),
        ("barriers", c_int64),
        ("sgprs", c_int64),
        ("agprs", c_int64),
        ("wave_size", c_int64),
        ("max_dynamic_shared", c_int64),
        ("shared_bytes", c_int64),
        ("shared_bytes_per_thread", c_int64),
    ]


class RawOccupancy(Sized):
    _fields_ = [
        ("threads", c_int64),
        ("blocks_per_sm", c_int64),
        ("blocks", c_int64),
        ("occupancy", c_double),
        ("limiters", c_char * 128),
        ("reason", c_char * 384),
    ]


PROTOTYPES: dict[str, list[Any]] = {
    "last_error": [c_char_p],
    "client_open": [c_int, POINTER(ClientOptions), POINTER(Handle)],
    "client_close": [None, Handle],
    "client_wait_ready": [c_int, Handle, c_int64],
    "kernel_open": [c_int, Handle, POINTER(KernelOptions), POINTER(Handle)],
    "kernel_plan": [c_int, Handle, POINTER(c_int64), c_size_t, POINTER(RawPlan)],
    "kernel_launch": [
        c_int,
        Handle,
        Handle,
        POINTER(c_int64),
        c_size_t,
        POINTER(Argument),
        c_size_t,
        POINTER(RawPlan),
    ],
    "kernel_device": [c_char_p, Handle],
    "kernel_explain": [c_char_p, Handle, POINTER(c_int64), c_size_t],
    "config_text": [c_char_p, Handle],
    "config_value": [c_char_p, Handle, c_char_p],
    "occupancy_at": [c_int, POINTER(OccupancyQuery), c_int64, POINTER(RawOccupancy)],
    "launch_configuration": [c_int, POINTER(OccupancyQuery), POINTER(RawOccupancy)],
}


@functools.cache
def library() -> ctypes.CDLL:
    """The one that WARPFIT_LIBRARY names, else the wheel's own, else the system's."""
    packaged = next(FOLDER.glob(f"lib*/{NAME}"), NAME)
    try:
        loaded = ctypes.CDLL(os.environ.get("WARPFIT_LIBRARY") or str(packaged))
    except OSError as error:
        raise Error(f"{error}; set WARPFIT_LIBRARY to the path of {NAME}") from None
    for name, (result, *parameters) in PROTOTYPES.items():
        function = getattr(loaded, f"warpfit_{name}")
        function.restype, function.argtypes = result, parameters
    return loaded


def error_for(status: int, message: bytes) -> Error:
    kind = {NO_PLAN: NoPlan, INVALID: InputError}.get(status, Error)
    return kind(message.decode(errors="replace"))


def check(status: int) -> None:
    if status != OK:
        raise error_for(status, library().warpfit_last_error())


def c_text(text: str | os.PathLike[str] | None) -> bytes | None:
    """ctypes would cut a text short at a NUL."""
    if text is not None and "\0" in os.fspath(text):
        raise InputError(f"{text!r} holds a NUL")
    return None if text is None else os.fsencode(text)


def c_integer(name: str, value: SupportsIndex, bits: int = 64) -> int:
    """ctypes would drop the high bits."""
    number = operator.index(value)
    if not 0 <= number < 1 << bits - 1:
        raise InputError(f"{name} is {number}, and must be from 0 to 2^{bits - 1} - 1")
    return number
