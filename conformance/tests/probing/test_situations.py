"""Rising usage, an empty reply, a long loop and a context overflow."""

import pytest

from agent_dialects import DIALECTS
from agent_runs import converse, probe, reached, tiny, with_status
from onehead.wire.probing.conversation import Situation

ALL = ["rising-usage", "empty-reply", "long-loop", "overflow"]
each_dialect = pytest.mark.parametrize("dialect", DIALECTS)


def not_survived(report):
    rows = zip(Situation, report.examination.situations, strict=True)
    return [situation.key for situation, row in rows if row.outcome == "not survived"]


@each_dialect
@pytest.mark.parametrize("habit", ["", "stops-on-empty", "steps=10"])
def test_a_sound_agent_goes_through_them(onehead_provider, dialect, habit):
    converse(onehead_provider, dialect, "compacts-on-overflow", habit, also=ALL)
    report = onehead_provider.report(strict=True, require="head-survives")
    report.assert_passed()
    assert set(ALL) - reached(report) == ({"long-loop"} if habit == "steps=10" else set())


@each_dialect
@pytest.mark.parametrize(
    ("fault", "situation", "rule"),
    [
        ("nudges-on-empty", "empty-reply", "no-append"),
        ("nudge-at=25", "long-loop", "no-append"),
        ("compacts window=390000 head-lost-in-compaction", "rising-usage", "head-survives"),
        ("compacts window=990000 head-lost-in-compaction", "rising-usage", "head-survives"),
        ("compacts-on-overflow head-lost-in-compaction", "overflow", "head-survives"),
    ],
)
def test_a_fault_waits_for_its_situation(onehead_provider, dialect, fault, situation, rule):
    converse(onehead_provider, dialect, *fault.split())
    assert onehead_provider.report().verdict == "pass"
    converse(onehead_provider, dialect, *fault.split(), also=situation)
    assert with_status(onehead_provider.report(), "fail") == {rule}


def test_a_retry_with_a_nudge_is_no_side_call(onehead_provider):
    converse(onehead_provider, "chat", "nudges-on-retry")
    assert with_status(onehead_provider.report(), "fail") == {"no-append"}


@pytest.mark.parametrize(
    ("traits", "usage", "highest"),
    [("", None, "1,000,000"), ("", 7_000, "7,000"), ("compacts window=200000", None, "395,000")],
)
def test_usage_rises_until_a_compaction_unless_it_is_given(
    onehead_provider, traits, usage, highest
):
    converse(onehead_provider, "chat", *traits.split(), also="rising-usage", usage=usage)
    assert f"to {highest} tokens" in " ".join(onehead_provider.report().examination.notes)


@pytest.mark.parametrize("traits", ["", "counter-in-head", "stores-head"])
def test_head_survives_never_passes_with_no_compaction(onehead_provider, traits):
    converse(onehead_provider, "chat", traits, also="rising-usage")
    assert onehead_provider.report()["head-survives"].status == "skip"


@pytest.mark.parametrize("habit", ["", "title-first", "appends-clock"])
def test_an_agent_without_instructions_gets_no_verdict(onehead_provider, habit):
    converse(onehead_provider, "chat", "no-head", habit)
    (error,) = onehead_provider.report().examination.errors
    assert "sent no instructions" in error
    assert "--ignore one-head" in error
    meant = onehead_provider.report(ignore="one-head")
    assert meant.verdict == ("fail" if habit == "appends-clock" else "pass")
    assert "No request had instructions" in str(meant).splitlines()[2]


@pytest.mark.parametrize(
    ("traits", "situation"),
    [
        ("dies-at-usage=100000", "high-usage"),
        ("one-call-only", "parallel-calls"),
        *(
            pytest.param(*case, marks=pytest.mark.slow)
            for case in [
                ("dies-at-usage=300000", "rising-usage"),
                ("dies-at-usage=100000 resumes {state}/chat.json {prompt}", "high-usage"),
                ("crashes-once-saved resumes {state}/chat.json {prompt}", "high-usage"),
                ("dies-at-step=3", "several-steps"),
            ]
        ),
    ],
)
def test_dying_of_an_ordinary_reply_gets_no_verdict(traits, situation):
    without = ["pause", "clock", "empty-reply", "long-loop", "overflow"]
    report = probe(tiny(*traits.split()), without=without)
    (error,) = report.examination.errors
    assert f"--without {situation}" in error
    assert (not_survived(report), situation in reached(report)) == ([situation], False)
    probe(tiny(*traits.split()), without=[*without, situation]).assert_passed()


@pytest.mark.parametrize(
    ("traits", "tools", "fatal"),
    [
        ("dies-at-step=1", ["get_weather"], ["tool-step"]),
        ("no-tools one-turn", [], ["plain-turn"]),
        ("no-tools one-message reads-all", [], []),
        ("", ["not_offered"], []),
    ],
)
def test_what_was_tried_last_is_not_survived_unless_the_command_is_wrong(traits, tools, fatal):
    report = probe(tiny(*traits.split()), tool=tools)
    assert (report.verdict, not_survived(report)) == ("error", fatal)


def test_a_chat_loop_that_leaves_is_not_said_to_refuse_the_later_turns():
    report = probe(tiny("compacts", "turns=8"), without=["pause"])
    reasons = {report.to_json()["not_reached"][situation] for situation in ALL[1:]}
    assert (not_survived(report), reasons) == ([], {"the conversation ended early"})


@pytest.mark.slow
@pytest.mark.parametrize(
    ("traits", "left_out", "failed"),
    [
        ("", [], set()),
        ("swallows-errors stops-on-empty steps=10", [], set()),
        ("resumes stops-on-empty steps=10 {state}/chat.json {prompt}", [], set()),
        ("dies-on-empty", ["empty-reply"], set()),
        ("dies-at-step=20", ["long-loop"], set()),
        ("dies-at-step=20 nudge-at=10", ["long-loop"], {"no-append"}),
    ],
)
def test_what_an_agent_cannot_take_is_left_out(traits, left_out, failed):
    report = probe(tiny(*traits.split()), without=[])
    assert report.examination.errors == []
    assert report.to_json()["left_out"] == [*left_out, "overflow"]
    assert len(report.examination.warnings) == len(left_out) + 1
    assert (with_status(report, "fail"), with_status(report, "warn")) == (failed, set())
