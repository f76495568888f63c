"""The two allowances that let old things go, `trim` and `drop-steps`, find what went."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import groupby, pairwise
from operator import attrgetter

from onehead.checking.reading import texts
from onehead.checking.reading.normal_form import Sides
from onehead.checking.reading.transcript import PARTS, Unit, places_of_calls
from onehead.checking.values import fingerprint

_SHORT_CHAT, _SHORT_TEXT = 5, 40


def trimmed(sides: Sides) -> Iterator[Sides]:
    """The size of what was sent tells where the history was cut, so no other place is tried."""
    given, may_merge = sides.given, "merge" in sides.contract.allowed
    yield sides
    if not given or is_a_short_chat(given):
        return
    first = next((unit.at for unit in given if unit.role != "system"), 0)
    # Where texts may be joined, parts may have moved. Without them, they place the cut exactly.
    for part_size in (0,) if sides.contract.returns else (0, 1) if may_merge else (1, 0):
        sizes = [_size(unit, part_size) for unit in given]
        wanted = sum(_size(unit, part_size) for unit in sides.sent)
        opening = sum(size for size, unit in zip(sizes, given, strict=True) if unit.at == first)
        for kept, rest in ((None, wanted), (first, wanted - opening)):
            if start := _start_of_the_last(rest, sizes, sides):
                front = _front(sides, start, kept, part_size)
                yield replace(sides, given=front + given[start:])


def is_a_short_chat(units: list[Unit]) -> bool:
    """No budget is so small that it would cut one."""
    return len(units) in range(1, _SHORT_CHAT + 1, 2) and all(
        (unit.role, unit.sort) == (role, "text") and len(unit.text) <= _SHORT_TEXT
        for unit, role in zip(units, ["user", "assistant"] * _SHORT_CHAT, strict=False)
    )


def _size(unit: Unit, part_size: int) -> int:
    if unit.role == "system" or unit.sort == "blank":
        return 0
    return len(unit.gist) if unit.sort == "text" else part_size if unit.sort in PARTS else 1


def _start_of_the_last(wanted: int, sizes: list[int], sides: Sides) -> int | None:
    """A whole message goes, or a result whose message has more to say. The last message stays."""
    given, size = sides.given, 0
    for start in reversed(range(1, len(given))):
        size += sizes[start]
        before, unit = given[start - 1 : start + 1]
        is_a_bound = before.at != unit.at or before.role == "tool" != unit.role
        if size >= wanted and is_a_bound and before.at < len(sides.old) - 1:
            return start if size == wanted else None
    return None


def _front(sides: Sides, start: int, first: int | None, part_size: int) -> list[Unit]:
    """What stayed before the cut: perhaps the first message, and some system messages."""
    old = _messages(sides.given[:start])
    stayed = set(_systems_that_stayed(sides, start, first))
    front = []
    for message in old:
        if message[0].at == first or message[0].at in stayed:
            front += message
        else:  # What has no size may lie on either side of the cut.
            unsized = (
                u for u in message if u.sort == "blank" or (u.sort in PARTS and not part_size)
            )
            front += [unit._replace(may_go=True, own=()) for unit in unsized]
    return front


def _systems_that_stayed(sides: Sides, start: int, first: int | None) -> Iterator[int]:
    """Several may say the same, so each one sent is sought whole, and on its side of `first`."""
    old, later, sent = (
        _messages([unit for unit in units if unit.role == "system" and unit.sort != "blank"])
        for units in (sides.given[:start], sides.given[start:], sides.sent)
    )
    left = "".join(map(_gist, sent)).removesuffix("".join(map(_gist, later)))
    opening = next((unit.at for unit in sides.sent if unit.role != "system"), 0)
    wholes = {fingerprint(sides.old[message[0].at]) for message in old}
    gists, candidates = set(map(_gist, old)), iter(old)
    for message in sent:
        whole, rest = fingerprint(sides.new[message[0].at]), _gist(message)[: len(left)]
        left = left[len(rest) :]
        while rest and (candidate := next(candidates, None)):
            at, gist = candidate[0].at, _gist(candidate)
            is_too_early = first is not None and at < first and message[0].at > opening
            is_another = whole in wholes and whole != fingerprint(sides.old[at])
            if not (is_too_early or is_another) and (
                rest == gist or (rest not in gists and rest.startswith(gist))
            ):
                rest = rest.removeprefix(gist)
                yield at


def _messages(units: list[Unit]) -> list[list[Unit]]:
    return [list(message) for _, message in groupby(units, attrgetter("at"))]


def _gist(message: list[Unit]) -> str:
    return "".join(unit.gist or unit.text for unit in message)


def without_dropped_steps(sides: Sides) -> Iterator[Sides]:
    yield from _without_steps(sides, lambda old, new: _is_the_call(old, new, sides))
    if sides.contract.returns or not all(u.id for u in sides.given if u.sort == "call"):
        # With no id to go by, calls that say the same differ in what follows them.
        after = _what_follows(sides.given) | _what_follows(sides.sent)
        yield from _without_steps(
            sides,
            lambda old, new: after[id(old)] == after[id(new)] and _is_the_call(old, new, sides),
        )


def _what_follows(units: list[Unit]) -> dict[int, tuple[int, int]]:
    """For each unit: the size of the texts after it, and that of the next results."""
    found, said, results = {}, 0, 0
    for role, run in groupby(reversed(units), attrgetter("role")):
        results = 0 if role == "tool" else results
        for unit in run:
            said += _size(unit, 0) if unit.sort == "text" else 0
            results += 1 + len(unit.gist) if role == "tool" else 0
            found[id(unit)] = said, results
    return found


def _without_steps(sides: Sides, is_the_same: Callable[[Unit, Unit], bool]) -> Iterator[Sides]:
    """A call goes with its result, and perhaps with its reasoning. The last step stays."""
    sent = [unit for unit in sides.sent if unit.sort == "call"]
    # The user's approval may stand between a call and its result.
    given = (unit for unit in sides.given if (unit.role, unit.sort) != ("user", "other"))
    runs = [list(run) for _, run in groupby(given, attrgetter("role"))]
    gone: set[int] = set()
    thoughts: set[int] = set()
    for reply, results in reversed(list(pairwise([*runs, []]))):
        calls = [unit for unit in reply if unit.sort == "call"]
        dropped = set()
        for place in reversed(range(len(calls))):
            if sent and is_the_same(calls[place], sent[-1]):
                sent.pop()
            else:
                dropped.add(place)
        if dropped and results and results[-1].at < len(sides.old) - 1:
            gone.update(id(calls[place]) for place in dropped)
            gone.update(map(id, _of_calls(dropped, calls, results)))
            thoughts.update(id(unit) for unit in reply if unit.sort == "reasoning")
    for some in (gone, gone | thoughts) if thoughts else (gone,):
        yield replace(sides, given=[u.gone() if id(u) in some else u for u in sides.given])
    if gone:  # A trim may have taken a call, and left its result.
        yield sides


def _of_calls(places: set[int], calls: list[Unit], results: list[Unit]) -> Iterator[Unit]:
    """Their results, each with the parts that follow it."""
    belongs = False
    for unit, place in zip(results, places_of_calls(calls, results), strict=True):
        belongs = place in places if unit.sort == "result" else belongs and unit.role == "tool"
        if belongs:
            yield unit


def _is_the_call(old: Unit, new: Unit, sides: Sides) -> bool:
    if old.id and not sides.contract.returns:
        return old.id == new.id
    is_alike = texts.has_the_value(old.text, new.text) or texts.is_wrapped(old.text, new.text)
    return old.name == new.name and is_alike
