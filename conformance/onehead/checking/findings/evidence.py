"""Lays a failing call out in rows, for someone who has not read the specification."""

import time
from collections.abc import Iterator
from dataclasses import replace

from onehead.checking.case import Case
from onehead.checking.findings.message_rows import Marks, cut, folded, labelled, listed, marks_of
from onehead.checking.reading.call import Call
from onehead.checking.reading.changes import Changes, permitted, places
from onehead.checking.reading.differences import Change
from onehead.checking.reading.transcript import PARTS, Unit
from onehead.checking.targets.base import SETTINGS
from onehead.checking.values import ABSENT, Difference, encoded, first_difference, strings
from onehead.checking.violations.violation import Violation
from onehead.core.masking import mask
from onehead.core.model import Mark, Row
from onehead.core.text import WIDTH, common_prefix, counted, excerpt, show, show_pair, visible

_OF_THE_HISTORY = ("no-append", "history-intact", "valid-request", "fresh-list")
_PLAIN_FROM_THE_ROWS = ("merged", "hoisted", "reordered", "role-changed")
_FEW_MESSAGES = 8


def rows(violation: Violation) -> tuple[Row, ...]:
    call = violation.call
    return (*of_the_case(call), *_size(call), *_messages(violation), *_particulars(violation))


def of_the_case(call: Call) -> Iterator[Row]:
    """All that went in, but for the messages."""
    case = call.case
    yield from labelled("earlier", folded([_step(step) for step in case.before], "call"))
    others = [_step(replace(other, times=len(case.during))) for other in case.during[-1:]]
    yield from labelled("meanwhile", others)
    if case.clock:
        yield Row("clock", _moment(case.clock))
    if case.setting:
        yield Row("process", f"a second one, {SETTINGS[case.setting].words}")
    if case.sample is not None:
        yield Row("sample", f"samples[{case.sample}]")
    if call.contract.takes_block:
        yield cut("block", show(case.block), case.block)


def of_other_errors(errors: list[str]) -> list[Row]:
    return labelled("elsewhere", [Row("", excerpt(mask(error), quoted=False)) for error in errors])


def _size(call: Call) -> Iterator[Row]:
    """An example is as small as it will go, so a large one needs its size."""
    messages = call.case.messages
    longest = max(map(len, strings(messages)), default=0)
    sizes = [counted(len(messages), "message")] * (len(messages) > _FEW_MESSAGES)
    sizes += [f"a text of {counted(longest, 'character')}"] * (longest > 3 * WIDTH)
    if sizes:
        yield Row("size", f"{', '.join(sizes)}; {counted(len(encoded(messages)), 'byte')} in all")


def _messages(violation: Violation) -> Iterator[Row]:
    call, rule = violation.call, violation.requirement
    if rule == "no-mutation":
        after = call.answer.input or []
        old, new = _marks(call.mutation, violation.kind, 0, 0)
        new |= dict.fromkeys(range(len(after) - call.mutation.tail, len(after)), "+")
        yield from listed("given", call.given, old) + listed("afterwards", after, new)
    elif not call.returned or (rule == "stable-head" and call.first):
        if call.first and call.first.given != call.given:
            yield from listed("first given", call.first.given)
        yield from listed("given", call.given)
    elif rule == "valid-request":
        at = next(refusal.at for refusal in call.refusals if refusal.kind == violation.kind)
        yield from listed("given", call.given) + listed("returned", call.result or [], {at: "~"})
    else:
        result = call.result or []
        start = len(result) - len(call.kept) - len(call.tail)
        old, new = _marks(call.changes, violation.kind, len(call.given) - len(call.owed), start)
        if rule not in _OF_THE_HISTORY and violation.kind not in call.faults:
            new |= {n: "+" for n, message in enumerate(result[:9]) if message in call.front}
        new |= dict.fromkeys(range(len(result) - len(call.tail), len(result)), "+")
        yield from listed("given", call.given, old) + listed("returned", result, new)


def _shown_changes(changes: Changes, kind: str) -> list[Change]:
    """Those of this kind, or else all that no allowance permits."""
    if changes.sides is None or not changes.kinds:
        return []
    found = places(changes.sides)[0]
    unpermitted = [change for change in found if change.kind not in permitted(changes.sides)]
    return [change for change in found if change.kind == kind] or unpermitted or found


def _marks(
    changes: Changes, kind: str, old_start: int, new_start: int
) -> tuple[dict[int, Mark | list[Row]], dict[int, Mark | list[Row]]]:
    found, sides = _shown_changes(changes, kind), changes.sides
    if sides is None:
        return {}, {}
    form = sides.contract.profile.name
    was: list[tuple[Unit, Mark]] = [(old, "~" if new else "-") for _, old, new in found if old]
    now: list[tuple[Unit, Mark]] = [(new, "~" if old else "+") for _, old, new in found if new]
    return (
        _shifted(marks_of(sides.old, form, was), old_start),
        _shifted(marks_of(sides.new, sides.contract.returns or form, now), new_start),
    )


def _shifted(marks: Marks, start: int) -> dict[int, Mark | list[Row]]:
    return {start + at: mark for at, mark in marks.items()}


def _particulars(violation: Violation) -> Iterator[Row]:
    call, rule = violation.call, violation.requirement
    if rule == "stable-head" and call.first:
        was, now = (each[0] if len(each) == 1 else each for each in (call.first.front, call.front))
        as_bytes = Difference(
            (),
            encoded(was).decode(errors="surrogatepass"),
            encoded(now).decode(errors="surrogatepass"),
        )
        yield from _pair("first", "then", first_difference(was, now) or as_bytes)
    elif rule == "verbatim-block":
        block, start = call.block or "", max(0, call.text.find((call.block or "")[:20]))
        place = common_prefix(block, call.text[start:])
        yield cut("wanted", show(block, place), block)
        yield cut("got", show(call.text, start + place), call.text)
    elif rule == "head-shape" and (wanted := call.contract.profile.only_head(call.block or "")):
        if difference := first_difference(wanted, call.front[0]):
            yield from _pair("wanted", "got", difference)
    elif violation.kind == "edit-varies" and call.twin:
        texts = (call.twin.changes.stand_ins, call.changes.stand_ins)
        yield from _pair("first", "then", Difference((), *map("\n".join, texts)))
    elif violation.rule:
        refusal = next(refusal for refusal in call.refusals if refusal.kind == violation.kind)
        part = (call.result or [])[refusal.at] if refusal.part is None else refusal.part
        yield cut("cause", show(part), part)
        said = {"refusal": violation.rule.error, "source": violation.rule.source}
        yield from (Row(label, text) for label, text in said.items() if text)
    elif difference := _edit(violation):
        yield from _pair("was", "now", difference)


def _edit(violation: Violation) -> Difference | None:
    """Where one message took the place of another."""
    call, is_a_mutation = violation.call, violation.requirement == "no-mutation"
    if violation.kind == "native-changed":
        return first_difference(*call.answer.native or ())
    if is_a_mutation and len(call.given) == len(call.answer.input or []):
        return first_difference(call.given, call.answer.input)
    changes = call.mutation if is_a_mutation else call.changes
    for kind, old, new in _shown_changes(changes, violation.kind):
        if not (old and new and changes.sides) or kind in _PLAIN_FROM_THE_ROWS:
            continue
        if kind == "error-unmarked":
            return Difference(("error",), True, False)
        was, now = changes.sides.old[old.at], changes.sides.new[new.at]
        if (old.name, old.text) != (new.name, new.text) and old.sort not in PARTS:
            return Difference(
                (), *(f"{u.name}({u.text})" if u.sort == "call" else u.text for u in (old, new))
            )
        return None if call.contract.returns and not is_a_mutation else first_difference(was, now)
    return None


def _pair(old_label: str, new_label: str, difference: Difference) -> Iterator[Row]:
    values = (difference.old, difference.new)
    if any(value is ABSENT for value in values):
        texts = tuple(repr(value) if value is ABSENT else show(value) for value in values)
    else:
        texts = show_pair(*values)
    place = f"{visible(difference.place)} = " if difference.path else ""
    yield cut(old_label, place + texts[0], values[0])
    yield cut(new_label, place + texts[1], values[1])


def _step(step: Case) -> Row:
    messages = counted(len(step.messages), "message")
    calls = "a call" if step.times == 1 else counted(step.times, "call")
    edit = ", and the caller edited the head that it got" if step.spoil else ""
    calls += " in this conversation" if step.conversation else ""
    calls += f" on {_moment(step.clock)}" if step.clock else ""
    return Row("", f"{calls} with the block {show(step.block, width=40)} and {messages}{edit}")


def _moment(clock: int) -> str:
    return time.strftime("%A %Y-%m-%d %H:%M UTC", time.gmtime(clock))
