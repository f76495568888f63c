import compileall
import gc
from contextlib import closing

import pytest

import few_cases
from onehead.checking.cases import fixed
from project import ROOT, Project

# Hundreds of tests start the command, and where bytecode is off each would compile it again.
compileall.compile_dir(ROOT / "conformance/onehead", quiet=2)
# As the command does: a check makes millions of objects and hardly a cycle.
gc.set_threshold(100_000)


def pytest_configure(config):
    for marker in (
        "families(*names): its checks need these families of fixed cases beside few_cases.FEW",
        "every_family: its checks have every fixed case, and its commands start as a user's do",
    ):
        config.addinivalue_line("markers", marker)


@pytest.fixture(autouse=True)
def families(request, monkeypatch):
    """The names of the families that this test's checks run, or None for all."""
    if request.node.get_closest_marker("every_family"):
        return None
    more = [name for marker in request.node.iter_markers("families") for name in marker.args]
    names = [*few_cases.FEW, *more]
    monkeypatch.setattr(fixed, "families", few_cases.only(names))
    return names


@pytest.fixture(scope="session")
def warm():
    with closing(few_cases.Warm()) as server:
        yield server


@pytest.fixture
def project(tmp_path, families, warm):
    return Project(tmp_path, families, warm)
