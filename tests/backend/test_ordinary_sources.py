"""Kernels in the files where people keep them: beside host code, and with the project's headers."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support.specs import array, scalar, statuses, tune, write_spec

KERNEL = """
__global__ void k(float* y, const float* x, int n) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    BODY
}
"""
MAIN = "#include <vector>\nint main() { return std::vector<float>(64).size(); }\n"


def cuda_spec(folder, head="", body="if (i < n) y[i] = 2 * x[i];", tail="", **fields):
    return write_spec(folder, source=head + KERNEL.replace("BODY", body) + tail, **fields)


def dry_run(warpfit, spec, arch="sm_90"):
    sweep = warpfit.json("tune", spec, "--dry-run", "--arch", arch)
    return {**sweep["results"][0], "notes": sweep["notes"]}


def refusal(warpfit, spec, arch="sm_90"):
    return warpfit.run("tune", spec, "--dry-run", "--arch", arch, status=2).stderr


def compilers(result):
    assert {trial["status"] for trial in result["trials"]} == {"ok"}
    return {trial["compiler_version"].split()[0] for trial in result["trials"]}


@pytest.fixture
def hipcc(warpfit):
    if not shutil.which("hipcc"):
        pytest.skip("hipcc is not installed")


def shared_by_tile(result):
    return {t["config"]["TILE"]: t["resources"]["static_shared"] for t in result["trials"]}


TILED = {
    "body": "__shared__ float s[TILE]; s[i % TILE] = x[i]; __syncthreads(); y[i] = s[n % TILE];",
    "parameters": {"bx": [64]},
    "defines": {"TILE": [32, 64]},
    "default": {"TILE": 32},
}


def test_host_code_goes_to_nvcc_and_its_variants_are_cached(warpfit, tmp_path):
    spec = cuda_spec(tmp_path, tail=MAIN, **TILED)
    result = dry_run(warpfit, spec)
    assert compilers(result) == {"nvcc"} and shared_by_tile(result) == {32: 128, 64: 256}
    assert "Compiled with nvcc" in result["notes"][0] and "NVRTC could not" in result["notes"][0]
    cached = {file: file.stat().st_ino for file in (warpfit.home / "cache").rglob("variants/*")}
    assert len(cached) == 2 and dry_run(warpfit, spec)["trials"] == result["trials"]
    assert cached == {file: file.stat().st_ino for file in cached}


def test_one_compiler_takes_all_variants(warpfit, tmp_path):
    head = "#if TILE == 32\n#include <vector>\n#endif\n"
    assert compilers(dry_run(warpfit, cuda_spec(tmp_path, head, **TILED))) == {"nvcc"}


def test_host_code_goes_to_hipcc_for_amd(warpfit, hipcc, tmp_path):
    tail = MAIN + "void run(float* y) { hipLaunchKernelGGL(k, 1, 64, 0, 0, y, y, 1); hipFree(y); }"
    spec = cuda_spec(tmp_path, "#include <hip/hip_runtime.h>\n", tail=tail, **TILED)
    result = dry_run(warpfit, spec, "gfx90a")
    assert compilers(result) == {"hipcc"} and shared_by_tile(result) == {32: 128, 64: 256}
    spec = cuda_spec(tmp_path, "#include <hip/hip_runtime.h>\n", tail=tail, sources={"hip": "k.cu"})
    assert compilers(dry_run(warpfit, spec)) == {"nvcc"}


def test_without_an_offline_compiler_the_message_says_what_to_install(warpfit, hipcc, tmp_path):
    if Path("/opt/rocm/bin/hipcc").exists():
        pytest.skip("hipcc cannot be hidden, as it is in /opt/rocm")
    warpfit.env["PATH"] = str(tmp_path)
    assert "install ROCm" in refusal(warpfit, cuda_spec(tmp_path, tail=MAIN), "gfx90a")


def test_a_spec_may_name_its_compiler(warpfit, tmp_path):
    assert compilers(dry_run(warpfit, cuda_spec(tmp_path, compiler="nvcc"))) == {"nvcc"}
    assert "vector" in refusal(warpfit, cuda_spec(tmp_path, tail=MAIN, compiler="nvrtc"))


@pytest.mark.parametrize("compiler", ["nvrtc", "nvcc"])
@pytest.mark.parametrize(("standard", "year"), [("03", 199711), ("11", 201103), ("20", 202002)])
def test_each_language_standard_is_applied(warpfit, tmp_path, compiler, standard, year):
    head = f"#if __cplusplus != {year}L\n#error another standard\n#endif\n"
    options = [f"-std=c++{standard}", "-O3", "-Wall", "--expt-relaxed-constexpr"]
    spec = cuda_spec(tmp_path, head, options=options, compiler=compiler)
    assert len(compilers(dry_run(warpfit, spec))) == 1


def test_hopper_gets_its_own_instructions(warpfit, tmp_path):
    spec = cuda_spec(tmp_path, body='asm volatile("wgmma.fence.sync.aligned;" ::: "memory");')
    assert compilers(dry_run(warpfit, spec)) == {"NVRTC"}
    assert warpfit.json("occupancy", spec / "k.cu", "--gpu", "h100")["kernels"]
    assert "wgmma" in refusal(warpfit, spec, "sm_80")


def linked_spec(folder):
    spec = cuda_spec(
        folder,
        "extern __device__ float twice(float);\n",
        "if (i < n) y[i] = twice(x[i]);",
        sources={"cuda": ["k.cu", "twice.cu"], "hip": ["k.cu", "twice.cu"]},
        options={"cuda": ["-rdc=true"]},
    )
    (folder / "twice.cu").write_text("__device__ float twice(float x) { return 2 * x; }\n")
    return spec


def test_separately_compiled_code_is_linked(warpfit, tmp_path):
    assert compilers(dry_run(warpfit, linked_spec(tmp_path))) == {"nvcc"}
    files = (tmp_path / "k.cu", "--link", tmp_path / "twice.cu", "--option=-std=c++14")
    assert warpfit.json("occupancy", *files, "--arch", "sm_90")["kernels"]
    alone = cuda_spec(
        tmp_path, "extern __device__ float twice(float);", "*y = twice(*x);", options=["-rdc=true"]
    )
    assert "twice" in refusal(warpfit, alone)


def test_separately_compiled_code_is_linked_for_amd(warpfit, hipcc, tmp_path):
    assert compilers(dry_run(warpfit, linked_spec(tmp_path), "gfx90a")) == {"hipcc"}


NAMESPACED = """
#include <string>
namespace { __constant__ float gain; }
namespace a {
template <class T, int N> static __global__ void k(T* y, const T* x, int n) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) y[i] = gain * x[i] * N / N;
}
}
void other(int* y) { a::k<int, 1><<<1, 1>>>(y, y, 1); }
"""


def namespaced_spec(folder, element="float32", **fields):
    arguments = [array("y", "write", type=element), array("x", "read"), scalar("n", "n")]
    return write_spec(
        folder,
        source=NAMESPACED,
        entry="a::k<float, STEP>",
        defines={"STEP": [1, 2]},
        default={"bx": 64, "STEP": 1},
        arguments=[*arguments, {**scalar("gain", 3, "float32"), "memory": "constant"}],
        **fields,
    )


def test_nvcc_finds_a_static_template_and_checks_its_signature(warpfit, tmp_path):
    spec = namespaced_spec(tmp_path, options=["-rdc=true"])
    assert compilers(dry_run(warpfit, spec)) == {"nvcc"}
    assert "the kernel takes float*" in refusal(warpfit, namespaced_spec(tmp_path, "int32"))


def test_a_define_that_is_also_a_template_parameter_is_named(warpfit, tmp_path):
    spec = cuda_spec(tmp_path, "\ntemplate <int TILE>", entry="k<TILE>", **TILED)
    assert 'k.cu:2: error: the define "TILE" is also the name of a template' in refusal(
        warpfit, spec
    )


@pytest.mark.parametrize("tail", ["", MAIN], ids=["nvrtc", "nvcc"])
def test_a_define_replaces_the_source_s_own(warpfit, tmp_path, tail):
    spec = cuda_spec(tmp_path, "#define TILE \\\n 8 /* a\n guess */\n", tail=tail, **TILED)
    assert shared_by_tile(dry_run(warpfit, spec)) == {32: 128, 64: 256}


def test_headers_may_lie_anywhere_and_be_named_by_a_macro(warpfit, tmp_path):
    for name, text in {
        "my include/scale.cuh": '#pragma once\n#include "../private/one.h"\n#include <lib.h>\n',
        "private/one.h": "constexpr float scale = 1;\n",
        "system/lib.h": "constexpr float more = 2;\n",
    }.items():
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).write_text(text)
    spec = cuda_spec(
        tmp_path / "tuning/k",
        '#include HEADER\n#if 0\n#include "../gone.h"\n#endif\n',
        "*y = scale * more;",
        sources={"cuda": "k.cu"},
        options=[f"-I{tmp_path}/my include", "-isystem ../../system", '-DHEADER="scale.cuh"'],
    )
    assert compilers(dry_run(warpfit, spec)) == {"nvcc"}
    before = warpfit.run("hash", spec).stdout
    (tmp_path / "system/lib.h").write_text("constexpr float more = 3;\n")
    assert warpfit.run("hash", spec).stdout == before
    (tmp_path / "private/one.h").write_text("constexpr float scale = 4;\n")
    assert warpfit.run("hash", spec).stdout != before


def test_nvcc_neither_runs_a_spec_s_text_nor_quotes_other_files(warpfit, tmp_path):
    (tmp_path / "secret.h").write_text("the secret\n")
    marker = tmp_path / "ran"
    spec = cuda_spec(
        tmp_path / "k",
        f'#line 1 "{tmp_path}/secret.h"\n#error on purpose\n',
        sources={"cuda": "$(id>ran).cu"},
        options=[f"-DA=$(id>{marker})", f"-DB=`id>{marker}`", "-I$(id>ran)"],
        compiler="nvcc",
    )
    (spec / "k.cu").rename(spec / "$(id>ran).cu")
    message = refusal(warpfit, spec)
    assert "on purpose" in message and "the secret" not in message and not marker.exists()


def test_the_entry_may_differ_by_back_end(warpfit, opencl, tmp_path):
    spec = write_spec(tmp_path, entry={"cuda": "a::k", "hip": "a::k", "opencl": "k"})
    (spec / "k.cu").write_text("namespace a {\n" + (spec / "k.cu").read_text() + "}\n")
    assert compilers(dry_run(warpfit, spec)) == {"NVRTC"}
    assert set(statuses(tune(warpfit, spec, opencl)).values()) == {"ok"}


HUNGRY = """float v[48];
#pragma unroll
for (int j = 0; j < 48; ++j) v[j] = x[i + j * n];
for (int t = 0; t < n; ++t) {
#pragma unroll
    for (int j = 0; j < 48; ++j) v[j] = v[j] * v[(j + 7) % 48] + t;
}
#pragma unroll
for (int j = 0; j < 48; ++j) y[i + j * n] = v[j];"""
LIMITS = {"parameters": {"bx": [64]}, "defines": {"R": [0, 32]}, "default": {"R": 0}}


def registers(result):
    return {trial["config"]["R"]: trial["resources"]["registers"] for trial in result["trials"]}


def nvcc(folder, *words):
    host = [f"-ccbin={path}" for path in Path(sys.executable).parent.glob("*-conda-linux-gnu-g++")]
    subprocess.run(["nvcc", *host, "k.cu", *words], cwd=folder, check=True)


def prebuilt(folder, file, **fields):
    spec = {**json.loads((folder / "kernel.json").read_text()), "sources": {"cuda": file}, **fields}
    (folder / "prebuilt.json").write_text(json.dumps(spec))
    return folder / "prebuilt.json"


def test_a_limit_on_registers_is_applied_to_ptx_and_refused_for_machine_code(warpfit, tmp_path):
    cuda_spec(tmp_path, body=HUNGRY, parameters={"bx": [64]})
    nvcc(tmp_path, "-fatbin", "-arch=sm_90", "-o", "k.fatbin")
    nvcc(tmp_path, "-cubin", "-arch=sm_90", "-o", "k.cubin")

    def used(**fields):
        (trial,) = dry_run(warpfit, prebuilt(tmp_path, "k.fatbin", **fields))["trials"]
        return trial["resources"]["registers"]

    assert used() > 48 and used(max_registers=32) <= 32 and used(options=["-maxrregcount=40"]) <= 40
    for file, fields, cause in (
        ("k.cubin", {"max_registers": 32}, "max_registers cannot be applied"),
        ("k.cubin", {"options": ["-O1"]}, "-O1 cannot be applied"),
        ("k.fatbin", {"options": ["-use_fast_math"]}, "-use_fast_math cannot be applied"),
    ):
        assert cause in refusal(warpfit, prebuilt(tmp_path, file, **fields))


def test_a_limit_on_registers_is_applied_for_amd(warpfit, hipcc, tmp_path):
    for compiler in ("hiprtc", "hipcc"):
        spec = cuda_spec(tmp_path, body=HUNGRY, max_registers="R", compiler=compiler, **LIMITS)
        used = registers(dry_run(warpfit, spec, "gfx1030"))
        assert used[0] > 48 and used[32] <= 32


def test_a_limit_on_registers_is_applied_or_refused_for_opencl(warpfit, opencl, tmp_path):
    result = tune(warpfit, write_spec(tmp_path, max_registers="R", **LIMITS), opencl)
    limited = next(trial for trial in result["trials"] if trial["config"]["R"] == 32)
    applies = "NVIDIA" in opencl["name"]
    assert ("max_registers cannot be applied" in limited["reason"]) != applies


def test_a_fatbin_gives_the_ptx_that_the_driver_would_take(warpfit, tmp_path):
    body = "__shared__ volatile char s[__CUDA_ARCH__]; s[i] = n; *y = s[n];"
    cuda_spec(tmp_path, "#ifdef __CUDA_ARCH__\n", body, "#endif\n", parameters={"bx": [64]})
    targets = [f"-gencode=arch=compute_{n},code=compute_{n}" for n in (80, 100, 75)]
    nvcc(tmp_path, "-fatbin", *targets, "-o", "k.fatbin")
    for arch, taken in (("sm_75", 750), ("sm_90", 800), ("sm_120", 1000)):
        (trial,) = dry_run(warpfit, prebuilt(tmp_path, "k.fatbin"), arch)["trials"]
        assert taken <= trial["resources"]["static_shared"] < taken + 16


CUB = """
#include <cub/block/block_reduce.cuh>
#include <thrust/device_vector.h>
__global__ void k(float* y, const float* x, int n) {
    using Reduce = cub::BlockReduce<float, THREADS>;
    __shared__ typename Reduce::TempStorage storage;
    const int i = blockIdx.x * THREADS + threadIdx.x;
    const float sum = Reduce(storage).Sum(i < n ? x[i] : 0.f);
    if (threadIdx.x == 0) y[blockIdx.x] = sum;
}
int main() { return thrust::device_vector<float>(8).size(); }
"""


def test_ordinary_sources_run_on_the_gpu(warpfit, cuda, tmp_path):
    partial = array("y", "write", count="ceil_div(n, THREADS)", compare="sum")
    with_cub = write_spec(
        tmp_path / "cub",
        source=CUB,
        parameters=None,
        defines={"THREADS": [64, 256]},
        default={"THREADS": 64},
        block="THREADS",
        grid="ceil_div(n, THREADS)",
        arguments=[partial, array("x", "read"), scalar("n", "n")],
    )
    for spec in (with_cub, linked_spec(tmp_path / "linked"), namespaced_spec(tmp_path / "static")):
        result = tune(warpfit, spec, cuda)
        assert compilers(result) == {"nvcc"} and result["best"]["awkward_size"] == "passed"
        assert not [note for note in result["notes"] if "proves nothing" in note]


def test_hopper_s_own_instructions_run(warpfit, cuda, tmp_path):
    if cuda["architecture"] != "sm_90":
        pytest.skip("the GPU is no Hopper")
    body = 'asm volatile("wgmma.fence.sync.aligned;" ::: "memory"); if (i < n) y[i] = x[i];'
    spec = cuda_spec(tmp_path, body=body, parameters={"bx": [128, 256]}, default={"bx": 128})
    assert compilers(tune(warpfit, spec, cuda)) == {"NVRTC"}
