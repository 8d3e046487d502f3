import shutil
import subprocess

import pytest
from support.program import BUILD, ROOT, SANITIZED

pytestmark = pytest.mark.skipif(SANITIZED, reason="a sanitized library needs a sanitized program")


def output(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def cached(name):
    lines = (BUILD / "CMakeCache.txt").read_text().splitlines()
    return next((line.split("=", 1)[1] for line in lines if line.startswith(name + ":")), "")


@pytest.mark.parametrize("library", ["libwarpfit_client.so", "libwarpfit_client.a"])
def test_the_library_shows_only_its_own_functions(library):
    table = "--dynamic" if library.endswith(".so") else "--extern-only"
    lines = output(cached("CMAKE_NM"), table, "--defined-only", BUILD / "lib" / library)
    names = [line.split()[2] for line in lines.splitlines() if len(line.split()) == 3]
    assert "warpfit_kernel_plan" in names
    assert [name for name in names if not name.startswith("warpfit_")] == []


def test_an_application_builds_against_the_installed_package_and_follows_edits(warpfit, tmp_path):
    cmake, prefix = cached("CMAKE_COMMAND"), tmp_path / "a prefix"
    source = shutil.copytree(ROOT / "tests/client/package", tmp_path / "my application")
    kernel = shutil.copytree(ROOT / "tests/client/kernels/weigh", source / "weigh")
    shutil.copytree(ROOT / "tests/client/kernels/handshake", source / "handshake")
    build = tmp_path / "build"
    output(cmake, "--install", BUILD, "--prefix", prefix)
    options = [f"-Dwarpfit_ROOT={prefix}", "-G", cached("CMAKE_GENERATOR")]
    options += [
        f"-D{name}={cached(name)}" for name in ("CMAKE_TOOLCHAIN_FILE", "CMAKE_MAKE_PROGRAM")
    ]
    output(cmake, "-S", source, "-B", build, *options)
    env = {**warpfit.env, "WARPFIT_BUNDLE": str(ROOT / "tests/fixtures/client/blur-v1.bundle")}

    hashes = []
    for edit in ("", "// edited\n"):
        with (kernel / "weigh.cl").open("a") as file:
            file.write(edit)
        output(cmake, "--build", build)
        hashes.append(output(build / "in_c", env=env))
        assert hashes[-1] == warpfit.run("hash", kernel).stdout
    assert hashes[0] != hashes[1]
    header = (build / "in_c-warpfit/warpfit/hashes.h").read_text()
    assert warpfit.run("hash", source / "handshake").stdout.strip() in header
    assert output(build / "in_cxx", env=env) == "ROWS=1,bx=64,by=1\n"
