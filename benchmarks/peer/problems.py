"""The problems that both tuners get: three tiled kernels, each at one size."""

import gzip
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
ORDER = 2048


class Problem:
    def __init__(self, folder: Path, size: dict[str, int] | None = None) -> None:
        self.folder = folder
        self.spec = json.loads((folder / "kernel.json").read_text())
        self.size: dict[str, int] = size or self.spec["sizes"]

    def key_of(self, config: Mapping[str, Any]) -> str:
        """How Kernel Tuner's cache names a config."""
        return ",".join(str(config[name]) for name in self.spec["defines"])

    def near_optimum(self, recordings: Path) -> set[str]:
        """The configs that were recorded within 3% of the best. Both tuners are judged by them."""
        rows = json.loads(self.recording_in(recordings))["cache"].values()
        times = {self.key_of(row): row["time"] for row in rows if isinstance(row["time"], float)}
        limit = 1.03 * min(times.values())
        return {key for key, time in times.items() if time <= limit}

    def recording_in(self, recordings: Path) -> bytes:
        """The times of all configs, as a cache of Kernel Tuner's."""
        return gzip.decompress((recordings / f"{self.spec['name']}.json.gz").read_bytes())


GEMM = Problem(ROOT / "kernels/gemm", dict.fromkeys("mnk", ORDER))
PROBLEMS = {"gemm": GEMM} | {
    name: Problem(ROOT / "benchmarks/peer/kernels" / name) for name in ("convolution", "wave")
}
# 288 variants of the gemm: every register tile and vector width, in eight block shapes.
SMALL_SPACE = {**GEMM.spec["defines"], "BY": [4, 8, 16], "TK": [16], "PAD": [0]}
