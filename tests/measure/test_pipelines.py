"""Alternative sequences of launches."""

import pytest
from support.program import ROOT
from support.specs import PRELUDE, array, scalar, tune, write_spec

SOURCE = (
    PRELUDE
    + """
KERNEL void decide(GLOBAL int* flag, int n) { *flag = n > 2000; }
KERNEL void negate(GLOBAL float* y, GLOBAL const float* x, int n) {
    if (INDEX < n) y[INDEX] = -x[INDEX];
}
KERNEL void copy(GLOBAL float* y, GLOBAL const float* x, int n) {
    if (INDEX < n) y[INDEX] = x[INDEX];
}
KERNEL void fused(GLOBAL float* y, GLOBAL const float* x, int n) {
    float delay = 0;
    for (int j = 0; j < (n > 2000 ? 0 : 200000); ++j) delay = 0.5f * delay + x[0];
    if (INDEX < n && delay >= 0) y[INDEX] = n > 2000 ? -x[INDEX] : x[INDEX];
}
"""
)


def step(entry, block="bx"):
    return {
        "entry": entry,
        "block": block,
        "grid": f"ceil_div(n, {block})",
        "arguments": ["y", "x", "n"],
    }


def pipeline(folder, **changes):
    decide = {"entry": "decide", "block": 1, "grid": 1, "arguments": ["flag", "n"]}
    alternatives = {
        "read_back": {
            "steps": [decide],
            "if": "flag",
            "then": [step("negate")],
            "else": [step("copy")],
        },
        "fused": {"steps": [step("fused", "wide")]},
        "careless": {"steps": [step("copy", 64)]},
    }
    fields = {
        "parameters": {"bx": [64, 128], "wide": [128, 256]},
        "default": {"alternative": "read_back", "bx": 64, "wide": 128},
        "alternatives": alternatives | changes,
        "arguments": [
            array("y", "write"),
            array("x", "read"),
            array("flag", "scratch", type="int32", count=1),
            scalar("n", "n"),
        ],
    }
    return write_spec(folder, source=SOURCE, entry=None, block=None, grid=None, **fields)


def test_alternatives_are_checked_against_each_other_at_each_size(warpfit, device, tmp_path):
    spec = pipeline(tmp_path)
    assert warpfit.json("space", spec)["valid"] == 5
    for size, careless in (("n=1024", "ok"), ("n=4096", "wrong_output")):
        result = tune(warpfit, spec, device, "--size", size)
        statuses = {(t["config"]["alternative"], t["status"]) for t in result["trials"]}
        assert statuses == {("read_back", "ok"), ("fused", "ok"), ("careless", careless)}
        assert {t["config"]["alternative"] for t in result["trials"] if t["finalist"]} >= {
            "read_back",
            "fused",
        }
        assert result["timer"] == "host"
        plan = warpfit.json("query", "k", "--size", size)
        assert plan["config"] == result["best"]["config"]
    assert warpfit.json("query", "k", "--size", "n=1024")["config"]["alternative"] != "fused"


@pytest.mark.parametrize(
    ("wrong", "complaint"),
    [
        ({"steps": []}, "alternatives.wrong.steps: give 1 to 16"),
        (
            {"steps": [step("copy", "bz")]},
            'alternatives.wrong.steps[0]: grid[0]: unknown name "bz"',
        ),
        (
            {"steps": [{**step("copy"), "arguments": ["yy"]}]},
            'no argument "yy" (did you mean "y"?)',
        ),
        ({"steps": [step("copy")], "if": "x", "then": [step("copy")]}, "an array of integers"),
        ({"steps": [step("copy")], "then": [step("copy")]}, "if"),
    ],
)
def test_a_wrong_alternative_is_named(warpfit, tmp_path, wrong, complaint):
    assert complaint in warpfit.run("space", pipeline(tmp_path, wrong=wrong), status=2).stderr


def test_what_needs_cuda_is_unlaunchable_elsewhere(warpfit, opencl, tmp_path):
    graph = {"steps": [step("copy", 64)], "if": "@condition", "then": [step("copy", 64)]}
    trials = tune(warpfit, pipeline(tmp_path, careless=graph), opencl)["trials"]
    (refused,) = (trial for trial in trials if trial["config"]["alternative"] == "careless")
    assert refused["status"] == "unlaunchable" and "needs a CUDA device" in refused["reason"]


@pytest.mark.parametrize("threshold", ["2.0", "-1.0"])
def test_the_five_ways_to_branch_agree_either_way(warpfit, cuda, tmp_path, threshold):
    for name in ("branch.cu", "kernel.json"):
        text = (ROOT / "examples/branch" / name).read_text()
        (tmp_path / name).write_text(text.replace('"value": 2.0', f'"value": {threshold}'))
    trials = tune(warpfit, tmp_path, cuda)["trials"]
    assert [t for t in trials if t["status"] not in ("ok", "pruned")] == []
    assert len({trial["config"]["alternative"] for trial in trials if trial["finalist"]}) == 5
