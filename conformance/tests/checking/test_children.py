"""Children end, whatever they do. Windows is played by its name and stand-in programs."""

import os
import subprocess
import sys
from contextlib import closing
from types import SimpleNamespace

import pytest

from onehead.checking.case import Case
from onehead.checking.targets.base import SETTINGS
from onehead.checking.targets.launch import python_launch
from onehead.core import children
from single_calls import opened

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")


@pytest.fixture
def program_on_windows(tmp_path, monkeypatch):
    def write(name, code):
        tmp_path.joinpath(name).write_text(f"#!/bin/sh\n{code}\n")
        tmp_path.joinpath(name).chmod(0o755)

    monkeypatch.setattr(children, "sys", SimpleNamespace(platform="win32"))
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    return write


def spawned(*command):
    return children.spawn(command, os.environ, stdin=subprocess.DEVNULL, stderr=subprocess.STDOUT)


@on_linux
@pytest.mark.parametrize("taskkill", ["exit 1", "exec sleep 99"])
def test_a_child_ends_though_taskkill_fails(program_on_windows, monkeypatch, taskkill):
    monkeypatch.setattr(children, "_ENDING_SECONDS", 0.2)
    program_on_windows("taskkill", taskkill)
    with spawned("sleep", "99") as child:
        children.end(child)
    assert child.returncode == -9


@on_linux
def test_a_cmd_program_is_started_by_its_whole_name(program_on_windows, monkeypatch, tmp_path):
    program_on_windows("launcher.cmd", "echo started")
    monkeypatch.setattr(children.shutil, "which", lambda name, path: f"{tmp_path / name}.cmd")
    with spawned("launcher") as child:
        assert child.stdout.read() == b"started\n"
        children.end(child)


def test_pythons_other_zone_has_the_three_letters_that_windows_reads(tmp_path):
    launch = python_launch(sys.executable, "t.py", "build", tmp_path)
    zone = launch.environment(SETTINGS["other-zone"], "", "other", is_guarded=True)["TZ"]
    assert (zone[:3].isalpha(), zone[3]) == (True, "-")


@on_linux
def test_a_fork_that_leaves_the_group_ends_too(project):
    source = """
        import os, time
        def build(messages, block):
            if not os.fork():
                os.setsid()
                with open("alive", "w"):
                    time.sleep(999)
            return []
    """
    os.mkfifo(project.folder / "alive")
    with closing(opened(project, "t.py", source, side_effects=True)) as target:
        assert target.start().call(Case([], "")).result == []
        with open(project.folder / "alive") as alive:
            target.close()
            assert alive.read() == ""
