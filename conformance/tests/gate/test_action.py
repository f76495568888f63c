"""The Action's run step, and baselines of projects that live in another interpreter."""

import json
import os
import shutil
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

from onehead.core.files import relative, split_words
from onehead.gate.config import Config
from onehead.gate.owners import Owners
from project import ROOT

MAPPING_FINDER = """
import importlib.machinery, sys
class Finder:
    def find_spec(name, path=None, target=None):
        return importlib.machinery.PathFinder.find_spec(name, [{!r}]) if name == "app" else None
sys.meta_path.append(Finder)
"""


def environment(folder):
    """Its interpreter and its folder of packages."""
    venv.create(folder, symlinks=os.name != "nt")
    scripts = folder / ("Scripts" if os.name == "nt" else "bin")
    pattern = f"**/{Path(sysconfig.get_path('purelib')).name}"
    return str(scripts / ("python.exe" if os.name == "nt" else "python")), next(
        folder.glob(pattern)
    )


def step(project, args, command="audit", python=sys.executable, **variables):
    temporary = project.report_path.parent
    outcome = project.run(
        [sys.executable, "-I", "-m", "onehead.cli.github"],
        INPUT_COMMAND=command,
        INPUT_ARGS=args,
        INPUT_PYTHON=python,
        RUNNER_TEMP=str(temporary),
        GITHUB_WORKSPACE=str(temporary / "project"),
        GITHUB_STEP_SUMMARY=str(temporary / "summary"),
        GITHUB_OUTPUT=str(temporary / "output"),
        **variables,
    )
    outputs = dict(line.split("=", 1) for line in (temporary / "output").read_text().splitlines())
    if os.path.exists(outputs["report"]):
        outcome.report = json.loads(Path(outputs["report"]).read_bytes())
    return outcome


@pytest.mark.parametrize("install", ["path file", "finder", "copy"])
def test_a_module_has_one_owner_however_it_is_installed(project, install):
    project.write("backend/app/__init__.py", "raise SystemExit('was imported')")
    project.write("backend/app/context.py", "def build(): ...")
    project.write("another/app/context.py", "def build(): 'not this one'")
    backend = project.folder / "backend"
    python, packages = environment(project.folder / ".venv")
    if install == "copy":
        shutil.copytree(backend / "app", packages / "app")
    else:
        packages.joinpath("finder.py").write_text(MAPPING_FINDER.format(str(backend)))
        packages.joinpath("a.pth").write_text(
            "import finder" if install == "finder" else str(backend)
        )
    config = Config(project.folder)
    owners = Owners(project.folder, config)
    setup = config.unnamed("check", "app.context:build", {"python": python})
    assert owners.name_of(setup) == "backend/app/context.py:build"
    assert "app.context:build" in owners.names_of(setup)
    assert owners.exists("app.context:build", python)
    assert not owners.exists("app.context:build")


@pytest.mark.slow
@pytest.mark.parametrize("start", ["../", ""], ids=["working directory", "workspace"])
@pytest.mark.every_family
def test_the_action_finds_a_relative_python_and_the_baseline(project, start):
    project.write("backend/app/__init__.py", "")
    project.write("backend/app/context.py", "def build(m, b): return [*m, *m]")
    flags = "--examples 0 --profile openai --only no-append"
    project.check("backend/app/context.py:build", *flags.split(), "--update-baseline")
    python, packages = environment(project.folder / ".venv")
    packages.joinpath("a.pth").write_text(str(project.folder / "backend"))
    python = start + os.path.relpath(python, project.folder)
    project.folder = project.write("ci/file", "").parent
    outcome = step(project, f"app.context:build {flags}", "check", python)
    assert (outcome.code, outcome.having("known")) == (0, ["no-append"])


def test_the_action_never_falls_back_on_its_own_python(project):
    outcome = step(project, "onehead_reference:with_system_block", "check", ".venv/bin/python")
    assert outcome.code == 2
    assert "no Python interpreter at .venv/bin/python" in outcome.out


def test_reports_in_args_are_written_as_well_and_windows_keeps_backslashes(project):
    log = project.folder / "logs\\a.jsonl"
    log.parent.mkdir(exist_ok=True)
    shutil.copy(ROOT / "spec/wire/plain-loop.chat.jsonl", log)
    outcome = step(project, r"logs\a.jsonl --json my.json --markdown my.md", RUNNER_OS="Windows")
    assert outcome.report["verdict"] == "pass"
    assert outcome.report == json.loads(project.folder.joinpath("my.json").read_bytes())
    summary = project.report_path.with_name("summary").read_text("utf-8")
    assert summary == project.folder.joinpath("my.md").read_text("utf-8")


def test_words_with_and_without_escapes():
    assert split_words(r"a\ b '#' #c", escapes=True) == ["a b", "#", "#c"]
    assert split_words(r'"C:\my logs\" .\a', escapes=False) == ["C:\\my logs\\", ".\\a"]


def test_a_path_on_another_drive_stays_whole(monkeypatch):
    def on_another_drive(path):
        raise ValueError("path is on mount 'D:', start on mount 'C:'")

    monkeypatch.setattr(os.path, "relpath", on_another_drive)
    assert relative("D:/app/t.py") == "D:/app/t.py"
