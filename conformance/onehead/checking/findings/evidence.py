"""Lays a failing call out in rows, for someone who has not read the specification."""

import json
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace

from onehead.checking.case import Case
from onehead.checking.reading.call import Call
from onehead.checking.reading.changes import Changes
from onehead.checking.reading.transcript import transcript, unpaired
from onehead.checking.targets.base import SETTINGS
from onehead.checking.values import (
    ABSENT,
    Difference,
    encoded,
    first_difference,
    role_of,
    sort_of_part,
)
from onehead.checking.violations.violation import Violation
from onehead.core.masking import mask
from onehead.core.model import Json, Mark, Row
from onehead.core.text import common_prefix, counted, excerpt, first_few, show, show_pair, visible

_MOST_ROWS = 7
_OF_THE_HISTORY = ("no-append", "history-intact", "fresh-list")
_PLAIN_FROM_THE_ROWS = (
    "part-lost",
    "merged",
    "hoisted",
    "inserted",
    "reordered",
    "role-changed",
)


def rows(violation: Violation) -> tuple[Row, ...]:
    return (*of_the_case(violation.call), *_messages(violation), *_particulars(violation))


def of_the_case(call: Call) -> Iterator[Row]:
    """All that went in, but for the messages."""
    case = call.case
    yield from _labelled("earlier", _folded([_step(step) for step in case.before], "call"))
    others = [_step(replace(other, times=len(case.during))) for other in case.during[-1:]]
    yield from _labelled("meanwhile", others)
    if case.clock:
        yield Row("clock", _moment(case.clock))
    if case.setting:
        yield Row("process", f"a second one, {SETTINGS[case.setting].words}")
    if case.sample is not None:
        yield Row("sample", f"samples[{case.sample}]")
    if call.contract.takes_block:
        yield _cut("block", show(case.block), case.block)


def of_other_errors(errors: list[str]) -> list[Row]:
    return _labelled("elsewhere", [Row("", excerpt(mask(error), quoted=False)) for error in errors])


def listed(label: str, messages: list[Json], marks: dict[int, Mark]) -> list[Row]:
    """The ends and the first marked messages. The others are counted."""
    shown = _shown(len(messages), sorted(marks))
    found = [_row(messages[n])._replace(mark=marks.get(n, "")) for n in shown]
    return _labelled(label, _with_gaps(shown, found, "message") or [Row("", "no messages")])


def _messages(violation: Violation) -> Iterator[Row]:
    call, rule = violation.call, violation.requirement
    if rule == "no-mutation":
        after = call.answer.input or []
        old, new = _marks(violation.kind, call.mutation, 0, 0)
        new |= dict.fromkeys(range(len(after) - call.mutation.tail, len(after)), "+")
        yield from listed("given", call.given, old) + listed("afterwards", after, new)
    elif not call.returned or (rule == "stable-head" and call.first):
        if call.first and call.first.given != call.given:
            yield from listed("first given", call.first.given, {})
        yield from listed("given", call.given, {})
    else:
        result = call.result or []
        start = len(result) - len(call.kept) - len(call.tail)
        old, new = _marks(violation.kind, call.changes, len(call.given) - len(call.owed), start)
        if rule not in _OF_THE_HISTORY and violation.kind not in call.changes.kinds:
            new |= {n: "+" for n, message in enumerate(result[:9]) if message in call.front}
        new |= dict.fromkeys(range(len(result) - len(call.tail), len(result)), "+")
        yield from listed("given", call.given, old) + listed("returned", result, new)


def _marks(
    kind: str, changes: Changes, old_start: int, new_start: int
) -> tuple[dict[int, Mark], dict[int, Mark]]:
    old, new = changes.kinds.get(kind, (None, None))
    if kind == "call-parted" and old and new:
        return {old_start + old.at: "-"}, {new_start + new.at: "~"}
    was: dict[int, Mark] = {old_start + old.at: "~" if new else "-"} if old else {}
    now: dict[int, Mark] = {new_start + new.at: "~" if old else "+"} if new else {}
    return was, now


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
        yield _cut("wanted", show(block, place), block)
        yield _cut("got", show(call.text, start + place), call.text)
    elif rule == "head-shape" and (wanted := call.contract.profile.only_head(call.block or "")):
        if difference := first_difference(wanted, call.front[0]):
            yield from _pair("wanted", "got", difference)
    elif violation.kind == "edit-varies" and call.twin:
        texts = (call.twin.changes.stand_ins, call.changes.stand_ins)
        yield from _pair("first", "then", Difference((), *map("\n".join, texts)))
    elif violation.kind == "call-parted" and rule != "no-mutation":
        strays = unpaired(
            transcript(call.kept, call.contract.returns or call.contract.profile.name)
        )
        for sort, unit in {unit.sort: unit for unit in reversed(strays)}.items():
            known_by = {key: value for key in ("id", "name") if (value := getattr(unit, key))}
            yield Row(f"lone {sort}", show(known_by))
    elif difference := _edit(violation):
        yield from _pair("was", "now", difference)


def _edit(violation: Violation) -> Difference | None:
    """Where one message took the place of another."""
    call, is_a_mutation = violation.call, violation.requirement == "no-mutation"
    if violation.kind == "native-changed":
        return first_difference(*call.answer.native or ())
    changes = call.mutation if is_a_mutation else call.changes
    old, new = changes.kinds.get(violation.kind, (None, None))
    if is_a_mutation and len(call.given) == len(call.answer.input or []):
        return first_difference(call.given, call.answer.input)
    if not (old and new) or violation.kind in _PLAIN_FROM_THE_ROWS or is_a_mutation:
        return None
    if call.contract.returns:
        return Difference((), f"{old.name}{old.text}", f"{new.name}{new.text}")
    return first_difference(call.owed[old.at], call.kept[new.at])


def _pair(old_label: str, new_label: str, difference: Difference) -> Iterator[Row]:
    values = (difference.old, difference.new)
    if any(value is ABSENT for value in values):
        texts = tuple(repr(value) if value is ABSENT else show(value) for value in values)
    else:
        texts = show_pair(*values)
    place = f"{visible(difference.place)} = " if difference.path else ""
    yield _cut(old_label, place + texts[0], values[0])
    yield _cut(new_label, place + texts[1], values[1])


def _cut(label: str, text: str, value: Json, role: str = "") -> Row:
    """The page opens the whole of a value that the row has no room for."""
    if "…" not in text or value is ABSENT:
        return Row(label, text, role)
    whole = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, indent=2)
    return Row(label, text, role, whole=mask(whole))


def _step(step: Case) -> Row:
    messages = counted(len(step.messages), "message")
    calls = "a call" if step.times == 1 else counted(step.times, "call")
    edit = ", and the caller edited the head that it got" if step.spoil else ""
    calls += " in this conversation" if step.conversation else ""
    calls += f" on {_moment(step.clock)}" if step.clock else ""
    return Row("", f"{calls} with the block {show(step.block, width=40)} and {messages}{edit}")


def _moment(clock: int) -> str:
    return time.strftime("%A %Y-%m-%d %H:%M UTC", time.gmtime(clock))


def _row(message: Json) -> Row:
    if not role_of(message):
        return _cut("", _as_a_call(message) or show(message), message)
    content = message.get("content", message.get("parts", ABSENT))
    rest = {key: value for key, value in message.items() if key not in ("role", "content", "parts")}
    whole = content if isinstance(content, str) and not rest else message
    if isinstance(content, list) and content:
        texts = [f"[{_some(content)}]"]
    else:
        texts = [] if content is ABSENT or (content is None and rest) else [show(content, width=60)]
    if isinstance(rest.get("tool_calls"), list) and rest["tool_calls"]:
        texts.append(_some(rest.pop("tool_calls")))
    if rest.get("timestamp") in (0, 1):
        del rest["timestamp"]  # The head's and the plain message's, which tell nothing.
    texts += [show(rest, width=60)] if rest else []
    return _cut("", "  ".join(texts), whole, visible(role_of(message)[:28]))


def _some(parts: list[Json]) -> str:
    return first_few([_part(part) for part in parts[:4]], 3)


def _part(part: Json) -> str:
    if not isinstance(part, dict):
        return show(part, width=30)
    sort = sort_of_part(part)
    if "text" in part and "text" in sort and not part.get("thought"):
        return show(part["text"], width=40)
    said = f" {show(part['content'], width=30)}" if isinstance(part.get("content"), str) else ""
    return _as_a_call(part) or visible(sort[:24]) + said


def _as_a_call(part: Json) -> str:
    """Every format has a call's name and arguments side by side, in the part or one level down."""
    for fields in (part, *part.values()) if isinstance(part, dict) else ():
        if isinstance(fields, dict) and (name := fields.get("name") or fields.get("toolName")):
            for key in fields.keys() & {"arguments", "input", "args"}:
                given = fields[key] if isinstance(fields[key], str) else json.dumps(fields[key])
                name = f"{'custom ' * (part.get('type') == 'custom')}{name}"
                return f"{visible(name[:40])}({excerpt(mask(given), 0, 40, quoted=False)})"
    return ""


def _folded(steps: list[Row], noun: str) -> list[Row]:
    shown = _shown(len(steps), [])
    return _with_gaps(shown, [steps[index] for index in shown], noun)


def _shown(count: int, marked: list[int]) -> Sequence[int]:
    return range(count) if count <= _MOST_ROWS else sorted({0, 1, *marked[:3], count - 1})


def _with_gaps(indexes: Sequence[int], shown: list[Row], noun: str) -> list[Row]:
    folded, previous = [], -1
    for index, row in zip(indexes, shown, strict=True):
        if hidden := index - previous - 1:
            folded.append(Row("", f"… {counted(hidden, f'more {noun}')}"))
        folded.append(row)
        previous = index
    return folded


def _labelled(label: str, group: list[Row]) -> list[Row]:
    return [row._replace(label=label) for row in group[:1]] + group[1:]
