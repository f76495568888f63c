"""A baseline hides no new fault, and does not go red on unchanged code."""

import json
import subprocess

import pytest

from project import ONEHEAD

SOURCE = """
    import os, random, re, time, unicodedata, uuid

    def build(messages, block):
        if not block or not block.strip():
            return list(messages)
        head, history, tail, today = block, messages, [], time.strftime(" %Y-%m-%d")
        CHANGE
        added = [{"role": "user", "content": text} for text in tail]
        return [{"role": "system", "content": head}, *history, *added]
"""
EMPTY = "m.get('content') != ''"
AFTER_A_TOOL = "any(m['role'] == 'tool' for m in messages[-1:])"


def _accept_in_format_1(project, trigger, text):
    entry = {
        "command": "check",
        "target": "t.py:build",
        "id": "history-intact",
        "kind": "changed",
        "trigger": trigger,
        "witness": {"messages": [{"role": "user", "content": text}], "block": "a"},
    }
    project.write("onehead-baseline.json", json.dumps({"format": 1, "entries": [entry]}))


def _check(project, change, *words):
    project.write("t.py", SOURCE.replace("CHANGE", change))
    return project.check("t.py:build", "--profile", "openai", *words)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("tail = ['Be brief.']", "tail = ['Be brief.', str(time.time())]"),
        ("head += today", "head = today"),
        ("head += today", "head += str(time.time())"),
        ("head += today", "head = head.strip() + today"),
        ("head = block.strip()", "head = block.strip()[:4000]"),
        ("head = block.strip()", "head = block.strip().split('\\n')[0]"),
        ("history = messages[-1000:]", "history = messages[-20:]"),
        (f"tail = ['Go on.'] * {AFTER_A_TOOL}", "tail = ['Go on.']"),
        (
            f"history = [m for m in messages if {EMPTY}]",
            f"history = [m for m in messages if {EMPTY} and m['role'] != 'tool']",
        ),
    ],
)
@pytest.mark.slow
def test_an_accepted_fault_does_not_excuse_another(project, old, new):
    assert _check(project, old, "--update-baseline").code == 0
    outcome = _check(project, new)
    assert outcome.code == 1
    news = [f for row in outcome.report["requirements"] for f in row["findings"] if not f["known"]]
    assert "stale-baseline-entry" not in {finding["kind"] for finding in news}


@pytest.mark.parametrize(
    "change",
    [
        "head += time.strftime(' %A %H:%M:%S')",
        "head += random.choice([' Be kind.', ' Smile.', ' Use short words.'])",
        "tail = [f'{uuid.uuid4()} in {os.getcwd()}']",
        "tail = [''.join(random.choices('abcdefgh', k=9))]",
        "tail = ['Closed.'] * (time.gmtime().tm_wday == 2)",
        "head = unicodedata.normalize('NFKC', block).strip() or block",
        "history = [{**m, 'content': m['content'].strip()} for m in messages]",
    ],
)
@pytest.mark.slow
def test_unchanged_code_stays_green_under_another_seed(project, change):
    assert _check(project, change, "--update-baseline").code == 0
    outcome = project.onehead("check", "t.py:build", "--profile", "openai", "--seed", "7")
    assert (outcome.code, bool(outcome.having("known"))) == (0, True), outcome.out


@pytest.mark.slow
def test_an_entry_of_format_1_for_a_cache_marker_is_a_note(project):
    _accept_in_format_1(project, "text block", "hi")
    outcome = _check(project, "history = [m | {'cache_control': {}} for m in messages]")
    assert (outcome.code, "no longer needed" in outcome.out) == (0, True)


@pytest.mark.parametrize(
    ("edit", "code"), [("strip(' \\n')", 0), ("strip(' \\n').replace('Why', '')", 1)]
)
@pytest.mark.slow
def test_an_entry_of_format_1_covers_its_fault_in_newer_cases_and_no_other(project, edit, code):
    _accept_in_format_1(project, "text block; history with line ends in a text", "\n")
    is_text = "m['role'] == 'user' and isinstance(m['content'], str)"
    edited = f"m | {{'content': m['content'].{edit}}}"
    outcome = _check(project, f"history = [{edited} if {is_text} else m for m in messages]")
    assert outcome.code == code
    assert ("FAIL history-intact" if code else "is from onehead 0.1") in outcome.out


@pytest.mark.slow
def test_updates_at_once_lose_no_entry(project):
    targets = [project.function("return []", f"t{n}.py") for n in range(3)]
    words = ["--examples=0", "--only=one-head", "--update-baseline"]
    runs = [
        subprocess.Popen(
            [*ONEHEAD, "check", target, *words], cwd=project.folder, stdout=subprocess.DEVNULL
        )
        for target in targets
    ]
    assert [run.wait() for run in runs] == [0, 0, 0]
    entries = json.loads(project.folder.joinpath("onehead-baseline.json").read_bytes())["entries"]
    assert [entry["target"] for entry in entries] == targets
