"""What earlier releases stored opens whole. The fixtures never change."""

import shutil

import pytest
from support.daemon import Daemon
from support.program import ROOT
from support.stores import store_file

FIXTURES = ROOT / "tests/fixtures"
WINNER = {"lanes": 16, "threads": 64}


def test_a_store_of_version_one_opens_whole(warpfit):
    store_file(warpfit).parent.mkdir(parents=True)
    shutil.copy(FIXTURES / "store/store-v1.db", store_file(warpfit))
    daemon = Daemon(warpfit)

    counts = {each["name"]: each["trial_count"] for each in daemon.get("/v1/kernels")["kernels"]}
    assert counts == {"k": 1, "spmv": 30}
    plan = daemon.get("/v1/kernels/spmv/plan?size=rows=1048576")
    assert (plan["match"], plan["config"], plan["time_us"]) == ("exact", WINNER, 179.96)
    assert daemon.get("/v1/kernels/spmv/plan?size=rows=4096")["pinned"]
    events = daemon.get("/v1/kernels/spmv/history")["events"]
    assert [event["event"] for event in events] == ["pinned", "won"]
    table = daemon.get("/v1/kernels/spmv/plans")
    variant = daemon.request("GET", f"/v1/kernels/spmv/variants/{table['configs'][0]['variant']}")
    assert b"\x7fELF" in variant.body
    assert len(warpfit.run("export", "spmv", "--format", "csv").stdout.splitlines()) == 1 + 30
    (device,) = daemon.get("/v1/overview")["kernels"][1]["devices"]
    assert [miss["size"] for miss in device["missed"]] == [{"rows": 5000}]

    assert daemon.get("/v1/sweeps/1/result")["kernel"] == "k"
    assert [loop["block"] for loop in daemon.get("/v1/loops")["loops"]] == [[512, 1, 1]]
    assert "advance" in daemon.get("/v1/profiles/1")["kernels"][0]["name"]


@pytest.mark.parametrize("capture", ["capture-v1", "capture-v2"])
def test_a_capture_of_each_version_is_read(warpfit, capture):
    sweep = warpfit.json("tune", FIXTURES / capture, "--dry-run", "--arch", "sm_90")
    trials = sweep["results"][0]["trials"]
    assert [trial["status"] for trial in trials] == 30 * ["ok"]


@pytest.mark.parametrize("capture", ["capture-v1", "capture-v2"])
def test_a_capture_of_each_version_replays(warpfit, cuda, capture):
    if cuda["architecture"] != "sm_90":
        pytest.skip("its machine code is for sm_90")
    (result,) = warpfit.json("tune", FIXTURES / capture)["results"]
    assert result["default"]["status"] == "ok"
