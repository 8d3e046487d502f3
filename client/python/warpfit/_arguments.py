"""Arrays and scalars, as the arguments of a spec."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._arrays import flatten, memory_order, to_numpy
from ._library import InputError

Fields = dict[str, Any]


def describe_arguments(
    arguments: Sequence[Any],
    answer: Sequence[Any] | None,
    atol: float | None,
    constants: Mapping[str, Any],
    folder: Path,
    compared: bool = True,
) -> list[Fields]:
    """Saves the arrays in `folder`. Unless `compared`, the program checks none of them."""
    if answer is not None and len(answer) != len(arguments):
        raise InputError("answer needs an entry for each argument: None for one that is no output")
    described = []
    for index, argument in enumerate(map(to_numpy, arguments)):
        fields = describe(f"argument_{index}", argument, folder)
        described.append(fields)
        if "count" in fields and not compared:
            fields |= {"access": "read_write", "compare": "none"}
        if not compared:
            continue
        if "count" in fields:
            fields["access"] = "read_write" if argument.flags.writeable else "read"
        if answer is not None and answer[index] is not None:
            fields |= describe_answer(index, argument, to_numpy(answer[index]), folder)
        elif answer is not None and fields.get("access") == "read_write":
            fields["access"] = "scratch"
        if fields.get("access") == "read_write" and (answer is not None or atol is not None):
            # As numpy.allclose, which Kernel Tuner calls.
            fields["tolerance"] = {"absolute": 1e-6 if atol is None else atol, "relative": 1e-5}
    for name, value in constants.items():
        fields = describe(name, to_numpy(value), folder)
        if "bytes" in fields:
            fields = describe(name, np.array([value]), folder)
        described.append(fields | {"memory": "constant"})
    return described


def describe(name: str, argument: Any, folder: Path) -> Fields:
    if not isinstance(argument, np.ndarray | np.generic) or not is_plain_data(argument.dtype):
        raise TypeError(
            f"{name} is a {type(argument).__name__}; pass a NumPy, CuPy or PyTorch array of "
            "numbers or structs, or a scalar of the kernel's exact type such as numpy.int32(n)"
        )
    if isinstance(argument, np.ndarray):
        flat = flatten(argument, memory_order(argument))
        return {
            "name": name,
            "type": flat.dtype.name,
            "count": flat.size,
            "fill": save(flat, folder),
        }
    value: Any = argument.item()
    # A spec has no spelling for a struct, an infinity, or an integer past 63 bits.
    if (
        argument.dtype.kind == "V"
        or not np.isfinite(argument)
        or (isinstance(value, int) and value >= 2**63)
    ):
        return {"name": name, "bytes": argument.tobytes().hex()}
    value = [value.real, value.imag] if isinstance(value, complex) else value
    return {"name": name, "type": argument.dtype.name, "value": value}


def is_plain_data(dtype: np.dtype[Any]) -> bool:
    return dtype.kind in "biufcV" and not dtype.hasobject


def describe_answer(index: int, argument: Any, answer: Any, folder: Path) -> Fields:
    expected = np.asarray(answer)
    if not isinstance(argument, np.ndarray) or expected.size != argument.size:
        raise InputError(f"answer[{index}] needs an argument that is an array of the same size")
    # The kernel sees the argument's own memory order.
    flat = flatten(expected.astype(argument.dtype, copy=False), memory_order(argument))
    return {"access": "read_write", "reference": save(flat, folder)}


def save(array: NDArray[Any], folder: Path) -> Fields:
    name = f"array_{len(list(folder.glob('*.npy')))}.npy"
    np.save(folder / name, array)
    return {"file": name}
