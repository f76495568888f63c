"""Says which situations an agent really went through, and what was left out."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from onehead.core.masking import mask
from onehead.core.text import counted, visible
from onehead.gate.decision import Policy
from onehead.wire.probing.conversation import (
    HARD_TURNS,
    TOOL_SITUATIONS,
    Situation,
    with_dependents,
)
from onehead.wire.probing.driver import Performance
from onehead.wire.probing.recipe import Recipe
from onehead.wire.probing.traffic import Traffic
from onehead.wire.probing.trouble import refused
from onehead.wire.reports.examination import WireExamination
from onehead.wire.reports.page import SituationRow

_SHOWS_IN = {
    "no-append": [Situation.TOOL_STEP],
    "stable-head": [Situation.PAUSE, Situation.CLOCK],
    "head-survives": [Situation.COMPACTION],
    "clock-once": [Situation.PAUSE, Situation.CLOCK],
}
_LISTED_TOOLS = 8
_NO_INSTRUCTIONS = (
    "the agent sent no instructions, so the rules about the head could not be put to the test\n"
    "If they are in a user's text, name them with --block TEXT.\n"
    "If it is meant to have none, say so with --ignore one-head."
)
_ENDED_EARLY = "the conversation ended early"
_UNMOVED = "the clock could not be moved: that needs a Python or Node process that probe starts"


def _in_words(rows: list[SituationRow]) -> Iterator[str]:
    """The notes say what the page's list says."""
    alike: dict[tuple[str, str], list[str]] = {("reached", ""): []}
    for row in rows:
        alike.setdefault((row.outcome, row.why), []).append(row.words)
    for (outcome, why), words in alike.items():
        yield f"{outcome.capitalize()}: {', '.join(words) or 'nothing'}{f' ({why})' * bool(why)}."


@dataclass(frozen=True)
class Coverage:
    traffic: Sequence[Traffic]
    unwanted: Collection[Situation] = ()
    not_survived: Mapping[Situation, Performance] = field(default_factory=dict)
    recipe: Recipe | None = None
    """None for an agent inside a test."""

    def add_to(self, examination: WireExamination, policy: Policy) -> None:
        seen = {s for traffic in self.traffic for s in traffic.script.seen.reached}
        fatal = {s for traffic in self.traffic for s in traffic.stuck_at} | set(self.not_survived)
        reached = [s for s in Situation if s in seen - fatal]
        missed = {s: self._why_not(s) for s in Situation if s not in reached}
        rows = {s: SituationRow(self._words(s), "reached") for s in reached}
        rows |= {s: SituationRow(s.words, "not reached", why) for s, why in missed.items()}
        rows |= {s: SituationRow(s.words, "not survived") for s in fatal}
        examination.situations = [rows[situation] for situation in Situation]
        examination.notes += _in_words(examination.situations)
        examination.notes += dict.fromkeys(note for one in self.traffic for note in refused(one))
        examination.ended_early = bool(examination.errors or self.not_survived)
        for situation, ending in self.not_survived.items():
            remark = self._left_out(situation)
            examination.foremost.append(remark)
            # An agent is right to forget a session that has expired.
            expired = situation is Situation.CLOCK and not ending.died
            (examination.notes if expired else examination.warnings).append(remark)
        if examination.uninstructed and not examination.errors and "one-head" not in policy.ignore:
            examination.errors.append(_NO_INSTRUCTIONS)
        for requirement, situations in _SHOWS_IN.items():
            untried = [f"after {s.words}" for s in situations if s in missed]
            if untried and examination.checked.get(requirement):
                examination.not_tried.setdefault(requirement, []).extend(untried)
        examination.details |= {
            "reached": [situation.key for situation in reached],
            "not_reached": {situation.key: reason for situation, reason in missed.items()},
            "left_out": [situation.key for situation in self.not_survived],
            "unknown_routes": sorted({r for t in self.traffic for r in t.unknown_routes}),
            "apis": sorted({api for traffic in self.traffic for api in traffic.apis}),
        }

    def _words(self, situation: Situation) -> str:
        if situation is Situation.RISING_USAGE:
            return f"usage rising to {self.traffic[0].script.usage:,} tokens"
        return situation.words

    def _why_not(self, situation: Situation) -> str:
        needs = Situation.HIGH_USAGE if situation is Situation.COMPACTION else situation
        if needs in with_dependents(self.unwanted):
            return "left out on request" if self.recipe else "not asked for"
        unmoved = situation is Situation.NEXT_DAY and Situation.CLOCK in self.not_survived
        if needs in with_dependents(self.not_survived) or unmoved:
            return "left out"
        if self.traffic[0].unfinished or any(situation in one.stuck_at for one in self.traffic):
            return _ENDED_EARLY
        if situation in (Situation.CLOCK, Situation.NEXT_DAY, Situation.RESUME):
            return self._why_not_the_process(situation)
        return self._why_not_the_requests(situation)

    def _why_not_the_process(self, situation: Situation) -> str:
        if self.recipe is None:
            return "only with onehead probe"
        if situation is not Situation.RESUME:
            return "left out on request" if Situation.CLOCK in self.unwanted else _UNMOVED
        if not self.recipe.once_a_turn:
            return "only with {prompt} in the command"
        if self.recipe.serve:
            return "a service runs throughout"
        return "the requests were not seen to come from the command's own processes"

    def _why_not_the_requests(self, situation: Situation) -> str:
        script = self.traffic[0].script
        seen = script.seen
        if situation in TOOL_SITUATIONS:
            if not seen.offered:
                return "the agent offers no tools"
            if seen.drops_calls:
                return "the agent drops failed calls; try --tool NAME"
        # A chat loop may leave before the hard turns. Each has its mark in the plan.
        planned = (getattr(turn.plan, situation.name.lower()) for turn in script.turns)
        if situation in HARD_TURNS and not any(planned):
            return _ENDED_EARLY
        looped = sum(turn.steps for turn in script.turns if turn.plan.long_loop)
        if situation is Situation.LONG_LOOP and looped:
            return f"the agent ended it after {counted(looped, 'step')}"
        if situation in TOOL_SITUATIONS or situation is Situation.EMPTY_REPLY:
            return "the agent's requests do not allow it"
        retries = all(ask.api.retries_rate_limit for ask in seen.carriers)
        if situation is Situation.RATE_LIMIT and not retries:
            return "this API's client does not retry"
        if situation is Situation.RISING_USAGE and Situation.COMPACTION in seen.reached:
            return "the agent had already compacted"
        if situation is Situation.COMPACTION:
            return f"none followed a usage of {script.usage:,} tokens"
        return "it did not come up"

    def _left_out(self, situation: Situation) -> str:
        what = f"did not carry on after {situation.words}, so it was run again without"
        advice = f" To skip it, pass --without {situation.key}."
        if situation is Situation.RATE_LIMIT:
            what = what.replace(" and its retry", "")
        elif situation is Situation.OVERFLOW:
            what = "did not carry on after a context overflow, so the run ends there"
        elif situation is Situation.CLOCK:
            what = (
                "forgot the conversation or stopped when its clock was moved, as it would if a "
                "session had expired, so it was run again unmoved"
            )
        elif situation is Situation.TOOL_STEP:
            what = what.replace(situation.words, "a call to an unknown tool")
            offered = list(self.traffic[0].script.seen.offered)
            names = ", ".join(offered[:_LISTED_TOOLS]) + ", ..." * (len(offered) > _LISTED_TOOLS)
            advice = f" To have tool steps checked, name a harmless one with --tool NAME: {names}."
        words = self.not_survived[situation].last_words.strip()
        said = f" Its last words: {visible(mask(words)[:200])}" if words else ""
        return f"Left out: the agent {what}.{advice}{said}"
