"""The table of log formats. A file is told by what it holds, never by its name."""

import io
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from onehead.auditing.exchange import Exchange
from onehead.auditing.limits import Flaw, NotJson, Unreadable
from onehead.auditing.logs import har, json_text, records, vcr
from onehead.auditing.logs.json_text import Value
from onehead.core.model import Json


class Format(NamedTuple):
    """A document that holds many calls. Any other value is read as one record."""

    entries: Callable[[dict[str, Json]], list[Json] | None]
    """The calls in order, or None if the document is not of this format."""
    read: Callable[[Json], Exchange]


FORMATS = (Format(vcr.entries, vcr.read), Format(har.entries, har.read))

_CASSETTE = re.compile(rb"(?:^|[\r\n])['\"]?(?:(?:http_)?interactions|requests)['\"]? *:")
_JSON = re.compile(rb"\s*[{\[]|(?:.*\n){1,3}\s*\{\"")
_SIGNS_OF_A_LOG = re.compile(
    rb'"(?:messages|contents|input)\\?"\s*:\s*\[|"(?:body|postData|(?:http_)?interactions)"\s*:'
    rb'|"log"\s*:\s*\{|^(?:http_)?interactions:|^requests:\s*- +body:',
    re.MULTILINE,
)


def may_be_a_log(start: bytes) -> bool:
    return bool(_CASSETTE.search(start) or _JSON.match(start))


def is_meant_as_a_log(start: bytes) -> bool:
    """Tells a broken log from a broken file of some other kind."""
    return bool(_SIGNS_OF_A_LOG.search(start))


def exchanges(start: bytes, stream: io.BufferedReader) -> Iterator[Exchange | Unreadable]:
    for value in _values(start, stream):
        if isinstance(value, Unreadable):
            yield value
        else:
            yield from exchanges_in(value.content, value.line)


def exchanges_in(content: Json, line: int | None) -> Iterator[Exchange | Unreadable]:
    entries, read = _entries(content)
    alone = len(entries) == 1 and entries[0] is content
    for number, entry in enumerate(entries, 1):
        try:
            exchange = read(entry)
        except Unreadable as trouble:
            # Cassettes get edited by hand, and still replay if a body is no longer JSON.
            edited = isinstance(trouble, NotJson) and read is not records.read
            why = str(trouble) if alone else f"{trouble} (call {number})"
            yield (Flaw if edited else type(trouble))(why, line)
        else:
            exchange.line = line if alone else None
            yield exchange


def _entries(content: Json) -> tuple[list[Json], Callable[[Json], Exchange]]:
    if isinstance(content, list):
        return content, records.read
    for each in FORMATS if isinstance(content, dict) else ():
        if (entries := each.entries(content)) is not None:
            return entries, each.read
    return [content], records.read


def _values(start: bytes, stream: io.BufferedReader) -> Iterator[Value | Unreadable]:
    if start.lstrip().startswith((b"{", b"[")) or not _CASSETTE.search(start):
        return json_text.values(stream)
    from onehead.auditing.logs import (
        yaml_text,  # PyYAML takes as long to load as a small log to read.
    )

    return (Value(document, None) for document in yaml_text.documents(stream) if document)
