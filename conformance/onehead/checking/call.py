"""One call of the target, with all that the invariants need to know about it."""

from dataclasses import dataclass
from itertools import takewhile
from typing import NamedTuple

from onehead.checking.alignment import Alignment, align
from onehead.checking.case import Case, Reply
from onehead.checking.profiles import Profile
from onehead.checking.values import ABSENT, content_text, fingerprint, role_of, same, text_of
from onehead.core.model import Json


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
    doubtful: bool = False
    """The result is wrong, or may be, but another alignment would blame another rule."""
    earlier: Sighting | None = None
    was_led: bool = False
    """Whether an earlier step of this conversation had a head."""
    today: str | None = None
    """Today's date as the head spells it, where the target's clock cannot be moved."""


def sighting_key(profile: Profile, case: Case) -> tuple[str | None, bytes]:
    """Heads must be alike for one block, and one leading system message, which may be merged in."""
    leads = case.messages and role_of(case.messages[0]) in profile.leading_roles
    return case.block, fingerprint(case.messages[0]) if leads else b""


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
    call.parts = parts = align(given, result, call.block, known or ABSENT)
    if len(parts.before) != (call.block is not None) or parts.after or not parts.intact:
        call.doubtful |= _reads_another_way(call, parts)
    if call.block is not None and len(parts.before) == 1:
        call.head = parts.before[0]
    return call


def _reads_another_way(call: Call, parts: Alignment) -> bool:
    """With no messages, repeated ones, or the block among them, an addition has no sure place."""
    given, block = call.given, call.block or ""
    return (
        parts.guessed
        or not given
        or (len(given) == 1 and not parts.before and bool(parts.after))
        or given.count(given[0]) > 1
        or given.count(given[-1]) > 1
        or (len(block) > 1 and any(block in text_of(message) for message in given))
    )


def _holds_more(result: list[Json], given: list[Json], block: str) -> bool:
    """For a block that may go either way: whether the function took it for text."""
    if len(result) != len(given):
        return len(result) > len(given)
    return bool(given) and not same(result[0], given[0]) and block in text_of(result[0])


def _read_policy(call: Call, result: list[Json]) -> bool:
    """Line up what follows the leading system message, and name what became of that one."""
    leading, rest = call.given[0], call.given[1:]
    call.doubtful = True
    if call.block is None:
        if not same(result, rest):
            return False
        call.policy, call.history, call.parts = "removes", rest, Alignment([], result)
        return True
    result = _with_head_first(call, result)
    size = next(
        (size for size in (2, 1, 0) if size <= len(result) and same(result[size:], rest)),
        2 if any(same(message, leading) for message in result[:2]) else 1,
    )
    front = result[:size]
    parts = align(rest, result[size:], None, ABSENT)
    parts.before[:0] = front[:1]
    call.policy, call.history, call.parts = _policy(leading, front, call.block), rest, parts
    added = [message for message in front if not same(message, leading)]
    if len(added) == 1 and parts.intact and not parts.after and len(parts.before) == 1:
        if call.block in text_of(added[0]):
            call.head = added[0]
        else:
            call.policy = "skips"
    return True


def _with_head_first(call: Call, result: list[Json]) -> list[Json]:
    """A head may also be stacked below a whole run of leading system messages."""
    roles = call.profile.leading_roles
    run = list(takewhile(lambda message: role_of(message) in roles, call.given))
    for size in range(2, len(run) + 1):
        if same(result[:size] + result[size + 1 :], call.given) and len(result) > len(call.given):
            return [result[size], *call.given]
    return result


def _policy(leading: Json, front: list[Json], block: str) -> str:
    if len(front) == 2:
        return "stacks"
    if not front or same(front[0], leading):
        return "skips" if not front or block not in text_of(leading) else "holds"
    said = content_text(leading) or ""
    if not said or said in block or block in said:
        return "unclear"
    return "merges" if said in text_of(front[0]) else "replaces"
