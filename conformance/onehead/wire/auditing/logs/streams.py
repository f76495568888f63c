"""Opens a log as UTF-8 bytes, however it was packed or encoded."""

import codecs
import gzip
import io
import json
import zlib
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain
from typing import IO, TYPE_CHECKING

from onehead.core.jsonio import Unreadable
from onehead.wire.auditing.limits import PACKING_GRACE, PACKING_RATIO, TOO_PACKED

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer

GZIP_MAGIC = b"\x1f\x8b"
CHUNK = 1 << 18
_SLICE = 1 << 13


class _Chunks(io.RawIOBase):
    """A file made of chunks, so that a pipe can be looked into and still be read from its start."""

    def __init__(self, chunks: Iterable[bytes]) -> None:
        self._chunks = filter(None, chunks)
        self._rest = memoryview(b"")
        self.given = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: "WriteableBuffer") -> int:
        target = memoryview(buffer)
        rest = self._rest or memoryview(next(self._chunks, b""))
        size = min(len(target), len(rest))
        target[:size], self._rest = rest[:size], rest[size:]
        self.given += size
        return size


def stream_of(chunks: Iterable[bytes]) -> io.BufferedReader:
    return io.BufferedReader(_Chunks(chunks), CHUNK)


def chunks_of(file: IO[bytes]) -> Iterator[bytes]:
    return iter(partial(file.read, CHUNK), b"")


def decoded(file: IO[bytes], warnings: list[str]) -> tuple[bytes, io.BufferedReader]:
    """The start of the text, to tell its format by, and a stream of all of it."""
    start, chunks = _look(chunks_of(file))
    packed = start.startswith(GZIP_MAGIC)
    if packed:
        start, chunks = _look(_unpacked(chunks, warnings))
    encoding = json.detect_encoding(start)
    if encoding != "utf-8":
        # Bytes that do not decode are kept, so that the line they are on can be named.
        errors = "surrogateescape" if encoding == "utf-8-sig" else "replace"
        texts = codecs.iterdecode(chunks, encoding, errors)
        start, chunks = _look(text.encode(errors=errors) for text in texts)
    elif not packed and isinstance(file, io.BufferedReader) and file.seekable():
        # Read as it is, a plain file is spared two copies.
        file.seek(-len(start), io.SEEK_CUR)
        return start, file
    return start, stream_of(chunks)


def _look(chunks: Iterator[bytes]) -> tuple[bytes, Iterator[bytes]]:
    start = b""
    while len(start) < CHUNK and (chunk := next(chunks, None)) is not None:
        start += chunk
    return start, chain([start], chunks)


def _unpacked(chunks: Iterator[bytes], warnings: list[str]) -> Iterator[bytes]:
    # In small slices, so that what gzip has taken is close to what it has used.
    packed = _Chunks(c[at : at + _SLICE] for c in chunks for at in range(0, len(c), _SLICE))
    held: list[bytes] = []
    size = 0
    try:
        with gzip.GzipFile(fileobj=packed) as file:
            while chunk := file.read1(CHUNK):
                size += len(chunk)
                held.append(chunk)
                # Nothing is parsed before the ratio is known, so a refusal comes at once.
                if size <= PACKING_GRACE:
                    continue
                if size > PACKING_RATIO * packed.given:
                    raise Unreadable(TOO_PACKED)
                yield from held
                held.clear()
    except EOFError:
        warnings.append("is a gzip file that is cut off; what it holds was read")
    except (gzip.BadGzipFile, zlib.error):
        raise Unreadable("is a damaged gzip file") from None
    yield from held
