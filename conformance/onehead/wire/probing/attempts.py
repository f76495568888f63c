"""Plays a conversation again, more gently, until the agent gets through it."""

import secrets
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from onehead.core.model import Progress, no_progress
from onehead.wire.probing.clock import AgentClock
from onehead.wire.probing.conversation import (
    BASIC,
    TOOL_SITUATIONS,
    Conversation,
    Situation,
    of_second_user,
    without,
)
from onehead.wire.probing.driver import BRISK, PATIENT, Driver, Performance
from onehead.wire.probing.provider import Provider
from onehead.wire.probing.recipe import Recipe, prepared
from onehead.wire.probing.script import Played, Script
from onehead.wire.probing.tools import RealTool
from onehead.wire.probing.traffic import Traffic

DEFAULT_TIMEOUT = 60.0
_MOST_ATTEMPTS = 14


@dataclass
class Prober:
    """What it learns of the agent in one conversation holds for the next."""

    provider: Provider
    recipe: Recipe
    folder: Path
    tools: tuple[RealTool, ...] = ()
    unwanted: frozenset[Situation] = frozenset()
    usage: int | None = None
    timeout: float = DEFAULT_TIMEOUT
    progress: Progress = no_progress
    not_survived: dict[Situation, Performance] = field(default_factory=dict)
    fragments: list[Traffic] = field(default_factory=list)
    """The sound beginnings of attempts that were given up, which may show a fault of their own."""
    patient: bool = False
    clock_cleared: bool = False
    """The agent did no better with its clock left alone."""
    first_turn: int = 1
    """Above 1 for an agent that keeps its history from run to run, so that no mark repeats."""

    @property
    def left_out(self) -> set[Situation]:
        unmoved = [Situation.NEXT_DAY] * (Situation.CLOCK in self.not_survived)
        return {*self.unwanted, *self.not_survived, *unmoved}

    def play(self, conversation: Conversation) -> Performance:
        for _ in range(_MOST_ATTEMPTS):
            performance = self._attempt(conversation)
            if self._learn(performance):
                continue
            if not self._may_be_the_clock(performance):
                break
            self.not_survived[Situation.CLOCK] = performance
            unmoved = self._attempt(conversation)
            if _setback(unmoved) == _setback(performance):
                del self.not_survived[Situation.CLOCK]
                self.clock_cleared = True
                break
            self._keep(performance.traffic, before=_setback(performance))
            if not self._learn(performance := unmoved):
                break
        return performance

    def _attempt(self, conversation: Conversation) -> Performance:
        plan = without(conversation, self.left_out)
        scripts = self._scripts(plan)
        if self.first_turn > 1:
            self.first_turn += len(plan) * len(scripts)
        pace = PATIENT if self.patient else BRISK
        provider = self.provider
        file = None if Situation.CLOCK in self.left_out else provider.folder / "clock"
        with prepared(self.recipe, provider.url, self.folder, provider.credentials) as launch:
            clock = AgentClock(file, plan, restarts=self.recipe.restarts)
            traffic = provider.play(*scripts)
            return Driver(launch, traffic, clock, pace, self.timeout, self.progress).play()

    def _scripts(self, plan: Conversation) -> list[Script]:
        script = partial(Script, tools=self.tools, usage=self.usage)
        if not self.recipe.has_users:
            return [script(plan, first_turn=self.first_turn)]
        # New users each time, since a service may store its sessions.
        key, first = secrets.token_hex(3), self.first_turn
        return [
            script(plan, first_turn=first, user=f"onehead-user-a-{key}"),
            script(of_second_user(plan), first_turn=first + 1, user=f"onehead-user-b-{key}"),
        ]

    def _learn(self, performance: Performance) -> bool:
        """Whether another attempt could go better."""
        traffic = performance.traffic
        if earlier := max(script.seen.earlier_turn for script in traffic.scripts):
            self.first_turn = max(earlier, traffic.turns[-1].number) + 1
            return True
        if traffic.script.hopeless:
            return False
        culprit, turn = self._culprit(traffic)
        if self._was_rushed(performance, culprit):
            self.patient = True
            return True
        if culprit is None or turn is None:
            if traffic.unfinished and _had_enough(performance):
                traffic.end_before(traffic.unfinished.number)
            return False
        if _was_ordinary(culprit, performance):
            traffic.fatal = culprit
            return False
        self.not_survived[culprit] = performance
        if culprit is Situation.LONG_LOOP:
            self._keep(traffic, before=traffic.turns.index(turn) + 1)
        elif culprit is Situation.OVERFLOW:
            # Nothing new comes after it, so what came before is the run without it.
            traffic.end_before(turn.number)
        return culprit is not Situation.OVERFLOW

    def _culprit(self, traffic: Traffic) -> tuple[Situation | None, Played | None]:
        """The situation that the agent did not get past, and the turn that brought it."""
        turn = traffic.unfinished
        if turn is None or (traffic.script_of(turn).capped and not turn.ordeal):
            return None, None
        if not turn.begun:
            # The second user's turn may lie between.
            latest = traffic.script.before(turn)
            return (latest.ordeal, latest) if latest else (None, None)
        culprit = turn.ordeal or turn.last_sent
        # A tool that the user asked for is not dropped behind their back.
        return None if culprit is Situation.TOOL_STEP and self.tools else culprit, turn

    def _was_rushed(self, performance: Performance, culprit: Situation | None) -> bool:
        traffic = performance.traffic
        if self.patient or self.recipe.restarts:
            return False
        if traffic.script.capped or (culprit and performance.stalled):
            return False
        lost_lines = traffic.unfinished and not culprit and performance.stopped == "exit"
        overlapped = any(script.seen.overlapped for script in traffic.scripts)
        return overlapped or bool(performance.typed_ahead and lost_lines)

    def _may_be_the_clock(self, performance: Performance) -> bool:
        """A jump can expire a session or a token, and then the agent is not to blame."""
        traffic = performance.traffic
        if self.clock_cleared or not performance.jumped_at or Situation.CLOCK in self.not_survived:
            return False
        if traffic.unfinished:
            failed = traffic.exchanges or performance.exit_status or performance.service_status
            ended_itself = performance.stopped in ("", "exit", "service")
            return bool(failed) and ended_itself and not traffic.script.hopeless
        return any(turn.forgot for turn in traffic.turns if turn.number in performance.jumped_at)

    def _keep(self, traffic: Traffic, before: int) -> None:
        turns = traffic.turns
        if before < len(turns):
            traffic.end_before(turns[before].number)
        if traffic.exchanges:
            self.fragments.append(traffic)


def _setback(performance: Performance) -> int:
    """How many turns went well, before the agent first forgot one or did not finish."""
    turns = performance.traffic.turns
    return next((n for n, t in enumerate(turns) if t.forgot or not t.ended), len(turns))


def _was_ordinary(culprit: Situation, performance: Performance) -> bool:
    """Whether any provider may send it any day, so that a gentler run would hide a fault."""
    if culprit in (Situation.HIGH_USAGE, Situation.RISING_USAGE):
        return not _had_enough(performance)
    # A call to a tool that was never offered is not, unless the agent has taken one before.
    takes_calls = Situation.TOOL_STEP in performance.traffic.script.seen.reached
    usual = culprit in TOOL_SITUATIONS - {Situation.LONG_LOOP}
    return usual and takes_calls and performance.died


def _had_enough(performance: Performance) -> bool:
    """A chat loop may be written for a fixed number of turns. The basic ones are enough."""
    traffic = performance.traffic
    between_turns = traffic.unfinished is not None and not traffic.unfinished.begun
    left = between_turns and performance.stopped == "exit" and performance.exit_status == 0
    return left and sum(turn.ended for turn in traffic.script.turns) >= len(BASIC)
