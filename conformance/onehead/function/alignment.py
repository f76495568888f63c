"""Lines a result up with its input, once, so that each invariant reads only its own part."""

from dataclasses import dataclass, field

from onehead.function.values import ABSENT, content_text, fingerprint, role_of, same, text_of
from onehead.model import Json


@dataclass(slots=True)
class Alignment:
    """`before + history + after` is the result."""

    before: list[Json]
    history: list[Json]
    after: list[Json] = field(default_factory=list)
    intact: bool = True
    """Whether `history` is the messages that were given."""
    sure: bool = True
    """False if the first message could be a head, or else the first given one, rewritten."""


def align(given: list[Json], result: list[Json], block: str | None, known: Json) -> Alignment:
    """`block` is None where no head is due. `known` is a head for the block, or ABSENT."""
    size = len(given)
    # The right offset comes first: with repeated messages, more than one can fit.
    for start in (0, 1) if block is None else (1, 0):
        if start <= len(result) and same(result[start : start + size], given):
            return Alignment(result[:start], result[start : start + size], result[start + size :])
    marks = [fingerprint(message) for message in given]
    found = [fingerprint(message) for message in result]
    leads, sure = _leads_with_head(
        given, result, block, known, own=bool(found) and found[0] in marks
    )
    start = _history_start(marks, found, int(leads))
    end = _history_end(marks, found, start)
    intact = found[start:end] == marks
    return Alignment(result[:start], result[start:end], result[end:], intact, sure)


def _leads_with_head(
    given: list[Json], result: list[Json], block: str | None, known: Json, *, own: bool
) -> tuple[bool, bool]:
    """Whether the first message was added, and whether that is beyond doubt."""
    if not result:
        return False, True
    first = result[0]
    if known is not ABSENT and same(first, known):
        return True, True
    if own:
        return False, True
    if len(result) > 1 and same(result[1], given[0]) and len(result) > len(given):
        return True, True
    if block is None:
        return len(result) > len(given), True
    if role_of(first) != role_of(given[0]) and (
        len(result) > len(given) or block in text_of(first)
    ):
        return True, True
    said, says = content_text(given[0]), text_of(first)
    if len(result) <= len(given) and (block not in says or (said and said in says)):
        return False, True
    return True, len(result) > len(given)


def _history_start(marks: list[bytes], found: list[bytes], start: int) -> int:
    """New messages count as added before only if the first given one follows them."""
    own = set(marks)
    index = start
    while index < len(found) and (
        found[index] not in own or (start and _repeats(found, index, marks))
    ):
        index += 1
    return index if found[index : index + 1] == marks[:1] else start


def _repeats(found: list[bytes], index: int, marks: list[bytes]) -> bool:
    """A second copy of the head, where the history starts with a copy of its own."""
    return (
        found[index] == found[0]
        and found[index : index + len(marks)] != marks
        and (len(found) - index > len(marks))
    )


def _history_end(marks: list[bytes], found: list[bytes], start: int) -> int:
    """New messages count as added after only if the last given one, or its stand-in, leads them."""
    if found[start : start + len(marks)] == marks:
        return start + len(marks)
    own = set(marks)
    end = len(found)
    while end > start and found[end - 1] not in own:
        end -= 1
    if end > start and found[end - 1] == marks[-1] and end < len(found):
        return end
    surplus = len(found) - start - len(marks)
    return len(found) - surplus if surplus > 0 and end < len(found) else len(found)
