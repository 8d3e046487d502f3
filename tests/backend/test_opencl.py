"""What only OpenCL has."""

import pytest
from support.program import BUILD
from support.specs import array, by, scalar, statuses, tune, write_spec

COPY = "const int i = get_global_id(0); if (i < n) y[i] = x[i];"


def opencl_spec(folder, source, **fields):
    return write_spec(folder, source=source, sources={"opencl": "k.cl"}, **fields)


def test_a_required_group_size_excludes_the_others(warpfit, opencl, tmp_path):
    source = f"""__kernel __attribute__((reqd_work_group_size(64, 1, 1)))
        void k(__global float* y, __global const float* x, int n) {{ {COPY} }}"""
    result = tune(warpfit, opencl_spec(tmp_path, source), opencl)
    assert statuses(result) == {64: "ok", 128: "unlaunchable", 256: "unlaunchable"}
    assert "64" in by(result)[128]["reason"]


def test_local_and_shared_virtual_memory_reach_the_kernel(warpfit, opencl, tmp_path):
    source = """__kernel void k(__global float* y, __global const float* x,
                               __local float* tile, int n) {
        const int i = get_global_id(0), own = get_local_id(0);
        tile[own] = x[min(i, n - 1)]; barrier(CLK_LOCAL_MEM_FENCE);
        if (i < n) y[i] = tile[own ^ 1]; }"""
    arguments = [
        array("y", "write", memory="svm"),
        array("x", "read", memory="svm"),
        {"name": "tile", "memory": "local"},
        scalar("n", "n"),
    ]
    spec = opencl_spec(tmp_path, source, arguments=arguments, shared_bytes="4 * bx")
    assert set(statuses(tune(warpfit, spec, opencl)).values()) == {"ok"}


def test_expressions_see_the_preferred_multiple_and_the_sub_group_size(warpfit, opencl, tmp_path):
    source = f"__kernel void k(__global float* y, __global const float* x, int n) {{ {COPY} }}"
    block = "groups * max(preferred_multiple, sub_group_size)"
    launch = {"block": [block], "grid": [f"ceil_div(n, {block})"], "global": ["n"]}
    launch["options"] = {"opencl": ["-cl-std=CL3.0"]}
    spec = opencl_spec(tmp_path, source, parameters={"groups": [2]}, default={}, **launch)
    limits = opencl["limits"]
    width = 2 * max(limits["preferred_multiple"], limits["sub_group_size"])
    assert tune(warpfit, spec, opencl)["best"]["launch"]["block"] == [width, 1, 1]
    plan = warpfit.json("query", "k", "--size", "n=1001")
    items = 1001 if limits["non_uniform_groups"] else -(-1001 // width) * width
    assert (plan["global_size"], plan["local_size"]) == ([items, 1, 1], [width, 1, 1])


@pytest.fixture
def stand_in_gpus(warpfit):
    warpfit.env["OCL_ICD_VENDORS"] = str(BUILD / "lib/libstand_in_opencl.so")
    return [each for each in warpfit.json("devices")["devices"] if each["backend"] == "opencl"]


def test_amds_gpus_are_told_apart_by_their_pci_addresses(stand_in_gpus):
    ids = [gpu["hardware_id"] for gpu in stand_in_gpus[:2]]
    assert ids == ["pci-0000-03-00", "pci-0000-c1-00"]


def test_a_gpu_that_allows_one_context_is_named_as_the_cause(warpfit, stand_in_gpus, tmp_path):
    done = warpfit.run("tune", write_spec(tmp_path), "--device", "opencl:2", status=1)
    assert "EXCLUSIVE_PROCESS" in done.stderr
