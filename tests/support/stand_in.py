"""The stand-in driver of tests/optimize/stand_in, and the program that uses it."""

import pytest
from support.program import BUILD, ROOT

CODE = ROOT / "tests/optimize/stand_in/kernels.ptx"
PROGRAM = [BUILD / "bin/stand_in_program", CODE]


def use_stand_in(warpfit):
    if not (BUILD / "stand_in").exists():
        pytest.skip("the stand-in driver needs CUDA's and CUPTI's headers")
    warpfit.env["CUDA_HOME"] = str(BUILD / "stand_in")
    warpfit.env["LD_LIBRARY_PATH"] = str(BUILD / "stand_in/lib")


def steps_file(warpfit, text):
    """The program's standard input, in a form that can be read again."""
    path = warpfit.home.parent / "the steps.txt"
    path.write_text(text)
    return path.open()


def optimize(warpfit, *options, launches="2 2", quirk="", command=PROGRAM):
    """The result for `scale`."""
    warpfit.env["STAND_IN_QUIRK"] = quirk
    with steps_file(warpfit, launches) as given:
        return warpfit.json("optimize", *options, "--", *command, stdin=given)["kernels"][0]
