"""What a sweep reports, and what is served from it."""

import fcntl
import os
import pty
import struct
import subprocess
import termios

import pytest
from support.program import PROGRAM
from support.specs import DOUBLE, by, slow_spec, statuses, tune, write_spec


def test_the_best_config_is_reported_with_an_interval_and_served(warpfit, device, tmp_path):
    body = (
        "float sum = 0;"
        "for (int j = 0; j < (BLOCK == 128 ? 1 : 9000); ++j) sum = sum * 0.5f + x[0];"
        "if (i < n) y[i] = sum < 0 ? 0 : 1;"
    )
    spec = write_spec(tmp_path, body)
    result = tune(warpfit, spec, device)
    best, default = result["best"], result["default"]
    assert (best["config"], default["config"]) == ({"bx": 128}, {"bx": 64})
    assert best["finalist"] and default["finalist"] and not default["tied"]
    assert best["samples"] >= 7 and 0 < best["low_us"] <= best["high_us"] < default["low_us"]
    plan = warpfit.json("query", "k", "--size", "n=1024")
    assert (plan["match"], plan["grid"], plan["block"]) == ("exact", [8, 1, 1], [128, 1, 1])
    plan = warpfit.json("query", "k", "--size", "n=3000")
    assert (plan["match"], plan["grid"]) == ("nearest", [24, 1, 1])
    text = warpfit.run("tune", spec, "--device", device["id"]).stdout
    assert "bx=128" in text and "default" in text and "kernel.launch(" in text


def test_configs_that_tie_are_called_ties_and_keep_the_served_one(warpfit, device, tmp_path):
    spec = write_spec(tmp_path, parameters={"bx": [64], "unused": [0, 1, 2]}, default={"unused": 0})
    results = [tune(warpfit, spec, device) for _ in range(5)]
    assert any(trial["tied"] for result in results for trial in result["trials"])
    for earlier, later in zip(results, results[1:], strict=False):
        incumbent = by(later, "unused")[earlier["best"]["config"]["unused"]]
        if later["best"]["config"] != incumbent["config"]:
            assert later["best"]["high_us"] < incumbent["low_us"]


def test_an_edit_ends_old_results_and_a_wider_space_keeps_them(warpfit, opencl, tmp_path):
    first = tune(warpfit, write_spec(tmp_path, parameters={"bx": [64, 128]}), opencl)
    wider = tune(warpfit, write_spec(tmp_path), opencl)
    assert by(wider)[128]["elapsed_s"] == by(first)[128]["elapsed_s"]
    query = ("query", "k", "--device", opencl["key"])
    for edit in ({"body": DOUBLE + "// edited"}, {"options": {"opencl": ["-cl-mad-enable"]}}):
        warpfit.run("register", write_spec(tmp_path, **edit))
        assert warpfit.json(*query)["match"] == "default"
    warpfit.run("register", write_spec(tmp_path))
    assert warpfit.json(*query)["match"] == "exact"


def test_a_block_past_the_device_s_limit_is_excluded_with_the_reason(warpfit, device, tmp_path):
    result = tune(warpfit, write_spec(tmp_path, parameters={"bx": [64, 8192]}), device)
    assert statuses(result) == {64: "ok", 8192: "unlaunchable"}
    assert "8192 threads in a block" in by(result)[8192]["reason"]


def test_a_budget_counts_configs_and_a_seed_repeats_them(warpfit, opencl, tmp_path):
    def tried(store):
        options = ("--budget", 6, "--seed", 3, "--strategy", "random", "--db", tmp_path / store)
        sweep = warpfit.json("tune", slow_spec(tmp_path), "--device", opencl["id"], *options)
        return [trial["config"] for trial in sweep["results"][0]["trials"]]

    first = tried("a.db")
    assert len(first) == 6 and first == tried("b.db")


def test_a_range_of_sizes_is_covered_in_warm_or_cold_series(warpfit, device, tmp_path):
    spec = write_spec(tmp_path, parameters={"bx": [64, 128]})
    options = ("--device", device["id"], "--size", "n=1e3..1e5", "--cache", "cold")
    results = warpfit.json("tune", spec, *options)["results"]
    sizes = [result["size"]["n"] for result in results]
    assert sizes[0] == 1000 and sizes[-1] == 100_000 and len(sizes) > 2
    assert {result["cache"] for result in results} == {"cold"}
    assert warpfit.json("query", "k", "--size", "n=100000")["match"] == "exact"


def test_a_terminal_gets_a_progress_bar(warpfit, opencl, tmp_path):
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 24, 160, 0, 0))
    command = [PROGRAM, "tune", slow_spec(tmp_path, 40), "--device", opencl["id"], "--exhaustive"]
    env = {**warpfit.env, "TERM": "xterm"}
    sweep = subprocess.Popen(command, env=env, stdout=subprocess.DEVNULL, stderr=theirs)
    os.close(theirs)
    shown = b""
    try:
        while chunk := os.read(ours, 65536):
            shown += chunk
    except OSError:  # The terminal's other end has closed.
        os.close(ours)
    assert sweep.wait() == 0
    assert b"/40" in shown and b"best" in shown and b"left" in shown


@pytest.mark.parametrize("dry_run", [False, True])
def test_configs_that_cannot_launch_cost_no_budget(warpfit, opencl, tmp_path, dry_run):
    blocks = [16, 32, 64, 128, *range(5000, 5040)]
    spec = write_spec(tmp_path, parameters={"bx": blocks})
    where = ("--dry-run", "--arch", "sm_80") if dry_run else ("--device", opencl["id"])
    for _ in range(2):  # The second sweep finds its budget spent by the stored trials.
        found = statuses(
            warpfit.json("tune", spec, *where, "--budget", 3, "--seed", 1, "--strategy", "random")[
                "results"
            ][0]
        )
        assert sum(status != "unlaunchable" for status in found.values()) == 3 < len(found)


def test_an_unlaunchable_config_costs_budget_if_it_took_a_compile_of_its_own(warpfit, tmp_path):
    source = "__global__ void __launch_bounds__(64) k(float* y, const float* x, int n) { *y = 1; }"

    def tried(**tunables):
        spec = write_spec(tmp_path, source=source, **{"parameters": None, **tunables})
        sweep = warpfit.json("tune", spec, "--dry-run", "--arch", "sm_80", "--budget", 3)
        return len(sweep["results"][0]["trials"])

    assert tried(defines={"bx": "range(64, 84)"}) == 3
    assert tried(parameters={"bx": "range(64, 84)"}) == 20
    assert tried(parameters={"bx": "range(64, 4000)"}) == 1003


def test_a_search_that_runs_out_of_configs_before_its_space_does_says_so(warpfit, opencl, tmp_path):
    names = ["a", "b"]
    spec = write_spec(
        tmp_path,
        parameters={"bx": [64], **dict.fromkeys(names, "range(5000)")},
        default={"a": 1, "b": 1},
        constraints=["a == b < 3"],
    )
    sweep = warpfit.json("tune", spec, "--device", opencl["id"], "--budget", 30)
    assert len(sweep["results"][0]["trials"]) == 3
    assert any("found no more configs" in note for note in sweep["notes"])


@pytest.mark.parametrize("fastest", [0, 59])
def test_the_first_or_the_last_variant_to_compile_can_win(warpfit, cuda, tmp_path, fastest):
    body = (
        "float sum = 0;"
        f"for (int j = 0; j < (V == {fastest} ? 1 : 4000 + V); ++j) sum = sum * 0.5f + x[0];"
        "if (i < n) y[i] = sum < 0 ? 0 : 1;"
    )
    fields = {"parameters": {"bx": [64]}, "default": {"bx": 64, "V": 30}}
    spec = write_spec(tmp_path, body, defines={"V": "range(60)"}, **fields)
    result = tune(warpfit, spec, cuda)
    assert len(result["trials"]) == 60
    best = result["best"]
    assert (best["config"]["V"], best["finalist"], best["awkward_size"]) == (
        fastest,
        True,
        "passed",
    )
