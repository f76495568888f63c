"""The report as one page, which loads nothing."""

import re
from collections.abc import Hashable, Iterator, Sequence

from onehead.core import spec
from onehead.core.model import Finding, Result, Ruling, overall
from onehead.reports import wording
from onehead.reports.html.differences import evidence_html
from onehead.reports.html.markup import badge, escape, page, pre
from onehead.reports.html.terms import terms
from onehead.reports.sections import Anchors, Sections, sections_of

__all__ = ["badge", "escape", "evidence_html", "page", "render"]

_MOST_OPEN, _MOST_WHOLE = 5, 100


def render(reports: Sequence[Ruling]) -> str:
    title = f"onehead {reports[0].examination.command}: {overall(reports)}"
    sections = (part for n, report in enumerate(reports) for part in _report(report, f"t{n}"))
    return page(title, "<main>\n" + "\n".join(sections) + "\n</main>")


def _report(report: Ruling, key: str) -> Iterator[str]:
    examination = report.examination
    sections = sections_of(report)
    first_remarks, last_remarks = wording.parted_remarks(report)
    faults: dict[Hashable, list[Finding]] = {}
    for finding in wording.ranked(report):
        faults.setdefault(sections.fault(finding), []).append(finding)
    cards = sorted(faults.values(), key=wording.gravity)
    anchors = {
        finding.cause: f"{key}-f{number}" + f"-{place}" * bool(place)
        for number, card in enumerate(cards)
        for place, finding in enumerate(card)
    }
    before, after = sections.page_parts(report, key, anchors)
    yield (
        f"<header><h1>{badge(report.verdict)} onehead {examination.command} "
        f"<code>{escape(sections.heading(report))}</code></h1>"
        f'<p class="quiet">{escape(wording.totals(report))} · {wording.settings(report)}</p>'
        f"{terms(wording.settings(report))}</header>"
    )
    yield from (f'<div class="card error">{pre(error)}</div>' for error in examination.errors)
    yield from (f'<div class="card fail">{escape(problem)}</div>' for problem in report.problems)
    yield from (f'<div class="card warn">{escape(text)}</div>' for _, text in first_remarks)
    yield before
    if cards:
        order = ", costliest first" if any(card[0].cost for card in cards) else ""
        yield f"<section><h2>Findings{order}</h2>"
        for number, card in enumerate(cards):
            yield _card(card, anchors, sections, is_open=number < _MOST_OPEN)
        yield "</section>"
    yield from _what_to_do(report)
    if examination.cases:
        yield '<section><h2>Requirements</h2><ul class="requirements">'
        yield from (_requirement(report, result, anchors) for result in report.requirements)
        yield "</ul></section>"
    if last_remarks:
        yield '<section><h2>Notes</h2><dl class="facts">'
        yield from (
            f"<div><dt>{label}</dt><dd>{escape(text)}</dd></div>" for label, text in last_remarks
        )
        yield f"</dl>{terms(' '.join(text for _, text in last_remarks))}</section>"
    yield after


def _card(findings: list[Finding], anchors: Anchors, sections: Sections, *, is_open: bool) -> str:
    """The first finding in full, and under it each of the others with its own example."""
    finding, *others = findings
    status, advice = wording.status_of(finding), " ".join(wording.advice(finding))
    title, total, also = finding.title, "", ""
    if others:
        is_one_each = len({one.file for one in findings}) == len(findings)
        title = f"{finding.message} (in {len(findings):,} {'files' if is_one_each else 'places'})"
        examples = "".join(
            f'<li><details id="{anchors[other.cause]}"><summary>{escape(wording.place(other))}'
            f"</summary>{_example(other, is_whole=number < _MOST_WHOLE)}</details></li>"
            for number, other in enumerate(others)
        )
        also = (
            f"<details><summary>Also in {len(others):,} more</summary><ul>{examples}</ul></details>"
        )
    if others and finding.cost:
        total = f"<p>Read again in all: <b>{sections.cost_of(findings)}</b>. The costliest:</p>"
    place, labels = wording.place(finding), (row.label for row in finding.evidence)
    return (
        f'<details class="card finding {status}" id="{anchors[finding.cause]}"{" open" * is_open}>'
        f"<summary>{badge(status)} <code>{finding.cause.requirement}</code> "
        f'<strong>{escape(title)}</strong></summary>{total}<p class="quiet">{escape(place)}</p>'
        f"{_example(finding, is_whole=True)}<p>{_prose(advice)}</p>{also}"
        f"{terms(' '.join([finding.message, place.partition(':')[0], advice, *labels]))}</details>"
    )


def _example(finding: Finding, *, is_whole: bool) -> str:
    reason = f"<p>Accepted because: {escape(finding.reason)}</p>" if finding.reason else ""
    rows = [row if is_whole else row._replace(whole="") for row in finding.evidence]
    return reason + evidence_html(rows) + (pre(finding.traceback) if finding.traceback else "")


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


def _requirement(report: Ruling, result: Result, anchors: Anchors) -> str:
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
