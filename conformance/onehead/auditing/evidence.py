"""Shows a violation: the two requests, the place, the smallest difference and its cost."""

import re
from contextlib import suppress

from onehead.auditing.jsonio import parse
from onehead.auditing.limits import Unreadable
from onehead.auditing.lineage.link import Link
from onehead.auditing.parts import Part, shared_start, size_of
from onehead.auditing.request import Request, last_reply
from onehead.auditing.rules.violation import Violation
from onehead.core.model import Json, Row
from onehead.core.text import common_prefix, counted, show, show_pair, visible

_CHARACTERS_A_TOKEN = 4
_COPIES = ("head-twice", "head-in-history", "head-in-chain", "block-twice")
_ABOUT_TOOLS = ("tools-reordered", "tools-changed")
# Keys and query strings also turn up inside prompts and tool results.
_SECRET = re.compile(
    r"sk-(?<!\wsk-)[\w-]{16,}|AIza[\w-]{20,}|A[KS]IA[A-Z0-9]{16}|gh[pousr]_\w{20,}"
    r"|Bearer [\w.~+/=-]{12,}|\?(?<=\w\?)[\w%.-]{1,64}=[^\s\"'<>\\]+"
)


def reading(link: Link) -> tuple[int, int, int]:
    """How many characters of a request are reused from its parent, read again, and new."""
    new = link.request
    if link.parent is None:
        return 0, 0, new.size
    old = link.parent.request
    before, after = old.tools + old.parts, new.tools + new.parts
    same = shared_start(before, after) if old.cache == new.cache else 0
    if same == len(before):
        return old.size, 0, new.size - old.size
    reused = size_of(after[:same])
    if old.cache == new.cache and same < len(after):
        reused += common_prefix(before[same].text, after[same].text)
    moved = set(before[same:]) - set(new.history[: link.cut])
    added = tuple(part for part in new.history[link.cut :] if part not in moved)
    reread = max(0, min(new.size - size_of(added), old.size) - reused)
    return reused, reread, new.size - reused - reread


def rows(violation: Violation, link: Link) -> tuple[Row, ...]:
    found = [*_texts(violation, link), Row("place", visible(place(violation, link)))]
    if violation.likely:
        found.append(Row("likely cause", violation.likely))
    return tuple(found)


def cost(characters: int, count: int) -> Row:
    tokens = counted(round(characters / _CHARACTERS_A_TOKEN), "token")
    over = f" in {count:,} requests" if count > 1 else ""
    return Row("read again", f"{counted(characters, 'character')}{over} (an estimated {tokens})")


def facts(violation: Violation, link: Link, reread: int) -> dict[str, Json]:
    return {
        "previous_request": link.parent.request.number if link.parent else None,
        "place": place(violation, link),
        "likely_cause": violation.likely or None,
        "characters_read_again": reread,
    }


def place(violation: Violation, link: Link) -> str:
    was, now, request = violation.old, violation.new, link.request
    if violation.kind in _ABOUT_TOOLS:
        return "tools"
    if violation.kind in _COPIES and now:
        return " and ".join(dict.fromkeys(map(request.place, _copies(request, now)[:3])))
    if was and link.parent:
        old_place = link.parent.request.place_of(was)
        if now is was:
            return f"{old_place}, then {request.place_of(was, last=True)}"
        if now is None or violation.kind == "history-forgotten":
            return f"{old_place} of request {link.parent.request.number}"
        return f"{request.place_of(now)}, character {common_prefix(was.text, now.text) + 1:,}"
    return request.place_of(now) if now else request.fields[1]


def divergence(link: Link) -> tuple[Row, ...]:
    """Where a request parts from its parent, when no rule has anything to say about it."""
    if link.parent is None:
        return ()
    old, new = link.parent.request, link.request
    before, after = old.tools + old.parts, new.tools + new.parts
    same = shared_start(before, after)
    if same >= min(len(before), len(after)):
        return ()
    return tuple(_pair(before[same], after[same], old, new))


def _texts(violation: Violation, link: Link) -> list[Row]:
    was, now, new = violation.old, violation.new, link.request
    label = _label(new)
    if violation.kind in _COPIES and now:
        first, *others = (new.parts[index] for index in _copies(new, now)[:3])
        shown = [Row("", show(_value(part)), _role(part), "+") for part in others]
        return [Row(label, show(_value(first)), _role(first)), *shown]
    if link.parent is None or (was is None and violation.kind not in _ABOUT_TOOLS):
        return [Row(label, show(_value(now), violation.around), _role(now), "+")] if now else []
    old = link.parent.request
    if violation.kind in _ABOUT_TOOLS:
        names = show_pair(*(", ".join(tool.name for tool in r.tools) for r in (old, new)))
        return [Row(_label(old), names[0], "tools", "-"), Row(label, names[1], "tools", "+")]
    if was and now and was is not now:
        return _pair(was, now, old, new)
    return _gone(violation, was, old, link) if was else []


def _gone(violation: Violation, was: Part, old: Request, link: Link) -> list[Row]:
    """A part that is no longer in its place, and what stands there now."""
    new = link.request
    if violation.kind == "tail-dropped":
        reply = new.history[link.cut :] or new.history[last_reply(new.history)[0] :]
        instead = next((part for part in reply if part.kind != "reasoning"), None)
    else:
        index = old.parts.index(was) + (len(new.head) - len(old.head)) * (was not in old.head)
        instead = next(iter(new.parts[index:]), None)
    found = [Row(_label(old), show(_value(was)), _role(was), "-")]
    if instead:
        found.append(Row(_label(new), show(_value(instead)), _role(instead), "+"))
    return found


def _pair(was: Part, now: Part, old: Request, new: Request) -> list[Row]:
    before, after = show_pair(_value(was), _value(now))
    if before == after:
        by_id = was.id != now.id
        before, after = show_pair(*(f"id {p.id}" if by_id else _text(p) for p in (was, now)))
    return [Row(_label(old), before, _role(was), "-"), Row(_label(new), after, _role(now), "+")]


def _copies(request: Request, copy: Part) -> list[int]:
    quoted = [part for part in request.head if part.text.strip() and part.text in copy.text]
    return [
        index
        for index, part in enumerate(request.parts)
        if part.wording == copy.wording or (part.blocks and copy.blocks) or part in quoted
    ]


def _label(request: Request) -> str:
    return f"request {request.number}"


def _role(part: Part) -> str:
    return part.role if part.kind in ("text", "other") else part.kind


def _text(part: Part) -> str:
    return _SECRET.sub("[hidden]", part.text)


def _value(part: Part) -> Json:
    """JSON is shown as JSON, not as a string full of escaped quotes."""
    value: Json = _text(part)
    if part.kind not in ("text", "result"):
        with suppress(ValueError, Unreadable):
            value = parse(value)
    return {part.name: value} if part.kind == "call" else value
