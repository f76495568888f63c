"""The report for programs, as spec/schemas/report.schema.json describes it."""

import json
import os
from collections.abc import Iterable, Sequence
from dataclasses import replace

from onehead.core import spec
from onehead.core.masking import mask_json
from onehead.core.model import Finding, Json, Result, Ruling, Status, overall
from onehead.core.version import VERSION
from onehead.reports.lines import no_inline_command
from onehead.reports.sections import sections_of

FORMAT = 1
_WORST_FIRST: tuple[Status, ...] = ("fail", "known", "warn", "pass", "skip")


def render(reports: Sequence[Ruling]) -> str:
    return no_inline_command(json.dumps(document(reports), indent=2)) + "\n"


def document(reports: Sequence[Ruling]) -> dict[str, Json]:
    """Several targets give one document of the same shape, with each one's own in `targets`."""
    singles = [_single(report) for report in reports]
    if len(singles) == 1:
        return singles[0]
    merged = {
        key: singles[0][key] if all(one[key] == singles[0][key] for one in singles) else None
        for key in ("format", "spec", "onehead", "command", "profile", "seed")
    }
    for key in ("errors", "problems", "warnings"):
        merged[key] = [f"{one['target']}: {text}" for one in singles for text in one[key]]
    for key in ("unreached", "set_aside_kinds"):
        if any(key in one for one in singles):
            merged[key] = _union(one.get(key, []) for one in singles)
    merged |= sections_of(*reports).json_keys(reports)
    by_requirement = zip(*(report.requirements for report in reports), strict=True)
    return merged | {
        "verdict": overall(reports),
        "target": ", ".join(one["target"] for one in singles),
        "cases": sum(one["cases"] for one in singles),
        "requirements": [_result(_merged(reports, results)) for results in by_requirement],
        "targets": singles,
    }


def _union(lists: Iterable[list[Json]]) -> list[Json]:
    return list({json.dumps(item): item for items in lists for item in items}.values())


def _merged(reports: Sequence[Ruling], results: tuple[Result, ...]) -> Result:
    worst = min(results, key=lambda result: _WORST_FIRST.index(result.status))
    findings = tuple(
        replace(finding, details={**finding.details, "target": report.examination.target})
        for report, result in zip(reports, results, strict=True)
        for finding in result.findings
    )
    return replace(worst, checked=sum(result.checked for result in results), findings=findings)


def _single(report: Ruling) -> dict[str, Json]:
    examination = report.examination
    single = {
        "format": FORMAT,
        "verdict": report.verdict,
        "spec": spec.VERSION,
        "onehead": VERSION,
        "command": examination.command,
        "target": examination.target,
        "profile": examination.profile,
        "seed": examination.seed,
        "cases": examination.cases,
        "seconds": round(examination.seconds, 3),
        "errors": examination.errors,
        "problems": list(report.problems),
        "warnings": examination.warnings,
        "notes": examination.notes,
        "again": examination.again,
    }
    single = mask_json(single) | {"requirements": list(map(_result, report.requirements))}
    single |= sections_of(report).json_keys([report])
    return _extended(single, mask_json(examination.details))


def _result(result: Result) -> Json:
    return present(
        {
            "id": result.id,
            "status": result.status,
            "checked": result.checked,
            "reason": mask_json(result.reason),
            "not_tried": mask_json(result.not_tried) or None,
            "findings": [_finding(finding) for finding in result.findings],
        }
    )


def _finding(finding: Finding) -> Json:
    cut = {} if os.environ.get("ONEHEAD_WHOLE_TEXTS") else {"whole": ""}
    fields = {
        "message": finding.message,
        "title": finding.title,
        "severity": finding.severity,
        "known": finding.known,
        "reason": finding.reason,
        "kind": finding.cause.kind,
        "trigger": finding.cause.trigger,
        "count": finding.count,
        "file": finding.file,
        "request": finding.request,
        "line": finding.line,
        "evidence": [present(row._asdict() | cut) for row in finding.evidence] or None,
        "advice": "\n".join(filter(None, [finding.advice, finding.question])),
        "traceback": finding.traceback,
    }
    # A replay runs the case again, so that stays letter for letter.
    return mask_json(_extended(present(fields), finding.details)) | present({"case": finding.case})


def present(fields: dict[str, Json]) -> dict[str, Json]:
    return {key: value for key, value in fields.items() if value not in (None, "")}


def _extended(fields: dict[str, Json], details: dict[str, Json]) -> dict[str, Json]:
    return fields | {key: value for key, value in details.items() if key not in fields}
