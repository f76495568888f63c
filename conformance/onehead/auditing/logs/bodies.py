"""Reads a body as recorders store it: parsed, as text, or as bytes that may be packed."""

import base64
import io
import sys
import zlib
from collections.abc import Callable

import brotli  # type: ignore[import-untyped]

from onehead.auditing.dialects import route
from onehead.auditing.exchange import Exchange
from onehead.auditing.jsonio import listed, mapping, parse, string
from onehead.auditing.limits import (
    PACKING_GRACE,
    PACKING_RATIO,
    RECORD_BYTES,
    TOO_LARGE,
    TOO_PACKED,
    NotJson,
    Unread,
    Unreadable,
)
from onehead.auditing.logs.streams import GZIP_MAGIC
from onehead.auditing.logs.times import answered_at, seconds
from onehead.core.model import Json

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

_UNPACKERS: dict[str, Callable[[bytes, int], bytes]] = {
    "gzip": lambda body, most: zlib.decompressobj(wbits=31).decompress(body, most),
    "deflate": lambda body, most: zlib.decompressobj().decompress(body, most),
    "br": lambda body, most: brotli.Decompressor().process(body, output_buffer_limit=most),
    "zstd": lambda body, most: zstd.ZstdFile(io.BytesIO(body)).read(most),
}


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


def unpacked(body: Json, headers: Json) -> Json:
    """Undoes the encodings that the headers declare, the last one first."""
    if not isinstance(body, bytes):
        return body
    # Cassettes often have their headers filtered out.
    encodings = _encodings(headers) or ["gzip"] * body.startswith(GZIP_MAGIC)
    most = min(RECORD_BYTES, max(PACKING_GRACE, PACKING_RATIO * len(body)))
    for encoding in reversed(encodings):
        try:
            body = _UNPACKERS[encoding](body, most + 1) or body
        except (zlib.error, brotli.error, zstd.ZstdError, EOFError):
            # Some recorders unpack the body and keep the header.
            break
        if len(body) > most:
            why = TOO_LARGE if most == RECORD_BYTES else TOO_PACKED
            raise Unreadable(f"has a packed body that {why}")
    return body


def _encodings(headers: Json) -> list[str]:
    named = [(header.get("name"), header.get("value")) for header in map(mapping, listed(headers))]
    values = [
        string(each)
        for name, value in (*named, *mapping(headers).items())
        if string(name).lower() == "content-encoding"
        for each in listed(value)
    ]
    names = ",".join(values).lower().replace(" ", "").split(",")
    return [name for name in names if name in _UNPACKERS][-len(_UNPACKERS) :]


def _parsed(body: str | bytes, path: str) -> Json:
    try:
        return parse(body)
    except ValueError:
        if body and route(path).dialect:
            raise NotJson("has a request to a model whose body is not JSON") from None
        return None
