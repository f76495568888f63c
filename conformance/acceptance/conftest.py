"""Slower tests of the product as it is installed, documented, and seen by clients and browsers."""

import pytest

from project import Project


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)
