"""Trouble of the machine is never stored as a config's failure."""

import shlex
import subprocess

import pytest
from support.program import PROGRAM
from support.specs import DOUBLE, statuses, tune, write_spec
from support.stores import sql, stored_trials

FAILURES = "SELECT config, status, reason FROM trials WHERE status NOT IN ('ok', 'pruned')"


def test_a_full_cache_disk_ends_the_sweep_with_its_cause(warpfit, opencl, tmp_path):
    private_mounts = ["unshare", "--map-root-user", "--mount"]
    if subprocess.run([*private_mounts, "true"]).returncode:
        pytest.skip("this user may not have mounts of their own")
    body = "if (i < n) y[i] = 2 * x[i] + 0 * V;"
    spec = write_spec(tmp_path, body, defines={"V": [0, 1]}, default={"bx": 64, "V": 0})
    disk = tmp_path / "small disk"
    disk.mkdir()
    sweep = shlex.join([str(PROGRAM), "tune", str(spec), "--device", opencl["id"], "--exhaustive"])
    script = f"""mount -t tmpfs -o size=32m none "$XDG_CACHE_HOME" && {sweep} --budget 1 &&
                 {{ cat /dev/zero >"$XDG_CACHE_HOME/filler"; {sweep}; }}"""
    env = {**warpfit.env, "XDG_CACHE_HOME": str(disk), "POCL_CACHE_DIR": str(disk / "pocl")}
    full = subprocess.run(
        [*private_mounts, "sh", "-c", script], env=env, capture_output=True, text=True
    )
    assert full.returncode == 1 and f"{disk}: No space left on device" in full.stderr, full.stderr
    assert stored_trials(warpfit) and sql(warpfit, FAILURES) == []
    assert [trial["status"] for trial in tune(warpfit, spec, opencl)["trials"]] == ["ok"] * 6


@pytest.mark.parametrize("through_daemon", [False, True])
def test_stored_failures_are_tried_again_on_request(
    warpfit, opencl, tmp_path, request, through_daemon
):
    where = ("--server", request.getfixturevalue("daemon").url) if through_daemon else ()
    spec = write_spec(tmp_path, DOUBLE + "if (BLOCK == 256) y[0] = -1;")
    tune(warpfit, spec, opencl, *where)
    sql(warpfit, """UPDATE trials SET status = 'crashed' WHERE config = '{"bx":128}'""")
    assert statuses(tune(warpfit, spec, opencl, *where))[128] == "crashed"
    again = tune(warpfit, spec, opencl, *where, "--retry-failed")
    assert statuses(again) == {64: "ok", 128: "ok", 256: "wrong_output"}
