"""`optimize` and the injected library, against the stand-in driver of this folder."""

import json
import re
import signal
import subprocess
import time

import pytest
from support.stand_in import CODE, PROGRAM, optimize, steps_file, use_stand_in
from support.stores import sql


@pytest.fixture(autouse=True)
def stand_in(warpfit):
    use_stand_in(warpfit)


def statuses(warpfit):
    return {status for (status,) in sql(warpfit, "SELECT DISTINCT status FROM trials")}


def test_profile_counts_the_launches(warpfit):
    kernels = warpfit.json("profile", "--", *PROGRAM, input="1 2 3")["kernels"]
    assert {kernel["name"]: kernel["launches"] for kernel in kernels} == {"scale": 3, "brief": 1}


def test_the_fastest_block_is_found_explained_and_stored(warpfit):
    with steps_file(warpfit, "2 3") as given:
        done = warpfit.run("optimize", "--", *PROGRAM, stdin=given)
    assert "will run more than once" in done.stderr
    assert done.stdout.count("result 6\n") == 1
    assert "4.00x" in done.stdout and "blocks of 256 in place of 32" in done.stdout
    assert done.stdout.count("In the source") == 1 and "dim3(256, 1, 1)" in done.stdout
    assert "waves" not in done.stdout, "a change that gains nothing was kept"
    assert re.search(r"GPU time +801 us +201 us +3.99x", done.stdout)
    assert "wall time" in done.stdout and "Next: warpfit run --" in done.stdout
    name = done.stdout.split("warpfit report ")[1].split()[0]
    assert "block_x=256" in warpfit.run("report", name).stdout
    assert statuses(warpfit) <= {"ok", "pruned"}


def test_ptx_that_is_newer_than_the_toolkit_gets_one_short_reason(warpfit, tmp_path):
    newer = tmp_path / "newer.ptx"
    newer.write_text(re.sub(r"\.version \S+", ".version 19.9", CODE.read_text()))
    reason = optimize(warpfit, command=[PROGRAM[0], newer])["reason"]
    assert ".version 19.9" in reason and reason.count("newer CUDA toolkit") == 1, reason
    assert "nvcc" not in reason


@pytest.mark.parametrize(("quirk", "status"), [("wrong", "wrong_output"), ("crash", "crashed")])
def test_a_faulty_variant_loses_and_the_job_goes_on(warpfit, quirk, status):
    kernel = optimize(warpfit, quirk=quirk)
    assert (kernel["config"]["block_x"], kernel["gain"]) == (128, pytest.approx(2))
    assert status in statuses(warpfit)


@pytest.mark.parametrize(
    ("quirk", "reason"),
    [("held", "no certain gain"), ("wrong_later", "another output at another launch")],
)
def test_a_winner_that_fails_in_the_whole_program_is_dropped(warpfit, quirk, reason):
    kernel = optimize(warpfit, launches="2 3", quirk=quirk)
    assert kernel["config"] is None and reason in kernel["reason"]
    assert sql(warpfit, "SELECT config FROM substitutes WHERE confirmed") == []


def test_copies_go_to_the_host_when_the_device_is_full(warpfit):
    warpfit.env["STAND_IN_FULL"] = "1"
    assert optimize(warpfit, quirk="wrong")["config"]["block_x"] == 128


def test_nothing_to_gain_is_told_apart_from_too_little_time(warpfit):
    hurried = optimize(warpfit, "--time", 0.05, quirk="equal")
    assert "time ran out" in hurried["reason"]
    kernel = optimize(warpfit, "--time", 250, quirk="equal")
    assert (kernel["gain"], kernel["config"]) == (1, None)
    assert kernel["reason"].startswith("nothing to gain")


def test_output_that_differs_from_itself_needs_a_tolerance(warpfit):
    assert "give --tolerance" in optimize(warpfit, quirk="noisy")["reason"]
    assert (
        "more than --tolerance" in optimize(warpfit, "--tolerance", 1e-6, quirk="noisy")["reason"]
    )
    assert optimize(warpfit, "--tolerance", 1e-3, quirk="noisy")["config"]["block_x"] == 256


def test_a_launch_that_changes_nothing_is_passed_over(warpfit):
    assert "change no memory" in optimize(warpfit, launches="0 0")["reason"]
    assert optimize(warpfit, launches="0 0 2", quirk="wrong")["config"]["block_x"] == 128


def test_a_scalar_that_varies_is_never_fixed(warpfit):
    # The launch that is tuned is the second, so a variant fixed to the first could not run.
    optimize(warpfit, launches="0 2")
    fixed = "SELECT DISTINCT status FROM trials WHERE config ->> 'constants' = 1"
    assert {status for (status,) in sql(warpfit, fixed)} in ({"ok"}, {"ok", "pruned"})


def test_the_kernel_of_a_script_s_second_child_is_reached(warpfit):
    script = ["sh", "-c", '"$@" </dev/null && "$@"', "script", *PROGRAM]
    assert optimize(warpfit, command=script)["config"]["block_x"] == 256


def test_a_program_that_behaves_otherwise_the_second_time_is_named(warpfit, tmp_path):
    once = ["sh", "-c", 'mkdir "$0" || exit 5; "$@"', tmp_path / "ran", *PROGRAM]
    reason = optimize(warpfit, command=once)["reason"]
    assert "did not make the same launch" in reason and "status 5" in reason


def test_an_interrupted_job_keeps_its_trials_and_resumes(warpfit):
    with steps_file(warpfit, "2 2") as given:
        job = warpfit.start(
            "optimize", "--json", "--", *PROGRAM, stdin=given, stderr=subprocess.PIPE
        )
    while "Tuning scale" not in job.stderr.readline():
        assert job.poll() is None
    while not (kept := sql(warpfit, "SELECT config FROM trials")):
        time.sleep(0.01)
    job.send_signal(signal.SIGINT)
    output, errors = job.communicate()
    assert job.returncode == 1 and "the same command resumes" in errors
    assert json.loads(output)["kernels"][0]["reason"] == "stopped"
    assert optimize(warpfit)["config"]["block_x"] == 256
    assert set(kept) < set(sql(warpfit, "SELECT config FROM trials"))
    assert sql(warpfit, "SELECT count(*) FROM series") == [(1,)]


def test_an_old_driver_is_named(warpfit):
    assert "needs driver 550" in optimize(warpfit, quirk="driver_535")["reason"]


def test_mistakes_are_named(warpfit):
    def error(*words, status=2):
        return warpfit.run("optimize", *words, status=status, stdin=subprocess.DEVNULL).stderr

    assert "no CUDA kernel was seen" in error("--", "true", status=1)
    assert "no-such-program: cannot run" in error("--", "no-such-program")
    assert '"relax"' in error("--kernel", "relax", "--", *PROGRAM)
    assert "--time must be" in error("--time", 0, "--", *PROGRAM)
    assert "--tolerance must be" in error("--tolerance", -1, "--", *PROGRAM)
