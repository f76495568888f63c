"""Turns groups of violations into findings, each with an example, and into baseline entries."""

import time
from collections.abc import Iterator
from dataclasses import replace

from onehead.checking.case import PACES
from onehead.checking.cases import fixed
from onehead.checking.findings import evidence
from onehead.checking.findings.example import ExampleFinder
from onehead.checking.findings.fixes import fix_for
from onehead.checking.findings.message_rows import listed
from onehead.checking.running.check_run import CheckRun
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
    named, secrets = run.tally.named(), run.runner.target.secrets

    def example_of(group: ViolationGroup) -> Violation | None:
        run.progress(f"shrinking a failure of {group.best.requirement}")
        attempts = _ATTEMPTS if time.monotonic() < deadline else 0
        return group.best if as_seen else ExampleFinder(run.repeater, group.best).find(attempts)

    causes = [group for group in named if group in run.tally.failing]
    echoes = [group for group in run.tally.failing if group not in named] if run.is_updating else []
    for group in named:
        if group.entry:
            yield _finding(group, group.best, secrets), group.best
            continue
        stopped_calls = run.repeater.stopped_calls
        found = example_of(group)
        repeats = found is not None or run.repeater.stopped_calls > stopped_calls
        finding = _finding(group, found or group.best, secrets, repeats)
        if run.is_updating:
            own = (echo for echo in echoes if max(causes, key=echo.overlap) is group)
            also = {"/".join(echo.best.name): _listed(echo, example_of(echo), run) for echo in own}
            stored = _for_people(found or group.best, secrets) | _listed(group, found, run)
            finding = replace(finding, stored=stored | ({"also": also} if also else {}))
        yield finding, found or group.best
    yield from ((replace(_finding(e, e.best, secrets), known=True), e.best) for e in echoes)


def _finding(
    group: ViolationGroup, violation: Violation, secrets: Secrets, repeats: bool = True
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
        fix_for(shown),
        "" if call.returned else call.answer.error,
        violation.call.case.to_json(),
        known=group.entry is not None,
        reason=group.entry.reason if group.entry else "",
    )


def _for_people(violation: Violation, secrets: Secrets) -> dict[str, Json]:
    """Nothing that the function returned is in a baseline."""
    call = violation.without(secrets).call
    rows = [*evidence.of_the_case(call), *listed("given", call.case.messages)]
    example = [f"{row.label:<9}{row.role and row.role + ' '}{row.text}" for row in rows]
    return {"example": example, "edition": fixed.EDITION}


def _listed(group: ViolationGroup, found: Violation | None, run: CheckRun) -> dict[str, Json]:
    """The cases that a baseline accepts it in."""
    known = run.known
    cases = {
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
        finest = next((pace for pace in PACES if pace in group.paces), None)
        return {"cases": ANY if cases else {}} | ({"changes_by": finest} if finest else {})
    constants = known.needed_constants(found, group.constant_cases)
    return {"cases": cases} | ({"constants": constants} if constants else {})
