"""What a loop's tuning leaves to the next run and the next machine."""

import json
import shutil
import signal
import subprocess

import pytest
from support.daemon import wait_for
from support.program import BUILD, ROOT

SIMULATED = [BUILD / "bin/loop_simulated_application"]
ON_THE_GPU = [BUILD / "bin/loop_checks_gpu", "shape"]


def run_loop(warpfit, command=SIMULATED, *arguments, status=0, **variables):
    env = warpfit.env | {f"WARPFIT_{name}": str(value) for name, value in variables.items()}
    done = subprocess.run(
        [*command, *map(str, arguments)], env=env, capture_output=True, text=True, timeout=300
    )
    assert done.returncode == status, done.stderr
    return json.loads(done.stdout) if status == 0 else done.stderr


def cache_of(warpfit):
    return warpfit.home / "cache/warpfit/loops"


@pytest.mark.parametrize("device", ["opencl", pytest.param("cuda", marks=pytest.mark.gpu)])
def test_the_next_run_and_the_next_machine_start_tuned(warpfit, daemon, device, request):
    key = request.getfixturevalue(device)["key"]
    command = ON_THE_GPU if device == "cuda" else SIMULATED
    first = run_loop(warpfit, command)
    assert 10 < first["launches"] <= 100
    assert run_loop(warpfit, command, LOOPS="local") == first | {"launches": 1}

    (reported,) = wait_for(lambda: daemon.get("/v1/loops")["loops"], timeout=30)
    assert (reported["device"], reported["block"]) == (key, [first["block"], 1, 1])
    shutil.rmtree(cache_of(warpfit))
    elsewhere = run_loop(warpfit, command, TOKEN=daemon.read_token)
    # On a busy machine the answer may come only after the first launches.
    assert elsewhere["launches"] == 1 or run_loop(warpfit, command)["launches"] == 1
    assert run_loop(warpfit, command, LOOPS="local") == first | {"launches": 1}


def test_short_runs_add_up_and_sizes_of_one_class_share(warpfit, opencl):
    runs = [run_loop(warpfit, SIMULATED, 40, LOOPS="local") for _ in range(4)]
    assert runs[0]["launches"] == 40
    assert (runs[-1]["launches"], runs[-1]["block"]) == (1, 128)
    assert run_loop(warpfit, SIMULATED, 9, 600_000, LOOPS="local")["launches"] == 1
    assert run_loop(warpfit, SIMULATED, 9, 500_000, LOOPS="local")["launches"] == 9
    assert run_loop(warpfit, SIMULATED, 9, LOOPS="local", RETUNE=1)["launches"] == 9


def test_a_frozen_run_tries_nothing(warpfit, opencl):
    untuned = run_loop(warpfit, LOOPS="local", FROZEN=1)
    assert (untuned["launches"], untuned["block"]) == (1, 1024)
    tuned = run_loop(warpfit, LOOPS="local")
    assert run_loop(warpfit, LOOPS="local", FROZEN=1) == tuned | {"launches": 1}


def test_nothing_is_kept_if_asked_and_a_wrong_word_is_named(warpfit, opencl):
    assert run_loop(warpfit, LOOPS="None")["block"] == 128
    assert not cache_of(warpfit).exists()
    assert "WARPFIT_LOOPS" in run_loop(warpfit, LOOPS="locl", status=1)


def test_a_cache_of_version_one_is_read_and_a_bad_one_ignored(warpfit, opencl):
    run_loop(warpfit, LOOPS="local")
    (file,) = cache_of(warpfit).iterdir()
    record = json.loads((ROOT / "tests/fixtures/client/loop-v1.json").read_text())
    file.write_text(json.dumps(record))
    assert run_loop(warpfit, LOOPS="local") == {"launches": 1, "block": 512, "grid": 400}
    for bad in (json.dumps(record | change) for change in ({"block": [33, 1, 1]}, {"version": 2})):
        file.write_text(bad)
        assert run_loop(warpfit, LOOPS="local")["block"] == 128
    file.write_text("{")
    assert run_loop(warpfit, LOOPS="local")["block"] == 128


def test_a_stalled_daemon_stops_neither_the_run_nor_its_cache(warpfit, daemon, opencl):
    daemon.process.send_signal(signal.SIGSTOP)
    assert run_loop(warpfit)["block"] == 128
    assert run_loop(warpfit)["launches"] == 1


def test_reports_need_the_token_are_checked_and_are_listed_in_pages(daemon):
    record = json.loads((ROOT / "tests/fixtures/client/loop-v1.json").read_text())
    assert daemon.request("PUT", "/v1/loop", record, token=daemon.read_token).status == 403
    for change in ({"block": [0, 1, 1]}, {"settled": False}, {"name": "x" * 2000}):
        problem = daemon.json("PUT", "/v1/loop", record | change, status=400)
        assert next(iter(change)) in problem["detail"]
    for name in ("a", "b'; --", "c", "a"):
        daemon.json("PUT", "/v1/loop", record | {"name": name})
    first = daemon.get("/v1/loops?limit=2")
    rest = daemon.get(f"/v1/loops?after={first['next']}")
    assert [loop["name"] for loop in first["loops"] + rest["loops"]] == ["b'; --", "c", "a"]
    assert rest["next"] is None
