"""Large requests cost the daemon a bounded amount of memory."""

import base64
import http.client
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from support.daemon import wait_for
from support.program import ROOT, SANITIZED

JSON = {"Content-Type": "application/json"}
MIB = 1 << 20


def memory_bytes(daemon, kind):
    status = Path(f"/proc/{daemon.process.pid}/status").read_text()
    return int(re.search(rf"{kind}:\s+(\d+)", status)[1]) * 1024


@pytest.mark.skipif(SANITIZED, reason="a sanitizer keeps freed memory")
def test_a_large_question_is_not_parsed_by_the_daemon(daemon):
    daemon.get("/v1/devices")
    before = memory_bytes(daemon, "VmHWM")
    body = b'{"registers": [' + b"0," * (8 * MIB) + b"0]}"
    refusal = daemon.json("POST", "/v1/occupancy", body, status=400, token=None, headers=JSON)
    assert "more than 130000 values" in refusal["detail"]
    assert memory_bytes(daemon, "VmHWM") - before < 3 * len(body)


def test_while_readers_hold_their_memory_only_other_large_reads_wait(daemon):
    holder = http.client.HTTPConnection("127.0.0.1", daemon.port)
    holder.request("POST", "/v1/occupancy", headers={**JSON, "Content-Length": str(128 * MIB)})

    def ask_in_chunks():
        holder.send(b" ")  # A sender that falls silent is dropped.
        chunks = (b" " * MIB for _ in range(20))
        return daemon.request("POST", "/v1/occupancy", chunks, token=None, headers=JSON).status

    wait_for(lambda: ask_in_chunks() == 503, timeout=60)
    small = {"arch": "sm_90", "registers": 72, "block": 256}
    assert daemon.json("POST", "/v1/occupancy", small, token=None)["blocks_per_sm"] == 3
    assert daemon.json("POST", "/v1/profiles", {"command": "x" * MIB, "records": []})
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(daemon.request, "POST", "/v1/occupancy", b"[]" * 10 * MIB, None, JSON)
        holder.close()
        assert waiting.result().status == 400


def test_base64_may_be_wrapped_but_not_damaged(daemon):
    def ask(text, status):
        return daemon.json("POST", "/v1/occupancy", {"file": {"base64": text}}, status=status)

    log = (ROOT / "tests/fixtures/binary/ptxas.txt").read_bytes()
    for padding in (b"", b"\n", b"\n\n"):
        wrapped = base64.encodebytes(log + padding).decode().replace("\n", "\r\n")
        assert ask(wrapped, 200) == ask(base64.b64encode(log).decode(), 200)
    for damaged in ("QUJ", "QU=D", "QQ==QUJD", "Q===", "QUJD----", "QU-DQUJD", "QU*D"):
        assert ask(damaged, 400)["detail"] == "file.base64: not base64"
