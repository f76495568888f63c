"""The violations that have one cause, and the examples that stand for them."""

from dataclasses import dataclass, field

from onehead.checking import evidence
from onehead.checking.case import Case
from onehead.checking.effects import ANY_TEXT, is_varying, site_of
from onehead.checking.example import follows_an_edit
from onehead.checking.traits import LONG_TEXT, MANY_MESSAGES, Traits
from onehead.checking.trigger import trigger_of
from onehead.checking.values import encoded
from onehead.checking.violation import Violation
from onehead.core.model import Cause, Finding, Json, Row

ANY_INPUT = "shows for more kinds of input than have examples"
_MOST_TEXTS = 8
_MOST_OTHER_TRIGGERS = 3


@dataclass
class Example:
    violation: Violation
    """Its `call.case` is the smallest that was found."""
    scope: Traits | None
    """The traits that set it off. None if that takes earlier calls, and so any case may show it."""
    repeats: bool = True
    result: str = ""
    """What the call gave, with the volatile parts masked. Empty in a baseline of format 1."""

    @property
    def needs_an_edit(self) -> bool:
        before = self.violation.call.case.before
        return self.violation.requirement == "stable-head" and len(before) == 1 and before[0].spoil

    @property
    def trigger(self) -> str:
        if self.violation.requirement == "head-survives":
            return "a later step of a conversation"
        if self.needs_an_edit:
            return "an edited result"
        return trigger_of(self.violation.call, self.scope) if self.scope else "earlier calls"

    def covers(self, violation: Violation, traits: Traits) -> bool:
        if self.needs_an_edit:
            return follows_an_edit(violation.call)
        if self.scope is None:
            return True
        return self.scope.within(traits) and not (
            self.result and _is_far_smaller(violation.call.case, self.violation.call.case)
        )

    def to_json(self) -> dict[str, Json]:
        stored = {"kind": self.violation.kind, "case": self.violation.call.case.to_json()}
        return stored | {"result": self.result} | ({} if self.repeats else {"repeats": False})


@dataclass
class OpenFinding:
    """A finding that is still gathering violations."""

    cause: Cause
    examples: list[Example]
    known: bool = False
    effects: set[str] | None = field(default_factory=set)
    """All that it was seen to do. None for a baseline entry of format 1, which does not say."""
    count: int = 0
    remarks: tuple[Row, ...] = ()

    @property
    def violation(self) -> Violation:
        return self.examples[0].violation

    def is_like(self, violation: Violation) -> bool:
        """Changes to the input are one cause, whether to the list or to a message in it."""
        if self.cause.requirement != violation.requirement:
            return False
        if self.effects is None:
            return self.cause.kind == violation.kind
        return violation.requirement == "no-mutation" or (
            self.cause.kind == violation.kind and site_of(self.violation) == site_of(violation)
        )

    def covers(self, violation: Violation, traits: Traits) -> bool:
        """Whether the case is of a class that sets this fault off."""
        return ANY_INPUT in (self.effects or ()) or any(
            example.covers(violation, traits) for example in self.examples
        )

    def unlisted(self, effects: set[str]) -> set[str]:
        """Those of the effects that a baseline has not accepted."""
        if not self.known or self.effects is None:
            return set()
        is_open = ANY_TEXT in self.effects
        return {e for e in effects - self.effects if not (is_open and _is_a_text(e))}

    def take(self, effects: set[str]) -> None:
        self.count += 1
        if self.effects is not None and not self.known:
            self.effects |= effects

    def closed(self) -> Finding:
        violation, call = self.violation, self.violation.call
        message = violation.message
        if not self.examples[0].repeats:
            message += ", though not when the calls were made again"
        return Finding(
            self.cause,
            message,
            violation.severity,
            max(1, self.count),
            (*evidence.rows(violation), *self.remarks, *self._other_triggers()),
            violation.advice,
            call.answer.error if call.result is None else "",
            call.case.to_json(),
            examples=tuple(example.to_json() for example in self.examples),
            effects=self._listed_effects(),
        )

    def _other_triggers(self) -> list[Row]:
        others = list(dict.fromkeys(example.trigger for example in self.examples))[1:]
        if len(others) > _MOST_OTHER_TRIGGERS:
            others[_MOST_OTHER_TRIGGERS - 1 :] = ["… and other kinds of input"]
        return [Row("" if number else "also for", words) for number, words in enumerate(others)]

    def _listed_effects(self) -> tuple[str, ...]:
        effects = self.effects or set()
        texts = set(filter(_is_a_text, effects))
        varies = any(is_varying(example.result) for example in self.examples)
        if texts and (varies or len(texts) > _MOST_TEXTS):
            effects = effects - texts | {ANY_TEXT}
        return tuple(sorted(effects))


def _is_a_text(effect: str) -> bool:
    return effect.startswith("adds the text")


def _is_far_smaller(case: Case, example: Case) -> bool:
    """An example is as small as its fault allows, so half of a large one shows another fault."""
    least = (MANY_MESSAGES, LONG_TEXT, 50 * LONG_TEXT)
    sizes = zip(_sizes(case), _sizes(example), least, strict=True)
    return any(large > 2 * small and large > floor for small, large, floor in sizes)


def _sizes(case: Case) -> tuple[int, int, int]:
    return len(case.messages), len(case.block or ""), len(encoded(case.messages))
