"""The calculator over HTTP."""

import base64

import pytest
from support.daemon import Daemon
from support.program import ROOT

FIXTURES = ROOT / "tests" / "fixtures" / "binary"


@pytest.fixture
def daemon(warpfit):
    return Daemon(warpfit)


def post(daemon, status=200, **question):
    return daemon.json("POST", "/v1/occupancy", question, status=status, token=None)


def test_numbers_and_files_get_the_answers_of_the_command(warpfit, daemon):
    assert post(daemon, gpu="h100", registers=72, block=[16, 16], curves=True) == warpfit.json(
        "occupancy", "--gpu", "h100", "--registers", 72, "--block", "16x16", "--curves"
    )
    log, fatbin = FIXTURES / "ptxas.txt", FIXTURES / "zstd.fatbin"
    assert post(daemon, file=log.read_text()) == warpfit.json("occupancy", log)
    answer = post(daemon, file={"base64": base64.b64encode(fatbin.read_bytes()).decode()}, limit=3)
    assert answer == warpfit.json("occupancy", fatbin, "--limit", 3)
    assert (len(answer["kernels"]), answer["total_kernels"]) == (3, 10)


def test_every_listed_architecture_and_gpu_can_be_asked_about(daemon):
    listed = daemon.get("/v1/architectures", token=None)
    assert {"sm_60", "sm_121", "gfx906", "gfx1151", "gfx11-generic"} <= {
        a["name"] for a in listed["architectures"]
    }
    for arch in listed["architectures"]:
        most = arch["ranges"]["registers"][1]
        assert post(daemon, arch=arch["name"], registers=most, block=64)["blocks_per_sm"] > 0
        assert post(daemon, arch=arch["name"], registers=most + 1, block=64)["blocks_per_sm"] == 0
    for gpu in listed["gpus"]:
        assert post(daemon, gpu=gpu["name"], registers=32)["sm_count"] == gpu["sm_count"]


def test_a_bad_question_is_a_problem_that_names_the_cause(daemon):
    for question, cause in [
        ({"arch": "sm_99", "registers": 32}, "the known ones are sm_60"),
        ({"arch": "sm_90", "register": 32}, 'did you mean "registers"'),
        ({"arch": "sm_90", "registers": "many"}, "registers"),
        ({"file": {"base64": "f0VMRg=="}, "origin": "a.out"}, "a.out: truncated"),
        ({"file": "Used 32 registers", "registers": 32}, "either numbers or a file"),
        ({"file": ".version 8.0\n.target sm_90\n"}, "only PTX"),
    ]:
        assert cause in post(daemon, 400, **question)["detail"]


def keep(daemon, text, status=200):
    body = {"file": text, "origin": "my log"}
    return daemon.json("POST", "/v1/occupancy/files", body, status=status, token=None)


def test_a_kept_file_gets_the_answers_of_the_command_page_by_page(warpfit, daemon):
    log = (FIXTURES / "nvlink.txt").read_text() + (FIXTURES / "ptxas.txt").read_text()[:-100]
    kept = keep(daemon, log)
    assert kept == keep(daemon, log) and kept["names_targets"]
    expected = warpfit.json("occupancy", "-", "--block", 32, input=log)
    assert post(daemon, file_id=kept["file_id"], block=32) == expected
    for offset in (2, 50):
        page = post(daemon, file_id=kept["file_id"], block=32, offset=offset, limit=3)
        assert page["kernels"] == expected["kernels"][offset : offset + 3]
    assert "my log: no kernel" in post(daemon, 400, file_id=kept["file_id"], kernel="zz")["detail"]
    assert not keep(daemon, "Used 32 registers")["names_targets"]
    assert "my log: it holds only PTX" in keep(daemon, ".version 8.0 .target sm_90", 400)["detail"]
    assert "no longer has this file" in post(daemon, 404, file_id="0" * 16)["detail"]


def test_a_target_is_looked_up_in_any_spelling(daemon):
    for spelling, target in [
        ("h100", {"name": "H100", "arch": "sm_90", "sm_count": 132}),
        ("SM_90a", {"name": "sm_90a", "arch": "sm_90"}),
        ("8.6", {"name": "sm_86", "arch": "sm_86"}),
    ]:
        assert daemon.get(f"/v1/architectures?target={spelling}")["target"] == target
    assert "sm_60" in daemon.json("GET", "/v1/architectures?target=sm_1", status=400)["detail"]
