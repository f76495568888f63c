"""Draws other people's text so that every character shows, none acts, and no secret is told."""

import json
import re
import unicodedata
from collections.abc import Mapping, Sequence
from itertools import takewhile

from onehead.core.masking import mask
from onehead.core.model import Json

WIDTH = 72
_ROOM_FOR_A_CUT = len("… (99 characters)")
_SHORT_ESCAPES = {"\n": "\\n", "\r": "\\r", "\t": "\\t"}
_NOT_PLAIN = re.compile("[^ -~]+")
# Letters, symbols and marks by category, but they leave no ink.
_INKLESS = re.compile(
    "[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u2800\u3164\ufe00-\ufe0f\uffa0"
    "\U000e0100-\U000e01ef]"
)


def visible(text: str) -> str:
    """One printable line, with secrets masked. Drawing it twice changes nothing."""
    return drawn(mask(text))


def drawn(text: str) -> str:
    """As `visible`, for a piece of a text that was masked while it was whole."""
    return _NOT_PLAIN.sub(_draw_run, text)


def _draw_run(run: re.Match[str]) -> str:
    shown = [" "]
    for character in run[0]:
        shown.append(character if _shows(character, shown[-1]) else _escape(character))
    return "".join(shown[1:])


def _shows(character: str, before: str) -> bool:
    if not character.isprintable() or _INKLESS.match(character):
        return False
    if unicodedata.category(character) not in ("Mn", "Me"):
        return True
    # Hindi and Thai are written with such marks. But e and an accent must not pass for é.
    on_a_letter = not before.isascii() and unicodedata.category(before)[0] in "LM"
    return on_a_letter and len(unicodedata.normalize("NFC", before + character)) > 1


def _escape(character: str) -> str:
    point = ord(character)
    escape = f"\\u{point:04x}" if point <= 0xFFFF else f"\\U{point:08x}"
    return _SHORT_ESCAPES.get(character, escape)


def visible_lines(text: str) -> list[str]:
    return [drawn(line.expandtabs(4)) for line in mask(text).replace("\r\n", "\n").split("\n")]


def show(value: Json, around: int = 0, width: int = WIDTH) -> str:
    """Any JSON value on one short line."""
    text = _as_text(value)
    # Masking comes first, since half a key is no longer known for one.
    masked = mask(text)
    if masked != text:
        around = min(len(mask(text[:around])), len(masked))
    return excerpt(masked, around, width, quoted=isinstance(value, str))


def show_pair(old: Json, new: Json) -> tuple[str, str]:
    """Two values, both cut around the first place where they differ."""
    if isinstance(old, str) != isinstance(new, str):
        return show(old), show(new)
    return excerpts(mask(_as_text(old)), mask(_as_text(new)), quoted=isinstance(old, str))


def excerpts(old: str, new: str, *, quoted: bool) -> tuple[str, str]:
    """As `show_pair`, for texts that are masked already."""
    place = common_prefix(old, new)
    first, second = (excerpt(text, place, quoted=quoted) for text in (old, new))
    if first != second and len({unicodedata.normalize("NFC", t) for t in (first, second)}) == 1:
        # Two spellings of the same letters, which no font tells apart.
        first, second = (t.encode("ascii", "backslashreplace").decode() for t in (first, second))
    return first, second


def excerpt(text: str, around: int = 0, width: int = WIDTH, *, quoted: bool) -> str:
    """As `show`, for a text that is masked already."""
    if len(text) <= width + _ROOM_FOR_A_CUT:
        around, width = 0, len(text)
    start = letter_start(text, max(0, around - width // 2))
    end = min(len(text), start + width)
    body = text[start:end]
    if quoted:
        body = '"' + body.replace("\\", "\\\\").replace('"', '\\"') + '"'
    if start == 0 and end == len(text):
        return drawn(body)
    return f"{'…' * (start > 0)}{drawn(body)}{'…' * (end < len(text))} ({len(text):,} characters)"


def letter_start(text: str, index: int) -> int:
    """Where to cut at or just before `index`, so that no letter is parted from its marks."""
    marks = (n for n in range(index, max(0, index - 4), -1) if n < len(text))
    return index - len(list(takewhile(lambda n: unicodedata.category(text[n])[0] == "M", marks)))


def _as_text(value: Json) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)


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


def first_few(words: Sequence[str], most: int, between: str = ", ") -> str:
    return between.join([*words[:most], "…"] if len(words) > most else words)


def as_flags(names: Mapping[str, Sequence[str]]) -> str:
    return " ".join(f"--{flag} {name}" for flag, some in names.items() for name in some)


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"
