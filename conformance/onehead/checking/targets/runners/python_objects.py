"""Looks into, serialises and edits whatever objects a Python function deals in."""

from __future__ import annotations

import contextlib
import functools
import inspect
import json
from collections.abc import Mapping
from typing import Any


def _not_json(value: Any) -> Any:
    if isinstance(value, Mapping):
        return dict(value)
    # A repr with an address in it would differ from call to call for no reason of the target's.
    text = repr(value)
    return f"<{type(value).__name__}>" if " at 0x" in text else f"<{text[:500]}>"


dumps = json.JSONEncoder(default=_not_json, separators=(",", ":")).encode


def _fields(value: Any) -> dict[Any, Any]:
    """What a container or object holds, without private attributes and lazy caches."""
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, (list, tuple)):
        return dict(enumerate(value))
    if callable(value) or inspect.ismodule(value):
        return {}
    names = [*getattr(value, "__dict__", ()), *getattr(type(value), "__slots__", ())]
    return {
        name: getattr(value, name, None)
        for name in names
        if not name.startswith("_")
        and not isinstance(vars(type(value)).get(name), functools.cached_property)
    }


def snapshot(value: Any, within: tuple[int, ...] = ()) -> Any:
    if value is None or isinstance(value, (str, int, float)):
        return value
    if id(value) in within or len(within) > 60:
        return None
    inner = {str(key): snapshot(item, (*within, id(value))) for key, item in _fields(value).items()}
    if isinstance(value, (list, tuple)):
        return list(inner.values())
    return inner if inner or isinstance(value, Mapping) else _not_json(value)


def identities(value: Any, found: set[int] | None = None) -> set[int]:
    found = set() if found is None else found
    if id(value) not in found:
        found.add(id(value))
        for item in _fields(value).values():
            identities(item, found)
    return found


def overwrite(value: Any, spared: set[int]) -> None:
    """Edit the head's texts in place. What it shares with the history is left alone."""
    if id(value) in spared or isinstance(value, str):
        return
    spared.add(id(value))
    for key, item in _fields(value).items():
        if not isinstance(item, str):
            overwrite(item, spared)
        elif key not in ("role", "type"):
            # A head that cannot be edited is safe to share.
            with contextlib.suppress(Exception):
                if isinstance(value, (Mapping, list)):
                    value[key] = "edited by the caller"  # type: ignore[index]
                else:
                    setattr(value, key, "edited by the caller")
