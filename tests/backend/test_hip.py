"""What can be shown of HIP without an AMD GPU."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from support.program import ROOT, SANITIZED, Warpfit
from support.specs import statuses, tune, write_spec

KERNELS = sorted(path.parent for path in ROOT.glob("kernels/*/kernel.json"))


@pytest.fixture(scope="module")
def findings(tmp_path_factory):
    program = Warpfit(tmp_path_factory.mktemp("home"))
    return {each["part"]: each for each in program.json("doctor", "--no-self-test")["findings"]}


@pytest.fixture
def hiprtc(findings):
    if not findings["hiprtc"]["ok"]:
        pytest.skip(findings["hiprtc"]["found"])


@pytest.fixture(params=["the machine's", "6.3"])
def each_hiprtc(request, warpfit):
    if request.param != "6.3":
        request.getfixturevalue("hiprtc")
    elif prefix := os.environ.get("WARPFIT_ROCM6"):
        (warpfit.home / "cache/warpfit").mkdir(parents=True)
        (warpfit.home / "cache/warpfit/env-rocm").symlink_to(prefix)
        if not Path("/opt/rocm").exists():
            assert "libhiprtc.so.6.3" in warpfit.run("doctor", "--no-self-test").stdout
    else:
        pytest.skip("set WARPFIT_ROCM6 to where .ci/rocm.yml is installed")


@pytest.fixture
def with_hip_headers():
    """Runs the system's compiler with ROCm's headers."""
    roots = [Path(root) for root in (os.environ.get("ROCM_PATH", "/opt/rocm"), "/usr")]
    found = [root / "include" for root in roots if (root / "include/hip/hiprtc.h").exists()]
    if not found:
        pytest.skip("this needs ROCm's headers, such as Debian's libamdhip64-dev")
    start = ["/usr/bin/gcc", "-D__HIP_PLATFORM_AMD__", f"-I{found[0]}", f"-L{found[0]}/../lib"]
    return lambda *words: subprocess.run([*start, *words], check=True)


@pytest.fixture
def runtime(with_hip_headers, tmp_path):
    """Makes a stand-in for HIP's runtime, in the `lib` of a folder of its own."""

    def make(model, name):
        file = tmp_path / model / "lib" / name
        file.parent.mkdir(parents=True)
        source = ROOT / "tests/backend/stand_ins/hip_runtime.c"
        link = ("-shared", "-fPIC", f"-Wl,-soname,{name},--no-as-needed", "-lamdhip64")
        with_hip_headers(f'-DMODEL="{model}"', source, *link, "-o", file)
        return file

    return make


def cached_code_objects(warpfit):
    for file in (warpfit.home / "cache/warpfit/variants").iterdir():
        content = file.read_bytes()
        if b"\x7fELF" in content:
            yield content[content.index(b"\x7fELF") :]


@pytest.mark.parametrize("arch", ["gfx90a", "gfx1030"])
@pytest.mark.parametrize("kernel", KERNELS, ids=lambda path: path.name)
def test_a_kernel_compiles_to_the_resources_that_llvm_reads(
    warpfit, hiprtc, tmp_path, kernel, arch
):
    readelf = shutil.which("llvm-readelf-15") or shutil.which("llvm-readelf")
    sweep = warpfit.json("tune", kernel, "--dry-run", "--arch", arch, "--budget", 1)
    (trial,) = sweep["results"][0]["trials"]
    assert trial["status"] == "ok" and trial["occupancy"] > 0
    if not readelf:
        pytest.skip("llvm-readelf is not installed")
    (code,) = cached_code_objects(warpfit)
    (tmp_path / "k.hsaco").write_bytes(code)
    notes = subprocess.check_output([readelf, "--notes", tmp_path / "k.hsaco"], text=True)
    told = {name: int(value) for name, value in re.findall(r"\.(\w+):\s+(\d+)\n", notes)}
    ours = trial["resources"]
    assert ours["registers"] + ours["agprs"] == told["vgpr_count"]
    assert (ours["sgprs"], ours["wave_size"]) == (told["sgpr_count"], told["wavefront_size"])
    assert ours["static_shared"] == told["group_segment_fixed_size"]
    assert ours["local_bytes"] == told["private_segment_fixed_size"]


def test_a_code_object_is_taken_only_for_its_own_target(warpfit, hiprtc, tmp_path):
    dry_run = ("tune", tmp_path, "--dry-run", "--arch")
    write_spec(tmp_path, parameters={"bx": [64, 2048]})
    compiled = warpfit.json(*dry_run, "gfx90a")["results"][0]
    assert statuses(compiled) == {64: "ok", 2048: "unlaunchable"}
    (tmp_path / "k.hsaco").write_bytes(next(cached_code_objects(warpfit)))
    write_spec(tmp_path, sources={"hip": "k.hsaco"})
    taken = warpfit.json(*dry_run, "gfx90a")["results"][0]
    assert taken["trials"][0]["resources"] == compiled["trials"][0]["resources"]
    assert "built for gfx90a" in warpfit.run(*dry_run, "gfx1030", status=2).stderr


def test_hiprtc_takes_the_usual_c_headers(warpfit, each_hiprtc, tmp_path):
    source = """#include <cstdint>
        #include <stdint.h>
        #include <cstddef>
        #include <cmath>
        #include <cstdio>
        #include <climits>
        #include <cfloat>
        #include <hip/hip_runtime.h>
        __global__ void k(float* y, const float* x, std::int32_t n) {
            const std::ptrdiff_t i = std::uint8_t(n) + std::size_t(uint64_t(threadIdx.x));
            static_assert(UINT64_C(1) << 63 == INT64_MAX + 1ULL && INT_MIN == -INT32_MAX - 1, "");
            static_assert(sizeof(std::sqrt(x[i])) == 4 && 1 + FLT_EPSILON > 1, "");
            y[i] = sqrtf(x[i]) + std::fmin(std::sqrt(x[0]), FLT_MAX);
        }"""
    spec = write_spec(tmp_path, source=source, compiler="hiprtc")
    result = warpfit.json("tune", spec, "--dry-run", "--arch", "gfx90a")["results"][0]
    assert set(statuses(result).values()) == {"ok"}


def test_hiprtc_compiles_a_pipeline(warpfit, each_hiprtc, runtime, tmp_path):
    warpfit.env["ROCM_PATH"] = str(runtime("any", "libamdhip64.so.7").parents[1])
    steps = [
        {"entry": entry, "block": "bx", "grid": 16, "arguments": ["y", "x", "n"]}
        for entry in ("first", "scale<TILE>", "scale<2>")
    ]
    spec = write_spec(
        tmp_path,
        source="__global__ void first(float* y, const float* x, int n) { y[n] = x[0]; }\n"
        "template <int By> __global__ void scale(float* y, const float*, int) { y[0] *= By; }",
        sources={"hip": "k.cu"},
        compiler="hiprtc",
        defines={"TILE": [2]},
        alternatives={"all": {"steps": steps}},
        default={"alternative": "all", "bx": 64, "TILE": 2},
        **dict.fromkeys(("entry", "block", "grid")),
    )
    warpfit.run("register", spec)
    (code,) = cached_code_objects(warpfit)
    assert b"_Z5firstPfPKfi" in code and b"_Z5scaleILi2EEvPfPKfi" in code


def test_our_declarations_are_rocms(with_hip_headers):
    checks = ROOT / "tests/backend/hip_declarations.cxx"
    with_hip_headers("-std=c++20", "-fsyntax-only", f"-I{ROOT}/lib", checks)


def test_a_runtime_that_is_loaded_already_comes_first(warpfit, runtime):
    if SANITIZED:
        pytest.skip("a sanitizer's library must be the first to be loaded")

    def listed():
        return [each for each in warpfit.json("devices")["devices"] if each["backend"] == "hip"]

    warpfit.env["ROCM_PATH"] = str(runtime("named", "libamdhip64.so.7").parents[1])
    assert [device["key"] for device in listed()] == ["hip/gfx90a/named/104"]
    warpfit.env["LD_PRELOAD"] = str(runtime("loaded", "libamdhip64.so.6"))
    assert [device["key"] for device in listed()] == ["hip/gfx90a/loaded/104"]


def test_an_architecture_that_hiprtc_lacks_is_a_clear_error(warpfit, hiprtc, findings, tmp_path):
    if not re.search(r"\.so\.5\.", findings["hiprtc"]["found"]):
        pytest.skip("this hiprtc may know every architecture that warpfit does")
    message = warpfit.run(
        "tune", write_spec(tmp_path), "--dry-run", "--arch", "gfx1200", status=2
    ).stderr
    assert "hiprtc" in message and "gfx1200" in message


def test_a_runtime_without_a_device_says_so(warpfit, findings, tmp_path):
    if findings["HIP runtime"]["ok"]:
        pytest.skip("this machine has a HIP device")
    message = warpfit.run("tune", write_spec(tmp_path), "--device", "hip:0", status=2).stderr
    assert findings["HIP runtime"]["found"] in message and findings["HIP runtime"]["remedy"]


def test_a_hip_source_tunes_and_a_report_compares_the_back_ends(
    warpfit, hip, cuda, opencl, tmp_path
):
    spec = write_spec(tmp_path, sources={"cuda": "k.cu", "hip": "k.hip", "opencl": "k.cl"})
    (spec / "k.hip").write_text(
        "#include <hip/hip_runtime.h>\n__global__ void k(float* y, const float* x, int n) {\n"
        "  const int i = hipBlockIdx_x * hipBlockDim_x + hipThreadIdx_x;\n"
        "  if (i < n) y[i] = 2 * x[i]; }"
    )
    for device in (hip, cuda, opencl):
        assert set(statuses(tune(warpfit, spec, device)).values()) == {"ok"}
    assert len(warpfit.json("report", "k")["analysis"]["comparisons"]) == 2


def test_doctor_tests_each_device(warpfit):
    findings = {each["part"]: each for each in warpfit.json("doctor")["findings"]}
    for device in warpfit.json("devices")["devices"]:
        assert findings[device["id"]]["found"].endswith("passed the self-test")
    assert all(each["remedy"] for each in findings.values() if not each["ok"])
