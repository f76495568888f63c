"""Designs that look like faults and are not. Importing this adds them to DESIGNS."""

from wire_conversations import HEAD, Ask, reply, user
from wire_designs import (
    DESIGNS,
    OTHER_HEAD,
    REMINDER,
    SUMMARY,
    clock,
    compacted,
    every,
    from_turn,
    gives,
    starts,
)

__all__ = ["DESIGNS"]


def with_side_calls(side_call, asks):
    return [each for ask in asks for each in (side_call(ask), ask)]


@gives(None)
def nothing_special(asks):
    """the history only grows"""
    return asks


@gives(None)
def every_call_is_retried(asks):
    """each request is refused once and sent again"""
    return [each for ask in asks for each in (ask.but(status=429), ask)]


@gives(None)
def stamps_and_reminders_stay(asks):
    """each question is stamped once, and followed by a reminder that stays"""
    stamp = every(
        "user", lambda say: [user(f"[{clock(len(say.text))}] {say.text}"), user(REMINDER)]
    )
    return [stamp(ask) for ask in asks]


@gives(None)
def reply_is_prefilled(asks):
    """each request ends with the start of the reply"""
    return [ask.plus(reply("Loan")) for ask in asks]


@gives(None)
def history_is_compacted(asks):
    """a summary replaces the first turn, and the head stays"""
    return from_turn(3, compacted, asks)


@gives(None)
def context_follows_the_summary(asks):
    """a compaction keeps the first question, and puts the opening context after the summary"""
    context = user("<environment>desk 3</environment>")

    def laid_out(ask):
        if len(starts(ask)) < 3:
            return ask.but(history=(context, *ask.history))
        kept = ask.history[starts(ask)[1] - 1 :]
        return ask.but(history=(ask.history[0], SUMMARY, context, *kept))

    return [laid_out(ask) for ask in asks]


@gives(None)
def summary_joins_the_head(asks):
    """a compaction puts its summary after the head, as a part of it"""

    def change(ask):
        return ask.but(head=(HEAD, SUMMARY.text), history=ask.history[starts(ask)[1] :])

    return from_turn(3, change, asks)


@gives(None)
def history_is_trimmed_once(asks):
    """the oldest turn is dropped, once"""
    return from_turn(3, lambda ask: ask.but(history=ask.history[starts(ask)[1] :]), asks)


@gives(None)
def titles_are_asked_for(asks):
    """a call with no tools and a head of its own names the chat before each step"""

    def title(ask):
        return ask.but(head=("You write titles.",), tools=()).plus(user("Name this chat."))

    return with_side_calls(title, asks)


@gives(None)
def plans_are_asked_for(asks):
    """a call under the same head and tools asks for a plan, which never joins the history"""
    return with_side_calls(lambda ask: ask.plus(user("First, write a plan.")), asks)


@gives(None)
def guard_reads_each_step(asks):
    """another agent, with no tools, is shown each request"""
    return with_side_calls(lambda ask: ask.but(head=("Is this safe?",), tools=()), asks)


@gives(None)
def model_is_changed(asks):
    """another model takes over, with other instructions and its tools in another order"""
    return from_turn(3, lambda a: a.but(model="n", head=(OTHER_HEAD,), tools=a.tools[::-1]), asks)


@gives(None)
def head_holds_fixed_dates(asks):
    """the head holds a date and a time that are not the present, and repeats a line"""
    line = "Since 2019-04-01 the desk has closed at 17:30.\n"
    return [ask.but(head=(line + HEAD + "\n" + line,)) for ask in asks]


@gives(None)
def log_has_gaps(asks):
    """only every other request was logged"""
    return asks[::2]


@gives(None)
def examples_lead_the_history(asks):
    """the same worked example leads the conversation and two single calls"""
    example = (user("Is loan 0 due?"), reply("No."))
    singles = [Ask((*example, user(f"Is card {n} valid?")), head=(f"Desk {n}",)) for n in (1, 2)]
    return singles + [ask.but(history=example + ask.history) for ask in asks]
