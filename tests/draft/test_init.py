"""`init` drafts specs that tune as they are."""

import json
import shutil

import pytest

DRY_RUN = ("--dry-run", "--arch", "sm_80", "--budget", 3)
PLAIN = {
    "cuda": """#define AT(x, y) ((y) * w + (x))
__global__ void axpy(int n, float a, const float* x, float* y) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) y[i] += a * x[i];
}
__global__ void smooth(float* out, const float* in, int w, int h) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < 1 || y < 1 || x >= w - 1 || y >= h - 1) return;
    out[AT(x, y)] = in[AT(x - 1, y)] + in[AT(x + 1, y)] + in[AT(x, y - 1)] + in[AT(x, y + 1)];
}
__global__ void rows(const int* begin, const int* column, const float* x, float* y, int n) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    float sum = 0;
    for (int j = begin[i]; j < begin[i + 1]; ++j) sum += x[column[j]];
    y[i] = sum;
}
"""
}
PLAIN["opencl"] = (
    PLAIN["cuda"]
    .replace("__global__", "__kernel")
    .replace("float*", "__global float*")
    .replace("int*", "__global int*")
    .replace("blockIdx.x * blockDim.x + threadIdx.x", "get_global_id(0)")
    .replace("blockIdx.y * blockDim.y + threadIdx.y", "get_global_id(1)")
)


def init(warpfit, source, kernel, *options):
    """The answer, and the draft in the folder `draft` beside the source."""
    answer = warpfit.json(
        "init", source, "--kernel", kernel, "-o", source.parent / "draft", *options
    )
    return answer, json.loads((source.parent / "draft/kernel.json").read_text())


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def all_ok(sweep):
    return {trial["status"] for trial in sweep["results"][0]["trials"]} <= {"ok", "pruned"}


@pytest.mark.parametrize(
    ("kernel", "size"), [("axpy", "n=5000"), ("smooth", "w=100,h=70"), ("rows", "n=3000")]
)
def test_a_plain_kernel_tunes_as_drafted(warpfit, device, tmp_path, kernel, size):
    name = "k.cu" if device["backend"] == "cuda" else "k.cl"
    source = write(tmp_path / "my code" / name, PLAIN[device["backend"]])
    answer, draft = init(warpfit, source, kernel)
    assert answer["notes"] == []
    guessed = {guess["field"] for guess in answer["guesses"]}
    assert guessed >= {each["name"] for each in draft["arguments"] if "count" in each}
    assert guessed >= {f"sizes.{axis}" for axis in draft["sizes"]} | {"default", "grid"}

    options = ("--device", device["id"], "--size", size, "--budget", 2, "--seed", 1)
    sweep = warpfit.json("tune", answer["spec"], *options)
    assert all_ok(sweep) and sweep["results"][0]["best"]
    # Only a winner that also passed at an awkward size is served at other sizes.
    assert warpfit.json("query", kernel, "--size", size + "1")["match"] != "default"


@pytest.mark.parametrize("name", ["k.cu", "k.hip"])
def test_a_template_in_a_namespace_takes_its_types_from_the_compiler(warpfit, tmp_path, name):
    source = write(
        tmp_path / name,
        """namespace ops {
        template <class T> struct Wide { using type = double; };
        template <class T, int N> __global__ void add(typename Wide<T>::type* out, T* in, int n) {
            const int i = blockIdx.x * blockDim.x + threadIdx.x;
            if (i < n) for (int k = 0; k < N; ++k) out[i] += in[i * N + k];
        } }""",
    )
    refused = warpfit.run("init", source, "--kernel", "add", status=2, cwd=tmp_path)
    assert "--kernel 'add<T, N>'" in refused.stderr
    answer, draft = init(warpfit, source, "add<short, 4>")
    assert draft["entry"] == "ops::add<short, 4>"
    arrays = [(each["type"], each["count"]) for each in draft["arguments"][:2]]
    assert arrays == [("float64", "n"), ("int16", "4 * n")]
    arch = "sm_80" if name == "k.cu" else "gfx90a"
    assert all_ok(warpfit.json("tune", answer["spec"], "--dry-run", "--arch", arch, "--budget", 2))


def test_a_project_gives_its_options_and_its_block_macro_is_tuned(warpfit, tmp_path):
    if not shutil.which("nvcc"):
        pytest.skip("nvcc is not installed")
    write(tmp_path / "include/grid.h", "struct Grid { REAL* cells; float2 step; int n, pad[3]; };")
    source = write(
        tmp_path / "src/main.cu",
        """#include <vector>
        #include "grid.h"
        #define BLOCK 128
        __global__ void flip(Grid grid) {
            __shared__ REAL tile[BLOCK];
            const int i = blockIdx.x * BLOCK + threadIdx.x;
            tile[threadIdx.x] = i < grid.n ? grid.cells[i] : 0;
            if (i < grid.n) grid.cells[i] = grid.step.y - tile[threadIdx.x];
        }
        int main() { std::vector<Grid> grids(1); flip<<<8, BLOCK>>>(grids[0]); }""",
    )
    command = "nvcc -DREAL=double -I../include -std=c++14 -G -c ../src/main.cu"
    entry = {"directory": str(tmp_path / "build"), "file": str(source), "command": command}
    write(tmp_path / "build/compile_commands.json", json.dumps([entry]))

    answer, draft = init(warpfit, source, "flip", "-p", tmp_path / "build")
    assert answer["notes"] == ["The project's option -G was left out."]
    assert draft["sources"] == {"cuda": "../main.cu"}
    assert draft["options"] == ["-DREAL=double", "-I../../include", "-std=c++14"]
    assert draft["default"] == {"BLOCK": 128} and "BLOCK" in draft["defines"]
    cells = draft["arguments"][0]["fields"][0]
    assert cells == {"name": "cells", "type": "float64", "count": "n", "access": "read_write"}
    trials = warpfit.json("tune", answer["spec"], *DRY_RUN)["results"][0]["trials"]
    assert [t["resources"]["static_shared"] for t in trials] == [
        8 * t["config"]["BLOCK"] for t in trials
    ]


def test_a_draft_goes_to_the_kernels_folder_and_never_overwrites(warpfit, tmp_path):
    write(tmp_path / "k.cu", "\ufeff" + PLAIN["cuda"].replace("\n", "\r\n"))
    printed = warpfit.run("init", "k.cu", "--kernel", "axpy", cwd=tmp_path).stdout
    assert "Wrote axpy/kernel.json" in printed and "read_write, n items" in printed
    spec = tmp_path / "axpy/kernel.json"
    assert '\n    {"name": "n", "type": "int32", "value": "n"},\n' in spec.read_text()
    spec.write_text("mine")
    refused = warpfit.run("init", "k.cu", "--kernel", "axpy", cwd=tmp_path, status=2)
    assert "exists already" in refused.stderr and spec.read_text() == "mine"


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("k.cu", PLAIN["cuda"], 'no kernel is named "axpi" (did you mean "axpy"?); it has axpy, '),
        ("k.cu", "int main() {}", "it defines no kernel"),
        ("k.txt", PLAIN["cuda"], "must end in .cu"),
        ("k.cu", "__global__ void axpi(float* y) { *y = nonsense; }", "nonsense"),
        ("k.cu", "__global__ void axpi(float** y) { **y = 1; }", "y points to more pointers"),
        ("k.cu", "__global__ void axpi(cudaTextureObject_t t) {}", "t is a cudaTextureObject_t"),
    ],
)
def test_what_cannot_be_drafted_is_refused_and_leaves_nothing(
    warpfit, tmp_path, name, text, message
):
    source = write(tmp_path / name, text)
    refused = warpfit.run("init", source, "--kernel", "axpi", "-o", tmp_path / "out", status=2)
    assert name in refused.stderr and message in refused.stderr
    assert not (tmp_path / "out").exists()
