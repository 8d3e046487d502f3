"""`collect` on a job whose tasks the test runs itself, as Slurm would."""

import subprocess

from support.specs import slow_spec
from support.stores import stored_trials


def test_a_task_whose_store_is_lost_has_failed_and_runs_again(warpfit, opencl, tmp_path):
    for tool, reply in {
        "sbatch": "echo 42",
        "scontrol": "echo; echo MaxArraySize = 9",
        "squeue": "",
    }.items():
        (tmp_path / tool).write_text(f"#!/bin/sh\n{reply}\n")
        (tmp_path / tool).chmod(0o755)
    warpfit.env["PATH"] = f"{tmp_path}:{warpfit.env['PATH']}"
    job = tmp_path / "job"

    def run_task(first, index=0):
        env = {**warpfit.env, "SLURM_ARRAY_TASK_ID": str(index)}
        subprocess.run(["sh", job / "task.sh", first], env=env, check=True, capture_output=True)

    spec = slow_spec(tmp_path / "k", configs=4)
    warpfit.run("submit", spec, "--shards", 2, "--folder", job)
    for task in (("0", 0), ("0", 1), ("final", 0)):
        run_task(*task)
    for lose in (lambda file: file.unlink(), lambda file: file.write_bytes(b"")):
        lose(job / "stores/final.db")
        (failed,) = warpfit.json("collect", job, status=1)["failed"]
        assert failed["task"] == "final" and "gone or empty" in failed["reason"]
        assert len(stored_trials(warpfit)) == 4
    (job / "stores/1.db").unlink()
    assert [each["task"] for each in warpfit.json("collect", job, status=1)["failed"]] == ["1"]
    warpfit.run("submit", "--retry", "--folder", job)
    run_task("0", 1)
    run_task("final")
    assert warpfit.json("collect", job)["merged"] == {"trials": 0, "verdicts": 1}
