"""`profile`, `capture`, counters and energy, on a real CUDA program."""

import json
import subprocess

import numpy as np
import pytest
from support.program import BUILD, ROOT
from support.specs import tune
from support.stores import sql

PLAIN = BUILD / "bin" / "plain_program"


@pytest.fixture(autouse=True)
def needs_the_program(cuda):
    if not PLAIN.exists():
        pytest.skip("plain_program was not built")


def simulate(*shape):
    time_us, checksum = subprocess.check_output([PLAIN, "simulate", *map(str, shape)]).split()
    return float(time_us), checksum


def test_launches_are_seen_from_threads_graphs_and_children(warpfit):
    (kernel,) = warpfit.json("profile", "--", PLAIN, "every-way", status=7)["kernels"]
    assert (kernel["name"], kernel["launches"]) == ("tick(int*)", 65)


def test_the_output_is_the_program_s_own_and_a_poor_shape_is_named(warpfit):
    done = warpfit.run("profile", "--", PLAIN, "simulate")
    assert done.stdout.split()[1:] == [simulate()[1].decode()]
    assert "advance: blocks of 8 threads leave 75%" in done.stderr


def test_a_crash_keeps_what_was_seen(warpfit):
    assert warpfit.json("profile", "--", PLAIN, "crash", status=134)["launches"] == 10


def test_memory_stays_bounded_over_millions_of_launches(warpfit):
    few, many = (warpfit.run("profile", "--", PLAIN, "ticks", n) for n in (100_000, 2_000_000))
    assert "2000000 launches" in many.stderr
    print("resident kB:", few.stdout, many.stdout)
    assert int(many.stdout) < int(few.stdout) + 50_000


def test_a_captured_launch_is_tuned_and_its_advice_holds(warpfit, tmp_path):
    folder = tmp_path / "my capture"
    warpfit.run(
        "capture", "--kernel", "advance", "--skip", 1, "-o", folder, "--", PLAIN, "simulate"
    )
    assert {file.stat().st_mode & 0o777 for file in folder.iterdir()} == {0o600}
    (result,) = warpfit.json("tune", folder)["results"]
    best, default = result["best"], result["default"]
    (before_us, expected), (after_us, got) = (
        simulate(trial["launch"]["grid"][0], trial["launch"]["block"][0])
        for trial in (default, best)
    )
    promised = default["time_us"] / best["time_us"]
    gained = before_us / after_us
    print(f"promised {promised:.1f}x, got {gained:.1f}x with {best['config']}")
    assert promised > 4 and promised / 2 < gained < promised * 2
    assert got == expected and best["launch"]["block"][0] >= 64
    assert sql(warpfit, "SELECT 1 FROM kernel_files UNION SELECT 1 FROM variants") == []
    assert "no spec" in warpfit.run("query", "advance-capture", status=2).stderr

    for file in folder.glob("*-after.npy"):
        file.write_bytes(file.with_name(file.name.replace("after", "before")).read_bytes())
    assert "does not reproduce" in warpfit.run("tune", folder, status=2).stderr


def test_a_kernel_s_very_first_launch_is_captured(warpfit, tmp_path):
    warpfit.run("capture", "--kernel", "tick", "-o", tmp_path / "first", "--", PLAIN, "ticks", 1)
    (result,) = warpfit.json("tune", tmp_path / "first")["results"]
    assert result["default"]["status"] == "ok"


def test_captured_data_feeds_a_source_kernel(warpfit, cuda, tmp_path):
    options = ("--source", ROOT / "tests/profile/advance.cuh", "--type", "float32", "--skip", 1)
    folder = tmp_path / "capture"
    warpfit.run("capture", "--kernel", "advance", "-o", folder, *options, "--", PLAIN, "simulate")
    spec = json.loads((folder / "kernel.json").read_text())
    spec["defines"]["UNROLL"] = [1, 4]
    spec["default"]["UNROLL"] = 1
    (folder / "kernel.json").write_text(json.dumps(spec))
    trials = tune(warpfit, folder, cuda)["trials"]
    assert {t["config"]["UNROLL"] for t in trials if t["status"] == "ok"} == {1, 4}


def capture(warpfit, folder, kernel, *what, options=()):
    """Captures a launch of the program into a folder, and returns its spec."""
    warpfit.run("capture", "--kernel", kernel, "-o", folder, *options, "--", PLAIN, *what)
    return json.loads((folder / "kernel.json").read_text())


def right_blocks(result):
    assert len({trial["config"]["bx"] for trial in result["trials"]}) > 1
    return {t["config"]["bx"] for t in result["trials"] if t["status"] in ("ok", "pruned")}


def test_a_tolerance_for_reals_passes_no_wrong_integers_next_door(warpfit, cuda, tmp_path):
    capture(warpfit, tmp_path / "c", "tally", "tally", options=("--type", "float32"))
    assert right_blocks(tune(warpfit, tmp_path / "c", cuda)) == {64}


def test_a_variable_of_the_module_is_compared(warpfit, cuda, tmp_path):
    capture(warpfit, tmp_path / "c", "stamp", "stamp")
    assert right_blocks(tune(warpfit, tmp_path / "c", cuda)) == {64}


def test_a_variable_of_the_module_is_restored_before_each_run(warpfit, cuda, tmp_path):
    capture(warpfit, tmp_path / "c", "once", "once")
    assert right_blocks(tune(warpfit, tmp_path / "c", cuda)) == {32, 64, 128, 256, 512, 1024}


def test_other_threads_writes_stay_out_of_a_capture(warpfit, tmp_path):
    capture(warpfit, tmp_path / "c", "tick", "writers")
    before, after = (np.load(tmp_path / f"c/memory0-{side}.npy") for side in ("before", "after"))
    assert list(np.flatnonzero(before != after)) == [0]
    assert before[-12:].any(), "the other threads did write to this allocation"


def test_a_replay_whose_address_is_taken_moves_to_another_process(warpfit, tmp_path):
    spec = capture(warpfit, tmp_path / "c", "tick", "ticks", 1)
    (tmp_path / "holders").mkdir()
    warpfit.env |= {
        "CUDA_INJECTION64_PATH": str(BUILD / "lib/libaddress_holder.so"),
        "HELD_ADDRESS": spec["arguments"][-1]["address"],
        "HOLDERS": str(tmp_path / "holders"),
    }
    (result,) = warpfit.json("tune", tmp_path / "c", "--budget", 2)["results"]
    assert result["default"]["status"] == "ok" and len(list((tmp_path / "holders").iterdir())) == 3


@pytest.mark.parametrize(("waves", "warned"), [(0, False), (1, True)])
def test_advice_with_fewer_threads_than_the_program_had_is_warned_of(
    warpfit, tmp_path, waves, warned
):
    spec = capture(warpfit, tmp_path / "c", "advance", "simulate")
    spec["constraints"] = [f"(bx == 8 and waves == 0) or (bx == 256 and waves == {waves})"]
    (tmp_path / "c/kernel.json").write_text(json.dumps(spec))
    sweep = warpfit.json("tune", tmp_path / "c")
    assert sweep["results"][0]["best"]["config"] == {"bx": 256, "waves": waves}
    assert any("may skip work" in note for note in sweep["notes"]) == warned
    assert ("may skip work" in warpfit.run("tune", tmp_path / "c").stdout) == warned


@pytest.mark.parametrize(
    ("kernel", "what", "complaint"),
    [
        ("sample", "texture", "texture"),
        ("tick", "managed", "managed"),
        ("advance", "simulate", "limit"),
    ],
)
def test_what_cannot_be_replayed_is_named(warpfit, tmp_path, kernel, what, complaint):
    options = ("--kernel", kernel, "--limit-mb", 30, "-o", tmp_path / "capture")
    assert complaint in warpfit.run("capture", *options, "--", PLAIN, what, status=1).stderr
    assert not (tmp_path / "capture").exists()


def test_counters_explain_the_winner(warpfit, cuda):
    options = ("--size", "nx=4096,ny=4096", "--budget", 8, "--counters")
    sweep = warpfit.json("tune", ROOT / "kernels/stencil", "--device", cuda["id"], *options)
    if any("administrators" in note for note in sweep["notes"]):
        pytest.skip("the driver denies counters")
    metrics = sweep["results"][0]["best"]["metrics"]
    assert 0 < metrics.get("achieved_occupancy", 0) <= 1, sweep["notes"]
    assert 0.5 < metrics["dram_bytes"] / (8 * 4096 * 4096) < 2
    assert metrics["flops"] == 7 * 4096 * 4096
    assert "of the memory roof" in warpfit.run("report", "stencil").stdout


def test_a_matrix_product_is_held_against_the_arithmetic_roof(warpfit, cuda):
    options = ("--size", "m=1024,n=1024,k=1024", "--budget", 1, "--counters")
    sweep = warpfit.json("tune", ROOT / "kernels/gemm", "--device", cuda["id"], *options)
    if any("administrators" in note for note in sweep["notes"]):
        pytest.skip("the driver denies counters")
    best = sweep["results"][0]["best"]
    assert best["metrics"]["flops"] == pytest.approx(2 * 1024**3, rel=0.02)
    flops_per_s = best["metrics"]["flops"] / best["time_us"] * 1e6
    assert 0.01 < flops_per_s / best["metrics"]["peak_flops_per_s"] < 1
    assert "of the arithmetic roof" in warpfit.run("report", "gemm").stdout


def test_energy_is_an_objective_with_a_series_of_its_own(warpfit, cuda):
    options = ("--size", "n=3e7", "--budget", 3, "--objective", "energy")
    sweep = warpfit.json("tune", ROOT / "kernels/triad", "--device", cuda["id"], *options)
    (result,) = sweep["results"]
    energies = [trial["metrics"]["energy_uj"] for trial in result["trials"] if trial["finalist"]]
    assert result["objective"] == "energy" and result["best"]["metrics"]["energy_uj"] == min(
        energies
    )
    watts = min(energies) / result["best"]["time_us"]
    print(f"{watts:.0f} W", energies)
    assert 10 < watts < 2000
    assert warpfit.json("query", "triad", "--size", "n=3e7")["config"] == result["best"]["config"]
