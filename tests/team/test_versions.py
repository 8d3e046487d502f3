"""Drafts, naming versions, and labels, in a local store."""

import os
import socket
import subprocess
import sys

from support.bindings import ENVIRONMENT, loads_the_library
from support.program import ROOT
from support.specs import write_spec

ONE = {"parameters": {"bx": [64]}}
EDITED = "if (i < n) y[i] = 3 * x[i];"


def test_a_path_or_a_short_hash_picks_the_version_everywhere(warpfit, opencl, tmp_path):
    old = write_spec(tmp_path / "old one", **ONE)
    new = write_spec(tmp_path / "new", EDITED, **ONE)
    old_hash, new_hash = (warpfit.run("hash", spec).stdout.strip() for spec in (old, new))
    short = old_hash[:8]
    warpfit.run("tune", old, "--device", opencl["id"])
    assert "source has changed" in warpfit.run("query", new, status=2).stderr
    warpfit.env["WARPFIT_URL"] = "localhost:1"
    tuned = warpfit.run("tune", new, "--device", opencl["id"])
    assert "WARPFIT_URL is set, but this tunes locally" in tuned.stderr
    assert f"that of version {short}" in tuned.stdout
    assert f"that of version {short}" in warpfit.run("report", "k").stdout
    assert short in warpfit.run("history", "k").stdout

    bundle = tmp_path / "plans"
    for name in ([old], [f"k@{short.upper()}"], ["k", "--hash", short]):
        assert warpfit.json("query", *name)["hash"] == old_hash
        assert warpfit.json("report", *name)["analysis"]["series"]["version"] == old_hash
        assert {event["hash"] for event in warpfit.json("history", *name)["events"]} == {old_hash}
        warpfit.run("export", *name, "--bundle", bundle)
        (listed,) = warpfit.json("kernels", "--bundle", bundle)["kernels"]
        assert (listed["hash"], listed["sizes"]) == (old_hash, [{"n": 1024}])
    assert short in warpfit.run("kernels", "--bundle", bundle).stdout
    assert warpfit.run("export", old).stdout != warpfit.run("export", "k").stdout
    warpfit.run("pin", old)
    assert warpfit.json("query", old)["pinned"] and not warpfit.json("query", "k")["pinned"]
    assert "one version" in warpfit.run("export", old, new, "--bundle", bundle, status=2).stderr
    assert "start of its hash" in warpfit.run("query", "k@main", status=2).stderr

    warpfit.run("register", f"k@{short}")
    assert warpfit.json("query", "k")["hash"] == old_hash
    warpfit.run("delete", new, "--note", "a dead end")
    assert warpfit.json("kernels")["kernels"][0]["version_count"] == 1
    warpfit.run("delete", "k")
    last, before = warpfit.json("history", "k")["changes"][:2]
    assert (last["event"], last["hash"]) == ("deleted", old_hash)
    assert (before["hash"], before["by"]["note"]) == (new_hash, "a dead end")
    assert before["by"]["host"] == socket.gethostname()
    assert "one line" in warpfit.run("register", old, "--note", "a\nb", status=2).stderr


def test_no_draft_changes_what_is_served(warpfit, opencl, tmp_path):
    spec = write_spec(tmp_path / "k", **ONE)
    on = ("--device", opencl["id"])
    assert "warpfit register k@" in warpfit.run("tune", spec, *on, "--draft").stderr
    assert "only drafts" in warpfit.run("query", "k", status=2).stderr
    assert "nothing to put" in warpfit.run("export", "--bundle", tmp_path / "b", status=2).stderr
    served = warpfit.json("query", spec)
    warpfit.run("register", spec)
    assert warpfit.json("query", "k") == served

    # Other candidates leave the hash as it is.
    write_spec(spec, parameters={"bx": [128]}, default={"bx": 128})
    (draft,) = warpfit.json("tune", spec, *on, "--draft")["results"]
    assert draft["best"]["config"] == {"bx": 128}
    assert draft["last_version"]["config"] == {"bx": 64}
    assert warpfit.json("query", "k") == warpfit.json("query", spec) == served
    assert [series["draft"] for series in warpfit.json("report", "k")["series"]] == [False, True]


@loads_the_library
def test_after_an_edit_an_application_is_told_to_tune(warpfit, opencl, tmp_path):
    warpfit.run("tune", write_spec(tmp_path, **ONE), "--device", opencl["id"])
    edited = warpfit.run("hash", write_spec(tmp_path, EDITED, **ONE)).stdout.strip()
    script = f"""
import warpfit
client = warpfit.Client()
kernel = client.kernel("k", "n", device="{opencl["key"]}", hash="{edited}")
client.wait_ready(0.5)
print(kernel.explain(1024))"""
    with socket.socket() as nobody_listens:
        nobody_listens.bind(("127.0.0.1", 0))
        env = warpfit.env | ENVIRONMENT
        env["WARPFIT_URL"] = f"127.0.0.1:{nobody_listens.getsockname()[1]}"
        env["PYTHONPATH"] = os.fspath(ROOT / "client/python")
        said = subprocess.check_output([sys.executable, "-c", script], env=env, text=True)
    assert "source has changed" in said and "warpfit tune" in said and "serve" not in said
