"""Finds the present in a head, for targets whose clock cannot be moved."""

import re
import time
from datetime import datetime, timedelta, timezone
from functools import cache

from onehead.checking.values import encoded
from onehead.core.dates import any_spelling
from onehead.core.model import Json

_EPOCH_NUMBER = re.compile(r"(?<![\d.])(\d{10})(?:\d{3}){0,3}(?!\d)")


@cache
def _spellings() -> tuple[str, ...]:
    # Today in any time zone is one of these three days.
    now = datetime.now(timezone.utc)
    days = [now + timedelta(days=shift) for shift in (0, -1, 1)]
    return tuple(text for day in days for text in any_spelling(day))


def present_in(head: Json, block: str) -> str | None:
    """Today's date, or a Unix time close to now, that the head has and the block has not."""
    text = encoded(head).decode(errors="surrogatepass")
    near = [m[0] for m in _EPOCH_NUMBER.finditer(text) if abs(int(m[1]) - time.time()) < 86_400]
    return next((s for s in (*_spellings(), *near) if s in text and s not in block), None)


def wait_for_another_second(first: int) -> None:
    """So that a clock in the head has ticked, however quick the run was."""
    time.sleep(min(1.0, max(0.0, first + 1 - time.time())))
