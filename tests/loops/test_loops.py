"""<warpfit/parallel.hpp> on each of its targets."""

import shutil
import subprocess
from pathlib import Path

import pytest
from support.program import BUILD, ROOT, SANITIZED


def run(warpfit, name, *arguments, **env):
    program = BUILD / "bin" / name
    done = subprocess.run(
        [program, *arguments], env=warpfit.env | env, capture_output=True, text=True, timeout=300
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_the_loops_are_right_on_the_cpu(warpfit):
    lines = run(warpfit, "loop_checks_cpu").splitlines()
    assert lines and all(line.startswith("ok ") for line in lines)


@pytest.mark.gpu
def test_the_loops_are_right_in_every_shape_tried_on_the_gpu(warpfit, cuda):
    lines = run(warpfit, "loop_checks_gpu").splitlines()
    assert lines and all(line.startswith("ok ") for line in lines)


@pytest.mark.skipif(SANITIZED, reason="it runs nothing of this build")
def test_the_gpu_checks_compile_for_hip(tmp_path):
    clang = shutil.which("clang++")
    if not clang or not Path("/usr/include/hip/hip_runtime.h").exists():
        pytest.skip("needs clang++ and HIP's headers (Debian's clang and libamdhip64-dev)")
    # Without hipcc, clang has to be told where its own wrapper of HIP's device functions is.
    command = [clang, "-x", "hip", "--offload-arch=gfx90a", "-nogpulib", "-nogpuinc"]
    command += ["-include", "__clang_hip_runtime_wrapper.h", "-std=c++17", "-O1", "-S"]
    command += ["-Wall", "-Wextra", "-Werror", "-Iclient/include", "-Ibenchmarks/loops"]
    for side, expected in (("device", ".amdhsa_kernel"), ("host", "hipLaunchKernel")):
        assembly = tmp_path / f"{side}.s"
        arguments = [
            f"--cuda-{side}-only",
            "-o",
            assembly,
            "tests/loops/applications/gpu_checks.cu",
        ]
        subprocess.run(command + arguments, cwd=ROOT, check=True)
        assert expected in assembly.read_text()
