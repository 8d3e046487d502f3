"""`tune` with more than one spec."""

from support.specs import write_spec

DRY_RUN = ("--dry-run", "--arch", "sm_80")


def test_each_spec_is_tuned_and_json_is_one_document(warpfit, opencl, tmp_path):
    specs = [write_spec(tmp_path / name, name=name) for name in ("first", "second")]
    sweeps = warpfit.json("tune", *specs, "--device", opencl["id"], "--budget", 2)["sweeps"]
    assert [sweep["kernel"] for sweep in sweeps] == ["first", "second"]
    assert all(sweep["results"][0]["best"] for sweep in sweeps)
    assert warpfit.json("query", "second", "--size", "n=1024")["match"] == "exact"


def test_a_kernel_that_fails_does_not_stop_the_others(warpfit, tmp_path):
    broken = write_spec(tmp_path / "broken", "nonsense;", name="broken")
    sound = write_spec(tmp_path / "sound", name="sound")
    failed, done = warpfit.json("tune", broken, sound, *DRY_RUN, status=2)["sweeps"]
    assert failed["kernel"] == "broken" and "nonsense" in failed["error"]
    assert len(done["results"][0]["trials"]) == 3

    text = warpfit.run("tune", broken, sound, *DRY_RUN, status=2)
    assert "sound at n=1024" in text.stdout
    assert "nonsense" in text.stderr and "1 of 2 kernels failed: broken" in text.stderr


def test_bad_specs_are_refused_before_any_sweep_starts(warpfit, tmp_path):
    sound = write_spec(tmp_path / "sound")
    for fields, options, message in [
        ({"name": "other", "blok": 1}, (), 'did you mean "block"'),
        ({"body": "y[i] = 1;"}, (), "is named k too"),
        ({"name": "other", "sizes": {"n": 64, "m": 2}}, ("--size", "m=3"), "sound/kernel.json"),
    ]:
        other = write_spec(tmp_path / "other", **fields)
        for specs in ([sound, other], [other, sound]):
            refused = warpfit.run("tune", *specs, *DRY_RUN, *options, status=2)
            assert message in refused.stderr and refused.stdout == ""
