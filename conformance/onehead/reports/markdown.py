"""Markdown for a job summary. Other people's text goes only into code spans and fences."""

import re
from collections.abc import Iterator, Sequence

from onehead.core.model import Ruling, Status
from onehead.reports import wording
from onehead.reports.lines import inert, plain
from onehead.reports.sections import sections_of
from onehead.reports.terminal import error_lines, result_lines, step_lines

_STATUS: dict[Status, str] = {
    "pass": "✅ pass",
    "fail": "❌ **fail**",
    "warn": "⚠️ warn",
    "known": "📌 known",
    "skip": "skip",
}
_VERDICT = {"pass": _STATUS["pass"], "fail": "❌ fail", "error": "❌ error"}


def render(reports: Sequence[Ruling]) -> str:
    return "\n\n".join(block for report in reports for block in _blocks(report)) + "\n"


def code(text: str) -> str:
    """A code span that is safe in a table cell too."""
    # Renderers disagree on an escaped pipe after a backslash, so no pipe is left to escape.
    drawn = inert(text).replace("|", "\\u007c")
    ticks = _longer_run(drawn, 1)
    return f"{ticks} {drawn} {ticks}" if "`" in drawn or not drawn.strip() else f"`{drawn}`"


def _blocks(report: Ruling) -> Iterator[str]:
    examination = report.examination
    sections = sections_of(report)
    first_remarks, last_remarks = wording.parted_remarks(report)
    target = code(sections.heading(report))
    yield f"## onehead {examination.command} {target}: {_VERDICT[report.verdict]}"
    if examination.errors:
        yield _fence(plain(error_lines(report)))
        if not examination.cases:
            return
    yield f"{wording.totals(report)} ({wording.settings(report)})"
    yield from _remarks(first_remarks)
    if overview := plain(sections.lines_before(report)):
        yield _fence(overview)
    rows = [
        f"| {_STATUS[result.status]} | `{result.id}` | {code(wording.outcome(result))} |"
        for result in report.requirements
    ]
    yield "\n".join(["| status | requirement | outcome |", "|---|---|---|", *rows])
    if report.problems:
        yield "\n".join(f"- {_STATUS['fail']} {code(problem)}" for problem in report.problems)
    for result in wording.ranked_results(report):
        yield f"### {_STATUS[result.status]} `{result.id}`"
        yield _fence(plain(result_lines(report, result)))
    if drawn := plain(sections.lines_after(report, verbose=False)):
        yield _fence(drawn)
    yield from _remarks(last_remarks)
    if steps := wording.next_steps(report):
        yield "### What to do"
        yield _fence(plain(line for step in steps for line in step_lines(step)))


def _remarks(remarks: Sequence[wording.Remark]) -> Iterator[str]:
    if remarks:
        yield "\n".join(f"- {label}: {code(remark)}" for label, remark in remarks)


def _fence(text: str) -> str:
    ticks = _longer_run(text, 3)
    return f"{ticks}text\n{text.rstrip()}\n{ticks}"


def _longer_run(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])
