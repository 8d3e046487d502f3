"""Kernels that come without their source, and sources that must stay private."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support.program import BUILD, ROOT
from support.specs import DOUBLE, statuses, tune, write_spec
from support.stores import sql

WEIGH = ROOT / "tests/client/kernels/weigh"
TOOLS = Path(sys.executable).parent


def weigh_from(folder, backend, files):
    """The kernel of the client's tests, from one prebuilt file for each value of EACH."""
    spec = json.loads((WEIGH / "kernel.json").read_text())
    spec["defines"]["EACH"] = [1, 2, 4]
    spec["sources"] = {backend: [{"file": f, "defines": {"EACH": n}} for n, f in files.items()]}
    (folder / "kernel.json").write_text(json.dumps(spec))
    return folder


def compile_weigh(folder, kind, each=1, arch="sm_90"):
    nvcc = shutil.which("nvcc") or pytest.skip("nvcc is not installed")
    name = f"weigh {each}.{kind}"
    host = [f"-ccbin={path}" for path in TOOLS.glob("*-conda-linux-gnu-g++")]
    command = [nvcc, *host, f"--{kind}", f"-arch={arch}", f"-DEACH={each}", WEIGH / "weigh.cu"]
    subprocess.run([*command, "-o", folder / name], check=True)
    return name


def launch_in_an_application(warpfit, daemon, backend, *arguments):
    program = BUILD / "bin" / f"client_{backend}_application"
    env = {**warpfit.env, "WARPFIT_URL": daemon.url}
    return subprocess.check_output([program, *arguments], env=env, text=True).splitlines()


def spirv_files(folder):
    for each in (1, 2):
        shutil.copy(ROOT / f"tests/fixtures/prebuilt/weigh-{each}.spv", folder)
    return {each: f"weigh-{each}.spv" for each in (1, 2)}


@pytest.fixture
def pocl(warpfit):
    if not (TOOLS.parent / "etc/OpenCL/vendors/pocl.icd").exists():
        pytest.skip("conda-forge's PoCL is not installed, and Debian's does not read SPIR-V")
    return next(d for d in warpfit.json("devices")["devices"] if d["architecture"] == "cpu")


def test_spirv_goes_from_registration_to_a_client_s_launch(warpfit, daemon, pocl, tmp_path):
    daemon.register(weigh_from(tmp_path, "opencl", spirv_files(tmp_path)))
    (result,) = daemon.sweep("weigh", strategy="exhaustive", device=pocl["id"])["results"]
    timed = {trial["config"]["EACH"] for trial in result["trials"] if trial["time_us"]}
    missing = {trial["reason"] for trial in result["trials"] if trial["config"]["EACH"] == 4}
    assert (timed, missing) == ({1, 2}, {"the spec lists no prebuilt file for EACH=4"})
    exact, nearest = launch_in_an_application(warpfit, daemon, "opencl", "4096", "1001")
    assert exact.startswith("exact") and exact.endswith(" 0 wrong") and nearest.endswith(" 0 wrong")


def test_an_opencl_program_binary_is_tuned_and_a_damaged_one_refused(warpfit, opencl, tmp_path):
    tune(warpfit, write_spec(tmp_path, parameters={"bx": [64]}), opencl)
    ((binary,),) = sql(warpfit, "SELECT binary FROM variants")
    spec = write_spec(tmp_path, sources={"opencl": "k.bin"})
    (tmp_path / "k.bin").write_bytes(binary)
    assert set(statuses(tune(warpfit, spec, opencl)).values()) == {"ok"}
    for damaged in (binary[:100], b"no program at all"):
        (tmp_path / "k.bin").write_bytes(damaged)
        assert "k.bin is damaged" in warpfit.run("tune", spec, status=2).stderr


def test_a_binary_that_only_the_second_device_reads_is_registered(warpfit, tmp_path):
    devices = [d for d in warpfit.json("devices")["devices"] if d["backend"] == "opencl"]
    if {device["is_gpu"] for device in devices} != {True, False}:
        pytest.skip("this machine does not have OpenCL on both a GPU and a CPU")
    gpu, *_, cpu = devices
    tune(warpfit, write_spec(tmp_path, parameters={"bx": [64]}), cpu)
    ((binary,),) = sql(warpfit, "SELECT binary FROM variants")
    spec = write_spec(tmp_path, sources={"opencl": "k.bin"})
    (tmp_path / "k.bin").write_bytes(binary)
    assert "k.bin" in warpfit.run("tune", spec, "--device", gpu["id"], status=2).stderr
    warpfit.run("register", spec)

    (tmp_path / "k.bin").write_bytes(b"no program at all")
    assert "k.bin is damaged" in warpfit.run("register", spec, status=2).stderr


def test_a_cubin_goes_from_registration_to_a_client_s_launch(warpfit, daemon, cuda, tmp_path):
    files = {n: compile_weigh(tmp_path, "cubin", n, cuda["architecture"]) for n in (1, 2)}
    daemon.register(weigh_from(tmp_path, "cuda", files))
    (result,) = daemon.sweep("weigh", strategy="exhaustive")["results"]
    assert {trial["config"]["EACH"] for trial in result["trials"] if trial["time_us"]} == {1, 2}
    daemon.register(WEIGH.parent / "gather")  # The application launches this one too.
    daemon.sweep("gather", strategy="exhaustive")
    lines = launch_in_an_application(warpfit, daemon, "cuda")
    assert [line.split(": ")[1] for line in lines] == ["0 wrong"] * 4


@pytest.mark.parametrize("kind", ["ptx", "fatbin"])
def test_ptx_and_fatbins_are_tuned(warpfit, cuda, tmp_path, kind):
    spec = weigh_from(tmp_path, "cuda", {1: compile_weigh(tmp_path, kind, arch="sm_75")})
    assert tune(warpfit, spec, cuda)["best"]["status"] == "ok"


@pytest.mark.parametrize("kind", ["ptx", "cubin", "fatbin"])
def test_a_prebuilt_file_gives_its_resources_or_a_clear_error(warpfit, tmp_path, kind):
    name = compile_weigh(tmp_path, kind)
    dry_run = ("tune", weigh_from(tmp_path, "cuda", {1: name}), "--dry-run", "--arch")
    default = warpfit.json(*dry_run, "sm_90")["results"][0]["trials"][0]
    assert default["status"] == "ok" and default["resources"]["registers"] > 0
    message = warpfit.run(*dry_run, "sm_80", status=2).stderr
    assert name in message and "sm_80" in message
    (tmp_path / name).write_bytes((tmp_path / name).read_bytes()[:700])
    assert name in warpfit.run(*dry_run, "sm_90", status=2).stderr


def test_a_private_source_is_in_no_reply_report_log_or_bundle(warpfit, daemon, opencl, tmp_path):
    body = (
        f"\n#if MODE == 2\nint trade_secret = undeclared_secret;\n#endif\n{DOUBLE} // trade_secret"
    )
    fields = {"parameters": {"bx": [64]}, "defines": {"MODE": [1, 2]}, "default": {"MODE": 1}}
    spec = write_spec(tmp_path, body, private=True, **fields)
    result = tune(warpfit, spec, opencl, "--server", daemon.url)
    assert statuses(result, "MODE") == {1: "ok", 2: "compile_failed"}
    shown = [json.dumps(result).encode()]
    parts = {"name": "k", "id": 1, "hash": result["best"]["binary_hash"]}
    for path, operations in daemon.get("/v1/openapi.json")["paths"].items():
        shown += [daemon.request("GET", path.format(**parts)).body] if "get" in operations else []
    warpfit.run("report", "k", "--html", tmp_path / "report.html")
    warpfit.run("export", "--bundle", tmp_path / "k.bundle")
    shown += [(tmp_path / name).read_bytes() for name in ("report.html", "k.bundle")]
    shown += [warpfit.run("export", "k", "--format", "csv").stdout.encode(), daemon.log.encode()]
    assert [text[:80] for text in shown if b"_secret" in text] == []
