"""Recordings of Rust's httpmock: a YAML document a call, with `when` and `then`."""

from onehead.core.jsonio import mapping
from onehead.core.model import Json
from onehead.wire.auditing.exchange import Exchange
from onehead.wire.auditing.logs import bodies
from onehead.wire.auditing.logs.packing import Unpacker


def entries(document: dict[str, Json]) -> list[Json] | None:
    return [document] if isinstance(document.get("when"), dict) and "then" in document else None


def read(unpacked: Unpacker, document: Json) -> Exchange:
    request, response = document["when"], mapping(document["then"])
    body, answer = (unpacked(_body(each), each.get("header")) for each in (request, response))
    method = request.get("method")
    return bodies.exchange(request.get("path"), body, response.get("status"), answer, method=method)


def _body(message: dict[str, Json]) -> Json:
    body = message.get("body") or message.get("json_body")
    if "body_base64" in message or message.get("body_encoding") == "base64":
        return bodies.from_base64(message.get("body_base64", body))
    return body
