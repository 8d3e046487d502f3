"""Deleting, backing up and checking a store, also where it cannot be written."""

import json
import shlex
import shutil
import subprocess

import pytest
from support.program import PROGRAM, ROOT
from support.specs import tune, write_spec
from support.stores import sql, store_file


def write_cache(file, rows, name="k"):
    header = {"kernel_name": name, "tune_params_keys": ["bx"], "tune_params": {"bx": []}}
    cache = {bx: {"bx": bx, "time": 1 + bx * 7919 % 1000} for bx in range(rows)}
    file.write_text(json.dumps({**header, "cache": cache}))
    return file


@pytest.fixture
def with_mounts(warpfit, tmp_path):
    """Runs a shell script in `tmp_path`, with mounts that only it sees, and returns its output."""
    if subprocess.run(["unshare", "-rm", "true"], capture_output=True).returncode != 0:
        pytest.skip("this machine allows no private mounts")

    def run(script):
        script = f'set -e; warpfit() {{ {shlex.quote(str(PROGRAM))} "$@" 2>&1; }}\n{script}'
        command = ["unshare", "-rm", "sh", "-c", script]
        done = subprocess.run(
            command, cwd=tmp_path, env=warpfit.env, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    return run


def test_old_versions_that_are_pinned_or_imported_go_only_by_force(
    warpfit, daemon, opencl, tmp_path
):
    for value in (1, 2, 3):
        tune(
            warpfit,
            write_spec(tmp_path, f"if (i < n) y[i] = {value};", parameters={"bx": [64]}),
            opencl,
        )
        if value == 1:
            warpfit.run("pin", "k", "--config", "bx=64")
    warpfit.run("import", write_cache(tmp_path / "c.json", 20))
    for where in ((), ("--server", daemon.url)):
        plan = warpfit.json("delete", "k", "--old-versions", "--dry-run", *where)
        assert (plan["versions"], plan["trials"]) == (1, 1)
        assert [(each["imported"], each["pins"]) for each in plan["kept"]] == [
            (True, 0),
            (False, 1),
        ]
    assert warpfit.json("kernels")["kernels"][0]["version_count"] == 4
    said = warpfit.run("delete", "k", "--old-versions").stdout
    assert plan["removed"][0]["hash"][:8] in said and "20 imported trials" in said
    assert warpfit.json("query", "k", "--hash", plan["kept"][1]["hash"])["pinned"]
    forced = warpfit.json("delete", "k", "--old-versions", "--force", "--server", daemon.url)
    assert forced == {"versions": 2, "trials": 21}


def test_deleting_withdraws_the_plans_in_the_clients_cache(warpfit, opencl, tmp_path):
    def tables():
        return set((warpfit.home / "cache").rglob("*.table"))

    tune(warpfit, write_spec(tmp_path / "other", name="other", parameters={"bx": [64]}), opencl)
    others = tables()
    tune(warpfit, write_spec(tmp_path, parameters={"bx": [64]}), opencl)
    assert tables() > others
    warpfit.run("delete", "k")
    assert tables() == others


def test_a_full_disk_is_read_refuses_a_backup_and_is_freed_by_deleting(with_mounts, tmp_path):
    write_cache(tmp_path / "large.json", 15_000)
    write_cache(tmp_path / "small.json", 3, "other")
    lines = with_mounts("""
        mkdir disk; mount -t tmpfs -o size=16m none disk
        warpfit import large.json --db disk/s.db >/dev/null
        warpfit import small.json --db disk/s.db >/dev/null
        cat /dev/zero >disk/filler 2>/dev/null || true
        warpfit kernels --json --db disk/s.db
        warpfit import small.json --kernel third --db disk/s.db || true
        warpfit backup disk/b.db --db disk/s.db || true
        stat -c %s disk/s.db
        warpfit delete k --json --db disk/s.db
        stat -c %s disk/s.db
        warpfit import small.json --kernel third --db disk/s.db >/dev/null
        warpfit kernels --json --db disk/s.db""").splitlines()
    before, refusal, backup, size_before, deleted, size_after, after = lines
    assert [each["trial_count"] for each in json.loads(before)["kernels"]] == [15_000, 3]
    assert "the disk or the quota is full" in refusal
    assert "b.db: no backup was made: its disk or quota is full" in backup
    assert json.loads(deleted) == {"versions": 1, "trials": 15_000}
    assert int(size_after) < int(size_before) / 5
    assert [each["trial_count"] for each in json.loads(after)["kernels"]] == [3, 3]


@pytest.mark.parametrize("migrated", [False, True])
def test_a_store_that_cannot_be_written_is_read_and_names_the_cause(
    warpfit, with_mounts, tmp_path, migrated
):
    (tmp_path / "50% #1?").mkdir()
    store = shutil.copy(ROOT / "tests/fixtures/store/store-v1.db", tmp_path / "50% #1?" / "s.db")
    if migrated:
        warpfit.run("kernels", "--db", store)
    version = sql(store, "PRAGMA user_version")
    assert (version > [(1,)]) == migrated
    report, query, refusal, creation = with_mounts("""
        mount --bind -o ro 50* 50*
        warpfit report spmv --json --db 50*/s.db | tr -d '\\n'; echo
        warpfit query spmv --size rows=1048576 --json --db 50*/s.db | tr -d '\\n'; echo
        warpfit backup b.db --db 50*/s.db >/dev/null
        warpfit delete spmv --db 50*/s.db || true
        warpfit kernels --db "50% #1?/new/s.db" || true""").splitlines()
    assert json.loads(report) == warpfit.json("report", "spmv", "--db", tmp_path / "b.db")
    assert json.loads(query)["time_us"] == 179.96
    assert "cannot write the store: Read-only file system" in refusal
    assert "cannot create the store: Read-only file system" in creation
    assert sql(store, "PRAGMA user_version") == version


def test_a_read_only_store_is_read_with_what_its_log_holds(warpfit, daemon, with_mounts, tmp_path):
    daemon.register(write_spec(tmp_path / "k"))
    daemon.stop(kill=True)
    shutil.copytree(daemon.folder, tmp_path / "copy")
    assert (tmp_path / "copy/warpfit.db-wal").stat().st_size > 0
    script = "mount --bind -o ro copy copy; warpfit kernels --json --db copy/warpfit.db"
    assert json.loads(with_mounts(script))["kernels"][0]["name"] == "k"
    (tmp_path / "copy/warpfit.db-shm").unlink()
    assert json.loads(with_mounts(script))["kernels"][0]["name"] == "k"


def test_doctor_warns_of_a_readable_store_and_fails_a_damaged_one(warpfit, opencl, tmp_path):
    def findings(status):
        found = warpfit.json("doctor", "--no-self-test", status=status)["findings"]
        return {each["part"]: each["found"] for each in found if not each["ok"]}

    warpfit.run("import", write_cache(tmp_path / "c.json", 3000))
    assert not findings(0).keys() & {"store", "store's mode"}
    store_file(warpfit).chmod(0o644)
    with store_file(warpfit).open("r+b") as file:
        file.seek(store_file(warpfit).stat().st_size // 8192 * 4096 + 65536)
        file.write(bytes(40960))
    faults = findings(1)
    assert "damaged" in faults["store"] and "other users" in faults["store's mode"]
