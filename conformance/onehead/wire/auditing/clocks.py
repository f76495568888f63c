"""Finds dates and times in a text, and tells the present from an appointment."""

import re
from collections.abc import Iterable
from datetime import date, timedelta

from onehead.core.dates import spellings

_MONTH = (
    r"(?:Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?"
    r"|Sep(?:t|tember)?|Oct(?:ober)?|Nov(?:ember)?|Dec(?:ember)?)\b\.?"
)
_WEEKDAY = r"(?:(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day|Mon|Tue|Wed|Thu|Fri|Sat|Sun)\b"
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_TIME = r"\d\d?:\d\d(?::\d\d(?:[.,]\d{1,9})?)?(?:\s?[AaPp]\.?[Mm]\b)?(?:Z|\s?[+-]\d\d:?\d\d)?"
_HOUR = r"\d\d?(?:\.\d\d)? ?(?:[AaPp]\.?[Mm]\b|o.clock|Uhr)|\d\d?h(?:\d\d)?\b"
_DATE = (
    r"(?<!-)20\d\d(?:0[1-9]|1[0-2])[0-3]\d(?:[T_-]\d{4,6}Z?)?\b"
    r"|[0-3]?\d(?:\.? (?:de )?|-)[^\W\d]{3,10}(?:\.? (?:de )?|-)20\d\d"
    r"|\d{4}[-/.年]\d\d?[-/.月]\d\d?|\d\d?[/.-]\d\d?[/.-]\d{4}|\d\d?/\d\d?/\d\d"
    rf"|{_MONTH} {{1,2}}{_DAY}\b(?:,? \d{{4}})?|{_DAY} (?:of )?{_MONTH}(?:,? \d{{4}})?"
)
_AGO = r"\d+ ?(?:[smhd]|(?:sec(?:ond)?|min(?:ute)?|hour|day|week)s?) ago\b"
_EPOCH = r"1[5-9]\d{8}(?:\d{3}|\.\d{1,9})?"
CLOCK = re.compile(
    r"(?=[\dADFJMNOSTW])(?<![0-9A-Za-z])"
    rf"(?:(?:{_WEEKDAY},? )?(?:{_DATE})(?:T{_TIME})?|{_TIME}|{_EPOCH}|{_AGO}|{_WEEKDAY}"
    rf"|{_HOUR}|{_MONTH}(?: 20\d\d)?)(?!\d)"
)

_NOUN = r"(?:(?:date|day) ?(?:and|&|/) ?time|(?:date|time)(?:[ _]?time|stamp)?|clock)"
_WHOSE = r"(?:local|system|server|utc|gmt|wall|present|actual|real|device|client|user)(?:'s)?[ _-]"
_WHERE = r"(?: (?:in|here|for) ?[\w /]{0,24}| ?\([^)]{1,24}\))?"
_NOW = r"(?: now| currently)?"
_NEW_CLAUSE = r"(?:^|[.!?;,|>\[({] ?)\W*"
# These two are slow to compile and most logs never need them, so `re` does it at their first use.
_SAYS_NOW = (
    r"(?i)(?:\btoday\b|\bcurrent[ _]?(?:\w+[ _])?(?:date|time|day)"
    r"|\b(?:heute|hoy|hoje|oggi|aujourd.hui|vandaag|сегодня|сейчас)\b"
    r"|\baktuelle[sr]? (?:datum|\w*zeit)"
    r"|\b(?:fecha|hora|date|heure|data|ora) (?:actual|actuelle|atual|attuale)"
    r"|今天|今日|当前(?:时间|日期)|现在|現在)[^.。\n]{0,24}$"
    rf"|(?:(?<!is )\b(?:now(?: is| it is)?|currently)|{_NEW_CLAUSE}it(?: is|.s){_NOW}"
    rf"|(?:\b{_WHOSE}|\bthe |{_NEW_CLAUSE}){_NOUN}{_WHERE}(?: is)?{_NOW})\W*$"
)
_ROUND = rf"(?:\d\d?:(?:00|15|30|45)[ APMapm.-]*)+|{_HOUR}|{_MONTH}(?: 20\d\d)?|\d+0000"
_SAYS_WHEN = re.compile(
    r"\b(?:until|till|by|before|after|from|since|through|due|ends?|expires?|deadline|cutoff"
    r"|opens?|close[sd]?|every)\b[^.\n]{0,12}$",
    re.IGNORECASE,
)
_SECONDS = re.compile(r":\d\d:|\d{6}(?!0000)\d{4}|ago")
# A name alone may be a person's or a verb, and "24h" a length of time.
_DEFINITE = re.compile(r"\d(?!\d?h$)")
_LEAD = 60


def without_clocks(text: str) -> str:
    return CLOCK.sub("\0", text)


def present_time(text: str, days: Iterable[date]) -> int | None:
    """Where the text tells the time: a clock that is called current, or one of these days."""
    # A day either way, since the agent's time zone need not be ours.
    near = {day + timedelta(step) for day in days for step in (-1, 0, 1)}
    written = {spelling for day in near for spelling in spellings(day)}
    for clock in CLOCK.finditer(text):
        lead = _lead(clock)
        if _SAYS_WHEN.search(lead):
            continue
        definite = _DEFINITE.search(clock[0]) or lead.lower().endswith("today is ")
        if (definite and re.search(_SAYS_NOW, lead)) or any(s in clock[0] for s in written):
            return clock.start()
    return None


def is_appointment(clock: re.Match[str]) -> bool:
    """Whether somebody chose it, as a closing time or a deadline, and no clock gave it."""
    lead = _lead(clock)
    if _SECONDS.search(clock[0]):
        return False
    if _SAYS_WHEN.search(lead):
        return True
    after_a_date = re.search(_DATE, lead[-24:])
    return bool(re.fullmatch(_ROUND, clock[0])) and not (after_a_date or re.search(_SAYS_NOW, lead))


def _lead(clock: re.Match[str]) -> str:
    return clock.string[max(0, clock.start() - _LEAD) : clock.start()].rpartition("\n")[2]
