"""Measures the host memory that a sweep over a 4 GiB data set takes.

Usage: large_dataset.py WARPFIT [TUNE-OPTION...]. It needs 4 GiB in the temporary folder. On a CPU
device, the device's memory is the host's, so the array itself counts.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

COUNT = 1 << 30
SOURCE = """
#ifdef __OPENCL_VERSION__
__kernel void sample(__global float* y, __global const float* x) {
    const long i = get_global_id(0);
#else
__global__ void sample(float* y, const float* x) {
    const long i = blockIdx.x * blockDim.x + threadIdx.x;
#endif
    y[i] = x[1024 * i + 1023];
}
"""
SPEC = {
    "name": "sample",
    "sources": {"cuda": "sample.cu", "opencl": "sample.cu"},
    "entry": "sample",
    "sizes": {"n": COUNT},
    "datasets": [{"size": {"n": COUNT}, "files": {"x": "x.npy", "y": "y.npy"}}],
    "parameters": {"bx": [64, 256]},
    "default": {"bx": 64},
    "block": "bx",
    "grid": "n // 1024 // bx",
    "arguments": [
        {"name": "y", "type": "float32", "count": "n // 1024", "access": "write"},
        {"name": "x", "type": "float32", "count": "n", "access": "read"},
    ],
}


def resident_bytes(pid: int) -> int:
    """Of a process and its descendants."""
    try:
        own = int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")
        lists = [file.read_text() for file in Path(f"/proc/{pid}/task").glob("*/children")]
    except OSError:
        return 0
    return own + sum(resident_bytes(int(child)) for child in " ".join(lists).split())


def write_spec(folder: Path) -> None:
    expected = np.arange(COUNT // 1024, dtype="f4")
    np.save(folder / "y.npy", expected)
    data = np.lib.format.open_memmap(folder / "x.npy", "w+", "f4", (COUNT,))
    data[1023::1024] = expected
    data.flush()
    (folder / "sample.cu").write_text(SOURCE)
    (folder / "kernel.json").write_text(json.dumps(SPEC))


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as name:
        write_spec(Path(name))
        env = {**os.environ, "XDG_CACHE_HOME": name, "XDG_DATA_HOME": name}
        peak = 0
        with subprocess.Popen([sys.argv[1], "tune", name, *sys.argv[2:]], env=env) as sweep:
            while sweep.poll() is None:
                peak = max(peak, resident_bytes(sweep.pid))
                time.sleep(0.02)
        stored = sum(file.stat().st_size for file in Path(name, "warpfit").glob("warpfit.db*"))
    print(
        f"All processes together held at most {peak / 2**20:.0f} MiB, "
        f"{peak / (4 * COUNT):.2f} times the data; the store has {stored / 2**10:.0f} KiB."
    )
    sys.exit(sweep.returncode)


if __name__ == "__main__":
    main()
