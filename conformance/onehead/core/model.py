"""What all three commands find, in the one form that every report is written from."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

Json = Any
Command = Literal["check", "audit", "probe"]
Severity = Literal["fail", "warn"]
Status = Literal["pass", "fail", "warn", "known", "skip"]
Verdict = Literal["pass", "fail", "error"]
Mark = Literal["", "+", "-", "~"]
"""A row of evidence that is at fault: something added, gone, or changed in place or moved."""
Progress = Callable[[str], None]
"""Takes a few words on what a run is doing. Cheap enough to call for every case or request."""

EXIT_CODES: dict[Verdict, int] = {"pass": 0, "fail": 1, "error": 2}


def dig(value: Json, *keys: str) -> Json:
    """The value under these keys, or None if there is anything else on the way."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def no_progress(_doing: str) -> None:
    """The Progress of a run that nobody watches."""


class Cause(NamedTuple):
    """What tells findings apart. Baselines store it, so its words are stable."""

    requirement: str
    kind: str
    """What went wrong, such as `oldest-dropped`."""
    trigger: str
    """Where it shows: the families of cases, or the part of a request."""


class Row(NamedTuple):
    """One line of evidence. An empty label continues the row above."""

    label: str
    text: str
    role: str = ""
    mark: Mark = ""
    whole: str = ""
    """All of the text, masked, of which `text` shows a piece. Only the page opens it."""


@dataclass(frozen=True)
class Finding:
    """One cause, however often it showed."""

    cause: Cause
    message: str
    severity: Severity = "fail"
    count: int = 1
    evidence: tuple[Row, ...] = ()
    advice: str = ""
    """Why it matters and what to do, where the requirement's own words would not fit."""
    traceback: str = ""
    case: dict[str, Json] | None = field(default=None, repr=False)
    """For a function: the calls that show it."""
    stored: dict[str, Json] | None = field(default=None, repr=False)
    """For a function, while a baseline is updated: the keys of its entry. No report shows it."""
    file: str | None = None
    request: int | None = None
    """On the wire: the number of the model request in its file, from 1."""
    line: int | None = None
    cost: int = 0
    """On the wire: the tokens that were read again because of it."""
    details: dict[str, Json] = field(default_factory=dict)
    """Further keys for the JSON report."""
    known: bool = False
    reason: str = ""
    """Why the baseline accepts it."""
    qualifier: str = ""
    """What tells it from another finding with the same message."""
    question: str = ""
    """For a function: asks whether it is meant, and names the flag that would say so."""

    @property
    def title(self) -> str:
        return f"{self.message} ({self.qualifier})" if self.qualifier else self.message


@dataclass
class Examination:
    """What an engine saw, before any flag or baseline has a say."""

    command: Command
    target: str
    cases: int = 0
    """Calls judged, or model requests read."""
    checked: dict[str, int] = field(default_factory=dict)
    """How often each requirement was really put to the test. Never means skipped."""
    skipped: dict[str, str] = field(default_factory=dict)
    """Why a requirement was not, where there is more to say than "never exercised"."""
    not_tried: dict[str, list[str]] = field(default_factory=dict)
    """The parts left out of a requirement that was otherwise checked."""
    findings: list[Finding] = field(default_factory=list)
    upheld: set[Cause] = field(default_factory=set)
    """The baseline's entries for a function that this run does not show to be stale."""
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    """Doubts that belong to no requirement, such as a cut-off line. `--strict` fails on them."""
    foremost: list[str] = field(default_factory=list)
    """Those of the notes and warnings that a report opens with."""
    errors: list[str] = field(default_factory=list)
    """What could not be looked at. With any of these the verdict is `error`."""
    details: dict[str, Json] = field(default_factory=dict)
    """Further keys for the JSON report."""
    profile: str | None = None
    seed: int | None = None
    next_steps: list[str] = field(default_factory=list)
    """What to do about a failing verdict. Printed at the end of a report that fails."""
    offered: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """The flags that the findings offer, each with its names."""
    again_as_offered: str = ""
    """The command line that has them all."""
    caveat: str = ""
    """What narrows the whole verdict so much that the last line must say it."""
    again: str = ""
    """The command line that repeats the run."""
    seconds: float = 0.0


@dataclass(frozen=True)
class Result:
    """The outcome for one requirement."""

    id: str
    status: Status
    checked: int
    findings: tuple[Finding, ...] = ()
    reason: str = ""
    """Why it was skipped."""
    not_tried: tuple[str, ...] = ()


@dataclass(frozen=True)
class Ruling:
    """The verdict on one target, under the user's flags and baseline."""

    examination: Examination
    requirements: tuple[Result, ...]
    problems: tuple[str, ...] = ()
    """Failures of the run that belong to no requirement."""

    @property
    def verdict(self) -> Verdict:
        if self.examination.errors:
            return "error"
        failed = self.problems or any(result.status == "fail" for result in self.requirements)
        return "fail" if failed else "pass"

    def __getitem__(self, requirement: str) -> Result:
        return {result.id: result for result in self.requirements}[requirement]


def overall(reports: Iterable[Ruling]) -> Verdict:
    return max((report.verdict for report in reports), key=EXIT_CODES.__getitem__)
