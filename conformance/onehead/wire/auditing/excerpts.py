"""Shows a violation: the texts that changed, moved or were copied, and where."""

import json
from contextlib import suppress
from functools import lru_cache
from itertools import zip_longest

from onehead.core.jsonio import Unreadable, parse
from onehead.core.masking import mask
from onehead.core.model import Mark, Row
from onehead.core.text import common_prefix, excerpt, excerpts, visible
from onehead.wire.auditing.drift import shared_ends
from onehead.wire.auditing.lineage.link import Link
from onehead.wire.auditing.parts import Part, Parts, shared_start
from onehead.wire.auditing.request import Request, last_reply
from onehead.wire.auditing.rules.kinds import RequestViolation

_ABOUT_TOOLS = ("tools-reordered", "tools-changed")
_MOST_COPIES, _MOST_FURTHER = 3, 6


def rows(violation: RequestViolation, link: Link) -> tuple[Row, ...]:
    was = violation.old
    if was and link.parent and (now := _moved_to(violation, was, link)):
        found = _move_rows(was, now, link.parent.request, link.request)
    else:
        found = [*_texts(violation, link), Row("place", visible(place(violation, link)))]
    facts = {"seen": violation.note, "likely cause": violation.likely}
    return (*found, *(Row(label, visible(text)) for label, text in facts.items() if text))


def place(violation: RequestViolation, link: Link) -> str:
    was, now, request = violation.old, violation.new, link.request
    if violation.kind in _ABOUT_TOOLS:
        return "tools"
    if now and _is_copy(violation):
        return " and ".join(dict.fromkeys(map(request.place, _copies(request, now))))
    if was and link.parent:
        old_place = link.parent.request.place_of(was)
        if now is was:
            return f"{old_place}, then {request.place_of(was, last=True)}"
        if now is None or violation.kind == "history-forgotten":
            return f"{old_place} of {_label(link.parent.request)}"
        return f"{request.place_of(now)}, character {common_prefix(was.text, now.text) + 1:,}"
    return request.place_of(now, last=bool(request.held)) if now else request.fields[1]


def divergence(link: Link) -> tuple[Row, ...]:
    """Where a request parts from its parent, when no rule has anything to say about it."""
    if link.parent is None:
        return ()
    old, new = link.parent.request, link.request
    before, after = (r.tools + (r.head if link.basis == "server" else r.parts) for r in (old, new))
    same = shared_start(before, after)
    if same >= min(len(before), len(after)):
        return ()
    return tuple(_pair(before[same], after[same], old, new))


def _moved_to(violation: RequestViolation, was: Part, link: Link) -> Part | None:
    """Text that ends every request is there again at the end, as it was or a little changed."""
    if violation.new is was:
        return was
    if violation.kind != "tail-dropped":
        return None
    for part in reversed(link.request.history[link.cut :]):
        if part.is_prompt and 2 * sum(shared_ends(was.text, part.text)) >= was.size:
            return part
    return None


def _move_rows(was: Part, now: Part, old: Request, new: Request) -> list[Row]:
    start, end = old.place_of(was, last=was is old.parts[-1]), new.place_of(now, last=True)
    return [
        *([_row("moved", was, "~")] if now is was else _pair(was, now, old, new)),
        Row("from", visible(f"{start} of {_label(old)}")),
        Row("to", visible(f"{'another place in ' * (start == end)}{end} of {_label(new)}")),
    ]


def _is_copy(violation: RequestViolation) -> bool:
    return violation.rule.shape == "copy" and violation.old is None


def _texts(violation: RequestViolation, link: Link) -> list[Row]:
    was, now, new = violation.old, violation.new, link.request
    if now and _is_copy(violation):
        return _copy_rows([new.parts[index] for index in _copies(new, now)] or [now])
    if now and violation.kind == "head-doubled" and violation.around:
        return _halves(now, violation.around)
    if link.parent is None or (was is None and violation.kind not in _ABOUT_TOOLS):
        return [_row(_label(new), now, "+", violation.around)] if now else []
    old = link.parent.request
    if violation.kind in _ABOUT_TOOLS:
        before, after = (mask(", ".join(t.name for t in r.tools) or "none") for r in (old, new))
        names = excerpts(before, after, quoted=False)
        return [
            Row(_label(old), names[0], "tools", "-", before),
            Row(_label(new), names[1], "tools", "+", after),
        ]
    if was and now:
        return _pair(was, now, old, new) + _further(was, now, old, new)
    return _gone(violation, was, old, link) if was else []


def _copy_rows(copies: list[Part]) -> list[Row]:
    first, *others = copies
    if not others:
        return [_row("holds copies", first, "+")]
    return [
        _row("original", first),
        *(
            Row("copy", "the same text again", _role(part), "+")
            if part.text == first.text
            else _row("copy", part, "+")
            for part in others
        ),
    ]


def _halves(part: Part, second: int) -> list[Row]:
    """One text that holds the same instructions twice, parted where the second copy starts."""
    text, cut = _readable(part), len(mask(part.text[:second]))
    return [
        Row("original", excerpt(text[:cut], quoted=True), _role(part), "", text[:cut]),
        Row("copy", excerpt(text[cut:], quoted=True), _role(part), "+", text[cut:]),
    ]


def _gone(violation: RequestViolation, was: Part, old: Request, link: Link) -> list[Row]:
    """A part that is no longer in its place, and what stands there now, which is not at fault."""
    new = link.request
    if violation.kind == "tail-dropped":
        reply = new.history[link.cut :] or new.history[last_reply(new.history)[0] :]
        instead = next((part for part in reply if part.kind != "reasoning"), None)
    elif was in old.parts:
        index = old.parts.index(was) + (len(new.head) - len(old.head)) * (was not in old.head)
        instead = next(iter(new.parts[index:]), None)
    else:
        instead = None
    return [_row(_label(old), was, "-"), *([_row("in its place", instead)] if instead else [])]


def _pair(was: Part, now: Part, old: Request, new: Request) -> list[Row]:
    before, after, quoted = _readable(was), _readable(now), _is_prose(was) and _is_prose(now)
    unseen = []
    if before == after:
        by_id = was.id != now.id
        before, after = (mask(f"id {p.id}" if by_id else p.text) for p in (was, now))
    if before == after and was.name != now.name:
        before, after = (mask(f"name {p.name}") for p in (was, now))
    if before == after and was.text != now.text:
        unseen = [Row("seen", "the two differ only within a secret, which is hidden")]
    pieces = excerpts(before, after, quoted=quoted)
    return [
        Row(_label(old), pieces[0], _role(was), "-", before),
        Row(_label(new), pieces[1], _role(now), "+", after),
        *unseen,
    ]


def _further(was: Part, now: Part, old: Request, new: Request) -> list[Row]:
    """A rule names the first part of the head or the tools that changed. These are the others."""
    for before, after in zip(old.setup, new.setup, strict=True):
        if was in before and now in after:
            pairs = zip_longest(_only_in(before, after, was), _only_in(after, before, now))
            found = []
            for gone, added in list(pairs)[:_MOST_FURTHER]:
                if gone and added:
                    found += _pair(gone, added, old, new)
                else:
                    found.append(_row("gone", gone, "-") if gone else _row("added", added, "+"))
            return found
    return []


def _only_in(parts: Parts, others: Parts, shown: Part) -> list[Part]:
    return [part for part in parts if part not in others and part is not shown]


def _copies(request: Request, copy: Part) -> list[int]:
    quoted = [part for part in request.head if part.text.strip() and part.text in copy.text]
    return [
        index
        for index, part in enumerate(request.parts)
        if part.wording == copy.wording or (part.blocks and copy.blocks) or part in quoted
    ][:_MOST_COPIES]


def _row(label: str, part: Part, mark: Mark = "", around: int = 0) -> Row:
    text = _readable(part)
    around = around and min(len(mask(part.text[:around])), len(text))
    return Row(label, excerpt(text, around, quoted=_is_prose(part)), _role(part), mark, text)


def _label(request: Request) -> str:
    return f"request {request.number}"


def _role(part: Part) -> str:
    return part.role if part.kind in ("text", "other") else part.kind


def _is_prose(part: Part) -> bool:
    return part.kind in ("text", "result")


@lru_cache(maxsize=16)
def _readable(part: Part) -> str:
    """Its text, masked. JSON is shown as JSON, not as a string full of escapes."""
    whole = part.text
    text, fields = whole[: part.own_size], whole[part.own_size :]
    if not _is_prose(part):
        with suppress(ValueError, Unreadable, RecursionError):
            text = json.dumps(parse(text), ensure_ascii=False)
    return mask(f"{part.name}({text}){fields}" if part.kind == "call" else text + fields)
