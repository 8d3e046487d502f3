"""What can be shown of HIP without an AMD GPU."""

import re
import shutil
import subprocess

import pytest
from support.program import ROOT, Warpfit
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
