"""What one request shows by itself."""

from datetime import date
from functools import lru_cache
from itertools import takewhile

from onehead.core.text import common_prefix
from onehead.wire.auditing.clocks import present_time, without_clocks
from onehead.wire.auditing.lineage.link import Link
from onehead.wire.auditing.parts import Part, Parts
from onehead.wire.auditing.request import Request
from onehead.wire.auditing.rules.head_text import is_blank, words_of
from onehead.wire.auditing.rules.kinds import RequestViolation

_DISTINCTIVE = 20
_LONG_ENOUGH = 24
_MOST_OF_A_HEAD = 0.7


def second_copy(link: Link, sound: int) -> RequestViolation | None:
    """So many parts at the start of the history were found sound in the parent."""
    request = link.request
    if copy := _copy_in_head(request.head):
        return RequestViolation("head-twice", new=copy)
    same_head = link.parent and link.parent.request.head == request.head
    added = request.history[sound:]
    wordings = [part.wording for part in (added if same_head else request.history)]
    suspect = any(part.wording in wordings for part in request.head) or any(
        part.marked or part.blocks for part in (added if same_head else request.head + added)
    )
    found = _copy_in_history(request, side=link.side) if suspect else None
    return found or (None if link.side else _doubled_text(request.head))


def _copy_in_history(request: Request, *, side: bool) -> RequestViolation | None:
    seen = {part.wording for part in request.head}
    for part in request.history:
        if part.wording in seen:
            if _is_instruction(part, request) and _has_words(part):
                return RequestViolation(
                    "head-in-chain" if request.held else "head-in-history", new=part
                )
        elif part.marked:
            seen.add(part.wording)
    # A summary call may quote a history that has the block in it.
    if request.blocks > 1 and not side:
        last = next(part for part in reversed(request.parts) if part.blocks)
        return RequestViolation("block-twice", new=last)
    return None


def _is_instruction(copy: Part, request: Request) -> bool:
    """A user may say what the head says: a few words of it, or within the first prompt."""
    if copy.role == "system" or copy.marked:
        return True
    if copy.size < _DISTINCTIVE:
        return False
    opening = tuple(takewhile(lambda part: part.role != "assistant", request.history))
    later = copy in request.history[len(opening) :]
    return later or (len(opening) > 1 and (copy,) in request.messages)


def _copy_in_head(head: Parts) -> Part | None:
    if len(head) < 2:
        return None
    seen = set()
    for part in head:
        wording = _timeless(part)
        if wording in seen and _has_words(part):
            return part
        seen.add(wording)
    return None


@lru_cache(maxsize=256)
def _doubled_text(head: Parts) -> RequestViolation | None:
    """Authors repeat a rule for stress, and a line for padding, but not most of a head, once."""
    text = words_of(head).strip()
    for edge in (text[:_LONG_ENOUGH], text[-_LONG_ENOUGH:]):
        if len(edge) < _LONG_ENOUGH or text.count(edge) != 2:
            continue
        first, second = text.index(edge), text.rindex(edge)
        ahead = common_prefix(text[first:second], text[second:])
        behind = common_prefix(text[:first][::-1], text[first:second][::-1])
        if 2 * min(ahead + behind, second - first) >= _MOST_OF_A_HEAD * len(text):
            copy = next(part for part in reversed(head) if edge in part.text or part is head[0])
            around = max(0, copy.text.rfind(edge) - behind)
            seen = f"the same {min(ahead + behind, second - first):,} characters, twice"
            return RequestViolation("head-doubled", new=copy, around=around, note=seen)
    return None


@lru_cache(maxsize=256)
def _timeless(part: Part) -> int:
    """Equal for copies that were stamped at different times, but not for two bare clocks."""
    rest = without_clocks(part.text).strip()
    return hash(rest) if len(rest) > 2 * _DISTINCTIVE else part.wording


def _has_words(part: Part) -> bool:
    return any(map(str.isalnum, part.text)) and not is_blank(part)


@lru_cache(maxsize=256)
def blank_head(head: Parts) -> RequestViolation | None:
    return next((RequestViolation("blank-head", new=part) for part in head if is_blank(part)), None)


@lru_cache(maxsize=256)
def date_in_head(head: Parts, days: tuple[date, ...]) -> RequestViolation | None:
    for part in head:
        if (place := present_time(part.text, days)) is not None:
            return RequestViolation("date-in-head", new=part, around=place)
    return None


def too_many_markers(request: Request) -> RequestViolation | None:
    if request.most_markers is None or request.markers <= request.most_markers:
        return None
    seen = f"{request.markers} cache markers, and the limit is {request.most_markers}"
    return RequestViolation("too-many-markers", note=seen)
