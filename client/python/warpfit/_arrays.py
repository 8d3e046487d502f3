"""Moves NumPy's, CuPy's and PyTorch's arrays to and from the bytes that a kernel sees."""

import sys
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray


def is_cupy(value: Any) -> bool:
    return "cupy" in sys.modules and isinstance(value, sys.modules["cupy"].ndarray)


def is_tensor(value: Any) -> bool:
    return "torch" in sys.modules and isinstance(value, sys.modules["torch"].Tensor)


def is_array(value: Any) -> bool:
    return isinstance(value, np.ndarray) or is_cupy(value) or is_tensor(value)


def to_numpy(value: Any) -> Any:
    """A copy on the host of a CuPy array or a tensor; anything else as it is."""
    if is_cupy(value):
        return value.get(order="A")
    if not is_tensor(value):
        return value
    torch, tensor = sys.modules["torch"], value.detach().cpu()
    if tensor.dtype == torch.bfloat16:  # NumPy lacks this type.
        return tensor.view(torch.int16).numpy().view("V2")
    return tensor.numpy()


def leaves(dtype: np.dtype[Any]) -> list[np.dtype[Any]]:
    """The type of each number in an element."""
    if dtype.subdtype is not None:
        return leaves(dtype.base) * int(np.prod(dtype.shape))
    if dtype.names is not None:
        return [leaf for name in dtype.names for leaf in leaves(dtype[name])]
    return [dtype]


def number_type(dtype: np.dtype[Any]) -> np.dtype[Any] | None:
    """The one type of number that fills an element, if there is one."""
    parts = leaves(dtype)
    is_dense = len(set(parts)) == 1 and len(parts) * parts[0].itemsize == dtype.itemsize
    return parts[0] if is_dense and parts[0].kind in "biufc" else None


def memory_order(array: NDArray[Any]) -> Any:
    return "F" if np.isfortran(array) else "C"


def flatten(array: NDArray[Any], order: Any) -> NDArray[Any]:
    """Numbers in the host's byte order. Structs of several types become bytes.

    A spec has no empty arrays, so one becomes a single zero.
    """
    array = array if array.size else np.zeros(1, array.dtype)
    flat = array.ravel(order=order).astype(array.dtype.newbyteorder("="), copy=False)
    return flat.view(number_type(flat.dtype) or np.uint8)


def read_output(file: Path, argument: Any, on_host: NDArray[Any]) -> Any:
    """An argument as the kernel left it, in its shape and library. A tensor is on the CPU."""
    flat = np.fromfile(file, on_host.dtype.newbyteorder("="), count=on_host.size)
    array = flat.reshape(on_host.shape, order=memory_order(on_host))
    if is_cupy(argument):
        return sys.modules["cupy"].asarray(array)
    if is_tensor(argument):
        numbers = array.view(np.int16) if array.dtype.kind == "V" else array
        return sys.modules["torch"].from_numpy(numbers).view(argument.dtype)
    return array
