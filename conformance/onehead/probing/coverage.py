"""Says which situations an agent really went through, and what was left out."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from onehead.core.model import Examination
from onehead.core.text import visible
from onehead.probing.conversation import TOOL_SITUATIONS, Situation
from onehead.probing.provider import Traffic
from onehead.probing.trouble import refused

_WORDS = {
    Situation.TOOL_STEP: "a tool step",
    Situation.SEVERAL_STEPS: "several steps in a turn",
    Situation.PARALLEL_CALLS: "parallel calls",
    Situation.PLAIN_TURN: "a turn with no tool",
    Situation.RATE_LIMIT: "a 429 and its retry",
    Situation.PAUSE: "a pause",
    Situation.HIGH_USAGE: "high usage",
    Situation.COMPACTION: "a compaction",
    Situation.RESUME: "a new process",
    Situation.NEXT_DAY: "the next day",
}
_SHOWS_IN = {
    "no-append": Situation.TOOL_STEP,
    "stable-head": Situation.PAUSE,
    "head-survives": Situation.COMPACTION,
    "clock-once": Situation.PAUSE,
}
_LISTED_TOOLS = 8


@dataclass(frozen=True)
class Coverage:
    traffic: Sequence[Traffic]
    unwanted: Collection[Situation] = ()
    not_survived: Mapping[Situation, str] = field(default_factory=dict)
    """Each with the last line that the agent printed."""
    once_a_turn: bool = False

    def add_to(self, examination: Examination) -> None:
        reached = [s for s in Situation if any(s in t.script.seen.reached for t in self.traffic)]
        missed = {s: self._why_not(s) for s in Situation if s not in reached}
        by_reason: dict[str, list[str]] = {}
        for situation, reason in missed.items():
            by_reason.setdefault(reason, []).append(_WORDS[situation])
        examination.notes += [
            f"Reached: {', '.join(_WORDS[situation] for situation in reached) or 'nothing'}.",
            *(f"Not reached: {', '.join(words)} ({why})." for why, words in by_reason.items()),
            *map(self._left_out, self.not_survived),
            *dict.fromkeys(note for traffic in self.traffic for note in refused(traffic)),
        ]
        for requirement, situation in _SHOWS_IN.items():
            if situation in missed and examination.checked.get(requirement):
                examination.not_tried.setdefault(requirement, []).append(
                    f"after {_WORDS[situation]}"
                )
        examination.details |= {
            "reached": [situation.value for situation in reached],
            "not_reached": {situation.value: reason for situation, reason in missed.items()},
            "left_out": [situation.value for situation in self.not_survived],
            "unknown_routes": sorted({r for t in self.traffic for r in t.unknown_routes}),
            "apis": sorted({api for traffic in self.traffic for api in traffic.apis}),
        }

    def _why_not(self, situation: Situation) -> str:
        script = self.traffic[0].script
        seen = script.seen
        of_tools = situation in TOOL_SITUATIONS
        compaction = situation is Situation.COMPACTION
        of_restarts = situation in (Situation.RESUME, Situation.NEXT_DAY)
        needs = {situation, Situation.TOOL_STEP} if of_tools else {situation}
        needs = {Situation.HIGH_USAGE} if compaction else needs
        no_retry = not all(ask.api.retries_rate_limit for ask in seen.carriers)
        reasons = [
            (not needs.isdisjoint(self.unwanted), "left out on request"),
            (not needs.isdisjoint(self.not_survived), "left out"),
            (of_restarts and not self.once_a_turn, "only with {prompt} in the command"),
            (script.unfinished is not None, "the conversation ended early"),
            (of_tools and not seen.offered, "the agent offers no tools"),
            (of_tools and seen.drops_calls, "the agent drops failed calls; try --tool NAME"),
            (of_tools, "the agent's requests do not allow it"),
            (situation is Situation.RATE_LIMIT and no_retry, "this API's client does not retry"),
            (compaction, f"none followed a usage of {script.usage:,} tokens; --usage N sets that"),
        ]
        return next((reason for holds, reason in reasons if holds), "it did not come up")

    def _left_out(self, situation: Situation) -> str:
        what = _WORDS[situation]
        advice = f"--without {situation.value} saves that start."
        if situation is Situation.RATE_LIMIT:
            what = "a 429"
        elif situation is Situation.TOOL_STEP:
            what = "a call to an unknown tool"
            offered = list(self.traffic[0].script.seen.offered)
            names = ", ".join(offered[:_LISTED_TOOLS]) + ", ..." * (len(offered) > _LISTED_TOOLS)
            advice = f"To have tool steps checked, name a harmless one with --tool NAME: {names}."
        words = self.not_survived[situation].strip()
        said = f" Its last words: {visible(words[:200])}" if words else ""
        return (
            f"Left out: the agent did not carry on after {what}, so it was run again without. "
            + advice
            + said
        )
