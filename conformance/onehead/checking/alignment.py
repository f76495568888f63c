"""Lines a result up with its input, once, so that each property reads only its own part."""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from onehead.checking.values import (
    ABSENT,
    Difference,
    content_text,
    fingerprint,
    first_difference,
    role_of,
    same,
    text_of,
)
from onehead.core.model import Json
from onehead.core.text import counted


@dataclass(slots=True)
class Alignment:
    """`before + history + after` is the result."""

    before: list[Json]
    history: list[Json]
    after: list[Json] = field(default_factory=list)
    intact: bool = True
    """Whether `history` is the messages that were given."""
    guessed: bool = False
    """The first message was taken for a head, but could be the first given one, rewritten."""


def align(given: list[Json], result: list[Json], block: str | None, known: Json) -> Alignment:
    """`block` is None where no head is due. `known` is a head for the block, or ABSENT."""
    size = len(given)
    # The right offset comes first: with repeated messages, more than one can fit.
    for start in (0, 1) if block is None else (1, 0):
        if start <= len(result) and same(result[start : start + size], given):
            return Alignment(result[:start], result[start : start + size], result[start + size :])
    marks = [fingerprint(message) for message in given]
    found = [fingerprint(message) for message in result]
    grew_and_changed = len(result) > size + (block is not None) and not set(marks) <= set(found)
    if grew_and_changed and (reworded := _by_text(given, result, block)):
        return reworded
    leads: bool | None = bool(result) and known is not ABSENT and same(result[0], known)
    if not leads and found and found[0] not in marks:
        leads = _is_added(result[0], given[0], block, grew=len(result) > size)
    start = _history_start(marks, found, 0 if leads is False else 1)
    end = _history_end(marks, found, start)
    intact = found[start:end] == marks
    return Alignment(result[:start], result[start:end], result[end:], intact, leads is None)


def _by_text(given: list[Json], result: list[Json], block: str | None) -> Alignment | None:
    """A library may put every message in a form of its own, and keep its role and text."""
    said, says = ([(role_of(m), text_of(m)) for m in messages] for messages in (given, result))
    for start in range(block is not None, 4):
        if says[start : start + len(given)] == said:
            history, after = result[start : start + len(given)], result[start + len(given) :]
            return Alignment(result[:start], history, after, same(history, given))
    return None


def _is_added(first: Json, first_given: Json, block: str | None, *, grew: bool) -> bool | None:
    """Whether a new first message is a head or a rewritten one. None if it could be either."""
    if grew or block is None:
        return grew
    said, says = content_text(first_given), text_of(first)
    if block not in says:
        return False
    if role_of(first) != role_of(first_given):
        return True
    return False if said and said in says else None


def _history_start(marks: list[bytes], found: list[bytes], start: int) -> int:
    """New messages count as added before only if the first given one follows them."""
    own = set(marks)
    index = next((n for n in range(start, len(found)) if found[n] in own), start)
    has_room = len(found) - index >= len(marks)
    return index if has_room and found[index : index + 1] == marks[:1] else start


def _history_end(marks: list[bytes], found: list[bytes], start: int) -> int:
    """New messages count as added after only if the last given one, or its stand-in, leads them."""
    if found[start : start + len(marks)] == marks:
        return start + len(marks)
    if len(found) - start == len(marks) and marks.count(marks[-1]) > 1:
        return len(found)
    own = set(marks)
    end = next((n for n in range(len(found), start, -1) if found[n - 1] in own), start)
    if end == len(found) or (end > start and found[end - 1] == marks[-1]):
        return end
    return min(len(found), max(end + 1, start + len(marks)))


class Change(NamedTuple):
    """What happened to messages that did not come back as they were given."""

    kind: str
    words: str
    lost: list[Json]
    gained: list[Json]
    difference: Difference | None = None


def change_between(old: list[Json], new: list[Json]) -> Change:
    was, now = [fingerprint(m) for m in old], [fingerprint(m) for m in new]
    fewer, more = Counter(was) - Counter(now), Counter(now) - Counter(was)
    lost = [message for message, mark in zip(old, was, strict=True) if mark in fewer]
    gained = [message for message, mark in zip(new, now, strict=True) if mark in more]
    if not lost and not gained:
        return Change("reordered", "the messages were put in another order", lost, gained)
    if len(new) < len(old):
        gone = len(old) - len(new)
        words = "a message was" if gone == 1 else f"{counted(gone, 'message')} were"
        fate = "dropped or merged" if gained else "dropped"
        return Change("dropped", f"{words} {fate}", lost, gained)
    if not lost:
        return Change("inserted", "a message was put among the others", lost, gained)
    return Change("changed", "a message was changed", lost, gained, first_difference(old, new))
