"""Looks into, serialises and edits whatever objects a Python function deals in."""

from __future__ import annotations

import base64
import contextlib
import enum
import functools
import inspect
import json
import marshal
from collections import deque
from collections.abc import Mapping
from typing import Any

HISTORY_KEYS = ("messages", "contents", "input")
_HEAD_KEYS = ("system", "instructions", "systemInstruction", "system_instruction")


def _as_json(value: Any) -> Any:
    """One level of an SDK's object, as the SDK would send it."""
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, enum.Enum):
        return value.value
    if isinstance(value, bytes):
        return base64.b64encode(value).decode()
    if type(value).__name__ in ("NotGiven", "Omit"):
        return None
    fields = getattr(type(value), "model_fields", None)
    if isinstance(fields, dict):
        given = [(name, item) for name, item in value if _was_given(value, name, item)]
        return {getattr(fields.get(name), "alias", None) or name: item for name, item in given}
    if hasattr(type(value), "__dataclass_fields__"):
        return {name: getattr(value, name) for name in type(value).__dataclass_fields__}
    return _described(value)


def _was_given(model: Any, name: str, item: Any) -> bool:
    """A default that was then changed in place counts too."""
    if name in model.model_fields_set or name not in type(model).model_fields:
        return True
    is_container = isinstance(item, (list, dict)) or hasattr(type(item), "model_fields")
    return is_container and item != type(model).model_fields[name].get_default(
        call_default_factory=True
    )


def _described(value: Any) -> str:
    # A repr with an address in it would differ from call to call for no reason of the target's.
    text = repr(value)
    return f"<{type(value).__name__}>" if " at 0x" in text else f"<{text[:500]}>"


dumps = json.JSONEncoder(default=_as_json, separators=(",", ":")).encode


def frozen(value: Any) -> bytes | None:
    """Equal only for plain data with the same types, order and values. None for other objects."""
    try:
        return marshal.dumps(value, 2)  # Later versions also record which objects are shared.
    except ValueError:
        return None


def as_request(result: Any) -> dict[Any, Any] | None:
    """A request's history and instructions. Its other fields may hold anything, even a key."""
    if result is None or isinstance(result, (list, tuple, str, int, float)):
        return None
    fields = _as_json(result)
    if not isinstance(fields, dict):
        return None
    kept = {key: fields[key] for key in (*_HEAD_KEYS, *HISTORY_KEYS) if key in fields}
    if config := as_request(fields.get("config")):
        kept["config"] = config
    return kept or dict.fromkeys(map(str, fields))


def place_of_history(result: Any) -> Any:
    """The key or index of the messages in a request or a pair. None in a plain list."""
    if isinstance(result, dict):
        return next((key for key in HISTORY_KEYS if key in result), None)
    is_pair = isinstance(result, (list, tuple)) and len(result) == 2
    return 1 if is_pair and isinstance(result[1], list) else None


def heads_in(result: Any, place: Any, given: int) -> list[Any]:
    """The parts of a result that carry instructions, where `given` messages went in."""
    if place is None:
        return list(result)[:1]
    messages = result[place]
    added = messages[:1] if isinstance(messages, list) and len(messages) > given else []
    return [*added, *(item for key, item in _fields(result).items() if key != place)]


def _fields(value: Any) -> dict[Any, Any]:
    """What a container or object holds, without private attributes and lazy caches."""
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, (list, tuple, deque)):
        return dict(enumerate(value))
    if callable(value) or inspect.ismodule(value):
        return {}
    slots = [name for kind in type(value).__mro__ for name in vars(kind).get("__slots__", ())]
    extras = value.__pydantic_extra__ if "__pydantic_extra__" in slots else None
    names = [*getattr(value, "__dict__", ()), *slots, *(extras or ())]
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
    return inner if inner or isinstance(value, Mapping) else _described(value)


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
