"""Turns what an engine saw into a verdict, under the user's flags and baseline. No I/O."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from onehead.core import spec
from onehead.core.errors import CouldNotCheck
from onehead.core.model import Cause, Examination, Finding, Result, Status
from onehead.core.options import Options
from onehead.gate.baseline import Entry
from onehead.reports.report import Report

STALE = "stale-baseline-entry"
_HOW_TO_REMOVE = (
    "Delete the entry, or run with --update-baseline (in pytest, --onehead-update-baseline)."
)


@dataclass(frozen=True)
class Policy:
    strict: bool = False
    ignore: frozenset[str] = frozenset()
    require: frozenset[str] = frozenset()

    @classmethod
    def of(cls, options: Options) -> "Policy":
        ignore, only, require = (
            frozenset(spec.requirement(name).id for name in names)
            for names in (options.ignore, options.only, options.require)
        )
        if only:
            ignore |= spec.REQUIREMENTS.keys() - only
        return cls(options.strict, ignore, require)

    def fails(self, finding: Finding) -> bool:
        return finding.severity == "fail" or self.strict


def decide(
    examination: Examination,
    policy: Policy,
    known: Sequence[Entry] = (),
    orphans: Sequence[Entry] = (),
) -> Report:
    results = tuple(_result(name, examination, policy, known) for name in spec.REQUIREMENTS)
    if examination.errors:
        return Report(examination, results)
    if all(result.status == "skip" for result in results):
        nothing = "nothing was checked: every requirement was ignored or never exercised"
        return Report(replace(examination, errors=[nothing]), results)
    problems = [
        f"{result.id} is required, and was skipped: {result.reason}"
        for result in results
        if result.id in policy.require and result.status == "skip"
    ]
    problems += [
        f"a baseline entry names {entry.cause.requirement}, which is no requirement. "
        + _HOW_TO_REMOVE
        for entry in known
        if entry.cause.requirement not in spec.REQUIREMENTS
    ]
    problems += [
        f"the baseline has an entry for {target}, and there is no such target. {_HOW_TO_REMOVE}"
        for target in dict.fromkeys(entry.target for entry in orphans)
    ]
    if policy.strict:
        problems += [f"under --strict: {warning}" for warning in examination.warnings]
    return Report(examination, results, tuple(problems))


def refusal(error: CouldNotCheck, blank: Examination) -> Report:
    """The report of a run that could not check."""
    skipped = dict.fromkeys(spec.REQUIREMENTS, "the run ended in an error")
    return decide(replace(blank, errors=[str(error)], skipped=skipped), Policy())


def _result(name: str, examination: Examination, policy: Policy, known: Sequence[Entry]) -> Result:
    if name in policy.ignore:
        return Result(name, "skip", 0, reason="ignored on request")
    entries = {entry.cause: entry for entry in known if entry.cause.requirement == name}
    findings = [
        _judged(_with_a_reason(finding, known), policy, entries.get(_as_stored(finding)))
        for finding in examination.findings
        if finding.cause.requirement == name
    ]
    # After an error, an entry's fault may lie in the part that was not read.
    if not examination.errors:
        seen = examination.upheld | {_as_stored(finding) for finding in findings}
        findings += [_stale(entry) for cause, entry in entries.items() if cause not in seen]
    checked = examination.checked.get(name, 0)
    if not findings and not checked:
        return Result(name, "skip", 0, reason=_why_skipped(name, examination))
    findings.sort(key=lambda finding: (finding.known, finding.severity != "fail"))
    not_tried = tuple(examination.not_tried.get(name, ()))
    return Result(name, _status(findings), checked, tuple(findings), not_tried=not_tried)


def _with_a_reason(finding: Finding, known: Sequence[Entry]) -> Finding:
    """In an update, an echo is known before the entry of its fault is written."""
    if finding.reason or not finding.known:
        return finding
    return replace(finding, reason=next((e.reason for e in known if e.is_for(finding)), ""))


def _as_stored(finding: Finding) -> Cause:
    """`check` matches its own entries case by case, but for those that it is about to write."""
    return finding.cause._replace(trigger="") if finding.stored else finding.cause


def _judged(finding: Finding, policy: Policy, entry: Entry | None) -> Finding:
    if entry and (finding.stored or not finding.case):
        return replace(finding, known=True, reason=entry.reason)
    fails = policy.fails(finding)
    return finding if finding.known else replace(finding, severity="fail" if fails else "warn")


def _status(findings: Sequence[Finding]) -> Status:
    if any(finding.severity == "fail" and not finding.known for finding in findings):
        return "fail"
    if any(finding.known for finding in findings):
        return "known"
    return "warn" if findings else "pass"


def _stale(entry: Entry) -> Finding:
    cause = entry.cause
    where = f" ({cause.trigger})" if cause.trigger else ""
    return Finding(
        cause._replace(kind=STALE, trigger=f"{cause.kind}; {cause.trigger}"),
        f"stale baseline entry: {cause.kind}{where} no longer fails",
        advice=f"An entry that outlives its fault would hide that fault's return. {_HOW_TO_REMOVE}",
    )


def _why_skipped(name: str, examination: Examination) -> str:
    rule = spec.REQUIREMENTS[name]
    if examination.command == "check" and rule.function is None:
        return "not visible in a function"
    if examination.command != "check" and rule.wire is None:
        return "not visible in requests"
    return examination.skipped.get(name, "never exercised")
