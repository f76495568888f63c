"""Judges all the changes of a conversation's head together.

One change may be somebody's edit, and only the next shows that it was a counter. A head that is
new on every turn looks like speakers who take turns, until a speaker comes back.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from onehead.wire.auditing.drift import LIKELY, Drift, TextDifference
from onehead.wire.auditing.lineage.link import Link
from onehead.wire.auditing.request import Request
from onehead.wire.auditing.rules.head_text import words_of
from onehead.wire.auditing.rules.kinds import RequestViolation

_END_OF_A_SENTENCE = re.compile(r"\w[.!?]\s|[。！？]|\S[ \t]*\r?\n")  # noqa: RUF001
_REARRANGED = ("order", "whitespace")
_SAME_PLACE, _A_SENTENCE = 12, 200
# Beyond so many heads, a return to one is chance: the same memory was looked up again.
_MOST_SPEAKERS, _MOST_WHO_OPEN_ALIKE = 12, 5


@dataclass(slots=True, eq=False)
class HeadChange:
    old: Request
    link: Link
    violation: RequestViolation
    turn: int
    before: "HeadChange | None"
    """The last one on the way to it that somebody may have meant."""
    how: Drift
    place: int
    opens_alike: bool
    """The first sentence stays, so it is one agent with something else written in."""
    mostly_shared: bool
    mechanical: bool
    """A running clock or a random id, which is a fault the first time."""

    @property
    def keeps_tools(self) -> bool:
        return self.old.tools == self.link.request.tools

    @property
    def within_a_turn(self) -> bool:
        return any(part.kind == "result" for part in self.link.request.history[-1:])


def described(
    old: Request, link: Link, edit: RequestViolation, turn: int, before: HeadChange | None
) -> HeadChange:
    was, now = words_of(old.head), words_of(link.request.head)
    difference = TextDifference(was, now)
    how, place = difference.how if was != now else "whitespace", difference.place
    longer = max(was, now, key=len)
    opens_alike = place > _A_SENTENCE or bool(_END_OF_A_SENTENCE.search(longer, 0, place + 1))
    shared, mechanical = difference.mostly_shared, difference.nobody_typed
    return HeadChange(old, link, edit, turn, before, how, place, opens_alike, shared, mechanical)


def judged(changes: list[HeadChange]) -> Iterator[tuple[Link, RequestViolation]]:
    """Takes those of one conversation, in order. All that make up a pattern take its blame."""
    kinds = {change: f"{change.how}-in-head" for change in changes if change.mechanical}
    meant = [change for change in changes if not change.mechanical]
    fresh = _to_new_heads(meant)
    for change in () if _speakers_take_turns(meant, fresh) else meant:
        if change.before and _counts_on(change.before, change):
            kinds |= {each: f"{each.how}-in-head" for each in (change.before, change)}
        else:
            for each in _restless(change, fresh):
                kinds.setdefault(each, "head-keeps-changing")
    restless = "head-keeps-changing" in kinds.values()
    for change in changes:
        usual = "head-keeps-changing" if restless and change.keeps_tools else "head-edited"
        kind = kinds.get(change, usual)
        # One changed number is no reason to speak of a counter.
        named = kind != "head-edited" or change.how in _REARRANGED
        likely = LIKELY[change.how] if named else ""
        doubtful = change.mechanical and change.link.weak
        yield change.link, change.violation._replace(kind=kind, likely=likely, doubtful=doubtful)


def _to_new_heads(changes: list[HeadChange]) -> set[HeadChange]:
    left = set()
    fresh = set()
    for change in changes:
        left.add(change.old.head)
        if change.link.request.head not in left:
            fresh.add(change)
    return fresh


def _speakers_take_turns(changes: list[HeadChange], fresh: set[HeadChange]) -> bool:
    if len(fresh) == len(changes):
        return False
    alike = all(change.opens_alike for change in changes)
    # One agent returns to an earlier head too, if a line comes and goes or changes its place.
    one_agent = any(
        change.opens_alike or change.within_a_turn or change.how in _REARRANGED
        for change in changes
        if change.keeps_tools and change.old.tools
    )
    return not one_agent and len(fresh) < (_MOST_WHO_OPEN_ALIKE if alike else _MOST_SPEAKERS)


def _counts_on(before: HeadChange, change: HeadChange) -> bool:
    """The same token changes again. With other tools, "Agent 2" has taken over from "Agent 1"."""
    tokens = all(
        each.how in ("clock", "id") or (each.how == "counter" and each.keeps_tools)
        for each in (before, change)
    )
    return tokens and abs(before.place - change.place) <= _SAME_PLACE


def _restless(change: HeadChange, fresh: set[HeadChange]) -> list[HeadChange]:
    """The changes that, with this one, are too many to be edits. Empty if they are not."""
    before, tools = change.before, change.link.request.tools
    if before and tools and change.keeps_tools and before.keeps_tools and before.old.tools == tools:
        return [before, change]
    run = list(islice(_turn_after_turn(change, fresh), 3))
    one_agent = all((c.opens_alike or c.mostly_shared) and c.keeps_tools for c in run[:2])
    return run if len(run) >= (2 if one_agent else 3) else []


def _turn_after_turn(last: HeadChange, fresh: set[HeadChange]) -> Iterator[HeadChange]:
    change: HeadChange | None = last
    turn = last.turn
    while change and change in fresh and turn - change.turn <= 1:
        handed_off = not change.keeps_tools and (change.within_a_turn or not change.opens_alike)
        if handed_off:
            return
        yield change
        turn, change = change.turn, change.before
