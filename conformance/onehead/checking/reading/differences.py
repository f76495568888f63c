"""Where a history and a result differ. It has no say in the verdict, and only names a fault."""

from collections import Counter
from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

from onehead.checking.reading import texts
from onehead.checking.reading.normal_form import Sides, changes_within
from onehead.checking.reading.transcript import PARTS, Unit
from onehead.checking.values import fingerprint, same

_LOST = {
    "blank": "empty-dropped",
    "reasoning": "reasoning-dropped",
    "media": "media-dropped",
    "other": "part-lost",
}
_Pairs = list[tuple[Unit, Unit]]
_NEAR = 40
"""How many units at the end of a gap are searched for an edited one."""


class Change(NamedTuple):
    kind: str
    old: Unit | None
    new: Unit | None


class _Gap(NamedTuple):
    lost: list[Unit]
    gained: list[Unit]


def differences(sides: Sides) -> tuple[list[Change], int]:
    """The changes, and how many messages were added after the last one."""
    pairs, moved, gaps = _aligned(sides)
    if not gaps and _is_a_permutation(sides):  # Messages that say the same may have swapped.
        pairs, moved = [], moved + [pair for pair in pairs if not _is_whole(*pair, sides)]
    found = [Change(*change) for change in changes_within(sides, pairs)]
    found += [Change("reordered", *pair) for pair in moved]
    edited = [change for gap in gaps for change in _edited(gap)]
    tail = _tail(sides, [*pairs, *moved, *((old, new) for _, old, new in edited if old and new)])
    for gap in gaps:
        gained = [unit for unit in gap.gained if unit.at < len(sides.new) - tail]
        found += _lost_and_gained(_Gap(gap.lost, gained), sides, pairs)
    return found + edited, tail


def _is_a_permutation(sides: Sides) -> bool:
    return Counter(map(fingerprint, sides.old)) == Counter(map(fingerprint, sides.new))


def _is_whole(old: Unit, new: Unit, sides: Sides) -> bool:
    return bool(sides.contract.returns) or same(sides.old[old.at], sides.new[new.at])


def _aligned(sides: Sides) -> tuple[_Pairs, _Pairs, list[_Gap]]:
    """The units that came back, those out of their order, and the gaps between. It is linear."""
    given, sent = sides.given, [unit for unit in sides.sent if not unit.may_go]
    was, now = sides.keys(given), sides.keys(sent)
    # What is alike at the start comes first, so that a repeated last message counts as appended.
    alike = (
        a == b and _is_whole(x, y, sides) for a, b, x, y in zip(was, now, given, sent, strict=False)
    )
    start = 0 if "trim" in sides.contract.allowed else sum(takewhile(bool, alike))
    surplus = Counter(was[start:])
    surplus.subtract(now[start:])
    pairs: _Pairs = []
    moved: _Pairs = []
    gaps = [_Gap([], [])]
    old, new = len(given) - 1, len(sent) - 1
    while old >= start or new >= start:
        has_both = old >= start and new >= start
        is_lost = old >= start and (not has_both or surplus[was[old]] > 0)
        is_gained = new >= start and (not has_both or surplus[now[new]] < 0)
        if has_both and (was[old] == now[new] or not (is_lost or is_gained)):
            (pairs if was[old] == now[new] else moved).append((given[old], sent[new]))
            gaps += [_Gap([], [])] * any(gaps[-1])
            old, new = old - 1, new - 1
            continue
        if is_lost and (not is_gained or _is_an_edit(given[old], sent[new])):
            surplus[was[old]] -= 1
            gaps[-1].lost.append(given[old])
            old -= 1
        if is_gained:
            surplus[now[new]] += 1
            gaps[-1].gained.append(sent[new])
            new -= 1
    pairs = [*zip(given[:start], sent[:start], strict=True), *reversed(pairs)]
    return pairs, moved[::-1], [_Gap(g.lost[::-1], g.gained[::-1]) for g in gaps[::-1] if any(g)]


def _edited(gap: _Gap) -> list[Change]:
    """The units that became others like them. They are taken out of the gap."""
    found = []
    lost, gained = ([u for u in side[-_NEAR:] if u.gist or u.sort == "call"] for side in gap)
    for new in reversed(gained):
        within = [old for old in lost if old.role == new.role and old.gist and old.gist in new.gist]
        pieces = [u for u in gained if u.role == new.role and u.sort == "text"]
        divided = (old for old in lost if old.gist == "".join(u.gist for u in pieces))
        if len(within) > 1 and new.sort == "text" and _size(within) <= len(new.gist):
            kinds = ["merged"] + ["text-added"] * (_size(within) < len(new.gist))
            changes = [Change(kind, old, new) for kind in kinds for old in within]
        elif new in pieces[1:] and (whole := next(divided, None)):
            changes = [Change("merged", whole, piece) for piece in pieces]
        else:
            like = next((old for old in reversed(lost) if _is_an_edit(old, new)), None)
            changes = [Change(_rewriting(like, new), like, new)] if like else []
        lost = [unit for unit in lost if not any(unit is change.old for change in changes)]
        found += changes
    taken = {id(unit) for change in found for unit in change[1:]}
    for side in gap:
        side[:] = [unit for unit in side if id(unit) not in taken]
    return found[::-1]


def _size(units: list[Unit]) -> int:
    return sum(len(unit.gist) for unit in units)


def _is_an_edit(old: Unit, new: Unit) -> bool:
    if old.role != new.role or old.sort != new.sort:
        return bool(old.gist) and old.gist == new.gist
    if old.sort == "blank" or old.sort in PARTS:
        return False
    return old.id == new.id != "" or texts.are_related(old.gist or old.text, new.gist or new.text)


def _rewriting(old: Unit, new: Unit) -> str:
    if old.role != new.role:
        return "hoisted" if (old.role, new.role) == ("system", "user") else "role-changed"
    if "call" in (old.sort, new.sort) or (old.sort == new.sort == "result"):
        return "call-changed"
    if old.sort in PARTS:
        return "part-replaced"
    return "text-added" if old.sort == "blank" else texts.of_wording(old.text, new.text)


def _tail(sides: Sides, pairs: _Pairs) -> int:
    """Only what follows the last message is appended, so that one must be known in the result."""
    last = max((unit.at for unit in sides.given if not unit.may_go), default=-1)
    if last >= 0 and not any(old.at >= last for old, _ in pairs):
        return 0
    old_end = max((old.at for old, _ in pairs), default=-1)
    new_end = max((new.at for _, new in pairs), default=-1)
    after = sorted({unit.at for unit in sides.sent if unit.at > new_end and not unit.may_go})
    # What an allowance let go at the end may have left something in its place.
    surplus = after[len(sides.old) - 1 - old_end :]
    return len(sides.new) - surplus[0] if surplus else 0


def _lost_and_gained(gap: _Gap, sides: Sides, pairs: _Pairs) -> Iterator[Change]:
    lost, gained = [unit for unit in gap.lost if not unit.may_go], gap.gained
    if sides.contract.returns:
        gained = [unit for unit in gained if unit.sort not in (*PARTS, "blank")]
    if lost and "trim" in sides.contract.allowed and _is_a_trim(lost, sides, pairs):
        yield from (Change("oldest-dropped", old, None) for old in lost)
        lost = []
    count = 0
    for old, new in zip(lost, gained, strict=False):
        if old.role != new.role or (old.sort in ("call", "result")) != (
            new.sort == old.sort != "text"
        ):
            break
        count += 1
        yield Change(
            "text-lost" if new.sort == "blank" and old.gist else _rewriting(old, new), old, new
        )
    lost, gained = lost[count:], gained[count:]
    kinds = [
        "hoisted"
        if old.role == "system" and old.gist in sides.head
        else _LOST.get(old.sort, "dropped")
        for old in lost
    ]
    # What went along with a dropped message was dropped too, be it empty or an image.
    kinds = ["dropped"] * len(kinds) if "dropped" in kinds else kinds
    yield from (Change(kind, old, None) for kind, old in zip(kinds, lost, strict=True))
    known = {new.at for _, new in pairs} if gained else set()
    yield from (Change("text-added" if u.at in known else "inserted", None, u) for u in gained)


def _is_a_trim(lost: list[Unit], sides: Sides, pairs: _Pairs) -> bool:
    """Whether nothing stayed before it but system messages and the first other one."""
    others = (old.at for old, _ in pairs if old.role != "system" and not old.may_go)
    first = next((unit.at for unit in sides.given if unit.role != "system"), 0)
    second = next((at for at in others if at != first), len(sides.old))
    return lost[-1].at < min(second + 1, len(sides.old) - 1)
