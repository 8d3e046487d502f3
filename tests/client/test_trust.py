"""Whose daemon a client or the CLI will talk to, and what it does when that daemon stalls."""

import os
import signal
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from support.daemon import Daemon
from support.program import BUILD, ROOT

WEIGH = ROOT / "tests/client/kernels/weigh"
ANOTHER_PERSON, A_SERVICE = 54321, 321

# Listens as a user, prints the port and each request's head, and relays to another port.
RELAY = """
import os, socket, sys
user, port, target = map(int, sys.argv[1:])
"".encode("idna")
os.setuid(user)
listener = socket.create_server(("127.0.0.1", port))
print(listener.getsockname()[1], flush=True)
while True:
    with listener.accept()[0] as caller, socket.socket() as daemon:
        try:
            if request := caller.recv(1 << 20):
                print(request, flush=True)
                daemon.connect(("127.0.0.1", target))
                daemon.sendall(request)
                while reply := daemon.recv(1 << 20):
                    caller.sendall(reply)
        except OSError:
            pass
"""


class Relay:
    """A process of some user that holds a port, and answers as the daemon at `target` does."""

    def __init__(self, warpfit, user, target, port=0):
        if user != os.geteuid():
            uids = Path("/proc/self/uid_map").read_text().split()
            if os.geteuid() != 0 or int(uids[2]) <= user:
                pytest.skip("only root can start a process as another user")
        self.process = subprocess.Popen(
            [sys.executable, "-c", RELAY, *map(str, (user, port, target))],
            stdout=subprocess.PIPE,
            text=True,
        )
        warpfit.started.append(self.process)
        self.url = f"http://127.0.0.1:{int(self.process.stdout.readline())}"

    def heard(self):
        self.process.kill()
        return self.process.stdout.read()


def launch(warpfit, **variables):
    """Runs an application that launches `weigh`, with an empty cache and its log on."""
    with tempfile.TemporaryDirectory(dir=warpfit.home) as cache:
        return subprocess.run(
            [BUILD / "bin/client_opencl_application", "4096"],
            env=warpfit.env | {"XDG_CACHE_HOME": cache, "WARPFIT_LOG": "1", **variables},
            capture_output=True,
            text=True,
            timeout=300,
        )


@pytest.fixture
def tuned_daemon(warpfit, opencl):
    warpfit.run("tune", WEIGH, "--device", opencl["id"], "--budget", 1)
    return Daemon(warpfit)


def test_another_persons_daemon_is_used_only_once_it_is_named(warpfit, tuned_daemon):
    relay = Relay(warpfit, ANOTHER_PERSON, tuned_daemon.port)
    (tuned_daemon.folder / "url").write_text(relay.url)
    refused = launch(warpfit)
    assert refused.returncode == 1
    assert f"another user (uid {ANOTHER_PERSON})" in refused.stderr
    assert f"WARPFIT_URL={relay.url}" in refused.stderr
    assert relay.heard() == ""

    relay = Relay(warpfit, ANOTHER_PERSON, tuned_daemon.port)
    assert "0 wrong" in launch(warpfit, WARPFIT_URL=relay.url).stdout
    assert "/variants/" in relay.heard()


def test_a_system_accounts_daemon_needs_no_naming_and_gets_no_token(warpfit, tuned_daemon):
    relay = Relay(warpfit, A_SERVICE, tuned_daemon.port)
    (tuned_daemon.folder / "url").write_text(relay.url)
    assert "0 wrong" in launch(warpfit).stdout
    heard = relay.heard()
    assert "/variants/" in heard and "Bearer" not in heard


@pytest.mark.parametrize("user", [os.geteuid(), ANOTHER_PERSON], ids=["same user", "another user"])
def test_the_next_owner_of_a_killed_daemons_port_gets_no_token(warpfit, daemon, user):
    assert "token" not in warpfit.run("delete", "k", "--server", daemon.url, status=2).stderr
    daemon.stop(kill=True)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        relay = Relay(warpfit, user, closed.getsockname()[1], port=daemon.port)
        warpfit.run("delete", "k", "--server", daemon.url, status=1)
        warpfit.run("kernels", "--server", daemon.url, status=1)
    heard = relay.heard()
    assert "DELETE /v1/kernels/k" in heard and "GET /v1/kernels" in heard
    assert daemon.token not in heard and daemon.read_token not in heard


def test_a_command_names_a_stalled_daemon_without_waiting_out_its_call(warpfit, daemon):
    daemon.process.send_signal(signal.SIGSTOP)
    done = warpfit.run("query", "k", "--server", daemon.url, status=1)
    assert f"{daemon.url}: no answer within 6 s: the daemon is stalled" in done.stderr
