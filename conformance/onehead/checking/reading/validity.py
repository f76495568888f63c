"""Valid in, valid out: which of a provider's refusals are the function's doing."""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from operator import attrgetter

from onehead.checking import markers
from onehead.checking.reading.transcript import Unit, transcript
from onehead.checking.refusals import RULES, Rule, gemini, responses, rule_named
from onehead.checking.refusals.common import Named, Refusal, unpaired
from onehead.checking.values import content_text, encoded
from onehead.core.model import Json

__all__ = ["BROUGHT_ALONG", "Refusal", "Rule", "of_a_result", "rule_of"]
BROUGHT_ALONG = "-as-given"
"""Ends the kind of a refusal that the history brought along, which only warns."""
_EMPTY = ("empty-text", "empty-message")


def rule_of(kind: str, form: str) -> Rule:
    rule = rule_named(kind.removesuffix(BROUGHT_ALONG), form)
    if kind.endswith(BROUGHT_ALONG):
        return rule._replace(
            words=f"{rule.words}, which the history brought along", severity="warn"
        )
    return rule


def of_a_result(
    history: list[Json], form: str, result: list[Json], returns: str, start: int = 0
) -> list[Refusal]:
    """The messages before `start` are not judged."""
    if returns not in RULES:
        now = list(_unpaired(result, form)) if len(history) > 1 else []
        return now if now and len(now) > len(list(_unpaired(history, form))) else []
    found = [*RULES[returns](result), *_lost(history, form, result, returns)]
    found = [refusal for refusal in found if refusal.at >= start]
    if not found:
        return []
    units = transcript(history, form)
    had = {*_had(history, form, returns, {refusal.kind for refusal in found}), *_ends(units)}
    found = [refusal for refusal in found if refusal.kind not in had]
    counts = Counter(refusal.kind for refusal in found)
    invited = {
        **dict.fromkeys(_EMPTY, sum(counts[kind] for kind in _EMPTY) <= _empties(history, units)),
        **dict.fromkeys(("too-many-markers", "marker-order"), markers.has_markers(history)),
        "call-opens": counts["call-opens"] <= _calls_after_no_user(units),
    }
    return [r._replace(kind=r.kind + BROUGHT_ALONG) if invited.get(r.kind) else r for r in found]


def _had(history: list[Json], form: str, returns: str, kinds: set[str]) -> Iterator[str]:
    """Nothing is promised for what the history has too, unless it is only a warning there."""
    own = RULES[form](history) if form in RULES else _unpaired(history, form)
    for kind in kinds & {refusal.kind for refusal in (*own, *gemini.unsigned(history))}:
        if rule_named(kind, form).severity in ("fail", rule_named(kind, returns).severity):
            yield kind


def _unpaired(messages: list[Json], form: str) -> Iterator[Refusal]:
    """All that is asked of a format which goes to no provider."""
    units = transcript(messages, form)
    calls, results = (
        [Named(unit.id, unit.at, None) for unit in units if unit.sort == sort]
        for sort in ("call", "result")
    )
    return unpaired(calls, results)


def _lost(history: list[Json], form: str, result: list[Json], returns: str) -> Iterator[Refusal]:
    """What a provider asks back only if it gave it."""
    if returns == form == "responses":
        yield from responses.lost_reasoning(history, result)
    if returns == "gemini" and (lost := list(gemini.unsigned(result))):
        written = encoded(history)
        yield from (
            lost if b'"thoughtSignature"' in written or b'"thought_signature"' in written else ()
        )
    if returns == "anthropic" and form in ("anthropic", "ai-sdk"):
        was, now = _open_step(history, form), _open_step(result, returns)
        is_signed = form == "anthropic" or any('"signature"' in unit.text for unit in was)
        thinks = [any(unit.sort == "reasoning" for unit in step) for step in (was, now)]
        if now and is_signed and thinks == [True, False]:
            yield Refusal("reasoning-lost", now[0].at)


def _open_step(messages: list[Json], form: str) -> list[Unit]:
    """The last reply, if nothing follows it but its results. A step has few messages."""
    start = max(0, len(messages) - 200)
    last = transcript(messages[-1:], form)
    if not last or last[-1].role != "tool":
        return []
    runs = [list(run) for _, run in groupby(transcript(messages[start:], form), attrgetter("role"))]
    replies = [run for run in runs if run[0].role == "assistant"]
    return [unit._replace(at=start + unit.at) for run in replies[-1:] for unit in run]


def _spoken(units: list[Unit]) -> list[Unit]:
    return [unit for unit in units if unit.role != "system" and unit.sort != "blank"]


def _ends(units: list[Unit]) -> Iterator[str]:
    """A warning about how the history itself starts or ends would say nothing of the function."""
    if any(unit.role == "assistant" for unit in _spoken(units)[:1]):
        yield "opens-with-a-reply"
    if any(unit.text != unit.text.rstrip() for unit in units if unit.role == "assistant"):
        yield "prefill-space"


def _empties(history: list[Json], units: list[Unit]) -> int:
    """How many empty texts the messages and results with nothing in them could give."""
    count = sum(max(1, len(u.pieces)) for u in units if u.sort == "result" and not u.gist)
    for at, message in groupby(units, attrgetter("at")):
        sorts = [unit.sort for unit in message]
        says_nothing = "blank" in sorts or content_text(history[at]) == ""
        count += len(sorts) if says_nothing and {*sorts} <= {"blank", "reasoning"} else 0
    return count


def _calls_after_no_user(units: list[Unit]) -> int:
    messages = [list(message) for _, message in groupby(_spoken(units), attrgetter("at"))]
    speakers = ["assistant", *(message[-1].role for message in messages)]
    has_a_call = (any(unit.sort == "call" for unit in message) for message in messages)
    return sum(
        calls and before == "assistant" for calls, before in zip(has_a_call, speakers, strict=False)
    )
