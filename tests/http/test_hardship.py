"""The daemon loses nothing when its port, its disk or its processes fail."""

import resource
import signal
import subprocess
import sys

import numpy as np
from support.daemon import Daemon
from support.program import BUILD, ROOT
from support.specs import array, scalar, write_spec
from support.stores import sql, store_file


def test_a_port_or_a_store_in_use_is_a_clear_error(warpfit, daemon, tmp_path):
    other = ("--db", tmp_path / "other.db")
    assert "in use" in warpfit.run("serve", "--port", daemon.port, *other, status=1).stderr
    assert "another daemon" in warpfit.run("serve", "--port", 0, status=1).stderr
    assert daemon.get("/v1/health")["status"] == "ok"


def test_a_newer_database_is_refused_untouched(warpfit):
    warpfit.run("kernels")
    sql(warpfit, "PRAGMA user_version = 99")
    before = store_file(warpfit).read_bytes()
    assert "newer" in warpfit.run("serve", "--port", 0, status=1).stderr
    assert store_file(warpfit).read_bytes() == before


def test_a_full_disk_refuses_writes_and_keeps_what_is_stored(warpfit, tmp_path):
    def with_room_for_two_megabytes():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (2 << 20, 2 << 20))

    daemon = Daemon(warpfit, preexec_fn=with_room_for_two_megabytes)
    kept = daemon.register(write_spec(tmp_path))
    np.save(tmp_path / "x.npy", np.ones(1 << 20, np.float32))
    arguments = [array("y", "write"), array("x", "read", fill={"file": "x.npy"}), scalar("n", "n")]
    write_spec(tmp_path, sizes={"n": 1 << 20}, arguments=arguments)
    refusal = warpfit.run("register", tmp_path, "--server", daemon.url, status=1).stderr
    assert "warpfit.db" in refusal and "disk" in refusal
    assert daemon.get("/v1/kernels/k") == kept
    assert sql(warpfit, "PRAGMA integrity_check") == [("ok",)]


def test_random_kills_lose_no_registration_or_trial(warpfit, opencl):
    script = ROOT / "benchmarks" / "daemon" / "kills.py"
    env = {**warpfit.env, "WARPFIT_BUILD": str(BUILD)}
    done = subprocess.run([sys.executable, script, "6"], env=env, capture_output=True, text=True)
    assert done.returncode == 0 and "6 kills" in done.stdout, done.stdout + done.stderr
