"""Slower tests of the product as it is installed, documented and shown in a browser."""

import pytest

from project import Project


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)
