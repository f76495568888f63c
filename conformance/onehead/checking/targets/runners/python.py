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


def load_caller(calls: Any, place: str, name: str, clock: Clock, role: str) -> Any:
    module, owner, found = sibling("python_load").load(place, name)
    part = name.rpartition(".")[2]
    glue = calls.Glue(*(getattr(module, key, None) for key in calls.Glue._fields))
    caller = calls.Caller(found, glue, (owner, part), clock)
    if role == "main":
        caller.watcher = sibling("python_source").Watcher(caller.facts()["source"].get("file"))
    return caller


class Clock:
    """The wall clock is wherever it is put. The monotonic ones follow it, but only ahead."""

    def __init__(self, moment: int | None) -> None:
        self._true_time = time.time
        self._wall = moment - time.time() if moment else 0.0
        self._steady = 0.0
        self.was_read = False

    def wall(self) -> float:
        self.was_read = True
        return self._wall

    def steady(self) -> float:
        self.was_read = True
        return self._steady

    def set(self, moment: int) -> None:
        wall = moment - self._true_time()
        self._steady += max(0, wall - self._wall)
        self._wall = wall


def make_guard(setup: dict[str, Any], tell: Any) -> Any:
    """It is on from the first call, between calls too: whatever runs here is the target's."""
    if not (setup["is_guarded"] or setup["loads_at"]):
        return None
    guards = sibling("python_guard")
    guards.wrap_for_good(sibling("python_clock").patch_built_in)
    return guards.Guard(setup["writable"], tell, stays_on=setup["is_guarded"])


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
    setup, environment = json.loads(os.environ["ONEHEAD_SETUP"]), dict(os.environ)
    clock = Clock(setup["loads_at"])
    moved = sibling("python_clock").move_clocks(clock.wall, clock.steady)
    guard = make_guard(setup, lambda what, line: send(json.dumps({what: line}), "guard"))

    def tell(**facts: Any) -> None:
        """With the variables that the target has set, since some may be secrets."""
        changed = {key: text for key, text in os.environ.items() if environment.get(key) != text}
        send(json.dumps({**facts, "environment": changed}))

    process, is_in_the_past = os.getpid(), setup["loads_at"]
    try:
        with guard.call(["append"], is_strict=True) if is_in_the_past else contextlib.nullcontext():
            caller = load_caller(calls, place, name, clock, setup["role"])
    except calls.Unfit as unfit:
        return tell(unfit=str(unfit)) if os.getpid() == process else None
    if os.getpid() != process:
        return None  # The import forked.
    guard = guard if setup["is_guarded"] else None
    if guard and "logging.handlers" in sys.modules:
        # Our calls would make a log roll over, which deletes the oldest.
        logging = sys.modules["logging"]
        logging.handlers.BaseRotatingHandler.emit = logging.FileHandler.emit
    # A copy would lack the threads that the import started.
    forks = setup["role"] == "repeats" and sys.platform == "linux" and threading.active_count() == 1
    tell(
        clock=moved, forks=forks, facts=caller.facts(), holds=sibling("python_stores").held_store()
    )
    if forks:
        serve_from_copies()
    return serve(requests, caller, guard, send, tell)


def serve(requests: Any, caller: Any, guard: Any, send: Any, tell: Any) -> None:
    held_store = sibling("python_stores").held_store
    for line in requests:
        request = json.loads(line)
        is_strict = "strict" in request
        if "refresh" in request:
            tell()
            os._exit(_REFRESH)
        elif "follow" in request:
            caller.watcher.follow_lines()
            tell()
        elif "source" in request:
            tell(**caller.watcher.report())
        elif is_strict and (store := held_store()):
            send(json.dumps({"id": request["id"], "holds": store, "declined": store}))
        else:
            guarded = guard and guard.call(request.get("permitted", ()), is_strict=is_strict)
            with guarded or contextlib.nullcontext():
                reply = caller.answer(request)
            send(reply)


if __name__ == "__main__":
    main()
    os._exit(0)  # The target may have left threads running.
