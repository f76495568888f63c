"""Serves a Python function: python.py MODULE_OR_FILE FUNCTION"""

from __future__ import annotations

import contextlib
import importlib
import json
import os
import sys
import threading
import time
from types import ModuleType
from typing import Any

_HERE = os.path.dirname(os.path.abspath(__file__))
_REFRESH = 117
"""The exit code of a copy that makes way for a fresh one."""


def sibling(name: str) -> Any:
    """Loaded by path, since this folder must not be where the target looks for modules."""
    package = sys.modules.setdefault("_onehead", ModuleType("_onehead"))
    package.__path__ = [_HERE, os.path.normpath(os.path.join(_HERE, "../../../core/clocks"))]
    return importlib.import_module(f"_onehead.{name}")


def load_caller(calls: Any, place: str, name: str, clock: Clock) -> Any:
    module, owner, found = sibling("python_load").load(place, name)
    part = name.rpartition(".")[2]
    glue = calls.Glue(*(getattr(module, key, None) for key in calls.Glue._fields))
    caller = calls.Caller(found, glue, (owner, part), clock)
    if os.environ["ONEHEAD_ROLE"] == "main":
        caller.watcher = sibling("python_source").Watcher(caller.facts()["source"].get("file"))
    return caller


class Clock:
    """The wall clock is wherever a case puts it. The monotonic ones follow it, but only ahead."""

    def __init__(self, usual: int) -> None:
        self._true_time = time.time
        self.usual = usual
        self._wall = usual - time.time()
        self._steady = 0.0
        self.was_read = False

    def wall(self) -> float:
        self.was_read = True
        return self._wall

    def steady(self) -> float:
        self.was_read = True
        return self._steady

    def set(self, moment: int | None) -> None:
        wall = (moment or self.usual) - self._true_time()
        self._steady += max(0, wall - self._wall)
        self._wall = wall


def make_guard(tell: Any) -> Any:
    """It is on from the first call, between calls too: whatever runs here is the target's."""
    writable = json.loads(os.environ["ONEHEAD_WRITABLE"])
    if writable is None:
        return None
    guards = sibling("python_guard")
    for module, name, _, new in guards.wrappers():
        setattr(module, name, new)
    return guards.Guard(writable, tell, stays_on=True)


def tether() -> None:
    """A fork may leave the process group, so each ties itself to the pipe of `core.children`."""
    import fcntl

    with contextlib.suppress(OSError, KeyError):
        end = os.open(f"/proc/self/fd/{os.environ['ONEHEAD_TETHER']}", os.O_RDONLY | os.O_NONBLOCK)
        fcntl.fcntl(end, fcntl.F_SETOWN, os.getpid())
        fcntl.fcntl(end, 10, 9)  # F_SETSIG, SIGKILL
        fcntl.fcntl(end, fcntl.F_SETFL, os.O_ASYNC)


def serve_from_copies() -> None:
    """Returns in a forked copy, and in a new one after each refresh, so the import is paid once."""
    while child := os.fork():
        status = os.waitpid(child, 0)[1]
        if os.WIFSIGNALED(status):
            os.kill(os.getpid(), os.WTERMSIG(status))
        if os.WEXITSTATUS(status) != _REFRESH:
            os._exit(os.WEXITSTATUS(status))


def main() -> None:
    # The pipes move out of the target's reach: its prints go to standard error.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr

    def send(line: str, mark: str = "onehead") -> None:
        replies.write(f"\n\x1e{mark} {line}\n".encode())
        replies.flush()

    if sys.version_info < (3, 8):  # noqa: UP036
        return send(json.dumps({"unfit": f"{sys.executable} is older than Python 3.8"}))
    sys.path[:] = [
        entry for entry in sys.path if os.path.realpath(entry) != os.path.realpath(_HERE)
    ]
    if sys.platform == "linux":
        os.register_at_fork(after_in_child=tether)
    place, name = sys.argv[1:]
    sys.argv = [place]
    calls = sibling("python_calls")
    usual, idle = map(int, os.environ["ONEHEAD_TIME"].split())
    clock = Clock(usual)
    moved = sibling("python_clock").move_clocks(clock.wall, clock.steady)
    guard = make_guard(lambda line: send(json.dumps(line), "stopped"))
    process = os.getpid()
    try:
        caller = load_caller(calls, place, name, clock)
    except calls.Unfit as unfit:
        return send(json.dumps({"unfit": str(unfit)})) if os.getpid() == process else None
    if os.getpid() != process:
        return None  # The import forked.
    if guard and "logging.handlers" in sys.modules:
        # Our calls, or our clock, would make a log roll over, which deletes the oldest.
        logging = sys.modules["logging"]
        logging.handlers.BaseRotatingHandler.emit = logging.FileHandler.emit
    clock.usual += idle
    # A copy would lack the threads that the import started.
    forks = os.environ["ONEHEAD_ROLE"] == "repeats" and sys.platform == "linux"
    forks = forks and threading.active_count() == 1
    send(json.dumps({"clock": moved, "forks": forks, "facts": caller.facts()}))
    if forks:
        serve_from_copies()
    for line in requests:
        request = json.loads(line)
        if "refresh" in request:
            send(json.dumps(request))
            os._exit(_REFRESH)
        with guard.call(is_first="first" in request) if guard else contextlib.nullcontext():
            if "follow" in request:
                caller.watcher.follow_lines()
                reply = "{}"
            elif "source" in request:
                reply = json.dumps(caller.watcher.report())
            else:
                reply = caller.answer(request)
        send(reply)
    return None


if __name__ == "__main__":
    main()
    os._exit(0)  # The target may have left threads running.
