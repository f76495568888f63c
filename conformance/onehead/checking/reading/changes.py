"""What happened to a history. The verdict is yes or no, and only a no is given a name."""

from dataclasses import dataclass, field, replace

from onehead.checking.reading.allowances import ALLOWANCES, absent_systems, as_kept, readings
from onehead.checking.reading.contract import Contract
from onehead.checking.reading.differences import Change, differences
from onehead.checking.reading.normal_form import Sides
from onehead.checking.reading.trimming import is_a_short_chat
from onehead.checking.values import squeezed
from onehead.core.model import Json

_WIDEST_FIRST = sorted(ALLOWANCES, key=lambda name: -ALLOWANCES[name].width)


@dataclass
class Changes:
    kinds: list[str] = field(default_factory=list)
    """What happened that was not allowed. Nothing, if the history is kept."""
    needs: list[str] = field(default_factory=list)
    """The fewest further allowances under which it is kept, if there are any."""
    tail: int = 0
    """How many messages follow the history."""
    moved: list[str] = field(default_factory=list)
    """The texts of system messages that are now in the head."""
    stand_ins: tuple[str, ...] = ()
    """The texts of its own that the function has put in."""
    clips: tuple[str, ...] = ()
    """The same, if it needs `clip`. Knowing them gives its later calls that name too."""
    sides: Sides | None = field(default=None, repr=False)


def changes(old: list[Json], new: list[Json], contract: Contract, head: str = "") -> Changes:
    """`head` is the text in front, to which a system message may have been moved."""
    sides = Sides.of(old, new, contract, squeezed(head))
    moved = [unit.text for unit in absent_systems(sides) if unit.gist in sides.head]
    if found := _explained(sides):
        return replace(found, moved=moved, sides=sides)
    named, tail = places(sides)
    if tail:
        kept = new[: len(new) - tail]
        sides = replace(sides, new=kept, sent=[u for u in sides.sent if u.at < len(kept)])
    found = (tail and _explained(sides)) or Changes(_kinds(named, sides))
    return replace(found, tail=tail, moved=moved, sides=sides)


def _explained(sides: Sides) -> Changes | None:
    """Kept under what is allowed, or else under the fewest and narrowest further allowances."""
    allowed = sides.contract.allowed
    if kept := as_kept(sides, allowed):
        return Changes(stand_ins=kept.stand_ins)
    if not (kept := as_kept(sides, ALLOWANCES)):
        return None
    needs = [name for name in _WIDEST_FIRST if name not in allowed]
    for name in list(needs):
        if len(needs) > 1 and (without := as_kept(sides, {*allowed, *needs} - {name})):
            needs.remove(name)
            kept = without
    kinds = [ALLOWANCES[name].kind for name in needs]
    return Changes(kinds, needs, clips=kept.stand_ins if "clip" in needs else ())


def places(sides: Sides) -> tuple[list[Change], int]:
    """The differences that the allowances leave. A trim or a merge would blur where they are."""
    return differences(next(readings(sides, sides.contract.allowed - {"trim", "merge"})))


def permitted(sides: Sides) -> set[str]:
    """The kinds of difference that are most likely no fault."""
    allowed = sides.contract.allowed
    kinds = {row.kind for name, row in ALLOWANCES.items() if name in allowed}
    return kinds | ({"reshaped", "empty-dropped"} if "merge" in allowed else set())


def _kinds(found: list[Change], sides: Sides) -> list[str]:
    kinds = sorted({change.kind for change in found} - permitted(sides))
    if not kinds and "trim" in sides.contract.allowed and is_a_short_chat(sides.given):
        return ["short-chat-cut"]
    return kinds or ["changed"]
