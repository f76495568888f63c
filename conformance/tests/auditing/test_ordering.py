"""The order of a log's lines does not change what is found."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import onehead
from wire_conversations import Ask, audited, conversation, kinds, records, reply, user
from wire_designs import head_tells_the_time
from wire_sound_designs import DESIGNS

QUICK = settings(derandomize=True, database=None, deadline=None, max_examples=25)


def timed(asks, times):
    lines = records(asks)
    return [
        {**line, "time": time} if time else line for line, time in zip(lines, times, strict=True)
    ]


@pytest.mark.parametrize("name", DESIGNS)
def test_a_log_may_run_newest_first(name):
    asks = DESIGNS[name][0](conversation((1, 2, 0, 1)))
    assert kinds(audited(asks[::-1])) == kinds(audited(asks))


@QUICK
@given(st.permutations(head_tells_the_time(conversation(name="a") + conversation(name="b"))))
def test_with_no_times_a_request_still_follows_the_one_that_it_repeats(asks):
    [finding] = audited(asks).examination.findings
    assert (finding.cause.kind, finding.count) == ("clock-in-head", 10)


@QUICK
@given(st.permutations(range(6)))
def test_times_give_the_order_where_nothing_else_does(order):
    asks = DESIGNS["clock-is-appended"][0](conversation())
    lines = timed(asks, [1_900_000_000 + n for n in range(6)])
    [finding] = onehead.audit([lines[n] for n in order]).examination.findings
    assert (finding.cause.kind, finding.count) == ("tail-dropped", 5)


def test_equal_and_missing_times_keep_the_direction_of_the_log():
    asks = DESIGNS["clock-is-appended"][0](conversation())
    lines = timed(asks, [None, 1_900_000_000, 1_900_000_000, None, 1_900_000_001, 1_900_000_001])
    [finding] = onehead.audit(lines[::-1]).examination.findings
    assert (finding.cause.kind, finding.count) == ("tail-dropped", 5)


def test_a_later_chat_that_opens_alike_is_not_made_the_start_of_an_earlier_one():
    midway = Ask((user("hi"), reply("Hello."), user("Bye.")), tools=())
    report = audited([midway, Ask((user("hi"),), head=("You write poems.",), tools=())])
    assert (kinds(report), report.examination.details["audit"]["pairs"]) == (set(), 0)
