"""Moves the clock as a conversation goes on, and claims no more than the agent went through.

The command that `probe` starts need not be the agent: it may be a launcher, or curl. So the agent
is taken to be the process that holds the other end of a request's connection.
"""

import contextlib
import threading
from collections.abc import Iterator

import psutil

from onehead.wire.probing.clock import AgentClock
from onehead.wire.probing.conversation import Situation
from onehead.wire.probing.family import Family
from onehead.wire.probing.script import Played
from onehead.wire.probing.traffic import Traffic


class Timekeeper:
    def __init__(self, clock: AgentClock, traffic: Traffic, family: Family) -> None:
        self._family = family
        self._clock = clock
        self._traffic = traffic
        self._lock = threading.Lock()
        self._sender: psutil.Process | None = None
        self._looking_for: Played | None = None
        self._in_new_process: set[int] = set()
        self._follows_replies = False

    def begin(self, turn: Played) -> None:
        with self._lock:
            self._looking_for = turn
            self._clock.set_for(turn.plan)

    def follow_the_replies(self) -> None:
        """An agent that has all its lines waits for nobody, so time passes with each answer."""
        self._follows_replies = True
        self.replying(0)

    def request_from(self, port: int) -> None:
        with self._lock:
            turn, self._looking_for = self._looking_for, None
            if turn is None:
                return
            sender = next((p for p in self._candidates() if _holds(p, port)), None)
            if sender is None or sender == self._sender:
                return
            # One of a service's workers is not new, and neither is a chat loop's child process.
            if self._sender and not _lives(self._sender) and self._clock.restarts:
                self._in_new_process.add(turn.number)
            self._sender = sender
            self._clock.look_at(sender)

    def replying(self, delay: float) -> float:
        """Gives the seconds of the delay that really have to be waited."""
        with self._lock:
            if self._follows_replies and (waiting := self._traffic.unfinished):
                self._clock.set_for(waiting.plan)
            return 0.0 if not delay or self._clock.skip(delay) else delay

    def sum_up(self) -> set[int]:
        """Notes what was reached, and gives the turns before which the time was moved."""
        clock, reached = self._clock, self._traffic.script.seen.reached
        jumped = set()
        if self._in_new_process:
            reached.add(Situation.RESUME)
        for turn in self._traffic.turns:
            zoned = clock.zone_changed and turn.plan.next_day
            if turn.plan.jump or zoned:
                jumped.add(turn.number)
            if turn.begun and turn.plan.jump and clock.moves:
                reached.add(Situation.CLOCK)
            in_new_zone = zoned and turn.number in self._in_new_process
            if turn.begun and turn.plan.next_day and (clock.moves or in_new_zone):
                reached.add(Situation.NEXT_DAY)
        return jumped

    def _candidates(self) -> Iterator[psutil.Process]:
        yield from filter(None, [self._sender])
        yield from reversed(self._family.members())


def _holds(process: psutil.Process, port: int) -> bool:
    with contextlib.suppress(psutil.Error):
        return any(held.laddr and held.laddr[1] == port for held in process.net_connections("tcp"))
    return False


def _lives(process: psutil.Process) -> bool:
    with contextlib.suppress(psutil.Error):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False
