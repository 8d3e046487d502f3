"""Arguments whose layout is tuned between an array of structs and a struct of arrays."""

import json

import numpy as np
import pytest

# One step of x += v, v *= 2, in place. A kernel with IGNORES set keeps to the array of structs.
SOURCE = """
#define AT(field) (SOA && !IGNORES ? (field) * n + i : 2 * i + (field))
__kernel void drift(__global double* particles, int n) {
    const int i = get_global_id(0);
    if (i < n) {
        particles[AT(0)] += particles[AT(1)];
        particles[AT(1)] *= 2;
    }
}
"""


def write_spec(folder, *, particles=(), **changes):
    spec = {
        "name": "drift",
        "sources": {"opencl": "drift.cl"},
        "entry": "drift",
        "sizes": {"n": 1000},
        "parameters": {"threads": [64]},
        "defines": {"SOA": [0, 1], "IGNORES": [0]},
        "default": {"SOA": 0, "IGNORES": 0},
        "block": ["threads"],
        "grid": ["ceil_div(n, threads)"],
        "arguments": [
            {
                "name": "particles",
                "type": "float64",
                "count": "2 * n",
                "access": "read_write",
                "layout": {"fields": 2, "soa": "SOA"},
                **dict(particles),
            },
            {"name": "n", "type": "int32", "value": "n"},
        ],
        **changes,
    }
    (folder / "drift.cl").write_text(SOURCE)
    (folder / "kernel.json").write_text(json.dumps(spec))
    return folder


def statuses(warpfit, device, spec):
    sweep = warpfit.json("tune", spec, "--device", device["id"], "--exhaustive")
    trials = sweep["results"][0]["trials"]
    return {(t["config"]["SOA"], t["config"]["IGNORES"]): t["status"] for t in trials}


def test_only_a_kernel_that_follows_the_layout_passes(warpfit, opencl, tmp_path):
    spec = write_spec(tmp_path, defines={"SOA": [0, 1], "IGNORES": [0, 1]})
    assert statuses(warpfit, opencl, spec) == {
        (0, 0): "ok",
        (0, 1): "ok",
        (1, 0): "ok",
        (1, 1): "wrong_output",
    }


def test_files_hold_structs_even_when_the_default_is_a_struct_of_arrays(warpfit, opencl, tmp_path):
    before = np.random.default_rng(1).random((1000, 2))
    np.save(tmp_path / "before.npy", before)
    np.save(tmp_path / "after.npy", before @ [[1, 0], [1, 2]])
    files = {"fill": {"file": "before.npy"}, "reference": {"file": "after.npy"}}
    spec = write_spec(tmp_path, particles=files, default={"SOA": 1})
    assert statuses(warpfit, opencl, spec) == {(0, 0): "ok", (1, 0): "ok"}


@pytest.mark.parametrize(
    ("layout", "complaint"),
    [
        ({"fields": 3, "soa": "SOA"}, "layout.fields: count is 2000, and must be a multiple of 3"),
        ({"fields": 0, "soa": "SOA"}, "layout.fields: a struct has 2 to 256 fields"),
        ({"fields": 2.5, "soa": "SOA"}, "layout.fields: a struct has 2 to 256 fields"),
        ({"fields": 2, "soa": "SAO"}, '"SAO" must be a define'),
        ({"fields": 2, "soa": "threads"}, '"threads" must be a define'),
        ({"fields": 2, "soa": "TILE"}, "and cannot be 2"),
        ({"field": 2, "soa": "SOA"}, 'did you mean "fields"'),
    ],
)
def test_a_wrong_layout_is_refused_with_the_field_and_the_cause(
    warpfit, tmp_path, layout, complaint
):
    defines = {"SOA": [0, 1], "IGNORES": [0], "TILE": [2]}
    spec = write_spec(tmp_path, particles={"layout": layout}, defines=defines)
    assert complaint in warpfit.run("space", spec, status=2).stderr


def test_a_size_that_leaves_part_of_a_struct_is_refused(warpfit, opencl, tmp_path):
    spec = write_spec(tmp_path, particles={"count": "3 * n"})
    refusal = warpfit.run("tune", spec, "--device", opencl["id"], "--size", "n=11", status=2)
    assert "it is 33 at n=11, and must be a multiple of the layout's 2 fields" in refusal.stderr
