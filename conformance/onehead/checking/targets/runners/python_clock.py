"""Moves the clocks of this process, before the target is imported."""

from __future__ import annotations

import datetime
import gc
import inspect
import time
from collections.abc import Callable
from typing import Any


class _Function:
    """Like a built-in, it does not become a method when stored in a class, as `logging` does."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function
        self.__name__ = "clock"
        self.__signature__ = inspect.signature(function)

    def __call__(self, *arguments: Any) -> Any:
        return self._function(*arguments)


class Clock:
    """Takes the place of the clocks in `time` and `datetime`."""

    def __init__(self, shift: int) -> None:
        self.passed = 0
        """Seconds by which every clock jumps ahead, as if the process had been idle."""
        for name in ("time", "monotonic", "perf_counter"):
            for suffix, scale in (("", 1), ("_ns", 10**9)):
                read = getattr(time, name + suffix)
                setattr(time, name + suffix, self._ahead(read, shift * (name == "time"), scale))
        _default_to_now()
        try:
            _patch_datetime()
        except Exception:
            self.is_moved = False
        else:
            self.is_moved = abs(datetime.datetime.now().timestamp() - time.time()) < 2 * 3_600

    def _ahead(self, read: Callable[[], float], shift: int, scale: int) -> Callable[..., float]:
        return _Function(lambda: read() + (shift + self.passed) * scale)


def _default_to_now() -> None:
    """These read the real clock by themselves when they are given no time."""
    strftime, asctime = time.strftime, time.asctime

    def of_seconds(convert: Callable[[float], Any]) -> Callable[..., Any]:
        return _Function(lambda moment=None: convert(time.time() if moment is None else moment))

    vars(time).update(
        {name: of_seconds(getattr(time, name)) for name in ("localtime", "gmtime", "ctime")},
        strftime=_Function(lambda form, moment=None: strftime(form, moment or time.localtime())),
        asctime=_Function(lambda moment=None: asctime(moment or time.localtime())),
    )


def _patch_datetime() -> None:
    utc = datetime.timezone.utc
    _patch(datetime.date, today=lambda cls: cls.fromtimestamp(time.time()))
    _patch(
        datetime.datetime,
        now=lambda cls, tz=None: cls.fromtimestamp(time.time(), tz),
        utcnow=lambda cls: cls.fromtimestamp(time.time(), utc).replace(tzinfo=None),
    )


def _patch(kind: type, **methods: Callable[..., Any]) -> None:
    # A subclass in its place would break C extensions and `type(x) is datetime`.
    import ctypes

    (namespace,) = gc.get_referents(vars(kind))
    namespace.update({name: classmethod(method) for name, method in methods.items()})
    ctypes.pythonapi.PyType_Modified(ctypes.py_object(kind))
