"""The files that --json and its like name. None may say "pass" after a run that did not."""

import contextlib
import os
import re
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from onehead import reports
from onehead.core.errors import CouldNotCheck
from onehead.core.files import write_text
from onehead.core.model import Command, Examination
from onehead.core.options import Given
from onehead.gate.config import DEFAULT_BASELINE
from onehead.gate.decision import refusal
from onehead.reports.report import Report

STANDARD_OUTPUT = Path("-")
UNFINISHED = "the run ended before it had a verdict"
_COMMANDS: dict[str, Command] = {"audit": "audit", "probe": "probe"}
_SAYS_PASS = re.compile(
    '^(?:  "verdict": "pass",'
    '|<testsuites name="onehead" .* failures="0" errors="0">'
    r"|## onehead .*: \S+ pass"
    r"|<title>onehead \w+: pass</title>)\r?$",
    re.MULTILINE,
)


def write_reports(results: Sequence[Report], flags: Given, baselines: Collection[Path]) -> None:
    """Every file is tried, and then the first trouble is raised."""
    troubles = []
    baselines = {*baselines, flags["baseline"] and flags["baseline"].resolve()}
    for name in reports.FORMATS:
        for path in (path for path in flags[name] if path != STANDARD_OUTPUT):
            try:
                if path.name == DEFAULT_BASELINE or Path(os.path.realpath(path)) in baselines:
                    raise CouldNotCheck(f"--{name} {path} would overwrite the baseline")
                write_text(path, reports.render(name, results))
            except CouldNotCheck as error:
                troubles.append(error)
    if troubles:
        raise troubles[0]


def withdraw_passes(words: Sequence[str]) -> None:
    """Done before the command line is parsed, so that it holds for a usage error and a kill too.

    Any other file is left alone: on a mistyped command line, it may be an input.
    """
    words = words[: words.index("--")] if "--" in words else words
    if {"-h", "--help", "--version"} & set(words):
        return
    for name, path in _named_files(words):
        with contextlib.suppress(OSError, CouldNotCheck):
            if path.is_file() and _SAYS_PASS.search(path.read_text("utf-8", "replace")):
                os.truncate(path, 0)  # This works where a new file cannot be made.
                blank = Examination(_COMMANDS.get(words[0], "check"), "")
                write_text(path, reports.render(name, [refusal(CouldNotCheck(UNFINISHED), blank)]))


def _named_files(words: Sequence[str]) -> Iterator[tuple[str, Path]]:
    for word, following in zip(words, [*words[1:], ""], strict=False):
        flag, equals, value = word.partition("=")
        if flag.startswith("--") and flag[2:] in reports.FORMATS:
            yield flag[2:], Path(value if equals else following)
