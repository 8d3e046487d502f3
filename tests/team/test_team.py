"""A team's day, with a process and a home for each person, and one daemon."""

import json
import subprocess
import sys
import time

import pytest
from support.bindings import ENVIRONMENT, loads_the_library
from support.program import ROOT, Warpfit
from support.specs import looping_spec

# Answers each line with the block that it would launch, after asking the daemon again.
APPLICATION = """
import sys, warpfit
client = warpfit.Client()
kernel = client.kernel("k", "n", device=sys.argv[1])
for _ in sys.stdin:
    client.wait_ready(60)
    plan = kernel.plan(1024)
    print(plan.match, plan.block[0], flush=True)
"""


class Person(Warpfit):
    """Has a git checkout with the kernel `k`, in which each command runs."""

    def __init__(self, name, daemon, tmp_path):
        super().__init__(tmp_path / name)
        self.env |= {"WARPFIT_USER": name, "WARPFIT_TOKEN": daemon.token}
        self.url = daemon.url
        self.checkout = self.home / "checkout"
        self.checkout.mkdir(parents=True)
        self.git("init")

    def git(self, *words):
        author = ("-c", "user.name=test", "-c", "user.email=test@example.invalid")
        return subprocess.check_output(
            ["git", *author, *words], cwd=self.checkout, text=True, env=self.env
        ).strip()

    def commit(self, steps, block):
        looping_spec(
            self.checkout / "k", steps, 1024, parameters={"bx": [block]}, default={"bx": block}
        )
        self.git("add", ".")
        self.git("commit", "--message", "Edit the kernel")
        return self.git("rev-parse", "HEAD")

    def ask(self, *words, status=0):
        return self.run(*words, "--server", self.url, cwd=self.checkout, status=status)


@pytest.fixture
def application(warpfit, daemon, opencl, tmp_path):
    """A function that gives what a running application would launch now."""
    env = Warpfit(tmp_path / "third").env | ENVIRONMENT
    env |= {"WARPFIT_URL": daemon.url, "PYTHONPATH": str(ROOT / "client/python")}
    command = [sys.executable, "-c", APPLICATION, opencl["key"]]
    process = subprocess.Popen(
        command, env=env, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    )
    warpfit.started.append(process)

    def launch():
        print(file=process.stdin, flush=True)
        return process.stdout.readline().strip()

    return launch


@loads_the_library
def test_two_people_tune_branches_while_a_thirds_application_keeps_its_plans(
    daemon, opencl, application, tmp_path
):
    first, second = (Person(name, daemon, tmp_path) for name in ("first", "second"))
    on = ("--device", opencl["id"])
    baseline = tmp_path / "baseline.json"
    first.commit(steps=64, block=64)
    first.ask("tune", "k", *on)
    first.ask("check", "k", *on, "--save-baseline", baseline)
    released = daemon.get("/v1/kernels/k")["hash"]
    assert application() == "exact 64"

    commits = [first.commit(steps=32, block=128), second.commit(steps=6400, block=256)]
    untuned = second.ask("check", "k", *on, "--baseline", baseline, status=1)
    assert "k at n=1024" in untuned.stderr and "untuned" in untuned.stderr
    sweeps = [
        person.start(
            "tune",
            "k",
            *on,
            "--draft",
            "--note",
            note,
            "--json",
            "--server",
            daemon.url,
            cwd=person.checkout,
        )
        for person, note in ((first, "50% fewer steps"), (second, "più lento"))
    ]
    while any(sweep.poll() is None for sweep in sweeps):
        assert application() == "exact 64"
        time.sleep(0.1)
    assert [sweep.returncode for sweep in sweeps] == [0, 0]
    assert application() == "exact 64"
    compared = json.load(sweeps[1].stdout)["results"][0]["last_version"]
    assert compared["version"] == released and "slower" in compared["text"]
    assert "bx=256" in second.ask("query", "./k").stdout

    first.ask("check", "k", *on, "--baseline", baseline)
    slower = second.ask("check", "k", *on, "--baseline", baseline, status=1)
    assert "k at n=1024" in slower.stderr and "slower than the baseline" in slower.stderr

    labels = {sweep["by"]["note"]: sweep["by"] for sweep in daemon.get("/v1/sweeps")["sweeps"][:2]}
    assert [labels[note]["commit"] for note in ("50% fewer steps", "più lento")] == commits
    for shown in (first.ask("sweeps").stdout, first.ask("history", "k").stdout, daemon.log):
        assert "second@" in shown and f"at {commits[1][:8]}: più lento" in shown

    first.ask("register", "k")
    assert application() == "exact 128"
    second.ask("register", f"k@{released[:8]}", "--note", "back")
    assert application() == "exact 64"
    assert "is registered, for second@" in daemon.log

    # The second person goes on alone, and sends the results later.
    second.commit(steps=16, block=32)
    second.run("tune", "k", *on, "--db", "laptop.db", cwd=second.checkout)
    assert "is current there but not here" in second.ask("merge", "laptop.db").stdout
    assert "0 trials and 0 winners" in second.ask("merge", "laptop.db").stdout
    assert application() == "exact 64"
    second.ask("merge", "laptop.db", "--promote")
    assert application() == "exact 32"
