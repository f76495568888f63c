"""Which requests are one conversation, and what follows where that is in doubt."""

import pytest

import onehead
from wire_conversations import (
    HEAD,
    Ask,
    Say,
    audited,
    conversation,
    having,
    kinds,
    records,
    reply,
    step,
    user,
)
from wire_designs import OTHER_HEAD, SUMMARY, clock_is_appended, head_tells_the_time


def parents(report):
    bars = sorted((b for s in report.examination.strips for b in s.bars), key=lambda b: b.request)
    return [bar.parent for bar in bars]


def test_with_nothing_linked_the_rules_about_pairs_are_skipped():
    report = audited(Ask((user(text),)) for text in ("One?", "Two?", "Two?"))
    assert having(report, "pass") == {"one-head", "blank-passthrough"}
    assert report["no-append"].reason == "no request could be linked to an earlier one"


def test_a_log_that_tries_no_rule_has_no_verdict():
    assert audited([Ask((user("One?"),), head=())]).verdict == "error"


def test_a_changed_head_across_an_opening_warns_until_a_later_pair_repeats_it():
    asks = head_tells_the_time(conversation())
    assert audited(asks[:2])["stable-head"].status == "warn"
    [finding] = audited(asks[:3])["stable-head"].findings
    assert (finding.severity, finding.count) == ("fail", 2)


def test_a_reused_call_id_and_a_canned_reply_do_not_link_strangers():
    def midway(question, output):
        first = Ask((user(question), reply("OK."), user(f"{question}!"), *step(0, output)))
        return first.but(head=(question,), tools=())

    asks = [midway("Red?", "ok"), midway("Blue?", "ok").plus(reply("Done."), user("Thanks."))]
    assert parents(audited(asks)) == [None, None]


def test_a_context_that_every_chat_opens_with_does_not_link_strangers():
    context = user("<environment>desk 3</environment>")
    asks = [Ask((context, user("Loan 1"))), Ask((context, user("Loan 12"), *step(1)))]
    assert parents(audited(asks)) == [None, None]


def test_faulty_conversations_with_the_same_replies_keep_their_own_parents():
    first, second = (
        clock_is_appended([a.but(history=(user(name), *a.history[1:])) for a in conversation()])
        for name in ("Ann", "Bob")
    )
    report = audited([ask for pair in zip(first, second, strict=True) for ask in pair])
    assert parents(report) == [None, None, *range(1, 11)]
    assert kinds(report) == {"tail-dropped"}


def test_being_last_in_the_log_excuses_nothing():
    *asks, last = conversation()
    assert having(audited([*asks, last.but(head=(), tools=())]), "fail") == {"head-survives"}


def test_a_side_call_that_was_seen_before_is_excused_at_the_end_of_the_log():
    first, second = conversation((0, 0))
    titles = [
        ask.but(head=(), tools=()).plus(reply(text), user("Name this chat."))
        for ask, text in ((first, second.history[1].text), (second, "No."))
    ]
    report = audited([first, titles[0], second, titles[1]])
    assert (kinds(report), report.examination.notes) == (set(), ["Excused: 2 side calls."])


def test_a_try_that_was_refused_is_not_called_a_side_call():
    asks = [ask.plus(user(f"[Now: 10:0{n}]")) for n, ask in enumerate(conversation((3,)))]
    refused = asks[2].but(history=(*asks[2].history[:-1], user("[Now: 10:01]")), status=429)
    report = audited([*asks[:2], refused, *asks[2:]])
    assert kinds(report) == {"tail-dropped"}
    assert report.examination.notes == ["Excused: 1 refused request."]


def test_a_lost_head_fails_across_a_change_of_model_and_of_dialect():
    first, second = conversation((1,))
    lines = records([first]) + records([second.but(head=(), model="n")], "anthropic")
    assert having(onehead.audit(lines), "fail") == {"head-survives"}


def test_a_model_without_a_system_role_may_get_the_head_in_a_user_text():
    first, second, third = conversation((2,))
    folded = third.but(head=(), model="n", history=(user(f"{HEAD}\nHi"), *third.history[1:]))
    assert kinds(audited([first, second, folded])) == set()


@pytest.mark.parametrize(("head", "found"), [((HEAD,), set()), ((), {"head-lost"})])
def test_a_summary_that_keeps_only_the_last_reply_is_linked_by_its_tools(head, found):
    after = Ask((SUMMARY, reply("It is due."), user("And now?")), head=head)
    report = audited([*conversation(), after])
    assert (parents(report)[-1], kinds(report)) == (6, found)


@pytest.mark.parametrize(("head", "found"), [((HEAD,), set()), ((), {"head-lost"})])
def test_a_summary_that_keeps_no_reply_is_linked_too(head, found):
    report = audited([*conversation(), Ask((SUMMARY, user("And now?")), head=head)])
    assert (parents(report)[-1], kinds(report)) == (6, found)


def test_a_user_who_asks_for_a_summary_starts_a_new_conversation():
    report = audited([*conversation(), Ask((user("Write a summary of Emma."),), head=())])
    assert (parents(report)[-1], kinds(report)) == (None, set())


@pytest.mark.parametrize(("turns", "found"), [((2,), set()), ((1, 2, 3), {"head-in-history"})])
def test_one_text_may_quote_the_head_but_not_each(turns, found):
    def quoting(say):
        quotes = say.kind == "user" and any(f"a{turn}" in say.text for turn in turns)
        return user(f"{HEAD}\n\n{say.text}") if quotes else say

    asks = [ask.but(history=tuple(map(quoting, ask.history))) for ask in conversation()]
    assert kinds(audited(asks)) == found


def test_a_summary_that_grows_while_turns_are_dropped_is_a_compaction():
    ack, *rest = reply("Noted."), *conversation((0, 0, 0))[-1].history
    before = Ask((user("They met."), ack, *rest))
    after = Ask((user("They met.\nThey parted."), ack, *rest[2:], reply("No."), user("Sure?")))
    report = audited([before, after])
    assert (kinds(report), report.examination.details["audit"]["excused"]) == (
        set(),
        {"compaction": 1},
    )


def test_output_that_is_pruned_a_second_time_is_rewritten():
    asks = conversation((4,))
    for index, stump in ((2, "[cleared: 38 characters]"), (3, "[gone]"), (4, "[gone]")):
        first, call, _, *rest = asks[index].history
        asks[index] = Ask((first, call, Say("result", stump, call.id), *rest))
    assert kinds(audited(asks)) == {"output-pruned", "rewritten"}


def test_hand_offs_back_and_forth_only_warn():
    asks = conversation((1, 1, 1))
    asks[2:4] = [ask.but(head=(OTHER_HEAD,), tools=ask.tools[:1]) for ask in asks[2:4]]
    assert having(audited(asks), "fail") == set()


def test_a_router_that_is_shown_the_question_does_not_take_the_blame():
    asks = conversation()
    report = audited([asks[0].but(head=("Route this.",), tools=()), *clock_is_appended(asks)])
    assert (parents(report), kinds(report)) == ([None, None, 2, 3, 4, 5, 6], {"tail-dropped"})


def test_a_window_may_slide_past_its_own_summary():
    asks = [ask.but(history=(SUMMARY, *ask.history)) for ask in conversation()[:3]]
    assert kinds(audited(asks + conversation()[3:])) == set()


def test_a_loop_that_writes_its_steps_as_the_models_text_is_judged():
    asks = [
        Ask((user("Go."), *(reply(f"Step {n}.") for n in range(k))), tools=()) for k in range(4)
    ]
    assert audited(asks)["stable-head"].checked == 3
    assert having(audited(head_tells_the_time(asks)), "fail") == {"stable-head"}
