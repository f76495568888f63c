"""Faults and sound designs, each as a change to the requests of a sound conversation.

The conversation has at least four turns, and a tool step in its first.
"""

import json

from wire_conversations import HEAD, SCHEMA, TOOLS, Say, reply, step, user

MARKED = "[SYSTEM_INSTRUCTIONS]\n\nNever waive a fine without a librarian."
REMINDER = "<reminder>Do not guess.</reminder>"
SUMMARY = user("Summary of the earlier turns: loans were looked up.")
OTHER_HEAD = "You collect fines. Be firm, and name the sum first."
DESIGNS = {}
"""By name: the change, the kind of finding that it must give or None, and a description."""


def gives(kind):
    def register(change):
        DESIGNS[change.__name__.replace("_", "-")] = (change, kind, change.__doc__)
        return change

    return register


def clock(n):
    return f"2031-05-06 {9 + n // 60:02}:{n % 60:02}:07"


def starts(ask):
    return [index for index, say in enumerate(ask.history) if say.kind == "user"]


def from_turn(turn, change, asks):
    return [change(ask) if len(starts(ask)) >= turn else ask for ask in asks]


def first(kind, change):
    """Replaces the first entry of a kind in a request's history with a run of entries."""

    def changed(ask):
        at = next(index for index, say in enumerate(ask.history) if say.kind == kind)
        return ask.but(
            history=(*ask.history[:at], *change(ask.history[at]), *ask.history[at + 1 :])
        )

    return changed


def every(kind, change):
    def changed(ask):
        runs = (change(say) if say.kind == kind else [say] for say in ask.history)
        return ask.but(history=tuple(say for run in runs for say in run))

    return changed


def compacted(ask, **changes):
    return ask.but(history=(SUMMARY, *ask.history[starts(ask)[1] - 1 :]), **changes)


@gives("head-twice")
def head_is_stored(asks):
    """each turn adds one more copy of the head"""
    return [ask.but(head=ask.head * len(starts(ask))) for ask in asks]


@gives("head-in-history")
def marked_head_is_stored(asks):
    """a marked head is stored before each question"""
    return [every("user", lambda say: [user(MARKED), say])(ask) for ask in asks]


@gives("head-grows")
def head_is_joined_to_itself(asks):
    """each turn joins the instructions to the last head"""
    return [ask.but(head=("\n\n".join(ask.head * len(starts(ask))),)) for ask in asks]


@gives("head-doubled")
def two_layers_add_the_head(asks):
    """the head holds the instructions twice, from the first request on"""
    return [ask.but(head=(f"Rules:\n{HEAD}\n\n{HEAD}",)) for ask in asks]


@gives("tail-dropped")
def clock_is_appended(asks):
    """a clock follows the conversation on every call"""
    return [ask.plus(user(f"[Now: {clock(n)}]")) for n, ask in enumerate(asks)]


@gives("tail-dropped")
def reminder_rides_on_the_last_text(asks):
    """a reminder is joined to whatever comes last, and not stored"""
    lasts = [ask.history[-1] for ask in asks]
    return [
        ask.but(history=ask.history[:-1]).plus(Say(say.kind, f"{say.text}\n\n{REMINDER}", say.id))
        for ask, say in zip(asks, lasts, strict=True)
    ]


@gives("tail-dropped")
def nudge_is_not_stored(asks):
    """a turn is dropped and its answer is kept, so two replies run together"""
    last = asks[-1].plus(reply("Anything else?"))
    return [*asks, last.plus(user("Carry on.")), last.plus(reply("I will."), user("Thanks."))]


@gives("clock-in-head")
def head_tells_the_time(asks):
    """the head holds a clock"""
    return [ask.but(head=(f"{HEAD}\nIt is {clock(n)}.",)) for n, ask in enumerate(asks)]


@gives("id-in-head")
def head_holds_a_trace_id(asks):
    """the head holds the id of the request"""
    ids = (f"{(n + 7) * 0x9E3779B97F4A7C15:x}" for n in range(len(asks)))
    return [ask.but(head=(HEAD, f"Trace: {next(ids)}")) for ask in asks]


@gives("counter-in-head")
def head_counts_steps(asks):
    """the head says how many steps are left"""
    return [ask.but(head=(f"{HEAD} Steps left: {99 - n}.",)) for n, ask in enumerate(asks)]


@gives("head-keeps-changing")
def head_holds_memories(asks):
    """each turn puts other memories into the head"""
    memories = ["likes atlases", "owes nothing", "reads slowly", "has moved house", "is a poet"]
    return [
        ask.but(head=(f"{HEAD}\nThe reader {memories[len(starts(ask)) % 5]}.",)) for ask in asks
    ]


@gives("head-keeps-changing")
def chat_without_tools_holds_memories(asks):
    """there are no tools, and each turn puts other memories into the head"""
    return [ask.but(tools=()) for ask in head_holds_memories(asks)]


@gives("blank-head")
def head_has_a_blank_part(asks):
    """an empty setting is sent as a part of the head"""
    return [ask.but(head=(HEAD, " \n")) for ask in asks]


@gives("rewritten")
def old_reply_is_edited(asks):
    """an old reply is reworded"""
    return from_turn(3, first("reply", lambda _: [reply("Nothing is owed on it.")]), asks)


@gives("rewritten")
def old_question_is_edited(asks):
    """the first question is reworded"""
    return from_turn(3, first("user", lambda _: [user("When must I bring it back?")]), asks)


@gives("arguments-respelled")
def arguments_are_reordered(asks):
    """storage changes the order of the keys in a call's arguments"""

    def reordered(say):
        return [Say("call", json.dumps(dict(reversed(json.loads(say.text).items()))), say.id)]

    return from_turn(3, first("call", reordered), asks)


@gives("moved")
def reminder_follows_the_question(asks):
    """a reminder stands before the newest question only"""
    places = [(ask, starts(ask)[-1]) for ask in asks]
    return [a.but(history=(*a.history[:at], user(REMINDER), *a.history[at:])) for a, at in places]


@gives("inserted")
def note_is_slipped_in(asks):
    """a note is put between old messages"""
    return from_turn(3, first("reply", lambda say: [say, user("The desk has closed.")]), asks)


@gives("text-removed")
def old_question_is_removed(asks):
    """an old question is removed, and its answer stays"""

    def removed(ask):
        at = starts(ask)[1]
        return ask.but(history=ask.history[:at] + ask.history[at + 1 :])

    return from_turn(4, removed, asks)


@gives("result-without-call")
def trim_splits_a_step(asks):
    """trimming cuts between a call and its result"""
    return from_turn(3, lambda ask: ask.but(history=ask.history[2:]), asks)


@gives("call-without-result")
def cancelled_call_has_no_result(asks):
    """a call was cancelled, and stays in the history with no result"""
    return [first("call", lambda say: [say, *step("cancelled")[:1]])(a) for a in asks[1:]]


@gives("call-repeated")
def call_is_stored_twice(asks):
    """a call is stored twice before its result"""
    return [first("call", lambda say: [say, say])(ask) for ask in asks[1:]]


@gives("head-lost")
def head_is_trimmed_away(asks):
    """the head goes with the oldest turn"""
    return from_turn(3, lambda ask: ask.but(head=(), history=ask.history[starts(ask)[1] :]), asks)


@gives("head-lost")
def marked_head_is_compacted(asks):
    """a compaction keeps the host's head and loses the marked one"""
    return [
        compacted(ask) if len(starts(ask)) > 2 else ask.but(history=(user(MARKED), *ask.history))
        for ask in asks
    ]


@gives("head-displaced")
def summary_goes_before_the_head(asks):
    """a compaction puts its summary in front of the marked head"""
    late = [compacted(ask) for ask in asks if len(starts(ask)) > 2]
    early = [ask.but(history=(user(MARKED), *ask.history)) for ask in asks[: -len(late)]]
    return early + [ask.but(history=(SUMMARY, user(MARKED), *ask.history[1:])) for ask in late]


@gives("head-replaced")
def summary_takes_the_heads_place(asks):
    """a compaction writes its summary over the head"""
    return from_turn(
        3, lambda ask: ask.but(head=(SUMMARY.text,), history=ask.history[starts(ask)[1] :]), asks
    )


@gives("clock-rewritten")
def question_is_stamped_again(asks):
    """the time in the first question is refreshed on every call"""
    return [
        first("user", lambda say, n=n: [user(f"[{clock(n)}] {say.text}")])(ask)
        for n, ask in enumerate(asks)
    ]


@gives("tools-reordered")
def tools_come_from_a_set(asks):
    """the tools change places"""
    return from_turn(3, lambda ask: ask.but(tools=ask.tools[::-1]), asks)


@gives("schema-reordered")
def schema_comes_from_a_map(asks):
    """the properties of a schema change places"""
    schema = {**SCHEMA, "properties": dict(reversed(SCHEMA["properties"].items()))}
    return from_turn(3, lambda ask: ask.but(tools=(("find_loan", schema), TOOLS[1])), asks)


@gives("window-slides")
def window_of_two_turns(asks):
    """only the last two turns are sent"""
    return [ask.but(history=ask.history[starts(ask)[-2:][0] :]) for ask in asks]


@gives("steps-dropped")
def old_step_is_dropped(asks):
    """one old call and its result are dropped together"""
    return from_turn(3, lambda ask: ask.but(history=ask.history[:1] + ask.history[3:]), asks)


@gives("output-pruned")
def old_output_is_cleared(asks):
    """an old result gives way to a placeholder"""
    return from_turn(3, first("result", lambda say: [Say("result", "[cleared]", say.id)]), asks)


@gives("reasoning-dropped")
def old_reasoning_is_dropped(asks):
    """reasoning is sent back during its own turn only"""
    thinking = first("call", lambda say: [Say("thought", "I should look."), say])
    return [thinking(a) if len(starts(a)) == 1 and len(a.history) > 1 else a for a in asks]


@gives("head-edited")
def head_is_edited_once(asks):
    """somebody edits the instructions"""
    return from_turn(3, lambda ask: ask.but(head=(OTHER_HEAD,)), asks)


@gives("head-edited")
def code_word_is_edited_once(asks):
    """somebody changes a discount code in the instructions"""
    codes = ["SPRING10" if len(starts(ask)) < 3 else "SUMMER25" for ask in asks]
    return [a.but(head=(f"{HEAD} Offer {code}.",)) for a, code in zip(asks, codes, strict=True)]


@gives("date-in-head")
def head_tells_the_date(asks):
    """the head holds the date, and the log ends before midnight"""
    return [ask.but(head=(f"{HEAD}\nToday is 6 May 2031.",)) for ask in asks]


@gives("tools-changed")
def tool_is_withdrawn(asks):
    """a tool is taken off the list"""
    return from_turn(3, lambda ask: ask.but(tools=TOOLS[:1]), asks)


@gives("tool-edited")
def schema_is_edited(asks):
    """a tool gains an argument"""
    return from_turn(3, lambda ask: ask.but(tools=(TOOLS[0], ("renew", SCHEMA))), asks)
