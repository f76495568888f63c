"""Child processes that end with the run, along with everything that they started."""

import contextlib
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import IO

from onehead.core.errors import CouldNotCheck

TAIL_BYTES = 4_000
Child = subprocess.Popen[bytes]


class Tail:
    """The end of what a child printed."""

    def __init__(self) -> None:
        self.total = 0
        self.last_added = 0.0
        self._kept = b""

    def add(self, chunk: bytes) -> None:
        self.total += len(chunk)
        self.last_added = time.monotonic()
        self._kept = (self._kept + chunk[-TAIL_BYTES:])[-TAIL_BYTES:]

    def follow(self, pipe: IO[bytes]) -> threading.Thread:
        """Keep the pipe drained, since a child blocks on a full one."""

        def drain() -> None:
            with pipe:
                while chunk := os.read(pipe.fileno(), 65_536):
                    self.add(chunk)

        thread = threading.Thread(target=drain, daemon=True)
        thread.start()
        return thread

    def text(self, lines: int = 25) -> str:
        return "\n".join(self._kept.decode(errors="replace").strip("\r\n").split("\n")[-lines:])


def spawn(
    command: Sequence[str],
    environment: Mapping[str, str],
    folder: Path | None = None,
    *,
    stdin: int = subprocess.PIPE,
    stderr: int = subprocess.PIPE,
) -> Child:
    """Start a command in a process group of its own. The caller must `end` it."""
    try:
        return subprocess.Popen(
            command,
            bufsize=2**16,
            env=environment,
            cwd=folder,
            stdin=stdin,
            stdout=subprocess.PIPE,
            stderr=stderr,
            start_new_session=True,
        )
    except FileNotFoundError:
        raise CouldNotCheck(f"could not start {command[0]}: there is no such program") from None
    except OSError as error:
        raise CouldNotCheck(f"could not start {command[0]}: {error.strerror}") from None


def end(process: Child) -> None:
    """Kill the process and its group, and reap it."""
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/F", "/T", "/PID", str(process.pid)], capture_output=True)
    else:
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
    process.wait()
