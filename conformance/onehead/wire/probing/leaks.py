"""Judges what only a probe with two users can know: whose words a request may hold."""

from dataclasses import replace

from onehead.core.model import Cause, Finding, Row
from onehead.core.text import show
from onehead.wire.probing.traffic import Leak, Traffic
from onehead.wire.reports.examination import WireExamination

_REQUIREMENT = "history-intact"
_ADVICE = (
    "The model can repeat it to the wrong person. Something is shared that should be kept by user: "
    "a history, a summary, or a head that was built once and cached."
)


def with_leaks(examination: WireExamination, traffic: Traffic) -> WireExamination:
    """A leak takes the blame for what the rules make of the requests that it got into."""
    numbers = {id(exchange): n for n, exchange in enumerate(traffic.by_user, 1)}
    by_kind: dict[str, list[Leak]] = {}
    for leak in traffic.leaks:
        if id(leak.exchange) in numbers:
            by_kind.setdefault("id" if leak.mark == leak.owner else "words", []).append(leak)
    findings = [
        Finding(
            Cause(_REQUIREMENT, "leak-between-users", f"a user's {kind}"),
            f"a leak: one user's {kind} {'is' if kind == 'id' else 'are'} sent in a request for "
            "another user",
            count=len(leaks),
            evidence=_evidence(leaks[0]),
            advice=_ADVICE,
            request=numbers[id(leaks[0].exchange)],
        )
        for kind, leaks in by_kind.items()
    ]
    leaking = {numbers.get(id(leak.exchange)) for leak in traffic.leaks}
    others = [finding for finding in examination.findings if finding.request not in leaking]
    return replace(examination, findings=findings + others)


def _evidence(leak: Leak) -> tuple[Row, ...]:
    line = next(line for line in leak.text.split("\n") if leak.mark in line).strip()
    return (
        Row("request for", f"{leak.receiver}, in turn {leak.exchange.turn}"),
        Row("holds", show(line, line.index(leak.mark))),
        Row("which is of", leak.owner),
    )
