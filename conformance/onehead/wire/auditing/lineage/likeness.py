"""When two parts or two heads may be the same one, changed."""

import re
from itertools import takewhile

from onehead.wire.auditing.drift import VOLATILE, differ_in_clocks, drift
from onehead.wire.auditing.marks import holds_summary
from onehead.wire.auditing.parts import Part, Parts, joined
from onehead.wire.auditing.request import Request

_SUMMARY = re.compile(
    r"summar(?:y|i[sz]ed)|compact(?:ed|ion)|condensed|\brecap\b|conversation so far", re.IGNORECASE
)
_THE_PAST = re.compile(
    r"conversation|history|context|session|earlier|previous|prior|so far|compact", re.IGNORECASE
)


def resembles(old: Part, new: Part) -> bool:
    """The same but for a clock, a wrapper or a tail; or results of the same call."""
    if old is new:
        return True
    if old.kind != new.kind or old.kind not in ("text", "result"):
        return False
    if old.kind == "result":
        return (old.id, old.name) == (new.id, new.name)
    shorter, longer = sorted((old.text.strip(), new.text.strip()), key=len)
    if wraps(longer, shorter) or differ_in_clocks(shorter, longer):
        return True
    starts_alike = shorter[:80].split()[:3] == longer[:80].split()[:3]
    return starts_alike and shorter.split() == longer.split()


def same_one(old: Part, new: Part) -> bool:
    return old.role == new.role and (old.gist == new.gist or resembles(old, new))


def grew(old: Part, new: Part) -> bool:
    return old.is_prompt and new.is_prompt and old is not new and new.text.startswith(old.text)


def wraps(outer: str, inner: str) -> bool:
    """Whether `inner` is set off within `outer`: "order 1" is not, in "order 12" or "order 1 b"."""
    start = outer.find(inner) if inner else -1
    if start < 0:
        return False
    before, after = outer[:start].rstrip(" ")[-1:], outer[start + len(inner) :].lstrip(" ")[:1]
    return not before.isalnum() and not (after.isalnum() and inner[-1].isalnum())


def heads_alike(old: Parts, new: Parts) -> bool:
    if old == new:
        return True
    return bool(old and new) and drift(joined(old), joined(new)) in VOLATILE


def same_agent(old: Request, new: Request) -> bool:
    """The same tools, or the same head but for a clock, an id or a counter."""
    return (bool(old.tools) and old.tools == new.tools) or heads_alike(old.head, new.head)


def lost_some_head(old: Request, new: Request) -> bool:
    return old.tools == new.tools and set(new.head) < set(old.head)


def summary_in_head(old: Request, new: Request) -> bool:
    fresh = [part.text for part in new.head if part not in old.head]
    return any(holds_summary(text) or _SUMMARY.search(text) for text in fresh)


def is_summary(part: Part) -> bool:
    if part.kind != "text":
        return part.kind == "summary"
    text = part.text
    return holds_summary(text) or _SUMMARY.search(text, 0, 400) is not None


def leading_summary(history: Parts) -> Part | None:
    """What stands for earlier turns. A user who only asks for "a summary" names no past."""
    opening = history[:1] + tuple(takewhile(lambda part: part.role == "user", history))[1:]
    for part in filter(is_summary, opening):
        if (
            part.kind == "summary"
            or holds_summary(part.text)
            or _THE_PAST.search(part.text, 0, 400)
        ):
            return part
    return None


def compacts(old: Request, new: Request) -> bool:
    """Whether `new` has the same tools, and starts from a summary that `old` did not have."""
    summary = leading_summary(new.stem)
    return old.tools == new.tools and summary is not None and summary not in old.history
