"""Stores that were opened before a call, whose writes raise no audit event."""

from __future__ import annotations

import contextlib
import os
import re
import stat
import sys
import weakref
from collections.abc import Callable
from typing import Any

from .python_audit_events import path_of

_LOG = re.compile(r"\blogs?\b[^/]*$|/logs?/")
_watched: weakref.WeakSet[Any] = weakref.WeakSet()
_databases: set[str] = set()
"""The files of the watched sqlite connections."""


def held_store() -> str:
    """A connection or file through which the target could write unseen, in words."""
    if sys.platform == "win32":
        return ""  # It cannot list its descriptors.
    for connection in list(_watched):
        with contextlib.suppress(Exception):  # It may be closed, or another thread's.
            _files_of(connection)
    for descriptor in map(int, os.listdir("/dev/fd")):
        with contextlib.suppress(OSError):
            if descriptor > 2 and (store := _connection(descriptor) or _file(descriptor)):
                return store
    return ""


def _connection(descriptor: int) -> str:
    """The two ends of a socket pair, which an event loop has, have no name."""
    if not stat.S_ISSOCK(os.fstat(descriptor).st_mode):
        return ""
    import socket

    with socket.socket(fileno=os.dup(descriptor)) as copy:
        peer = copy.getpeername() if copy.type == socket.SOCK_STREAM else ""
    name = f"{peer[0]}:{peer[1]}" if isinstance(peer, tuple) else os.fsdecode(peer)
    return name and f"a connection to {name}"


def _file(descriptor: int) -> str:
    import fcntl

    status, flags = os.fstat(descriptor), fcntl.fcntl(descriptor, fcntl.F_GETFL)
    is_a_file = stat.S_ISREG(status.st_mode) and status.st_nlink
    if not is_a_file or flags & (os.O_RDWR | os.O_APPEND) != os.O_RDWR:
        return ""
    path = os.path.realpath(path_of(descriptor))
    is_watched = re.sub("-(wal|shm|journal)$", "", path) in _databases
    return "" if is_watched or _LOG.search(path) else f"{path} open for writing"


def watched_sqlite(
    announce: Callable[[str], None], connect: Any, *arguments: Any, **named: Any
) -> Any:
    """`announce` gets each file that a statement is about to write, and raises to stop it."""

    class Connection(named.get("factory", sys.modules["_sqlite3"].Connection)):  # type: ignore[misc]
        def set_trace_callback(self, callback: Any) -> None:
            super().set_trace_callback(_Tracer(weakref.ref(self), announce, callback))

    if len(arguments) > 5:  # The factory is among them.
        return connect(*arguments, **named)
    connection = connect(*arguments, **{**named, "factory": Connection})
    _watched.add(connection)
    _files_of(connection)
    connection.set_trace_callback(None)
    return connection


class _Tracer:
    """SQLite calls this as each statement starts, also one that was prepared long ago."""

    def __init__(self, connection: Any, announce: Callable[[str], None], users_own: Any) -> None:
        self._connection, self._announce, self._users_own = connection, announce, users_own
        self._is_asking = False

    def __call__(self, statement: str) -> None:
        if self._is_asking:
            return
        connection, self._is_asking = self._connection(), True
        try:
            for file in _written_by(statement, connection):
                self._announce(file)
        except BaseException:
            connection.interrupt()  # An error that is raised here would be dropped.
        finally:
            self._is_asking = False
        if self._users_own:
            self._users_own(statement)


def _written_by(statement: str, connection: Any) -> list[str]:
    """SQLite's own program for a statement opens a write transaction on each file it changes."""
    files = _files_of(connection)
    if not files or statement.lstrip()[:5].lower() == "begin":
        return []
    try:
        steps = _rows(connection, f"EXPLAIN {statement}")
    except sys.modules["_sqlite3"].Error:
        return []  # A trigger's or an index's inner statement is told as a comment.
    written = (step[2] for step in steps if _text(step[1]) == "Transaction" and step[3])
    return [files[number] for number in written if number in files]


def _files_of(connection: Any) -> dict[int, str]:
    """They are noted as watched too."""
    rows = _rows(connection, "PRAGMA database_list")
    files = {number: os.path.realpath(_text(file)) for number, _, file in rows if file}
    _databases.update(files.values())
    return files


def _rows(connection: Any, query: str) -> Any:
    """A bare cursor, since the connection may have a `row_factory`."""
    return sys.modules["_sqlite3"].Cursor(connection).execute(query).fetchall()


def _text(value: Any) -> str:
    return os.fsdecode(value)  # The connection's `text_factory` may give bytes.
