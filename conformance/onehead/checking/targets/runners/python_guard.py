"""Stops a Python target before it changes a file, starts a program or leaves this machine."""

from __future__ import annotations

import contextlib
import functools
import importlib
import io
import os
import sys
import threading
from collections.abc import Callable, Collection, Iterator
from contextvars import ContextVar
from typing import Any

from .python_audit_events import SIDE_EFFECTS, Folders, SideEffect, path_of
from .python_stores import watched_sqlite

_OURS = os.path.dirname(__file__)
_active: set[Guard] = set()
_follows_a_strict_call = ContextVar("follows_a_strict_call", default=False)
"""Threads and tasks keep it, since they may act once an ordinary call is under way."""


class Stopped(BaseException):
    """No `Exception`, so that a client does not wait and try again."""


class Guard:
    """`tell` gets what befell a call, with one line, even if the target swallows the error.

    A call is `stopped`, or `set_aside` if only strictness stopped it. It has `started` a program.
    """

    def __init__(
        self, writable: list[str], tell: Callable[[str, str], None], *, stays_on: bool = False
    ) -> None:
        self._folders = Folders(writable)
        self._tell = tell
        self._told: set[str] = set()
        self._permitted: Collection[str] = ()
        self._is_strict = False
        self._caller = 0
        self._sockets: list[Any] = []
        self._stays_on = stays_on

    @contextlib.contextmanager
    def call(self, permitted: Collection[str] = (), *, is_strict: bool = False) -> Iterator[None]:
        """It may be `permitted` to `start` programs, `reach` other hosts, or `append` to files."""
        _listen()
        _active.add(self)
        self._permitted, self._is_strict = permitted, is_strict
        self._told, self._caller = set(), threading.get_ident()
        _follows_a_strict_call.set(is_strict)
        try:
            yield
        finally:
            self._permitted = ()
            if not self._stays_on:
                _active.discard(self)
            while self._sockets:
                with self._sockets.pop() as connection, contextlib.suppress(OSError):
                    connection.shutdown(2)

    def judge(self, event: str, arguments: tuple[Any, ...]) -> None:
        effect = SIDE_EFFECTS[event](self._folders, *arguments)
        is_strict = self._is_strict or _follows_a_strict_call.get()
        if effect is None or (effect.is_local and not is_strict):
            return None
        frames = _frames()
        is_an_append = event == "open" and arguments[2] & (os.O_APPEND | os.O_TRUNC) == os.O_APPEND
        verb = "append" if is_an_append else effect.verb
        if verb in self._permitted or _is_routine(verb, frames, is_strict):
            return self._let_through(event, arguments, effect)
        line = self._words(effect, frames)
        self._tell_once("set_aside" if effect.is_local else "stopped", line)
        # A pool's worker must live to report the error, or its caller would wait for ever.
        kind = Stopped if threading.get_ident() == self._caller else RuntimeError
        raise kind(f"onehead's guard: {line}")

    def _let_through(self, event: str, arguments: tuple[Any, ...], effect: SideEffect) -> None:
        if effect.verb == "start":
            self._tell_once("started", effect.what)
        if event == "socket.connect" and not effect.is_local:
            # A copy, since TLS takes the descriptor away from the object.
            own = arguments[0]
            fromfd = importlib.import_module("socket").fromfd
            self._sockets.append(fromfd(own.fileno(), own.family, own.type))

    def _tell_once(self, what: str, line: str) -> None:
        if what not in self._told:
            self._told.add(what)
            self._tell(what, line)

    def _words(self, effect: SideEffect, frames: list[Any]) -> str:
        """It names the user's own line, where there is one."""
        places = [(frame.f_code.co_filename, frame.f_lineno) for frame in frames + _awaiting()]
        written = [p for p in places if not is_standard(p[0]) and os.path.dirname(p[0]) != _OURS]
        own = [place for place in written if _is_the_users(place[0])]
        who = next((f"{self._folders.shown(f)}:{line}" for f, line in own + written), "the target")
        return f"{who} tried to {effect.verb} {effect.what}"


def _is_routine(verb: str, frames: list[Any], is_strict: bool) -> bool:
    """What logging, an event loop on Windows and an import do by themselves."""
    names = [f"{frame.f_globals.get('__name__')}.{frame.f_code.co_name}" for frame in frames]
    if verb == "append":
        return "logging._open" in names
    if verb == "reach" and {"socket.socketpair", "socket._fallback_socketpair"} & set(names):
        return True
    imports = [at for at, name in enumerate(names) if name.endswith("._find_and_load")]
    if not imports or not is_strict:
        return bool(imports) and verb in ("start", "reach")
    files = (frame.f_code.co_filename for frame in frames[: imports[0]])
    return verb == "start" and not any(map(_is_the_users, files))


def _is_the_users(file: str) -> bool:
    return not (is_standard(file) or "-packages" in file or os.path.dirname(file) == _OURS)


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
    if event in SIDE_EFFECTS:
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


def _announce_a_write(file: str) -> None:
    _hear("open", (file, "w", os.O_WRONLY))


def _with_strictness(function: Any) -> Any:
    """For another thread, which does not get this one's context."""
    is_strict = _follows_a_strict_call.get()

    def run(*arguments: Any, **named: Any) -> Any:
        _follows_a_strict_call.set(is_strict)
        return function(*arguments, **named)

    return run


def _start_a_thread(original: Any, thread: Any) -> Any:
    thread.run = _with_strictness(thread.run)
    return original(thread)


def _submit(original: Any, pool: Any, function: Any, /, *rest: Any, **named: Any) -> Any:
    return original(pool, _with_strictness(function), *rest, **named)


_WRAPPERS: dict[str, Any] = {
    "os.open": _open,
    "sqlite3.connect": functools.partial(watched_sqlite, _announce_a_write),
    "sqlite3.dbapi2.connect": functools.partial(watched_sqlite, _announce_a_write),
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


def wrap_for_good(patch_built_in: Callable[..., None]) -> None:
    """In a process of the target's own, where calls may be strict."""
    from concurrent.futures import ThreadPoolExecutor

    def method(wrapper: Any, original: Any) -> Any:
        return lambda *arguments, **named: wrapper(original, *arguments, **named)

    for module, name, _, new in wrappers():
        setattr(module, name, new)
    methods = [
        (threading.Thread, "start", _start_a_thread),
        (ThreadPoolExecutor, "submit", _submit),
    ]
    for owner, name, wrapper in methods:
        setattr(owner, name, method(wrapper, getattr(owner, name)))
    announced = functools.partial(_announced, "io.FileIO.truncate")
    with contextlib.suppress(ImportError, AttributeError):  # It needs CPython and ctypes.
        patch_built_in(io.FileIO, truncate=method(announced, io.FileIO.truncate))
