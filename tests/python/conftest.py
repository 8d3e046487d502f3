import importlib
import os

import pytest
from support.bindings import ENVIRONMENT
from support.program import ROOT


@pytest.fixture
def wf(warpfit, monkeypatch):
    """The Python package, with the home of the `warpfit` fixture."""
    for name in os.environ.keys() - warpfit.env.keys():
        monkeypatch.delenv(name)
    for name, value in (warpfit.env | ENVIRONMENT).items():
        monkeypatch.setenv(name, value)
    monkeypatch.syspath_prepend(ROOT / "client" / "python")
    return importlib.import_module("warpfit")


@pytest.fixture
def kt(wf):
    return importlib.import_module("warpfit.kernel_tuner")
