"""1,000 clients poll for plans once a second, during a sweep, on a store of a million trials.

Usage: pollers.py [SECONDS]. Each poll is what the client library sends: a new connection and a GET
with the last ETag. Fails on any error, a p99 of 20 ms, or 200 MB of resident memory.
"""

import asyncio
import contextlib
import gc
import os
import random
import re
import sqlite3
import statistics
import sys
import tempfile
import time
from pathlib import Path
from urllib.parse import urlsplit

from running_daemon import Daemon, upload

CLIENTS = 1000
KERNELS = 20
SIZES = 5
TRIALS_AT_EACH_SIZE = 10_000


def kernel_upload(number: int) -> dict[str, object]:
    kernel = upload(f"k{number}")
    kernel["files"]["k.cl"] += f"// {number}"
    return kernel


def fill(daemon: Daemon) -> None:
    """Really tunes each kernel, then copies its first trial under other configs."""
    order = {"budget": 2, "sizes": [{"n": 1024 << step} for step in range(SIZES)]}
    for number in range(KERNELS):
        last = daemon.call("POST", "/v1/sweeps", order | {"upload": kernel_upload(number)})
    while not daemon.call("GET", f"/v1/sweeps/{last['id']}")["finished_at"]:
        time.sleep(0.2)
    with contextlib.closing(sqlite3.connect(daemon.store)) as store, store:
        store.execute(
            """WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ?)
            INSERT OR IGNORE INTO trials (series, config, defines, status, time_us, finalist, tied,
                details) SELECT series, '{"spare":' || i || '}', defines, status, 2 * time_us + i,
                0, 0, details
                FROM (SELECT * FROM trials GROUP BY series) CROSS JOIN n""",
            [TRIALS_AT_EACH_SIZE],
        )


async def poll(port: int, target: str, seconds: int, latencies: list[float]) -> None:
    etag = '""'
    await asyncio.sleep(random.random())
    for _ in range(seconds):
        started = time.perf_counter()
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        headers = f"Host: 127.0.0.1:{port}\r\nIf-None-Match: {etag}\r\nConnection: close"
        writer.write(f"GET {target} HTTP/1.1\r\n{headers}\r\n\r\n".encode())
        reply = (await reader.read()).decode()
        writer.close()
        latencies.append(time.perf_counter() - started)
        found = re.search(r"(?i)etag: (\S+)", reply)
        assert reply.split()[1] in ("200", "304") and found, reply[:500]
        etag = found[1]
        await asyncio.sleep(random.uniform(0.9, 1.1) - (time.perf_counter() - started))


async def poll_all(daemon: Daemon, seconds: int) -> list[float]:
    key = daemon.call("GET", "/v1/sweeps/1")["device_key"]
    latencies: list[float] = []
    port = urlsplit(daemon.url).port or 0
    targets = (f"/v1/kernels/k{client % KERNELS}/plans?device={key}" for client in range(CLIENTS))
    await asyncio.gather(*(poll(port, target, seconds, latencies) for target in targets))
    return latencies


def main() -> None:
    seconds = int(sys.argv[1]) if len(sys.argv) > 1 else 30
    with tempfile.TemporaryDirectory() as folder:
        daemon = Daemon(Path(folder))
        try:
            fill(daemon)
            daemon.kill()
            daemon = Daemon(Path(folder))
            # Neither writing out the fill nor this script's own pauses are the daemon's latency.
            os.sync()
            gc.disable()
            order = {"kernel": "k0", "strategy": "exhaustive", "sizes": ["n=1000000"]}
            sweep = daemon.call("POST", "/v1/sweeps", order)["id"]
            latencies = asyncio.run(poll_all(daemon, seconds))
            progress = daemon.call("GET", f"/v1/sweeps/{sweep}")["progress"]
            trials = sum(k["trial_count"] for k in daemon.call("GET", "/v1/kernels")["kernels"])
            status = Path(f"/proc/{daemon.process.pid}/status").read_text()
        finally:
            daemon.kill()
    assert progress and progress["tried"] > 0, "no sweep was running"
    megabytes = int(re.findall(r"VmHWM:\s*(\d+)", status)[0]) / 1024
    percentiles = statistics.quantiles(latencies, n=100)
    print(
        f"{len(latencies)} polls without an error, on {trials} trials, while a sweep tried "
        f"{progress['tried']} configs: median {1000 * percentiles[49]:.1f} ms, "
        f"p99 {1000 * percentiles[98]:.1f} ms, at most {megabytes:.0f} MB resident."
    )
    sys.exit(percentiles[98] >= 0.02 or megabytes >= 200)


if __name__ == "__main__":
    main()
