"""`warpfit occupancy` with a kernel given as numbers."""

import pytest


def ask(warpfit, words, *more):
    return warpfit.json("occupancy", *words.split(), *more)


def advice_of(answer, kind):
    (found,) = (advice for advice in answer["advice"] if advice["kind"] == kind)
    return found


def test_1024_threads_of_72_registers_cannot_launch_and_the_largest_block_is_896(warpfit):
    answer = ask(warpfit, "--arch sm_90 --registers 72 --block 1024")
    assert (answer["blocks_per_sm"], answer["limiters"]) == (0, ["registers"])
    assert answer["reason"] == (
        "1024 threads cannot launch on sm_90: at 72 registers each, a block holds at most 896."
    )
    assert ask(warpfit, "--arch sm_90 --registers 72 --block 896")["blocks_per_sm"] == 1
    assert ask(warpfit, "--arch sm_90 --registers 72 --block 897")["blocks_per_sm"] == 0


def test_64_kib_of_dynamic_shared_memory_fit_three_times_with_the_opt_in_and_else_never(warpfit):
    launch = "--arch sm_90 --registers 32 --block 256 --dynamic-shared 65536"
    assert ask(warpfit, launch, "--max-dynamic-shared", 65536)["blocks_per_sm"] == 3
    without = ask(warpfit, launch)
    assert without["blocks_per_sm"] == 0
    assert "opt-in" in without["reason"]
    assert advice_of(without, "opt_in")["blocks_per_sm"] == 3


def test_the_text_names_the_change_and_warns_that_occupancy_is_not_speed(warpfit):
    text = warpfit.run("occupancy", "--gpu", "h100", "--registers", 72, "--block", 256).stdout
    assert "37.5%" in text
    assert "At 64 registers instead of 72, a fourth block fits" in text
    assert "__launch_bounds__(256, 4)" in text
    assert "not always faster" in text and "warpfit tune" in text


def test_limiters_that_tie_are_all_named(warpfit):
    answer = ask(warpfit, "--arch sm_90 --registers 32 --block 64")
    assert answer["limiters"] == ["warps", "blocks", "registers"]
    assert answer["best_block_sizes"] == [64, 128, 256, 512, 1024]


@pytest.mark.parametrize(
    ("gpu", "arch", "sm_count"),
    [("H100", "sm_90", 132), ("rtx 4090", "sm_89", 128), ("Mi300X", "gfx942", 304)],
)
def test_a_gpus_name_supplies_the_sm_count_for_waves(warpfit, gpu, arch, sm_count):
    answer = ask(warpfit, f"--registers 64 --block 1024 --grid {2 * sm_count + 1} --gpu", gpu)
    places = answer["blocks_per_sm"] * sm_count
    assert (answer["arch"], answer["sm_count"]) == (arch, sm_count)
    assert answer["waves"]["count"] == 2 * sm_count // places + 1
    assert answer["waves"]["last_wave_waste"] == pytest.approx(1 - 1 / places)
    assert f"a grid of {2 * sm_count} blocks" in advice_of(answer, "grid")["text"]


def test_architectures_stand_side_by_side_with_their_curves(warpfit):
    rows = ask(warpfit, "--arch sm_75,8.6,SM_90a --registers 32 --block 256 --curves")["kernels"]
    blocks = {row["arch"]: row["blocks_per_sm"] for row in rows}
    assert blocks == {"sm_75": 4, "sm_86": 6, "sm_90": 8}
    curves = rows[2]["curves"]
    assert len(curves["block"]) == 32
    assert curves["registers"][0] == {
        "value": 32,
        "blocks_per_sm": 8,
        "occupancy": 1,
        "percent": "100%",
    }
    assert curves["shared_bytes"][-1]["value"] == 227 * 1024


def test_on_amd_whole_workgroups_can_fall_short_of_the_compilers_bound(warpfit):
    answer = ask(warpfit, "--arch gfx90a --registers 72 --block 1024")
    assert (answer["waves_per_simd"], answer["warps_per_sm"]) == (7, 16)


@pytest.mark.parametrize(("cluster", "arch"), [(2, "sm_80"), (17, "sm_90")])
def test_a_cluster_that_the_architecture_lacks_cannot_launch(warpfit, cluster, arch):
    answer = ask(warpfit, f"--arch {arch} --registers 32 --block 64 --cluster {cluster}")
    assert (answer["blocks_per_sm"], answer["limiters"]) == (0, ["clusters"])


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--arch sm_99 --registers 32", "sm_121, gfx900"),
        ("--gpu h900 --registers 32", "MI300X"),
        ("--registers 32", "name an architecture"),
        ("--arch sm_90", "registers"),
        ("--arch sm_90 --registers -1", "registers"),
        ("--arch sm_90 --registers 32 --block 0", "block"),
        ("--arch sm_90 --registers 32 --block 1,024", "block"),
        ("--arch sm_90 --registers 32 --dynamic-shared 48Q", "as in 49152 or 48K"),
        ("--arch sm_90 --registers 32 --static-shared 0.1K", "whole number of bytes"),
        ("--arch sm_90 --registers 32 --carveout 101", "carveout"),
        ("--arch sm_90 --registers 32 --grid 100", "SM count"),
        ("--arch sm_90 --registers 32 --min-occupancy most", "--min-occupancy"),
        ("--device cuda:99 --registers 32", "there is no device"),
        ("--device opencl:0 --registers 32", "OpenCL has no occupancy API"),
    ],
)
def test_bad_input_is_named(warpfit, words, message):
    assert message in warpfit.run("occupancy", *words.split(), status=2).stderr


def test_an_sm_90_holds_at_most_eight_blocks_of_clusters(warpfit):
    numbers = ("occupancy", "--arch", "sm_90", "--registers", 16, "--block", 32)
    clustered = warpfit.json(*numbers, "--cluster", 2)
    assert (clustered["blocks_per_sm"], clustered["limiters"]) == (8, ["clusters"])
    assert warpfit.json(*numbers)["blocks_per_sm"] == 32


@pytest.mark.parametrize("spelling", ["49152", "48K", "48 KiB", "48kb", "0xc000"])
def test_bytes_may_be_given_in_kib(warpfit, spelling):
    answer = ask(warpfit, "--arch sm_90 --registers 32 --dynamic-shared", spelling)
    assert answer["dynamic_shared"] == 49152


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("--registers 32 --block 256", "Occupancy is as high as it can be."),
        ("--registers 32 --block 256 --cluster 32", "It cannot launch, and neither"),
        ("--registers 32 --required-block 32", "held to 50% by blocks. Neither another block size"),
        ("--registers 255 --block 256 --spill-bytes 1372", "spills 1372 bytes; it has all the"),
        ("--registers 32 --block 128 --required-block 16x16", "At 16x16 threads in a block"),
        ("--registers 32 --block 32x8 --required-block 16x16", "one of 32x8 cannot launch"),
        ("--registers 32 --block 256 --static-shared 30000", "an eighth block fits"),
        ("--registers 16 --block 32 --grid 4225", "the last holds 1 of 4224 blocks"),
        ("--registers 32 --block 256 --cluster 7 --grid 1057", "a grid of 1050 blocks"),
    ],
)
def test_the_advice_says_what_is_so(warpfit, words, said):
    done = warpfit.run("occupancy", "--gpu", "h100", *words.split())
    assert said in done.stdout + done.stderr


def test_static_shared_memory_past_48_kib_is_remarked_on_unless_the_target_takes_it(warpfit):
    def warnings(arch, amount):
        return ask(warpfit, f"--arch {arch} --registers 32 --static-shared {amount}").get(
            "warnings"
        )

    assert "compile for sm_90a, or make them dynamic" in warnings("sm_90", 100_000)[0]
    assert "allows 49152; make them dynamic" in warnings("sm_80", 100_000)[0]
    assert warnings("sm_90a", 100_000) is warnings("sm_90", "48K") is None


@pytest.mark.parametrize(
    "launch", ["--block 32x8 --required-block 16x16", "--block 256 --cluster 4 --grid 1065"]
)
def test_a_launch_that_the_driver_refuses_passes_no_check(warpfit, launch):
    asked = ("occupancy", "--gpu", "h100", "--registers", 32, *launch.split())
    assert "as high as it can be" not in warpfit.run(*asked).stdout
    assert (
        warpfit.json(*asked)["refusal"]
        in warpfit.run(*asked, "--min-occupancy", 50, status=1).stderr
    )
