"""The whole path on a real device: tune, store, serve, and launch from another process."""

import shutil
import socket
import subprocess

import pytest
from support.program import BUILD, ROOT

KERNELS = ROOT / "tests/client/kernels"


@pytest.fixture
def no_daemon():
    """An address of our own at which nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{held.getsockname()[1]}"


def application(warpfit, backend, *args, status=0, **variables):
    program = BUILD / "bin" / f"client_{backend}_application"
    if not program.exists():
        pytest.skip(f"{program.name} was not built")
    env = {**warpfit.env, **{f"WARPFIT_{name}": str(value) for name, value in variables.items()}}
    done = subprocess.run(
        [program, *map(str, args)], env=env, capture_output=True, text=True, timeout=300
    )
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout.splitlines() if status == 0 else done.stderr


def text_of(config):
    return ",".join(f"{name}={value}" for name, value in sorted(config.items()))


def test_an_application_with_no_source_launches_what_the_daemon_serves(
    warpfit, opencl, no_daemon, tmp_path
):
    db = ["--db", tmp_path / "served.db"]
    target = ["weigh", "--device", opencl["id"]]
    kernel = shutil.copytree(KERNELS / "weigh", tmp_path / "weigh")
    tuned = warpfit.json("tune", kernel, "--device", opencl["id"], "--exhaustive", *db)
    best = text_of(tuned["results"][0]["best"]["config"])
    assert "no daemon" in application(warpfit, "opencl", 4096, status=1, URL=no_daemon)

    url = warpfit.start("serve", "--port", 0, *db).stdout.readline().split()[-1]
    remote = ["--server", url]
    # At an untuned size, the timings decide whether a runner-up is expected to do better.
    forecast = text_of(warpfit.json("query", *target, "--size", "n=1001", *db)["config"])
    expected = [f"exact {best} 0 wrong", f"nearest {forecast} 0 wrong"]
    assert application(warpfit, "opencl", 4096, 1001, URL=url) == expected
    assert application(warpfit, "opencl", 4096, 1001, URL=no_daemon) == expected
    for command in (["query", *target, "--size", "n=1001"], ["history", *target]):
        assert warpfit.json(*command, *remote) == warpfit.json(*command, *db)

    warpfit.run("pin", *target, "--config", "EACH=2,threads=64", *remote)
    assert "nearest: pinned" in warpfit.run("query", *target, "--size", "n=7", *db).stdout
    bundles = [tmp_path / "local.bundle", tmp_path / "remote.bundle"]
    warpfit.run("export", "weigh", "--bundle", bundles[0], *db)
    warpfit.run("export", "--bundle", bundles[1], *remote)
    assert bundles[0].read_bytes() == bundles[1].read_bytes()
    assert b"get_group_id(0) * tile" not in bundles[0].read_bytes()
    shutil.rmtree(warpfit.home / "cache")
    assert application(warpfit, "opencl", 7, BUNDLE=bundles[0]) == [
        "nearest EACH=2,threads=64 0 wrong"
    ]

    warpfit.run("unpin", *target, *remote)
    assert "no pin" in warpfit.run("unpin", *target, *remote, status=2).stderr
    assert "unpinned" in warpfit.run("history", *target, *remote).stdout
    assert "did you mean" in warpfit.run("query", "weight", *remote, status=2).stderr

    with (kernel / "weigh.cl").open("a") as source:
        source.write("// edited\n")
    warpfit.run("register", kernel, *remote)
    assert warpfit.json("query", *target, *remote)["match"] == "default"
    assert "no compiled variant" in application(warpfit, "opencl", 4096, status=1, URL=url)


def test_a_local_sweep_reaches_applications_with_no_daemon(warpfit, opencl, no_daemon):
    warpfit.run("tune", KERNELS / "weigh", "--device", opencl["id"], "--budget", 1)
    assert application(warpfit, "opencl", 4096, URL=no_daemon) == [
        "exact EACH=1,threads=32 0 wrong"
    ]


def test_a_struct_that_holds_pointers_is_launched_and_they_are_announced(
    warpfit, opencl, daemon, no_daemon
):
    warpfit.run("tune", KERNELS / "gather", "--device", opencl["id"], "--exhaustive")
    assert application(warpfit, "opencl", "gather", URL=no_daemon) == ["0 wrong"] * 2
    (mesh,) = daemon.get("/v1/kernels/gather/plans")["arguments"]
    assert (mesh["bytes"], mesh["pointers"]) == (40, [8, 32])


def test_cuda_launches_set_every_attribute_and_survive_capture(warpfit, cuda, no_daemon):
    clusters = ["with clusters"] if cuda["limits"]["max_cluster_blocks"] > 1 else []
    for name in ["weigh", "gather"] + (["handshake"] if clusters else []):
        warpfit.run("tune", KERNELS / name, "--device", cuda["id"], "--exhaustive")
    lines = application(warpfit, "cuda", *clusters, URL=no_daemon)
    assert [line.split(": ")[1] for line in lines] == ["0 wrong"] * (7 if clusters else 4), lines
