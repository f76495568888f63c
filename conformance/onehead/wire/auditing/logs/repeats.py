"""Parses a line without parsing again the messages and tools that it repeats from an earlier line.

In a log of conversations, nearly every byte is such a repeat. The two arrays are cut out of the
line and put together from runs of items that were seen before. The little that is left is parsed
as usual, and any doubt ends in a parse of the whole line.
"""

import json
import os
import re
from typing import NamedTuple

from onehead.core.jsonio import Unreadable, parse
from onehead.core.model import Json
from onehead.dialects.base import Dialect
from onehead.wire.auditing.limits import MEGABYTE
from onehead.wire.auditing.parts import Parts

_MESSAGES = re.compile(rb'"(?:messages|input|contents)": ?\[ ?(?=\{)')
_TOOLS = re.compile(rb'"tools": ?(?=\[)')
_STAND_INS = {name: f"{name} {os.urandom(12).hex()}" for name in ("messages", "tools")}
_DECODER = json.JSONDecoder()
_SHORTEST_LINE, _LONGEST_LINE = 4096, 16 * MEGABYTE
_MOST_RUNS, _START = 256, 128
_MARKED_AT_THE_END = 4
_DEEPEST = 4
Reading = tuple[Dialect | None, Parts, int]
"""A dialect, the parts that it found, and the number of cache markers."""


class Message(dict[str, Json]):
    """Many lines share it, and it keeps what was made of it. So do the tools."""

    reading: Reading = (None, (), 0)


class Tools(list[Json]):
    reading: Reading = (None, (), 0)


class _Run(NamedTuple):
    text: bytes
    values: list[Json]


class _Runs:
    """The latest runs of one sort, by how they start, within a bound on their size."""

    def __init__(self, most_alike: int) -> None:
        self._by_start: dict[bytes, list[_Run]] = {}
        self._most_alike = most_alike
        self._bytes = 0

    def take(self, line: bytes, at: int) -> _Run | None:
        """Removes and returns one that the line has at that place."""
        alike = self._by_start.get(line[at : at + _START], [])
        for index in range(len(alike) - 1, -1, -1):
            if line.startswith(alike[index].text, at):
                self._bytes -= len(alike[index].text)
                return alike.pop(index)
        return None

    def put(self, run: _Run) -> None:
        start = run.text[:_START]
        if len(start) < _START:
            return
        alike = self._by_start[start] = self._by_start.pop(start, [])
        alike.append(run)
        self._bytes += len(run.text)
        if len(alike) > self._most_alike:
            self._bytes -= len(alike.pop(0).text)
        while len(self._by_start) > _MOST_RUNS or self._bytes > _LONGEST_LINE:
            oldest = self._by_start.pop(next(iter(self._by_start)))
            self._bytes -= sum(len(each.text) for each in oldest)


class LineParser:
    def __init__(self) -> None:
        # The first message is kept apart: it is often the head, which may change while the rest
        # does not, and which many conversations share.
        self._firsts, self._tools, self._histories = _Runs(4), _Runs(4), _Runs(_MOST_RUNS)
        self._opening = b'"messages": [{'
        # Where lines do not repeat byte for byte, as under a sliding window, this stops.
        self._credit = _MOST_RUNS

    def parse(self, line: bytes) -> Json:
        """The same value or error as `jsonio.parse`."""
        if self._credit > 0 and _SHORTEST_LINE < len(line) < _LONGEST_LINE:
            self._credit -= 1
            try:
                if value := self._by_parts(line):
                    return value
            except (ValueError, RecursionError, Unreadable):
                pass
        return parse(line)

    def _by_parts(self, line: bytes) -> Json:
        opened = self._first_message(line)
        if opened is None:
            return None
        first = self._firsts.take(line, opened) or _one(line, opened, Message)
        self._firsts.put(first)
        history, closed, repeats = self._history(line, opened + len(first.text))
        found = {_STAND_INS["messages"]: first.values + history}
        rest = b'%b"%b"%b' % (line[:opened], _STAND_INS["messages"].encode(), line[closed:])
        if key := _TOOLS.search(rest):
            tools = self._tools.take(rest, key.end()) or _one(rest, key.end(), Tools)
            self._tools.put(tools)
            found[_STAND_INS["tools"]] = tools.values[0]
            after = rest[key.end() + len(tools.text) :]
            rest = b'%b["%b"]%b' % (rest[: key.end()], _STAND_INS["tools"].encode(), after)
        value = parse(rest)
        _put_back(value, found, _DEEPEST)
        if found:
            return None
        self._credit = min(self._credit + (2 if repeats else not history), _MOST_RUNS)
        return value

    def _first_message(self, line: bytes) -> int | None:
        # The lines of a log are written alike, and a plain search is far quicker than a pattern.
        if (at := line.find(self._opening)) >= 0:
            return at + len(self._opening) - 1
        if found := _MESSAGES.search(line):
            self._opening = found[0] + b"{"
        return found and found.end()

    def _history(self, line: bytes, start: int) -> tuple[list[Json], int, bool]:
        """The messages after the first, where they end, and whether some were known."""
        known = self._histories.take(line, start) or _Run(b"", [])
        rest = line[start + len(known.text) :].decode()
        added: list[Json] = []
        ends = [0]
        while rest.startswith(",", ends[-1]):
            at = ends[-1] + 1 + rest.startswith(" ", ends[-1] + 1)
            message, end = _DECODER.raw_decode(rest, at)
            added.append(_as(Message, message))
            ends.append(end)
        # A message with a cache marker is likely to come again without it.
        latest = range(max(0, len(added) - _MARKED_AT_THE_END), len(added))
        lasting = next((n for n in latest if "cache" in rest[ends[n] : ends[n + 1]]), len(added))
        if text := known.text + rest[: ends[lasting]].encode():
            self._histories.put(_Run(text, known.values + added[:lasting]))
        closed = start + len(known.text) + len(rest[: ends[-1]].encode())
        return known.values + added, closed, bool(known.text)


def _one(line: bytes, at: int, sort: type[Message | Tools]) -> _Run:
    rest = line[at:].decode()
    value, end = _DECODER.raw_decode(rest)
    return _Run(rest[:end].encode(), [_as(sort, value)])


def _as(sort: type[Message | Tools], value: Json) -> Json:
    # A number would not do, since a later line may go on with more digits.
    if not isinstance(value, dict if sort is Message else list):
        raise ValueError
    return sort(value)


def _put_back(holder: Json, found: dict[str, Json], depth: int) -> None:
    for key, value in holder.items() if isinstance(holder, dict) else ():
        if isinstance(value, list) and len(value) == 1 and isinstance(value[0], str):
            holder[key] = found.pop(value[0], value)
        elif depth and found and isinstance(value, dict):
            _put_back(value, found, depth - 1)
