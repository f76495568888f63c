"""Lines to and from one child process, with a deadline on each exchange."""

import contextlib
import signal
import subprocess
import threading
import time
from collections.abc import Mapping

from onehead.checking.targets.answer import Trouble
from onehead.checking.targets.launch import Launch
from onehead.core import children
from onehead.core.jsonio import Unreadable, parse
from onehead.core.model import Json
from onehead.core.text import show

MARK = b"\x1eonehead "
"""Our runners start each reply with this, so that whatever else is printed does no harm."""
FROM_THE_GUARD = b"\x1eguard "
"""It speaks at once, since the call may never answer."""
LONGEST_LINE = 32 * 2**20
MOST_PRINTED = 64 * 2**20
"""For one call, or for loading."""

_MOST_EMPTY_LINES = 1_000


class Broken(Exception):
    """The process is gone, and this says why."""

    def __init__(self, trouble: Trouble, words: str, is_late: bool = False) -> None:
        super().__init__(words)
        self.trouble, self.is_late = trouble, is_late


class Pipe:
    """Reads and writes block. A watchdog kills the process when time is up, which frees them."""

    def __init__(self, launch: Launch, environment: Mapping[str, str]) -> None:
        self._marked = launch.is_ours
        self._process = children.spawn(launch.command, environment, launch.folder)
        assert self._process.stdin and self._process.stdout and self._process.stderr  # noqa: PT018
        self._input, self._output = self._process.stdin, self._process.stdout
        self.printed = children.Tail()
        self._drain = self.printed.follow(self._process.stderr)
        self._limits: tuple[float, float, int] | None = None
        self._killed: Broken | None = None
        self.from_the_guard: dict[str, str] = {}
        self._idle = False
        self._closed = threading.Event()
        self._watchdog = threading.Thread(target=self._watch, daemon=True)
        self._watchdog.start()

    def exchange(self, request: bytes, seconds: float) -> Json:
        """Send a line, if there is one, and read the JSON value that comes back."""
        self._limits = (seconds, time.monotonic() + seconds, self.printed.total + MOST_PRINTED)
        self._idle = False
        try:
            # A process that has gone may still have left its last words to be read.
            with contextlib.suppress(OSError):
                self._input.write(request)
                self._input.flush()
            reply = _parsed(self._read_line(LONGEST_LINE + 4 * len(request)))
            self._idle = True
            return reply
        finally:
            self._limits = None

    def close(self) -> None:
        if self._closed.is_set():
            return
        self._closed.set()
        if self._idle and not self._marked:
            # A launcher such as `go run` tidies up after itself if it is let finish.
            with contextlib.suppress(OSError, subprocess.TimeoutExpired):
                self._input.close()
                self._process.wait(0.2)
        children.end(self._process)
        self._watchdog.join()
        self._drain.join(1)
        for stream in (self._input, self._output):
            with contextlib.suppress(OSError):
                stream.close()

    def _read_line(self, longest: int) -> memoryview:
        """A view, since a line may have many megabytes."""
        empty_lines = 0
        while line := self._output.readline(longest):
            if self._marked and line.startswith(FROM_THE_GUARD):
                told = _parsed(line.removeprefix(FROM_THE_GUARD))
                self.from_the_guard = told | self.from_the_guard
            elif self._marked and not line.startswith(MARK):
                self.printed.add(line if line.strip() else b"")
            elif len(line) == longest:
                words = f"flooded its output: over {longest >> 20} MB with no line end"
                raise Broken("crashed", words)
            elif not line.endswith(b"\n") and self._killed:
                raise Broken("hung", f"{self._killed}. It wrote no line end after {_start(line)}")
            elif not line.isspace():
                return memoryview(line)[len(MARK) if self._marked else 0 :]
            elif (empty_lines := empty_lines + 1) > _MOST_EMPTY_LINES:
                raise Broken("crashed", "flooded its output with empty lines")
        raise self._killed or Broken("crashed", self._exit_words())

    def _exit_words(self) -> str:
        try:
            code = self._process.wait(1)
        except subprocess.TimeoutExpired:
            return "closed its output without answering"
        if code >= 0:
            return f"exited with code {code} without answering"
        return f"was ended by a signal ({signal.strsignal(-code)}) without answering"

    def _watch(self) -> None:
        gone_since = None
        while not self._closed.wait(0.05):
            if (limits := self._limits) is None:
                continue
            seconds, deadline, most = limits
            now = time.monotonic()
            if self._process.poll() is not None:
                # It has exited, but a child of its own may hold the pipe open.
                gone_since = gone_since or now
            if now > deadline:
                self._killed = Broken("hung", f"gave no answer within {seconds:.4g} s", True)
            elif self.printed.total > most:
                self._killed = Broken("hung", f"flooded its output: over {MOST_PRINTED >> 20} MB")
            elif not (gone_since and now - gone_since > 2):
                continue
            children.end(self._process)
            return


def _parsed(line: bytes | memoryview) -> Json:
    try:
        return parse(line)
    except (ValueError, Unreadable):
        raise Broken("crashed", f"answered with a line that is not JSON: {_start(line)}") from None


def _start(line: bytes | memoryview) -> str:
    return show(bytes(line[:200]).decode(errors="replace").rstrip("\r\n"))
