"""Moves the wall clock of this process, before the target is imported."""

from __future__ import annotations

import datetime
import gc
import time
from collections.abc import Callable
from typing import Any


def move(seconds: int) -> bool:
    """Returns whether it worked. The monotonic clocks stay, so timeouts are not disturbed."""
    real_time, real_time_ns = time.time, time.time_ns
    localtime, strftime, asctime = time.localtime, time.strftime, time.asctime

    def now() -> float:
        return real_time() + seconds

    def defaulting_to_now(convert: Callable[[float], Any]) -> Callable[..., Any]:
        return lambda moment=None: convert(now() if moment is None else moment)

    vars(time).update(
        {name: defaulting_to_now(getattr(time, name)) for name in ("localtime", "gmtime", "ctime")},
        time=now,
        time_ns=lambda: real_time_ns() + seconds * 10**9,
        strftime=lambda form, moment=None: strftime(form, moment or localtime(now())),
        asctime=lambda moment=None: asctime(moment or localtime(now())),
    )
    utc = datetime.timezone.utc
    try:
        _patch(datetime.date, today=lambda cls: cls.fromtimestamp(now()))
        _patch(
            datetime.datetime,
            now=lambda cls, tz=None: cls.fromtimestamp(now(), tz),
            utcnow=lambda cls: cls.fromtimestamp(now(), utc).replace(tzinfo=None),
        )
    except Exception:
        return False
    return abs(datetime.datetime.now(utc).timestamp() - now()) < 60


def _patch(kind: type, **methods: Callable[..., Any]) -> None:
    # A subclass in its place would break C extensions and `type(x) is datetime`.
    import ctypes

    (namespace,) = gc.get_referents(vars(kind))
    namespace.update({name: classmethod(method) for name, method in methods.items()})
    ctypes.pythonapi.PyType_Modified(ctypes.py_object(kind))
