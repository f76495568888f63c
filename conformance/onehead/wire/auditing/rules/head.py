"""What became of the head between a request and the next."""

from collections import Counter

from onehead.wire.auditing.clocks import without_clocks
from onehead.wire.auditing.drift import shared_ends
from onehead.wire.auditing.lineage.link import Link
from onehead.wire.auditing.parts import Part, Parts, joined, shared_start
from onehead.wire.auditing.request import Request
from onehead.wire.auditing.rules.head_text import is_blank, spoken, words_of
from onehead.wire.auditing.rules.kinds import RequestViolation

_WORTH_CALLING_A_COPY = 20


def head_loss(old: Request, link: Link) -> RequestViolation | None:
    new = link.request
    if link.kept and (old.head == new.head or _plain(old.head, new.head)):
        return None
    if new.head_hidden or (new.history_hidden and not new.follows):
        return None
    # What a server holds cannot be lost, and of a long chain we keep only some.
    sent = [r.head if new.left_out else r.parts for r in (old, new)]
    marked = [[part for part in parts if part.marked] for parts in sent]
    if len(marked[1]) < len(marked[0]):
        kept = {part.wording for part in marked[1]}
        gone = [part for part in marked[0] if part.wording not in kept and not is_blank(part)]
        # Of two marked texts one may have been edited, but no edit leaves fewer of them.
        if gone and (not kept or any(part in old.head for part in gone)):
            return RequestViolation("head-lost", old=gone[0])
    if not new.blocks and (holder := next((part for part in sent[0] if part.blocks), None)):
        return RequestViolation("head-lost", old=holder)
    if old.head == new.head or spoken(new.head) or new.history_hidden:
        return None
    # A model that has no system role is sent the instructions as a user's text.
    lost = [part for part in spoken(old.head) if not _is_said(part, new.history)]
    return RequestViolation("head-lost", old=lost[0]) if lost else None


def _plain(old: Parts, new: Parts) -> bool:
    """Whether the new head says something, and the old one held no text that must be followed."""
    return bool(spoken(new)) and not any(part.marked or part.blocks for part in old)


def head_growth(old: Request, new: Request) -> RequestViolation | None:
    """Repetition within one text is the author's business, until the copies grow."""
    if old.head == new.head:
        return None
    before, after = words_of(old.head).strip(), words_of(new.head).strip()
    if not before or len(after) - len(before) < min(len(before), _WORTH_CALLING_A_COPY):
        return None
    start, end = shared_ends(before, after)
    repeats = start + end >= _WORTH_CALLING_A_COPY and _repeats_lines(before, after)
    added = after[start : len(after) - end].strip()
    only_adds = start + end == len(before) and len(added) >= _WORTH_CALLING_A_COPY
    doubled = len(before) > 3 and after.count(before) > 1
    if doubled or (only_adds and added in before) or repeats:
        return RequestViolation("head-grows", *_first_difference(old.head, new.head))
    return None


def head_in_new_text(old: Request, new: Request) -> RequestViolation | None:
    """One text may quote the head. When text after text holds it, the copies grow."""
    fresh = new.history[new.step_start or len(old.history) :]
    for head in new.head:
        if head.size < 2 * _WORTH_CALLING_A_COPY:
            continue
        added = [part for part in fresh if _holds(part, head)]
        if added and sum(_holds(part, head) for part in new.history) > 1:
            return RequestViolation("head-in-history", new=added[0])
    return None


def _holds(part: Part, head: Part) -> bool:
    return (
        part.size > head.size and part.is_prompt and not is_blank(head) and head.text in part.text
    )


def _repeats_lines(before: str, after: str) -> bool:
    known = set(before.splitlines())
    if 2 * sum(len(line) for line in after.splitlines() if line in known) < len(before):
        return False
    old, new = (Counter(map(str.strip, without_clocks(t).splitlines())) for t in (before, after))
    added = new - old
    copied = sum(len(line) for line in added if line in old)
    return copied >= 2 * _WORTH_CALLING_A_COPY and all(line in old for line in added if line)


def head_change(old: Request, new: Request) -> RequestViolation | None:
    """How one change reads by itself. `head_changes` has the last word on an edit."""
    if old.head_hidden or new.head_hidden:
        return None
    before, after = spoken(old.head), spoken(new.head)
    if before == after or (new.history_hidden and not after):
        return None
    was, now = _first_difference(before, after)
    if was and was not in after and was in new.history:
        leading = was.marked or was.blocks or was is before[0]
        return RequestViolation("head-displaced" if leading else "moved", was, was)
    return RequestViolation("head-edited", was, now)


def head_replacement(core: Parts, old: Request, new: Request) -> RequestViolation | None:
    """A compaction may add its summary to the head, and must keep what the head was before."""
    after = joined(new.head)
    for part in spoken(core):
        text = part.text.strip()
        if text not in after and not any(_mostly(text, other.text) for other in new.head):
            was = part if part in old.head else old.head[0]
            now = next((other for other in new.head if other not in old.head), None)
            return RequestViolation("head-replaced", was, now)
    return None


def keeps(core: Parts, request: Request) -> bool:
    """Whether the head still holds all of `core`, word for word."""
    text = joined(request.head)
    return all(part.text.strip() in text for part in core)


def _mostly(old: str, new: str) -> bool:
    return 2 * sum(shared_ends(old, new)) >= len(old)


def _is_said(part: Part, history: Parts) -> bool:
    text = part.text.strip()
    return any(other.is_prompt and text in other.text for other in history)


def _first_difference(old: Parts, new: Parts) -> tuple[Part | None, Part | None]:
    index = shared_start(old, new)
    return next(iter(old[index:]), None), next(iter(new[index:]), None)
