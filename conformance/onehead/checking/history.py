"""Names what happened to a history that did not come back as it was given."""

from collections import Counter
from typing import NamedTuple

from onehead.checking.values import Difference, fingerprint, first_difference
from onehead.core.model import Json
from onehead.core.text import counted


class Change(NamedTuple):
    kind: str
    words: str
    inserted: list[Json]
    difference: Difference | None = None


def describe(old: list[Json], new: list[Json]) -> Change:
    was, now = [fingerprint(m) for m in old], [fingerprint(m) for m in new]
    lost, gained = Counter(was) - Counter(now), Counter(now) - Counter(was)
    if not lost and not gained:
        return Change("reordered", "the messages were put in another order", [])
    if len(new) < len(old):
        gone = len(old) - len(new)
        words = "a message was" if gone == 1 else f"{counted(gone, 'message')} were"
        return Change("dropped", f"{words} {'dropped or merged' if gained else 'dropped'}", [])
    if not lost:
        inserted = [message for message, mark in zip(new, now, strict=True) if mark in gained]
        return Change("inserted", "a message was put among the others", inserted)
    return Change("changed", "a message was changed", [], first_difference(old, new))
