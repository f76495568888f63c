"""Turns groups of violations into findings, each with an example, and into baseline entries."""

import time
from collections import Counter
from collections.abc import Iterator

from onehead.checking.cases import fixed
from onehead.checking.findings import evidence
from onehead.checking.findings.example import ExampleFinder
from onehead.checking.running.check_run import CheckRun
from onehead.checking.violations import echoes
from onehead.checking.violations.known import ANY, GENERATED, as_ranges
from onehead.checking.violations.tally import ViolationGroup
from onehead.checking.violations.violation import Violation
from onehead.core.model import Cause, Finding, Json
from onehead.core.secrets import Secrets
from onehead.core.text import first_few

_ATTEMPTS, _CASES_TRIED_AGAIN = 300, 12
_SHRINKING_SECONDS = 20.0
_FAMILIES_NAMED, _ERRORS_NAMED = 3, 4


def findings(run: CheckRun, *, as_seen: bool = False) -> Iterator[tuple[Finding, Violation]]:
    """Unless they are wanted `as_seen`, new faults are shrunk, and confirmed in a fresh process."""
    deadline = min(time.monotonic() + _SHRINKING_SECONDS, run.deadline)
    said, secrets = Counter[str](), run.runner.target.secrets
    for group in run.tally.named():
        rule = group.best.requirement
        if group.entry:
            yield _finding(group, group.best, secrets), group.best
        elif run.is_updating or said[rule] < echoes.MOST_KINDS.get(rule, 1):
            said[rule] += 1
            run.progress(f"shrinking a failure of {rule}")
            attempts = _ATTEMPTS if time.monotonic() < deadline else 0
            finder = ExampleFinder(run.repeater, group.best)
            stopped_calls = run.repeater.stopped_calls
            found = group.best if as_seen else finder.find(attempts)
            stored = _stored(group, found, run) if run.is_updating else None
            repeats = found is not None or run.repeater.stopped_calls > stopped_calls
            yield (
                _finding(group, found or group.best, secrets, repeats, stored),
                found or group.best,
            )


def _finding(
    group: ViolationGroup,
    violation: Violation,
    secrets: Secrets,
    repeats: bool = True,
    stored: Json = None,
) -> Finding:
    shown = violation.without(secrets)
    call, where = shown.call, first_few(list(group.families), _FAMILIES_NAMED, "; ")
    errors = map(secrets.hidden_in, group.errors)
    others = [error for error in errors if error not in call.answer.error][:_ERRORS_NAMED]
    return Finding(
        Cause(*group.best.name, where),
        shown.message if repeats else f"{shown.message}, though not when the calls were made again",
        shown.severity,
        group.count,
        (*evidence.rows(shown), *evidence.of_other_errors(others)),
        shown.advice,
        "" if call.returned else call.answer.error,
        violation.call.case.to_json(),
        stored,
        known=group.entry is not None,
        reason=group.entry.reason if group.entry else "",
    )


def _stored(group: ViolationGroup, found: Violation | None, run: CheckRun) -> dict[str, Json]:
    """What a baseline keeps. Nothing that the function returned is in it."""
    shown, known = (found or group.best).without(run.runner.target.secrets), run.known
    example = [
        *evidence.of_the_case(shown.call),
        *evidence.listed("given", shown.call.case.messages, {}),
    ]
    stored = {
        "example": [f"{row.label:<9}{row.role and row.role + ' '}{row.text}" for row in example],
        "edition": fixed.EDITION,
    }
    listed = {
        family: as_ranges(indexes) or ANY
        for family, indexes in group.families.items()
        if family != GENERATED.family
    }
    # Which cases show a drift, or a fault of chance or of earlier calls, is not for a case to say.
    is_steady = (
        found is not None
        and found.call.case.stands_alone
        and found.requirement != "stable-head"
        and all(known.shows(case, found) for case in group.fixed_cases[:_CASES_TRIED_AGAIN])
    )
    if found is None or not is_steady:
        return stored | {"cases": ANY if listed else {}}
    constants = known.needed_constants(found, group.constant_cases)
    return stored | {"cases": listed} | ({"constants": constants} if constants else {})
