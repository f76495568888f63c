"""Moves the clocks of this process, before the target is imported."""

from __future__ import annotations

import datetime
import gc
import time
from collections.abc import Callable
from typing import Any


class _Unbound:
    """Like a built-in, it does not become a method when stored in a class, as `logging` does."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function
        self.__name__ = "clock"

    @property
    def __signature__(self) -> Any:
        import inspect  # Slow to load, and every Python process of an agent comes by here.

        return inspect.signature(self._function)

    def __call__(self, *arguments: Any) -> Any:
        return self._function(*arguments)


def move_clocks(wall: Callable[[], float], steady: Callable[[], float] | None = None) -> bool:
    """Puts each clock ahead by the seconds that its function gives. False if that did not take."""
    _put_ahead("time", wall)
    if steady:
        _put_ahead("monotonic", steady)
        _put_ahead("perf_counter", steady)
    _default_to_now()
    try:
        _patch_datetime()
    except Exception:
        return False
    return abs(datetime.datetime.now().timestamp() - time.time()) < 2 * 3_600


def _put_ahead(name: str, ahead: Callable[[], float]) -> None:
    seconds, nanoseconds = getattr(time, name), getattr(time, f"{name}_ns")
    setattr(time, name, _Unbound(lambda: seconds() + ahead()))
    setattr(time, f"{name}_ns", _Unbound(lambda: nanoseconds() + int(ahead() * 10**9)))


def _default_to_now() -> None:
    """These read the real clock by themselves when they are given no time."""
    strftime, asctime = time.strftime, time.asctime

    def of_seconds(convert: Callable[[float], Any]) -> Callable[..., Any]:
        return _Unbound(lambda moment=None: convert(time.time() if moment is None else moment))

    vars(time).update(
        {name: of_seconds(getattr(time, name)) for name in ("localtime", "gmtime", "ctime")},
        strftime=_Unbound(lambda form, moment=None: strftime(form, moment or time.localtime())),
        asctime=_Unbound(lambda moment=None: asctime(moment or time.localtime())),
    )


def _patch_datetime() -> None:
    utc = datetime.timezone.utc
    patch_built_in(datetime.date, today=classmethod(lambda cls: cls.fromtimestamp(time.time())))
    patch_built_in(
        datetime.datetime,
        now=classmethod(lambda cls, tz=None: cls.fromtimestamp(time.time(), tz)),
        utcnow=classmethod(lambda cls: cls.fromtimestamp(time.time(), utc).replace(tzinfo=None)),
    )


def patch_built_in(kind: type, **methods: Any) -> None:
    # A subclass in its place would break C extensions and `type(x) is datetime`.
    import ctypes

    (namespace,) = gc.get_referents(vars(kind))
    namespace.update(methods)
    ctypes.pythonapi.PyType_Modified(ctypes.py_object(kind))
