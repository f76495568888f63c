"""Parses a line without parsing again the messages that it repeats from an earlier line.

In a log of conversations, nearly every byte is such a repeat.
"""

import json
import re
from typing import NamedTuple

from onehead.auditing.exchange import Messages
from onehead.auditing.jsonio import mapping, parse
from onehead.auditing.limits import MEGABYTE, Unreadable
from onehead.core.model import Json

_OPENING = re.compile(rb'"(messages|input|contents)": ?\[(?= ?\{)')
_STAND_IN = "\0the messages\0"
_STAND_IN_JSON = json.dumps(_STAND_IN).encode()
_DECODER = json.JSONDecoder()
_SHORTEST_LINE = 4096
_MOST_LINES, _MOST_BYTES = 256, 16 * MEGABYTE


class _Seen(NamedTuple):
    start: bytes
    """The line, up to the bracket that closes its messages."""
    opened: int
    """Where in it the first message begins."""
    key: str
    messages: Messages


class LineParser:
    def __init__(self) -> None:
        self._seen: list[_Seen] = []
        self._bytes = 0
        # Where lines do not repeat byte for byte, as under a moving cache marker, this stops.
        self._credit = _MOST_LINES

    def parse(self, line: bytes) -> Json:
        """The same value or error as `jsonio.parse`."""
        if self._credit > 0 and _SHORTEST_LINE < len(line) < _MOST_BYTES:
            try:
                if (earlier := self._earlier(line)) and (value := self._resume(earlier, line)):
                    return value
            except (ValueError, RecursionError, Unreadable):
                pass
        return parse(line)

    def _earlier(self, line: bytes) -> _Seen | None:
        for index in range(len(self._seen) - 1, -1, -1):
            if line.startswith(self._seen[index].start):
                self._credit = min(self._credit + 1, _MOST_LINES)
                return self._forget(index)
        self._credit -= 1
        found = _OPENING.search(line)
        return found and _Seen(line[: found.end()], found.end(), found[1].decode(), Messages())

    def _resume(self, earlier: _Seen, line: bytes) -> Json:
        """Parses the new messages and the rest of the line apart. None if they do not join."""
        rest = line[len(earlier.start) :].decode()
        lead = "[{}" if earlier.messages else "["
        added, end = _DECODER.raw_decode(lead + rest)
        after = rest[end - len(lead) - 1 :].encode()
        value = parse(line[: earlier.opened] + _STAND_IN_JSON + after)
        record = mapping(value)
        bodies = record, record.get("body"), mapping(record.get("request")).get("body")
        for body in map(mapping, bodies):
            if body.get(earlier.key) == [_STAND_IN] and isinstance(added[-1], dict):
                messages = body[earlier.key] = earlier.messages.plus(added[len(lead) > 1 :])
                self._remember(earlier._replace(start=line[: -len(after)], messages=messages))
                return value
        return None

    def _remember(self, seen: _Seen) -> None:
        self._seen.append(seen)
        self._bytes += len(seen.start)
        while len(self._seen) > _MOST_LINES or self._bytes > _MOST_BYTES:
            self._forget(0)

    def _forget(self, index: int) -> _Seen:
        self._bytes -= len(self._seen[index].start)
        return self._seen.pop(index)
