"""Cassettes of VCR.py and its kin: Ruby's VCR, cassetter, and LangChain's parallel lists."""

from itertools import zip_longest

from onehead.core.jsonio import listed, mapping
from onehead.core.model import Json
from onehead.wire.auditing.exchange import Exchange
from onehead.wire.auditing.logs import bodies
from onehead.wire.auditing.logs.packing import Unpacker


def entries(document: dict[str, Json]) -> list[Json] | None:
    for key in ("interactions", "http_interactions"):
        if isinstance(document.get(key), list):
            return listed(document[key])
    if isinstance(document.get("requests"), list) and "responses" in document:
        pairs = zip_longest(document["requests"], listed(document["responses"]))
        return [{"request": request, "response": response} for request, response in pairs]
    return None


def read(unpacked: Unpacker, interaction: Json) -> Exchange:
    fields = mapping(interaction)
    request, response = mapping(fields.get("request")), mapping(fields.get("response"))
    status = response.get("status", response.get("status_code"))
    return bodies.exchange(
        request.get("uri") or request.get("url"),
        unpacked(_body(request), request.get("headers")),
        response.get("code") or mapping(status).get("code", status),
        unpacked(_body(response), response.get("headers")),
        time=fields.get("recorded_at"),
        method=request.get("method"),
    )


def _body(message: dict[str, Json]) -> Json:
    if message.get("parsed_body") is not None:
        return message["parsed_body"]
    body = message.get("body", message.get("content"))
    fields = mapping(body)
    if "base64_string" in fields:
        return bodies.from_base64(fields["base64_string"])
    if fields.get("type") in ("json", "text", "none"):
        return fields.get("content")
    return fields.get("string", body)
