"""The table of log formats. A file is told by what it holds, never by its name."""

import io
import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import NamedTuple

from onehead.core.jsonio import TOO_DEEP, Unreadable, parse
from onehead.core.model import Json
from onehead.dialects import recognise
from onehead.wire.auditing.exchange import Exchange
from onehead.wire.auditing.limits import Flaw, NotJson, Unread
from onehead.wire.auditing.logs import har, httpmock, json_text, litellm, otlp, records, unread, vcr
from onehead.wire.auditing.logs.json_text import Value
from onehead.wire.auditing.logs.packing import Unpacker

Entry = Exchange | Unreadable


class Format(NamedTuple):
    """A document that holds calls. A value of no such format is read as one record."""

    entries: Callable[[dict[str, Json]], list[Json] | None]
    """Its calls, or None if the document is not of this format."""
    read: Callable[[Json], Exchange | None]
    """None for a call that has been read already."""


_YAML = re.compile(
    rb"(?:^|[\r\n])['\"]?(?:(?:(?:http_)?interactions|requests)['\"]? *:|when['\"]? *:\s*[\r\n{])"
)
_JSON = re.compile(rb"\s*(?:\{|\[\s*(?:[{\[\]]|$))|(?:.*\n){1,3}\s*\{\"")
_SIGNS_OF_A_LOG = re.compile(
    rb'"(?:messages|contents|input)\\?"\s*:\s*\[|"(?:body|postData|(?:http_)?interactions)"\s*:'
    rb'|"log"\s*:\s*\{|"resource(?:Spans|Logs)"|^(?:http_)?interactions:|^requests:\s*- +body:'
    rb"|^when:\s+path:",
    re.MULTILINE,
)


def may_be_a_log(start: bytes) -> bool:
    return bool(_JSON.match(start) or _YAML.search(start))


def is_meant_as_a_log(start: bytes) -> bool:
    """Tells a broken log from a broken file of some other kind."""
    return may_be_a_log(start) and bool(_SIGNS_OF_A_LOG.search(start))


class Log:
    """Finds the calls in the files or values of one log."""

    def __init__(self) -> None:
        self._spans = otlp.Spans()
        unpacker = Unpacker()
        self._formats = (
            Format(vcr.entries, partial(vcr.read, unpacker)),
            Format(har.entries, partial(har.read, unpacker)),
            Format(httpmock.entries, partial(httpmock.read, unpacker)),
            Format(litellm.entries, litellm.read),
            Format(otlp.entries, self._spans.read),
        )

    def in_file(self, start: bytes, stream: io.BufferedReader) -> Iterator[Entry]:
        for value in _values(start, stream):
            if isinstance(value, Unreadable):
                yield value
            else:
                yield from self.in_value(*value)

    def in_memory(self, values: Iterable[Json]) -> Iterator[Entry]:
        for number, value in enumerate(values, 1):
            if isinstance(value, Exchange):
                yield value
                continue
            try:
                content = parse(value) if isinstance(value, (str, bytes)) else value
            except (ValueError, Unreadable):
                yield Unreadable(f"has an item that is not valid JSON (number {number})")
            else:
                yield from self.in_value(content, None)

    def in_value(self, content: Json, line: int | None) -> Iterator[Entry]:
        try:
            documents = content if isinstance(content, list) else [content]
            calls = [call for document in documents for call in self._calls(document)]
        except RecursionError:
            yield Unreadable(TOO_DEEP, line)
            return
        for number, (entry, read) in enumerate(calls, 1):
            # A batch of spans is a line. A cassette is a whole file, where a line says nothing.
            own_line = line if len(calls) == 1 or read == self._spans.read else None
            try:
                exchange = self._exchange(entry, read)
            except Unread as trouble:
                trouble.line = own_line
                yield trouble.with_traceback(None)
            except Unreadable as trouble:
                # Cassettes get edited by hand, and still replay if a body is no longer JSON.
                edited = isinstance(trouble, NotJson) and read is not records.read
                why = str(trouble) if entry is content else f"{trouble} (call {number})"
                yield (Flaw if edited else type(trouble))(why, line)
            else:
                if exchange:
                    exchange.line = own_line
                    yield exchange

    def was_read_elsewhere(self, trouble: Unread) -> bool:
        return any(map(self._spans.has_read, trouble.twins))

    def _calls(self, document: Json) -> list[tuple[Json, Callable[[Json], Exchange | None]]]:
        for each in self._formats if isinstance(document, dict) else ():
            if (entries := each.entries(document)) is not None:
                return [(entry, each.read) for entry in entries]
        return [(document, records.read)]

    def _exchange(self, entry: Json, read: Callable[[Json], Exchange | None]) -> Exchange | None:
        try:
            exchange = read(entry)
        except RecursionError:
            raise Unreadable(TOO_DEEP) from None
        # These two formats say of each entry what it is.
        if exchange and read not in (self._spans.read, litellm.read):
            recognised = recognise(exchange.path, exchange.body)
            if not recognised and (why := unread.why_a_model_call(exchange, entry)):
                raise Unread(why)
        return exchange


def _values(start: bytes, stream: io.BufferedReader) -> Iterator[Value | Unreadable]:
    if start.lstrip().startswith((b"{", b"[")) or not _YAML.search(start):
        return json_text.values(stream)
    # PyYAML takes as long to load as a small log to read.
    from onehead.wire.auditing.logs import yaml_text

    return ((document, None) for document in yaml_text.documents(stream) if document)
