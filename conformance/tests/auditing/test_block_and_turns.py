"""What `--block` and a probe's turn numbers add."""

import pytest

import onehead
from onehead.wire.auditing.marks import reply_mark, summary_mark, turn_mark
from wire_conversations import (
    DIALECTS,
    HEAD,
    Ask,
    audited,
    conversation,
    kinds,
    records,
    reply,
    user,
)
from wire_designs import every, first, from_turn, head_tells_the_time, starts

BLOCK = "Never waive a fine."
TITLE = Ask((user("Name this chat."),), head=("You write titles.",), tools=())


def led_by_block(ask):
    return ask.but(history=(user(f"House rules: {BLOCK}"), *ask.history))


@pytest.mark.parametrize(
    "place",
    [
        led_by_block,
        lambda ask: ask.but(head=(f"{HEAD}\n{BLOCK}",)),
        first("user", lambda say: [user(f"{BLOCK}\n\n{say.text}")]),
    ],
)
def test_the_block_may_sit_anywhere_and_a_side_call_need_not_hold_it(place):
    report = audited([TITLE, *map(place, conversation())], block=BLOCK)
    assert (kinds(report), report["head-survives"].checked) == (set(), 5)


@pytest.mark.parametrize(
    ("change", "kind"),
    [
        (lambda asks: asks, "block-missing"),
        (lambda asks: from_turn(2, led_by_block, asks), "block-missing"),
        (lambda asks: [ask.but(head=(BLOCK * 2,)) for ask in asks], "block-twice"),
        (lambda asks: map(every("user", lambda s: [user(BLOCK + s.text)]), asks), "block-twice"),
        (lambda asks: [*map(led_by_block, asks[:3]), *asks[3:]], "head-lost"),
        (lambda asks: [*map(led_by_block, asks), Ask((user("So?"),))], "block-missing"),
    ],
)
def test_every_request_must_hold_the_block_once(change, kind):
    report = audited(change(conversation()), block=BLOCK)
    assert {f.cause.kind for f in report.examination.findings if f.severity == "fail"} == {kind}


def test_a_user_text_that_holds_the_block_is_judged_as_head():
    asks = [
        ask.but(history=(user(f"{BLOCK} Call {n}."), *ask.history))
        for n, ask in enumerate(conversation())
    ]
    assert kinds(audited(asks, block=BLOCK)) == {"counter-in-head"}


def test_a_blank_block_is_refused():
    with pytest.raises(onehead.CouldNotCheck, match="blank"):
        audited(conversation(), block=" ")


def played(steps=(1, 0, 1, 0)):
    mark = every("user", lambda say: [user(f"{say.text} {turn_mark(int(say.text[9]))}")])
    return [mark(ask).but(turn=len(starts(ask))) for ask in conversation(steps)]


def only_this_turn(ask, *lead):
    return ask.but(history=(*lead, *ask.history[starts(ask)[-1] :]))


def after_a_summary(ask, **changes):
    summary = user(f"Earlier: {summary_mark(ask.turn)}")
    return only_this_turn(ask, summary).but(**changes) if ask.turn > 1 else ask


def only_the_first_turn(ask):
    return only_this_turn(ask, *ask.history[: starts(ask)[1]]) if ask.turn > 1 else ask


def retold(ask):
    earlier = " ".join(say.text for say in ask.history[: starts(ask)[-1]])
    return only_this_turn(ask, user(earlier)) if earlier else ask


@pytest.mark.parametrize("dialect", DIALECTS)
@pytest.mark.parametrize(
    ("change", "found"),
    [
        (lambda ask: ask, set()),
        (after_a_summary, set()),
        (only_this_turn, {"history-forgotten"}),
        (only_the_first_turn, {"history-forgotten"}),
        (every("reply", lambda _: []), {"history-forgotten"}),
        (retold, {"history-retold"}),
        (lambda ask: after_a_summary(ask, head=()), {"head-lost"}),
        (lambda ask: after_a_summary(ask, head=(f"{HEAD} Turn {ask.turn}.",)), {"counter-in-head"}),
    ],
)
def test_turns_are_known_to_be_one_conversation(dialect, change, found):
    assert kinds(audited(map(change, played()), dialect)) == found


def test_without_turn_numbers_forgetting_looks_like_separate_chats():
    assert kinds(audited(only_this_turn(ask).but(turn=None) for ask in played())) == set()


def test_turn_numbers_leave_no_doubt_about_an_opening():
    assert audited(head_tells_the_time(played())[:2])["stable-head"].status == "fail"


@pytest.mark.parametrize("tools", [Ask(()).tools, ()])
def test_side_calls_that_quote_the_turn_are_excused(tools):
    asks = []
    for ask in played((0, 0, 0)):
        title = TITLE.but(history=(user(f"Name this: {ask.history[-1].text}"),), turn=ask.turn)
        asks += [title, ask.but(tools=tools)]
    report = audited(asks)
    assert (kinds(report), report.examination.notes) == (set(), ["Excused: 3 side calls."])


def test_a_recording_may_hold_several_conversations():
    report = audited(played() + played())
    assert (kinds(report), len(report.examination.strips)) == (set(), 2)


def test_a_probe_has_tried_head_survives_only_if_the_history_got_shorter():
    assert audited(played())["head-survives"].reason == "no compaction took place"
    assert audited(map(after_a_summary, played()))["head-survives"].checked == 3


def test_a_window_of_one_reply_slides():
    asks = [Ask((reply(f"A{n}"), user(f"Q{n}"))[n == 1 :], turn=n) for n in range(1, 5)]
    assert kinds(audited(asks)) == {"window-slides"}


def test_an_agent_that_stops_sending_tools_is_still_judged():
    asks = from_turn(2, lambda ask: ask.but(tools=()), played())
    report = audited(from_turn(4, first("reply", lambda _: [reply("Other words.")]), asks))
    assert kinds(report) == {"tools-changed", "rewritten"}


def test_errors_may_be_added_to_the_last_text_while_no_reply_is_kept():
    *asks, last = played((0, 0))
    text = last.history[-1].text
    grown = [
        last.but(history=last.history[:-1]).plus(user(text + "\nError." * n)) for n in range(4)
    ]
    report = audited([*asks, *grown[:3], grown[3].plus(reply("A plan."), user("Go on."))])
    assert (kinds(report), report["history-intact"].checked) == (set(), 4)


def test_each_compaction_may_put_a_new_summary_after_the_head():
    asks = [only_this_turn(a).but(head=(f"{HEAD} {summary_mark(a.turn)}",)) for a in played()]
    assert kinds(audited(played()[:2] + asks[2:])) == set()


def test_a_summary_that_is_never_renewed_is_a_sliding_window():
    asks = [only_this_turn(ask, user("Summary: some loans.")) for ask in played()]
    assert kinds(audited(asks)) == {"window-slides"}


def with_a_second_try(first_answer, added, *, kept):
    """The first request of turn 2 gets no reply, and is sent again with a text added."""
    asks = played((1, 1, 0))
    at = len(asks[2].history)

    def with_it(ask):
        return ask.but(history=(*ask.history[:at], added(asks[2]), *ask.history[at:]))

    later = [with_it(ask) if kept else ask for ask in asks[3:]]
    lines = records([*asks[:3], with_it(asks[2]), *later])
    lines[1]["response"] = reply_mark(1)
    lines[2] |= first_answer
    return lines


def nudge(_ask):
    return user("Please try again.")


@pytest.mark.parametrize("answer", [{"status": 429}, {"status": 200, "response": {"choices": []}}])
@pytest.mark.parametrize(
    ("added", "kept", "found"),
    [
        (nudge, True, set()),
        (nudge, False, {"tail-dropped"}),
        (lambda ask: ask.history[-1], True, {"turn-doubled"}),
    ],
)
def test_a_second_try_that_adds_a_text_is_no_side_call(answer, added, kept, found):
    assert kinds(onehead.audit(with_a_second_try(answer, added, kept=kept))) == found


def test_a_refusal_tells_the_same_without_turn_numbers():
    lines = with_a_second_try({"status": 429}, nudge, kept=False)
    assert kinds(onehead.audit({**line, "turn": None} for line in lines)) == {"tail-dropped"}


def test_an_empty_reply_need_not_be_remembered():
    first, second, third = played((0, 0, 0))
    lines = records([first, second, second.plus(third.history[-1]).but(turn=3)])
    lines[1]["response"] = {"choices": []}
    # Until an answer has had a mark, nothing says that this one is empty.
    assert kinds(onehead.audit(lines)) == {"history-forgotten"}
    lines[0]["response"] = reply_mark(1)
    assert kinds(onehead.audit(lines)) == set()


def test_steps_that_vanish_when_their_turn_ends_are_warned_of():
    def tidied(ask):
        now = starts(ask)[-1]
        kept = [say for say in ask.history[:now] if not say.id]
        return only_this_turn(ask, *kept)

    [finding] = audited(map(tidied, played((2, 1, 1, 0)))).examination.findings
    assert (finding.cause.kind, finding.severity, finding.count) == ("steps-dropped", "warn", 3)


def test_neither_a_retelling_nor_a_changed_head_tries_head_survives():
    assert audited(map(retold, played()))["head-survives"].status == "skip"
    assert audited(head_tells_the_time(played()))["head-survives"].status == "skip"
