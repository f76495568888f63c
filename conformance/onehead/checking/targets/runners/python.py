"""Serves a Python function: python.py MODULE_OR_FILE FUNCTION"""

from __future__ import annotations

import importlib
import importlib.util
import json
import os
import sys
import threading
import time
from types import ModuleType
from typing import Any

MARK = b"\n\x1eonehead "
_REFRESH = 117
"""The exit code of a copy that makes way for a fresh one."""


def sibling(name: str) -> Any:
    """Loaded by path, since this folder must not be where the target looks for modules."""
    if "_onehead" not in sys.modules:
        module_at("_onehead", os.path.join(os.path.dirname(__file__), "__init__.py"))
    return importlib.import_module(f"_onehead.{name}")


def module_at(name: str, path: str) -> ModuleType:
    spec = importlib.util.spec_from_file_location(name, path)
    assert spec is not None
    assert spec.loader is not None
    sys.modules[name] = module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def load_module(place: str) -> ModuleType:
    sys.path.insert(0, os.getcwd())
    sys.path.append(os.path.abspath("src"))
    if not place.endswith(".py"):
        return importlib.import_module(place)
    path = os.path.abspath(place)
    folder, names = os.path.dirname(path), [os.path.basename(path)[:-3]]
    # A file in a package is imported as part of it, or its relative imports would fail.
    while os.path.isfile(os.path.join(folder, "__init__.py")):
        folder, package = os.path.split(folder)
        names.insert(0, package)
    if len(names) > 1 and not any("." in name for name in names) and names[0] not in sys.modules:
        sys.path.insert(0, folder)
        sys.path.append(os.path.dirname(path))
        return importlib.import_module(".".join(name for name in names if name != "__init__"))
    sys.path.insert(0, os.path.dirname(path))
    return module_at(names[-1] if names[-1] not in sys.modules else "_onehead_target", path)


def load_caller(calls: Any, place: str, name: str, clock: Clock) -> Any:
    try:
        module = load_module(place)
    except BaseException as error:
        hint = ""
        if isinstance(error, ModuleNotFoundError):
            hint = f"\nThis ran under {sys.executable}. Name another interpreter with --python."
        raise calls.Unfit(f"could not import {place}\n{calls.traceback_of(error)}{hint}") from None
    owner: Any = None
    found: Any = module
    for part in name.split("."):
        if not hasattr(found, part):
            import difflib

            names = [key for key, value in vars(found).items() if callable(value)]
            close = difflib.get_close_matches(part, names, 1, 0.5)
            hint = f"Did you mean {close[0]}?" if close else f"It has: {', '.join(names[:12])}"
            raise calls.Unfit(f"{place} has no {name}. {hint if names else ''}")
        owner, found = found, getattr(found, part)
    glue = calls.Glue(*(getattr(module, key, None) for key in calls.Glue._fields))
    watched = os.environ["ONEHEAD_ROLE"] == "main"
    return calls.Caller(found, glue, watched=watched, owner=(owner, part), clock=clock)


class Clock:
    """The wall clock is wherever a case puts it. The monotonic ones follow it, but only ahead."""

    def __init__(self, shift: int) -> None:
        self._true_time = time.time
        self.shift = shift
        self._wall: float = shift
        self._steady = 0.0
        self.was_read = False

    def wall(self) -> float:
        self.was_read = True
        return self._wall

    def steady(self) -> float:
        self.was_read = True
        return self._steady

    def set(self, moment: int | None) -> None:
        wall = self.shift if moment is None else moment - self._true_time()
        self._steady += max(0, wall - self._wall)
        self._wall, self.was_read = wall, False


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

    def send(line: str) -> None:
        replies.write(MARK + line.encode() + b"\n")
        replies.flush()

    if sys.version_info < (3, 8):  # noqa: UP036
        return send(json.dumps({"unfit": f"{sys.executable} is older than Python 3.8"}))
    here = os.path.dirname(os.path.realpath(__file__))
    sys.path[:] = [entry for entry in sys.path if os.path.realpath(entry) != here]
    place, name = sys.argv[1:]
    sys.argv = [place]
    calls = sibling("python_calls")
    shift, idle = map(int, os.environ["ONEHEAD_CLOCK_SHIFT"].split())
    clocks = module_at("_onehead_clock", os.path.join(here, "../../../core/clocks/python_clock.py"))
    clock = Clock(shift)
    moved = clocks.move_clocks(clock.wall, clock.steady)
    try:
        caller = load_caller(calls, place, name, clock)
    except calls.Unfit as unfit:
        return send(json.dumps({"unfit": str(unfit)}))
    clock.shift += idle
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
        send(json.dumps(caller.source()) if "source" in request else caller.answer(request))
    return None


if __name__ == "__main__":
    main()
    os._exit(0)  # The target may have left threads running.
