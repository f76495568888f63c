"""What came in during one conversation, and for which user."""

import json
import re
from collections import Counter
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from onehead.wire.auditing.exchange import Exchange
from onehead.wire.probing.conversation import Situation
from onehead.wire.probing.reading import Ask
from onehead.wire.probing.script import Played, Script

if TYPE_CHECKING:
    from onehead.wire.probing.timekeeper import Timekeeper

# Turns, replies, calls and summaries all carry the number of their turn.
_NUMBERED = re.compile(r"(?:onehead-(?:turn|reply|summary)-|call_onehead_)(\d{1,6})[\w-]*")


@dataclass(frozen=True)
class Leak:
    """Something of one user's in a request for the other."""

    exchange: Exchange
    receiver: str
    owner: str
    mark: str
    text: str
    """All that the request holds."""


@dataclass
class Traffic:
    scripts: list[Script]
    """One for each user."""
    exchanges: list[Exchange] = field(default_factory=list)
    leaks: list[Leak] = field(default_factory=list)
    apis: set[str] = field(default_factory=set)
    unknown_routes: Counter[str] = field(default_factory=Counter)
    refusals: Counter[str] = field(default_factory=Counter)
    in_flight: int = 0
    last_reply: float = 0.0
    crash: Exception | None = None
    """A fault of our own, to be raised in the main thread rather than blamed on the agent."""
    timekeeper: "Timekeeper | None" = None
    """The driver's part in a request. It is called in the provider's thread."""
    speaker: Script | None = None
    """Whose turn was given last."""
    fatal: Situation | None = None
    """The ordinary reply that the agent did not get past."""

    @property
    def script(self) -> Script:
        """The first user's, which has the situations."""
        return self.scripts[0]

    @property
    def turns(self) -> list[Played]:
        """In the order in which they are taken."""
        turns = [turn for script in self.scripts for turn in script.turns]
        return sorted(turns, key=lambda turn: turn.number)

    @property
    def unfinished(self) -> Played | None:
        return next((turn for turn in self.turns if not turn.ended), None)

    @property
    def stuck_at(self) -> set[Situation]:
        """What was tried last, if the agent got no further."""
        if self.unfinished is None or self.script.hopeless:
            return set()
        pending = self.script_of(self.unfinished).seen.pending
        return {self.fatal} if self.fatal else pending - self.script.seen.reached

    @property
    def by_user(self) -> list[Exchange]:
        """One user's conversation after the other's, as the rules and a recording want them."""
        first = {turn.number for turn in self.script.turns}
        return sorted(self.exchanges, key=lambda exchange: exchange.turn not in first)

    def script_of(self, turn: Played) -> Script:
        return next(script for script in self.scripts if turn in script.turns)

    def script_for(self, ask: Ask, exchange: Exchange) -> Script:
        """By what it holds, since a title for one user may be asked for in the other's turn."""
        if len(self.scripts) == 1:
            return self.script
        text = f"{ask.text}\n{json.dumps(exchange.body)}"
        marks = {script: mark for script in self.scripts if (mark := _mark_of(script, text))}
        receiver = next(iter(marks)) if len(marks) == 1 else self.speaker or self.script
        self.leaks += [
            Leak(exchange, receiver.user, owner.user, mark, text)
            for owner, mark in marks.items()
            if owner is not receiver
        ]
        return receiver

    def end_before(self, number: int) -> None:
        """Forget this turn and all that came after it."""
        for script in self.scripts:
            script.turns = [turn for turn in script.turns if turn.number < number]
            script.current = script.turns[-1] if script.turns else script.current
        self.exchanges = [exchange for exchange in self.exchanges if (exchange.turn or 0) < number]
        self.leaks = [leak for leak in self.leaks if (leak.exchange.turn or 0) < number]


def _mark_of(script: Script, text: str) -> str:
    numbers = {turn.number for turn in script.turns}
    words = (found[0] for found in _NUMBERED.finditer(text) if int(found[1]) in numbers)
    return next(words, script.user if script.user in text else "")
