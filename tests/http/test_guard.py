"""Who may ask the daemon what."""

import json
import ssl
import subprocess
import sys
from pathlib import Path

import pytest
from support.daemon import Daemon
from support.specs import write_spec


def upload(folder):
    files = {name: (folder / name).read_text() for name in ("k.cu", "k.cl")}
    return {"spec": json.loads((folder / "kernel.json").read_text()), "files": files}


def test_writes_need_the_token_that_only_its_owner_can_read(daemon, tmp_path):
    assert daemon.url.startswith("http://127.0.0.1:")
    assert (daemon.folder / "token").stat().st_mode & 0o777 == 0o600
    body = upload(write_spec(tmp_path))
    for token, status in ((None, 401), ("guess", 401), (daemon.read_token, 403)):
        reply = daemon.request("PUT", "/v1/kernels/k", body, token=token)
        assert (reply.status, reply.headers["Content-Type"]) == (status, "application/problem+json")
    assert daemon.get("/v1/kernels", token=None)["kernels"] == []
    assert daemon.json("PUT", "/v1/kernels/k", body)["name"] == "k"


@pytest.mark.parametrize("header", [{"Host": "example.org"}, {"Origin": "http://example.org"}])
def test_other_sites_pages_are_kept_out(daemon, header):
    assert daemon.request("GET", "/v1/kernels", headers=header).status == 403


def test_a_daemon_that_others_reach_wants_a_token_for_reads(warpfit):
    daemon = Daemon(warpfit, "--allow-host", "tuner.example.org")
    assert daemon.request("GET", "/v1/kernels", token=None).status == 401
    named = {"Host": "tuner.example.org"}
    assert (
        daemon.request("GET", "/v1/kernels", token=daemon.read_token, headers=named).status == 200
    )
    assert daemon.get("/v1/health", token=None)["status"] == "ok"


def test_tls_serves_the_cli_that_trusts_the_certificate(warpfit, tmp_path):
    key, certificate = tmp_path / "key.pem", tmp_path / "cert.pem"
    openssl = [Path(sys.executable).with_name("openssl"), "req", "-x509", "-newkey", "rsa:2048"]
    names = ["-subj", "/CN=localhost", "-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run([*openssl, "-nodes", "-keyout", key, "-out", certificate, *names], check=True)
    daemon = Daemon(warpfit, "--tls-cert", certificate, "--tls-key", key)
    daemon.tls = ssl.create_default_context(cafile=certificate)
    assert daemon.get("/v1/health")["status"] == "ok"
    assert "certificate" in warpfit.run("kernels", "--server", daemon.url, status=1).stderr
    warpfit.env["SSL_CERT_FILE"] = str(certificate)
    assert warpfit.json("kernels", "--server", daemon.url) == {"kernels": []}


def test_an_upload_cannot_reach_other_files(daemon, tmp_path):
    secret = tmp_path / "secret.h"
    secret.write_text("#error the secret\n")
    good = upload(write_spec(tmp_path))
    # Enough steps up to reach the root from any folder in which a compiler may look.
    climbing = "../" * 12 + str(secret).lstrip("/")
    for files, refusal in (
        ({"k.cl": f'#include "{secret}"'}, "could reach outside"),
        ({"k.cl": f'#include "{climbing}"'}, "could reach outside"),
        ({"k.cl": f'#define FILE "{secret}"\n#include FILE'}, "write the file's name out"),
        ({"../escaped.h": ""}, "../escaped.h"),
    ):
        body = {**good, "files": {**good["files"], **files}}
        detail = daemon.json("PUT", "/v1/kernels/k", body, status=400)["detail"]
        assert refusal in detail and "the secret" not in detail
    assert daemon.get("/v1/kernels")["kernels"] == []


def test_bodies_past_the_limits_are_refused(daemon):
    kind = {"Content-Type": "application/json"}
    deep = daemon.request("POST", "/v1/sweeps", "[" * 100_000, headers=kind)
    assert deep.status == 400 and "nested" in deep.json["detail"]
    large = {**kind, "Content-Length": str(1 << 30)}
    assert daemon.request("PUT", "/v1/kernels/k", b"", headers=large).status == 413
    assert daemon.get("/v1/health")["status"] == "ok"
