"""What only CUDA has. The dry runs need NVRTC alone; the rest need a GPU."""

import pytest
from support.daemon import wait_for
from support.program import BUILD
from support.specs import array, by, scalar, slow_spec, statuses, tune, write_spec
from support.stores import sql

SIGNATURE = "(float* y, const float* x, int n)"
INDEX = "const int i = blockIdx.x * blockDim.x + threadIdx.x;"


def cuda_spec(folder, source, **fields):
    return write_spec(folder, source=source, sources={"cuda": "k.cu"}, **fields)


@pytest.fixture(params=["dry_run", "cuda"])
def sweep(request, warpfit):
    """Judges a spec's configs, without a device and then on one."""
    if request.param == "cuda":
        device = request.getfixturevalue("cuda")
        return lambda spec: tune(warpfit, spec, device)
    return lambda spec: warpfit.json("tune", spec, "--dry-run", "--arch", "sm_90")["results"][0]


def test_a_namespaced_template_needs_no_extern_c(sweep, tmp_path):
    source = f"""namespace a::b {{ template <class T, int Tile> __global__ void add{SIGNATURE} {{
        {INDEX} for (int j = i * Tile; j < min(n, (i + 1) * Tile); ++j) y[j] = T(1) + x[j]; }} }}"""
    spec = cuda_spec(
        tmp_path,
        source,
        entry="a::b::add<float, TILE>",
        parameters={"bx": [64]},
        defines={"TILE": [1, 2, 4]},
        default={"TILE": 1},
        grid=["ceil_div(n, bx * TILE)"],
    )
    assert statuses(sweep(spec), "TILE") == {1: "ok", 2: "ok", 4: "ok"}


def test_a_block_past_the_launch_bounds_is_never_launched(sweep, tmp_path):
    source = (
        f"__global__ void __launch_bounds__(256) k{SIGNATURE} {{ {INDEX} if (i < n) y[i] = x[i]; }}"
    )
    result = sweep(
        cuda_spec(tmp_path, source, parameters={"bx": [128, 256, 512]}, default={"bx": 128})
    )
    assert statuses(result) == {128: "ok", 256: "ok", 512: "unlaunchable"}
    assert "launch bounds" in by(result)[512]["reason"]


def test_a_block_that_lacks_registers_is_never_timed(sweep, tmp_path):
    source = f"""__global__ void k{SIGNATURE} {{ {INDEX} float kept[96];
        for (int j = 0; j < 96; ++j) kept[j] = x[(i + j) % n];
        for (int round = 0; round < n % 3 + 2; ++round)
            for (int j = 0; j < 96; ++j) kept[j] = 0.5f * kept[j] + 0.5f * kept[(j + 1) % 96];
        float sum = 0; for (int j = 0; j < 96; ++j) sum += kept[j];
        if (i < n) y[i] = sum; }}"""
    result = sweep(cuda_spec(tmp_path, source, parameters={"bx": [64, 1024]}))
    assert by(result)[64]["resources"]["registers"] > 64
    assert (by(result)[1024]["status"], by(result)[1024]["time_us"]) == ("unlaunchable", None)


def test_a_define_named_pad_does_not_reach_the_toolkit_s_headers(sweep, tmp_path):
    source = f"""#include <cooperative_groups.h>\n#include <cuda_fp16.h>\n#include "half.cuh"
        __global__ void k{SIGNATURE} {{ {INDEX} if (i < n) y[i] = rounded(x[i]); }}"""
    (tmp_path / "half.cuh").write_text(
        "__device__ float rounded(float x) { return __half2float(__float2half(x)) + 0 * pad; }"
    )
    spec = cuda_spec(
        tmp_path, source, parameters={"bx": [64]}, defines={"pad": [0, 1]}, default={"pad": 0}
    )
    assert statuses(sweep(spec), "pad") == {0: "ok", 1: "ok"}


def test_a_grid_too_tall_is_refused_also_when_it_would_be_served(warpfit, cuda, tmp_path):
    source = f"""__global__ void k{SIGNATURE} {{
        const int i = blockIdx.y * blockDim.x + threadIdx.x;
        if (i < n) y[i] = x[i]; }}"""
    fields = {"parameters": {"bx": [4, 8]}, "default": {"bx": 8}, "grid": [1, "ceil_div(n, bx)"]}
    spec = cuda_spec(tmp_path, source, **fields)
    tune(warpfit, spec, cuda)
    warpfit.run("pin", "k", "--config", "bx=4")
    assert warpfit.json("query", "k", "--size", "n=262144")["config"] == {"bx": 8}
    refused = by(tune(warpfit, spec, cuda, "--size", "n=262144"))[4]
    assert refused["status"] == "unlaunchable" and "65536" in refused["reason"]


def test_large_shared_memory_and_the_carve_out_are_tuned(warpfit, cuda, tmp_path):
    source = f"""__global__ void k{SIGNATURE} {{ {INDEX} extern __shared__ float staged[];
        staged[16383 - threadIdx.x] = x[i % n]; __syncthreads();
        if (i < n) y[i] = staged[16383 - threadIdx.x]; }}"""
    spec = cuda_spec(
        tmp_path,
        source,
        parameters={"bx": [256], "carve": [-1, 30, 100]},
        default={"carve": -1},
        shared_bytes=65536,
        carveout="carve",
    )
    trials = by(tune(warpfit, spec, cuda), "carve")
    assert {trial["status"] for trial in trials.values()} == {"ok"}
    if cuda["architecture"] == "sm_90":
        assert [trials[carve]["blocks_per_sm"] for carve in (-1, 30, 100)] == [3, 1, 3]


def test_clusters_are_tuned(warpfit, cuda, tmp_path):
    if cuda["limits"]["max_cluster_blocks"] < 4:
        pytest.skip("this GPU has no clusters")
    source = f"""#include <cooperative_groups.h>
        __global__ void k(float* y, const float* x, int n, int blocks) {{ {INDEX}
        if (i < n) y[i] = x[i] + (cooperative_groups::this_cluster().num_blocks() - blocks); }}"""
    spec = cuda_spec(
        tmp_path,
        source,
        parameters={"bx": [64], "blocks": [1, 2, 3, 4]},
        default={"blocks": 1},
        cluster=["blocks"],
        arguments=[
            array("y", "write"),
            array("x", "read"),
            scalar("n", "n"),
            scalar("b", "blocks"),
        ],
    )
    result = tune(warpfit, spec, cuda)
    assert statuses(result, "blocks") == {1: "ok", 2: "ok", 3: "unlaunchable", 4: "ok"}


def test_a_cooperative_grid_must_be_resident(warpfit, cuda, tmp_path):
    source = f"""#include <cooperative_groups.h>
        __global__ void k{SIGNATURE} {{ {INDEX} if (i < n) y[i] = x[i];
        cooperative_groups::this_grid().sync(); if (i == 0) y[0] = y[n - 1]; }}"""
    spec = cuda_spec(
        tmp_path,
        source,
        parameters={"bx": [256], "waves": [1, 2]},
        default={"waves": 1},
        grid=["waves * sm_count * blocks_per_sm"],
        cooperative=True,
    )
    assert statuses(tune(warpfit, spec, cuda), "waves") == {1: "ok", 2: "unlaunchable"}


def test_with_cupti_taken_events_time_a_series_of_their_own(warpfit, cuda, tmp_path):
    spec = write_spec(tmp_path)
    assert tune(warpfit, spec, cuda)["timer"] == "cupti"
    findings = warpfit.json("doctor", "--no-self-test")["findings"]
    warpfit.env["HELD_CUPTI"] = next(f["found"] for f in findings if f["part"] == "CUPTI")
    warpfit.env["CUDA_INJECTION64_PATH"] = str(BUILD / "lib" / "libcupti_holder.so")
    result = tune(warpfit, spec, cuda)
    assert result["timer"] == "events" and "CUPTI is not available" in " ".join(result["notes"])
    assert sorted(sql(warpfit, "SELECT timer, trial_count FROM series")) == [
        ("cupti", 3),
        ("events", 3),
    ]


def test_another_process_on_the_gpu_is_flagged(warpfit, cuda, tmp_path):
    spec = slow_spec(tmp_path / "other", configs=40000)
    other = warpfit.start("tune", spec, "--device", cuda["id"], "--exhaustive")
    wait_for(lambda: sql(warpfit, "SELECT 1 FROM trials LIMIT 1"))
    warpfit.env["WARPFIT_LOCK_DIR"] = str(tmp_path / "locks of another machine")
    result = tune(warpfit, slow_spec(tmp_path, name="flagged"), cuda, "--db", tmp_path / "own.db")
    assert other.poll() is None
    assert result["best"]["contended"] and "Another process" in " ".join(result["notes"])
