"""Stops a Python target before it changes a file, starts a program or leaves this machine."""

from __future__ import annotations

import contextlib
import functools
import importlib
import os
import sys
import threading
from collections.abc import Callable, Iterator
from typing import Any

from .python_deeds import DEEDS, Deed, Folders, file_of, path_of

_OURS = os.path.dirname(__file__)
_active: set[Guard] = set()


class Stopped(BaseException):
    """No `Exception`, so that a client does not wait and try again."""


class Guard:
    """`tell` gets one line for a call that was stopped, even if the target swallows the error."""

    def __init__(
        self, writable: list[str], tell: Callable[[str], None], *, stays_on: bool = False
    ) -> None:
        self._folders = Folders(writable)
        self._tell = tell
        self._is_first = self._has_told = False
        self._caller = 0
        self._sockets: list[Any] = []
        self._stays_on = stays_on

    @contextlib.contextmanager
    def call(self, *, is_first: bool) -> Iterator[None]:
        _listen()
        _active.add(self)
        self._is_first, self._has_told, self._caller = is_first, False, threading.get_ident()
        try:
            yield
        finally:
            self._is_first = False
            if not self._stays_on:
                _active.discard(self)
            while self._sockets:
                with self._sockets.pop() as connection, contextlib.suppress(OSError):
                    connection.shutdown(2)

    def judge(self, event: str, arguments: tuple[Any, ...]) -> None:
        deed = DEEDS[event](self._folders, *arguments)
        if deed is None:
            return
        frames = _frames()
        is_importing = any(frame.f_code.co_name == "_find_and_load" for frame in frames)
        if deed.verb in ("start", "reach") and (self._is_first or is_importing):
            if event == "socket.connect":
                # A copy, since TLS takes the descriptor away from the object.
                own = arguments[0]
                fromfd = importlib.import_module("socket").fromfd
                self._sockets.append(fromfd(own.fileno(), own.family, own.type))
            return
        line = self._words(deed, frames)
        if not self._has_told:
            self._has_told = True
            self._tell(line)
        # A pool's worker must live to report the error, or its caller would wait for ever.
        kind = Stopped if threading.get_ident() == self._caller else RuntimeError
        raise kind(f"onehead's guard: {line}")

    def _words(self, deed: Deed, frames: list[Any]) -> str:
        """It names the user's own line, where there is one."""
        places = [(frame.f_code.co_filename, frame.f_lineno) for frame in frames + _awaiting()]
        written = [p for p in places if not is_standard(p[0]) and os.path.dirname(p[0]) != _OURS]
        own = [place for place in written if "-packages" not in place[0]]
        who = next((f"{self._folders.shown(f)}:{line}" for f, line in own + written), "the target")
        return f"{who} tried to {deed.verb} {deed.what}"


def is_standard(file: str) -> bool:
    return file.startswith((os.path.dirname(os.__file__), "<frozen ")) and "-packages" not in file


def _frames() -> list[Any]:
    """Those of this call, the innermost first."""
    frames = []
    frame: Any = sys._getframe()
    while frame and frame.f_code.co_filename != os.path.join(_OURS, "python_calls.py"):
        frames.append(frame)
        frame = frame.f_back
    return frames


def _awaiting() -> list[Any]:
    """An async client connects in a task of its own, for which the target's frames wait."""
    frames: list[Any] = []
    with contextlib.suppress(KeyError, RuntimeError):
        for task in sys.modules["asyncio"].all_tasks():
            coroutine = task.get_coro()
            while frame := getattr(coroutine, "cr_frame", None):
                frames.insert(0, frame)
                coroutine = coroutine.cr_await
    return frames


def _hear(event: str, arguments: tuple[Any, ...]) -> None:
    if event in DEEDS:
        for guard in tuple(_active):
            guard.judge(event, arguments)


@functools.lru_cache(None)
def _listen() -> None:
    """Once, since a hook cannot be taken away."""
    sys.addaudithook(_hear)


def _announced(event: str, original: Any, *arguments: Any, **named: Any) -> Any:
    _hear(event, (*arguments, *named.values()))
    return original(*arguments, **named)


def _open(original: Any, path: Any, *rest: Any, dir_fd: int | None = None, **named: Any) -> Any:
    """The event leaves out the folder that the path starts from."""
    return original(path if dir_fd is None else path_of(path, dir_fd), *rest, **named)


def _connect(original: Any, database: Any, *rest: Any, **named: Any) -> Any:
    """Only a statement shows whether a database is read or written."""
    connection = original(database, *rest, **named)
    file = file_of(database)

    def authorise(action: int, _name: Any, _detail: Any, schema: Any, _trigger: Any) -> int:
        # Delete, insert and update. A change of the schema asks for one of these too.
        if file and schema == "main" and action in (9, 18, 23):
            _hear("open", (file, "w", os.O_WRONLY))  # SQLite takes an error for a refusal.
        return 0

    connection.set_authorizer(authorise)
    return connection


_WRAPPERS: dict[str, Any] = {
    "os.open": _open,
    "sqlite3.connect": _connect,
    "sqlite3.dbapi2.connect": _connect,
    **{
        name: functools.partial(_announced, name)
        for name in ("os.mkfifo", "os.mknod", "dbm.open", "_posixsubprocess.fork_exec")
    },
}


def wrappers() -> list[tuple[Any, str, Any, Any]]:
    """For the functions whose events say too little: the module, the name, the old and the new."""
    found = []
    for address, wrapper in _WRAPPERS.items():
        place, _, name = address.rpartition(".")
        with contextlib.suppress(ImportError, AttributeError):
            module = importlib.import_module(place)
            old = getattr(module, name)
            found.append((module, name, old, functools.partial(wrapper, old)))
    return found
