"""One call of the target, with all that the invariants need to know about it."""

from dataclasses import dataclass
from typing import NamedTuple

from onehead.function.alignment import Alignment, align
from onehead.function.case import Case, Reply
from onehead.function.profiles import Profile
from onehead.function.values import ABSENT, content_text, role_of, same, text_of
from onehead.model import Json


class Sighting(NamedTuple):
    """The first head that a block was given."""

    head: Json
    case: Case
    spoiled: bool = False
    """Whether a caller has since overwritten a head for this block."""


@dataclass(slots=True)
class Call:
    profile: Profile
    case: Case
    reply: Reply
    given: list[Json]
    block: str | None
    """None if the block is blank."""
    parts: Alignment | None = None
    """None if no list came back."""
    history: list[Json] | None = None
    """The given messages that have to come back: all, or all but a leading system message."""
    policy: str | None = None
    """What the function did with a leading system message, where that is its own affair."""
    head: Json = ABSENT
    """The one message added in front, if there is exactly one and it is to be judged."""
    earlier: Sighting | None = None
    was_led: bool = False
    """Whether an earlier step of this conversation had a head."""
    today: str | None = None
    """Today's date as the head spells it, where the target's clock cannot be moved."""


def read_call(profile: Profile, case: Case, reply: Reply, earlier: Sighting | None) -> Call:
    given = case.messages if reply.given is None else reply.given
    result = reply.result
    blank = profile.blankness(case.block)
    if blank is None:
        blank = not isinstance(result, list) or not _holds_more(result, given, case.block or "")
    call = Call(profile, case, reply, given, None if blank else case.block, earlier=earlier)
    if not isinstance(result, list):
        return call
    known = earlier.head if earlier else call.block and profile.only_head(call.block)
    if given and role_of(given[0]) in profile.leading_roles and _read_policy(call, result):
        return call
    call.history = given
    call.parts = align(given, result, call.block, known or ABSENT)
    if call.block is not None and len(call.parts.before) == 1 and call.parts.sure:
        call.head = call.parts.before[0]
    return call


def _holds_more(result: list[Json], given: list[Json], block: str) -> bool:
    """For a block that may go either way: whether the function took it for text."""
    if len(result) != len(given):
        return len(result) > len(given)
    return bool(given) and not same(result[0], given[0]) and block in text_of(result[0])


def _read_policy(call: Call, result: list[Json]) -> bool:
    """Line up what follows the leading system message, and name what became of that one."""
    leading, rest = call.given[0], call.given[1:]
    if call.block is None:
        if not same(result, rest):
            return False
        call.policy, call.history, call.parts = "removes", rest, Alignment([], result)
        return True
    run = next((n for n, m in enumerate(result) if not _kept_leading(call, n, m)), len(result))
    if run > 1 and len(result) > len(call.given) and call.block in text_of(result[run]):
        result = [result[run], *result[:run], *result[run + 1 :]]  # Stacked below several.
    front = _front(call, result)
    parts = align(rest, result[len(front) :], None, ABSENT)
    parts.before[:0] = [message for message in front if not same(message, leading)] or front[:1]
    call.policy, call.history, call.parts = _policy(leading, front, call.block), rest, parts
    return True


def _kept_leading(call: Call, index: int, message: Json) -> bool:
    return (
        index < len(call.given)
        and role_of(message) in call.profile.leading_roles
        and same(message, call.given[index])
    )


def _front(call: Call, result: list[Json]) -> list[Json]:
    """The leading message and the head, or whatever stands for the two."""
    leading, rest = call.given[0], call.given[1:]
    if rest and same(result, rest):
        return []
    if len(result) > 1 and not (rest and same(result[1:], rest)):
        first, second = result[:2]
        holds_block = (call.block or "") in text_of(second) or len(result) > len(call.given)
        if same(second, leading) or (
            same(first, leading) and holds_block and not _is_next(second, rest)
        ):
            return result[:2]
    return result[:1]


def _is_next(message: Json, rest: list[Json]) -> bool:
    return bool(rest) and same(message, rest[0])


def _policy(leading: Json, front: list[Json], block: str) -> str:
    if len(front) == 2:
        return "stacks"
    if not front or same(front[0], leading):
        return "skips" if not front or block not in text_of(leading) else "holds"
    said = content_text(leading) or ""
    if not said or said in block or block in said:
        return "unclear"
    return "merges" if said in text_of(front[0]) else "replaces"
