"""GitHub workflow commands, which put failures beside the code in a pull request."""

import os
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from onehead.core.model import Finding, Ruling
from onehead.core.text import counted
from onehead.reports import wording
from onehead.reports.lines import inert, plain
from onehead.reports.terminal import error_lines, finding_lines

_IN_MESSAGE = str.maketrans({"%": "%25", "\n": "%0A"})
_IN_PROPERTY = str.maketrans({"%": "%25", ":": "%3A", ",": "%2C"})
_MOST = 10


class _Annotation(NamedTuple):
    level: str
    message: str
    properties: dict[str, str]


def commands(reports: Sequence[Ruling]) -> Iterator[str]:
    """The gravest come first, and the last one that GitHub shows says how many it does not."""
    found = sorted(chain(*map(_annotations, reports)), key=lambda one: one.level != "error")
    shown, left = found[:_MOST], len(found) - _MOST
    if left <= 0:
        yield from map(_command, shown)
        return
    more = f"{counted(left, 'more finding')} not annotated: GitHub shows ten. The report has all."
    shown[-1] = shown[-1]._replace(message=f"{shown[-1].message}\n\n{more}")
    yield from map(_command, shown)
    yield f"onehead: {more}"


def _annotations(report: Ruling) -> Iterator[_Annotation]:
    if report.examination.errors:
        yield _Annotation("error", plain(error_lines(report)), {"title": "onehead could not check"})
    for problem in report.problems:
        yield _Annotation("error", inert(problem), {"title": "onehead"})
    for finding in wording.ranked(report):
        if not finding.known:
            title = f"onehead {finding.cause.requirement}: {finding.title}"
            yield _Annotation(
                "error" if finding.severity == "fail" else "warning",
                plain([*finding_lines(finding), *([(s, "")] for s in wording.advice(finding))]),
                {"title": title, **_location(report, finding)},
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


def _command(annotation: _Annotation) -> str:
    level, message, properties = annotation
    listed = ",".join(f"{k}={inert(v).translate(_IN_PROPERTY)}" for k, v in properties.items())
    return f"::{level} {listed}::{message.translate(_IN_MESSAGE)}"
