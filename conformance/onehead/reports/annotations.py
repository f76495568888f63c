"""GitHub workflow commands, which put failures beside the code in a pull request."""

import os
from collections.abc import Iterator
from pathlib import Path

from onehead.core.model import Finding, Ruling
from onehead.reports import wording
from onehead.reports.lines import inert, plain
from onehead.reports.terminal import error_lines, finding_lines

_IN_MESSAGE = str.maketrans({"%": "%25", "\n": "%0A"})
_IN_PROPERTY = str.maketrans({"%": "%25", ":": "%3A", ",": "%2C"})


def commands(report: Ruling) -> Iterator[str]:
    if report.examination.errors:
        yield _command("error", plain(error_lines(report)), title="onehead could not check")
    for problem in report.problems:
        yield _command("error", inert(problem), title="onehead")
    for result in report.requirements:
        for finding in result.findings:
            if not finding.known:
                yield _command(
                    "error" if finding.severity == "fail" else "warning",
                    plain([*finding_lines(finding), *([(s, "")] for s in wording.advice(finding))]),
                    title=f"onehead {result.id}",
                    **_location(report, finding),
                )


def _location(report: Ruling, finding: Finding) -> dict[str, str]:
    source = report.examination.details.get("source", {})
    file, line = (finding.file, finding.line) if finding.file else map(source.get, ("file", "line"))
    if not isinstance(file, str) or not os.path.isfile(file):
        return {}
    root = Path(os.environ.get("GITHUB_WORKSPACE", ".")).resolve()
    path = Path(file).resolve()
    if not path.is_relative_to(root):
        return {}
    return {"file": path.relative_to(root).as_posix(), "line": str(line or 1)}


def _command(level: str, message: str, **properties: str) -> str:
    listed = ",".join(f"{k}={inert(v).translate(_IN_PROPERTY)}" for k, v in properties.items())
    return f"::{level} {listed}::{message.translate(_IN_MESSAGE)}"
