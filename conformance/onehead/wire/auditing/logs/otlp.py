"""Traces as OTLP/JSON, or as one span a value. What a span means is in `conventions`."""

import re
from base64 import b64decode
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from onehead.core.jsonio import encode, listed, mapping, string
from onehead.core.model import Json
from onehead.dialects import recognise
from onehead.dialects.spans import GENAI
from onehead.wire.auditing.exchange import Exchange
from onehead.wire.auditing.limits import Unread
from onehead.wire.auditing.logs import unread
from onehead.wire.auditing.logs.conventions import Conventions, is_a_model_call, is_an_evaluation
from onehead.wire.auditing.logs.times import seconds, time_in

Fields = dict[str, Json]
Place = tuple[str, str]
# Each level's key as the protocol spells it, as protobuf's tools do, and in Grafana Tempo.
_LEVELS = (
    ("resourceSpans", "resource_spans", "batches", "resourceLogs", "resource_logs"),
    ("scopeSpans", "scope_spans", "instrumentationLibrarySpans", "scopeLogs", "scope_logs"),
    ("spans", "logRecords", "log_records"),
)
_OTHER_SIGNALS = ("resourceMetrics", "resource_metrics", "dataPoints", "resourceProfiles")
_LOGGED = ("timeUnixNano", "time_unix_nano", "observedTimeUnixNano")
_STARTS = (*_LOGGED, "startTimeUnixNano", "start_time_unix_nano")
_IDS = (
    ("traceId", "trace_id"),
    ("spanId", "span_id"),
    ("parentSpanId", "parent_span_id", "parent_id"),
)
_TYPES = [
    name + ending
    for ending in ("Value", "_value")
    for name in ("string", "array", "kvlist", "int", "double", "bool", "bytes")
]
_BASE64_ID = re.compile("[A-Za-z0-9+/]{11}=|[A-Za-z0-9+/]{22}==")
_FAILED = (2, "STATUS_CODE_ERROR", "ERROR")


def entries(document: Fields) -> list[Json] | None:
    if "attributes" in document and not document.keys() & _LEVELS[0]:
        attributes = _attributes(document["attributes"])
        known = is_a_model_call(attributes) or is_an_evaluation(attributes)
        return _calls_on(document) if known or _is_a_span(document) else None
    if "gen_ai.input.messages" in document:
        return [{**document, "attributes": document}]
    holders = (document, mapping(document.get("trace")), mapping(document.get("result")))
    batch = next((holder for holder in holders if holder.keys() & _LEVELS[0]), None)
    if batch is None:
        return [] if document.keys() & _OTHER_SIGNALS else None
    found = [batch]
    for keys in _LEVELS:
        found = [item for holder in found for item in _under(holder, keys)]
    if "batches" in batch and not found:
        return None
    return [call for span in found for call in _calls_on(span)]


def _calls_on(span: Fields) -> list[Json]:
    """An event adds to its span, but each of several with messages is a call."""
    events = _under(span, ("events",))
    calls = [event for event in events if GENAI in _attributes(event.get("attributes"))]
    return [span | call | {"events": []} for call in calls] if len(calls) > 1 else [span]


class _Size(NamedTuple):
    """Enough to tell two records of one call from two calls."""

    messages: int
    tokens: int | None
    logged: float | None
    """An event's time. One span may be around the events of many calls."""


class Spans:
    """Reads the spans of one log, and takes each call once.

    A call may be there twice: as a span and as an event, in a batch that was sent again, or as
    a framework's span around a client's.
    """

    def __init__(self) -> None:
        self._conventions = Conventions()
        self._read: dict[Place, set[_Size]] = defaultdict(set)
        """The calls that were read at a span, just under a span, or anywhere in a trace."""

    def read(self, span: Json) -> Exchange | None:
        trace, own, parent = _ids(span)
        twins = (("at", own), ("under", own), ("at", parent)) if own else ()
        attributes = _attributes(span.get("attributes"))
        for event in map(mapping, listed(span.get("events"))):
            of_the_event = _attributes(event.get("attributes"))
            attributes = attributes if is_an_evaluation(of_the_event) else of_the_event | attributes
        dropped = span.get("droppedAttributesCount") or span.get("dropped_attributes_count")
        try:
            exchange = self._conventions.exchange(attributes, whole=dropped in (None, 0, "0"))
        except Unread as trouble:
            trouble.twins = twins
            raise
        if exchange is None:
            return self._other(span, attributes, (*twins[:1], ("in", trace)) if trace else ())
        size = _size(exchange, span)
        is_repeat = any(map(self.has_read, twins)) and self._is_repeat(size, *twins)
        # A repeat is noted too, since a third record may know only of that one.
        for place in (("at", own), ("under", parent), ("in", trace)):
            self._read[place].add(size)
        if is_repeat:
            return None
        exchange.time = seconds(_first(span, _STARTS)) or time_in(span)
        failed = _first(mapping(span.get("status")) or span, ("code", "status_code")) in _FAILED
        exchange.status = 500 if failed or "error.type" in attributes else None
        return exchange

    def has_read(self, place: Place) -> bool:
        return place in self._read

    def _other(self, span: Fields, attributes: Fields, twins: tuple[Place, ...]) -> Exchange:
        """An agent's span repeats the messages of its calls, so it counts only in their absence."""
        held = [*attributes.values(), _value(span.get("body"))]
        if any(map(self.has_read, twins)) or not unread.has_signs([encode(held)]):
            return Exchange(None)
        trouble = Unread("Their spans follow no convention that onehead knows for a model call.")
        trouble.twins = twins
        raise trouble

    def _is_repeat(self, size: _Size, own: Place, *relatives: Place) -> bool:
        # Two conventions may split one history into a different number of messages.
        return any(
            size.messages == twin.messages
            or (place != own and size.tokens and size.tokens == twin.tokens)
            for place in (own, *relatives)
            for twin in self._read.get(place, ())
            if place != own or None in (size.logged, twin.logged) or size.logged == twin.logged
        )


def _is_a_span(record: Fields) -> bool:
    """A logger that knows of tracing also writes the ids, beside a request."""
    return bool(_ids(record)[1]) and "body" not in record and not recognise("", record)


def _size(exchange: Exchange, span: Fields) -> _Size:
    found = recognise("", exchange.body)
    messages = listed(exchange.body.get(found[0].fields[1])) if found else []
    tokens = exchange.usage.input if exchange.usage else None
    return _Size(len(messages), tokens, seconds(_first(span, _LOGGED)))


def _ids(span: Fields) -> tuple[str, str, str]:
    """Of its trace, itself and its parent."""
    fields = mapping(span["context"]) | span if "context" in span else span
    trace, own, parent = (_in_hex(string(_first(fields, keys))) for keys in _IDS)
    # Outside any span, an event has zeros for ids.
    return trace, own.strip("0") and trace + own, trace + parent


def _in_hex(written: str) -> str:
    """Protobuf's own JSON has ids in base64."""
    is_base64 = _BASE64_ID.fullmatch(written)
    return b64decode(written).hex() if is_base64 else written.lower().removeprefix("0x")


def _first(fields: Fields, keys: tuple[str, ...]) -> Json:
    return next(filter(None, map(fields.get, keys)), None)


def _under(holder: Fields, keys: tuple[str, ...]) -> Iterator[Fields]:
    return (item for key in keys for item in listed(holder.get(key)) if isinstance(item, dict))


def _attributes(pairs: Json) -> Fields:
    if isinstance(pairs, dict):
        return {str(key): value for key, value in pairs.items()}
    found: Fields = {}
    # A span can have thousands, nearly all of them strings.
    for pair in listed(pairs):
        try:
            found[str(pair["key"])] = pair["value"]["stringValue"] or _value(pair["value"])
        except (KeyError, TypeError):
            fields = mapping(pair)
            found[string(fields.get("key"))] = _value(fields.get("value"))
    return found


def _value(wrapped: Json) -> Json:
    """OTLP wraps each value in an object that names its type."""
    if not isinstance(wrapped, dict):
        return wrapped
    kind = next((key for key in _TYPES if wrapped.get(key) is not None), "")
    value = wrapped.get(kind)
    if kind in ("arrayValue", "array_value"):
        return [_value(item) for item in listed(mapping(value).get("values"))]
    if kind in ("kvlistValue", "kvlist_value"):
        return _attributes(mapping(value).get("values"))
    whole = kind in ("intValue", "int_value") and string(value).removeprefix("-").isdecimal()
    return int(string(value)[:20]) if whole else value
