"""Which CUDA toolkit is taken for a driver and a GPU: the real compilers, on a stand-in driver."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from support.program import BUILD, ROOT
from support.specs import by, write_spec
from support.stores import sql

DRIVERS = {535: 12020, 570: 12080, 580: 13000}
ONE_CONFIG = {"parameters": {"bx": [64]}}


@pytest.fixture
def machine(warpfit, tmp_path):
    """Gives warpfit a driver and a GPU."""
    stand_in = BUILD / "lib/libstand_in_cuda.so"
    if not stand_in.exists():
        pytest.skip("the stand-in driver needs CUDA's headers")

    def set_up(driver, sm, file=None):
        folder = tmp_path / "driver"
        folder.mkdir()
        copy = shutil.copy(stand_in, folder / (file or f"libcuda.so.{driver}.1.2"))
        (folder / "libcuda.so.1").symlink_to(copy)
        warpfit.env["LD_LIBRARY_PATH"] = str(folder)
        warpfit.env |= {"STAND_IN_DRIVER": str(DRIVERS[driver]), "STAND_IN_SM": str(sm)}

    return set_up


@pytest.fixture
def cuda_12(warpfit):
    """Puts CUDA 12 where the scripts install it."""
    prefix = os.environ.get("WARPFIT_CUDA12")
    if not prefix:
        pytest.skip("set WARPFIT_CUDA12 to where environment-cuda12.yml is installed")
    (warpfit.home / "cache/warpfit").mkdir(parents=True)
    (warpfit.home / "cache/warpfit/env-cuda12").symlink_to(prefix)


@pytest.fixture
def only_cuda_13():
    if (BUILD / "environments/cuda12").exists() or list(Path("/usr/local").glob("cuda-12*")):
        pytest.skip("this machine has CUDA 12")


def doctor(warpfit):
    return {each["part"]: each for each in warpfit.json("doctor", "--no-self-test")["findings"]}


def sweep(warpfit, spec, *options, status=0):
    return warpfit.run("tune", spec, "--json", "--timer", "events", *options, status=status)


@pytest.mark.parametrize(
    ("driver", "sm", "major"), [(535, 80, 12), (570, 90, 12), (580, 90, 13), (580, 70, 12)]
)
def test_each_part_of_the_toolkit_fits_the_driver_and_the_gpu(
    warpfit, machine, cuda_12, tmp_path, driver, sm, major
):
    machine(driver, sm)
    found = {part: each["found"] for part, each in doctor(warpfit).items()}
    assert found["CUDA driver"].startswith(f"{driver}.1.2 (CUDA ")
    assert found["NVRTC"].startswith(f"NVRTC {major}.")
    assert found["CUPTI"].endswith(f".so.{major}") and found["nvJitLink"].endswith(f".so.{major}")
    assert f"NVRTC {major}." in sweep(warpfit, write_spec(tmp_path, **ONE_CONFIG)).stdout


def test_nvcc_and_ptxas_are_chosen_likewise(warpfit, machine, cuda_12, tmp_path):
    machine(535, 80)
    assert "nvcc 12." in sweep(warpfit, write_spec(tmp_path, compiler="nvcc", **ONE_CONFIG)).stdout
    (tmp_path / "k.ptx").write_text(
        ".version 7.0\n.target sm_70\n.address_size 64\n"
        ".visible .entry k(.param .u64 y, .param .u64 x, .param .u32 n) { ret; }\n"
    )
    sweep(warpfit, write_spec(tmp_path, sources={"cuda": "k.ptx"}, **ONE_CONFIG))


@pytest.mark.parametrize(
    ("driver", "sm", "cause"), [(535, 80, "the driver is for CUDA 12.2"), (580, 70, "(sm_70)")]
)
def test_doctor_explains_a_mismatch(warpfit, machine, only_cuda_13, driver, sm, cause):
    machine(driver, sm)
    findings = doctor(warpfit)
    for part in ("NVRTC", "CUPTI", "nvJitLink"):
        found = findings[part]["found"]
        assert not findings[part]["ok"]
        assert "is of CUDA 13" in found and cause in found and "toolkit of CUDA 12" in found


def test_code_that_the_driver_cannot_load_is_explained(warpfit, machine, only_cuda_13, tmp_path):
    machine(535, 80)
    spec = write_spec(tmp_path, **ONE_CONFIG)
    message = sweep(warpfit, spec, status=1).stderr
    assert "built with CUDA 13." in message and "driver is for CUDA 12.2" in message
    warpfit.run("tune", spec, "--dry-run", "--arch", "sm_80")
    assert "CUDA 12" in warpfit.run("tune", spec, "--dry-run", "--arch", "sm_70", status=2).stderr


def test_a_condition_names_the_driver_that_it_needs(warpfit, machine, cuda_12, tmp_path):
    machine(535, 90)
    step = {"entry": "k", "block": 64, "grid": 16, "arguments": ["y", "x", "n"]}
    decide = {"entry": "decide", "block": 1, "grid": 1, "arguments": ["@condition"]}
    graph = {"steps": [decide], "if": "@condition", "then": [step], "else": [step]}
    spec = write_spec(
        tmp_path,
        source="__global__ void k(float*, const float*, int) {}\n"
        "__global__ void decide(unsigned long long) {}",
        sources={"cuda": "k.cu"},
        alternatives={"plain": {"steps": [step]}, "graph": graph},
        default={"alternative": "plain"},
        **dict.fromkeys(("entry", "parameters", "block", "grid")),
    )
    trials = by(warpfit.json("tune", spec)["results"][0], "alternative")
    assert (trials["plain"]["status"], trials["graph"]["status"]) == ("ok", "unlaunchable")
    assert "needs driver 570 (CUDA 12.8)" in trials["graph"]["reason"]


def test_counters_take_over_the_one_context_and_cannot_cost_the_winner(warpfit, machine, tmp_path):
    machine(580, 90)
    warpfit.env["STAND_IN_LOCK"] = str(tmp_path / "context")
    done = sweep(warpfit, write_spec(tmp_path, **ONE_CONFIG), "--counters").stdout
    # The real CUPTI, which the second context lets it reach, has no use for this driver.
    assert "Hardware counters were not read: cupti" in done
    assert len(sql(warpfit, "SELECT 1 FROM verdicts")) == 1


def test_the_drivers_file_has_no_version_under_wsl(warpfit, machine):
    machine(570, 89, file="libcuda.so.1.1")
    assert doctor(warpfit)["CUDA driver"]["found"] == "CUDA 12.8"


def test_nvrtc_finds_its_headers_where_debian_keeps_them(warpfit, tmp_path):
    nvrtc = (BUILD / "environments/build/lib/libnvrtc.so.13").resolve()
    if not nvrtc.exists():
        pytest.skip("this needs the CUDA 13 of environment.yml")
    libraries, headers = tmp_path / "usr/lib/x86_64-linux-gnu", tmp_path / "usr/include"
    shutil.copytree(nvrtc.parents[1] / "include", headers, copy_function=os.symlink)
    (headers / "stdint.h").write_text("#error this is the C library's\n")
    libraries.mkdir(parents=True)
    shutil.copy(nvrtc, libraries / "libnvrtc.so.13")
    for builtins in nvrtc.parent.glob("libnvrtc-builtins.so.*"):
        (libraries / builtins.name).symlink_to(builtins)
    (tmp_path / "lib").symlink_to(libraries)
    warpfit.env["CUDA_HOME"] = str(tmp_path)
    source = """#include <stdint.h>
        #include <cuda_fp16.h>
        __global__ void k(float* y, const float* x, int32_t n) { y[n] = __float2half(x[0]); }"""
    spec = write_spec(tmp_path / "k", source=source, compiler="nvrtc", **ONE_CONFIG)
    warpfit.run("tune", spec, "--dry-run", "--arch", "sm_80")
    (libraries / "libnvrtc.so.13").unlink()


def with_nvidia_smi(folder, reply, *command):
    (folder / "nvidia-smi").write_text(f"#!/bin/sh\nprintf '{reply}'\n")
    (folder / "nvidia-smi").chmod(0o755)
    env = os.environ | {"PATH": f"{folder}:{os.environ['PATH']}", "WARPFIT_CUDA": ""}
    return subprocess.run(command, env=env, capture_output=True, text=True)


@pytest.mark.parametrize(
    ("listed", "needed"),
    [
        ("535.183.01, 8.0\n", True),
        ("570.86.10, 9.0\n", True),
        ("580.65.06, 10.0\n", False),
        ("580.65.06, 9.0\n580.65.06, 7.0\n", True),
        ("No devices were found\n", False),
    ],
)
def test_the_scripts_install_cuda_12_where_it_is_needed(tmp_path, listed, needed):
    if "WARPFIT_PREFIX" not in os.environ:
        pytest.skip("this build is not the scripts'")
    ask = ("bash", "-c", 'source "$0" && needs_cuda_12', ROOT / "scripts/environment.sh")
    assert with_nvidia_smi(tmp_path, listed, *ask).returncode == (0 if needed else 1)


def test_examples_get_machine_code_for_each_gpu_that_the_toolkit_knows(tmp_path):
    script = tmp_path / "ask.cmake"
    script.write_text(
        f'include("{ROOT}/cmake/cuda_architectures.cmake")\n'
        'warpfit_cuda_architectures(chosen 13)\nmessage("${chosen}")\n'
    )
    told = with_nvidia_smi(tmp_path, "8.6\n8.6\n7.0\n12.0\n", "cmake", "-P", script).stderr
    assert told == "75-virtual;90-real;86-real;120-real\n"
