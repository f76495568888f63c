"""Unpacks the bodies of a recording, by the encodings that their headers declare."""

import io
import sys
import zlib
from collections.abc import Callable

import brotli  # type: ignore[import-untyped]

from onehead.core.jsonio import listed, mapping, string
from onehead.core.model import Json
from onehead.wire.auditing.limits import (
    PACKING_GRACE,
    PACKING_RATIO,
    RECORD_BYTES,
    TOO_LARGE,
    TOO_PACKED,
    Fatal,
)
from onehead.wire.auditing.logs.streams import GZIP_MAGIC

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


class Unpacker:
    """The limit on expansion is for all the bodies of a log together."""

    def __init__(self) -> None:
        self._packed = self._unpacked = 0

    def __call__(self, body: Json, headers: Json) -> Json:
        if not isinstance(body, bytes):
            return body
        self._packed += len(body)
        allowed = max(PACKING_GRACE, PACKING_RATIO * self._packed) - self._unpacked
        most = min(RECORD_BYTES, max(allowed, len(body)))
        # Cassettes often have their headers filtered out.
        for encoding in reversed(_encodings(headers) or ["gzip"] * body.startswith(GZIP_MAGIC)):
            try:
                body = _UNPACKERS[encoding](body, most + 1) or body
            except (zlib.error, brotli.error, zstd.ZstdError, EOFError):
                # Some recorders unpack the body and keep the header.
                break
            if len(body) > most:
                why = TOO_LARGE if most == RECORD_BYTES else TOO_PACKED
                raise Fatal(f"has a packed body that {why}")
        self._unpacked += len(body)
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
