"""What `--allow` permits. The table at the end has the rows of the specification's.

Each allowance forgets one thing, on both sides, and what is left must be equal. Where its "but" is
broken it forgets nothing, so the difference stays. One that cannot tell what happened gives a few
readings, of which one must do.
"""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain, combinations, groupby, pairwise
from operator import attrgetter
from typing import NamedTuple

from onehead.checking.reading import texts
from onehead.checking.reading.normal_form import (
    Sides,
    are_equal,
    as_said,
    of_parts,
    says_the_same,
)
from onehead.checking.reading.own_texts import erased, without_own_texts
from onehead.checking.reading.transcript import PARTS, Unit
from onehead.checking.reading.trimming import trimmed, without_dropped_steps
from onehead.checking.values import SPACES, fingerprint, sort_of_part, squeezed

Forget = Callable[[Sides], Iterable[Sides]]
_MOST_FILLERS = 3


def as_kept(sides: Sides, allowed: Collection[str]) -> Sides | None:
    """The verdict on a history: the reading in which it is kept, if there is one."""
    return next(filter(are_equal, readings(sides, allowed)), None)


def readings(sides: Sides, allowed: Collection[str]) -> Iterator[Sides]:
    steps: list[Forget] = [without_own_texts, _parts_as_texts]
    steps += [row.forget for name, row in ALLOWANCES.items() if name in allowed]
    found: Iterable[Sides] = [sides]
    for forget in steps:
        found = _each(forget, found)
    return iter(found)


def _each(forget: Forget, found: Iterable[Sides]) -> Iterator[Sides]:
    return (reading for sides in found for reading in forget(sides))


def _parts_as_texts(sides: Sides) -> Iterator[Sides]:
    """A converter may send the words of reasoning, a refusal, a summary or a document as a text."""
    yield sides
    if sides.contract.returns:
        sorts = sorted({u.sort for u in sides.given if u.otherwise and u.sort != "result"})
        for some in (some for n in range(len(sorts)) for some in combinations(sorts, n + 1)):
            yield replace(sides, given=[_as_text(u) if u.sort in some else u for u in sides.given])


def _as_text(part: Unit) -> Unit:
    gist = squeezed(part.otherwise)
    return Unit(part.at, part.role, "text", part.otherwise, gist=gist) if gist else part


def _drop(sort: str, sides: Sides) -> Iterator[Sides]:
    yield _dropping(_excusing(sides, f"{sort}-dropped"), lambda unit: unit.sort == sort)


def _drop_steps(sides: Sides) -> Iterator[Sides]:
    """A server's tool is a step too, and an approval belongs to one."""
    is_of_a_tool = partial(_has_the_type, "tool|call|mcp|code")
    return (_dropping(reading, is_of_a_tool) for reading in without_dropped_steps(sides))


def _has_the_type(words: str, unit: Unit) -> bool:
    is_a_part = unit.sort == "other"
    return is_a_part and bool(re.search(words, sort_of_part(texts.parsed(unit.text)).lower()))


def _dropping(sides: Sides, may_go: Callable[[Unit], bool]) -> Sides:
    """But those that are left were given, in that order and no more often."""
    was, now = (list(filter(may_go, side)) for side in (sides.given, sides.sent))
    only_drops = len(now) < len(was) and (sides.contract.returns or _are_among(now, was, sides))
    return _forgetting(sides, may_go) if only_drops else sides


def _forgetting(sides: Sides, may_go: Callable[[Unit], bool]) -> Sides:
    given = [unit.gone() if may_go(unit) else unit for unit in sides.given]
    return replace(sides, given=given, sent=[unit for unit in sides.sent if not may_go(unit)])


def _are_among(sent: list[Unit], given: list[Unit], sides: Sides) -> bool:
    left = iter(given)
    return all(any(_is_the_part(old, new, sides) for old in left) for new in sent)


def _is_the_part(old: Unit, new: Unit, sides: Sides) -> bool:
    is_alike = (old.role, old.sort) == (new.role, new.sort)
    return is_alike and sides.excused.issuperset(of_parts(old, new))


def _excusing(sides: Sides, *kinds: str) -> Sides:
    return replace(sides, excused=sides.excused.union(kinds))


def _drop_fields(sides: Sides) -> Iterator[Sides]:
    """The model does not read the AI SDK's approvals either."""
    sides = _excusing(sides, "field-lost", "reasoning-dropped", "media-dropped")
    is_the_ai_sdk = sides.contract.profile.name == "ai-sdk"
    yield _dropping(sides, partial(_has_the_type, "approval")) if is_the_ai_sdk else sides


def _clip(sides: Sides) -> Iterator[Sides]:
    """But another result of the same step is no stand-in."""
    known = sides.contract.observed.stand_ins
    steps = [{u.text for u in run} for _, run in groupby(sides.given, attrgetter("role"))]
    runs = (run for _, run in groupby(sides.given, attrgetter("role")))
    siblings = {id(unit): step for run, step in zip(runs, steps, strict=True) for unit in run}

    def is_clipped(old: Unit, new: Unit) -> bool:
        said = as_said(new, sides)
        is_cut = texts.is_clipped(old.text, said) and said not in siblings[id(old)]
        is_cut = is_cut or texts.is_clipped_as_json(old.otherwise or old.text, said)
        return is_cut or new.text in known

    restored = _with_results_restored(sides, is_clipped)
    was, now = ([u[1:] for u in side if _is_in_a_result(u)] for side in (sides.given, sides.sent))
    yield (
        _forgetting(restored, _is_in_a_result) if was != now and len(now) <= len(was) else restored
    )


def _is_in_a_result(unit: Unit) -> bool:
    return unit.role == "tool" and unit.sort in PARTS


def _with_results_restored(sides: Sides, may_be: Callable[[Unit, Unit], bool]) -> Sides:
    """Results are paired from the end, which a trim keeps."""
    sent, stand_ins = list(sides.sent), []
    was = (unit for unit in reversed(sides.given) if unit.sort == "result")
    places = (at for at in reversed(range(len(sent))) if sent[at].sort == "result")
    for old, at in zip(was, places, strict=False):
        if not says_the_same(old, new := sent[at], sides) and may_be(old, new):
            sent[at] = new._replace(text=old.text, gist=old.gist, pieces=old.pieces, own=old.own)
            stand_ins.append(new.text)
    return replace(sides, sent=sent, stand_ins=(*sides.stand_ins, *stand_ins[::-1]))


def _drop_empty(sides: Sides) -> Iterator[Sides]:
    """But there are no more fillers than messages with room for one."""
    sides = _with_results_restored(
        _excusing(sides, "empty-dropped"),
        lambda old, new: not old.gist and len(as_said(new, sides)) <= texts.SHORT,
    )
    was, now = ([u[1:] for u in side if u.sort == "blank"] for side in (sides.given, sides.sent))
    if was != now:
        given = [u._replace(may_go=True) if u.sort == "blank" else u for u in sides.given]
        speaking = {unit.at for unit in sides.sent if unit.sort != "blank"}
        sent = [
            u._replace(may_go=True) if u.sort == "blank" and u.at in speaking else u
            for u in sides.sent
        ]
        sides = replace(sides, given=given, sent=sent)
    yield sides
    worded = {unit.at for unit in sides.given if unit.sort in ("text", "result")}
    empty = {unit[:2] for unit in sides.given if unit.at not in worded}
    room = Counter(role for _, role in empty)
    room += Counter(u.role for u in sides.given if u.sort == "blank" and u[:2] not in empty)
    for fillers in _fillers(sides) if room else ():
        filled = erased(sides, re.compile("|".join(map(re.escape, fillers))))
        was_there, is_there = (
            Counter(u.role for u in after for _ in u.own)
            - Counter(u.role for u in before for _ in u.own)
            for before, after in ((sides.given, filled.given), (sides.sent, filled.sent))
        )
        if not is_there - was_there - room:
            yield filled


def _fillers(sides: Sides) -> Iterator[list[str]]:
    """Those that the function is known to use, and each short text that it has added here."""
    was, now = (
        Counter(unit.text.strip() for unit in side if unit.sort == "text")
        for side in (sides.given, sides.sent)
    )
    added = [text for text, _ in (now - was).most_common() if len(text) <= texts.SHORT]
    known = sorted(filter(None, map(str.strip, sides.contract.observed.stand_ins)))
    known = [text for text in known if any(text in new for new in now)]
    choices = [known, *([text] for text in added[:_MOST_FILLERS]), added[:_MOST_FILLERS]]
    for some in dict.fromkeys(map(tuple, filter(None, choices))):
        yield sorted(some, key=len, reverse=True)


def _hoist(sides: Sides) -> Iterator[Sides]:
    """A text may be in both the head and a user's turn by chance, so each is tried first."""
    absent = set(map(id, absent_systems(sides)))
    users = "".join(u.gist for u in sides.sent if u.role == "user") if absent else ""

    def moved(unit: Unit, prefers_the_head: bool) -> Unit:
        is_in_the_head = unit.gist in sides.head
        if unit.gist in users and not (prefers_the_head and is_in_the_head):
            return unit._replace(role="user")
        return unit.gone() if is_in_the_head else unit

    for choice in (True, False) if absent else ():
        given = [moved(unit, choice) if id(unit) in absent else unit for unit in sides.given]
        yield replace(sides, given=given)
    yield sides


def absent_systems(sides: Sides) -> list[Unit]:
    """The texts of system messages that were given, and no longer stand in one."""
    was, now = (
        [unit for unit in side if unit.role == "system" and unit.sort in ("text", "blank")]
        for side in (sides.given, sides.sent)
    )
    left = Counter(unit.gist for unit in now)
    joined = "".join(left - Counter(unit.gist for unit in was))
    absent = []
    # Of several that say the same, one whose message came back whole has stayed.
    whole = {fingerprint(sides.new[unit.at]) for unit in now} if len(was) > len(now) else set()
    for unit in sorted(
        was, key=lambda u: bool(whole) and fingerprint(sides.old[u.at]) not in whole
    ):
        left[unit.gist] -= 1
        if left[unit.gist] < 0 and not (unit.gist and unit.gist in joined):
            absent.append(unit)
    return sorted(absent, key=attrgetter("at"))


def _strip(sides: Sides) -> Iterator[Sides]:
    """But a text that has gained whitespace keeps it."""
    spaced: dict[str, set[str]] = {}
    for unit in sides.given:
        spaced.setdefault(unit.text.strip(SPACES), set()).add(unit.text)
    speaking = {unit.at for unit in sides.given if unit.sort != "blank"}
    may_divide = "merge" in sides.contract.allowed

    def stripped(unit: Unit) -> Unit:
        core = unit.text.strip(SPACES)
        if (core == unit.text and not unit.pieces) or unit.sort not in ("text", "blank", "result"):
            return unit
        wholes = spaced.get(core) or (chain(*spaced.values()) if may_divide else ())
        if not (unit.pieces or any(unit.text in whole for whole in wholes)):
            return unit
        pieces = tuple(piece.strip(SPACES) for piece in unit.pieces)
        # An empty text beside a reply's calls is no unit.
        may_go = unit.may_go or (unit.role == "assistant" and not core and unit.at in speaking)
        return unit._replace(text="\n".join(pieces) or core, pieces=pieces, may_go=may_go)

    given, sent = (list(map(stripped, side)) for side in (sides.given, sides.sent))
    yield replace(sides, given=given, sent=sent)


def _merge(sides: Sides) -> Iterator[Sides]:
    """But every part is still there. Between two texts that are joined, it has to move."""
    was, now = ([u for u in side if u.sort in PARTS] for side in (sides.given, sides.sent))
    if (was or now) and not _all_parts_came(was, now, sides):
        yield _excusing(sides, "merged", "reshaped")
        return
    given = [unit.gone() if unit.sort in PARTS else unit for unit in sides.given]
    sent = [unit.gone() if unit.sort in PARTS else unit for unit in sides.sent]
    spaced = {unit.role for unit in sides.given if unit.sort == "blank"}
    # The empty text beside a reply's calls is no unit, and may have been joined too.
    spaced |= {
        a.role for a, b in pairwise(sides.given) if (a.role, "call") == b[1:3] and a.at < b.at
    }
    sides = replace(sides, given=_joined(given, spaced), sent=_joined(sent, set()))
    yield _excusing(sides, "merged", "reshaped")


def _all_parts_came(given: list[Unit], sent: list[Unit], sides: Sides) -> bool:
    """A converter's are counted, since each format writes them in its own way."""
    due = [unit for unit in given if not unit.may_go]
    if sides.contract.returns:
        was, now = (sum(unit.sort == "media" for unit in side) for side in (due, sent))
        return now >= was and len(sent) >= len(due)
    for sort in PARTS:
        whole, needed, came = ([u for u in side if u.sort == sort] for side in (given, due, sent))
        if len(came) < len(needed) or not _are_among(came, whole, sides):
            return False
    return True


def _joined(units: list[Unit], spaced: set[str]) -> list[Unit]:
    """Neighbouring texts of one role as one, and then the blanks. `spaced` roles had some."""
    joined: list[Unit] = []
    run: list[Unit] = []
    for unit in [*(unit for unit in units if unit.sort != "blank"), Unit(0, "", "blank", "")]:
        if run and (unit.sort != "text" or unit.role != run[0].role):
            is_alone = len(run) == 1 and run[0].role not in spaced
            joined.append(run[0] if is_alone else _as_one(run))
            run = []
        (run if unit.sort == "text" else joined).append(unit)
    return [*joined[:-1], *_blanks_after_a_merge(units)]


def _as_one(run: list[Unit]) -> Unit:
    return run[0]._replace(
        text="".join(unit.text for unit in run),
        gist="".join(unit.gist for unit in run),
        pieces=tuple(piece for unit in run for piece in unit.pieces or [unit.text]),
        own=tuple(text for unit in run for text in unit.own),
    )


def _blanks_after_a_merge(units: list[Unit]) -> Iterator[Unit]:
    """One that has a neighbour of its role may have been joined to it."""
    for at, unit in enumerate(units):
        if unit.sort == "blank":
            beside = units[max(0, at - 1) : at] + units[at + 1 : at + 2]
            roles = {unit.role, "tool" if unit.role == "user" else ""}
            may_go = unit.may_go or any(other.role in roles or other.may_go for other in beside)
            yield unit._replace(text="", may_go=may_go)


class Allowance(NamedTuple):
    forget: Forget
    kind: str
    """The change that it permits, as a report names it."""
    width: int
    """How much else it would hide. Advice offers the narrowest."""


# In the order in which they forget. `defer` is about the head, and is in call.py.
ALLOWANCES = {
    "drop-fields": Allowance(_drop_fields, "field-lost", 3),
    "drop-steps": Allowance(_drop_steps, "steps-dropped", 7),
    "clip": Allowance(_clip, "clipped", 8),
    "drop-reasoning": Allowance(partial(_drop, "reasoning"), "reasoning-dropped", 1),
    "drop-media": Allowance(partial(_drop, "media"), "media-dropped", 5),
    "drop-parts": Allowance(partial(_drop, "other"), "part-lost", 6),
    "drop-empty": Allowance(_drop_empty, "empty-dropped", 2),
    "hoist": Allowance(_hoist, "hoisted", 2),
    "strip": Allowance(_strip, "stripped", 0),
    "trim": Allowance(trimmed, "oldest-dropped", 9),
    "merge": Allowance(_merge, "merged", 4),
}
