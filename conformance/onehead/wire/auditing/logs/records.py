"""One call a value: our own format, `{"request": {"body": ...}}`, or a bare body."""

from onehead.core.jsonio import Unreadable, mapping
from onehead.core.model import Json
from onehead.wire.auditing.exchange import LOG_FORMAT, Exchange
from onehead.wire.auditing.limits import Fatal
from onehead.wire.auditing.logs import bodies
from onehead.wire.auditing.logs.times import time_in


def read(record: Json) -> Exchange:
    if not isinstance(record, dict):
        raise Unreadable("is JSON, but not an object")
    if "body" in record:
        return _our_own(record)
    request, response = mapping(record.get("request")), mapping(record.get("response"))
    if "body" not in request:
        return Exchange(record, time=time_in(record))
    return bodies.exchange(
        request.get("url") or request.get("uri") or request.get("path"),
        request["body"],
        response.get("status_code", response.get("status")),
        response.get("body") or response.get("body_raw") or response,
        time=time_in(request) or time_in(record),
        method=request.get("method"),
    )


def _our_own(record: dict[str, Json]) -> Exchange:
    version, turn = record.get("format"), record.get("turn")
    if isinstance(version, (int, float)) and version > LOG_FORMAT:
        raise Fatal(
            f"is in log format {version}, and this onehead reads format {LOG_FORMAT}: upgrade it"
        )
    if turn is not None and type(turn) is not int:
        raise Unreadable("has a turn that is not a whole number")
    url = record.get("path") or record.get("url")
    exchange = bodies.exchange(
        url, record["body"], record.get("status"), record.get("response"), time=time_in(record)
    )
    exchange.turn = turn
    return exchange
