"""Child processes that end with the run, along with everything that they started."""

import contextlib
import os
import shutil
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
_ENDING_SECONDS = 10


class Child(subprocess.Popen[bytes]):
    tethers: tuple[IO[bytes], ...] = ()
    """Linux kills the child's group, and its forks, when these close: however this process ends."""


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
    is_linux = sys.platform == "linux"
    ends = os.pipe()
    far, near = open(ends[0], "rb", 0), open(ends[1], "wb", 0)  # noqa: SIM115
    try:
        process = Child(
            [_program(command[0], environment), *command[1:]],
            bufsize=2**16,
            env={**environment, "ONEHEAD_TETHER": str(ends[0])},
            cwd=folder,
            stdin=stdin,
            stdout=subprocess.PIPE,
            stderr=stderr,
            start_new_session=True,
            pass_fds=ends[:1] if is_linux else (),
        )
    except OSError as error:
        far.close()
        near.close()
        why = "there is no such program" if isinstance(error, FileNotFoundError) else error.strerror
        raise CouldNotCheck(f"could not start {command[0]}: {why}") from None
    far.close()
    process.tethers = (near, *_tied_to(process.pid))
    return process


def _tied_to(group: int) -> list[IO[bytes]]:
    """A pipe that only we hold. Whichever end closes first, the other one kills the group."""
    if sys.platform != "linux":
        return []
    import fcntl

    ends: list[IO[bytes]] = list(map(os.fdopen, os.pipe(), ("rb", "wb")))
    for pipe in ends:
        fcntl.fcntl(pipe, fcntl.F_SETOWN, -group)
        fcntl.fcntl(pipe, fcntl.F_SETSIG, signal.SIGKILL)
        fcntl.fcntl(pipe, fcntl.F_SETFL, os.O_ASYNC)
    return ends


def _program(name: str, environment: Mapping[str, str]) -> str:
    """Windows by itself looks only for an .exe, and `npx` is a .cmd."""
    is_looked_up = sys.platform == "win32" and not os.path.dirname(name)
    return (is_looked_up and shutil.which(name, path=environment.get("PATH"))) or name


def end(process: Child) -> None:
    """Kill the process and its group, and reap it."""
    if sys.platform == "win32":
        command = ["taskkill", "/F", "/T", "/PID", str(process.pid)]
        quiet = subprocess.DEVNULL
        with contextlib.suppress(OSError, subprocess.TimeoutExpired):
            subprocess.run(command, stdout=quiet, stderr=quiet, timeout=_ENDING_SECONDS)
    else:
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
    with contextlib.suppress(OSError, subprocess.TimeoutExpired):
        process.kill()  # In case that failed.
        process.wait(_ENDING_SECONDS)
    for pipe in process.tethers:
        pipe.close()
