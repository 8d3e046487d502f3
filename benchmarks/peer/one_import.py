"""Runs gemm_script.py with Kernel Tuner, then with only its import changed, both with cold caches.

Each tool's winner is judged by the other tool's times. Both packages must be importable.
"""

import argparse
import json
import sys
from pathlib import Path

from problems import ORDER
from side_by_side import run_cold


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--backend", choices=["cuda", "opencl"], default="cuda")
    parser.add_argument("--order", type=int, default=ORDER, help="of the matrices")
    args = parser.parse_args()

    folder = Path(__file__).resolve().parent
    script = (
        f"import sys; sys.path.append({str(folder)!r})\n" + (folder / "gemm_script.py").read_text()
    )
    changed = script.replace("from kernel_tuner import", "from warpfit.kernel_tuner import")
    (theirs, their_process_s), (ours, our_process_s) = (
        run_cold(sys.executable, "-c", text, args.backend, args.order) for text in (script, changed)
    )
    outcome = {
        "configs": [len(theirs["times"]), len(ours["times"])],
        "same_configs": theirs["times"].keys() == ours["times"].keys(),
        "call_s": [theirs["seconds"], ours["seconds"]],
        "process_s": [their_process_s, our_process_s],
        "speed_up_of_the_call": theirs["seconds"] / ours["seconds"],
        "our_winner_over_their_best": theirs["times"][ours["winner"]]
        / min(theirs["times"].values()),
        "their_winner_over_our_best": ours["times"][theirs["winner"]] / min(ours["times"].values()),
    }
    print(json.dumps(outcome, indent=2))


if __name__ == "__main__":
    main()
