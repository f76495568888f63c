"""Reads a body as recorders store it: parsed, as text, or as bytes that may be packed."""

import base64
import zlib

from onehead.auditing.dialects import route
from onehead.auditing.exchange import Exchange
from onehead.auditing.jsonio import parse, string
from onehead.auditing.limits import RECORD_BYTES, TOO_LARGE, NotJson, Unreadable
from onehead.auditing.logs.streams import GZIP_MAGIC
from onehead.auditing.logs.times import answered_at, seconds
from onehead.core.model import Json


def exchange(url: Json, body: Json, status: Json, response: Json, time: Json = None) -> Exchange:
    path = string(url)
    if isinstance(body, (str, bytes)):
        body = _parsed(body, path)
    if isinstance(response, bytes):
        response = _unpacked(response).decode(errors="replace")
    status = status if isinstance(status, int) else None
    return Exchange(body, path, status, response, time=seconds(time) or answered_at(response))


def from_base64(text: Json) -> bytes:
    try:
        return base64.b64decode(string(text))
    except ValueError:
        raise Unreadable("has a body that is not valid base64") from None


def _parsed(body: str | bytes, path: str) -> Json:
    try:
        return parse(_unpacked(body) if isinstance(body, bytes) else body)
    except ValueError:
        if body and route(path).dialect:
            raise NotJson("has a request to a model whose body is not JSON") from None
        return None


def _unpacked(body: bytes) -> bytes:
    if not body.startswith(GZIP_MAGIC):
        return body
    try:
        unpacked = zlib.decompressobj(wbits=31).decompress(body, RECORD_BYTES + 1)
    except zlib.error:
        return body
    if len(unpacked) > RECORD_BYTES:
        raise Unreadable(f"has a packed body that {TOO_LARGE}")
    return unpacked
