"""Turns piles of violations into findings, each with an example, and into baseline entries."""

import time
from collections import Counter
from collections.abc import Iterator

from onehead.checking.cases import fixed
from onehead.checking.findings import evidence, naming
from onehead.checking.findings.example import ExampleFinder
from onehead.checking.findings.known import ANY, GENERATED, as_ranges
from onehead.checking.findings.tally import Pile
from onehead.checking.findings.violation import Violation
from onehead.checking.running.trial import Trial
from onehead.core.model import Cause, Finding, Json
from onehead.core.text import first_few

_ATTEMPTS, _CASES_TRIED_AGAIN = 300, 12
_SHRINKING_SECONDS = 20.0
_FAMILIES_NAMED, _ERRORS_NAMED = 3, 4


def findings(trial: Trial, *, as_seen: bool = False) -> Iterator[tuple[Finding, Violation]]:
    """Unless they are wanted `as_seen`, new faults are shrunk, and confirmed in a fresh process."""
    deadline = min(time.monotonic() + _SHRINKING_SECONDS, trial.deadline)
    said = Counter[str]()
    for pile in trial.tally.named():
        rule = pile.best.requirement
        if pile.entry:
            yield _finding(pile, pile.best, repeats=True), pile.best
        elif trial.is_updating or said[rule] < naming.MOST_KINDS.get(rule, 1):
            said[rule] += 1
            trial.progress(f"shrinking a failure of {rule}")
            attempts = _ATTEMPTS if time.monotonic() < deadline else 0
            finder = ExampleFinder(trial.repeater, pile.best)
            stopped_calls = trial.repeater.stopped_calls
            found = pile.best if as_seen else finder.find(attempts)
            stored = _stored(pile, found, trial) if trial.is_updating else None
            repeats = found is not None or trial.repeater.stopped_calls > stopped_calls
            yield _finding(pile, found or pile.best, repeats, stored), found or pile.best


def _finding(pile: Pile, shown: Violation, repeats: bool, stored: Json = None) -> Finding:
    call, where = shown.call, first_few(list(pile.families), _FAMILIES_NAMED, "; ")
    errors = [error for error in pile.errors if error not in call.answer.error][:_ERRORS_NAMED]
    return Finding(
        Cause(*pile.best.name, where),
        shown.message if repeats else f"{shown.message}, though not when the calls were made again",
        shown.severity,
        pile.count,
        (*evidence.rows(shown), *evidence.of_other_errors(errors)),
        shown.advice,
        "" if call.returned else call.answer.error,
        call.case.to_json(),
        stored,
        known=pile.entry is not None,
        reason=pile.entry.reason if pile.entry else "",
    )


def _stored(pile: Pile, found: Violation | None, trial: Trial) -> dict[str, Json]:
    """What a baseline keeps. Nothing that the function returned is in it."""
    shown, known = found or pile.best, trial.known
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
        for family, indexes in pile.families.items()
        if family != GENERATED.family
    }
    # Which cases show a drift, or a fault of chance or of earlier calls, is not for a case to say.
    is_steady = (
        found is not None
        and found.call.case.stands_alone
        and found.requirement != "stable-head"
        and all(known.shows(case, found) for case in pile.fixed_cases[:_CASES_TRIED_AGAIN])
    )
    if found is None or not is_steady:
        return stored | {"cases": ANY if listed else {}}
    constants = known.needed_constants(found, pile.constant_cases)
    return stored | {"cases": listed} | ({"constants": constants} if constants else {})
