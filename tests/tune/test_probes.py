"""What a sweep learns at sizes that it does not tune."""

from support.specs import by, tune, write_spec


def slow_where(condition):
    """Blocks of 128 are the fastest, unless the condition holds."""
    return (
        "float sum = 0;"
        f"for (int j = 0; j < ((BLOCK == 128) != ({condition}) ? 1 : 9000); ++j)"
        "    sum = sum * 0.5f + x[0];"
        "if (i < n) y[i] = sum < 0 ? 0 : 1;"
    )


def served_block(warpfit, n):
    plan = warpfit.json("query", "k", "--size", f"n={n}")
    assert plan["match"] == "nearest"
    return plan["block"][0]


def test_a_ragged_size_gets_what_was_fastest_at_the_awkward_size(warpfit, device, tmp_path):
    spec = write_spec(tmp_path, slow_where("n % 4 != 0"), parameters={"bx": [64, 128]})
    result = tune(warpfit, spec, device)
    assert result["best"]["config"] == {"bx": 128}
    assert [probe["size"] for probe in by(result)[128]["probes"]] == [{"n": 1403}]
    assert (served_block(warpfit, 1031), served_block(warpfit, 1200)) == (64, 128)


def test_a_sweep_of_several_sizes_probes_beyond_them(warpfit, cuda, tmp_path):
    spec = write_spec(tmp_path, slow_where("n < 2500"), parameters={"bx": [64, 128]})
    warpfit.run("tune", spec, "--device", cuda["id"], "--size", "n=4096", "--size", "n=65536")
    assert (served_block(warpfit, 1024), served_block(warpfit, 5000)) == (64, 128)


def test_a_config_that_is_wrong_at_a_probed_size_serves_no_untuned_one(warpfit, cuda, tmp_path):
    body = slow_where("0") + "if (BLOCK == 128 && n < 2500 && i == 0) y[0] = 7;"
    spec = write_spec(tmp_path, body, parameters={"bx": [64, 128]})
    warpfit.run("tune", spec, "--device", cuda["id"], "--size", "n=4096", "--size", "n=65536")
    assert served_block(warpfit, 5000) == 64
