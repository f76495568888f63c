"""Makes a ruling fit to leave this machine: paths from the project, and no two titles alike."""

import os
import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from onehead.core.model import Finding, Json, Ruling

_Ruling = TypeVar("_Ruling", bound=Ruling)


def published(report: _Ruling) -> _Ruling:
    """Evidence and cases stay as they are: a path there is part of what the model was sent."""
    examination = report.examination
    relative = relative_paths()

    def tidy(finding: Finding, qualifier: str) -> Finding:
        return replace(
            finding,
            message=relative(finding.message),
            qualifier=relative(qualifier),
            file=finding.file and relative(finding.file),
            traceback=_without_home(relative(finding.traceback)),
        )

    def everywhere(value: Json) -> Json:
        if isinstance(value, dict):
            return {key: everywhere(item) for key, item in value.items()}
        if isinstance(value, list):
            return list(map(everywhere, value))
        return relative(value) if isinstance(value, str) else value

    return replace(
        report,
        examination=replace(
            examination,
            target=relative(examination.target),
            errors=[_without_home(relative(error)) for error in examination.errors],
            warnings=everywhere(examination.warnings),
            notes=everywhere(examination.notes),
            details=everywhere(examination.details),
            foremost=everywhere(examination.foremost),
        ),
        requirements=tuple(
            replace(
                result,
                findings=tuple(map(tidy, result.findings, _qualifiers(result.findings))),
            )
            for result in report.requirements
        ),
        problems=tuple(map(relative, report.problems)),
    )


def relative_word(word: str) -> str:
    """A word of a command. The ./ stays, since without it a program is looked for on the PATH."""
    short = relative_paths()(word)
    return f".{os.sep}{short}" if short != word and os.path.isabs(word) else short


def relative_paths() -> Callable[[str], str]:
    """Rewrites the paths within the repository so that they start from the current folder."""
    here = Path.cwd()
    folders = [here, *here.parents][:-1]
    top = next((n for n, folder in enumerate(folders) if (folder / ".git").exists()), 0)
    short = {f"{f}{os.sep}": f"..{os.sep}" * n for n, f in enumerate(folders[: top + 1])}
    if not short:
        return str
    pattern = re.compile(rf"(?:file://|(?<![\w./~-]))({'|'.join(map(re.escape, short))})(?=[\w.])")
    return lambda text: pattern.sub(lambda found: short[found[1]], text)


def _without_home(text: str) -> str:
    home = os.path.expanduser("~").rstrip(os.sep)
    return re.sub(rf"(?<![\w./~-]){re.escape(home)}(?=[/\\])", "~", text) if home else text


def _qualifiers(findings: Sequence[Finding]) -> list[str]:
    """For each finding, the least that tells it from the others with its message."""
    ways: list[Callable[[Finding], str]] = [
        lambda _: "",
        lambda f: f"in {os.path.basename(f.file)}" if f.file else f.cause.trigger,
        lambda f: f"in {f.file}, request {f.request}" if f.file else "; ".join(f.cause[1:]),
        lambda f: f.cause.trigger,
    ]
    chosen: dict[int, str] = {}
    for way in ways:
        titles = Counter((finding.message, way(finding)) for finding in findings)
        for index, finding in enumerate(findings):
            if titles[finding.message, way(finding)] == 1 or way is ways[-1]:
                chosen.setdefault(index, way(finding))
    return [chosen[index] for index in range(len(findings))]
