"""`warpfit merge`, into a store and into a daemon."""

import shutil

import pytest
from support.program import ROOT


@pytest.mark.parametrize("remote", [False, True])
def test_an_old_backup_merges_once_and_is_left_as_it_was(warpfit, daemon, tmp_path, remote):
    fixture = ROOT / "tests/fixtures/store/store-v1.db"
    backup = shutil.copy(fixture, tmp_path / "old backup.db")
    where = ("--server", daemon.url, "--db", tmp_path / "unused.db") if remote else ()
    assert warpfit.json("merge", backup, *where) == {"trials": 31, "verdicts": 2}
    assert warpfit.json("merge", backup, *where) == {"trials": 0, "verdicts": 0}
    assert daemon.get("/v1/kernels/spmv/plan?size=rows=1048576")["time_us"] == 179.96
    assert backup.read_bytes() == fixture.read_bytes()


def test_import_of_a_store_points_to_merge(warpfit):
    refusal = warpfit.run("import", ROOT / "tests/fixtures/store/store-v1.db", status=2)
    assert "`warpfit merge`" in refusal.stderr


def test_what_is_no_store_is_named_and_not_created(warpfit, daemon, tmp_path):
    assert "No such file" in warpfit.run("merge", tmp_path / "none.db", status=2).stderr
    assert not (tmp_path / "none.db").exists()
    kind = {"Content-Type": "application/vnd.sqlite3"}
    for body in (b"", b"text" * 1000):
        refusal = daemon.json("POST", "/v1/merges", body, status=400, headers=kind)
        assert "not a warpfit store" in refusal["detail"]
