"""One page that loads nothing and runs no script. Every text in it goes through `escape`."""

import html
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from pathlib import Path

from onehead.core.model import Bar, Finding, Result, Row, Ruling, Strip, overall
from onehead.core.text import counted, visible, visible_lines
from onehead.reports import wording
from onehead.reports.lines import no_inline_command

_SIDE_BY_SIDE = ("given", "returned", "afterwards")
_PARTS = (("reused", "reused"), ("reread", "read again"), ("new", "new"))
_MOST_OPEN_ROWS = 400


def escape(text: str) -> str:
    escaped = no_inline_command(html.escape(visible(text)), "&#91;")
    return escaped.replace("::", "&#58;:")


def page(title: str, body: str) -> str:
    style = Path(__file__).with_name("page.css").read_text("utf-8")
    return (
        '<!doctype html>\n<html lang="en">\n<head>\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        '<meta http-equiv="Content-Security-Policy" '
        "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
        f"<title>{escape(title)}</title>\n<style>\n{style}</style>\n</head>\n"
        f"<body>\n{body}\n</body>\n</html>\n"
    )


def badge(status: str) -> str:
    return f'<span class="badge {escape(status)}">{escape(status)}</span>'


def evidence_html(rows: Sequence[Row]) -> str:
    """Labelled rows, with what was given and what came back side by side."""
    groups: list[tuple[str, list[Row]]] = []
    for row in rows:
        if row.label or not groups:
            groups.append((row.label, []))
        groups[-1][1].append(row)
    blocks = []
    for beside, run in groupby(groups, key=lambda group: group[0] in _SIDE_BY_SIDE):
        tag = "sides" if beside else "facts"
        items = (f"<div><dt>{escape(label)}</dt><dd>{_rows(its)}</dd></div>" for label, its in run)
        blocks.append(f'<dl class="{tag}">{"".join(items)}</dl>')
    return "".join(blocks)


def render(reports: Sequence[Ruling]) -> str:
    title = f"onehead {reports[0].examination.command}: {overall(reports)}"
    sections = (part for n, report in enumerate(reports) for part in _report(report, f"t{n}"))
    return page(title, "\n".join(sections))


def _rows(rows: Iterable[Row]) -> str:
    names = {"": "", "+": " added", "-": " removed", "~": " changed"}
    return "".join(
        f'<div class="row{names[row.mark]}"><span class="mark">{row.mark}</span>'
        + (f'<span class="role">{escape(row.role)}</span>' if row.role else "")
        + f"<code>{escape(row.text)}</code></div>"
        for row in rows
    )


def _pre(text: str) -> str:
    return "<pre>" + "\n".join(map(escape, visible_lines(text))) + "</pre>"


def _report(report: Ruling, key: str) -> Iterator[str]:
    examination = report.examination
    yield (
        f"<header><h1>{badge(report.verdict)} onehead {examination.command} "
        f"<code>{escape(examination.target)}</code></h1>"
        f'<p class="quiet">{escape(wording.totals(report))} · {wording.settings(report)}</p>'
        "</header>"
    )
    yield from (f'<div class="card error">{_pre(error)}</div>' for error in examination.errors)
    yield from (f'<div class="card fail">{escape(problem)}</div>' for problem in report.problems)
    if examination.cases:
        rows = "".join(_status_row(result, key) for result in report.requirements)
        yield f"<table>{rows}</table>"
    for result in report.requirements:
        for number, finding in enumerate(result.findings):
            yield _finding(finding, f"{key}-{result.id}-{number}", is_open=number < 2)
    if examination.again and report.verdict == "fail":
        yield f"<p>Again: <code>{escape(examination.again)}</code></p>"
    if remarks := wording.remarks(report):
        yield evidence_html([Row(label, remark) for label, remark in remarks])
    if steps := wording.next_steps(report):
        yield "<h2>What to do</h2><ul>"
        for first, _, rest in (step.partition("\n") for step in steps):
            yield f"<li>{escape(first)}{_pre(rest) if rest else ''}</li>"
        yield "</ul>"
    yield from _conversations(examination.strips)


def _status_row(result: Result, key: str) -> str:
    name = f"<code>{result.id}</code>"
    link = f'<a href="#{key}-{result.id}-0">{name}</a>' if result.findings else name
    quiet = "" if result.findings else ' class="quiet"'
    outcome = escape(wording.outcome(result))
    return f"<tr><td>{badge(result.status)}</td><td>{link}</td><td{quiet}>{outcome}</td></tr>"


def _finding(finding: Finding, anchor: str, *, is_open: bool) -> str:
    status = wording.status_of(finding)
    reason = f"<p>Accepted because: {escape(finding.reason)}</p>" if finding.reason else ""
    return (
        f'<details class="card {status}" id="{anchor}"{" open" * is_open}>'
        f"<summary>{badge(status)} <code>{finding.cause.requirement}</code> "
        f"<strong>{escape(finding.title)}</strong> "
        f'<span class="quiet">{escape(wording.place(finding))}</span></summary>'
        f"{reason}{evidence_html(finding.evidence)}"
        f"{_pre(finding.traceback) if finding.traceback else ''}"
        f"<p>{escape(' '.join(wording.advice(finding)))}</p></details>"
    )


def _conversations(strips: Sequence[Strip]) -> Iterator[str]:
    if not strips:
        return
    legend = " ".join(f'<i class="key {name}"></i> {words}' for name, words in _PARTS)
    yield f'<h2>Conversations</h2><p class="quiet">{legend}. Sizes are in characters. '
    yield "Click a request to see where it parts from the one before.</p>"
    open_rows = 0
    # Closed conversations cost the browser no layout, which keeps a long log usable.
    for strip in sorted(strips, key=lambda strip: not any(bar.causes for bar in strip.bars)):
        broken = dict.fromkeys(cause.requirement for bar in strip.bars for cause in bar.causes)
        is_open = open_rows < _MOST_OPEN_ROWS
        open_rows += len(strip.bars)
        longest = max(bar.reused + bar.reread + bar.new for bar in strip.bars) or 1
        yield (
            f'<details class="card strip"{" open" * is_open}><summary>'
            f"<code>{escape(strip.file)}</code> "
            f'<span class="quiet">{counted(len(strip.bars), "request")}, '
            f"from request {strip.bars[0].request}</span> "
            f'<span class="broken">{", ".join(broken)}</span></summary>'
        )
        yield from (_bar(bar, longest) for bar in strip.bars)
        yield "</details>"


def _bar(bar: Bar, longest: int) -> str:
    sizes = (bar.reused, bar.reread, bar.new)
    pieces = "".join(
        f'<i class="{name}" style="width:{size / longest:.1%}"></i>'
        for (name, _), size in zip(_PARTS, sizes, strict=True)
        if size
    )
    broken = ", ".join(dict.fromkeys(cause.requirement for cause in bar.causes))
    parent = "Starts a conversation" if bar.parent is None else f"Follows request {bar.parent}"
    amounts = ", ".join(f"{size:,} {words}" for (_, words), size in zip(_PARTS, sizes, strict=True))
    return (
        f'<details class="request"><summary><span>{bar.request}</span>'
        f'<span class="bar">{pieces}</span><span>{sum(sizes):,}</span>'
        f'<span><b class="broken">{broken}</b> {escape(bar.note)}</span></summary>'
        f'<p class="quiet">{parent}: {amounts}.</p>{evidence_html(bar.difference)}</details>'
    )
