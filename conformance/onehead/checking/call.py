"""A case with its result, read once into all that the properties need to know."""

from dataclasses import dataclass, field
from functools import cached_property
from itertools import takewhile
from typing import NamedTuple

from onehead.checking import markers
from onehead.checking.alignment import Alignment, Change, align, change_between
from onehead.checking.case import BLOCK_TOKEN, LEADING_TOKEN, Answer, Case
from onehead.checking.profiles import Profile
from onehead.checking.values import ABSENT, encoded, role_of, same, strings, text_of
from onehead.core.model import Json


class FirstHead(NamedTuple):
    """The first head that a block was given."""

    head: Json
    case: Case
    spoiled: bool = False
    """Whether a caller has since overwritten a head for this block."""


@dataclass
class Call:
    profile: Profile
    case: Case
    answer: Answer
    given: list[Json]
    block: str | None
    """What the head has to hold. None if no head is due."""
    takes_block: bool = True
    """If not, `block` is the function's own instructions."""
    first: FirstHead | None = None
    result: list[Json] | None = None
    """As one list, the head first. None if the function gave nothing that the profile reads."""
    history: list[Json] = field(default_factory=list)
    """The given messages that have to come back: all, or all but a leading system message."""
    parts: Alignment = field(default_factory=lambda: Alignment([], []))
    head: Json = ABSENT
    """The one message added in front, if there is exactly one and it is to be judged."""
    policy: str | None = None
    """What the function did with a leading system message, where that is its own affair."""
    doubtful: bool = False
    """The result is wrong, or may be, but another alignment would blame another rule."""
    moved_markers: bool = False
    merged: Case | None = None
    """An earlier case whose leading system message was merged with the block."""
    was_led: bool = False
    """Whether an earlier step of this conversation had a head."""
    today: str | None = None
    """Today's date as the head spells it, where the target's clock cannot be moved."""
    log: list[Case] = field(default_factory=list)
    number: int = 0
    """The process had seen `log[:number]` before this call."""

    @property
    def is_blank(self) -> bool:
        return self.takes_block and self.block is None

    @property
    def has_head(self) -> bool:
        return self.head is not ABSENT

    @property
    def head_drifts(self) -> bool:
        if self.first is None or encoded(self.first.head) == encoded(self.head):
            return False
        forgiven = self.profile.has_cache_markers
        return not (forgiven and markers.alike_but_for_markers(self.first.head, self.head))

    @cached_property
    def change(self) -> Change | None:
        """What became of the history, unless it came back as it was."""
        if self.parts.before and self.block is None and not self.takes_block:
            return change_between(self.history, self.parts.before + self.parts.history)
        return None if self.parts.intact else change_between(self.history, self.parts.history)

    @property
    def strays(self) -> list[Json]:
        """The messages that were added anywhere but in front."""
        among = self.change.gained if self.change and self.change.kind == "inserted" else []
        return among + self.parts.after

    @property
    def block_went(self) -> str | None:
        """With no head in front: `misplaced`, `folded` into a message, or nowhere."""
        if self.block is None or self.parts.before:
            return None
        strays, parts = self.strays, self.parts
        if len(strays) == 1 and (self.block in text_of(strays[0]) or not parts.after):
            return "misplaced"
        if len(parts.history) == len(self.history) and not parts.intact:
            pairs = zip(self.history, parts.history, strict=True)
            changed = [new for old, new in pairs if not same(old, new)]
            if len(changed) == 1 and self.block in text_of(changed[0]):
                return "folded"
        return None

    @property
    def doubled(self) -> str | None:
        """The text that stands in front of the history more often than it was given."""
        if self.block is None or self.result is None:
            return None
        leading = self.given[:1] if self.policy else []
        size = len(self.result) - len(self.parts.history) - len(self.parts.after)
        front = "".join(map(text_of, self.result[:size]))
        given = "".join([self.block, *map(text_of, leading)])
        texts = {"the block": BLOCK_TOKEN, "the leading system message": LEADING_TOKEN}
        for name, token in texts.items():
            whole = self.block if token == BLOCK_TOKEN else "".join(_countable(leading)[:1])
            if token in whole and front.count(whole) > given.count(whole) == 1:
                return name
        return None


def read(call: Call) -> Call:
    """Line the result up with the history, and find the head."""
    call.result = result = call.profile.read(call.answer.result)
    if result is None:
        return call
    _align(call, call.given, result)
    suspect = not call.parts.intact or call.parts.after or call.policy
    if suspect and call.profile.has_cache_markers and markers.has_markers([call.given, result]):
        given = markers.unmarked(call.given)
        call.result = markers.as_given(result, given)
        call.moved_markers, call.policy, call.head, call.doubtful = True, None, ABSENT, False
        _align(call, given, call.result)
        pairs = zip(result, call.result, strict=True)
        call.head = next((marked for marked, bare in pairs if bare is call.head), call.head)
    return call


def holds_more(result: list[Json] | None, given: list[Json], block: str) -> bool:
    """For a block that may go either way: whether the function took it for text."""
    if result is None or len(result) != len(given):
        return result is not None and len(result) > len(given)
    return bool(given) and not same(result[0], given[0]) and block in text_of(result[0])


def _align(call: Call, given: list[Json], result: list[Json]) -> None:
    leads = given and role_of(given[0]) in call.profile.leading_roles
    if leads and _read_policy(call, given, result):
        return
    known = call.first.head if call.first else call.block and call.profile.only_head(call.block)
    call.history = given
    call.parts = parts = align(given, result, call.block, known or ABSENT)
    if len(parts.before) != (call.block is not None) or parts.after or not parts.intact:
        call.doubtful |= parts.guessed or _reads_another_way(call)
    if call.block is not None and len(parts.before) == 1:
        call.head = parts.before[0]


def _reads_another_way(call: Call) -> bool:
    """With no messages, repeated ones, or the block among them, an addition has no sure place."""
    given, block = call.given, call.block or ""
    return (
        not given
        or (len(given) == 1 and not call.parts.before and bool(call.parts.after))
        or given.count(given[0]) > 1
        or given.count(given[-1]) > 1
        or given[-1] in call.parts.after[:1]
        or (len(block) > 1 and any(block in text_of(message) for message in given))
    )


def _read_policy(call: Call, given: list[Json], result: list[Json]) -> bool:
    """Line up what follows the leading system message, and name what became of that one."""
    leading, rest = given[0], given[1:]
    call.doubtful = True
    if call.block is None:
        if not same(result, rest) or not call.takes_block:
            return False
        call.policy, call.history, call.parts = "removes", rest, Alignment([], result)
        return True
    result = _with_head_first(call.profile, given, result)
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


def _with_head_first(profile: Profile, given: list[Json], result: list[Json]) -> list[Json]:
    """A head may also be stacked below a whole run of leading system messages."""
    run = list(takewhile(lambda message: role_of(message) in profile.leading_roles, given))
    for size in range(2, len(run) + 1):
        if same(result[:size] + result[size + 1 :], given) and len(result) > len(given):
            return [result[size], *given]
    return result


def _policy(leading: Json, front: list[Json], block: str) -> str:
    if len(front) == 2:
        return "stacks"
    if not front or same(front[0], leading):
        return "skips" if not front or block not in text_of(leading) else "holds"
    if not (texts := _countable([leading])):
        return "unclear"
    return "merges" if all(text in text_of(front[0]) for text in texts) else "replaces"


def _countable(messages: list[Json]) -> list[str]:
    return [text for text in strings(messages) if LEADING_TOKEN in text]
