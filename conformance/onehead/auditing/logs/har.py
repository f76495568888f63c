"""HTTP Archives, as browsers, mitmproxy and Polly.JS write them."""

from datetime import datetime

from onehead.auditing.exchange import Exchange
from onehead.auditing.jsonio import mapping, string
from onehead.auditing.logs import bodies
from onehead.core.model import Json


def entries(document: dict[str, Json]) -> list[Json] | None:
    found = mapping(document.get("log")).get("entries")
    if not isinstance(found, list):
        return None
    # The format does not promise an order.
    try:
        return sorted(found, key=lambda entry: datetime.fromisoformat(_started(entry)))
    except (ValueError, TypeError):
        return sorted(found, key=_started)


def read(entry: Json) -> Exchange:
    request = mapping(mapping(entry).get("request"))
    response = mapping(mapping(entry).get("response"))
    return bodies.exchange(
        request.get("url"),
        _text(mapping(request.get("postData"))),
        response.get("status"),
        _text(mapping(response.get("content"))),
        mapping(entry).get("startedDateTime"),
    )


def _started(entry: Json) -> str:
    return string(mapping(entry).get("startedDateTime")).replace("Z", "+00:00")


def _text(content: dict[str, Json]) -> Json:
    text = content.get("text")
    # Polly.JS calls a JSON list of base64 chunks base64 too.
    packed = content.get("encoding") == "base64" and not string(text).startswith(("[", "{"))
    return bodies.from_base64(text) if packed else text
