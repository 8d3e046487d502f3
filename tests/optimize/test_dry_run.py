"""`warpfit optimize --dry-run` on files that nvcc built. No GPU is needed."""

import shutil
import subprocess

import pytest

REWRITES = ["reshape", "coarsen", "persistent", "order"]
REWRITES += ["bounds", "constants", "read_only", "promote"]

SOURCE = """
__global__ void row_sums(float* y, const float* a, int n) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    for (int j = 0; j < n; ++j) y[i] += a[i * n + j];
}
extern "C" __global__ void reverse(float* x) {
    const float mine = x[threadIdx.x];
    __syncthreads();
    x[blockDim.x - 1 - threadIdx.x] = mine;
}
int main() {}
"""

UNKNOWN_INSTRUCTION = """.version 8.0
.target sm_90
.address_size 64
.visible .entry novel() {
    teleport.sync;
}
"""


@pytest.fixture
def build(tmp_path):
    if not shutil.which("nvcc"):
        pytest.skip("nvcc is not on PATH")
    source = tmp_path / "app.cu"
    source.write_text(SOURCE)

    def built(*options):
        subprocess.run(["nvcc", *options, source, "-o", tmp_path / "app"], check=True)
        return (tmp_path / "app").rename(tmp_path / "my app")

    return built


def kernels_of(warpfit, path):
    kernels = warpfit.json("optimize", "--dry-run", path)["kernels"]
    return sorted(kernels, key=lambda kernel: kernel["name"])


@pytest.mark.parametrize(
    "options",
    [
        ["-arch=sm_80"],
        ["-ptx", "-arch=compute_80"],
        ["-fatbin", *(f"-gencode=arch=compute_{n},code=compute_{n}" for n in (75, 90))],
    ],
    ids=["program", "PTX", "fatbin"],
)
def test_each_rewrite_of_each_kernel_is_legal_or_refused_with_a_reason(warpfit, build, options):
    reverse, row_sums = kernels_of(warpfit, build(*options))
    assert row_sums == {
        "name": "row_sums(float*, float const*, int)",
        "symbol": "_Z8row_sumsPfPKfi",
        "legal": REWRITES,
        "refused": {},
    }
    assert reverse["legal"] == ["persistent", "order", "bounds", "constants"]
    assert sorted([*reverse["legal"], *reverse["refused"]]) == sorted(REWRITES)
    assert "barrier" in reverse["refused"]["reshape"]


def test_the_text_groups_rewrites_by_their_reason(warpfit, build):
    text = warpfit.run("optimize", "--dry-run", build("-ptx")).stdout
    assert f"row_sums(float*, float const*, int)\n  legal: {', '.join(REWRITES)}\n" in text
    assert "\n  no reshape, coarsen: it uses a barrier (bar.sync, line " in text


def test_a_file_without_ptx_gets_the_flag_that_embeds_it(warpfit, build):
    kernels = kernels_of(warpfit, build("-c", "-gencode=arch=compute_80,code=sm_80"))
    assert [kernel["legal"] for kernel in kernels] == [[], []]
    for reason in kernels[0]["refused"].values():
        assert "no PTX" in reason and "-arch=sm_80" in reason


def test_an_unknown_instruction_refuses_every_rewrite_by_name(warpfit, tmp_path):
    path = tmp_path / "novel.ptx"
    path.write_text(UNKNOWN_INSTRUCTION)
    assert warpfit.run("optimize", "--dry-run", path).stdout == (
        "novel\n  no rewrite: the analysis does not know an instruction (teleport.sync, line 5)\n"
    )


def test_bad_input_is_named(warpfit, tmp_path):
    def error(*args):
        return warpfit.run("optimize", "--dry-run", *args, status=2).stderr

    path = tmp_path / "cut.ptx"
    path.write_text(UNKNOWN_INSTRUCTION[:-3])
    assert f'{path}: line 5: expected "}}", but the text ends' in error(path)
    assert "absent.ptx" in error(tmp_path / "absent.ptx")
    assert shutil.which("true") in error(shutil.which("true"))
    assert "one file" in error(path, "input.dat")
