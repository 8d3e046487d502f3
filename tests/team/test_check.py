"""`warpfit check`, on a device and without one."""

import json
from concurrent.futures import ThreadPoolExecutor
from xml.etree import ElementTree

from support.program import BUILD
from support.specs import PRELUDE, looping_spec, write_spec

HUNGRY = """
KERNEL void BOUNDS k(GLOBAL float* y, GLOBAL const float* x, int n) {
    float kept[COUNT];
    _Pragma("unroll") for (int j = 0; j < COUNT; ++j) kept[j] = x[(INDEX + j * 7) % n];
    __syncthreads();
    _Pragma("unroll") for (int j = 0; j < COUNT; ++j)
        y[(INDEX + j) % n] = kept[j] * kept[COUNT - 1 - j];
}
"""


def causes(checked):
    return [failure["cause"] for check in checked["checks"] for failure in check["failures"]]


def hungry_spec(folder, count, bounds=""):
    source = PRELUDE + HUNGRY.replace("COUNT", str(count)).replace("BOUNDS", bounds)
    return write_spec(folder, source=source.replace("GLOBAL const", "volatile"))


def test_an_unchanged_kernel_raises_no_alarm_and_a_slower_one_does(warpfit, device, tmp_path):
    on_gpu = device["architecture"] != "cpu"
    n, steps, more_steps = (1 << 22, 64, 640) if on_gpu else (1024, 64, 6400)
    on = ("--device", device["id"])
    same = looping_spec(tmp_path / "same", steps, n)
    slower = looping_spec(tmp_path / "slower", more_steps, n)
    baseline = tmp_path / "baseline.json"
    warpfit.run("tune", same, *on)
    warpfit.run("check", same, *on, "--save-baseline", baseline)
    print(baseline.read_text(), flush=True)
    warpfit.run("tune", slower, *on, "--draft")

    def check(spec, status=0):
        checked = warpfit.json("check", spec, *on, "--baseline", baseline, status=status)
        print(spec.name, json.dumps(checked), flush=True)
        return checked

    # The runs take turns on the device, so only their start-up overlaps.
    with ThreadPoolExecutor(4 if on_gpu else 1) as pool:
        failed = pool.submit(check, slower, status=1)
        runs = list(pool.map(check, [same] * (20 if on_gpu else 2)))
    assert all(run["passed"] and run["checks"][0]["time_us"] > 0 for run in runs)
    assert causes(failed.result()) == ["slower"]


def test_an_untuned_source_size_or_bundle_is_named(warpfit, opencl, tmp_path):
    on = ("--device", opencl["id"])
    spec = looping_spec(tmp_path / "k", 64, 1024)
    baseline, bundle = tmp_path / "baseline.json", tmp_path / "plans"
    failed = warpfit.run("check", spec, *on, "--save-baseline", baseline, status=1)
    assert f"k at n=1024 on {opencl['key']}: its source" in failed.stderr
    assert "untuned" in failed.stdout and not baseline.exists()
    warpfit.run("tune", spec, *on)
    warpfit.run("check", spec, *on)
    assert causes(warpfit.json("check", spec, *on, "--size", "n=64", status=1)) == ["untuned"]
    warpfit.run("check", spec, "--device", "cuda/sm_90/h100/132", status=1)

    baseline.write_text('{"warpfit_baseline": 1, "entries": []}')
    unguarded = warpfit.json("check", spec, *on, "--baseline", baseline, status=1)
    assert causes(unguarded) == ["no_baseline"]

    warpfit.run("export", "--bundle", bundle)
    warpfit.run("check", spec, "--bundle", bundle)
    other = looping_spec(tmp_path / "other", 64, name="other")
    assert "other at" in warpfit.run("check", spec, other, "--bundle", bundle, status=1).stderr
    looping_spec(spec, 65, 1024)
    assert "which holds version" in warpfit.run("check", spec, "--bundle", bundle, status=1).stderr
    for wrong in (("--max-slowdown", "fast"), ("--size", "m=1"), ("--baseline", spec / "k.cu")):
        assert str(wrong[1]) in warpfit.run("check", spec, *wrong, status=2).stderr


def test_results_that_the_spec_no_longer_allows_do_not_count(warpfit, opencl, tmp_path):
    on = ("--device", opencl["id"])
    warpfit.run("tune", write_spec(tmp_path, parameters={"bx": [32, 64]}), *on)
    warpfit.run("check", write_spec(tmp_path, parameters={"bx": [64, 128]}), *on)
    spec = write_spec(tmp_path, parameters={"bx": [128]}, default={"bx": 128})
    assert causes(warpfit.json("check", spec, *on, status=1)) == ["untuned"]


def test_with_no_gpu_compiling_shows_spills_and_lost_occupancy(warpfit, tmp_path):
    spec, baseline = tmp_path / "k", tmp_path / "baseline.json"
    arch = ("--arch", "sm_90")
    warpfit.run("check", hungry_spec(spec, 2), *arch, "--save-baseline", baseline)
    warpfit.run("check", spec, *arch, "--baseline", baseline)

    # What a GPU of that architecture achieved is checked too.
    (entry,) = json.loads(baseline.read_text())["entries"]
    entries = [entry | {"device": "cuda/sm_90/h100/132", "config": {"bx": 128}}]
    baseline.write_text(json.dumps({"warpfit_baseline": 1, "entries": entries}))
    checking = ("check", spec, *arch, "--baseline", baseline)
    hungry_spec(spec, 64)
    assert causes(warpfit.json(*checking, status=1)) == ["occupancy"]
    hungry_spec(spec, 64, "__launch_bounds__(256, 8)")
    assert causes(warpfit.json(*checking, status=1)) == ["spills"]

    write_spec(spec, source="#error </failure> <script> ]]> | `a` [b](c) \x1b\ufffe")
    junit, markdown = tmp_path / "checks.xml", tmp_path / "checks.md"
    warpfit.run(*checking, "--junit", junit, "--markdown", markdown, status=1)
    (suite,) = ElementTree.parse(junit).getroot()
    assert suite.get("tests") == suite.get("failures") == "2"
    failure = suite.find("testcase/failure")
    assert failure.get("type") == "broken" and "</failure> <script> ]]>" in failure.text
    assert not any(markup in markdown.read_text() for markup in ("<script", "`", "](", "\x1b"))


def test_occupancy_takes_a_baseline_of_several_files(warpfit, tmp_path):
    def log(name, kernel, registers, spills=0):
        (tmp_path / name).write_text(
            f"ptxas info    : Compiling entry function '{kernel}' for 'sm_90'\n"
            f"ptxas info    : Function properties for {kernel}\n"
            f"    0 bytes stack frame, {spills} bytes spill stores, 0 bytes spill loads\n"
            f"ptxas info    : Used {registers} registers, used 0 barriers\n"
        )
        return tmp_path / name

    baseline, junit = tmp_path / "baseline.json", tmp_path / "checks.xml"
    files = [log("a.txt", "blur", 32), log("b.txt", "scan", 32), BUILD / "lib/libcupti_holder.so"]
    saved = warpfit.run("occupancy", *files, "--save-baseline", baseline)
    assert "holds no GPU kernels" in saved.stderr
    checking = ("occupancy", *files, "--baseline", baseline)
    assert [each["kernel"] for each in warpfit.json(*checking)["checks"]] == ["blur", "scan"]

    log("a.txt", "blur", 128)
    log("b.txt", "scan", 32, spills=8)
    assert causes(warpfit.json(*checking, "--junit", junit, status=1)) == ["occupancy", "spills"]
    assert ElementTree.parse(junit).find("testsuite").get("failures") == "2"
    failed = warpfit.run(*checking, "--exclude", "BLUR", status=1).stderr
    assert "scan on sm_90: each thread spills 8 bytes" in failed and "blur" not in failed

    kept = ("--kernel", "blur", "--kernel", "scan")
    assert len(warpfit.json("occupancy", *files, *kept)["kernels"]) == 2
    for given in (files, files[:1]):
        mistake = ("occupancy", *given, "--kernel", "blur", "--kernel", "absent")
        assert 'contains "absent"' in warpfit.run(*mistake, status=2).stderr
    warpfit.run("occupancy", files[0], "--exclude", "blur", status=2)
