"""A baseline hides no new fault, and does not go red on unchanged code."""

import json
import subprocess

import pytest

import few_cases
from project import first_quick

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
HAS_A_SYMBOL = "any(c > '~' and unicodedata.category(c) == 'Sk' for c in set(str(m)))"
TWO_HEADS = "history = [{'role': 'system', 'content': 'Memory.'}, *messages]"
WHOLE_STEPS = (
    "max([0] + [n for n, m in enumerate(messages[:-19]) if m['role'] not in ('tool', 'function')])"
)
EMPTY = "m.get('content') != ''"
AFTER_A_TOOL = "any(m['role'] == 'tool' for m in messages[-1:])"


def _check(project, change, *words):
    project.write("t.py", SOURCE.replace("CHANGE", change))
    return project.check("t.py:build", "--profile", "openai", *words)


@pytest.mark.parametrize(
    ("old", "new"),
    first_quick(
        ("tail = ['Be brief.']", "tail = ['Be brief.', str(time.time())]"),
        ("head += today", "head = today"),
        (
            f"history = [m for m in messages if {EMPTY}]",
            f"history = [m for m in messages if {EMPTY} and not {HAS_A_SYMBOL}]",
        ),
        (TWO_HEADS, f"{TWO_HEADS}; head += today"),
        ("messages[:] = messages[-20:]", "messages[:] = messages[-20:]; messages[:1] = []"),
        (f"history = messages[{WHOLE_STEPS}:]", "history = messages[-20:]"),
        ("head += today", "head += str(time.time())"),
        ("head += today", "head += today + time.strftime(' %H')"),
        ("head += time.strftime(' %d %H')", "head += time.strftime(' %d %H:%M')"),
        ("head += today", "head = head.strip() + today"),
        ("head = block.strip()", "head = block.strip()[:4000]"),
        ("head = block.strip()", "head = block.strip().split('\\n')[0]"),
        ("history = messages[-1000:]", "history = messages[-20:]"),
        (f"tail = ['Go on.'] * {AFTER_A_TOOL}", "tail = ['Go on.']"),
        (
            f"history = [m for m in messages if {EMPTY}]",
            f"history = [m for m in messages if {EMPTY} and m['role'] != 'tool']",
        ),
    ),
)
@pytest.mark.families(
    "odd texts",
    "each category of character",
    "long blocks",
    "blocks with layout",
    "chats that end in a reply",
    "tool loops",
)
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
@pytest.mark.every_family
def test_unchanged_code_stays_green_under_another_seed(project, change):
    assert _check(project, change, "--update-baseline").code == 0
    outcome = project.onehead("check", "t.py:build", "--profile", "openai", "--seed", "7")
    assert (outcome.code, bool(outcome.having("known"))) == (0, True), outcome.out


@pytest.mark.slow
@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("tail = ['You may assist.']", "tail = ['You can help.']"),
        ("head = block.strip() + 'Hi. '", "head = block.strip() + 'Hello there. '"),
        ("history = messages[-20:]", "history = messages[-20:]; assert '/new word'"),
        ("head += today", "head += time.strftime(' Today is %d %B %Y.')"),
    ],
)
def test_a_reworded_text_stays_green_in_another_zone(project, old, new):
    assert _check(project, old, "--update-baseline").code == 0
    project.write("t.py", SOURCE.replace("CHANGE", new))
    outcome = project.check("t.py:build", "--profile", "openai", TZ="Pacific/Kiritimati")
    assert outcome.code == 0, outcome.out


@pytest.mark.slow
@pytest.mark.every_family
def test_a_trimmers_baseline_is_small_and_holds_nothing_that_was_returned(project):
    change = "history = messages[-20:]; head += ' Our own prompt.'"
    assert _check(project, change, "--update-baseline").code == 0
    text = project.folder.joinpath("onehead-baseline.json").read_text()
    assert len(text) < 8_000
    assert "own prompt" not in text
    entries = {entry["kind"]: entry for entry in json.loads(text)["entries"]}
    assert entries["oldest-dropped"]["cases"]["plain chats"] == "10-13"


def test_an_accepted_clock_holds_how_often_the_head_changes(project):
    assert _check(project, "head += today", "--update-baseline").code == 0
    (entry,) = json.loads(project.folder.joinpath("onehead-baseline.json").read_bytes())["entries"]
    assert (entry["kind"], entry["changes_by"]) == ("with-the-time", "day")
    outcome = _check(project, "head += today + time.strftime(' %H:%M')")
    assert "FAIL stable-head   the head changes with the time, by the minute" in outcome.out


def test_one_fault_makes_one_entry_and_another_of_its_rule_is_never_called_known(project):
    old = "[m.update(role='system') for m in messages if m['role'] == 'developer']"
    assert _check(project, old, "--update-baseline").code == 0
    (entry,) = json.loads(project.folder.joinpath("onehead-baseline.json").read_bytes())["entries"]
    outcome = _check(project, f"{old}; [m.update(seen=True) for m in messages if 'name' in m]")
    findings = [f for row in outcome.report["requirements"] for f in row["findings"]]
    assert (entry["id"], outcome.code) == ("no-mutation", 1)
    assert {f["known"] for f in findings if f["kind"] == "field-added"} == {False}


@pytest.mark.slow
def test_a_fault_behind_a_constant_is_listed_by_it(project):
    change = "tail = ['Go on.'] * any(m.get('content') in WORDS for m in messages)"
    assert _check(project, change.replace("WORDS", "['/one']"), "--update-baseline").code == 0
    assert '"/one"' in project.folder.joinpath("onehead-baseline.json").read_text()
    assert _check(project, change.replace("WORDS", "['/one']") + "; 'Other.'.upper()").code == 0
    assert _check(project, change.replace("WORDS", "['/one', '/two']")).code == 1


@pytest.mark.parametrize("change", ["undefined", "time.sleep(9 * (len(messages) == 7))"])
@pytest.mark.slow
def test_a_hang_or_an_error_on_a_plain_chat_is_never_accepted(project, change):
    outcome = _check(project, change, "--update-baseline", "--timeout=0.2", "--max-seconds=2")
    assert (outcome.code, "never accepts" in outcome.err) == (2, True)
    assert not project.folder.joinpath("onehead-baseline.json").exists()


@pytest.mark.slow
def test_updates_at_once_lose_no_entry(project):
    targets = [project.function("return []", f"t{n}.py") for n in range(3)]
    words = ["--examples=0", "--only=one-head", "--update-baseline"]
    command = few_cases.command("onehead")
    runs = [
        subprocess.Popen(
            [*command, "check", target, *words], cwd=project.folder, stdout=subprocess.DEVNULL
        )
        for target in targets
    ]
    assert [run.wait() for run in runs] == [0, 0, 0]
    entries = json.loads(project.folder.joinpath("onehead-baseline.json").read_bytes())["entries"]
    assert sorted({entry["target"] for entry in entries}) == targets
