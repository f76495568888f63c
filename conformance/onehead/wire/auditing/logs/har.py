"""HTTP Archives, as browsers, mitmproxy and Polly.JS write them."""

from onehead.core.jsonio import mapping, string
from onehead.core.model import Json
from onehead.wire.auditing.exchange import Exchange
from onehead.wire.auditing.logs import bodies
from onehead.wire.auditing.logs.packing import Unpacker


def entries(document: dict[str, Json]) -> list[Json] | None:
    found = mapping(document.get("log")).get("entries")
    return found if isinstance(found, list) else None


def read(unpacked: Unpacker, entry: Json) -> Exchange:
    fields = mapping(entry)
    request, response = mapping(fields.get("request")), mapping(fields.get("response"))
    return bodies.exchange(
        request.get("url"),
        unpacked(_text(mapping(request.get("postData"))), request.get("headers")),
        response.get("status"),
        unpacked(_text(mapping(response.get("content"))), response.get("headers")),
        time=fields.get("startedDateTime"),
        method=request.get("method"),
    )


def _text(content: dict[str, Json]) -> Json:
    text = content.get("text")
    if content.get("encoding") != "base64" or "{" in string(text):
        return text
    # Polly.JS writes a JSON list of chunks, as they came off the wire.
    chunks = string(text).strip("[]").split(",")
    return b"".join(map(bodies.from_base64, chunks))
