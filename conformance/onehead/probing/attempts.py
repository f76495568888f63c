"""Plays a conversation again, more gently, until the agent gets through it."""

from dataclasses import dataclass, field
from pathlib import Path

from onehead.core.model import Progress, no_progress
from onehead.probing.conversation import Conversation, Situation, without
from onehead.probing.driver import BRISK, PATIENT, Driver, Performance
from onehead.probing.provider import Provider
from onehead.probing.recipe import Recipe, prepared
from onehead.probing.script import HIGH_USAGE, Script
from onehead.probing.tools import RealTool

DEFAULT_TIMEOUT = 60.0
_MOST_ATTEMPTS = 8


@dataclass
class Prober:
    """What it learns of the agent in one conversation holds for the next."""

    provider: Provider
    recipe: Recipe
    folder: Path
    tools: tuple[RealTool, ...] = ()
    unwanted: frozenset[Situation] = frozenset()
    usage: int = HIGH_USAGE
    timeout: float = DEFAULT_TIMEOUT
    progress: Progress = no_progress
    not_survived: dict[Situation, Performance] = field(default_factory=dict)
    patient: bool = False
    first_turn: int = 1
    """Above 1 for an agent that keeps its history from run to run, so that no mark repeats."""

    @property
    def left_out(self) -> set[Situation]:
        same_day = () if self.recipe.once_a_turn else (Situation.NEXT_DAY,)
        return {*self.unwanted, *self.not_survived, *same_day}

    def play(self, conversation: Conversation) -> Performance:
        for _ in range(_MOST_ATTEMPTS):
            performance = self._attempt(conversation)
            if not self._learn(performance):
                break
        return performance

    def _attempt(self, conversation: Conversation) -> Performance:
        plan = without(conversation, self.left_out)
        script = Script(plan, self.tools, first_turn=self.first_turn, usage=self.usage)
        if self.first_turn > 1:
            self.first_turn += len(plan)
        pace = PATIENT if self.patient else BRISK
        with prepared(self.recipe, self.provider.url, self.folder) as launch:
            traffic = self.provider.play(script)
            return Driver(launch, traffic, pace, self.timeout, self.progress).play()

    def _learn(self, performance: Performance) -> bool:
        """Whether another attempt could go better."""
        script = performance.traffic.script
        if script.seen.earlier_turn:
            self.first_turn = max(script.seen.earlier_turn, script.turns[-1].number) + 1
            return True
        if script.seen.run_together or script.tools_not_offered or script.capped:
            return False
        culprit = self._culprit(script)
        lost_lines = script.unfinished and not culprit and performance.stopped == "exit"
        rushed = script.seen.overlapped or (performance.typed_ahead and lost_lines)
        gave_up = culprit and performance.stalled
        if rushed and not gave_up and not self.patient and not self.recipe.once_a_turn:
            self.patient = True
            return True
        if culprit:
            self.not_survived[culprit] = performance
        return culprit is not None

    def _culprit(self, script: Script) -> Situation | None:
        last_sent = script.unfinished.last_sent if script.unfinished else None
        # A tool that the user asked for is not dropped behind their back.
        return None if last_sent is Situation.TOOL_STEP and self.tools else last_sent
