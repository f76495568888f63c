"""How one text, result or call's arguments differ from the one whose place it took."""

import json
import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import lru_cache

from onehead.checking.values import SPACES, fingerprint, squeezed, strings
from onehead.core.model import Json
from onehead.core.text import common_prefix

SHORT = 300
"""The most characters in a mark, or in a text that stands in for another."""
_ENOUGH_OF_IT = 20
_NO_MARK = re.compile(r"\s*|undefined|null|None|NaN|(\[object \w+\]\W*)+|<.* at 0x\w+>")
"""Nothing, or what a language prints for a value that it cannot spell."""


def of_text(old: str, new: str) -> str | None:
    """The kind of change that loses `old`, or None if `new` holds it as it was."""
    if old in new:
        return None
    if old.strip(SPACES) in new:
        return "stripped"
    return "whitespace-changed" if squeezed(old) in squeezed(new) else "text-lost"


def of_whitespace(old: str, new: str) -> str:
    """For two texts that differ in nothing else."""
    return "stripped" if new in old else "whitespace-changed"


def of_wording(old: str, new: str) -> str:
    """For two texts that differ in more than whitespace."""
    old, new = squeezed(old), squeezed(new)
    kept = _shared_ends(old, new)
    if old in new or kept == len(old):
        return "text-added"
    return "text-lost" if new in old or kept == len(new) else "text-changed"


def are_related(old: str, new: str) -> bool:
    """Whether one text looks like an edit of the other."""
    return old in new or new in old or 2 * _shared_ends(old, new) >= min(len(old), len(new))


def are_within(pieces: Iterable[str], text: str) -> bool:
    """Whether the text holds each piece, in order."""
    place = 0
    for piece in pieces:
        if (place := text.find(piece, place)) < 0:
            return False
        place += len(piece)
    return True


def is_a_mark(text: str) -> bool:
    """As in "Error: ", for a format that has no field to say so."""
    return len(text) <= _ENOUGH_OF_IT and "error" in text.lower()


def is_clipped(old: str, new: str) -> bool:
    """Whether a result was cut, or gave way to a short text. To rewrite it is neither."""
    if (squeezed(old) and old in new) or _NO_MARK.fullmatch(new):
        return False
    kept = _shared_ends(old, new)
    if kept >= 3 * _ENOUGH_OF_IT and len(new) - kept <= SHORT:
        return True
    if _letters(old[: 9 * SHORT]) == _letters(new[: 9 * SHORT]) != "" and len(old) <= 9 * SHORT:
        return False
    return len(new) <= SHORT or (kept >= _ENOUGH_OF_IT and len(new) < len(old))


def is_clipped_as_json(old: str, new: str) -> bool:
    """An object has to be written out before it can be cut."""
    gist = squeezed(new)
    if len(gist) <= SHORT or not isinstance(value := parsed(old), dict):
        return False
    written = (json.dumps(value, ensure_ascii=escapes) for escapes in (False, True))
    return any(is_clipped(squeezed(whole), gist) for whole in written)


def _shared_ends(old: str, new: str) -> int:
    start = common_prefix(old, new)
    return start + common_prefix(old[start:][::-1], new[start:][::-1])


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text).casefold()))


def has_the_value(old: str, new: str) -> bool:
    """Whether two texts are the same JSON value, or none at all."""
    return old == new or value_of(old) == value_of(new)


def is_wrapped(old: str, new: str) -> bool:
    """Whether a result or some arguments were put into a JSON object, or taken out of one."""
    inner = parsed(old)
    values = [inner, *(inner.values() if isinstance(inner, dict) and len(inner) == 1 else ())]
    wanted = {fingerprint(old), value_of(old), *map(fingerprint, values)}
    return any(
        fingerprint(value) in wanted
        or (isinstance(value, list) and _joined(value) == squeezed(old))
        for value in _within(parsed(new))
    )


def unwrapped(text: str) -> str:
    value = parsed(text)
    return max(strings(value), key=len, default=text) if isinstance(value, dict) else text


def _within(value: Json, depth: int = 3) -> Iterator[Json]:
    yield value
    if depth and isinstance(value, dict):
        for item in value.values():
            yield from _within(item, depth - 1)


def _joined(parts: list[Json]) -> str:
    texts = (part.get("text", "") if isinstance(part, dict) else part for part in parts)
    return squeezed("".join(map(str, texts)))


@lru_cache(maxsize=256)
def value_of(text: str) -> bytes:
    value = parsed(text)
    return b"" if value in ("", None, {}, []) else fingerprint(value)


def parsed(text: str) -> Json:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text
