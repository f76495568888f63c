"""Tells how two texts differ: in a clock, an id, a counter, their order, or really."""

import re
from typing import Literal

from onehead.core.text import common_prefix
from onehead.wire.auditing.clocks import CLOCK, is_appointment, without_clocks

Drift = Literal["clock", "id", "counter", "order", "whitespace", "edit"]
LIKELY: dict[Drift, str] = {
    "clock": "a clock",
    "id": "an id",
    "counter": "a counter",
    "order": "the same things in another order",
    "whitespace": "only whitespace differs",
    "edit": "",
}
VOLATILE = ("clock", "id", "counter")

_WORD = re.compile(r"[\w+/-]+==?(?![\w\"'])|[\w-]+(?:(?<=\d)[.,]\d+)*")
_NUMBER = re.compile(r"\d[\d.,]*")
_DIGIT = re.compile(r"\d")
_RANDOM = re.compile(
    r"(?=[a-f]*\d)(?=\d*[a-f])[\da-f]{8}|(?=\d*[A-F])[\dA-F]{12}|\d{16}|(?=[^\W_]{12})(?:[^\W\d_]+\d+){3}"
)
# Wider than any clock or id, so that the ones at the edge of a difference are seen whole.
_MARGIN = 64
_LONG = 8 * _MARGIN
_NO_WORD = bytes(code for code in range(256) if not bytes([code]).isalnum())


def differ_in_clocks(old: str, new: str) -> bool:
    """Quick to say no, since linking asks it of many texts that have nothing in common."""
    if old[:1] != new[:1] and not (CLOCK.match(old) and CLOCK.match(new)):
        return False
    start = common_prefix(old, new)
    nearby = CLOCK.finditer(old, max(0, start - _MARGIN // 2), start + _MARGIN // 2)
    in_a_clock = any(clock.start() <= start <= clock.end() for clock in nearby)
    return in_a_clock and old != new and drift(old, new) == "clock"


def drift(old: str, new: str) -> Drift:
    """The narrowest account of the difference between two texts that are not equal."""
    return TextDifference(old, new).how


class TextDifference:
    def __init__(self, old: str, new: str) -> None:
        self.place, end = shared_ends(old, new)
        self._old, self._new = _differing(old, new, self.place, end)
        self.mostly_shared = 2 * (self.place + end) >= max(len(old), len(new))
        self.how = _how(self._old, self._new)

    @property
    def nobody_typed(self) -> bool:
        """Whether it is all in tokens, of which one is a running clock or a random id."""
        if self.how not in VOLATILE:
            return False
        for was, now in zip(CLOCK.finditer(self._old), CLOCK.finditer(self._new), strict=False):
            if was[0] != now[0] and not (is_appointment(was) and is_appointment(now)):
                return True
        changed = _changed_words(without_clocks(self._old), without_clocks(self._new))
        return any(_RANDOM.search(was) and _RANDOM.search(now) for was, now in changed)


def _how(before: str, after: str) -> Drift:
    if max(len(before), len(after)) > _LONG and _start_with_an_edit(before, after):
        return (len(before) == len(after) and _rearranged(before, after)) or "edit"
    timeless = without_clocks(before), without_clocks(after)
    if timeless[0] == timeless[1]:
        return "clock"
    if how := _rearranged(*timeless):
        return how
    changed = _changed_words(*timeless)
    if not all(_is_token(*pair) for pair in changed):
        return "edit"
    if _WORD.sub("w", timeless[0]) != _WORD.sub("w", timeless[1]):
        return "edit"
    short = all(len(_DIGIT.findall(word)) < 7 for pair in changed for word in pair)
    numbers = all(_NUMBER.sub("0", a) == _NUMBER.sub("0", b) for a, b in changed)
    return "counter" if short and numbers else "id"


def shared_ends(old: str, new: str) -> tuple[int, int]:
    """How many characters two texts share at their start, and then at their end."""
    start = common_prefix(old, new)
    return start, common_prefix(old[start:][::-1], new[start:][::-1])


def _differing(old: str, new: str, start: int, end: int) -> tuple[str, str]:
    """The two without the long stretches that they share, on which patterns would be slow."""
    start, end = max(0, start - _MARGIN), max(0, end - _MARGIN)
    old, new = old[start : len(old) - end], new[start : len(new) - end]
    middle = len(old) // 2
    anchor = old[middle : middle + _MARGIN // 2]
    if len(old) <= _LONG or not new.count(anchor) == old.count(anchor) == 1:
        return old, new
    place = new.index(anchor)
    halves = (old[:middle], new[:place]), (old[middle:], new[place:])
    left, right = (_differing(*half, *shared_ends(*half)) for half in halves)
    return left[0] + right[0], left[1] + right[1]


def _start_with_an_edit(old: str, new: str) -> bool:
    starts = [without_clocks(text[: 2 * _MARGIN + _MARGIN // 2]) for text in (old, new)]
    # The cut may have gone through a clock or an id.
    whole = min(map(len, starts)) - _MARGIN // 2
    words = (start[:whole].split()[:-1] for start in starts)
    return any(a != b and not _is_token(a, b) for a, b in zip(*words, strict=False))


def _rearranged(old: str, new: str) -> Drift | None:
    # The same characters have the same sum, which is far quicker to find than the words are.
    packed = [text.encode(errors="surrogatepass").translate(None, _NO_WORD) for text in (old, new)]
    if len(packed[0]) != len(packed[1]) or sum(packed[0]) != sum(packed[1]):
        return None
    if "".join(old.split()) == "".join(new.split()):
        return "whitespace"
    before, after = _WORD.findall(old), _WORD.findall(new)
    return "order" if before != after and sorted(before) == sorted(after) else None


def _changed_words(old: str, new: str) -> list[tuple[str, str]]:
    pairs = zip(_WORD.findall(old), _WORD.findall(new), strict=False)
    return [(was, now) for was, now in pairs if was != now]


def _is_token(old: str, new: str) -> bool:
    """A random id may happen to have no digit, but then it has the other's length."""
    digits = [bool(_DIGIT.search(word)) for word in (old, new)]
    return all(digits) or (any(digits) and len(old) == len(new) > 4)
