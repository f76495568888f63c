"""What each of Python's audit events is about to do, if the guard has to stop it."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Callable
from typing import Any, NamedTuple

_WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC | os.O_APPEND
_DEVICE = re.compile(r"/dev/(null|tty|stdout|stderr|fd/\d+)|(\\\\\.\\)?nul", re.IGNORECASE)
_LOOPBACK = re.compile(
    r"(.*\.)?localhost\.?|(::ffff:)?127(\.\d+){1,3}|0\.0\.0\.0|[0:]*:0*1?|", re.IGNORECASE
)


class SideEffect(NamedTuple):
    verb: str
    what: str
    is_local: bool = False
    """It stays on loopback, or in the temporary or cache folder. Only a strict guard stops it."""


class Folders:
    """The innermost folder around a path decides: one that is writable, or the current one."""

    def __init__(self, writable: list[str]) -> None:
        self._current = os.path.realpath(os.getcwd())
        self._writable = [os.path.realpath(folder) for folder in writable]
        self._made: set[str] = set()
        """What was first written under the guard, and so holds nothing of the user's."""

    def effect(self, verb: str, path: Any, dir_fd: int | None = None) -> SideEffect | None:
        path = path_of(path, dir_fd)
        # Deleting or moving a symbolic link leaves alone what it points to.
        folder, name = os.path.split(path) if verb in ("delete", "move") else (path, "")
        real = os.path.normpath(os.path.join(os.path.realpath(folder), name))
        is_own = _holds(self._current, real)
        is_free = not _holds(real, self._current) and any(
            _holds(free, real)
            and (real != free or verb == "create")
            and not (is_own and _holds(free, self._current))
            for free in self._writable
        )
        if not is_free:
            return SideEffect(verb, self.shown(real))
        if not os.path.lexists(real):
            self._made.add(real)
        return None if real in self._made else SideEffect(verb, real, is_local=True)

    def shown(self, path: str) -> str:
        return os.path.relpath(path, self._current) if _holds(self._current, path) else path


def _holds(folder: str, path: str) -> bool:
    folder, path = (os.path.normcase(os.path.join(one, "")) for one in (folder, path))
    return path.startswith(folder)


def path_of(path: Any, dir_fd: int | None = None) -> str:
    if not isinstance(path, int):
        is_relative = dir_fd is not None and dir_fd >= 0
        return os.path.join(path_of(dir_fd) if is_relative else "", os.fsdecode(path))
    if sys.platform == "darwin":
        import fcntl

        get_path = 50
        return os.fsdecode(fcntl.fcntl(path, get_path, bytes(1024)).rstrip(b"\0"))
    if sys.platform == "win32":
        return os.path.join(os.environ["TEMP"], "open file")  # It cannot be asked for its name.
    return f"/proc/self/fd/{path}"


def is_beyond(host: Any, port: Any = None) -> bool:
    """A proxy on loopback leads beyond it."""
    host = os.fsdecode(host or "")
    if not _LOOPBACK.fullmatch(host):
        return True
    names = [name for name in os.environ if re.fullmatch("(?i)(https?|all)_proxy", name)]
    proxies = [re.search(r"([^/@]*):(\d+)/?$", os.environ[name]) for name in names]
    return any(m and m[2] == str(port) and not is_beyond(m[1].strip("[]")) for m in proxies)


def _open(folders: Folders, path: Any, _mode: Any, flags: int) -> SideEffect | None:
    if not flags & _WRITING or isinstance(path, int) or _DEVICE.fullmatch(os.fsdecode(path)):
        return None
    # `tempfile` opens its folder.
    return None if os.path.isdir(path) else folders.effect("write", path)


def _truncate(folders: Folders, descriptor: int) -> SideEffect | None:
    """Ordinary calls may use a file that is open already."""
    effect = folders.effect("write", descriptor)
    return effect and effect._replace(is_local=True)


def _create(folders: Folders, path: Any, dir_fd: int | None = None) -> SideEffect | None:
    return None if os.path.exists(path_of(path, dir_fd)) else folders.effect("create", path, dir_fd)


def _file_of(database: Any) -> str:
    """Empty if SQLite will write none."""
    path, _, query = re.sub("^file:(//)?", "", os.fsdecode(database)).partition("?")
    is_harmless = path in ("", ":memory:") or re.search("mode=(ro|memory)", query)
    return "" if is_harmless else os.path.abspath(path)


def _worse(*effects: SideEffect | None) -> SideEffect | None:
    return min(filter(None, effects), key=lambda effect: effect.is_local, default=None)


def _start(program: Any) -> SideEffect:
    """Its arguments may hold a key."""
    return SideEffect("start", os.path.basename(os.fsdecode(program or "a program")))


def _send(_folders: Folders, _socket: Any, address: Any) -> SideEffect | None:
    if isinstance(address, (str, bytes)):
        return SideEffect("reach", os.fsdecode(address), is_local=True)
    if isinstance(address, tuple) and isinstance(address[0], (str, bytes)):
        place = f"{os.fsdecode(address[0])}:{address[1]}"
        return SideEffect("reach", place, is_local=not is_beyond(*address[:2]))
    return None


def _look_up(_folders: Folders, host: Any, *_: Any) -> SideEffect | None:
    is_own = host == sys.modules["_socket"].gethostname()
    return SideEffect("reach", os.fsdecode(host)) if is_beyond(host) and not is_own else None


SIDE_EFFECTS: dict[str, Callable[..., SideEffect | None]] = {
    "open": _open,
    "sqlite3.connect": lambda f, name: _create(f, _file_of(name)) if _file_of(name) else None,
    "dbm.open": lambda f, path, flag="r", *_: None if flag == "r" else f.effect("write", path),
    "os.truncate": lambda f, path, _: f.effect("write", path),
    "io.FileIO.truncate": lambda f, file, *_: _truncate(f, file.fileno()),
    "os.mkdir": lambda f, path, _, fd=None: _create(f, path, fd),
    "os.symlink": lambda f, _, path, fd=None: _create(f, path, fd),
    "os.link": lambda f, old, new, a, b: _worse(f.effect("link to", old, a), _create(f, new, b)),
    "os.rename": lambda f, old, new, a, b: _worse(
        f.effect("move", old, a), f.effect("move", new, b)
    ),
    **dict.fromkeys(("os.mkfifo", "os.mknod"), lambda f, path, *_: _create(f, path)),
    **dict.fromkeys(
        ("os.remove", "os.rmdir", "shutil.rmtree"),
        lambda f, path, fd=None: f.effect("delete", path, fd),
    ),
    **dict.fromkeys(
        ("os.chmod", "os.chown", "os.utime"), lambda f, path, *r: f.effect("change", path, r[-1])
    ),
    **dict.fromkeys(
        ("os.chflags", "os.setxattr", "os.removexattr"),
        lambda f, path, *_: f.effect("change", path),
    ),
    **dict.fromkeys(
        ("subprocess.Popen", "os.exec", "os.posix_spawn", "os.startfile", "_winapi.CreateProcess"),
        lambda _, program, *rest: _start(program),
    ),
    "os.spawn": lambda _, mode, program, *rest: _start(program),
    "os.system": lambda *_: _start("a shell"),
    **dict.fromkeys(
        ("os.fork", "os.forkpty", "_posixsubprocess.fork_exec"), lambda *_: _start("a process")
    ),
    **dict.fromkeys(("socket.connect", "socket.sendto", "socket.sendmsg"), _send),
    **dict.fromkeys(
        ("socket.getaddrinfo", "socket.gethostbyname", "socket.gethostbyaddr"), _look_up
    ),
}
