"""What each provider answers with a 400. spec/refusals.json has each rule's error and source."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from onehead.checking.refusals import anthropic, converse, gemini, openai, responses
from onehead.checking.refusals.common import Refusal
from onehead.core import spec
from onehead.core.model import Json, Severity

RULES: dict[str, Callable[[list[Json]], Iterable[Refusal]]] = {
    "openai": openai.refusals,
    "responses": responses.refusals,
    "anthropic": anthropic.refusals,
    "gemini": gemini.refusals,
    "converse": converse.refusals,
}
"""By format. Each takes any JSON for a message."""


class Rule(NamedTuple):
    words: str
    fix: str
    severity: Severity = "fail"
    error: str = ""
    """The provider's own words, where a report has them."""
    source: str = ""


def rule_named(kind: str, form: str) -> Rule:
    data = spec.read("refusals.json")
    return Rule(**data["kinds"][kind], **data["formats"].get(form, {}).get(kind, {}))


def is_refused(messages: list[Json], form: str) -> bool:
    found = RULES[form](messages) if form in RULES else ()
    return any(rule_named(refusal.kind, form).severity == "fail" for refusal in found)
