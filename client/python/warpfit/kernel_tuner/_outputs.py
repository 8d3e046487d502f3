"""Reads what a kernel left in its arguments, and checks it."""

import inspect
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from .._arrays import is_array, is_tensor, memory_order, number_type, read_output, to_numpy
from .._library import InputError


class Outputs:
    """The array arguments for which `answer` has an entry; all of them if there is no answer."""

    def __init__(self, arguments: Sequence[Any], answer: Sequence[Any] | None = None) -> None:
        if answer is not None and len(answer) != len(arguments):
            raise InputError(
                "answer needs an entry for each argument: None for one that is no output"
            )
        self._arguments = arguments
        self.on_host = [to_numpy(argument) for argument in arguments]
        self.indices = [
            index
            for index, argument in enumerate(arguments)
            if is_array(argument) and (answer is None or answer[index] is not None)
        ]

    def read(self, folder: str | Path) -> list[Any]:
        """An entry for each argument, which is None for one that is no output."""
        return [
            read_output(Path(folder, str(index)), argument, self.on_host[index])
            if index in self.indices
            else None
            for index, argument in enumerate(self._arguments)
        ]


def check_in_python(
    outputs: Outputs, answer: Sequence[Any] | None, atol: float, verify: Callable[..., Any] | None
) -> Callable[[str], bool] | None:
    """A check of the outputs in a folder. None with no answer, or one that the device compares."""
    if verify is not None:
        options = {"atol": atol} if "atol" in inspect.signature(verify).parameters else {}

        def ask_the_script(folder: str) -> bool:
            found = outputs.read(folder)
            for index in outputs.indices:
                if answer is not None and is_tensor(answer[index]) and is_tensor(found[index]):
                    found[index] = found[index].to(answer[index].device)
            return bool(verify(answer, found, **options))

        return ask_the_script
    if answer is None or all(number_type(outputs.on_host[at].dtype) for at in outputs.indices):
        return None

    def compare(folder: str) -> bool:
        found = outputs.read(folder)
        return all(is_close(found[index], answer[index], atol) for index in outputs.indices)

    return compare


def is_close(found: Any, expected: Any, atol: float) -> bool:
    """As numpy.allclose, for each field of a struct."""
    found, expected = (
        np.asarray(to_numpy(x.double() if is_tensor(x) and x.is_floating_point() else x))
        for x in (found, expected)
    )
    if found.size != expected.size:
        raise InputError(f"an answer has {expected.size} elements, and its argument {found.size}")
    expected = expected.reshape(found.shape, order=memory_order(found))
    if found.dtype.names:
        return all(is_close(found[name], expected[name], atol) for name in found.dtype.names)
    if found.dtype.kind not in "biufc":
        return bool(np.array_equal(found, expected))
    return bool(np.allclose(expected, found, atol=atol))
