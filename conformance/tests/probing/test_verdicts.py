"""Every habit passes and every fault is blamed on its own rule, in each dialect."""

import itertools
from datetime import datetime, timedelta

import pytest

import agent_tiny
from agent_dialects import DIALECTS
from agent_runs import converse, gist, reached, with_status
from onehead.wire.auditing.audit import examine_paths

HABITS = [
    "",
    "stamps",
    "title-first",
    "title-last",
    "title-with-tools",
    "router",
    "compacts",
    "compacts summary-in-place",
    "compacts-late",
    "compacts-late summary-in-place",
    "compacts-mid-turn",
    "compacts title-first",
]
FAULTS = {
    "appends-clock": "no-append",
    "appends-reminder": "no-append",
    "appends-clock compacts": "no-append",
    "appends-clock router": "no-append",
    "clock-in-head": "stable-head",
    "clock-in-head title-first": "stable-head",
    "counter-in-head": "stable-head",
    "counter-in-head router": "stable-head",
    "stores-head": "one-head",
    "blank-head": "blank-passthrough",
    "forgets": "history-intact",
    "forgets title-last": "history-intact",
    "drops-answers": "history-intact",
    "restamps": "clock-once",
    "compacts head-lost-in-compaction": "head-survives",
}
BUILDS = [*((dialect, "") for dialect in DIALECTS), ("anthropic", "no-tools")]
each_dialect = pytest.mark.parametrize("dialect", DIALECTS)


@pytest.fixture(autouse=True)
def quick_clock(monkeypatch):
    """Stands in for the pause."""
    start = datetime(2020, 5, 6, 7, 8, 9)
    times = (start + timedelta(seconds=tick) for tick in itertools.count())
    monkeypatch.setattr(agent_tiny, "clock", lambda: next(times).isoformat())


@pytest.mark.parametrize(
    ("dialect", "build"), [*BUILDS, ("chat", "no-head"), ("gemini", "no-tools no-head")]
)
def test_a_sound_agent_passes(onehead_provider, dialect, build):
    for habit in HABITS:
        if "no-tools" in build and habit == "compacts-mid-turn":
            continue
        converse(onehead_provider, dialect, *build.split(), *habit.split())
        report = onehead_provider.report(strict=True, ignore=["one-head"] * ("no-head" in build))
        assert report.verdict == "pass", f"{habit}\n{report}"
        assert ("compaction" in reached(report)) == ("compacts" in habit), habit
        assert ("tool-step" in reached(report)) == ("no-tools" not in build), habit


@pytest.mark.parametrize(("dialect", "build"), BUILDS)
@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_fails_its_own_rule_and_audit_agrees(
    onehead_provider, tmp_path, dialect, build, fault
):
    converse(onehead_provider, dialect, build, *fault.split())
    report = onehead_provider.report(record=tmp_path / "log.jsonl")
    assert (report.verdict, with_status(report, "fail")) == ("fail", {FAULTS[fault]}), report
    audited = examine_paths([tmp_path / "log.jsonl"])
    assert gist(audited) == gist(report.examination)
    assert audited.checked == report.examination.checked


@each_dialect
@pytest.mark.parametrize(
    ("fault", "rule"),
    [
        ("shuffles-tools", "stable-tools"),
        ("drops-calls", "history-intact"),
        ("reminds-after-tools", "no-append"),
    ],
)
def test_a_fault_of_tools(onehead_provider, dialect, fault, rule):
    converse(onehead_provider, dialect, fault)
    assert with_status(onehead_provider.report(), "fail") == {rule}


@each_dialect
def test_a_sliding_window_warns_and_is_no_compaction(onehead_provider, dialect):
    converse(onehead_provider, dialect, "window")
    report = onehead_provider.report()
    assert (report.verdict, with_status(report, "warn")) == ("pass", {"history-intact"})
    assert "compaction" not in reached(report)
    assert onehead_provider.report(strict=True).verdict == "fail"


def test_a_rule_whose_trigger_never_came_is_skipped(onehead_provider):
    converse(onehead_provider, "chat", "no-tools", "no-head")
    report = onehead_provider.report()
    assert {"stable-tools", "stable-head", "head-survives"} <= with_status(report, "skip")
    assert report.to_json()["not_reached"]["tool-step"] == "the agent offers no tools"
    assert onehead_provider.report(require="stable-tools", ignore="one-head").verdict == "fail"


def test_a_call_that_the_agent_drops_is_no_tool_step(onehead_provider):
    converse(onehead_provider, "chat", "scolds")
    assert "--tool" in onehead_provider.report().to_json()["not_reached"]["tool-step"]


def test_only_a_compaction_puts_head_survives_to_the_test(onehead_provider):
    converse(onehead_provider, "chat")
    assert onehead_provider.report()["head-survives"].status == "skip"
    converse(onehead_provider, "chat", "compacts")
    assert onehead_provider.report()["head-survives"].status == "pass"


def test_what_a_passed_rule_was_not_tried_on_is_said(onehead_provider):
    converse(onehead_provider, "chat", "no-tools")
    assert onehead_provider.report()["no-append"].not_tried == ("after a tool step",)
    converse(onehead_provider, "chat")
    assert onehead_provider.report()["no-append"].not_tried == ()


@each_dialect
def test_the_rate_limit_comes_once_and_not_on_gemini(onehead_provider, dialect):
    agent = converse(onehead_provider, dialect)
    report = onehead_provider.report()
    assert report.examination.cases - agent.requests == (dialect != "gemini")
    assert ("rate-limit" in reached(report)) == (dialect != "gemini")


def test_a_block_that_is_never_sent_fails(onehead_provider):
    converse(onehead_provider, "chat")
    assert onehead_provider.report(block="Answer in Celsius").verdict == "pass"
    assert onehead_provider.report(block="Answer in Kelvin").verdict == "fail"


@pytest.mark.parametrize("played", [0, 1, 7])
def test_unfinished_turns_give_no_verdict(onehead_provider, played):
    agent = agent_tiny.TinyAgent("chat")
    for turn in onehead_provider.turns(without="pause")[:played]:
        agent.turn(turn)
    assert onehead_provider.report().verdict == "error"
    with pytest.raises(AssertionError, match=r"onehead_provider\.turns"):
        onehead_provider.report().assert_passed()
