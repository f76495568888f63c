"""Plays the user: starts the agent, gives it the turns, and ends it."""

import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from functools import partial
from typing import Literal

from onehead.core.children import Tail, end, spawn
from onehead.core.model import Progress
from onehead.probing.conversation import Situation, prompt
from onehead.probing.keyboard import Keyboard
from onehead.probing.provider import Traffic
from onehead.probing.recipe import Launch
from onehead.probing.script import Played

_POLL = 0.004
_LAST_WORDS = 0.5
_TIME_TO_SAVE = 5.0
# Twenty-four hours apart: the same time of day, on the next date.
_ZONES = {False: "Etc/GMT+12", True: "Etc/GMT-12"}


@dataclass(frozen=True)
class Pace:
    """Seconds of silence that the driver waits. Nothing tells it when an agent wants a line."""

    settle: float
    """After an answer, for the agent to store it."""
    first_request: float
    """Before it takes the agent for one that reads all its input first."""
    stall: float
    """Before it takes an open turn for one that the agent has given up."""


BRISK = Pace(settle=0.03, first_request=0.4, stall=2.0)
PATIENT = Pace(settle=0.4, first_request=5.0, stall=5.0)


@dataclass
class Performance:
    """How the agent behaved in one conversation."""

    traffic: Traffic
    output: Tail = field(default_factory=Tail)
    stopped: Literal["", "exit", "timeout", "script"] = ""
    """What ended the last wait, if not the thing waited for."""
    exit_status: int | None = None
    typed_ahead: bool = False
    stalled: bool = False
    """It fell silent in the middle of the conversation."""


class Driver:
    def __init__(
        self, launch: Launch, traffic: Traffic, pace: Pace, timeout: float, progress: Progress
    ) -> None:
        self._launch = launch
        self._traffic = traffic
        self._script = traffic.script
        self._pace = pace
        self._timeout = timeout
        self._progress = progress
        self._performance = Performance(traffic)
        self._cleanup = ExitStack()
        self._stirred = 0.0

    def play(self) -> Performance:
        with self._cleanup:
            if self._launch.recipe.once_a_turn:
                self._start_for_each_turn()
            else:
                self._type_each_turn()
        if self._traffic.crash:
            raise self._traffic.crash
        return self._performance

    def _type_each_turn(self) -> None:
        keyboard = self._cleanup.enter_context(closing(Keyboard()))
        process = self._start(self._launch.command(), {}, keyboard.reading_end)
        for turn in self._script.turns:
            self._announce(turn)
            if keyboard.open:
                keyboard.type(prompt(turn.number))
            if not self._wait(process, partial(self._over, turn, keyboard)):
                return
        keyboard.end_input()
        self._stirred = time.monotonic()
        self._wait(process, lambda: self._quiet() > _LAST_WORDS and self._script.current.ended)

    def _over(self, turn: Played, keyboard: Keyboard) -> bool:
        if turn.ended or turn.number < self._script.current.number:
            return not keyboard.open or self._quiet() > self._pace.settle
        if keyboard.open and not keyboard.all_read():
            self._stirred = time.monotonic()
        patience = self._pace.stall if self._traffic.exchanges else self._pace.first_request
        if keyboard.open and self._quiet() > patience:
            # An agent that is only slow loses nothing by this, and one that waits is set free.
            for later in self._script.turns[self._script.turns.index(turn) + 1 :]:
                keyboard.type(prompt(later.number))
            keyboard.end_input()
            self._performance.typed_ahead = True
            self._performance.stalled = bool(self._traffic.exchanges)
        return False

    def _start_for_each_turn(self) -> None:
        next_day = False
        moves = sys.platform != "win32" and any(turn.plan.next_day for turn in self._script.turns)
        for turn in self._script.turns:
            self._announce(turn)
            next_day = next_day or turn.plan.next_day
            zone = {"TZ": _ZONES[next_day]} if moves else {}
            command = self._launch.command(prompt(turn.number))
            process = self._start(command, zone, subprocess.DEVNULL)
            if self._wait(process, partial(self._lingers, turn)):
                end(process)
            elif self._performance.stopped != "exit" or not turn.ended:
                return
            if turn is not self._script.turns[0]:
                self._script.seen.reached.add(Situation.RESUME)
                if moves and turn.plan.next_day:
                    self._script.seen.reached.add(Situation.NEXT_DAY)

    def _lingers(self, turn: Played) -> bool:
        return turn.ended and self._quiet() > _TIME_TO_SAVE

    def _start(
        self, command: Sequence[str], variables: Mapping[str, str], stdin: int
    ) -> "subprocess.Popen[bytes]":
        environment = {**self._launch.environment, **variables}
        folder = self._launch.folder
        process = spawn(command, environment, folder, stdin=stdin, stderr=subprocess.STDOUT)
        assert process.stdout is not None
        self._performance.output = Tail()
        reader = self._performance.output.follow(process.stdout)
        # Groups end together, since a turn may start a server that the next one needs.
        self._cleanup.callback(reader.join, 0.2)
        self._cleanup.callback(end, process)
        return process

    def _announce(self, turn: Played) -> None:
        self._progress(f"turn {self._script.turns.index(turn) + 1} of {len(self._script.turns)}")
        self._stirred = time.monotonic()

    def _quiet(self) -> float:
        if self._traffic.in_flight:
            return 0.0
        return time.monotonic() - max(self._stirred, self._traffic.last_reply)

    def _wait(self, process: "subprocess.Popen[bytes]", done: Callable[[], bool]) -> bool:
        performance, script = self._performance, self._script
        deadline = time.monotonic() + self._timeout
        performance.stopped = ""
        while not performance.stopped:
            performance.exit_status = process.poll()
            if script.capped or script.seen.earlier_turn or self._traffic.crash:
                performance.stopped = "script"
            elif performance.exit_status is not None:
                performance.stopped = "exit"
            elif done():
                return True
            elif time.monotonic() > deadline:
                performance.stopped = "timeout"
            else:
                time.sleep(_POLL)
        return False
