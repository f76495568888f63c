"""Traces as OTLP/JSON, or as one span a value. What a span means is in `conventions`."""

from collections.abc import Iterator

from onehead.auditing.exchange import Exchange
from onehead.auditing.jsonio import listed, mapping, string
from onehead.auditing.limits import Unread
from onehead.auditing.logs.conventions import Conventions
from onehead.auditing.logs.times import seconds, time_in
from onehead.core.model import Json

Fields = dict[str, Json]
# Each level's key as the protocol spells it, as protobuf's tools do, and in Grafana Tempo.
_LEVELS = (
    ("resourceSpans", "resource_spans", "batches", "resourceLogs", "resource_logs"),
    ("scopeSpans", "scope_spans", "instrumentationLibrarySpans", "scopeLogs", "scope_logs"),
    ("spans", "logRecords", "log_records"),
)
_STARTS = ("startTimeUnixNano", "start_time_unix_nano", "timeUnixNano", "observedTimeUnixNano")
_FAILED = (2, "STATUS_CODE_ERROR", "ERROR")


def entries(document: Fields) -> list[Json] | None:
    if "attributes" in document:
        dotted = any("." in key for key in _attributes(document["attributes"]))
        return [document] if dotted and "body" not in document else None
    if "gen_ai.input.messages" in document:
        return [{**document, "attributes": document}]
    batch = mapping(document.get("trace") or document.get("result")) or document
    if batch.keys().isdisjoint(_LEVELS[0]):
        return None
    found = [batch]
    for keys in _LEVELS:
        found = [item for holder in found for item in _under(holder, keys)]
    return None if "batches" in batch and not found else found


class Spans:
    """Reads the spans of one log, and takes each call once.

    A call may be there twice: as a span and as an event, in a batch that was sent again, or as
    a framework's span around a client's.
    """

    def __init__(self) -> None:
        self._conventions = Conventions()
        self._tokens: dict[tuple[str, str], int | None] = {}
        """The input tokens of the calls that were read, at or under each span."""

    def read(self, span: Json) -> Exchange | None:
        own, parent = _ids(span)
        attributes = _attributes(span.get("attributes"))
        for event in map(mapping, listed(span.get("events"))):
            attributes = _attributes(event.get("attributes")) | attributes
        dropped = span.get("droppedAttributesCount") or span.get("dropped_attributes_count")
        try:
            exchange = self._conventions.exchange(attributes, whole=dropped in (None, 0, "0"))
        except Unread as trouble:
            trouble.span = own, parent
            raise
        if exchange.body is None:
            return exchange
        if self._is_repeat(own, parent, exchange):
            return None
        exchange.time = seconds(_first(span, _STARTS)) or time_in(span)
        status = mapping(span.get("status"))
        failed = _first(status | span, ("code", "status_code")) in _FAILED
        exchange.status = 500 if failed or "error.type" in attributes else None
        return exchange

    def has_read(self, own: str, parent: str) -> bool:
        """Whether the call of a span that could not be read was read from another record."""
        return any(place in self._tokens for place in _places_of_a_twin(own, parent))

    def _is_repeat(self, own: str, parent: str, exchange: Exchange) -> bool:
        tokens = exchange.usage.input if exchange.usage else None
        twins = [self._tokens[at] for at in _places_of_a_twin(own, parent) if at in self._tokens]
        if any(tokens is None or twin in (None, tokens) for twin in twins):
            return True
        if own:
            self._tokens["at", own] = self._tokens["under", parent] = tokens
        return False


def _places_of_a_twin(own: str, parent: str) -> list[tuple[str, str]]:
    return [("at", own), ("under", own), ("at", parent)] if own else []


def _ids(span: Fields) -> tuple[str, str]:
    fields = mapping(span.get("context")) | span
    trace = string(_first(fields, ("traceId", "trace_id")))
    own = string(_first(fields, ("spanId", "span_id")))
    parent = string(_first(fields, ("parentSpanId", "parent_span_id", "parent_id")))
    return own and trace + own, trace + parent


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
            found[str(pair["key"])] = pair["value"]["stringValue"]
        except (KeyError, TypeError):
            fields = mapping(pair)
            found[string(fields.get("key"))] = _value(fields.get("value"))
    return found


def _value(wrapped: Json) -> Json:
    """OTLP wraps each value in an object that names its type."""
    if not isinstance(wrapped, dict):
        return wrapped
    kind, value = next(iter(wrapped.items()), ("", None))
    if kind in ("arrayValue", "array_value"):
        return [_value(item) for item in listed(mapping(value).get("values"))]
    if kind in ("kvlistValue", "kvlist_value"):
        return _attributes(mapping(value).get("values"))
    whole = kind in ("intValue", "int_value") and string(value).removeprefix("-").isdecimal()
    return int(string(value)[:20]) if whole else value
