"""warpfit as it is installed outside the checkout: from its packages, and from a git URL."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support.program import BUILD, ROOT, SANITIZED
from support.specs import write_spec

pytestmark = pytest.mark.skipif(SANITIZED, reason="a sanitized build is not for installing")
APPLICATION = ROOT / "tests/packaging/application"


def output(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]
    return done.stdout


@pytest.fixture(scope="module")
def packages(tmp_path_factory):
    folder = tmp_path_factory.mktemp("packages")
    output("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", folder)
    return folder


@pytest.fixture(scope="module")
def prefix(packages):
    """The tarball's tree, moved."""
    (archive,) = packages.glob("*.tar.gz")
    output("tar", "xf", archive, "-C", packages)
    return (packages / archive.name.removesuffix(".tar.gz")).rename(packages / "moved tree")


def tunes(warpfit, program, opencl, folder):
    # An installed program finds OpenCL on the system, or where the scripts have put it.
    environment = warpfit.home / "cache/warpfit/environment"
    environment.parent.mkdir(parents=True, exist_ok=True)
    environment.symlink_to(sys.prefix)
    tune = (program, "tune", write_spec(folder / "k"), "--device", opencl["id"], "--json")
    return json.loads(output(*tune, env=warpfit.env, cwd=folder))["results"][0]["best"]


def links_a_client(warpfit, best, opencl, folder, *cmake_options):
    output("cmake", "-S", APPLICATION, "-B", folder / "app", "-G", "Ninja", *cmake_options)
    output(
        "cmake", "--build", folder / "app", "--target", "application", "--parallel", os.cpu_count()
    )
    assert (
        output(folder / "app/application", opencl["id"], env=warpfit.env)
        == f"bx={best['config']['bx']}\n"
    )


def test_the_tarball_tunes_and_links_a_client_wherever_it_lies(warpfit, prefix, opencl, tmp_path):
    best = tunes(warpfit, prefix / "bin/warpfit", opencl, tmp_path)
    links_a_client(warpfit, best, opencl, tmp_path, f"-Dwarpfit_ROOT={prefix}")
    files = [file for file in prefix.rglob("*") if file.is_file()]
    assert [file for file in files if sys.prefix.encode() in file.read_bytes()] == []
    for file in (prefix / "bin/warpfit", *prefix.glob("lib*/libwarpfit_*.so")):
        linked = re.findall(r"=> (/.*) \(", output("ldd", file))
        assert [
            path for path in linked if not path.startswith((str(prefix), "/lib", "/usr/lib"))
        ] == []
    assert "no CUDA kernel" in subprocess.getoutput(f"'{prefix}/bin/warpfit' profile -- true")


def test_the_deb_serves_pkg_config_man_and_bash(packages, tmp_path):
    if not shutil.which("dpkg-deb") or not shutil.which("pkg-config"):
        pytest.skip("this needs dpkg-deb and pkg-config")
    output("dpkg-deb", "--extract", *packages.glob("*.deb"), tmp_path)
    (description,) = tmp_path.glob("usr/lib*/**/warpfit-client.pc")
    flags = output("pkg-config", "--cflags", "--libs", description).split()
    run_path = f"-Wl,-rpath,{description.parents[1]}"
    output(
        "c++",
        "-std=c++20",
        APPLICATION / "application.cpp",
        *flags,
        run_path,
        "-o",
        tmp_path / "app",
    )
    env = {
        "XDG_CACHE_HOME": str(tmp_path),
        "WARPFIT_BUNDLE": str(ROOT / "tests/fixtures/client/blur-v1.bundle"),
    }
    assert output(tmp_path / "app", "cuda/sm_90/h100/132", env=env) == "no plan\n"
    assert "\\-\\-exhaustive" in (tmp_path / "usr/share/man/man1/warpfit.1").read_text()
    complete = (
        'source "$0"; COMP_WORDS=(warpfit "$@") COMP_CWORD=$#; _warpfit; echo "${COMPREPLY[@]}"'
    )
    script = tmp_path / "usr/share/bash-completion/completions/warpfit"
    assert output("bash", "-c", complete, script, "tu") == "tune\n"
    assert output("bash", "-c", complete, script, "tune", "--ex") == "--exhaustive\n"


@pytest.fixture(scope="module")
def git_url(tmp_path_factory):
    """A repository of the checkout's files as they are now."""
    folder = tmp_path_factory.mktemp("repository")
    git = (
        "git",
        f"--git-dir={folder}",
        f"--work-tree={ROOT}",
        "-c",
        "user.name=test",
        "-c",
        "user.email=test@example.org",
    )
    output("git", "init", "--quiet", "--bare", "--initial-branch=main", folder)
    output(*git, "add", "--all", cwd=ROOT)
    output(*git, "commit", "--quiet", "--message=Snapshot", cwd=ROOT)
    return folder.as_uri()


def test_pip_installs_from_git_and_fetch_content_builds_the_client_alone(
    warpfit, git_url, opencl, tmp_path
):
    if BUILD.name != "build":
        pytest.skip("only the release build leaves the compiler's cache ready for a second one")
    site = tmp_path / "site"
    pip = (sys.executable, "-m", "pip", "install", "--no-index", "--no-build-isolation")
    output(*pip, "--target", site, f"git+{git_url}#subdirectory=client/python")
    warpfit.env["PYTHONPATH"] = str(site)
    best = tunes(warpfit, site / "bin/warpfit", opencl, tmp_path)
    assert output(site / "bin/warpfit", "run", "--", "echo", "ran", env=warpfit.env) == "ran\n"

    # Debian 12's own libraries are the oldest that the client takes.
    has_debians = Path("/usr/include/httplib.h").exists()
    toolchain = f"--toolchain={ROOT}/cmake/conda-toolchain.cmake"
    system = ("-DCMAKE_CXX_COMPILER=/usr/bin/c++", f"-DCMAKE_IGNORE_PREFIX_PATH={sys.prefix}")
    options = [f"-DWARPFIT_GIT_URL={git_url}", "-DCMAKE_UNITY_BUILD=ON"]
    links_a_client(
        warpfit, best, opencl, tmp_path, *options, *(system if has_debians else [toolchain])
    )
    needed = (tmp_path / "app/build.ninja").read_text().lower().replace(str(tmp_path).lower(), "")
    assert [name for name in ("sqlite", "cupti", "gtest") if name in needed] == []


def test_the_command_line_reference_is_current():
    assert (ROOT / "docs/cli.md").read_text() == Path(BUILD / "manual/cli.md").read_text()
