"""`submit` and `collect`, against real Slurm on loopback."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest
from support.daemon import wait_for
from support.program import ROOT, Warpfit
from support.specs import slow_spec, tune, write_spec
from support.stores import sql


@pytest.fixture(scope="module")
def slurm():
    """A folder of Slurm's commands, which work on the cluster."""
    if not shutil.which("slurmctld") or os.geteuid() != 0:
        pytest.skip("this needs Slurm's daemons, and root to give them a network of their own")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        folder.chmod(0o755)
        command = ["unshare", "--net", "--uts", ROOT / "tests/cluster/one_node.sh", folder]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as cluster:
            assert cluster.stdout.readline() == b"started\n"
            for tool in ("sbatch", "scancel", "scontrol", "sinfo", "squeue"):
                enter = f"nsenter --target {cluster.pid} --net --uts {shutil.which(tool)}"
                if tool == "squeue":  # It hides nothing from root.
                    enter = enter.replace("--uts", "--uts --setuid 65534 --setgid 65534")
                (folder / tool).write_text(
                    f'#!/bin/sh\nSLURM_CONF={folder}/slurm.conf exec {enter} "$@"\n'
                )
                (folder / tool).chmod(0o755)
            try:
                wait_for(lambda: "idle" in subprocess.getoutput(f"{folder}/sinfo"), timeout=60)
                yield folder
            finally:
                cluster.terminate()


@pytest.fixture
def cluster(warpfit, slurm):
    warpfit.env["PATH"] = f"{slurm}:{warpfit.env['PATH']}"
    return lambda tool, *words: subprocess.check_output([slurm / tool, *words], text=True)


def trials_in(warpfit):
    return set(sql(warpfit, "SELECT size, config FROM trials JOIN series ON series.id = series"))


def test_shards_merge_into_the_trials_of_one_machine(warpfit, cluster, daemon, opencl, tmp_path):
    spec = slow_spec(tmp_path / "k", configs=12)
    folder = tmp_path / "it's a $(job) `folder` %j"
    sizes = ("--size", "n=64", "--size", "n=128")
    options = ("--partition", "tuning", "--constraint", "fast", "--time", "10", "--shards", 3)
    job = warpfit.json(
        "submit", spec, "--folder", folder, "--device", opencl["id"], *sizes, *options
    )
    assert len(job["jobs"]) == 3, "six tasks make two arrays here, and then the final task"
    wait_for(lambda: not cluster("squeue", "--noheader"), timeout=400)

    collected = warpfit.json("collect", folder, "--server", daemon.url)
    assert (collected["state"], collected["merged"]) == ("done", {"trials": 24, "verdicts": 2})
    assert warpfit.json("collect", folder)["merged"] == {"trials": 0, "verdicts": 0}
    alone = Warpfit(tmp_path / "one machine")
    tune(alone, spec, opencl, *sizes)
    assert trials_in(warpfit) == trials_in(alone)
    assert daemon.get("/v1/kernels/k/plan?size=n=128")["match"] == "exact"
    assert len(sql(warpfit, "SELECT 1 FROM trials WHERE finalist")) >= 2 * 7


def test_a_requeued_task_resumes_and_a_killed_one_is_run_again_alone(
    warpfit, cluster, opencl, tmp_path
):
    folder = tmp_path / "job"
    spec = slow_spec(tmp_path / "k", configs=300)
    array, _ = warpfit.json(
        "submit", spec, "--folder", folder, "--device", opencl["id"], "--shards", 2
    )["jobs"]

    def progress(task):
        return sql(
            folder / f"stores/{task}.db", "SELECT config, details ->> 'elapsed_s' FROM trials"
        )

    # The tasks share one device, so they run in turn.
    task = wait_for(lambda: [task for task in "01" if len(progress(task)) > 3])[0]
    cluster("scontrol", "requeue", f"{array}_{task}")
    wait_for(
        lambda: "PD" in cluster("squeue", "--noheader", "--format=%t", "--jobs", f"{array}_{task}")
    )
    before_requeue = set(progress(task))
    # A node refuses a job that starts in the very second in which it ended there.
    cluster("scontrol", "update", f"JobId={array}_{task}", "StartTime=now+2")
    wait_for(lambda: len(progress(task)) > len(before_requeue), timeout=400)
    cluster("scancel", "--signal=KILL", "--full", f"{array}_{task}")
    wait_for(lambda: not cluster("squeue", "--noheader"), timeout=400)

    failed = warpfit.json("collect", folder, status=1)
    assert (failed["done"], [each["task"] for each in failed["failed"]]) == (1, [task])
    assert 0 < len(trials_in(warpfit)) < 300 and sql(warpfit, "SELECT 1 FROM verdicts") == []
    assert warpfit.json("submit", "--retry", "--folder", folder)["tasks"] == [int(task)]
    wait_for(lambda: not cluster("squeue", "--noheader"), timeout=400)
    assert warpfit.json("collect", folder)["state"] == "done"
    assert len(trials_in(warpfit)) == 300 and before_requeue <= set(progress(task))


def test_any_option_reaches_slurm_and_a_hidden_partitions_job_is_seen(warpfit, cluster, tmp_path):
    folder = ("--folder", tmp_path / "job")
    options = ("--sbatch", "hold", "--sbatch=--comment=it's #1", "--sbatch", "job-name=mine")
    submit = ("submit", write_spec(tmp_path), "--partition", "unlisted", "--mem", "1M")
    jobs = warpfit.json(*submit, *folder, *options)["jobs"]
    try:
        assert cluster("squeue", "--noheader") == ""
        told = cluster("squeue", "--all", "--noheader", "--format=%j|%m|%k")
        assert told == "mine|1M|it's #1\n" * 2
        assert "Slurm" in warpfit.run("submit", "--retry", *folder, status=2).stderr
    finally:
        cluster("scancel", *jobs)


def test_slurm_s_refusal_is_passed_on(warpfit, cluster, tmp_path):
    submit = ("submit", write_spec(tmp_path), "--folder", tmp_path / "job")
    assert "partition" in warpfit.run(*submit, "--partition", "absent", status=1).stderr
    assert not (tmp_path / "job" / "job.json").exists()


def test_a_dry_run_prints_the_script_and_keeps_names_as_text(warpfit, tmp_path):
    submit = ("submit", write_spec(tmp_path), "--dry-run", "--folder", tmp_path / "a'b")
    script = warpfit.run(
        *submit, "--gres", "gpu:h100:1", "--account", "lab", "--time", "1:30:00"
    ).stdout
    assert "#SBATCH --gres=gpu:h100:1\n" in script and "#SBATCH --account=lab\n" in script
    assert "a'\\''b'" in script and not (tmp_path / "a'b").exists()
    assert "--account" in warpfit.run(*submit, "--account", "lab\nreboot", status=2).stderr
    for option in ("array=1-9", "arr=1-9", "-G", "mem=1\n#SBATCH --wrap=reboot", "x y"):
        warpfit.run(*submit, f"--sbatch={option}", status=2)
    assert "no kernel has" in warpfit.run(*submit, "--size", "m=3", status=2).stderr
