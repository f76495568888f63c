"""Standard output and error, made so that their reader has no say in how a run ends."""

import errno
import io
import os
import sys
from typing import Any, TextIO


class _Outlet(io.FileIO):
    """Once the reader has gone, as after `| head`, the rest is dropped."""

    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except OSError as error:
            if error.errno not in (errno.EPIPE, errno.EINVAL):  # The second is Windows's.
                raise
            return len(data)


def prepare_streams() -> None:
    sys.stdout, sys.stderr = _prepared(sys.stdout), _prepared(sys.stderr)


def _prepared(stream: TextIO | None) -> TextIO:
    if isinstance(stream, io.TextIOWrapper) and stream.isatty():
        stream.reconfigure(errors="backslashreplace")
        return stream
    outlet = _Outlet(stream.fileno(), "w", closefd=False) if stream else _Outlet(os.devnull, "w")
    # Windows would give a pipe the locale's code page, which has no bars.
    return io.TextIOWrapper(
        io.BufferedWriter(outlet), "utf-8", "backslashreplace", line_buffering=True
    )
