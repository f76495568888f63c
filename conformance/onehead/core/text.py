"""Draws other people's text so that every character shows and none acts."""

import json
import unicodedata

from onehead.core.model import Json

WIDTH = 72
_SHORT_ESCAPES = {"\n": "\\n", "\r": "\\r", "\t": "\\t"}
# Letters and symbols by category, but they leave no ink.
_INKLESS = frozenset("\u115f\u1160\u2800\u3164\uffa0")


def visible(text: str) -> str:
    """One printable line. Drawing it twice changes nothing."""
    if text.isascii() and text.isprintable():
        return text
    return "".join(map(_draw, text))


def _draw(character: str) -> str:
    # A combining mark is drawn too, or a text and its normalised form would look the same.
    hidden = character in _INKLESS or unicodedata.category(character) in ("Mn", "Me")
    if character.isprintable() and not hidden:
        return character
    point = ord(character)
    escape = f"\\u{point:04x}" if point <= 0xFFFF else f"\\U{point:08x}"
    return _SHORT_ESCAPES.get(character, escape)


def visible_lines(text: str) -> list[str]:
    return [visible(line.expandtabs(4)) for line in text.replace("\r\n", "\n").split("\n")]


def quote(text: str, around: int = 0, width: int = WIDTH) -> str:
    """The text in quotes, cut to a window about the character at `around`."""
    start, end = _window(len(text), around, width)
    body = visible(text[start:end].replace("\\", "\\\\").replace('"', '\\"'))
    return _with_cuts(f'"{body}"', start, end, len(text))


def show(value: Json, around: int = 0, width: int = WIDTH) -> str:
    """Any JSON value on one short line."""
    if isinstance(value, str):
        return quote(value, around, width)
    text = json.dumps(value, ensure_ascii=False, default=str)
    start, end = _window(len(text), around, width)
    return _with_cuts(visible(text[start:end]), start, end, len(text))


def show_pair(old: Json, new: Json) -> tuple[str, str]:
    """Two values, both cut around the first place where they differ."""
    if isinstance(old, str) != isinstance(new, str):
        return show(old), show(new)
    texts = [v if isinstance(v, str) else json.dumps(v, ensure_ascii=False) for v in (old, new)]
    place = common_prefix(*texts)
    return show(old, place), show(new, place)


def common_prefix(first: str, second: str) -> int:
    """The length of the shared start. Bisects, since slices compare at C speed."""
    low, high = 0, min(len(first), len(second))
    while low < high:
        middle = (low + high + 1) // 2
        if first[low:middle] == second[low:middle]:
            low = middle
        else:
            high = middle - 1
    return low


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def _window(length: int, around: int, width: int) -> tuple[int, int]:
    start = 0 if length <= width else max(0, around - width // 2)
    return start, min(length, start + width)


def _with_cuts(drawn: str, start: int, end: int, length: int) -> str:
    if start == 0 and end == length:
        return drawn
    return f"{'…' * (start > 0)}{drawn}{'…' * (end < length)} ({length:,} characters)"
