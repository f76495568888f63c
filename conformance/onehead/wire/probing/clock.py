"""Moves the wall clock of a running agent, and knows whether that took.

A Python or Node process reads its offset from a file. Any other can only be started in another
time zone, which moves its date.
"""

import contextlib
import json
import os
import struct
import time
from collections.abc import Mapping
from datetime import datetime, timedelta, timezone
from pathlib import Path

import psutil

from onehead.core import clocks
from onehead.wire.auditing.marks import PROBE_DAYS_BACK
from onehead.wire.probing.conversation import Conversation, Turn

_STARTUP = clocks.FOLDER / "startup"
# Twenty-four hours apart: the same time of day, on the next date.
_WEST, _EAST = "Etc/GMT+12", "Etc/GMT-12"
# Counted from the start of the day before yesterday. They are the same times on every run, so the
# verdict is too, and the first jumps are short enough for a session to outlive.
_START = timedelta(hours=23, minutes=51, seconds=40)
_STOPS = {
    "minutes": timedelta(hours=23, minutes=53, seconds=45),
    "midnight": timedelta(days=1, minutes=2, seconds=10),
    "hours": timedelta(days=1, hours=13, minutes=17, seconds=20),
}
# Then the first two jumps pass no midnight, neither here nor in UTC.
_WITHOUT_NEXT_DAY = timedelta(hours=2)
_LONGEST_SKIP = 20.0


class AgentClock:
    def __init__(self, file: Path | None, plan: Conversation, *, restarts: bool) -> None:
        """With no file the clock stays true. `restarts`: each turn gets a new process."""
        self.moves = False
        """Whether the process that sends the requests follows the file."""
        self.zone_changed = False
        self.restarts = restarts
        self._file = file
        if file:
            file.touch()
        self._next_day = any(turn.next_day for turn in plan)
        self._zoned = restarts and self._next_day and hasattr(time, "tzset")
        today = datetime.now(timezone(timedelta(hours=-12)) if self._zoned else None)
        midnight = today.replace(hour=0, minute=0, second=0, microsecond=0)
        self._day = midnight - timedelta(PROBE_DAYS_BACK)
        if not self._next_day:
            self._day -= _WITHOUT_NEXT_DAY
        self._offset = float("-inf")
        self._advance_to((self._day + _START).timestamp())

    def loaded_into(self, environment: Mapping[str, str]) -> dict[str, str]:
        """The environment of a process that starts now. What it loads at start-up still loads."""
        variables = dict(environment)
        if self._zoned:
            variables["TZ"] = _EAST if self.zone_changed else _WEST
        if self._file:
            preload = json.dumps(str(_STARTUP / "preload.cjs"), ensure_ascii=False)
            options, path = variables.get("NODE_OPTIONS", ""), variables.get("PYTHONPATH")
            variables["NODE_OPTIONS"] = f"--require {preload} {options}".strip()
            variables["PYTHONPATH"] = os.pathsep.join(filter(None, [str(_STARTUP), path]))
            variables["ONEHEAD_CLOCK"] = str(self._file)
        return variables

    def look_at(self, sender: psutil.Process) -> None:
        with contextlib.suppress(psutil.Error):
            self.moves = any(Path(file.path) == self._file for file in sender.open_files())

    def set_for(self, turn: Turn) -> None:
        self.zone_changed |= self._zoned and turn.next_day and not self.moves
        if turn.jump in ("minutes", "midnight") or (turn.jump and self._next_day):
            stop = _STOPS.get(turn.jump)
            self._advance_to((self._day + stop).timestamp() if stop else float("inf"))

    def skip(self, seconds: float) -> bool:
        """Lets that time pass at once, and a near minute with it. False if it has to be waited."""
        now = time.time() + self._offset
        to_next_minute = 61 - now % 60
        room = -self._offset >= _LONGEST_SKIP
        near = seconds < to_next_minute < _LONGEST_SKIP
        self._advance_to(now + (to_next_minute if near else seconds))
        return self.moves and room

    def _advance_to(self, moment: float) -> None:
        """Never back, and never into the future, where the agent would date what it stores."""
        self._offset = max(self._offset, min(moment - time.time(), 0.0))
        if self._file:
            with self._file.open("r+b") as file:
                file.write(struct.pack("d", self._offset))
