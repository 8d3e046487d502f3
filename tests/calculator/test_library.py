"""The installed C++ library, used by a project of its own."""

import shutil
import subprocess

import pytest
from support.program import BUILD, ROOT, SANITIZED

FIXTURES = ROOT / "tests" / "fixtures"


def run(*words):
    done = subprocess.run(list(map(str, words)), capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.mark.skipif(SANITIZED, reason="a plain program cannot load a library with sanitizers")
def test_a_project_finds_it_and_builds_with_the_systems_compiler(tmp_path):
    prefix, build = tmp_path / "my prefix", tmp_path / "build"
    run("cmake", "--install", BUILD, "--prefix", prefix, "--component", "client")
    compiler = shutil.which("c++", path="/usr/bin") or "c++"
    run(
        *("cmake", "-S", FIXTURES / "calculator" / "consumer", "-B", build),
        *(f"-DCMAKE_PREFIX_PATH={prefix}", f"-DCMAKE_CXX_COMPILER={compiler}"),
    )
    run("cmake", "--build", build)
    lines = run(build / "consumer", FIXTURES / "binary" / "sm_90a.cubin").splitlines()
    assert lines[0] == "sm_90, 132 SMs: 3 blocks, 0.375, limited by registers"
    assert lines[1].endswith("__launch_bounds__(256, 4).")
    assert "void img::tile<1000>(float*): 4000 bytes, 8 blocks" in lines
    assert lines[-1].startswith('unknown architecture "sm_99"; the known ones are sm_60')
