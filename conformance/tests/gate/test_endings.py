"""However a run ends, and whoever stops reading, its files and exit code tell the truth."""

import json
import os
import subprocess
import sys

import pytest

from onehead.cli.report_files import withdraw_passes
from onehead.core.model import Cause, Examination, Finding
from onehead.gate.decision import Policy, decide
from onehead.reports import FORMATS, render
from project import ONEHEAD, ROOT

SOUND = str(ROOT / "spec/wire/plain-loop.chat.jsonl")
FAULTY = str(ROOT / "spec/wire/clock-appended.chat.jsonl")
TO_FILES = [f"--{name}=out.{name}" for name in FORMATS]
PASSING = decide(Examination("audit", "old", 1, {"no-append": 1}), Policy())
FAILING = decide(
    Examination("audit", "old", 1, findings=[Finding(Cause("no-append", "k", "t"), "m")]), Policy()
)
_IN_THE_ENGINE = """
import os, signal
from onehead.cli import main
from onehead.gate.runs import Run
Run.reports = lambda *_: {}
main()
"""


def leave_reports(folder, *reports):
    for name in FORMATS:
        folder.joinpath(f"out.{name}").write_text(render(name, reports), "utf-8")


def all_say_error(folder):
    text = {name: folder.joinpath(f"out.{name}").read_text("utf-8") for name in FORMATS}
    assert json.loads(text["json"])["verdict"] == "error"
    assert "<error " in text["junit"]
    assert text["markdown"].partition("\n")[0].endswith("error")
    assert ": error</title>" in text["html"]
    return True


@pytest.mark.parametrize(
    ("words", "code"),
    [
        ([SOUND, "--json", "-", "--junit", "out.xml"], 0),
        ([FAULTY, "--annotations", "--junit", "out.xml"], 1),
        ([FAULTY, "--update-baseline", "--junit", "out.xml"], 0),
        (["--no-such-flag"], 2),
    ],
)
def test_a_closed_pipe_changes_nothing(project, words, code):
    reader, writer = os.pipe()
    os.close(reader)
    command = [*ONEHEAD, "audit", *words]
    ended = subprocess.call(command, cwd=project.folder, stdout=writer, stderr=writer)
    os.close(writer)
    assert ended == code
    assert project.folder.joinpath("out.xml").exists() == ("--junit" in words)
    assert project.folder.joinpath("onehead-baseline.json").exists() == (
        "--update-baseline" in words
    )


def test_piped_output_is_utf_8_whatever_the_code_page(project):
    outcome = project.run([*ONEHEAD, "audit", FAULTY], PYTHONIOENCODING="cp1252")
    assert "█" in outcome.out
    assert "\\u25" not in outcome.out


@pytest.mark.parametrize(
    ("accident", "flags"),
    [
        ("[]", ["--no-such-flag"]),
        ("1 / 0", []),
        ("signal.raise_signal(signal.SIGINT)", []),
        ("os._exit(9)", []),
    ],
)
def test_no_old_pass_outlives_a_run_without_a_verdict(project, accident, flags):
    leave_reports(project.folder, PASSING)
    program = _IN_THE_ENGINE.format(accident)
    outcome = project.run([sys.executable, "-c", program, "audit", SOUND, *flags, *TO_FILES])
    assert outcome.code > 1
    assert "Traceback" not in outcome.err
    assert all_say_error(project.folder)


def test_one_unwritable_report_makes_the_others_say_error(project):
    project.write("file", "")
    words = [FAULTY, "--update-baseline", "--junit", "file/x", *TO_FILES]
    outcome = project.run([*ONEHEAD, "audit", *words])
    assert outcome.code == 2
    assert "could not write file" in outcome.err
    assert "no-append" in outcome.out
    assert all_say_error(project.folder)
    assert not project.folder.joinpath("onehead-baseline.json").exists()


def test_no_report_takes_the_baselines_place(project):
    baseline = project.write("onehead-baseline.json", "mine")
    assert project.run([*ONEHEAD, "audit", "--json", baseline.name]).code == 2
    assert baseline.read_text() == "mine"


def test_only_a_pass_is_withdrawn_and_only_for_a_run(tmp_path, monkeypatch):
    def withdraws(reports, *words):
        leave_reports(tmp_path, *reports)
        before = [path.read_bytes() for path in sorted(tmp_path.iterdir())]
        withdraw_passes(words)
        return [path.read_bytes() for path in sorted(tmp_path.iterdir())] != before

    monkeypatch.chdir(tmp_path)
    assert not withdraws([FAILING], "replay", *TO_FILES)
    assert not withdraws([PASSING], "check", *TO_FILES, "--help")
    assert not withdraws([PASSING], "probe", "--", "agent", *TO_FILES)
    assert withdraws([PASSING, PASSING], "check", *" ".join(TO_FILES).replace("=", " ").split())
    assert all_say_error(tmp_path)
