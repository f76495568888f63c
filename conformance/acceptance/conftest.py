"""Slower tests of the product as it is installed, documented, and seen by clients and browsers."""

import shutil

import pytest
from playwright.sync_api import sync_playwright

from project import Project, need

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


@pytest.fixture(scope="module")
def browser():
    path = shutil.which("chromium") or need("google-chrome")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=QUIET)
        yield browser
        browser.close()
