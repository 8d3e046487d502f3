"""Builds the checkout that this file lies in, and puts its program and libraries into the wheel.

With WARPFIT_LIBRARY, it builds nothing, and the wheel holds only that library.
"""

import ctypes
import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

from setuptools import Distribution, setup  # type: ignore[import-untyped]
from setuptools.command.bdist_wheel import bdist_wheel  # type: ignore[import-untyped]
from setuptools.command.build_py import build_py  # type: ignore[import-untyped]

NAME = "libwarpfit_client.so.1"
CHECKOUT = Path(__file__).resolve().parent.parent.parent
LIBRARY = os.environ.get("WARPFIT_LIBRARY")
INJECTED = [f"lib*/libwarpfit_{name}.so" for name in ("audit", "inject", "run")]
CARRIED = ("bin/warpfit", f"lib*/{NAME}", *INJECTED, "lib*/warpfit/*")


def install_into(native: Path) -> None:
    with tempfile.TemporaryDirectory() as prefix:
        subprocess.run([CHECKOUT / "scripts" / "install", prefix], check=True)
        files = [file for pattern in CARRIED for file in Path(prefix).glob(pattern)]
        # A wheel has no links, so each library is kept once, under the name by which it is loaded.
        linked = {file.resolve() for file in files if file.is_symlink()}
        for file in files:
            if file.is_symlink() or file.resolve() not in linked:
                copy = native / file.relative_to(prefix)
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(file, copy)


class BuildWithNativeFiles(build_py):  # type: ignore[misc]
    def run(self) -> None:
        super().run()
        if self.editable_mode:
            return
        native = Path(self.build_lib) / "warpfit" / "native"
        shutil.rmtree(native, ignore_errors=True)
        if LIBRARY:
            (native / "lib").mkdir(parents=True)
            shutil.copy(LIBRARY, native / "lib" / NAME)
        else:
            install_into(native)


class PlatformDistribution(Distribution):  # type: ignore[misc]
    def has_ext_modules(self) -> bool:
        return True


class WheelForAnyPython(bdist_wheel):  # type: ignore[misc]
    def get_tag(self) -> tuple[str, str, str]:
        return "py3", "none", super().get_tag()[2]


def version() -> str:
    if LIBRARY:
        tell = ctypes.CDLL(os.path.abspath(LIBRARY)).warpfit_version
        tell.restype = ctypes.c_char_p
        return str(tell().decode())
    project = (CHECKOUT / "CMakeLists.txt").read_text()
    return str(re.findall(r"project\(warpfit VERSION (\S+)", project)[0])


setup(
    version=version(),
    distclass=PlatformDistribution,
    cmdclass={"build_py": BuildWithNativeFiles, "bdist_wheel": WheelForAnyPython},
    entry_points={"console_scripts": [] if LIBRARY else ["warpfit = warpfit._native:main"]},
)
