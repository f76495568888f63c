import compileall

import pytest

from project import ROOT, Project

# Hundreds of tests start the command, and where bytecode is off each would compile it again.
compileall.compile_dir(ROOT / "conformance/onehead", quiet=2)


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)
