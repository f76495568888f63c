"""Lays a failing call out in rows, for someone who has not read the specification."""

import time
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from onehead.checking.call import Call
from onehead.checking.case import Case
from onehead.checking.targets.base import SETTINGS
from onehead.checking.traits import kind_of
from onehead.checking.values import (
    ABSENT,
    Difference,
    encoded,
    fingerprint,
    first_difference,
    role_of,
    text_of,
)
from onehead.checking.violation import Violation
from onehead.core.model import Json, Row
from onehead.core.text import common_prefix, counted, quote, show, show_pair, visible

_MOST_ROWS = 7


def rows(violation: Violation) -> tuple[Row, ...]:
    call, case = violation.call, violation.call.case
    return (
        *_labelled("earlier", _folded([_step(step) for step in case.before], "call")),
        *_labelled(
            "meanwhile",
            [_step(replace(other, times=len(case.during))) for other in case.during[-1:]],
        ),
        *([Row("clock", _moment(case.clock))] if case.clock else []),
        *([Row("block", show(case.block))] if call.takes_block else []),
        *_messages(call, violation),
        *_particulars(call, violation),
    )


def _messages(call: Call, violation: Violation) -> Iterator[Row]:
    given, parts = call.given, call.parts
    if violation.requirement == "no-mutation":
        old, new = _marked(given, call.answer.input or [])
        yield from _labelled("given", _folded(old))
        yield from _labelled("afterwards", _folded(new))
    elif call.result is None or (violation.requirement == "stable-head" and call.first):
        yield from _labelled("given", _folded([_row(message) for message in given]))
    else:
        old, new = _marked(call.history, parts.history)
        if call.policy:
            old, new = _marked(given, call.result)
        else:
            about_the_head = violation.requirement not in (
                "no-append",
                "history-intact",
                "fresh-list",
            )
            front = [_row(message) for message in parts.before]
            front = [row._replace(mark="+") for row in front] if about_the_head else front
            new = [*front, *new, *(_row(message)._replace(mark="+") for message in parts.after)]
        yield from _labelled("given", _folded(old))
        yield from _labelled("returned", _folded(new))


def _particulars(call: Call, violation: Violation) -> Iterator[Row]:
    if violation.requirement == "stable-head" and call.first:
        if setting := call.case.setting:
            yield Row("process", f"a second one, {SETTINGS[setting].words}")
        first, second = (encoded(head).decode() for head in (call.first.head, call.head))
        yield from _pair("first", "then", violation.difference or Difference((), first, second))
    elif violation.requirement == "verbatim-block":
        yield from _altered_block(call)
    elif violation.requirement == "head-shape":
        wanted = call.profile.only_head(call.block or "")
        if wanted is not None and len(violation.keys) > 1:
            yield Row("wanted", show(wanted, width=90))
            yield Row("got", show(call.head, width=90))
        elif wanted is not None and (difference := first_difference(wanted, call.head)):
            yield from _pair("wanted", "got", difference)
    elif violation.difference:
        yield from _pair("was", "now", violation.difference)


def _altered_block(call: Call) -> Iterator[Row]:
    block, text = call.block or "", text_of(call.head)
    if wanted := call.profile.only_head(block):
        yield from _pair("wanted", "got", Difference((), text_of(wanted), text))
        return
    start = max(0, text.find(block[:20]))
    place = common_prefix(block, text[start:])
    yield Row("wanted", quote(block, place))
    yield Row("got", quote(text, start + place))


def _pair(old_label: str, new_label: str, difference: Difference) -> Iterator[Row]:
    values = (difference.old, difference.new)
    if any(value is ABSENT for value in values):
        texts = tuple(repr(value) if value is ABSENT else show(value) for value in values)
    else:
        texts = show_pair(*values)
    place = f"{visible(difference.place)} = " if difference.path else ""
    yield Row(old_label, place + texts[0])
    yield Row(new_label, place + texts[1])


def _step(step: Case) -> Row:
    messages = counted(len(step.messages), "message")
    calls = "a call" if step.times == 1 else counted(step.times, "call")
    edit = ", and the caller edited the head that it got" if step.spoil else ""
    calls += " in this conversation" if step.conversation else ""
    calls += f" on {_moment(step.clock)}" if step.clock else ""
    return Row("", f"{calls} with the block {show(step.block, width=40)} and {messages}{edit}")


def _moment(clock: int) -> str:
    return time.strftime("%A %Y-%m-%d %H:%M UTC", time.gmtime(clock))


def _marked(old: list[Json], new: list[Json]) -> tuple[list[Row], list[Row]]:
    was, now = [fingerprint(m) for m in old], [fingerprint(m) for m in new]
    before, after = [_row(m) for m in old], [_row(m) for m in new]
    if len(was) == len(now):
        for index in (index for index in range(len(was)) if was[index] != now[index]):
            after[index] = after[index]._replace(mark="~")
        return before, after
    lost, gained = Counter(was) - Counter(now), Counter(now) - Counter(was)
    for index, mark in enumerate(was):
        if lost[mark] > 0:
            lost[mark] -= 1
            before[index] = before[index]._replace(mark="-")
    for index, mark in enumerate(now):
        if gained[mark] > 0:
            gained[mark] -= 1
            after[index] = after[index]._replace(mark="+")
    return before, after


def _row(message: Json) -> Row:
    if not role_of(message):
        return Row("", show(message))
    content = message.get("content", message.get("parts", ABSENT))
    if isinstance(content, list) and content:
        texts = [f"[{', '.join(map(_part, content[:3]))}{', …' * (len(content) > 3)}]"]
    else:
        texts = [] if content is ABSENT else [show(content, width=60)]
    rest = {key: value for key, value in message.items() if key not in ("role", "content", "parts")}
    if rest.get("timestamp") in (0, 1):
        del rest["timestamp"]  # The head's and the plain message's, which tell nothing.
    texts += [show(rest, width=60)] if rest else []
    return Row("", "  ".join(texts), visible(role_of(message)[:24]))


def _part(part: Json) -> str:
    if not isinstance(part, dict):
        return show(part, width=30)
    return show(part["text"], width=40) if "text" in part else visible(kind_of(part)[:24])


def _folded(all_rows: Sequence[Row], noun: str = "message") -> list[Row]:
    """The ends and the first marked rows. The others are counted."""
    if len(all_rows) <= _MOST_ROWS:
        return list(all_rows) or [Row("", "no messages")] * (noun == "message")
    marked = [index for index, row in enumerate(all_rows) if row.mark]
    folded, previous = [], -1
    for index in sorted({0, 1, *marked[:3], len(all_rows) - 1}):
        if hidden := index - previous - 1:
            folded.append(Row("", f"… {counted(hidden, f'more {noun}')}"))
        folded.append(all_rows[index])
        previous = index
    return folded


def _labelled(label: str, group: list[Row]) -> list[Row]:
    return [row._replace(label=label) for row in group[:1]] + group[1:]
