"""Every process that a conversation starts, so that none outlives it.

Ending a process group is not enough: a child may leave its group, or lose its parent.
"""

import contextlib
import ctypes
import subprocess
import sys
import time
from collections.abc import Iterator

import psutil

_PR_SET_CHILD_SUBREAPER = 36
_BETWEEN_COUNTS = 0.1
# Its input ends when this process does, even by SIGKILL. It then kills what it was last told of.
_KEEPER = 'while read -r line; do alive=$line; done; [ -z "$alive" ] || kill -s KILL -- $alive'


class Family:
    def __init__(self) -> None:
        self._keeper = _start_keeper()
        self._strangers = set(psutil.Process().children(recursive=True))
        self._known: list[psutil.Process] = []
        self._counted = 0.0

    def members(self) -> list[psutil.Process]:
        descendants = psutil.Process().children(recursive=True)
        return [process for process in descendants if process not in self._strangers]

    def welcome(self, pid: int) -> None:
        with contextlib.suppress(psutil.Error):
            self._known.append(psutil.Process(pid))
        self._tell_keeper()

    def keep_count(self) -> None:
        """Cheap enough to call in a polling loop."""
        if time.monotonic() > self._counted + _BETWEEN_COUNTS:
            self._known = self._alive()
            self._tell_keeper()
            self._counted = time.monotonic()

    def end(self) -> None:
        # Twice, for what was started while the first were being killed.
        for _ in range(2):
            left = self._alive()
            if not left:
                break
            for process in left:
                with contextlib.suppress(psutil.Error):
                    process.kill()
            psutil.wait_procs(left, timeout=1)
        if self._keeper:
            self._keeper.communicate(b"\n")

    def _alive(self) -> list[psutil.Process]:
        """Parents first, so that none lives to act on the death of its child."""
        known = filter(psutil.Process.is_running, self._known)
        return list(dict.fromkeys([*known, *self.members()]))

    def _tell_keeper(self) -> None:
        """Each as a process, and as the group that it may lead."""
        if self._keeper and self._keeper.stdin:
            line = " ".join(f"-{process.pid} {process.pid}" for process in self._known)
            with contextlib.suppress(BrokenPipeError):
                self._keeper.stdin.write(f"{line}\n".encode())


@contextlib.contextmanager
def family() -> Iterator[Family]:
    members = Family()
    _adopt_orphans(True)
    try:
        yield members
    finally:
        members.end()
        _adopt_orphans(False)


def _start_keeper() -> "subprocess.Popen[bytes] | None":
    if sys.platform == "win32":
        return None
    return subprocess.Popen(
        ["/bin/sh", "-c", _KEEPER],
        bufsize=0,
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )


def _adopt_orphans(adopt: bool) -> None:
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, ctypes.c_ulong(adopt), 0, 0, 0)
