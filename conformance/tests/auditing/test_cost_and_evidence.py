"""What an audit says that a fault costs, and how it shows the fault."""

import html
import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import onehead
from onehead.core.model import Row
from onehead.gate.decision import Policy, decide
from onehead.reports import render
from onehead.reports.html import evidence_html
from onehead.wire.auditing.audit import examine_values
from onehead.wire.auditing.exchange import Exchange
from onehead.wire.reports import costs
from project import ROOT, fits
from wire_conversations import HEAD, audited, conversation, records
from wire_designs import head_tells_the_time

LOGS = sorted((ROOT / "spec/wire").glob("*.jsonl"))


def chat(heads, name="a", tail=(), usage=None):
    """A request for each head. `usage` gives each one's input and cached tokens."""
    lines = []
    for turn, head in enumerate(heads):
        said = [(("user", "assistant")[n % 2], f"{name} says {n}") for n in range(2 * turn + 1)]
        said = [("system", head), *said, *tail]
        messages = [{"role": role, "content": text} for role, text in said]
        lines.append({"path": "/v1/chat/completions", "body": {"model": "m", "messages": messages}})
        if usage:
            total, cached = usage[turn]
            counts = {"prompt_tokens": total, "prompt_tokens_details": {"cached_tokens": cached}}
            lines[-1]["response"] = {"usage": counts}
    return lines


def in_detail(lines):
    exchanges = [Exchange(line["body"], line["path"]) for line in lines]
    return decide(examine_values(exchanges, name="log", detailed=True), Policy())


def page_text(report):
    return html.unescape(re.sub("<[^>]+>", "", render("html", [report])))


def labelled(finding):
    return {row.label: row.text for row in finding.evidence}


def clocks(count, before=""):
    return [f"{before}It is 10:0{n}. Be brief." for n in range(count)]


def test_a_finding_says_where_what_why_and_how_much():
    report = audited(head_tells_the_time(conversation()), "anthropic")
    [finding] = report["stable-head"].findings
    [strip] = report.examination.strips
    assert (finding.count, finding.request) == (5, 2)
    assert finding.details == {
        "previous_request": 1,
        "place": f"system, character {len(HEAD + '.It is 2031-05-06 09:0') + 1}",
        "likely_cause": "a clock",
        "characters_read_again": sum(bar.characters.reread for bar in strip.bars),
        "tokens_read_again": strip.cost,
    }
    assert "09:00:07" in finding.evidence[0].text
    assert "09:01:07" in finding.evidence[1].text
    assert strip.bars[1].characters.reread == len("1:07.") + len("Is loan a1 due?")


def test_a_sound_request_reuses_all_of_its_parent():
    [strip] = audited(conversation()).examination.strips
    sizes = [sum(bar.characters) for bar in strip.bars]
    assert [bar.characters[:2] for bar in strip.bars[1:]] == [(size, 0) for size in sizes[:-1]]


@pytest.mark.parametrize("log", LOGS, ids=lambda log: log.stem)
def test_the_figures_add_up(log):
    report = onehead.audit(log.read_text("utf-8").splitlines())
    document = report.to_json()
    owed = costs.reasons(report.examination.strips, costs.by_cause(report))
    assert sum(owed.values()) == document["tokens_read_again"]
    assert sum(owed.values()) == sum(c["tokens_read_again"] for c in document["conversations"])
    assert owed.get("the findings", 0) == sum(f.cost for f in report.examination.findings)


def test_usage_is_summed_and_is_absent_where_none_was_reported():
    counts = [(2000, 0), (2100, 1920), (2200, 2048)]
    document = onehead.audit(chat(["Be brief."] * 3, usage=counts)).to_json()
    assert fits(document, "report")
    assert document["usage"] == {"input_tokens": 6300, "cached_tokens": 3968}
    requests = document["conversations"][0]["requests"]
    assert [(r["input_tokens"], r["cached_tokens"]) for r in requests] == counts
    assert (document["tokens_read_again"], document["notes"]) == (0, [])
    assert "usage" not in onehead.audit(chat(["Be brief."] * 3)).to_json()


def test_several_targets_sum_their_usage():
    report = onehead.audit(chat(["Be brief."] * 2, usage=[(10, 0), (20, 5)]))
    usage = json.loads(render("json", [report, report]))["usage"]
    assert usage == {"input_tokens": 60, "cached_tokens": 10}


def test_findings_rank_by_the_providers_counts_and_not_by_characters():
    long = chat(clocks(3), "a" * 900, usage=[(1500, 0)] * 3)
    ids = [f"Session {n}f3a9c{n}1be77d{n}. Be kind." for n in range(3)]
    short = chat(ids, "b", usage=[(50_000, 0)] * 3)
    findings = onehead.audit(long + short)["stable-head"].findings
    assert [finding.cause.kind for finding in findings] == ["id-in-head", "clock-in-head"]
    assert labelled(findings[0])["read again"] == f"{findings[0].cost:,} tokens"


def test_a_change_that_the_provider_served_from_its_cache_costs_nothing():
    [finding] = onehead.audit(chat(clocks(3), usage=[(3000, 3000)] * 3))["stable-head"].findings
    assert finding.cost == 0


def test_the_first_change_of_a_head_counts_too():
    heads = [f"You remember {thing}." for thing in ("a cat", "no dog", "two birds", "the sea")]
    report = onehead.audit(chat(heads))
    [finding] = report["stable-head"].findings
    assert (finding.request, finding.count) == (2, 3)
    assert finding.cost == report.examination.strips[0].cost > 0


@pytest.mark.parametrize(
    ("lines", "noted"),
    [
        (chat(["Be brief."] * 3, usage=[(5000, 0)] * 3), True),
        ([chat(["Rule. " * 999], name, usage=[(1600, 0)])[0] for name in "abc"], True),
        (chat(["Be brief."] * 3, usage=[(500, 0)] * 3), False),
        (chat(["Be brief."] * 3, usage=[(5000, 0), (5000, 0), (5000, 4864)]), False),
        (chat(clocks(3, "Rule. " * 999), usage=[(5000, 0)] * 3), False),
        (chat(["Rule. " * 999] * 3), False),
    ],
    ids=["a chat", "single calls", "too short", "cached at last", "not stable", "no usage"],
)
def test_a_stable_prefix_that_was_never_cached_gets_a_note(lines, noted):
    report = onehead.audit(lines, strict=True)
    assert any("never cached" in note for note in report.examination.notes) == noted
    assert report.verdict == "pass" or not noted


def test_the_last_line_says_when_nothing_was_linked():
    lines = records(conversation())
    last = [str(onehead.audit(some)).split("\n")[-1] for some in (lines[:1], lines)]
    assert ["could be linked" in line for line in last] == [True, False]


def test_the_terminal_opens_with_totals_and_the_costliest_conversation():
    text = str(onehead.audit(chat(clocks(2), "a") + chat(clocks(5, "Other. "), "b" * 50)))
    marks = ["read again", "from request 3", "from request 1", "FAIL"]
    assert sorted(marks, key=text.index) == marks


def test_an_ignored_requirement_is_not_held_against_a_request():
    report = onehead.audit(chat(clocks(3)), ignore=["stable-head", "clock-once"])
    assert str(report).count("stable-head") == 1
    assert f"{report.to_json()['tokens_read_again']} for ignored requirements" in str(report)


def test_text_that_trails_every_request_is_shown_as_a_move():
    report = onehead.audit(chat(["Be brief."] * 3, tail=[("user", "Mind the rules.")]))
    rows = labelled(report.examination.findings[0])
    assert (rows["from"], rows["to"]) == ("messages[2] of request 1", "messages[4] of request 2")


def test_a_copy_is_shown_as_a_copy():
    head = "Never promise a delivery date."
    [finding] = onehead.audit(chat([head], tail=[("system", head)]))["one-head"].findings
    assert [(row.label, row.mark) for row in finding.evidence[:2]] == [
        ("original", ""),
        ("copy", "+"),
    ]


def test_the_page_holds_the_whole_text_of_every_flagged_request():
    heads = [f"{'Rule. ' * 400}It is 10:0{n}. {'Fact. ' * 400}End." for n in range(4)]
    report = in_detail(chat(heads))
    assert all(bar.differences for bar in report.examination.strips[0].bars[1:])
    assert all(head in page_text(report) for head in heads)
    assert "<mark>03</mark>" in render("html", [report])


def test_every_part_of_a_head_that_changed_is_shown():
    lines = chat(clocks(3))
    for n, line in enumerate(lines):
        line["body"]["messages"].insert(1, {"role": "system", "content": f"Sent at 11:1{n}."})
    [finding] = onehead.audit(lines)["stable-head"].findings
    assert [row.text for row in finding.evidence if row.mark][2:] == [
        '"Sent at 11:10."',
        '"Sent at 11:11."',
    ]


def test_a_change_within_a_secret_is_said_to_be_one():
    report = onehead.audit(chat([f"Use gsk_{f'{n}a' * 20} to pay." for n in range(3)]))
    rows = labelled(report["stable-head"].findings[0])
    assert rows["request 1"] == rows["request 2"] == '"Use [hidden] to pay."'
    assert "within a secret" in rows["seen"]


def test_past_its_room_the_page_says_that_whole_texts_are_left_out(monkeypatch):
    monkeypatch.setattr("onehead.wire.auditing.findings._WHOLE_TEXTS", 5_000)
    long = "Rule. " * 300
    report = in_detail(chat(clocks(4, long), "a") + chat(clocks(4, long.upper()), "b"))
    abridged = [[bar.abridged for bar in strip.bars[1:]] for strip in report.examination.strips]
    assert abridged == [[False, True, True]] * 2
    assert page_text(report).count("Whole texts are left out") == 4


@settings(max_examples=100, derandomize=True, deadline=None, database=None)
@given(*[st.text("ab <&\nकिé", min_size=1).map(lambda text: f"x{text}")] * 2)
def test_marking_the_changes_loses_no_text(old, new):
    page = evidence_html([Row("old", "", "", "-", old), Row("new", "", "", "+", new)])
    wholes = re.findall('<code class="whole">(.*?)</code>', page, re.DOTALL)
    assert [html.unescape(re.sub("</?mark>|↵", "", whole)) for whole in wholes] == [old, new]
    assert ("<mark>" in page) == (old != new)


def test_a_name_added_to_a_call_is_shown_beside_its_arguments():
    function = {"name": "f", "arguments": '{"city":"Oslo"}'}
    call = {"role": "assistant", "tool_calls": [{"id": "1", "function": function}]}
    result = {"role": "tool", "tool_call_id": "1", "content": "Sunny."}
    question, answer = {"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Sun."}
    histories = (
        [question, call, result],
        [question, call | {"name": "bot"}, result, answer, question],
    )
    report = onehead.audit([{"model": "m", "messages": messages} for messages in histories])
    rows = labelled(report["history-intact"].findings[0])
    assert rows["request 2"] == 'f({"city": "Oslo"})\\n{"name":"bot"}'
