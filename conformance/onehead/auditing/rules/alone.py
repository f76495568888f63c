"""What one request shows by itself."""

from datetime import date
from functools import lru_cache
from itertools import takewhile

from onehead.auditing.drift import present_time, without_clocks
from onehead.auditing.parts import MARKER, Part, Parts
from onehead.auditing.request import Request
from onehead.auditing.rules.violation import Violation

_DISTINCTIVE = 20


def is_blank(part: Part) -> bool:
    return not part.text.replace("\ufeff", "").strip().removeprefix(MARKER).strip()


def second_copy(request: Request, *, side: bool) -> Violation | None:
    if copy := _copy_in_head(request.head):
        return Violation("head-twice", new=copy)
    seen = {part.wording for part in request.head}
    for part in request.history:
        if part.wording in seen:
            if _is_instruction(part, request) and _has_words(part):
                return Violation("head-in-chain" if request.held else "head-in-history", new=part)
        elif part.marked:
            seen.add(part.wording)
    # A summary call may quote a history that has the block in it.
    if request.blocks > 1 and not side:
        last = next(part for part in reversed(request.parts) if part.blocks)
        return Violation("block-twice", new=last)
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
def _timeless(part: Part) -> int:
    """Equal for copies that were stamped at different times, but not for two bare clocks."""
    rest = without_clocks(part.text).strip()
    return hash(rest) if len(rest) > 2 * _DISTINCTIVE else part.wording


def _has_words(part: Part) -> bool:
    return any(map(str.isalnum, part.text)) and not is_blank(part)


@lru_cache(maxsize=256)
def blank_head(head: Parts) -> Violation | None:
    return next((Violation("blank-head", new=part) for part in head if is_blank(part)), None)


@lru_cache(maxsize=256)
def date_in_head(head: Parts, today: date) -> Violation | None:
    for part in head:
        if (place := present_time(part.text, today)) is not None:
            return Violation("date-in-head", new=part, around=place)
    return None


def result_without_call(request: Request) -> Violation | None:
    if request.history_hidden:
        return None
    ids, names = set(), set()
    own = request.step_start
    for index, part in enumerate(request.history):
        if part.kind == "call":
            ids.add(part.id)
            names.add(part.name)
        elif part.kind == "result" and index >= own:
            # Gemini matches by name, and its clients give ids to only one of the two.
            if part.id not in ids and not (part.name and part.name in names):
                return Violation("result-without-call", new=part)
        elif part.kind in ("reference", "summary"):
            return None
    return None
