"""What is asked of a target."""

import time
from dataclasses import dataclass, replace

from onehead.core.model import Json

PLAIN_BLOCK = "a"
PLAIN_TEXT = "hi"
"""The simplest block and message text. Neither holds the other."""
BLOCK_TOKEN, LEADING_TOKEN = "7Q4", "9Z2"
"""No fixed text holds these, so a block or leading system message that does can be counted."""
ORDINARY_BLOCK = f"Keep to rule {BLOCK_TOKEN}."
MORNING = 1_773_134_813
"""The time of a call, unless its case has another: Tuesday 10 March 2026, 09:26:53 UTC.

No call is made in the future, where a store would take today's data for expired.
"""
PACES = {"second": 1, "minute": 60, "hour": 3_600, "day": 86_400}
"""How often a head may be seen to change, the finest first."""
LOADED_LONG_AGO = "loaded-long-ago"
OLDER_SETTINGS = ("over-a-year-later", "half-a-day-later")
"""Stored cases may name these, which looked for the same faults."""
_CALENDAR_CYCLE = 10_227 * 86_400
"""After 28 years, each date falls on the same weekday."""


@dataclass(frozen=True, slots=True)
class Case:
    """The input of one call, with whatever has to happen around it."""

    messages: list[Json]
    block: str | None
    spoil: bool = False
    """The caller overwrites the head that it gets back."""
    conversation: int | None = None
    """Calls with the same number are steps of one conversation, and share one list object."""
    times: int = 1
    before: tuple["Case", ...] = ()
    setting: str | None = None
    """The call is made in a second process, which differs from the first in this way."""
    clock: int | None = None
    """The Unix time that the target sees, if not the usual one."""
    during: tuple["Case", ...] = ()
    """Calls that overlap this one. Half of them start before it."""
    sample: int | None = None
    """Which of the glue's `samples` follows `messages`."""
    is_broken: bool = False
    """The provider would refuse the history. Code may mend it as it likes, on a copy."""

    @property
    def stands_alone(self) -> bool:
        return not self.before and self.setting is None

    def to_json(self) -> dict[str, Json]:
        optional = {
            "spoil": self.spoil,
            "conversation": self.conversation,
            "times": self.times if self.times > 1 else None,
            "before": [step.to_json() for step in self.before],
            "setting": self.setting,
            "clock": self.clock,
            "during": [other.to_json() for other in self.during],
        }
        present = {key: value for key, value in optional.items() if value}
        if self.sample is not None:
            present["sample"] = self.sample
        return {"messages": self.messages, "block": self.block, **present}

    @classmethod
    def from_json(cls, data: dict[str, Json]) -> "Case":
        setting = data.get("setting")
        return cls(
            data["messages"],
            data["block"],
            data.get("spoil", False),
            data.get("conversation"),
            int(data.get("times", 1)),
            tuple(map(cls.from_json, data.get("before", ()))),
            LOADED_LONG_AGO if setting in OLDER_SETTINGS else setting,
            data.get("clock"),
            tuple(map(cls.from_json, data.get("during", ()))),
            data.get("sample"),
        )

    def in_the_past(self) -> "Case":
        """A saved case may have times in the future. All its calls then move back together."""
        ahead = max(step.clock or MORNING for step in (self, *self.before)) - int(time.time())
        if ahead <= 0 or not any(step.clock for step in (self, *self.before)):
            return self
        shift = (ahead // _CALENDAR_CYCLE + 1) * _CALENDAR_CYCLE
        *before, last = (
            replace(s, clock=(s.clock or MORNING) - shift) for s in (*self.before, self)
        )
        return replace(last, before=tuple(before))
