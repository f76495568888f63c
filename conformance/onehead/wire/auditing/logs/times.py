"""When a call was made, however its recorder spells that."""

import re
from datetime import datetime, timezone
from email.utils import parsedate_to_datetime

from onehead.core.model import Json

_KEYS = (
    *("time", "timestamp", "@timestamp", "ts", "startTime", "start_time", "started_at"),
    *("startedDateTime", "created_at", "createdAt", "logged_at", "recorded_at", "date"),
)
_KEYS_OF_A_RESPONSE = ("created", "created_at", "createTime")
_IN_A_STREAM = re.compile(r'"(?:created|created_at|createTime)": ?"?([\w:.+-]+)')
_START_OF_A_STREAM = 1000
_YEAR_2001, _YEAR_5138 = 1e9, 1e11
_FRACTION = re.compile(r"(?<=:\d\d)[.,](\d+)")


def time_in(record: dict[str, Json], keys: tuple[str, ...] = _KEYS) -> float | None:
    return next(filter(None, (seconds(record[key]) for key in keys if key in record)), None)


def answered_at(response: Json) -> float | None:
    """The time that a provider writes into its response."""
    if isinstance(response, str):
        found = _IN_A_STREAM.search(response, 0, _START_OF_A_STREAM)
        return seconds(found[1]) if found else None
    first = response[0] if isinstance(response, list) and response else response
    return time_in(first, _KEYS_OF_A_RESPONSE) if isinstance(first, dict) else None


def seconds(value: Json) -> float | None:
    """Seconds since 1970, from ISO 8601, an HTTP date, or a count of any usual unit."""
    if isinstance(value, bool) or not isinstance(value, (str, int, float)):
        return None
    try:
        count = float(value)
    except (ValueError, OverflowError):
        return _from_text(value) if isinstance(value, str) else None
    # A number that is a plausible date in no unit is a duration, a counter or a mock's filler.
    for unit in (1, 1e3, 1e6, 1e9):
        if _YEAR_2001 <= count / unit < _YEAR_5138:
            return count / unit
    return None


def _from_text(text: str) -> float | None:
    # Python 3.10 reads neither a Z nor a fraction of other than three or six digits.
    iso = _FRACTION.sub(lambda digits: f".{digits[1][:6]:0<6}", text).replace("Z", "+00:00")
    try:
        moment = datetime.fromisoformat(iso) if text[:4].isdigit() else parsedate_to_datetime(text)
        return moment.replace(tzinfo=moment.tzinfo or timezone.utc).timestamp()
    except (ValueError, OverflowError):
        return None
