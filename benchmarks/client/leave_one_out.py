"""How much slower the plan served for an untuned size is than that size's own best.

Each kernel's sizes are dealt alternately into two stores, so that each size is absent from the
store that holds both of its neighbours, and nothing measured at it can reach its plan. The served
config and the size's own best are then timed again side by side, in a third store.
"""

import argparse
import json
import shutil
import statistics
import subprocess
import tempfile
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]

# Each size is about four times the work of the one before it.
ELEMENTS = [f"n={n}" for n in (250_000, 1_000_000, 4_000_000, 16_000_000, 64_000_000)]
SIDES = (500, 1000, 2000, 4000, 8000)
SIZES = {
    "gemm": [f"m={n},n={n},k={n}" for n in (384, 640, 1024, 1664, 2560)],
    "colour_filter": [f"nx={n},ny={n}" for n in (250, *SIDES[:-1])],
    "histogram": ELEMENTS,
    "imager": [f"side={n},count=512" for n in (64, 128, 256, 512, 1024)],
    "nbody": [f"n={n}" for n in (2000, 4000, 8000, 16_000, 32_000)],
    "reduction": ELEMENTS,
    "spmv": [f"rows={n}" for n in (4000, 16_000, 64_000, 256_000, 1_024_000)],
    "stencil": [f"nx={n},ny={n}" for n in SIDES],
    "transpose": [f"rows={n},columns={n}" for n in SIDES],
    "triad": ELEMENTS,
}
# The selection was designed without these sizes, but for product's and reduction's. The sizes of
# product and wave are prime and round in turn, so each is served from sizes of the other kind.
PRIME_SIZES = {
    "convolution": [f"nx={n},ny={n}" for n in (281, 563, 1129, 2251, 4507)],
    "gemm": [f"m={n},n={n},k={n}" for n in (439, 701, 1123, 1789, 2861)],
    "imager": [f"side={n},count=512" for n in (83, 167, 331, 661, 1327)],
    "product": [f"n={n}" for n in (257, 512, 1031, 2048, 3001)],
    "reduction": [f"n={n}" for n in (300_007, 1_200_007, 4_800_007, 19_200_007, 76_800_001)],
    "wave": [f"nx={n},ny={n},nz={n}" for n in (67, 104, 167, 264, 419)],
}
FOLDERS = {folder.name: folder for folder in ROOT.glob("benchmarks/*/kernels/*")}


def warpfit(options: argparse.Namespace, *words: object) -> Any:
    device = ["--device", options.device] if options.device else []
    command = [options.program, *map(str, words), "--json", *device]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise SystemExit(f"{' '.join(command)}\n{done.stderr}")
    return json.loads(done.stdout)


def tune(options: argparse.Namespace, spec: Path, db: Path, sizes: list[str]) -> dict[str, Any]:
    flags = [word for size in sizes for word in ("--size", size)]
    found = warpfit(options, "tune", spec, "--db", db, "--budget", options.budget, *flags)
    by_size = {json.dumps(result["size"], sort_keys=True): result for result in found["results"]}
    return {size: by_size[json.dumps(parse(size), sort_keys=True)] for size in sizes}


def parse(size: str) -> dict[str, int]:
    return {axis: int(extent) for axis, extent in (part.split("=") for part in size.split(","))}


def narrowed(kernel: Path, folder: Path, wanted: dict[str, list[Any]]) -> Path:
    """A copy of the kernel that has, at each size, only the wanted configs and the default."""
    copy = Path(shutil.copytree(kernel, folder / kernel.name))
    spec = json.loads((copy / "kernel.json").read_text())
    cases = [parse(size) | config for size, configs in wanted.items() for config in configs]
    spec["constraints"] = [
        " or ".join(
            "(" + " and ".join(f"{name} == {value!r}" for name, value in case.items()) + ")"
            for case in [spec["default"], *cases]
        )
    ]
    (copy / "kernel.json").write_text(json.dumps(spec))
    return copy


def slowdowns(options: argparse.Namespace, name: str, folder: Path) -> list[float]:
    kernel, sizes = FOLDERS.get(name, ROOT / "kernels" / name), options.sizes[name]
    stores = [folder / "even.db", folder / "odd.db"]
    own = tune(options, kernel, stores[0], sizes[::2]) | tune(
        options, kernel, stores[1], sizes[1::2]
    )
    pairs = {}
    for index, size in enumerate(sizes):
        served = warpfit(options, "query", name, "--db", stores[1 - index % 2], "--size", size)
        pairs[size] = [served["config"], own[size]["best"]["config"]]
    differing = {size: pair for size, pair in pairs.items() if pair[0] != pair[1]}
    ratios = dict.fromkeys(sizes, 1.0)
    if differing:
        again = tune(
            options, narrowed(kernel, folder, differing), folder / "again.db", [*differing]
        )
        for size, pair in differing.items():
            trials = again[size]["trials"]
            times = [next(t["time_us"] for t in trials if t["config"] == config) for config in pair]
            ratios[size] = times[0] / min(times)
    return list(ratios.values())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kernels", nargs="*")
    parser.add_argument(
        "--primes",
        dest="sizes",
        action="store_const",
        const=PRIME_SIZES,
        default=SIZES,
        help="use other sizes, which are mostly prime",
    )
    parser.add_argument("--program", default=str(ROOT / "build/bin/warpfit"))
    parser.add_argument("--device")
    parser.add_argument("--budget", type=int, default=100, help="configs at each size")
    parser.add_argument("--keep", type=Path, help="a folder in which to leave the stores")
    options = parser.parse_args()

    rows = []
    print("| Kernel | Slowdown at each size, smallest first | Mean |\n|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        for name in options.kernels or options.sizes:
            folder = (options.keep or Path(scratch)) / name
            folder.mkdir(parents=True)
            rows.append([ratio - 1 for ratio in slowdowns(options, name, folder)])
            each = ", ".join(f"{loss:.1%}" for loss in rows[-1])
            print(f"| {name} | {each} | {statistics.mean(rows[-1]):.1%} |", flush=True)
    inner = statistics.mean(loss for row in rows for loss in row[1:-1])
    print(f"\nMean: {statistics.mean(map(statistics.mean, rows)):.1%}; inner sizes: {inner:.1%}")


if __name__ == "__main__":
    main()
