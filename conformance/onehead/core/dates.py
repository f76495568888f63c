"""How a date is written in a prompt."""

from datetime import date


def spellings(day: date) -> tuple[str, ...]:
    numbers = ("%Y-%m-%d", "%Y/%m/%d", "%m/%d/%Y", "%d/%m/%Y", "%d.%m.%Y")
    words = (f"%B {day.day}, %Y", "%b %d %Y", f"{day.day} %B %Y")
    return tuple(map(day.strftime, numbers + words))


def any_spelling(day: date) -> tuple[str, ...]:
    """Also those that a log may hold by chance, as part of an id or of another date."""
    rarer = ("%Y%m%d", f"{day.month}/{day.day}/%Y", f"%b {day.day}, %Y", f"{day.day} %b %Y")
    return (*spellings(day), *map(day.strftime, rarer))
