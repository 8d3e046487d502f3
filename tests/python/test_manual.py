"""Runs the manual's Python examples. test_tutorial.py runs the tutorial's."""

import re

import pytest
from support.bindings import loads_the_library
from support.program import ROOT

pytestmark = loads_the_library

GPU_PACKAGES = re.compile(r"^(?:import|from) (cupy|numba|torch)\b", re.M)


def examples():
    """Each section's code, which is one program."""
    for page in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]:
        for section in page.read_text().split("\n##") if page.name != "tutorial.md" else []:
            if code := "\n".join(re.findall(r"(?s)```python\n(.*?)```", section)):
                title = section.partition("\n")[0].strip("# ")
                marks = [pytest.mark.gpu] if GPU_PACKAGES.search(code) else []
                yield pytest.param(code, id=f"{page.stem}: {title}", marks=marks)


@pytest.mark.parametrize("code", list(examples()))
def test_an_example_runs_as_written(wf, code, request, tmp_path, monkeypatch):
    packages = GPU_PACKAGES.findall(code)
    request.getfixturevalue("cuda" if packages else "opencl")
    for package in packages:
        pytest.importorskip(package)
    monkeypatch.chdir(tmp_path)
    script = tmp_path / "example.py"  # Numba reads a kernel's source.
    script.write_text(code)
    exec(compile(code, script, "exec"), {"__name__": "__main__"})
