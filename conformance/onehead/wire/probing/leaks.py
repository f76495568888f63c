"""Judges what only a probe with two users can know: whose words a request may hold."""

from dataclasses import replace

from onehead.core.masking import mask
from onehead.core.model import Cause, Finding, Row
from onehead.core.text import show
from onehead.wire.probing.traffic import Leak, Traffic
from onehead.wire.reports.bars import Bar
from onehead.wire.reports.examination import WireExamination

_ID, _WORDS = "a user's id", "a user's words"
_MESSAGES = {
    _ID: "a leak: one user's id is sent in a request for another user",
    _WORDS: "a leak: one user's words are sent in a request for another user",
}
_ADVICE = (
    "The model can repeat it to the wrong person. Something is shared that should be kept by user: "
    "a history, a summary, or a head that was built once and cached."
)


def with_leaks(examination: WireExamination, traffic: Traffic) -> WireExamination:
    """A leak takes the blame for what the rules make of the requests that it got into."""
    numbers = {id(exchange): n for n, exchange in enumerate(traffic.by_user, 1)}
    leaking = {
        numbers[id(one.exchange)]: one for one in traffic.leaks if id(one.exchange) in numbers
    }
    by_cause: dict[Cause, list[int]] = {}
    for number, leak in leaking.items():
        by_cause.setdefault(_cause(leak), []).append(number)
    findings = [
        Finding(
            cause,
            _MESSAGES[cause.trigger],
            count=len(requests),
            evidence=_evidence(leaking[requests[0]]),
            advice=_ADVICE,
            request=requests[0],
        )
        for cause, requests in by_cause.items()
    ]
    heirs = {
        finding.cause: _cause(leaking[finding.request])
        for finding in examination.findings
        if finding.request in leaking
    }
    for bar in (bar for strip in examination.strips for bar in strip.bars):
        _hand_over(bar, heirs, leaking.get(bar.request))
    others = [finding for finding in examination.findings if finding.cause not in heirs]
    return replace(examination, findings=findings + others)


def _cause(leak: Leak) -> Cause:
    return Cause("history-intact", "leak-between-users", _ID if leak.mark == leak.owner else _WORDS)


def _hand_over(bar: Bar, heirs: dict[Cause, Cause], leak: Leak | None) -> None:
    """A request that kept a cause with no finding would be put down to an ignored requirement."""
    causes = (heirs.get(cause, cause) for cause in bar.causes)
    shown = dict(zip(causes, bar.differences, strict=False))
    if leak:
        shown[_cause(leak)] = _evidence(leak)
    if shown:
        bar.causes, bar.differences = tuple(shown), tuple(shown.values())
    bar.blamed = bar.blamed and heirs.get(bar.blamed, bar.blamed)


def _evidence(leak: Leak) -> tuple[Row, ...]:
    line = next(line for line in leak.text.split("\n") if leak.mark in line).strip()
    return (
        Row("request for", f"{leak.receiver}, in turn {leak.exchange.turn}"),
        Row("holds", show(line, line.index(leak.mark)), whole=mask(line)),
        Row("which is of", leak.owner),
    )
