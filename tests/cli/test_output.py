"""What the program does when its standard output cannot be written."""

import subprocess

import pytest
from support.specs import write_spec


@pytest.mark.parametrize(
    "command", [["--help"], ["kernels"], ["kernels", "--json"], ["hash", "."], ["space", "."]]
)
def test_output_that_is_lost_to_a_full_disk_fails_the_command(warpfit, tmp_path, command):
    with open("/dev/full", "w") as full:
        options = {"stdout": full, "stderr": subprocess.PIPE, "cwd": write_spec(tmp_path / "k")}
        process = warpfit.start(*command, **options)
        complaint = process.communicate(timeout=120)[1]
    assert process.returncode == 1 and "cannot write to standard output" in complaint
