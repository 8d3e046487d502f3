"""Python's arrays, scalars and streams, as warpfit_kernel_launch takes them."""

import ctypes
import struct
import sys
from collections.abc import Sequence
from typing import Any

from ._library import InputError

BYTES, POINTER, INTEGER, REAL = range(4)
NUMPY_KINDS = {"b": INTEGER, "i": INTEGER, "u": INTEGER, "f": REAL}


def pack(number: int, argument: Any, on_opencl: bool) -> tuple[int, bytes]:
    """An argument's kind and bytes. `number` is its place, from 1, for messages."""
    try:
        if (address := address_of(argument, on_opencl)) is not None:
            return POINTER, struct.pack("P", address)
        return value_of(argument)
    except InputError as error:
        raise InputError(f"argument {number}: {error}") from None


def value_of(argument: Any) -> tuple[int, bytes]:
    if "numpy" in sys.modules and isinstance(argument, sys.modules["numpy"].generic):
        return NUMPY_KINDS.get(argument.dtype.kind, BYTES), argument.tobytes()
    if isinstance(argument, bool):
        return INTEGER, bytes([argument])
    if isinstance(argument, int):
        if not -(2**31) <= argument < 2**31:
            raise InputError(f"{argument} is no int32; give its type, as in numpy.int64(n)")
        return INTEGER, struct.pack("i", argument)
    if isinstance(argument, float):
        return REAL, bytes(ctypes.c_float(argument))
    if isinstance(argument, ctypes.Structure):
        return BYTES, bytes(argument)
    raise InputError(
        f"a {type(argument).__name__} cannot be passed to a kernel; pass an array that is on the "
        "device, a number, or a struct"
    )


def address_of(argument: Any, on_opencl: bool) -> int | None:
    """Of an array's first element, or its cl_mem. None for what is no array on a device."""
    if argument is None:
        return 0
    if isinstance(argument, ctypes.c_void_p):
        return argument.value or 0
    if hasattr(argument, "data_ptr"):  # A tensor that needs gradients has no array interface.
        require(argument.is_cuda and not on_opencl, f"the tensor is on {argument.device}")
        require(argument.is_contiguous(), "the tensor is not contiguous")
        return int(argument.data_ptr())
    if (interface := getattr(argument, "__cuda_array_interface__", None)) is not None:
        require(not on_opencl, "the kernel runs on OpenCL, and the array is CUDA's")
        require(is_contiguous(interface), "the array is not contiguous")
        return int(interface["data"][0])
    if hasattr(argument, "base_data"):  # PyOpenCL's array.
        require(argument.flags.forc and not argument.offset, "the array is a view of a part")
        argument = argument.base_data
    if hasattr(argument, "int_ptr"):
        require(on_opencl, "the buffer is OpenCL's, and the kernel does not run on OpenCL")
        return int(argument.int_ptr)
    return None


def require(holds: bool, complaint: str) -> None:
    if not holds:
        raise InputError(complaint)


def is_contiguous(interface: dict[str, Any]) -> bool:
    """Whether its elements follow each other, in any order of the axes."""
    step = int(interface["typestr"][2:])
    for stride, extent in sorted(
        zip(interface.get("strides") or (), interface["shape"], strict=False)
    ):
        if extent > 1 and stride != step:
            return False
        step *= extent
    return True


def stream_for(stream: Any, arguments: Sequence[Any]) -> int:
    """The handle of a stream or queue. By default, the current one of the first array's library."""
    if stream is None:
        streams = map(current_stream, arguments)
        stream = next((found for found in streams if found is not None), 0)
    if isinstance(stream, ctypes.c_void_p):
        return stream.value or 0
    if isinstance(stream, int):
        return stream
    for name in ("cuda_stream", "ptr", "int_ptr"):  # PyTorch, CuPy and PyOpenCL.
        if hasattr(stream, name):
            return int(getattr(stream, name))
    if hasattr(stream, "__cuda_stream__"):
        return int(stream.__cuda_stream__()[1])
    raise InputError(
        f"stream is a {type(stream).__name__}, and must be a stream, a queue or a handle"
    )


def current_stream(argument: Any) -> Any:
    if hasattr(argument, "data_ptr"):
        return sys.modules["torch"].cuda.current_stream(argument.device)
    if "cupy" in sys.modules and isinstance(argument, sys.modules["cupy"].ndarray):
        return sys.modules["cupy"].cuda.get_current_stream()
    if hasattr(argument, "__cuda_array_interface__"):
        return argument.__cuda_array_interface__.get("stream")
    return getattr(argument, "queue", None)
