"""An ordinary script for Kernel Tuner, which sweeps kernels/gemm; one_import.py runs it.

Usage: gemm_script.py cuda|opencl ORDER
"""

import json
import sys
import time

import numpy as np
from kernel_tuner import tune_kernel  # type: ignore[import-not-found]
from problems import GEMM, SMALL_SPACE

backend, order = sys.argv[1], int(sys.argv[2])
a, b = np.random.default_rng(1).uniform(-1, 1, (2, order, order)).astype(np.float32)
answer = [a @ b] + 5 * [None]

started = time.perf_counter()
results, env = tune_kernel(
    GEMM.spec["entry"],
    (GEMM.folder / GEMM.spec["sources"][backend]).read_text(),
    (order, order),
    [np.zeros_like(a), a, b, *3 * [np.int32(order)]],
    SMALL_SPACE | {"BY": [16]},
    block_size_names=["BX", "BY"],
    grid_div_x=["BX", "TN"],
    grid_div_y=["BY", "TM"],
    restrictions=list(GEMM.spec["constraints"]),
    answer=answer,
    atol=GEMM.spec["arguments"][0]["tolerance"]["absolute"],
    lang="cupy" if backend == "cuda" else backend,
    compiler_options=["--std=c++17"] if backend == "cuda" else [],
    quiet=True,
)
seconds = time.perf_counter() - started

times = {GEMM.key_of(row): row["time"] for row in results if "__error__" not in row}
print(json.dumps({"seconds": seconds, "winner": GEMM.key_of(env["best_config"]), "times": times}))
