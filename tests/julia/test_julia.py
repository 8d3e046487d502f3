import os
import re
import shutil
import subprocess

import pytest
from support.bindings import ENVIRONMENT, loads_the_library, tune_fill
from support.program import ROOT

JULIA = shutil.which(os.environ.get("WARPFIT_JULIA", "julia"))
PACKAGE = ROOT / "client" / "julia"

pytestmark = [
    loads_the_library,
    pytest.mark.skipif(
        not JULIA, reason="needs julia on PATH, or in WARPFIT_JULIA as .ci/run sets it"
    ),
]


@pytest.fixture
def julia(warpfit, tmp_path):
    """Runs Julia with the package, and any that are in the user's own environment."""
    # An empty entry stands for Julia's own depots, with the standard library already compiled.
    depots = f"{tmp_path / 'depot'}:{os.environ.get('JULIA_DEPOT_PATH', '')}"

    def run(*arguments, **env):
        done = subprocess.run(
            [JULIA, "--startup-file=no", "-O0", f"--project={PACKAGE}", *arguments],
            env=warpfit.env | ENVIRONMENT | {"JULIA_DEPOT_PATH": depots} | env,
            capture_output=True,
            text=True,
            timeout=600,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    return run


def test_the_julia_package_passes_its_tests_against_a_daemon(
    julia, warpfit, daemon, opencl, tmp_path
):
    best = tune_fill(warpfit, tmp_path, opencl)["best"]["config"]
    printed = julia(
        PACKAGE / "test/runtests.jl",
        WARPFIT_URL=daemon.url,
        WARPFIT_TEST_DEVICE=opencl["id"],
        WARPFIT_TEST_BX=str(best["bx"]),
    )
    assert "plans from a daemon" in printed and "Broken" not in printed


def test_a_kernel_abstractions_kernel_settles_and_is_remembered(julia):
    if julia("-e", 'print(Base.find_package("KernelAbstractions"))') == "nothing":
        pytest.skip("KernelAbstractions is not in Julia's default environment or JULIA_LOAD_PATH")
    script = PACKAGE / "test/kernel_abstractions.jl"
    first, second = (
        re.findall("settled on .*", julia(script, run, WARPFIT_LOOPS="local"))
        for run in ("first", "again")
    )
    assert first == second != []
