"""The sentences that every format says alike."""

from collections import Counter
from collections.abc import Sequence

from onehead.core import spec
from onehead.core.model import Finding, Result, Ruling, Status
from onehead.core.text import as_flags, counted

Remark = tuple[str, str]
"""A label and a text."""
STATUS_WORDS: dict[Status, str] = {
    "fail": "failed",
    "warn": "warned",
    "known": "known",
    "pass": "passed",
    "skip": "skipped",
}


def status_of(finding: Finding) -> Status:
    return "known" if finding.known else finding.severity


def ranked(report: Ruling) -> list[Finding]:
    findings = [finding for result in report.requirements for finding in result.findings]
    return sorted(findings, key=lambda finding: gravity([finding]))


def gravity(alike: Sequence[Finding]) -> tuple[bool, bool, int]:
    """Failures, then warnings, then what is known, and among each the costliest first."""
    return alike[0].known, alike[0].severity != "fail", -sum(finding.cost for finding in alike)


def ranked_results(report: Ruling) -> list[Result]:
    """The requirements that have findings, in the order of their gravest."""
    return [report[name] for name in dict.fromkeys(f.cause.requirement for f in ranked(report))]


def settings(report: Ruling) -> str:
    examination = report.examination
    pairs = {"profile": examination.profile, "seed": examination.seed, "spec": spec.VERSION}
    return ", ".join(f"{name} {value}" for name, value in pairs.items() if value is not None)


def outcome(result: Result) -> str:
    """A few words to stand beside a requirement's status."""
    if result.status == "skip":
        return result.reason
    if not result.findings:
        return f"{result.checked:,} checked"
    more = len(result.findings) - 1
    return result.findings[0].message + (f" (and {more} more)" if more else "")


def advice(finding: Finding) -> list[str]:
    rule = spec.REQUIREMENTS[finding.cause.requirement]
    fix = finding.advice.splitlines() or [rule.reason, rule.fix]
    return fix + finding.question.splitlines()


def place(finding: Finding) -> str:
    """Where a wire finding is, or which cases show a function's, and how often."""
    if finding.case is not None:
        return f"seen in {counted(finding.count, 'case')}: {finding.cause.trigger}"
    if finding.file is None:
        return ""
    parts = [finding.file]
    parts += [f"line {finding.line}"] if finding.line else []
    parts += [f"request {finding.request}"] if finding.request else []
    return ", ".join(parts) + (f"; seen {finding.count:,} times" if finding.count > 1 else "")


def remarks(report: Ruling) -> list[Remark]:
    """Everything that is neither a status nor a finding."""
    examination = report.examination
    return [
        *(
            ("not tried", f"{result.id}: {part}")
            for result in report.requirements
            for part in result.not_tried
        ),
        *(("note", note) for note in examination.notes),
        *(("warning", warning) for warning in examination.warnings),
    ]


def parted_remarks(report: Ruling) -> tuple[list[Remark], list[Remark]]:
    """Those that a report opens with, and those that follow its findings."""
    every = remarks(report)
    first = [(label, text) for label, text in every if text in report.examination.foremost]
    return first, [remark for remark in every if remark not in first]


def next_steps(report: Ruling) -> list[str]:
    examination = report.examination
    command = examination.again_as_offered or as_flags(examination.offered)
    offer = f"Or, if the answer to each question above is yes, run it with:\n{command}"
    steps = [*examination.next_steps, *[offer] * bool(examination.offered)]
    return steps if report.verdict == "fail" else []


def totals(report: Ruling) -> str:
    examination = report.examination
    statuses = Counter(result.status for result in report.requirements)
    parts = [
        f"{statuses[status]} {word}" for status, word in STATUS_WORDS.items() if statuses[status]
    ]
    if report.problems:
        parts.insert(0, counted(len(report.problems), "problem"))
    if examination.errors:
        parts.insert(0, "no verdict")
    parts.append(
        counted(examination.cases, "case" if examination.command == "check" else "request")
    )
    line = ", ".join([*parts, f"{examination.seconds:.1f} s"])
    return f"{line}; {examination.caveat}" if examination.caveat else line
