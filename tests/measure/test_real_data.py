"""Structs that hold pointers, data sets, and outputs that follow the config."""

import json

import numpy as np
import pytest
from support.specs import PRELUDE, array, by, scalar, statuses, tune, write_spec
from support.stores import sql

STRUCTS = """
typedef struct { char tag; GLOBAL const float* x; float weights[3]; } Input;
typedef struct { int n; Input inputs[2]; GLOBAL float* y; } View;
KERNEL void k(View v) {
    const int i = INDEX;
    if (i >= v.n) return;
    v.y[i] = v.inputs[0].x[i] + v.inputs[1].x[i] * v.inputs[1].weights[2] + v.inputs[1].tag;
}
"""


def test_a_struct_holds_pointers_arrays_and_structs(warpfit, device, tmp_path):
    if device["backend"] == "opencl" and "nvidia" in device["key"]:
        pytest.skip("NVIDIA's OpenCL compiler refuses pointers in a struct parameter")
    np.save(tmp_path / "y.npy", np.arange(1024, dtype="f4") * 4 + 5)
    inputs = [
        scalar("tag", 5, "int8"),
        array("x", "read", fill={"formula": "i"}),
        scalar("weights", [1, 2, 3], "float32"),
    ]
    fields = [
        scalar("n", "n"),
        {"name": "inputs", "type": "struct", "fields": inputs, "length": 2},
        array("y", "write", reference={"file": "y.npy"}),
    ]
    spec = write_spec(
        tmp_path,
        source=PRELUDE + STRUCTS,
        options={"opencl": ["-cl-std=CL3.0"]},
        arguments=[{"name": "v", "type": "struct", "fields": fields}],
    )
    result = tune(warpfit, spec, device)
    assert set(statuses(result).values()) == {"ok"} and result["best"]["awkward_size"] == "passed"
    np.save(tmp_path / "y.npy", np.zeros(1024, "f4"))
    failed = warpfit.run("tune", spec, "--device", device["id"], status=1)
    assert "v.y[0] is 5, and should be 0" in failed.stderr


SCATTER = PRELUDE + (
    "KERNEL void k(GLOBAL float* y, GLOBAL const int* p, int n) {\n"
    "    if (INDEX < n) y[p[INDEX]] = INDEX;\n}\n"
)


def save_permutation(folder, n, seed=0):
    np.save(folder / f"p {n}.npy", np.random.default_rng(seed).permutation(n).astype("i4"))


def scatter_spec(folder, sizes, **index):
    return write_spec(
        folder,
        source=SCATTER,
        datasets=[{"size": {"n": n}, "files": {"p": f"p {n}.npy"}} for n in sizes] or None,
        arguments=[
            array("y", "write"),
            array("p", "read", type="int32", **index),
            scalar("n", "n"),
        ],
    )


def sweep(warpfit, spec, device, *options):
    return warpfit.json("tune", spec, "--device", device["id"], *options)


def test_data_sets_are_swept_and_check_each_other(warpfit, device, tmp_path):
    for n in (1000, 4096):
        save_permutation(tmp_path, n)
    spec = scatter_spec(tmp_path, [1000, 4096])
    results = sweep(warpfit, spec, device)["results"]
    assert [result["size"]["n"] for result in results] == [1000, 4096]
    assert {result["best"]["awkward_size"] for result in results} == {"passed"}
    message = warpfit.run("tune", spec, "--size", "n=77", status=2).stderr
    assert "no data set has a file for it at n=77; there is one at n=1000" in message


def test_a_swapped_data_set_is_timed_afresh_and_leaves_the_others(warpfit, opencl, tmp_path):
    save_permutation(tmp_path, 1000)
    spec = scatter_spec(tmp_path, [1000])
    first = sweep(warpfit, spec, opencl)
    assert any("there is no data set of another size" in note for note in first["notes"])
    kernel_hash = warpfit.run("hash", spec).stdout

    scatter_spec(tmp_path, [1000, 2000])
    assert warpfit.run("hash", spec).stdout == kernel_hash  # Though the new file is not there yet.
    series = set()
    for seed in (1, 2, 1):
        save_permutation(tmp_path, 2000, seed)
        series.add(sweep(warpfit, spec, opencl, "--size", "n=2000")["results"][0]["data"])
        served = warpfit.json("query", "k", "--size", "n=1000", "--device", opencl["id"])
        assert served["match"] == "exact"
    assert len(series) == 2 and sql(warpfit, "SELECT count(*) FROM series") == [(3,)]


def test_a_data_set_goes_to_the_daemon_with_its_spec(warpfit, daemon, opencl, tmp_path):
    save_permutation(tmp_path, 1000)
    spec = scatter_spec(tmp_path, [1000])
    assert tune(warpfit, spec, opencl, "--server", daemon.url)["best"]["status"] == "ok"
    (tmp_path / "p 1000.npy").unlink()
    assert daemon.sweep("k", device=opencl["id"])["results"][0]["best"]["status"] == "ok"


def test_a_file_is_never_cut_to_make_an_awkward_size(warpfit, opencl, tmp_path):
    save_permutation(tmp_path, 1024)
    result = tune(warpfit, scatter_spec(tmp_path, [], fill={"file": "p 1024.npy"}), opencl)
    assert {trial["awkward_size"] for trial in result["trials"]} == {"not_run"}
    assert any("there is no data set of another size" in note for note in result["notes"])


def test_a_large_file_stays_out_of_the_store_and_is_guarded(warpfit, device, tmp_path):
    count = (512 << 20) // 4 + 1
    np.lib.format.open_memmap(tmp_path / "x.npy", "w+", "f4", (count,))[-1] = 7
    source = PRELUDE + (
        "KERNEL void k(GLOBAL float* y, GLOBAL float* x, int n) {\n"
        f"    if (INDEX < n) y[INDEX] = x[{count - 1}];\n"
        "    if (BLOCK == 128 && INDEX == 0) x[12345678] = 1;\n}\n"
    )
    large = array("x", "read", count=count, fill={"file": "x.npy"})
    spec = write_spec(
        tmp_path,
        source=source,
        constraints=["n == 1024"],
        arguments=[array("y", "write"), large, scalar("n", "n")],
    )
    result = tune(warpfit, spec, device)
    assert statuses(result) == {64: "ok", 128: "wrong_output", 256: "ok"}
    assert "it writes to x" in by(result)[128]["reason"]
    assert sum(file.stat().st_size for file in (warpfit.home / "data").rglob("*")) < 16 << 20


def partial_sums(folder, compare, stop="n", **output):
    body = (
        "if (i % BLOCK == 0 && i < STOP) { float sum = 0;"
        " for (int j = i; j < i + BLOCK && j < n; ++j) sum += x[j]; y[i / BLOCK] = sum; }"
    )
    partial = array("y", "write", **{"count": "ceil_div(n, bx)", "compare": compare, **output})
    arguments = [partial, array("x", "read"), scalar("n", "n")]
    return write_spec(folder, body.replace("STOP", stop), arguments=arguments)


def test_partial_sums_are_compared_by_their_sum(warpfit, device, tmp_path):
    result = tune(warpfit, partial_sums(tmp_path, "sum", "(BLOCK == 128 ? n - 128 : n)"), device)
    assert statuses(result) == {64: "ok", 128: "wrong_output", 256: "ok"}
    assert by(result)[128]["reason"] == "y[7] is unwritten"
    assert result["best"]["awkward_size"] == "passed"


def test_a_count_that_follows_the_config_is_guarded_at_its_own_end(warpfit, opencl, tmp_path):
    result = tune(warpfit, partial_sums(tmp_path, "sum", count="n // bx - (bx == 256)"), opencl)
    assert "it writes to y[3], outside the array's 3 elements" in by(result)[256]["reason"]


def test_configs_that_differ_only_in_their_arrays_are_each_checked(warpfit, opencl, tmp_path):
    output = array("y", "write", count="n - short", compare="sum")
    spec = write_spec(
        tmp_path,
        parameters={"bx": [64], "short": [0, 1]},
        default={"short": 0},
        arguments=[output, array("x", "read"), scalar("n", "n")],
    )
    assert statuses(tune(warpfit, spec, opencl), "short") == {0: "ok", 1: "wrong_output"}


@pytest.mark.parametrize(("compare", "status"), [("elements", "wrong_output"), ("sorted", "ok")])
def test_an_output_in_any_order_is_compared_after_sorting(
    warpfit, opencl, tmp_path, compare, status
):
    spec = write_spec(
        tmp_path,
        "if (i < n) y[(i + BLOCK) % n] = x[i] + (BLOCK == 256 && i == 9);",
        arguments=[array("y", "write", compare=compare), array("x", "read"), scalar("n", "n")],
    )
    assert statuses(tune(warpfit, spec, opencl)) == {64: "ok", 128: status, 256: "wrong_output"}


def test_a_sweep_that_compares_nothing_says_so_and_is_served_only_if_pinned(
    warpfit, opencl, tmp_path
):
    done = sweep(warpfit, partial_sums(tmp_path, "none"), opencl)
    for said in (done["notes"], done["results"][0]["notes"], warpfit.run("report", "k").stdout):
        assert "No output is compared" in str(said)
    assert "gave the reference output" not in json.dumps(warpfit.json("report", "k"))
    query = ("query", "k", "--device", opencl["id"])
    assert warpfit.json(*query)["match"] == "default"
    warpfit.run("pin", "k", "--config", "bx=256", "--device", opencl["id"])
    assert warpfit.json(*query)["config"] == {"bx": 256}


def test_a_default_that_changes_no_output_is_reported(warpfit, opencl, tmp_path):
    arguments = [array("y", "read_write"), array("x", "read_write"), scalar("n", 0)]
    notes = tune(warpfit, write_spec(tmp_path, arguments=arguments), opencl)["notes"]
    assert any("y, x" in note and "proves nothing" in note for note in notes)
    assert "proves nothing" in warpfit.run("report", "k").stdout
    arguments[2] = scalar("n", "n")
    notes = tune(warpfit, write_spec(tmp_path, arguments=arguments), opencl)["notes"]
    assert not any("proves nothing" in note for note in notes)
