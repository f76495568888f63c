"""The invariants, for your own tests. They call the function in this process, on copies."""

from collections.abc import Callable, Collection, Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import Any

from onehead.checking.case import Case
from onehead.checking.diagnosis import Diagnosis
from onehead.checking.lab import Lab
from onehead.checking.profiles import profile_named
from onehead.checking.session import Session
from onehead.checking.targets.in_process import InProcessTarget
from onehead.core import spec
from onehead.core.model import Json, Severity, no_progress
from onehead.reports.lines import plain
from onehead.reports.terminal import finding_lines

__all__ = ["Violation", "assert_conforms", "violations"]

ContextFunction = Callable[[Any, Any], Any]


@dataclass(frozen=True)
class Violation:
    """A broken requirement. `str()` lays it out as the command line does."""

    requirement: str
    message: str
    severity: Severity
    _text: str

    def __str__(self) -> str:
        return self._text


def violations(
    function: ContextFunction,
    messages: Sequence[Json],
    block: str | None,
    *,
    profile: str = "exact",
) -> list[Violation]:
    """What `function(messages, block)` breaks.

    The function is called more than once: the head must be the same for a plain conversation, and
    for this one again.
    """
    chosen = profile_named(profile)
    case = Case(list(messages), block)
    with closing(InProcessTarget(function)) as target:
        diagnosis = Diagnosis(Lab(target, chosen), no_progress, shrinks=False)
        session = Session(target, chosen, diagnosis, no_progress)
        session.stage("", [case, case])
        diagnosis.add_all(session.signs)
    findings = {fault.cause[:2]: fault.finding() for fault in diagnosis.faults}.values()
    return [
        Violation(f.cause.requirement, f.message, f.severity, plain(finding_lines(f)))
        for f in findings
    ]


def assert_conforms(
    function: ContextFunction,
    messages: Sequence[Json],
    block: str | None,
    *,
    profile: str = "exact",
    ignore: Collection[str] = (),
) -> None:
    """Raise AssertionError if the call fails a requirement. Warnings pass."""
    __tracebackhide__ = True
    ignored = {spec.requirement(name).id for name in ignore}
    failures = [
        str(violation)
        for violation in violations(function, messages, block, profile=profile)
        if violation.severity == "fail" and violation.requirement not in ignored
    ]
    if failures:
        raise AssertionError("\n" + "\n".join(failures))
