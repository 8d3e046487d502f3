"""`warpfit occupancy` on builds' logs: linked, mixed or cut, and with the tools' warnings."""

import re
import shutil
import subprocess

import pytest
from support.program import ROOT

FIXTURES = ROOT / "tests" / "fixtures" / "binary"
RESOURCES = ("registers", "static_shared", "barriers", "local_bytes")
IGNORED = ".minnctapersm will be ignored"

needs_toolkit = pytest.mark.skipif(not shutil.which("nvcc"), reason="nvcc is not on PATH")


def log_of(*words):
    return subprocess.run(list(map(str, words)), check=True, capture_output=True, text=True).stderr


def figures(answer, names=RESOURCES):
    return {row["name"]: [row[name] for name in names] for row in answer["kernels"]}


def report_of(kernel):
    """The four lines that ptxas printed for one kernel."""
    lines = (FIXTURES / "ptxas.txt").read_text().splitlines(keepends=True)
    start = next(i for i, line in enumerate(lines) if f"function '{kernel}'" in line)
    return lines[start : start + 4]


@pytest.fixture(scope="module")
def separate_ptx(tmp_path_factory):
    paths = [tmp_path_factory.mktemp("ptx") / f"{name}.ptx" for name in ("kernels", "function")]
    for path in paths:
        log_of("nvcc", "-ptx", "-rdc=true", FIXTURES / f"separate_{path.stem}.cu", "-o", path)
    return paths


@needs_toolkit
@pytest.mark.parametrize("arch", ["sm_80", "sm_90", "sm_120"])
def test_a_separately_compiled_builds_log_reads_as_its_linked_code(
    warpfit, separate_ptx, tmp_path, arch
):
    cubins = [tmp_path / f"{path.stem}.cubin" for path in separate_ptx]
    compiling = "".join(
        log_of("ptxas", "-v", "-c", f"-arch={arch}", ptx, "-o", cubin)
        for ptx, cubin in zip(separate_ptx, cubins, strict=True)
    )
    linking = log_of("nvlink", "-v", f"-arch={arch}", *cubins, "-o", tmp_path / "linked.cubin")
    truth = warpfit.json("occupancy", tmp_path / "linked.cubin")
    assert figures(truth)["caller"][0] > 200
    spills = figures(truth, ["spill_bytes"])
    assert spills["caller"][0] <= max(map(int, re.findall(r"(\d+) bytes spill stores", compiling)))
    assert spills["caller"] > spills["alone(float*)"] == [0]

    whole = warpfit.json("occupancy", "-", input=compiling + linking)
    assert figures(whole) == figures(truth)
    assert not any("-Xnvlink" in text for text in whole["warnings"] + whole["assumptions"])
    alone = warpfit.json("occupancy", "-", "--arch", arch, input=linking)
    assert figures(alone)["caller"] == figures(truth)["caller"]
    assert "link with `-Xnvlink -v`" in warpfit.run("occupancy", "-", input=compiling).stderr

    for log in (compiling, linking, compiling + linking):
        asked = ("occupancy", "-", "--arch", arch, "--no-spills", "--kernel")
        failed = warpfit.run(*asked, "caller", input=log, status=1)
        assert f"caller on {arch}: the log does not show whether it spills" in failed.stderr
    warpfit.run(*asked, "alone", input=compiling + linking)


@needs_toolkit
def test_what_a_called_function_spills_counts_for_its_kernel_as_in_the_cubin(warpfit, tmp_path):
    source, cubin = tmp_path / "whole.cu", tmp_path / "whole.cubin"
    parts = [(FIXTURES / f"separate_{name}.cu").read_text() for name in ("function", "kernels")]
    source.write_text("".join(parts))
    log = log_of(
        "nvcc", "-cubin", "-arch=sm_90", "-maxrregcount=64", "-Xptxas=-v", source, "-o", cubin
    )
    logged = figures(warpfit.json("occupancy", "-", input=log), ["spill_bytes"])
    assert logged == figures(warpfit.json("occupancy", cubin), ["spill_bytes"])
    assert logged["caller"][0] > 0


@needs_toolkit
@pytest.mark.parametrize("form", ["NVRTC", "nvcc", "ptxas", "log"])
def test_ptxass_warning_that_it_ignores_launch_bounds_is_passed_on(warpfit, tmp_path, form):
    path = tmp_path / "k.cu"
    host_code = "int main() { k<<<1, 1>>>(nullptr); }" if form == "nvcc" else ""
    path.write_text("__global__ void __launch_bounds__(256, 8) k(int* y) { *y = 3; }\n" + host_code)
    if form == "ptxas":
        log_of("nvcc", "-ptx", path, "-o", path := tmp_path / "k.ptx")
    if form == "log":
        path = FIXTURES / "nvlink.txt"
    assert IGNORED in warpfit.run("occupancy", path, "--arch", "sm_89").stderr
    if form != "nvcc":
        assert IGNORED not in warpfit.run("occupancy", path, "--arch", "sm_90").stderr


@pytest.mark.parametrize("order", ["sssppppS", "spsssppp", "ppppsss", "S"])
def test_a_mixed_or_cut_log_does_not_let_a_kernel_that_spills_pass(warpfit, order):
    """Each letter is the next line of `spills` or of `plain`; S is the last of `spills`."""
    reports = {"s": iter(report_of("spills")), "p": iter(report_of("plain"))}
    log = "".join(report_of("spills")[-1] if of == "S" else next(reports[of]) for of in order)
    asked = ("-", "--arch", "sm_90", "--no-spills")
    answer = warpfit.json("occupancy", *asked, input=log, status=1)
    (failure,) = answer["failures"]
    assert ("whether it spills" if order == "S" else "spills 80 bytes") in failure
    assert answer["warnings"] or order == "S"


def test_a_kernel_that_is_cut_short_fails_only_the_checks_that_cover_it(warpfit):
    log = "".join(report_of("plain") + report_of("spills")[:1])
    assert "spills on sm_90a: left out" in warpfit.run("occupancy", "-", input=log).stderr
    warpfit.run("occupancy", "-", "--min-occupancy", 10, input=log, status=1)
    warpfit.run("occupancy", "-", "--min-occupancy", 10, "--kernel", "plain", input=log)
    only_cut = "".join(report_of("spills")[:3])
    assert "cut short" in warpfit.run("occupancy", "-", input=only_cut, status=2).stderr


def test_the_table_marks_an_assumed_block_and_says_what_a_log_lacks(warpfit):
    text = warpfit.run("occupancy", FIXTURES / "ptxas.txt").stdout
    assert " 256* " in text and "A log does not show launch bounds" in text
    assert "occupancy may be far lower" in text and "`-rdc`" in text
    given = warpfit.run("occupancy", FIXTURES / "ptxas.txt", "--block", 32).stdout
    assert " 32 " in given and "block is assumed" not in given and "far lower" not in given
