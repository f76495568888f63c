"""Splits JSON text into values: one a line, or spread over lines, alone or in an array."""

import io
import json
import re
from collections.abc import Iterator
from itertools import chain

from onehead.core.jsonio import TOO_DEEP, Unreadable, parse
from onehead.core.model import Json
from onehead.wire.auditing.limits import RECORD_BYTES, TOO_LARGE, Flaw
from onehead.wire.auditing.logs.repeats import LineParser
from onehead.wire.auditing.logs.streams import CHUNK, chunks_of, stream_of

_BETWEEN_VALUES = re.compile(r"[\s,\ufeff]*")
_HALF_A_TOKEN = re.compile(r"[\w\\.+-]{0,12}")

Value = tuple[Json, int | None]
"""With the line on which it starts."""


def values(stream: io.BufferedReader) -> Iterator[Value | Unreadable]:
    """A broken line is yielded, since the next can still be read. Worse trouble is raised."""
    seen: list[bytes] = []
    by_line = _has_one_value_a_line(stream, seen)
    if by_line and stream.seekable():
        stream.seek(-sum(map(len, seen)), io.SEEK_CUR)
    else:
        stream = stream_of(chain(seen, chunks_of(stream)))
    return _lines(stream) if by_line else _Documents(stream).values()


def _has_one_value_a_line(stream: io.BufferedReader, seen: list[bytes]) -> bool:
    if re.match(rb"\s*\[\s*[{\]]", stream.peek(CHUNK)):
        return False
    filled = 0
    while filled < 3 and len(seen) < 1000 and (line := stream.readline(RECORD_BYTES + 1)):
        seen.append(line)
        if len(line) > RECORD_BYTES:
            raise Unreadable(TOO_LARGE, len(seen))
        filled += not line.isspace()
        try:
            if line.lstrip(b" \t" if filled == 1 else b"").startswith(b"{") and parse(line):
                return True
        except (ValueError, Unreadable):
            continue
    return not b"".join(seen).lstrip().startswith((b"{", b"["))


def _lines(stream: io.BufferedReader) -> Iterator[Value | Unreadable]:
    parser = LineParser()
    number = 0
    while line := stream.readline(RECORD_BYTES + 1):
        number += 1
        if len(line) > RECORD_BYTES:
            raise Unreadable(TOO_LARGE, number)
        if line.isspace():
            number += _skip_blank(stream)
            continue
        try:
            # A batch of spans has its messages inside strings, where the parser would seek in vain.
            yield (parse if line.startswith(b'{"resource') else parser.parse)(line), number
        except Unreadable as trouble:
            yield Unreadable(str(trouble), number)
        except ValueError as error:
            blank = _skip_blank(stream)
            last = not stream.peek(1)
            if not _stops_short(line):
                yield Unreadable(_why(error), number)
            elif last:
                yield Flaw("is cut off, and was not read", number)
            else:
                yield Unreadable("is not valid JSON: it is cut off", number)
            number += blank


def _skip_blank(stream: io.BufferedReader) -> int:
    lines = 0
    while (ahead := stream.peek(1))[:1].isspace():
        lines += stream.read(len(ahead) - len(ahead.lstrip())).count(b"\n")
    return lines


def _stops_short(line: bytes) -> bool:
    text = line.decode(errors="ignore").strip()
    try:
        json.loads(text)
    except ValueError as error:
        return isinstance(error, json.JSONDecodeError) and text[:1] == "{" and _wants_more(error)
    return False


def _wants_more(error: json.JSONDecodeError) -> bool:
    near_end = bool(_HALF_A_TOKEN.fullmatch(error.doc, error.pos)) and error.msg != "Extra data"
    return near_end or error.msg.startswith("Unterminated string")


def _why(error: ValueError) -> str:
    if isinstance(error, json.JSONDecodeError):
        return f"is not valid JSON: {error.msg.removesuffix(' at').lower()} at column {error.colno}"
    return "is not UTF-8 text" if isinstance(error, UnicodeError) else "holds too long a number"


class _Documents:
    """Reads an array an element at a time, so that a large one needs little memory."""

    def __init__(self, stream: io.BufferedReader) -> None:
        self._file = io.TextIOWrapper(stream, encoding="utf-8", errors="surrogateescape")
        self._text = ""
        self._at = 0
        self._line = 1

    def values(self) -> Iterator[Value | Unreadable]:
        in_array = False
        while sign := self._next_sign():
            if sign == ("]" if in_array else "["):
                in_array = not in_array
                self._move(self._at + 1)
            else:
                yield self._value()
        if in_array:
            raise Unreadable("is not valid JSON: the array is never closed", self._line)

    def _next_sign(self) -> str:
        while True:
            gap = _BETWEEN_VALUES.match(self._text, self._at)
            self._move(gap.end() if gap else self._at)
            if self._at < len(self._text) or not self._more():
                return self._text[self._at : self._at + 1]

    def _value(self) -> Value:
        while True:
            try:
                content, end = json.JSONDecoder().raw_decode(self._text, self._at)
            except RecursionError:
                raise Unreadable(TOO_DEEP, self._line) from None
            except json.JSONDecodeError as error:
                line = self._line + self._text.count("\n", self._at, error.pos)
                if not (_wants_more(error) and self._more()):
                    raise Unreadable(_why(error), line) from None
            except ValueError as error:
                raise Unreadable(_why(error), self._line) from None
            else:
                line = self._line
                self._move(end)
                return content, line

    def _move(self, to: int) -> None:
        self._line += self._text.count("\n", self._at, to)
        self._at = to

    def _more(self) -> bool:
        waiting = len(self._text) - self._at
        if waiting > RECORD_BYTES:
            raise Unreadable(f"starts a value that {TOO_LARGE}", self._line)
        more = self._file.read(min(max(4 * CHUNK, 3 * waiting), RECORD_BYTES + 1 - waiting))
        self._text, self._at = self._text[self._at :] + more, 0
        return bool(more)
