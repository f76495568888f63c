"""Compares messages as JSON values: key order is free, 1 equals 1.0, and false is not 0."""

import json
import operator
from collections.abc import Iterator
from typing import NamedTuple

import orjson

from onehead.core.jsonio import encode
from onehead.core.model import Json


class _Absent:
    def __repr__(self) -> str:
        return "(absent)"


ABSENT: Json = _Absent()
"""No value at all, where null would be a value."""


SPACES = "".join(c for c in map(chr, range(0x3001)) if c.isspace()) + "\ufeff"
"""Whatever Python or JavaScript takes for whitespace."""


class Difference(NamedTuple):
    path: tuple[str | int, ...]
    old: Json
    new: Json

    @property
    def place(self) -> str:
        steps = (f"[{step}]" if isinstance(step, int) else f".{step}" for step in self.path)
        return "".join(steps).removeprefix(".")


def encoded(value: Json) -> bytes:
    """The value's bytes, key order included."""
    return encode(value, any_depth=True)


def same(first: Json, second: Json) -> bool:
    if first is second:
        return True
    if isinstance(first, list) and first == second and all(map(operator.is_, first, second)):
        return True
    # Python's == alone would take False for 0.
    return bool(first == second) and (
        encoded(first) == encoded(second) or first_difference(first, second) is None
    )


def fingerprint(value: Json) -> bytes:
    """Equal for values that are the `same`."""
    try:
        text = orjson.dumps(value, option=orjson.OPT_SORT_KEYS)
        if b".0" not in text:
            return text
        whole = json.loads(text, parse_float=_whole_if_possible)
        return orjson.dumps(whole, option=orjson.OPT_SORT_KEYS)
    except TypeError:
        return json.dumps(value, sort_keys=True).encode()


def _whole_if_possible(digits: str) -> float:
    number = float(digits)
    return int(number) if number.is_integer() else number


def first_difference(old: Json, new: Json, path: tuple[str | int, ...] = ()) -> Difference | None:
    pairs: list[tuple[str | int, Json, Json]]
    if isinstance(old, dict) and isinstance(new, dict):
        pairs = [(key, old.get(key, ABSENT), new.get(key, ABSENT)) for key in old | new]
    elif isinstance(old, list) and isinstance(new, list):
        length = max(len(old), len(new))
        pairs = [(index, _item(old, index), _item(new, index)) for index in range(length)]
    elif old == new and isinstance(old, bool) == isinstance(new, bool):
        return None
    else:
        return Difference(path, old, new)
    for step, was, now in pairs:
        if difference := first_difference(was, now, (*path, step)):
            return difference
    return None


def _item(values: list[Json], index: int) -> Json:
    return values[index] if index < len(values) else ABSENT


def strings(value: Json) -> Iterator[str]:
    """Every text in the value, at any depth."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from strings(item)


def role_of(message: Json) -> str:
    role = message.get("role") if isinstance(message, dict) else None
    return role if isinstance(role, str) else ""


def content_of(message: Json) -> Json:
    return message.get("content", message.get("parts")) if isinstance(message, dict) else None


def content_text(message: Json) -> str | None:
    """The message's content as one text, if it is a string or has text parts."""
    content = content_of(message)
    if isinstance(content, list):
        texts = [part.get("text") if isinstance(part, dict) else part for part in content]
        found = [text for text in texts if isinstance(text, str)]
        return "".join(found) if found else None
    return content if isinstance(content, str) else None


def text_of(message: Json) -> str:
    """What a message says, whatever its shape."""
    text = content_text(message)
    if text is not None:
        return text
    if isinstance(message, dict):
        return "".join(strings([value for key, value in message.items() if key != "role"]))
    return "".join(strings(message))


def squeezed(text: str) -> str:
    """The text without its whitespace."""
    return "".join(text.split()).replace("\ufeff", "")


def sort_of_part(part: Json) -> str:
    """Gemini's parts have no type, and are known by their first key."""
    if not isinstance(part, dict):
        return "untyped"
    return str(part.get("type") or next(iter(part), "empty"))
