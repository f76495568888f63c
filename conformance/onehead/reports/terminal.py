"""The report that people read, in a terminal or a log."""

from collections.abc import Iterable, Iterator, Sequence
from typing import TextIO

from onehead.core import spec
from onehead.core.model import Finding, Result, Row, Ruling, Status
from onehead.core.text import counted, visible_lines
from onehead.reports import wording
from onehead.reports.lines import Line, inert, paragraph, plain
from onehead.reports.sections import sections_of

_STYLES: dict[Status, str] = {
    "pass": "green",
    "fail": "bold red",
    "warn": "yellow",
    "known": "cyan",
    "skip": "dim",
}
_MARK_STYLES = {"": "", "+": "red", "-": "yellow", "~": "magenta"}
_NEVER_TRIED = ("ignored on request", "not visible in a function", "not visible in requests")
_IN_FULL, _IN_BRIEF = 3, 12


def plain_text(report: Ruling) -> str:
    return plain([*report_lines(report), *error_lines(report)])


def print_lines(lines: Iterable[Line], stream: TextIO) -> None:
    if not stream.isatty():
        # Rich is slow to import, and has nothing to add here.
        stream.writelines(f"{plain([line])}\n" for line in lines)
        stream.flush()
        return
    from rich.console import Console
    from rich.text import Text

    console = Console(file=stream, force_terminal=True, soft_wrap=True)
    texts = []
    for line in lines:
        whole = "".join(text for text, _ in line)
        # A command could be split across spans, so a line that needs drawing loses its styles.
        texts.append(Text.assemble(*line) if inert(whole) == whole else Text(inert(whole)))
        texts[-1].rstrip()
    if texts:
        console.print(Text("\n").join(texts))


def report_lines(report: Ruling, *, verbose: bool = False) -> Iterator[Line]:
    examination = report.examination
    if examination.errors and not examination.cases:
        return
    sections = sections_of(report)
    first_remarks, last_remarks = wording.parted_remarks(report)
    yield [
        (f"onehead {examination.command} ", ""),
        (sections.heading(report), "bold"),
        (f"   {wording.settings(report)}", "dim"),
    ]
    yield []
    yield from _remark_lines(first_remarks)
    yield from sections.lines_before(report)
    yield from _status_lines(report.requirements)
    for result in wording.ranked_results(report):
        yield from result_lines(report, result, verbose=verbose)
    yield from sections.lines_after(report, verbose=verbose)
    yield from _remark_lines(last_remarks)
    for problem in report.problems:
        yield [("FAIL ", _STYLES["fail"]), (problem, "")]
        yield []
    if report.problems and examination.again:
        yield from _again_lines(report)
    if steps := wording.next_steps(report):
        yield [("What to do", "bold")]
        yield from (line for step in steps for line in step_lines(step))
        yield []
    yield [(wording.totals(report), "bold green" if report.verdict == "pass" else "bold red")]


def _remark_lines(remarks: Sequence[wording.Remark]) -> Iterator[Line]:
    for label, remark in remarks:
        first, *rest = paragraph(remark, " " * 11) or [[("", "")]]
        yield [
            (f"{label:<11}", "yellow" if label == "warning" else "dim"),
            (first[0][0].strip(), ""),
        ]
        yield from rest
    if remarks:
        yield []


def verdict_line(report: Ruling) -> Line:
    """One target of several."""
    examination = report.examination
    caveat = f"; {examination.caveat}" if examination.caveat else ""
    return [(f"{report.verdict:<6}", "bold"), (examination.target + caveat, "")]


def error_lines(report: Ruling, target: str = "") -> Iterator[Line]:
    for error in report.examination.errors:
        yield from message_lines(target, error)


def message_lines(lead: str, message: str) -> Iterator[Line]:
    first, *rest = visible_lines(message)
    yield [(f"onehead: {lead}", "bold red"), (first, "")]
    yield from ([(f"  {line}", "")] for line in rest)


def result_lines(report: Ruling, result: Result, *, verbose: bool = False) -> Iterator[Line]:
    """One requirement's findings: the first few in full, the others a line each."""
    news = [finding for finding in result.findings if verbose or not finding.known]
    # A function's fault often shows for several classes of input, and one example will do.
    firsts = {(f.cause.kind, f.file, f.request): f for f in reversed(news)}.values()
    in_full = news if verbose else [f for f in news if f in firsts][:_IN_FULL]
    told: list[list[str]] = []
    for finding in in_full:
        alike = [
            f for f in news if f not in in_full and f.case and f.cause[:2] == finding.cause[:2]
        ]
        news = [f for f in news if f not in alike]
        yield from finding_lines(finding, alike)
        if (advice := wording.advice(finding)) not in told:
            told.append(advice)
            yield from (line for sentence in advice for line in paragraph(sentence))
            yield []
    others = [f for f in result.findings if (f.known or f in news) and f not in in_full]
    for finding in others[:_IN_BRIEF]:
        yield [*_heading(finding), (f"   {wording.place(finding)}", "dim")]
        yield from paragraph(finding.reason or finding.question, " " * 6, "dim")
    if len(others) > _IN_BRIEF:
        yield [(f"{counted(len(others) - _IN_BRIEF, 'more finding')}: --verbose shows all", "dim")]
    if others:
        yield []
    if in_full and report.examination.again:
        yield from _again_lines(report)


def _again_lines(report: Ruling) -> list[Line]:
    return [[("  Again: ", "dim"), (report.examination.again, "")], []]


def finding_lines(finding: Finding, alike: Sequence[Finding] = ()) -> Iterator[Line]:
    yield _heading(finding)
    if place := wording.place(finding):
        yield [(f"  {place}", "dim")]
    yield from ([(f"  another {wording.place(other)}", "dim")] for other in alike[:_IN_FULL])
    if len(alike) > _IN_FULL:
        yield [(f"  and {len(alike) - _IN_FULL} more: --verbose shows all", "dim")]
    if finding.reason:
        yield from paragraph(f"Accepted because: {finding.reason}", style="dim")
    yield []
    yield from evidence_lines(finding.evidence)
    if finding.evidence:
        yield []
    if finding.traceback:
        yield from ([("  | ", "dim"), (line, "")] for line in visible_lines(finding.traceback))
        yield []


def evidence_lines(rows: tuple[Row, ...]) -> Iterator[Line]:
    label_width = max((len(row.label) for row in rows), default=0)
    role_width = max((len(row.role) for row in rows), default=0)
    for row in rows:
        style = _MARK_STYLES[row.mark]
        role = f"{row.role:<{role_width}}  " if row.role else ""
        yield [
            (f"  {row.label:<{label_width}} ", "dim"),
            (f"{row.mark or ' '} {role}{row.text}", style),
        ]


def _heading(finding: Finding) -> Line:
    status = wording.status_of(finding)
    return [
        (f"{status.upper()} {finding.cause.requirement}", _STYLES[status]),
        (f"   {finding.title}", "" if finding.known else "bold"),
    ]


def step_lines(step: str) -> Iterator[Line]:
    """Lines after the first are commands or code, which wrapping would break."""
    first, *rest = visible_lines(step)
    for number, line in enumerate(paragraph(first, "    ")):
        yield line if number else [("  - " + line[0][0].lstrip(), "")]
    yield from ([(f"      {line}", "")] for line in rest)


def _status_lines(results: Sequence[Result]) -> Iterator[Line]:
    judged = [result for result in results if result.reason not in _NEVER_TRIED]
    for core in (True, False):
        if group := [r for r in judged if spec.REQUIREMENTS[r.id].core == core]:
            yield from map(_status_line, group)
            yield []
    for reason in _NEVER_TRIED:
        if names := [result.id for result in results if result.reason == reason]:
            yield [(f"  skip  {reason}: {', '.join(names)}", "dim")]
    if len(judged) < len(results):
        yield []


def _status_line(result: Result) -> Line:
    word = result.status.upper() if result.status in ("fail", "warn") else result.status
    return [
        (f"  {word:<6}", _STYLES[result.status]),
        (f"{result.id:<19}", "dim" if result.status == "skip" else ""),
        (wording.outcome(result), "" if result.findings else "dim"),
    ]
