"""Puts the requests of a log in the order in which they were sent."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping
from itertools import pairwise
from typing import NamedTuple

from onehead.wire.auditing.chains import Ties
from onehead.wire.auditing.clocks import without_clocks
from onehead.wire.auditing.parts import Part, Parts
from onehead.wire.auditing.request import Request, last_reply

_TELLING_CHARACTERS = 60


class _Position(NamedTuple):
    """What a request is known by, and what the one before it would be known by."""

    name: Hashable
    after: Hashable


def in_order(requests: list[Request], ties: Mapping[Request, Ties]) -> list[Request]:
    """By time. Where times are missing or equal, by what the requests say of each other."""
    if any(request.turn is not None for request in requests):
        return requests
    times = [request.time for request in requests]
    if all(a is not None and b is not None and a < b for a, b in pairwise(times)):
        return requests
    rough = [_rough_place(request, ties.get(request)) for request in requests]
    if _continuations(rough[::-1]) > _continuations(rough):
        requests = requests[::-1]
    return list(_parents_first(_by_time(requests), ties))


def _continuations(places: list[_Position]) -> int:
    seen = set()
    count = 0
    for place in places:
        count += place.after is not None and place.after in seen
        seen.add(place.name)
    return count


def _by_time(requests: list[Request]) -> list[Request]:
    """One with no time stays behind its neighbour."""
    latest = next((request.time for request in requests if request.time is not None), 0.0)
    times = {}
    for request in requests:
        latest = times[request] = latest if request.time is None else request.time
    return sorted(requests, key=times.__getitem__)


def _parents_first(requests: list[Request], ties: Mapping[Request, Ties]) -> Iterator[Request]:
    """Holds a request back until the one that it repeats word for word has come."""
    places = [_exact_places(request, ties.get(request)) for request in requests]
    to_come = {name for names, _ in places for name in names}
    waiting: dict[Hashable, list[int]] = defaultdict(list)
    for index, (_, after) in enumerate(places):
        if after in to_come:
            waiting[after].append(index)
            continue
        ready = [index]
        for each in ready:
            yield requests[each]
            for name in places[each][0]:
                to_come.discard(name)
                ready += waiting.pop(name, ())
    # Only replies that name each other in a circle are left.
    yield from (requests[index] for group in waiting.values() for index in group)


def _exact_places(request: Request, ties: Ties | None) -> tuple[list[Hashable], Hashable]:
    names: list[Hashable] = [ties.reply_id] if ties and ties.reply_id else []
    if ties and (ties.previous or ties.conversation):
        return names, ties.previous or None
    stem = request.stem
    start, end = last_reply(stem)
    after = _digest(request, stem[:start]) if end else None
    return [*names, _digest(request, stem)], after


def _digest(request: Request, stem: Parts) -> int:
    if last_reply(stem)[1]:
        return hash(stem)
    # Many chats open alike, so an opening does not overrule the times.
    return hash((stem, _agent(request), request.time))


def _rough_place(request: Request, ties: Ties | None) -> _Position:
    """By replies alone, which even a faulty agent seldom changes."""
    if ties and ties.previous:
        return _Position(ties.reply_id, ties.previous)
    stem = request.stem
    start, end = last_reply(stem)
    if not end:
        return _Position(_opening(request), None)
    before = last_reply(stem[:start])[1]
    return _Position(_name(stem[end - 1]), _name(stem[before - 1]) if before else _opening(request))


def _name(reply: Part) -> Hashable:
    return reply.id or reply.gist


def _opening(request: Request) -> int:
    return hash((_agent(request), _start_of(request.history)))


def _agent(request: Request) -> Hashable:
    return frozenset(tool.name for tool in request.tools) or _start_of(request.head)[:20]


def _start_of(parts: Parts) -> str:
    return without_clocks(parts[0].text[:_TELLING_CHARACTERS]) if parts else ""
