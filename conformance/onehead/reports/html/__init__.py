"""The report as one page, which loads nothing."""

import re
from collections.abc import Iterator, Sequence

from onehead.core import spec
from onehead.core.model import Cause, Finding, Result, Ruling, overall
from onehead.reports import wording
from onehead.reports.html.conversations import Conversations
from onehead.reports.html.evidence import evidence_html
from onehead.reports.html.markup import badge, escape, page, pre
from onehead.reports.html.terms import terms

__all__ = ["badge", "escape", "evidence_html", "page", "render"]

_MOST_OPEN = 5


def render(reports: Sequence[Ruling]) -> str:
    title = f"onehead {reports[0].examination.command}: {overall(reports)}"
    sections = (part for n, report in enumerate(reports) for part in _report(report, f"t{n}"))
    return page(title, "<main>\n" + "\n".join(sections) + "\n</main>")


def _report(report: Ruling, key: str) -> Iterator[str]:
    examination = report.examination
    findings = wording.ranked(report)
    anchors = {finding.cause: f"{key}-f{number}" for number, finding in enumerate(findings)}
    conversations = Conversations(report, key, anchors)
    yield (
        f"<header><h1>{badge(report.verdict)} onehead {examination.command} "
        f"<code>{escape(examination.target)}</code></h1>"
        f'<p class="quiet">{escape(wording.totals(report))} · {wording.settings(report)}</p>'
        f"{terms(wording.settings(report))}</header>"
    )
    yield from (f'<div class="card error">{pre(error)}</div>' for error in examination.errors)
    yield from (f'<div class="card fail">{escape(problem)}</div>' for problem in report.problems)
    yield from conversations.overview()
    if findings:
        order = ", costliest first" * any(finding.cost for finding in findings)
        yield f"<section><h2>Findings{order}</h2>"
        for number, finding in enumerate(findings):
            yield _finding(finding, f"{key}-f{number}", is_open=number < _MOST_OPEN)
        yield "</section>"
    yield from _what_to_do(report)
    if examination.cases:
        yield '<section><h2>Requirements</h2><ul class="requirements">'
        yield from (_requirement(report, result, anchors) for result in report.requirements)
        yield "</ul></section>"
    if remarks := wording.remarks(report):
        yield '<section><h2>Notes</h2><dl class="facts">'
        yield from (
            f"<div><dt>{label}</dt><dd>{escape(text)}</dd></div>" for label, text in remarks
        )
        yield f"</dl>{terms(' '.join(text for _, text in remarks))}</section>"
    yield from conversations.every_request()


def _finding(finding: Finding, anchor: str, *, is_open: bool) -> str:
    status, place = wording.status_of(finding), wording.place(finding)
    reason = f"<p>Accepted because: {escape(finding.reason)}</p>" if finding.reason else ""
    advice = " ".join(wording.advice(finding))
    labels = (row.label for row in finding.evidence)
    return (
        f'<details class="card finding {status}" id="{anchor}"{" open" * is_open}>'
        f"<summary>{badge(status)} <code>{finding.cause.requirement}</code> "
        f"<strong>{escape(finding.title)}</strong></summary>"
        f'<p class="quiet">{escape(place)}</p>{reason}{evidence_html(finding.evidence)}'
        f"{pre(finding.traceback) if finding.traceback else ''}<p>{_prose(advice)}</p>"
        f"{terms(' '.join([finding.message, place.partition(':')[0], advice, *labels]))}</details>"
    )


def _what_to_do(report: Ruling) -> Iterator[str]:
    again = report.examination.again if report.verdict == "fail" else ""
    steps = wording.next_steps(report)
    if steps or again:
        yield "<section><h2>What to do</h2>"
        for first, _, rest in (step.partition("\n") for step in steps):
            yield f"<p>{_prose(first)}</p>{pre(rest) if rest else ''}"
        if again:
            yield f"<p>Again: <code>{escape(again)}</code></p>"
        yield "</section>"


def _requirement(report: Ruling, result: Result, anchors: dict[Cause, str]) -> str:
    rule = spec.REQUIREMENTS[result.id]
    sentence = rule.function if report.examination.command == "check" else rule.wire
    outcome = escape(wording.outcome(result))
    if result.findings:
        outcome = f'<a href="#{anchors[result.findings[0].cause]}">{outcome}</a>'
    return (
        f"<li>{badge(result.status)} <code>{result.id}</code> <div>{outcome}"
        f'<p class="quiet">{_prose(sentence or "")}</p></div></li>'
    )


def _prose(text: str) -> str:
    return re.sub("`([^`]+)`", r"<code>\1</code>", escape(text))
