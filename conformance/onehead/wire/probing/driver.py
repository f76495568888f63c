"""Plays the user: starts the agent, gives it the turns, and ends it."""

import re
import socket
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from functools import partial
from typing import Literal

from onehead.core.children import Child, Tail, end, spawn
from onehead.core.model import Progress
from onehead.wire.probing.clock import AgentClock
from onehead.wire.probing.conversation import Situation, prompt
from onehead.wire.probing.family import Family
from onehead.wire.probing.keyboard import Keyboard
from onehead.wire.probing.provider import HOST
from onehead.wire.probing.recipe import PreparedRecipe
from onehead.wire.probing.script import Played
from onehead.wire.probing.timekeeper import Timekeeper
from onehead.wire.probing.traffic import Traffic

_POLL = 0.004
_LAST_WORDS = 0.5
_TIME_TO_SAVE = 5.0
_NAMES_AN_ERROR = re.compile("error|exception", re.IGNORECASE)


@dataclass(frozen=True)
class Pace:
    """Seconds of silence that the driver waits. Nothing tells it when an agent wants a line."""

    settle: float
    """After an answer, for the agent to store it."""
    first_request: float
    """Before it takes the agent for one that reads all its input first."""
    stall: float
    """Before it takes an open turn for one that the agent has given up."""
    dropped: float = 0.15
    """The same, for a turn that a sound agent may well give up."""
    settle_once_printed: float = 0.0
    """In place of `settle`, since an agent that has printed the answer is all but done."""


BRISK = Pace(settle=0.03, first_request=0.4, stall=2.0)
PATIENT = Pace(settle=0.4, first_request=5.0, stall=5.0, dropped=2.0, settle_once_printed=0.4)


@dataclass
class Performance:
    """How the agent behaved in one conversation."""

    traffic: Traffic
    output: Tail = field(default_factory=Tail)
    service_output: Tail | None = None
    stopped: Literal["", "exit", "timeout", "script", "service"] = ""
    """What ended the last wait, if not the thing waited for."""
    exit_status: int | None = None
    service_status: int | None = None
    listened: bool = True
    typed_ahead: bool = False
    stalled: bool = False
    """It fell silent in the middle of the conversation."""
    jumped_at: set[int] = field(default_factory=set)
    """The turns before which its clock or its time zone was moved."""

    @property
    def died(self) -> bool:
        """Whether it crashed, and did not just give a turn up and go on to the next."""
        if self.traffic.unfinished is None:
            return False
        stuck_at = self.traffic.unfinished.number
        went_on = any(turn.begun and turn.number > stuck_at for turn in self.traffic.turns)
        return not went_on and (bool(self.exit_status) or self.service_status is not None)

    @property
    def last_words(self) -> str:
        """The line that best says why it died, if it did."""
        died = self.output if self.exit_status else None
        output = self.service_output if self.service_status is not None else died
        lines = output.text(lines=8).split("\n")[::-1] if output else []
        return next(filter(_NAMES_AN_ERROR.search, lines), lines[0] if lines else "")


@dataclass
class Driver:
    launch: PreparedRecipe
    traffic: Traffic
    clock: AgentClock
    pace: Pace
    timeout: float
    progress: Progress

    def __post_init__(self) -> None:
        self._performance = Performance(self.traffic)
        self._cleanup = ExitStack()
        self._family = self._cleanup.enter_context(closing(Family()))
        self._timekeeper = Timekeeper(self.clock, self.traffic, self._family)
        self._service: Child | None = None
        self._works_afterwards = False
        self._stirred = 0.0

    def play(self) -> Performance:
        self.traffic.timekeeper = self._timekeeper
        with self._cleanup:
            if self.launch.recipe.serve:
                self._serve()
            if self._performance.listened and self.launch.recipe.once_a_turn:
                self._start_for_each_turn()
            elif self._performance.listened:
                self._type_each_turn()
        self.traffic.timekeeper = None
        if self.traffic.crash:
            raise self.traffic.crash
        self._performance.jumped_at = self._timekeeper.sum_up()
        return self._performance

    def _serve(self) -> None:
        def listens() -> bool:
            with socket.socket() as caller:
                caller.settimeout(1)
                return caller.connect_ex((HOST, self.launch.port)) == 0

        self.progress("starting the service")
        output = self._performance.service_output = Tail()
        command, environment = self.launch.service()
        self._service = self._start(command, subprocess.DEVNULL, output, environment)
        self._performance.listened = self._wait(None, listens)

    def _type_each_turn(self) -> None:
        keyboard = self._cleanup.enter_context(closing(Keyboard()))
        process = self._start(self.launch.command(), keyboard.reading_end, self._performance.output)
        script = self.traffic.script
        for turn in script.turns:
            self._begin(turn)
            if keyboard.open:
                keyboard.type(prompt(turn.number))
            if not self._wait(process, partial(self._over, turn, keyboard)):
                return
        keyboard.end_input()
        self._stirred = time.monotonic()
        self._wait(process, lambda: self._quiet() > _LAST_WORDS and script.current.ended)

    def _over(self, turn: Played, keyboard: Keyboard) -> bool:
        script = self.traffic.script
        if turn.ended or turn.number < script.current.number:
            printed = self._performance.output.last_added > self.traffic.last_reply
            settle = self.pace.settle_once_printed if printed else self.pace.settle
            return not keyboard.open or self._quiet() > settle
        may_stop = turn.may_be_dropped or turn.ordeal is Situation.OVERFLOW
        if may_stop and keyboard.open and self._quiet() > self.pace.dropped:
            return True
        if keyboard.open and not keyboard.all_read():
            self._stirred = time.monotonic()
        patience = self.pace.stall if self.traffic.exchanges else self.pace.first_request
        if keyboard.open and self._quiet() > patience:
            # An agent that is only slow loses nothing by this, and one that waits is set free.
            self._timekeeper.follow_the_replies()
            for later in script.turns[script.turns.index(turn) + 1 :]:
                keyboard.type(prompt(later.number))
            keyboard.end_input()
            self._performance.typed_ahead = True
            self._performance.stalled = bool(self.traffic.exchanges)
        return False

    def _start_for_each_turn(self) -> None:
        for turn in self.traffic.turns:
            self._begin(turn)
            self._performance.output = Tail()
            command = self.launch.command(prompt(turn.number), self.traffic.script_of(turn).user)
            process = self._start(command, subprocess.DEVNULL, self._performance.output)
            if self._wait(process, partial(self._lingers, turn)):
                end(process)
            elif self._performance.stopped != "exit":
                return
            if self._service and not self._service_is_done(turn):
                return
            # It may crash after the answer, and the next process would not show it.
            done = turn.ended and not self._performance.exit_status
            if not (done or turn.may_be_dropped):
                return

    def _lingers(self, turn: Played) -> bool:
        return turn.ended and self._quiet() > _TIME_TO_SAVE

    def _service_is_done(self, turn: Played) -> bool:
        """A service may accept a message at once, as a webhook does, and work on it afterwards."""
        self._stirred, requests = time.monotonic(), len(self.traffic.exchanges)

        def done() -> bool:
            self._works_afterwards |= len(self.traffic.exchanges) > requests
            if turn.ended:
                return time.monotonic() - self.traffic.last_reply > self.pace.settle
            if self._performance.exit_status:
                return self._quiet() > self.pace.dropped
            expected = self._works_afterwards or not (turn.ordeal or turn.last_sent)
            return self._quiet() > (PATIENT.stall if expected else self.pace.dropped)

        return self._wait(None, done)

    def _start(
        self,
        command: Sequence[str],
        stdin: int,
        output: Tail,
        environment: Mapping[str, str] | None = None,
    ) -> Child:
        environment = self.clock.loaded_into(environment or self.launch.environment)
        folder = self.launch.folder
        process = spawn(command, environment, folder, stdin=stdin, stderr=subprocess.STDOUT)
        self._family.members()  # So that the keeper knows of it at once.
        assert process.stdout is not None
        # Groups end together, since a turn may start a server that the next one needs.
        self._cleanup.callback(output.follow(process.stdout).join, 0.2)
        self._cleanup.callback(end, process)
        return process

    def _begin(self, turn: Played) -> None:
        turns = self.traffic.turns
        self.progress(f"turn {turns.index(turn) + 1} of {len(turns)}")
        self.traffic.speaker = self.traffic.script_of(turn)
        self._timekeeper.begin(turn)
        self._stirred = time.monotonic()

    def _quiet(self) -> float:
        if self.traffic.in_flight:
            return 0.0
        return time.monotonic() - max(self._stirred, self.traffic.last_reply)

    def _wait(self, process: Child | None, done: Callable[[], bool]) -> bool:
        performance, traffic = self._performance, self.traffic
        since = time.monotonic()
        performance.stopped = ""
        while not performance.stopped:
            self._family.keep_count()
            if process:
                performance.exit_status = process.poll()
            performance.service_status = self._service.poll() if self._service else None
            if traffic.script.current.plan.long_loop:
                since = max(since, traffic.last_reply)
            if traffic.crash or any(s.capped or s.seen.earlier_turn for s in traffic.scripts):
                performance.stopped = "script"
            elif performance.service_status is not None:
                performance.stopped = "service"
            elif process and performance.exit_status is not None:
                performance.stopped = "exit"
            elif done():
                return True
            elif time.monotonic() > since + self.timeout:
                performance.stopped = "timeout"
            else:
                time.sleep(_POLL)
        return False
