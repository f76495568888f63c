"""Lays messages out in rows, with a mark on each message or part that is at fault."""

import json
from collections.abc import Mapping, Sequence

from onehead.checking.reading.texts import parsed
from onehead.checking.reading.transcript import Unit, transcript
from onehead.checking.values import ABSENT, role_of, sort_of_part
from onehead.core.masking import mask
from onehead.core.model import Json, Mark, Row
from onehead.core.text import counted, excerpt, first_few, show, visible

_MOST_ROWS = 7
_IN_EVERY_STEP = (
    *("id", "name", "input", "arguments", "function", "custom", "content", "tool_use_id"),
    *("toolCallId", "toolName", "output"),
)
Marks = Mapping[int, Mark | list[Row]]
"""By a message's index: its mark, or the rows of its parts if only some of them have one."""


def listed(label: str, messages: list[Json], marks: Marks | None = None) -> list[Row]:
    """The ends and the first marked messages. The others are counted."""
    marks = marks or {}
    shown = _shown(len(messages), sorted(marks))
    found = [
        mark
        if isinstance(mark := marks.get(n, ""), list)
        else [_row(messages[n])._replace(mark=mark)]
        for n in shown
    ]
    return labelled(label, _with_gaps(shown, found, "message") or [Row("", "no messages")])


def marks_of(messages: list[Json], form: str, marked: list[tuple[Unit, Mark]]) -> Marks:
    """A message that is still there, in part, is never marked as gone or as new."""
    by_message: dict[int, list[tuple[Unit, Mark]]] = {}
    for unit, mark in marked:
        by_message.setdefault(unit.at, []).append((unit, mark))
    marks: dict[int, Mark | list[Row]] = {}
    for at in sorted(by_message)[:_MOST_ROWS]:
        units, own = transcript([messages[at]], form), by_message[at]
        each = [_take_mark(unit, own) for unit in units]
        if len(set(each)) == 1 or not any(each):
            marks[at] = each[0] or "~"
        else:
            speaker = visible(role_of(messages[at])[:28])
            rows = [
                Row("", _unit(unit), speaker, mark) for unit, mark in zip(units, each, strict=True)
            ]
            places = _shown(len(rows), [n for n, mark in enumerate(each) if mark])
            first, *rest = _with_gaps(places, [[rows[n]] for n in places], "part")
            marks[at] = [first, *(row._replace(role=row.role and " ") for row in rest)]
    return marks


def _take_mark(unit: Unit, marked: list[tuple[Unit, Mark]]) -> Mark:
    alike = [pair for pair in marked if pair[0][2:6] == unit[2:6]]
    marked[:] = [pair for pair in marked if not (alike and pair[0] is alike[0][0])]
    return alike[0][1] if alike else ""


def _unit(unit: Unit) -> str:
    if unit.sort == "call":
        return f"{visible(unit.name[:40])}({excerpt(mask(unit.text), 0, 40, quoted=False)})"
    if unit.sort in ("text", "blank", "result"):
        return "result " * (unit.sort == "result") + show(unit.text, width=60)
    if unit.sort == "reasoning":
        return f"reasoning {show(unit.otherwise, width=40)}"
    return f"[{_part(parsed(unit.text))}]"


def cut(label: str, text: str, value: Json, role: str = "") -> Row:
    """The page opens the whole of a value that the row has no room for."""
    if "…" not in text or value is ABSENT:
        return Row(label, text, role)
    whole = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, indent=2)
    return Row(label, text, role, whole=mask(whole))


def _row(message: Json) -> Row:
    if not role_of(message):
        return cut("", _of_a_step(message) or show(message), message)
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
    return cut("", "  ".join(texts), whole, visible(role_of(message)[:28]))


def _some(parts: list[Json]) -> str:
    return first_few([_part(part) for part in parts[:4]], 3)


def _part(part: Json) -> str:
    if not isinstance(part, dict):
        return show(part, width=30)
    sort = sort_of_part(part)
    if "text" in part and "text" in sort and not part.get("thought"):
        return show(part["text"], width=40) + _other_keys(part, "text")
    said = f" {show(part['content'], width=30)}" if isinstance(part.get("content"), str) else ""
    step = _of_a_step(part)
    rest = _other_keys(part, sort, *_IN_EVERY_STEP) if said or step else ""
    return (step or visible(sort[:24]) + said) + rest


def _other_keys(part: Json, *shown: str) -> str:
    """So that a part with a cache marker or a signature does not look like one without."""
    others = [key for key in part if key not in ("type", *shown)]
    return "".join(f" +{visible(key[:24])}" for key in others[:3])


def _of_a_step(part: Json) -> str:
    """A call or a result that names its tool. Its fields are in the part, or one level down."""
    for fields in (part, *part.values()) if isinstance(part, dict) else ():
        if isinstance(fields, dict) and (name := fields.get("name") or fields.get("toolName")):
            name = visible(f"{'custom ' * (part.get('type') == 'custom')}{name}"[:40])
            for key in fields.keys() & {"arguments", "input", "args"}:
                given = fields[key] if isinstance(fields[key], str) else json.dumps(fields[key])
                return f"{name}({excerpt(mask(given), 0, 40, quoted=False)})"
            for key in fields.keys() & {"response", "output"}:
                return f"result of {name} {show(fields[key], width=40)}"
            if "functionCall" in part:  # Gemini's needs no arguments.
                return f"{name}()"
    return ""


def folded(steps: list[Row], noun: str) -> list[Row]:
    shown = _shown(len(steps), [])
    return _with_gaps(shown, [[steps[index]] for index in shown], noun)


def _shown(count: int, marked: list[int]) -> Sequence[int]:
    return range(count) if count <= _MOST_ROWS else sorted({0, 1, *marked[:3], count - 1})


def _with_gaps(indexes: Sequence[int], shown: list[list[Row]], noun: str) -> list[Row]:
    rows, previous = [], -1
    for index, some in zip(indexes, shown, strict=True):
        if hidden := index - previous - 1:
            rows.append(Row("", f"… {counted(hidden, f'more {noun}')}"))
        rows += some
        previous = index
    return rows


def labelled(label: str, group: list[Row]) -> list[Row]:
    return [row._replace(label=label) for row in group[:1]] + group[1:]
