"""Says what happened to a history, as the kinds of change that lead from it to what came back.

We walk through both transcripts at once. Each move has its kinds: none for a unit that came
back, `oldest-dropped` for one that a trimmer may skip, and so on. The history is kept if some
walk needs allowed kinds alone. If none does, a second walk takes any move, to name the fault.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby
from typing import NamedTuple, Optional

from onehead.checking.reading import edits
from onehead.checking.reading.contract import Contract
from onehead.checking.reading.miswritten import miswritten
from onehead.checking.reading.transcript import (
    Unit,
    in_any_format,
    is_made_of_parts,
    transcript,
    unpaired,
)
from onehead.checking.values import fingerprint, role_of, same, squeezed
from onehead.core.model import Json

_SHORT_CHAT, _SHORT_TEXT = 5, 40
Kinds = tuple[str, ...]


@dataclass
class Changes:
    kinds: dict[str, tuple[Unit | None, Unit | None]] = field(default_factory=dict)
    """Each kind, with the first unit that it befell and the one that took its place."""
    tail: int = 0
    """How many messages follow the history."""
    moved: list[str] = field(default_factory=list)
    """The texts of system messages that are no longer in their place."""
    stand_ins: list[str] = field(default_factory=list)


class _Place(NamedTuple):
    old: int = 0
    new: int = 0
    old_used: int = 0
    new_used: int = 0
    """How much of a text has been matched, where texts were joined or divided."""
    may_trim: bool = True
    """Nothing has been kept so far but system messages and the first other message."""


class _Move(NamedTuple):
    kinds: Kinds
    to: _Place
    old: Unit | None
    new: Unit | None


_Path = Optional[tuple[_Move, "_Path"]]  # noqa: UP045


def changes(old: list[Json], new: list[Json], contract: Contract, head: str = "") -> Changes:
    """`head` is the text in front, to which a system message may have been moved."""
    found = _Walk(old, new, contract, squeezed(head)).changes()
    if not (found.kinds or contract.returns or same(old, new[: len(new) - found.tail])):
        found.kinds["reshaped"] = None, None
    return found


class _Walk:
    def __init__(self, old: list[Json], new: list[Json], contract: Contract, head: str) -> None:
        self._messages, self._contract, self._head = (old, new), contract, head
        self._converts = contract.returns is not None
        self._old = transcript(old, contract.profile.name)
        self._new = transcript(new, contract.returns or contract.profile.name)
        strays = unpaired(self._new)
        self._parted = strays if strays and len(strays) > len(unpaired(self._old)) else []
        if self._converts:
            self._old, self._new = in_any_format(self._old), in_any_format(self._new)
        self._may_shift = True
        """Whether units may be skipped or joined, without being forced."""
        self._first = next((unit.at for unit in self._old if unit.role != "system"), 0)

    def changes(self) -> Changes:
        if self._contract.allowed:
            place, path = self._search(_Place(), None, strict=True)
            if place[:2] == (len(self._old), len(self._new)):
                return self._summed_up(_listed(path))
        was, now = self._messages
        has_moved = len(was) == len(now) and not (self._converts or same(was, now))
        if has_moved and Counter(map(fingerprint, was)) == Counter(map(fingerprint, now)):
            return Changes({"reordered": (None, None)})
        found = self._any_walk(_Place())
        if self._faults_in(found) < 2:
            return found
        # Among repeated or empty messages, one that was changed can look dropped and appended.
        self._may_shift = False
        other = self._any_walk(_Place(may_trim=False))
        return min(found, other, key=lambda each: (self._faults_in(each), each.tail))

    def _faults_in(self, found: Changes) -> int:
        return len(found.kinds.keys() - self._contract.allowed) + bool(found.tail)

    def _any_walk(self, start: _Place) -> Changes:
        """Goes as far as moves that some allowance permits will go, forces one, and goes on."""
        place, path = self._search(start, None, strict=False)
        while place.old < len(self._old):
            move = self._forced(place)
            place, path = self._search(move.to, (move, path), strict=False)
        return self._summed_up(_listed(path))

    def _summed_up(self, moves: list[_Move]) -> Changes:
        found = Changes()
        for kinds, _, old, new in _in_runs(moves):
            for kind in kinds:
                found.kinds.setdefault(kind, (old, new))
            if old and new is None and old.role == "system":
                found.moved.append(old.text)
            if new and kinds in (("clipped",), ("empty-filled",)):
                found.stand_ins.append(new.text)
        if self._parted:
            stray = self._parted[0]
            others = (u for u in self._old if u.id == stray.id != "" and u.sort != stray.sort)
            found.kinds["call-parted"] = next(others, None), stray
        if self._contract.returns and (
            wrong := miswritten(self._messages[1], self._contract.returns)
        ):
            found.kinds["miswritten"] = None, next(u for u in self._new if u.at == wrong[0])
        end = moves[-1].to.new if moves else 0
        last = max((unit.at for unit in self._new[:end]), default=-1)
        if end < len(self._new) and self._new[end].at == last:
            found.kinds.setdefault("text-added", (None, self._new[end]))
        was, now = self._messages
        found.tail = len(now) - last - 1
        if found.tail and len(now) <= len(was) and same(was[-1], now[-1]):
            # It ends as it did, and is no longer: an edit made one message look like the next.
            found.tail = 0
            found.kinds.setdefault("inserted", (None, self._new[-1]))
        return found

    def _search(self, start: _Place, path: _Path, *, strict: bool) -> tuple[_Place, _Path]:
        """Depth first, to the end of the history, or else to the furthest place."""
        allowed, furthest = self._contract.allowed, (start, path)
        stack, seen = [furthest], set()
        while stack:
            place, path = stack.pop()
            if place in seen:
                continue
            seen.add(place)
            moves = self._over_what_is_kept(place, strict) or list(self._moves(place, strict))
            if place.old == len(self._old) and not (moves or place.new_used):
                if place.new == len(self._new) or not strict:
                    return place, path
            elif place.new > furthest[0].new and not (place.old_used or place.new_used):
                furthest = place, path
            fine = [move for move in moves if allowed.issuperset(move.kinds)]
            others = [] if strict else [move for move in moves if move not in fine]
            # Two messages that say the same need not be one, so other fields are the last guess.
            others.sort(key=lambda move: any(kind.startswith("field") for kind in move.kinds))
            stack += [(move.to, (move, path)) for move in reversed(fine + others)]
        return furthest

    def _over_what_is_kept(self, place: _Place, strict: bool) -> list[_Move]:
        """One move over all that came back as it was, where no other move could do better."""
        could_trim = place.may_trim and (not strict or "oldest-dropped" in self._contract.allowed)
        if could_trim or place.old_used or place.new_used:
            return []
        (was, now), at, to = self._messages, place.old, place.new
        while at < len(self._old) and to < len(self._new):
            old, new = self._old[at], self._new[to]
            if old.sort == "blank" or (old.key, old.text) != (new.key, new.text):
                break
            if not (self._converts or same(was[old.at], now[new.at])):
                break
            at, to = at + 1, to + 1
        if at == place.old:
            return []
        return [_Move((), _Place(at, to, may_trim=False), None, self._new[to - 1])]

    def _moves(self, place: _Place, strict: bool) -> Iterator[_Move]:
        old, new = _at(self._old, place.old), _at(self._new, place.new)
        # To name a fault, a unit that came back somewhere is not taken for edited or gone.
        may_differ = old and (strict or place.old_used or place.new_used or old.key in self._lost)
        if old and new and (may_differ or old.key == new.key):
            yield from self._matches(old, new, place)
        if old and may_differ and self._may_shift and not place.old_used:
            without = place._replace(old=place.old + 1)
            yield from (_Move((kind,), without, old, None) for kind in self._skips(place))
            if place.may_trim and old.at < len(self._messages[0]) - 1:
                yield from self._trims(old, place, strict)
        if new and not place.new_used and self._is_free(place.new):
            yield _Move(("merged",), place._replace(new=place.new + 1), None, new)

    def _skips(self, place: _Place) -> Iterator[str]:
        """The kinds of change under which a unit need not come back."""
        old = self._old[place.old]
        if old.sort == "blank":
            yield "empty-dropped"
            if _has_a_neighbour(self._old, place.old):
                yield "merged"
        if old.sort == "part":
            yield from ("part-lost", "clipped") if old.role == "tool" else ("part-lost",)
            if self._has_moved(old):
                yield "merged"
        if old.role == "system" and old.gist in self._head:
            yield "hoisted"

    def _trims(self, old: Unit, place: _Place, strict: bool) -> Iterator[_Move]:
        """A whole message goes, or a result whose message has more to say."""
        end, before = place.old + 1, self._old[place.old - 1]
        while old.role != "tool" and self._old[end].at == old.at:
            end += 1
        if (
            not strict
            and old.role == "system"
            and place.new
            and self._old[end].key not in self._lost
        ):
            return  # To lose a later system message alone is no way to save room.
        if not place.old or before.at != old.at or before.role == "tool":
            kind = "short-chat-cut" if self._is_a_short_chat else "oldest-dropped"
            yield _Move((kind,), place._replace(old=end), old, None)

    def _is_free(self, index: int) -> bool:
        """Whether a unit that was not given says nothing, and is only a way to write things."""
        new = self._new[index]
        if self._converts:
            return new.sort == "part" or (
                new.sort == "blank" and _has_a_neighbour(self._new, index)
            )
        if new.sort == "part":
            return "merged" in self._contract.allowed and self._has_moved(new)
        return new.sort == "blank" and len(self._by_message[1][new.at]) > 1

    def _has_moved(self, part: Unit) -> bool:
        """Where texts are joined, the reasoning or image between them has to go elsewhere."""
        was, now = self._parts
        return (
            now.total() >= was.total() if self._converts else part.text in was and part.text in now
        )

    @cached_property
    def _parts(self) -> list[Counter[str]]:
        return [
            Counter(u.text for u in side if u.sort == "part") for side in (self._old, self._new)
        ]

    def _matches(self, old: Unit, new: Unit, place: _Place) -> Iterator[_Move]:
        around: Kinds = ()
        if old.role != new.role and not (self._converts and old.sort == "part"):
            if (old.role, new.role) != ("system", "user"):
                return
            around = ("hoisted",)
        if not (self._converts or place.old_used or place.new_used):
            around += self._of_the_messages(place)
        may_trim = place.may_trim and (old.role == "system" or old.at == self._first)
        if old.sort == new.sort == "text" and (old.gist != new.gist or place[2:4] != (0, 0)):
            for kinds, to in _in_part(old, new, place._replace(may_trim=may_trim)):
                if self._may_shift:
                    yield _Move(around + kinds, to, old, new)
        elif not (place.old_used or place.new_used):
            to = _Place(place.old + 1, place.new + 1, may_trim=may_trim)
            yield from (_Move(around + kinds, to, old, new) for kinds in self._whole(place))

    def _of_the_messages(self, place: _Place) -> Kinds:
        """Within one format, a message's bounds and fields count too."""
        old, new = self._old[place.old], self._new[place.new]
        if place.old and self._old[place.old - 1].at == old.at:
            return ()
        if place.new and (before := self._new[place.new - 1]).at == new.at:
            return () if before.sort == "blank" else ("merged",)
        was, now = self._messages[0][old.at], self._messages[1][new.at]
        said, says = self._by_message[0][old.at], self._by_message[1][new.at]
        if old.role == "tool" and len(said) == len(says) and edits.loses_an_error(was, now):
            return ("field-changed",)
        if (
            old.role == "tool"
            and "clipped" in self._contract.allowed
            and _has_media(self._old, place.old)
        ):
            return ()
        if same(was, now) or said != says:
            return ()
        beside = self._messages[0][max(0, old.at - 1) : old.at + 2]
        may_merge = [role_of(message) for message in beside].count(role_of(was)) > 1
        if may_merge and "merged" in self._contract.allowed and len(self._new) < len(self._old):
            return ("merged",)  # It may have the fields of a neighbour that said nothing.
        return edits.of_fields(was, now)

    def _whole(self, place: _Place) -> Iterator[Kinds]:
        """The ways in which one unit may have become another."""
        old, new = self._old[place.old], self._new[place.new]
        sorts = old.sort, new.sort
        if (old.name, old.id) != (new.name, new.id):
            return
        if old.sort == new.sort and old.text == new.text:
            yield ()
        elif sorts == ("part", "part"):
            yield ("clipped",) if old.role == "tool" and "clipped" in self._contract.allowed else ()
        elif sorts in (("text", "text"), ("blank", "blank")):
            if old.text in new.text and _has_a_neighbour(self._old, place.old, "blank"):
                yield ("merged",)
            yield (edits.of_whitespace(old.text, new.text),)
        elif sorts == ("result", "result"):
            yield from self._results(old, new)
        elif sorts == ("call", "call"):
            is_wrapped = self._converts and edits.is_wrapped(old.text, new.text)
            if is_wrapped or edits.has_the_value(old.text, new.text):
                yield ()
        elif sorts == ("blank", "text") and len(new.text) <= edits.SHORT:
            yield ("empty-filled",)
        elif sorts == ("part", "blank"):
            yield ("part-lost",)
        elif self._converts and sorts == ("part", "text") and edits.is_wrapped(new.text, old.text):
            yield ()  # A refusal or reasoning that is now a text.

    def _results(self, old: Unit, new: Unit) -> Iterator[Kinds]:
        text = new.text
        if self._converts:
            if edits.is_wrapped(old.text, text):
                yield ()
                return
            text = edits.unwrapped(text)
        if old.gist == squeezed(text):
            if any(map(is_made_of_parts, (old, new), self._messages)):
                yield ("merged",)
            yield (edits.of_whitespace(old.text, text),)
        elif not old.gist and len(text) <= edits.SHORT:
            yield ("empty-filled",)
        if new.text in self._contract.observed.stand_ins or (
            edits.is_clipped(old.text, text) and not self._is_a_siblings(old, text)
        ):
            yield ("clipped",)

    def _is_a_siblings(self, result: Unit, text: str) -> bool:
        """Whether the text is another result of the same step, and so no stand-in."""
        return text != result.text and text in self._steps[id(result)]

    @cached_property
    def _steps(self) -> dict[int, set[str]]:
        """For each result that was given, the texts of all the results of its step."""
        runs = [list(run) for _, run in groupby(self._old, lambda unit: unit.role)]
        texts = ({unit.text for unit in run} for run in runs)
        return {id(unit): some for run, some in zip(runs, texts, strict=True) for unit in run}

    def _forced(self, place: _Place) -> _Move:
        """A change that no allowance permits. What is still to come tells which."""
        old, new = self._old[place.old], _at(self._new, place.new)
        spare = len(self._new) - place.new - (len(self._old) - place.old)
        is_lost = self._last[1].get(old.key, -1) < place.new
        is_gained = new is not None and self._last[0].get(new.key, -1) < place.old
        both = _Place(place.old + 1, place.new + 1, may_trim=False)
        if (
            new
            and (old.key == new.key or (is_lost and is_gained))
            and (kind := _rewriting(old, new))
        ):
            return _Move((kind,), both, old, new)
        if new and (is_gained or (spare > 0 and not is_lost)):
            may_trim = place.may_trim and place.new < 2
            return _Move(("inserted",), _Place(place.old, place.new + 1, 0, 0, may_trim), None, new)
        if is_lost or spare < 0:
            kind = {"blank": "empty-dropped", "part": "part-lost"}.get(old.sort, "dropped")
            kind = kind if old.key in self._lost else "reordered"
            return _Move((kind,), both._replace(new=place.new), old, None)
        return _Move(("reordered",), both, old, new)

    @cached_property
    def _lost(self) -> set[tuple[str, ...]]:
        return set(Counter(u.key for u in self._old) - Counter(u.key for u in self._new))

    @cached_property
    def _last(self) -> list[dict[tuple[str, ...], int]]:
        return [{u.key: n for n, u in enumerate(side)} for side in (self._old, self._new)]

    @cached_property
    def _by_message(self) -> list[dict[int, list[tuple[object, ...]]]]:
        """What each message says. Only `of_fields` looks into its other parts."""

        def said(unit: Unit) -> tuple[object, ...]:
            text = edits.value_of(unit.text) if unit.sort == "call" else unit.text
            return unit.key if unit.sort == "part" else (*unit.key, text)

        return [
            {at: list(map(said, units)) for at, units in groupby(side, lambda unit: unit.at)}
            for side in (self._old, self._new)
        ]

    @cached_property
    def _is_a_short_chat(self) -> bool:
        roles = ["user", "assistant"] * _SHORT_CHAT
        return len(self._old) in range(1, _SHORT_CHAT + 1, 2) and all(
            (unit.role, unit.sort) == (role, "text") and len(unit.text) <= _SHORT_TEXT
            for unit, role in zip(self._old, roles, strict=False)
        )


def _in_part(old: Unit, new: Unit, place: _Place) -> Iterator[tuple[Kinds, _Place]]:
    """Texts that were joined, or one that was divided."""
    left, room = len(old.gist) - place.old_used, len(new.gist) - place.new_used
    size = min(left, room)
    if not new.gist.startswith(old.gist[place.old_used : place.old_used + size], place.new_used):
        return
    shorter, longer = sorted((old, new), key=lambda unit: len(unit.gist))
    edit = edits.of_text(shorter.text, longer.text) if shorter.gist in longer.gist else None
    to = place._replace(
        old=place.old + (size == left),
        new=place.new + (size == room),
        old_used=0 if size == left else place.old_used + size,
        new_used=0 if size == room else place.new_used + size,
    )
    yield ("merged", *filter(None, [edit])), to


def _in_runs(moves: list[_Move]) -> Iterator[_Move]:
    """What went in a run of dropped messages was dropped too, be it empty or an image."""
    for is_gone, group in groupby(moves, lambda move: move.new is None):
        run = list(group)
        kinds = {move.kinds for move in run} & {("dropped",), ("oldest-dropped",)}
        yield from (m._replace(kinds=min(kinds)) for m in run) if is_gone and kinds else run


def _rewriting(old: Unit, new: Unit) -> str | None:
    if old.gist and old.gist == new.gist and old.sort == new.sort:
        return "role-changed" if old.role != new.role else "call-changed"
    if old.role != new.role or (old.sort == "call") != (new.sort == "call"):
        return None
    if old.sort == "call" or (old.sort == "result" and old.id != new.id):
        return "call-changed"
    return edits.of_wording(old.text, new.text)


def _has_media(units: list[Unit], index: int) -> bool:
    following = _at(units, index + 1)
    return following is not None and (following.role, following.sort) == ("tool", "part")


def _has_a_neighbour(units: list[Unit], index: int, sort: str = "") -> bool:
    """Whether one of the same role, and of that sort if one is named, stands beside it."""
    others = units[max(0, index - 1) : index] + units[index + 1 : index + 2]
    roles = {"tool": "user"}
    role = units[index].role
    return any(roles.get(u.role, u.role) == role and sort in ("", u.sort) for u in others)


def _at(units: list[Unit], index: int) -> Unit | None:
    return units[index] if index < len(units) else None


def _listed(path: _Path) -> list[_Move]:
    moves = []
    while path:
        move, path = path
        moves.append(move)
    return moves[::-1]
