"""Follows docs/tutorial.md: writes and edits its files, and runs its commands."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support.program import BUILD, ROOT, SANITIZED

# A block of code, with the file that the line before it names.
BLOCK = re.compile(r"(?s)(?:`([\w./]+)`( now holds)?:\n\n)?```(\w+)\n(.*?)```")


def patched(text, diff):
    def side(marks):
        return "".join(line[1:] for line in diff.splitlines(keepends=True) if line[0] in marks)

    assert text.count(side(" -")) == 1
    return text.replace(side(" -"), side(" +"))


@pytest.mark.skipif(SANITIZED, reason="a plain program cannot load a library with sanitizers")
def test_the_tutorial_works_as_written(warpfit, tmp_path):
    if not shutil.which("nvcc"):
        pytest.skip("nvcc is not installed")
    # An installed tree may be given, for a machine that has no build folder.
    prefix = Path(os.environ.get("WARPFIT_INSTALLED", tmp_path / "prefix"))
    if not prefix.exists():
        subprocess.run(["cmake", "--install", BUILD, "--prefix", prefix], check=True)
    env = {**warpfit.env, "PATH": f"{prefix / 'bin'}:{os.environ['PATH']}"}
    for compiler in Path(sys.executable).parent.glob("*-conda-linux-gnu-g++"):
        env["CXX"] = env["CUDAHOSTCXX"] = str(compiler)
    has_gpu = any(device["backend"] == "cuda" for device in warpfit.json("devices")["devices"])
    work = tmp_path / "work"
    printed = []
    for name, holds, language, block in BLOCK.findall((ROOT / "docs/tutorial.md").read_text()):
        file = work / name
        if holds:
            assert file.read_text() == block
        elif name:
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(patched(file.read_text(), block) if language == "diff" else block)
        elif language == "sh" and (has_gpu or "need a GPU" not in block):
            done = subprocess.run(
                ["bash", "-ec", block], cwd=work, env=env, capture_output=True, text=True
            )
            assert done.returncode == 0, done.stdout + done.stderr
            printed.append(done.stdout)

    assert "relax at cells=4000000 for sm_90" in printed[2] and "6 ok" in printed[2]
    if not has_gpu:
        assert "There is no GPU" in printed[-1]
        return
    tuned, edited, tuned_again = printed[3:]
    assert "nearest" in tuned and (work / "relax.html").exists()
    assert "The plan is" not in edited and "Launched 64 threads" in edited
    assert re.search(r"The plan is bx=(\d+)\.\nLaunched \1 threads", tuned_again)
