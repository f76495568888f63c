"""Every process that a conversation starts, so that none outlives it.

Ending a process group is not enough: a child may leave its group, or lose its parent.
"""

import contextlib
import ctypes
import os
import subprocess
import sys
import threading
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
        self._lock = threading.Lock()
        self._seen = set(psutil.pids())
        self._members: dict[int, psutil.Process] = {}
        self._counted = 0.0
        _adopt_orphans(True)

    def members(self) -> list[psutil.Process]:
        """Parents first. Only new processes are looked at, since a machine may have thousands."""
        with self._lock:
            pids = set(psutil.pids())
            before, self._members = (
                self._members,
                {pid: process for pid, process in self._members.items() if pid in pids},
            )
            parents = {os.getpid(), *before}
            newcomers = dict(_with_parents(sorted(pids - self._seen)))
            while born := [process for process, parent in newcomers.items() if parent in parents]:
                for process in born:
                    self._members[process.pid] = process
                    parents.add(process.pid)
                    del newcomers[process]
            self._seen, self._counted = pids, time.monotonic()
            if self._members.keys() != before.keys():
                self._tell_keeper()
            return list(self._members.values())

    def keep_count(self) -> None:
        """Cheap enough to call in a polling loop."""
        if time.monotonic() > self._counted + _BETWEEN_COUNTS:
            self.members()

    def close(self) -> None:
        """Parents first, so that none lives to act on the death of its child."""
        # Twice, for what was started while the first were being killed.
        for _ in range(2):
            left = self.members()
            for process in left:
                with contextlib.suppress(psutil.Error):
                    process.kill()
            psutil.wait_procs(left, timeout=1)
        keeper, self._keeper = self._keeper, None
        if keeper:
            keeper.communicate(b"\n")
        _adopt_orphans(False)

    def _tell_keeper(self) -> None:
        """Each as a process, and as the group that it may lead."""
        if self._keeper and self._keeper.stdin:
            line = " ".join(f"-{pid} {pid}" for pid in self._members)
            with contextlib.suppress(BrokenPipeError):
                self._keeper.stdin.write(f"{line}\n".encode())


def _with_parents(pids: list[int]) -> Iterator[tuple[psutil.Process, int]]:
    for pid in pids:
        with contextlib.suppress(psutil.Error):
            process = psutil.Process(pid)
            yield process, process.ppid()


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
