"""The daemon's queue of sweeps."""

import sqlite3

import pytest
from support.daemon import Daemon, wait_for
from support.specs import array, scalar, slow_spec, tune, write_spec
from support.stores import sql, stored_trials


def running(daemon, sweep):
    return wait_for(lambda: (daemon.get(f"/v1/sweeps/{sweep}")["progress"] or {}).get("tried"))


def endless(daemon, folder, opencl):
    """Starts a sweep that lasts until it is cancelled."""
    daemon.register(slow_spec(folder / "slow", configs=40000, name="slow"))
    sweep = daemon.queue("slow", strategy="exhaustive", device=opencl["id"])
    running(daemon, sweep)
    return sweep


def test_the_commands_work_through_a_daemon(warpfit, daemon, opencl, tmp_path):
    remote = ("--server", daemon.url, "--db", tmp_path / "unused.db")
    assert opencl in warpfit.json("devices", *remote)["devices"]
    spec = write_spec(tmp_path / "a kernel")
    assert warpfit.json("register", spec, *remote)["name"] == "k"
    best = tune(warpfit, spec, opencl, *remote)["best"]
    assert warpfit.json("query", "k", *remote)["config"] == best["config"]
    assert warpfit.json("query", "k", *remote) == warpfit.json("query", "k")
    assert warpfit.json("kernels", *remote)["kernels"][0]["trial_count"] == 3
    assert "done" in warpfit.run("sweeps", *remote).stdout
    assert not (tmp_path / "unused.db").exists()


def test_priority_orders_the_queue_and_cancelling_keeps_trials(warpfit, daemon, opencl, tmp_path):
    blocker = endless(daemon, tmp_path, opencl)
    daemon.register(write_spec(tmp_path, parameters={"bx": [64]}))
    low, dropped, high = (
        daemon.queue("k", sizes=[{"n": n}], priority=priority, device=opencl["key"])
        for n, priority in ((100, 0), (200, 9), (300, 5))
    )
    assert daemon.json("DELETE", f"/v1/sweeps/{dropped}")["state"] == "cancelled"
    assert daemon.json("DELETE", "/v1/kernels/slow", status=409)
    warpfit.run("sweeps", "--cancel", blocker, "--server", daemon.url)
    assert [daemon.finished(s)["state"] for s in (blocker, low, high)] == [
        "cancelled",
        "done",
        "done",
    ]
    assert sql(warpfit, "SELECT size FROM series ORDER BY id") == [
        ("n=1024",),
        ("n=300",),
        ("n=100",),
    ]
    assert daemon.get(f"/v1/sweeps/{blocker}/result")["results"][0]["trials"]


def test_the_queue_survives_sigterm_and_sigkill(warpfit, daemon, opencl, tmp_path):
    sweep = endless(daemon, tmp_path, opencl)
    waiting = daemon.queue("slow", budget=2, sizes=["n=64"], device=opencl["id"])
    for kill, status in ((False, 0), (True, -9)):
        seen = stored_trials(warpfit)
        assert daemon.stop(kill) == status
        before = stored_trials(warpfit)
        assert seen <= before
        daemon.start()
        wait_for(lambda before=before: stored_trials(warpfit) > before)
        assert daemon.get(f"/v1/sweeps/{sweep}")["state"] == "running"
    daemon.json("DELETE", f"/v1/sweeps/{sweep}")
    assert daemon.finished(waiting)["state"] == "done"


def test_a_wrong_upload_leaves_the_registered_kernel_alone(warpfit, daemon, opencl, tmp_path):
    good = daemon.register(write_spec(tmp_path))
    wrong = write_spec(tmp_path, arguments=[array("y", "write"), scalar("n", "n")])
    for command in ("register", "tune"):
        assert (
            "2 are passed" in warpfit.run(command, wrong, "--server", daemon.url, status=2).stderr
        )
    assert daemon.get("/v1/kernels/k") == good


def test_wrong_orders_are_refused_and_queue_nothing(daemon, opencl, tmp_path):
    daemon.register(write_spec(tmp_path))
    for order, status, complaint in [
        ({"kernel": "kk"}, 404, 'did you mean "k"'),
        ({}, 400, "kernel"),
        ({"kernel": "k", "budgt": 3}, 400, 'did you mean "budget"'),
        ({"kernel": "k", "sizes": [{"m": 3}]}, 400, '"m"'),
        ({"kernel": "k", "device": "cuda:99"}, 400, "there is no device"),
        ({"kernel": "k", "priority": 1000}, 400, "priority"),
    ]:
        assert complaint in daemon.json("POST", "/v1/sweeps", order, status=status)["detail"]
    assert daemon.get("/v1/sweeps") == {"sweeps": [], "next": None}


def test_the_queue_has_a_limit_and_is_listed_in_pages(daemon, opencl, tmp_path):
    ids = [endless(daemon, tmp_path, opencl)]
    daemon.register(write_spec(tmp_path))
    ids += [daemon.queue("k", device=opencl["id"]) for _ in range(1000)]
    assert "full" in daemon.json("POST", "/v1/sweeps", {"kernel": "k"}, status=429)["detail"]
    first = daemon.get("/v1/sweeps?limit=600")
    second = daemon.get(f"/v1/sweeps?limit=600&after={first['next']}")
    assert [sweep["id"] for sweep in first["sweeps"] + second["sweeps"]] == ids[::-1]
    assert second["next"] is None
    assert 'warpfit_sweeps{state="queued"} 1000' in daemon.request("GET", "/metrics").body.decode()


def test_winners_are_checked_again_after_a_driver_change(warpfit, opencl, tmp_path):
    tune(warpfit, write_spec(tmp_path), opencl)
    daemon = Daemon(warpfit)
    daemon.get("/v1/devices")
    daemon.stop()
    assert sql(warpfit, "SELECT * FROM sweeps") == []
    sql(warpfit, "UPDATE verdicts SET driver_version = 'older'")
    daemon.start()
    (recheck,) = wait_for(lambda: daemon.get("/v1/sweeps")["sweeps"])
    assert (recheck["origin"], daemon.finished(recheck["id"])["state"]) == ("recheck", "done")
    versions = sql(warpfit, "SELECT driver_version FROM verdicts ORDER BY id")
    assert versions == [("older",), (opencl["driver_version"],)]


def test_rechecks_are_all_queued_and_leave_room_for_users(warpfit, opencl, tmp_path):
    tune(warpfit, write_spec(tmp_path, parameters={"bx": [64]}), opencl)
    sql(warpfit, "UPDATE verdicts SET driver_version = 'older'")
    sql(
        warpfit,
        """WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 1199)
        INSERT INTO series (kernel_hash, device_key, size, objective, timer, cache, verdict)
        SELECT kernel_hash, device_key, 'n=' || (2000 + i), objective, timer, cache, verdict
        FROM series, n""",
    )
    daemon = Daemon(warpfit)
    wait_for(lambda: sql(warpfit, "SELECT 1 FROM sweeps"))
    assert daemon.finished(daemon.queue("k", sizes=["n=64"]))["state"] == "done"
    assert sql(warpfit, "SELECT count(*) FROM sweeps WHERE origin = 'recheck'") == [(1200,)]


def upload_of(folder):
    files = {name: (folder / name).read_text() for name in ("k.cl", "k.cu")}
    return {"spec": (folder / "kernel.json").read_text(), "files": files}


def test_a_queued_upload_does_not_displace_a_later_registration(daemon, opencl, tmp_path):
    blocker = endless(daemon, tmp_path, opencl)
    old = upload_of(write_spec(tmp_path, parameters={"bx": [64]}))
    sweep = daemon.json("POST", "/v1/sweeps", {"upload": old, "device": opencl["id"]})["id"]
    new = daemon.register(write_spec(tmp_path, "if (i < n) y[i] = 3;"))
    daemon.json("DELETE", f"/v1/sweeps/{blocker}")
    assert daemon.finished(sweep)["state"] == "done"
    assert daemon.get("/v1/kernels/k") == new | {"version_count": 2, "draft_count": 1}


def test_sweeps_wait_while_their_device_is_missing(warpfit, daemon, opencl, tmp_path):
    blocker = endless(daemon, tmp_path, opencl)
    upload = upload_of(write_spec(tmp_path, parameters={"bx": [64]}))
    sweep = daemon.json("POST", "/v1/sweeps", {"upload": upload, "device": opencl["id"]})["id"]
    daemon.stop()
    warpfit.env["POCL_DEVICES"] = "none"
    daemon.start()
    if opencl in daemon.get("/v1/devices")["devices"]:
        pytest.skip("the OpenCL device is not PoCL's, so it cannot be hidden")
    wait_for(lambda: f"sweeps wait for {opencl['key']}" in daemon.log)
    daemon.json("DELETE", f"/v1/sweeps/{blocker}")
    daemon.stop()
    del warpfit.env["POCL_DEVICES"]
    daemon.start()
    assert daemon.finished(sweep)["state"] == "done"


def test_auto_tune_sweeps_the_most_missed_size_first(warpfit, opencl, tmp_path):
    daemon = Daemon(warpfit, "--auto-tune")
    daemon.register(write_spec(tmp_path, parameters={"bx": [64]}))
    sizes = [{"size": {"n": 500}, "count": 2}, {"size": {"n": 700}, "count": 9}]
    report = {"device": opencl["key"], "sizes": sizes}
    daemon.json("POST", "/v1/kernels/k/misses", report, token=daemon.read_token)
    plan = f"/v1/kernels/k/plan?device={opencl['key']}&size=n=500"
    wait_for(lambda: daemon.get(plan)["match"] == "exact")
    assert sql(warpfit, "SELECT size FROM series ORDER BY id") == [("n=700",), ("n=500",)]
    assert daemon.get("/v1/overview")["kernels"][0]["devices"][0]["missed"] == []


def test_a_backup_is_whole_while_a_sweep_writes(warpfit, daemon, opencl, tmp_path):
    endless(daemon, tmp_path, opencl)
    backup = tmp_path / "my backup.db"
    warpfit.run("backup", backup)
    assert backup.stat().st_mode & 0o777 == 0o600
    assert sqlite3.connect(backup).execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    assert warpfit.json("kernels", "--db", backup)["kernels"][0]["trial_count"] > 0
    assert "exists" in warpfit.run("backup", backup, status=2).stderr


def test_old_versions_and_whole_kernels_can_be_deleted(warpfit, daemon, opencl, tmp_path):
    for body in ("if (i < n) y[i] = 1;", "if (i < n) y[i] = 2;"):
        tune(warpfit, write_spec(tmp_path, body, parameters={"bx": [64]}), opencl)
    assert daemon.get("/v1/kernels/k/plan")["match"] == "exact"
    remote = ("--server", daemon.url)
    assert warpfit.json("delete", "k", "--old-versions", *remote) == {"versions": 1, "trials": 1}
    assert daemon.get("/v1/kernels/k/plan")["match"] == "exact"
    assert warpfit.json("delete", "k") == {"versions": 1, "trials": 1}
    assert daemon.json("GET", "/v1/kernels/k/plan", status=404)
    assert sql(warpfit, "SELECT 1 FROM trials UNION SELECT 1 FROM variants") == []
    daemon.register(tmp_path)
    assert daemon.get(f"/v1/kernels/k/plan?device={opencl['key']}")["match"] == "default"
