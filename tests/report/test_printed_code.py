"""Compiles and runs the call to the client that `tune` prints."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support.program import BUILD, ROOT, SANITIZED

# Each declares the names that the printed code uses, and reads `out` back into `got`.
OPENCL = (
    """#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>""",
    """cl_platform_id platform;
    cl_device_id device;
    clGetPlatformIDs(1, &platform, nullptr);
    clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr);
    cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, nullptr);
    cl_mem out = clCreateBuffer(context, 0, sizeof got, nullptr, nullptr);
    cl_mem weights =
        clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof given, given, nullptr);""",
    "clEnqueueReadBuffer(queue, out, CL_TRUE, 0, sizeof got, got, 0, nullptr, nullptr);",
)
CUDA = (
    "",
    """int *out, *weights;
    cudaStream_t stream = nullptr;
    cudaMalloc(&out, sizeof got);
    cudaMalloc(&weights, sizeof given);
    cudaMemcpy(weights, given, sizeof given, cudaMemcpyHostToDevice);""",
    "cudaMemcpy(got, out, sizeof got, cudaMemcpyDeviceToHost);",
)
PROGRAM = """{0}
#include <cstdio>
#include <warpfit/client.hpp>
int main() {{
    const int n = 4096, tile = 0;
    int got[n], given[] = {{3, 5, 7, 11}};
    {1}
    {snippet}
    {2}
    std::printf("%d", got[n - 1]);
}}
"""


@pytest.mark.skipif(SANITIZED, reason="a sanitized library needs a sanitized program")
def test_the_printed_launch_runs_with_local_and_constant_arguments(warpfit, device, tmp_path):
    prefix = Path(sys.executable).parents[1]
    compiler = next(prefix.glob("bin/*-conda-linux-gnu-g++"), None) or shutil.which("g++")
    if device["backend"] == "cuda":
        parts, source, command = CUDA, "main.cu", ["nvcc", "-ccbin", compiler]
    elif (prefix / "include/CL/cl.h").exists():
        parts, source = OPENCL, "main.cpp"
        command = [compiler, f"-I{prefix}/include", f"-L{prefix}/lib", "-lOpenCL"]
    else:
        pytest.skip("OpenCL's headers are not installed")
    kernel = ROOT / "tests/client/kernels/weigh"
    printed = warpfit.run("tune", kernel, "--device", device["id"], "--budget", 1).stdout
    snippet = re.search(r"(?s)warpfit::Client client;.*?launch\(.*?\);", printed)[0]
    (tmp_path / source).write_text(PROGRAM.format(*parts, snippet=snippet))

    client = [f"-I{ROOT}/client/include", f"-L{BUILD}/lib", "-lwarpfit_client"]
    libraries = f"{BUILD}/lib:{prefix}/lib:{warpfit.env.get('LD_LIBRARY_PATH', '')}"
    env = {**warpfit.env, "LD_LIBRARY_PATH": libraries}
    subprocess.run([command[0], source, *command[1:], *client], cwd=tmp_path, env=env, check=True)
    assert subprocess.check_output([tmp_path / "a.out"], env=env, text=True) == str(4095 * 11)
