"""`optimize` and `run` on real CUDA programs, whose small blocks leave much to gain."""

import importlib.util
import re
import shutil
import subprocess
import sys

import pytest
from support.program import BUILD
from support.stores import sql

PROGRAM = BUILD / "bin/unmodified_program"


@pytest.fixture(autouse=True)
def needs_the_program(cuda):
    if not PROGRAM.exists():
        pytest.skip("unmodified_program was not built")


def optimize(warpfit, use, *options):
    (kernel,) = warpfit.json("optimize", *options, "--", PROGRAM, use)["kernels"]
    return kernel


def statuses(warpfit, condition="true"):
    rows = sql(warpfit, f"SELECT DISTINCT status FROM trials WHERE {condition}")
    return {status for (status,) in rows}


@pytest.mark.parametrize("use", ["plain", "variables", "texture", "pinned", "threads"])
def test_every_variant_gives_the_original_s_bits(warpfit, use):
    kernel = optimize(warpfit, use)
    assert kernel["config"] is not None, kernel["reason"]
    assert statuses(warpfit) <= {"ok", "pruned"}


def test_variants_get_parameters_of_any_size_and_alignment(warpfit):
    assert optimize(warpfit, "parameters", "--time", 4)["config"] is not None
    done = warpfit.run("run", "--verify", "--report", "--", PROGRAM, "parameters")
    assert "gave the same output" in done.stderr and "another output" not in done.stderr


def test_variants_get_the_kernel_s_limit_on_shared_memory(warpfit):
    optimize(warpfit, "shared")
    assert statuses(warpfit, "config ->> 'waves' > 0") in ({"ok"}, {"pruned"}, {"ok", "pruned"})


def test_aliased_arguments_are_never_read_through_the_read_only_cache(warpfit):
    assert optimize(warpfit, "aliased")["config"]["read_only"] == 0
    assert statuses(warpfit, "config ->> 'read_only' = 1") == {"unlaunchable"}


def test_sums_in_any_order_need_a_tolerance(warpfit):
    assert "give --tolerance" in optimize(warpfit, "atomics")["reason"]
    assert optimize(warpfit, "atomics", "--tolerance", 1e-4)["config"] is not None


def test_a_graph_s_kernel_is_skipped_by_name(warpfit):
    kernel = optimize(warpfit, "graph")
    assert kernel["name"].startswith("scale") and "only by a graph" in kernel["reason"]


def test_another_process_on_the_gpu_is_flagged(warpfit):
    if importlib.util.find_spec("cupy") is None:
        pytest.skip("cupy is not installed")
    script = "import cupy; cupy.empty(1); print(flush=True); input()"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script], **pipes) as other:
        other.stdout.readline()
        assert "Another process was using" in warpfit.run("optimize", "--", PROGRAM, "plain").stdout
        other.communicate(b"\n")


def test_nsight_systems_sees_a_program_s_variants(warpfit, tmp_path):
    if shutil.which("nsys") is None:
        pytest.skip("Nsight Systems is not installed")
    optimize(warpfit, "plain", "--time", 3)
    nsys = (
        "nsys",
        "profile",
        "--trace=cuda",
        "--sample=none",
        "--stats=true",
        "-o",
        tmp_path / "r",
    )
    done = warpfit.run("run", "--report", "--", *nsys, PROGRAM, "plain")
    printed = done.stdout + done.stderr
    assert re.search(r"scale.*: [1-9]\d* of \d+ launches replaced", printed), printed
    assert "scale" in printed.split("cuda_gpu_kern_sum")[1]


def test_a_demanding_program_gives_equal_bits_under_run(warpfit):
    program = BUILD / "bin/demanding_program"
    (kernel,) = warpfit.json("optimize", "--time", 4, "--", program, "first")["kernels"]
    assert kernel["config"] is not None, kernel["reason"]
    expected = subprocess.check_output(program, text=True)
    assert "memory is gone" in expected
    done = warpfit.run("run", "--report", "--", program)
    assert done.stdout == expected
    assert int(re.search(r"(\d+) of \d+ launches replaced", done.stderr)[1]) >= 10, done.stderr
    assert "refused" not in done.stderr and "unseen" not in done.stderr
    assert warpfit.run("run", "--", program).stdout == expected
    assert "2 of 2 graph nodes replaced" in done.stderr
    verified = warpfit.run("run", "--verify", "--report", "--", program)
    assert verified.stdout == expected and "gave the same output" in verified.stderr


@pytest.mark.parametrize(
    ("package", "expression"),
    [
        ("cupy", "(cupy.arange(100) ** 2).sum()"),
        ("torch", "torch.conv2d(*[torch.ones(2, 8, 9, 9, device='cuda')] * 2).sum()"),
    ],
)
def test_programs_that_run_cannot_help_are_unharmed(warpfit, package, expression):
    if importlib.util.find_spec(package) is None:
        pytest.skip(f"{package} is not installed")
    optimize(warpfit, "plain", "--time", 3)
    script = f"import {package}; print(int({expression}))"
    done = warpfit.run("run", "--report", "--", sys.executable, "-c", script)
    assert int(done.stdout) == {"cupy": 328350, "torch": 2592}[package]
    assert "it has no variant" in done.stderr
