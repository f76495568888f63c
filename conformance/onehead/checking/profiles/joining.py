"""What holds for a history as a whole: no id is used twice, and cache markers are few."""

import re

import orjson

from onehead.checking.markers import unmarked
from onehead.checking.values import encoded
from onehead.core.model import Json
from onehead.dialects.pieces import CACHE_MARKERS, MOST_MARKERS

_MARKER = re.compile(rf'"(?:{"|".join(CACHE_MARKERS)})":(\{{[^{{}}]*)'.encode())
# The profiles write each id of a call or an item as a word and two numbers.
_ID = re.compile(rb'd":"(?<=[iI]d":")[a-z]+(?:_\d+){2,}(?=")')


class Joiner:
    """Fits each turn to those that it was given before, which stay as they are."""

    def __init__(self, limits_markers: bool) -> None:
        self._limits_markers = limits_markers
        self._ids: set[bytes] = set()
        self._markers: list[bytes] = []

    def fitted(self, turn: list[Json]) -> list[Json]:
        text = encoded(turn)
        ids = _ID.findall(text)
        if self._ids.isdisjoint(ids):
            self._ids.update(ids)
        else:
            names = {old: self._unused(old) for old in dict.fromkeys(ids)}
            turn = orjson.loads(_ID.sub(lambda found: names[found[0]], text))
        if self._limits_markers and (markers := _markers(text)):
            if not _allowed(self._markers + markers):
                return [unmarked(message) for message in turn]
            self._markers += markers
        return turn

    def _unused(self, name: bytes) -> bytes:
        while name in self._ids:
            name += b"_%d" % len(self._ids)
        self._ids.add(name)
        return name


def markers_are_allowed(messages: list[Json]) -> bool:
    return _allowed(_markers(encoded(messages)))


def _markers(text: bytes) -> list[bytes]:
    return _MARKER.findall(text) if b"cache" in text else []


def _allowed(markers: list[bytes]) -> bool:
    """Anthropic takes four, and none that lasts an hour after one that does not."""
    lasts = [b'"1h"' in marker for marker in markers]
    return len(lasts) <= MOST_MARKERS and lasts == sorted(lasts, reverse=True)
