"""Gathers the verdicts on a log's requests into one finding a cause, and into strips."""

from collections import defaultdict

from onehead.auditing import evidence
from onehead.auditing.judge import Step
from onehead.auditing.lineage.link import Link
from onehead.auditing.rules.violation import Violation
from onehead.core.model import Bar, Cause, Finding, Strip

_DOUBT = (
    "Only an opening message ties these two requests, and many chats open alike. If they are "
    "one conversation, a longer recording will fail. "
)
_NOT_A_CHANGE = ("blank-head", "date-in-head", "block-missing")


def findings(steps: list[Step], file: str, label: str | None) -> list[Finding]:
    """`label` is the log's name in a baseline, if it has one."""
    by_cause: dict[Cause, dict[Link, Violation]] = defaultdict(dict)
    for step in steps:
        for violation in step.violations:
            by_cause[_cause(violation, label)].setdefault(step.link, violation)
    return [_finding(cause, seen, file) for cause, seen in by_cause.items()]


def strips(steps: list[Step], file: str, label: str | None) -> list[Strip]:
    bars: dict[Link, list[Bar]] = defaultdict(list)
    for step in steps:
        bars[step.link.root].append(_bar(step, label))
    return [Strip(file, tuple(row)) for row in bars.values()]


def _cause(violation: Violation, label: str | None) -> Cause:
    part = violation.old or violation.new
    if violation.fault.requirement == "stable-tools":
        subject = "tools"
    elif violation.kind == "tail-dropped":
        subject = "a clock" if violation.likely else "a text"
    elif part is None or violation.kind in ("block-missing", "history-forgotten", "window-slides"):
        subject = "a conversation"
    elif part.kind in ("call", "result"):
        subject = f"tool {part.kind}"
    else:
        subject = "marked text" if part.marked else f"{part.role} {part.kind}"
    trigger = f"{subject} in {label}" if label else subject
    return Cause(violation.fault.requirement, violation.kind, trigger)


def _finding(cause: Cause, seen: dict[Link, Violation], file: str) -> Finding:
    sure = [pair for pair in seen.items() if not pair[1].doubtful]
    link, violation = sure[0] if sure else next(iter(seen.items()))
    fault = violation.fault
    costly = violation.kind not in _NOT_A_CHANGE
    reread = sum(evidence.reading(each)[1] for each in seen) if costly else 0
    cost = [evidence.cost(reread, len(seen))] if reread else []
    return Finding(
        cause,
        fault.message,
        severity=fault.severity if sure else "warn",
        count=len(seen),
        evidence=(*evidence.rows(violation, link), *cost),
        advice=fault.advice if sure else _DOUBT + fault.advice,
        file=file,
        request=link.request.number,
        line=link.request.line,
        details=evidence.facts(violation, link, reread),
    )


def _bar(step: Step, label: str | None) -> Bar:
    link = step.link
    reused, reread, new = evidence.reading(link)
    changes = [v for v in step.violations if v.old]
    if changes:
        difference = evidence.rows(changes[0], link)
    else:
        difference = evidence.divergence(link) if reread else ()
    return Bar(
        link.request.number,
        link.parent.request.number if link.parent else None,
        reused,
        reread,
        new,
        note=step.excuse,
        causes=tuple(dict.fromkeys(_cause(v, label) for v in step.violations)),
        difference=difference,
    )
