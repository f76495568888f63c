"""Tells how two texts differ: in a clock, an id, a counter, their order, or really."""

import re
from datetime import date, timedelta
from typing import Literal

from onehead.core.text import common_prefix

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

_MONTH = (
    r"(?:Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?"
    r"|Sep(?:t|tember)?|Oct(?:ober)?|Nov(?:ember)?|Dec(?:ember)?)\b\.?"
)
_WEEKDAY = r"(?:(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day|Mon|Tue|Wed|Thu|Fri|Sat|Sun)\b"
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_TIME = r"\d\d?:\d\d(?::\d\d(?:[.,]\d{1,9})?)?(?:\s?[AaPp]\.?[Mm]\b)?(?:Z|\s?[+-]\d\d:?\d\d)?"
_DATE = (
    r"\d{4}[-/.年]\d\d?[-/.月]\d\d?|\d\d?[/.-]\d\d?[/.-]\d{4}|\d\d?/\d\d?/\d\d"
    rf"|{_MONTH} {{1,2}}{_DAY}\b(?:,? \d{{4}})?|{_DAY} (?:of )?{_MONTH}(?:,? \d{{4}})?"
)
_AGO = r"\d+ ?(?:[smhd]|(?:sec(?:ond)?|min(?:ute)?|hour|day|week)s?) ago\b"
_EPOCH = r"1[5-9]\d{8}(?:\d{3}|\.\d{1,9})?"
_CLOCK = re.compile(
    r"(?=[\dADFJMNOSTW])(?<![0-9A-Za-z])"
    rf"(?:(?:{_WEEKDAY},? )?(?:{_DATE})(?:T{_TIME})?|{_TIME}|{_EPOCH}|{_AGO}|{_WEEKDAY})(?!\d)"
)
_WORD = re.compile(r"[\w+/-]+==?(?![\w\"'])|[\w-]+(?:(?<=\d)[.,]\d+)*")
_NUMBER = re.compile(r"\d[\d.,]*")
_DIGIT = re.compile(r"\d")
_SAYS_NOW = re.compile(
    r"(?:\btoday\b|\bcurrent[ _](?:\w+[ _])?(?:date|time|day))[^.\n]{0,24}$"
    r"|(?:\bnow(?: is| it is)?|\bcurrently|\b(?:date|time) is"
    r"|^\W*(?:date|time)(?:time|stamp)?)\W*$",
    re.IGNORECASE,
)
# Wider than any clock or id, so that the ones at the edge of a difference are seen whole.
_MARGIN = 64


def without_clocks(text: str) -> str:
    return _CLOCK.sub("\0", text)


def differ_in_clocks(old: str, new: str) -> bool:
    """Quick to say no, since linking asks it of many texts that have nothing in common."""
    if old[:1] != new[:1] and not (_CLOCK.match(old) and _CLOCK.match(new)):
        return False
    start = common_prefix(old, new)
    nearby = _CLOCK.finditer(old, max(0, start - _MARGIN // 2), start + _MARGIN // 2)
    in_a_clock = any(clock.start() <= start <= clock.end() for clock in nearby)
    return in_a_clock and old != new and drift(old, new) == "clock"


def drift(old: str, new: str) -> Drift:
    """The narrowest account of the difference between two texts that are not equal."""
    before, after = _differing(old, new)
    timeless = without_clocks(before), without_clocks(after)
    if timeless[0] == timeless[1]:
        return "clock"
    words = _WORD.findall(timeless[0]), _WORD.findall(timeless[1])
    if "".join(before.split()) == "".join(after.split()):
        return "whitespace"
    if words[0] != words[1] and sorted(words[0]) == sorted(words[1]):
        return "order"
    if _WORD.sub("w", timeless[0]) != _WORD.sub("w", timeless[1]):
        return "edit"
    changed = [pair for pair in zip(*words, strict=True) if pair[0] != pair[1]]
    if not all(_is_token(*pair) for pair in changed):
        return "edit"
    short = all(len(_DIGIT.findall(word)) < 7 for pair in changed for word in pair)
    numbers = all(_NUMBER.sub("0", a) == _NUMBER.sub("0", b) for a, b in changed)
    return "counter" if short and numbers else "id"


def present_time(text: str, today: date) -> int | None:
    """Where the text tells the time: a clock that is called current, or today's date."""
    # A day either way, since the agent's time zone need not be ours.
    spellings = {s for days in (-1, 0, 1) for s in _spellings(today + timedelta(days))}
    for clock in _CLOCK.finditer(text):
        lead = text[max(0, clock.start() - 60) : clock.start()].rpartition("\n")[2]
        called_now = _DIGIT.search(clock[0]) and _SAYS_NOW.search(lead)
        if called_now or any(spelling in clock[0] for spelling in spellings):
            return clock.start()
    return None


def shared_ends(old: str, new: str) -> tuple[int, int]:
    """How many characters two texts share at their start, and then at their end."""
    start = common_prefix(old, new)
    return start, common_prefix(old[start:][::-1], new[start:][::-1])


def _differing(old: str, new: str) -> tuple[str, str]:
    start, end = (max(0, shared - _MARGIN) for shared in shared_ends(old, new))
    return old[start : len(old) - end], new[start : len(new) - end]


def _is_token(old: str, new: str) -> bool:
    """A random id may happen to have no digit, but then it has the other's length."""
    digits = [bool(_DIGIT.search(word)) for word in (old, new)]
    return all(digits) or (any(digits) and len(old) == len(new) > 4)


def _spellings(day: date) -> tuple[str, ...]:
    return (
        day.isoformat(),
        f"{day:%Y/%m/%d}",
        f"{day:%m/%d/%Y}",
        f"{day:%d/%m/%Y}",
        f"{day:%d.%m.%Y}",
        f"{day:%B} {day.day}, {day.year}",
        f"{day:%b %d %Y}",
        f"{day.day} {day:%B %Y}",
    )
