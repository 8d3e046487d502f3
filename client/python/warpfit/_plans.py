"""Plans that a daemon, the disk cache or a bundle holds for a kernel."""

import contextlib
import os
import re
import weakref
from collections.abc import Mapping, Sequence
from ctypes import Array, c_char_p, c_int64
from dataclasses import dataclass
from types import MappingProxyType
from typing import Any, Literal, SupportsIndex

from . import _library as abi
from ._launch_arguments import pack, stream_for
from ._library import InputError, c_integer, c_text, check, library

Scalar = int | float | str
Dimensions = tuple[int, int, int]
Match = Literal["exact", "nearest", "similar_device", "default"]
MATCHES: tuple[Match, ...] = ("exact", "nearest", "similar_device", "default")


@dataclass(frozen=True)
class Plan:
    """A whole launch: its block is right only for the defines in its config."""

    match: Match
    config: Mapping[str, Scalar]
    grid: Dimensions
    block: Dimensions
    shared_bytes: int
    cluster: Dimensions
    carveout_percent: int | None
    cooperative: bool
    pinned: bool
    global_size: Dimensions
    """Grid times block, for OpenCL."""


class Connection:
    """Owns the C client. Each call holds a reference, so closing never frees what a thread uses."""

    def __init__(self, options: abi.ClientOptions) -> None:
        self.handle = abi.Handle()
        check(library().warpfit_client_open(options, self.handle))
        # At exit, daemon threads may still be inside a call.
        closer = weakref.finalize(self, library().warpfit_client_close, self.handle)
        closer.atexit = False  # type: ignore[misc]


class Client:
    """Keeps plans fresh in the background. Arguments left out come from the environment."""

    def __init__(
        self,
        url: str | None = None,
        *,
        token: str | None = None,
        bundle: str | os.PathLike[str] | None = None,
        refresh_ms: int = 0,
        frozen: bool = False,
    ) -> None:
        self._connection: Connection | None = Connection(
            abi.ClientOptions(
                url=c_text(url),
                token=c_text(token),
                bundle=c_text(bundle),
                refresh_ms=c_integer("refresh_ms", refresh_ms, bits=32),
                frozen=frozen,
            )
        )

    def kernel(
        self,
        name: str,
        axes: Sequence[str] = (),
        *,
        defines: Mapping[str, Scalar] | None = None,
        hash: str | None = None,
        device: str | None = None,
    ) -> "Kernel":
        """`axes` are all of the spec's; `defines`, what your copy of the kernel was built with."""
        axes = (axes,) if isinstance(axes, str) else tuple(axes)
        pairs = [
            abi.Define(c_text(key), c_text(str(int(value) if isinstance(value, bool) else value)))
            for key, value in (defines or {}).items()
        ]
        options = abi.KernelOptions(
            name=c_text(name),
            axes=(c_char_p * len(axes))(*map(c_text, axes)),
            axis_count=len(axes),
            defines=(abi.Define * len(pairs))(*pairs),
            define_count=len(pairs),
            hash=c_text(hash),
            device=c_text(device),
        )
        connection, handle = self._open(), abi.Handle()
        check(library().warpfit_kernel_open(connection.handle, options, handle))
        return Kernel(self, handle, axes)

    def wait_ready(self, timeout: float = 5.0) -> bool:
        """Waits for the daemon's answer, and says whether all kernels opened so far have plans."""
        connection = self._open()
        milliseconds = c_integer("timeout", round(min(timeout, 1e9) * 1000))
        return bool(library().warpfit_client_wait_ready(connection.handle, milliseconds) == abi.OK)

    def close(self) -> None:
        self._connection = None

    def __enter__(self) -> "Client":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _open(self) -> Connection:
        if (connection := self._connection) is None:
            raise InputError("the client is closed")
        return connection


class Kernel:
    """One kernel on one device, from `Client.kernel`. Sizes go by position or by name."""

    def __init__(self, client: Client, handle: abi.Handle, axes: tuple[str, ...]) -> None:
        self.axes = axes
        self._client = client
        self._handle = handle
        self._configs: dict[int, Mapping[str, Scalar]] = {}
        self._on_opencl = library().warpfit_kernel_device(handle).startswith(b"opencl/")

    def plan(self, /, *extents: SupportsIndex, **named: SupportsIndex) -> Plan | None:
        """From memory. None if nothing is known yet or nothing can launch this size."""
        _held = self._client._open()
        size, raw = self._size(extents, named), abi.RawPlan()
        status = library().warpfit_kernel_plan(self._handle, size, len(size), raw)
        if status == abi.NO_PLAN:
            return None
        if status != abi.OK:
            reason = library().warpfit_kernel_explain(self._handle, size, len(size))
            raise abi.error_for(status, reason)
        return self._plan_of(raw)

    def launch(
        self,
        size: SupportsIndex | Sequence[SupportsIndex] | Mapping[str, SupportsIndex],
        /,
        *arguments: Any,
        stream: Any = None,
    ) -> Plan:
        """Enqueues the variant that won the sweep, whatever its defines, and returns its plan.

        `arguments` are the spec's, in its order. An int is an int32, and a float a float32. By
        default, `stream` is the current one of the first array's library.
        """
        _held = self._client._open()
        if isinstance(size, Mapping):
            extents = self._size((), dict(size))
        else:
            extents = self._size(tuple(size) if isinstance(size, Sequence) else (size,), {})
        packed = [pack(at, each, self._on_opencl) for at, each in enumerate(arguments, start=1)]
        listed = (abi.Argument * len(packed))(
            *(abi.Argument(data, len(data), kind) for kind, data in packed)
        )
        queue, raw = stream_for(stream, arguments), abi.RawPlan()
        check(
            library().warpfit_kernel_launch(
                self._handle, queue, extents, len(extents), listed, len(listed), raw
            )
        )
        return self._plan_of(raw)

    def explain(self, /, *extents: SupportsIndex, **named: SupportsIndex) -> str:
        """A sentence that says what `plan` answers at this size, and why."""
        _held = self._client._open()
        size = self._size(extents, named)
        text: bytes = library().warpfit_kernel_explain(self._handle, size, len(size))
        return text.decode(errors="replace")

    def _plan_of(self, raw: abi.RawPlan) -> Plan:
        if raw.config not in self._configs:
            self._configs[raw.config] = read_config(raw.config)
        return Plan(
            match=MATCHES[raw.match],
            config=self._configs[raw.config],
            grid=tuple(raw.grid),
            block=tuple(raw.block),
            shared_bytes=raw.shared_bytes,
            cluster=tuple(raw.cluster),
            carveout_percent=None if raw.carveout_percent < 0 else raw.carveout_percent,
            cooperative=bool(raw.cooperative),
            pinned=bool(raw.pinned),
            global_size=tuple(raw.global_size),
        )

    def _size(
        self, extents: tuple[SupportsIndex, ...], named: dict[str, SupportsIndex]
    ) -> "Array[c_int64]":
        rest = self.axes[len(extents) :]
        if len(extents) > len(self.axes) or named.keys() != set(rest):
            raise InputError(f"a size has one extent for each of the axes {list(self.axes)}")
        values = (*extents, *(named[axis] for axis in rest))
        return (c_int64 * len(values))(*map(c_integer, self.axes, values))


def read_config(config: int) -> Mapping[str, Scalar]:
    # A value may hold commas itself, so the text only suggests the names.
    text = library().warpfit_config_text(config)
    names = re.findall(rb"(?:^|,)(\w+)=", text)
    values = {name: library().warpfit_config_value(config, name) for name in names}
    return MappingProxyType(
        {name.decode(): read_scalar(value) for name, value in values.items() if value is not None}
    )


def read_scalar(text: bytes) -> Scalar:
    for number in (int, float):
        with contextlib.suppress(ValueError):
            return number(text)
    return text.decode(errors="replace")
