"""Runs what the manual shows, page by page, in a scratch copy of the repository.

A comment on the line before a block can say `not run: REASON`, `exit N`, or `file: NAME` to have
the block saved under that name for the commands that follow.
"""

import json
import os
import re
import shutil
import sys
from pathlib import Path

import pytest
import yaml

from onehead.gate import config
from project import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^(?:<!-- ([^\n]*?) -->\n)?```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
# Without our own tests, which each `pytest` that the manual shows would collect.
BULKY = shutil.ignore_patterns(
    ".git", ".cache", ".venv", "__pycache__", "node_modules", ".*_cache", "test_*.py", "conftest.py"
)


def _run(project, language, code):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    if language == "sh":
        return project.run(["bash", "-e", "-c", code], PATH=path)
    project.write("test_from_the_manual.py", code)
    return project.pytest("test_from_the_manual.py")


@pytest.mark.parametrize(
    "page",
    [PAGES[0], *(pytest.param(page, marks=pytest.mark.slow) for page in PAGES[1:])],
    ids=lambda page: page.name,
)
def test_commands_and_code(page, project):
    shutil.copytree(ROOT, project.folder, ignore=BULKY, dirs_exist_ok=True)
    for note, language, code in BLOCK.findall(page.read_text("utf-8")):
        if note.startswith("file: "):
            project.write(note.removeprefix("file: "), code)
        elif language == "toml":
            assert config.load(project.write("from_the_manual.toml", code)).table
        elif language in ("json", "yaml"):
            assert (json.loads if language == "json" else yaml.safe_load)(code)
        elif language in ("sh", "python") and not note.startswith("not run: "):
            outcome = _run(project, language, code)
            wanted = int(note.removeprefix("exit ")) if note.startswith("exit ") else 0
            assert outcome.code == wanted, f"{code}\n{outcome.out}\n{outcome.err}"


@pytest.mark.parametrize("page", [*PAGES, ROOT / "spec/SPEC.md"], ids=lambda page: page.name)
def test_links(page):
    for link in re.findall(r"\]\((?!https?:)([^) ]+)\)", BLOCK.sub("", page.read_text("utf-8"))):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        assert target.exists(), link
        if anchor and target.suffix == ".md":
            headings = re.findall(r"^#+ (.+)$", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


def test_what_is_made_by_a_command_is_up_to_date(project):
    outcome = project.run([sys.executable, ROOT / "conformance/manual/refresh.py", "--check"])
    assert outcome.code == 0, outcome.out + outcome.err
