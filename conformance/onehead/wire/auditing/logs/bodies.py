"""Reads a body as recorders store it: parsed, as text, or as bytes."""

import base64

from onehead.core.jsonio import Unreadable, mapping, parse, string
from onehead.core.model import Json
from onehead.dialects import route
from onehead.wire.auditing.exchange import Exchange
from onehead.wire.auditing.limits import NotJson, Unread
from onehead.wire.auditing.logs.times import answered_at, seconds


def exchange(
    url: Json, body: Json, status: Json, response: Json, *, time: Json = None, method: Json = None
) -> Exchange:
    path = string(url)
    if not body and string(method).upper() == "POST" and route(path).dialect:
        raise Unread("The request's body was not recorded.")
    if isinstance(body, (str, bytes)):
        body = _parsed(body, path)
    if "contents" in (inner := mapping(mapping(body).get("request"))):
        # Google's Code Assist, which Gemini CLI calls, has an envelope of its own.
        body = {"model": body.get("model"), **inner}
    if isinstance(response, bytes):
        response = response.decode(errors="replace")
    status = status if isinstance(status, int) else None
    return Exchange(body, path, status, response, time=seconds(time) or answered_at(response))


def from_base64(text: Json) -> bytes:
    try:
        return base64.b64decode(string(text))
    except ValueError:
        raise Unreadable("has a body that is not valid base64") from None


def _parsed(body: str | bytes, path: str) -> Json:
    try:
        return parse(body)
    except ValueError:
        if body and route(path).dialect:
            raise NotJson("has a request to a model whose body is not JSON") from None
        return None
