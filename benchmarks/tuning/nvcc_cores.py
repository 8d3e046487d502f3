"""Measures how busy a sweep through nvcc keeps the cores.

Usage: nvcc_cores.py WARPFIT [TUNE-OPTION...]. It sweeps a copy of kernels/gemm with host code
added, from empty caches, and fails if the cores spend less than 80% of the sweep compiling.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

GEMM = Path(__file__).resolve().parents[2] / "kernels/gemm"
HOST_CODE = "\n#include <vector>\nint main() { return std::vector<float>(8).size(); }\n"


def write_spec(folder: Path) -> None:
    spec = json.loads((GEMM / "kernel.json").read_text())
    spec["sources"] = {"cuda": "gemm.cu"}
    (folder / "gemm.cu").write_text((GEMM / "gemm.cu").read_text() + HOST_CODE)
    (folder / "kernel.json").write_text(json.dumps(spec))


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    cores = len(os.sched_getaffinity(0))
    with tempfile.TemporaryDirectory() as name:
        write_spec(Path(name))
        env = {**os.environ, "XDG_CACHE_HOME": name, "XDG_DATA_HOME": name}
        command = [sys.argv[1], "tune", name, "--json", *sys.argv[2:]]
        start = time.monotonic()
        sweep = json.loads(subprocess.check_output(command, env=env))
        wall_s = time.monotonic() - start
    compiles = [t["compile_ms"] / 1000 for t in sweep["results"][0]["trials"] if t["compile_ms"]]
    share = sum(compiles) / (wall_s * cores)
    print(
        f"{sweep['device']['compiler_version']}: {len(compiles)} variants took "
        f"{sum(compiles):.1f} s to compile, in a sweep of {wall_s:.1f} s on {cores} cores: "
        f"{share:.0%} of the cores' time"
    )
    if share < 0.8:
        sys.exit("The cores compiled for less than 80% of the sweep.")


if __name__ == "__main__":
    main()
