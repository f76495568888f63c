"""Offers the narrowest flag that clears every case of a finding, as a question of intent."""

from collections import Counter
from dataclasses import replace

from onehead.checking.inputs import inputs_in
from onehead.checking.reading.allowances import ALLOWANCES
from onehead.checking.violations.echoes import IN_THE_RUN, Name, hides
from onehead.checking.violations.tally import ViolationGroup
from onehead.checking.violations.violation import Violation
from onehead.core.model import Finding
from onehead.core.text import as_flags

Offer = dict[str, tuple[str, ...]]
"""The names to give to `allow` and to `decline`."""
_Inputs = set[frozenset[str]]
"""For each failing case, the kinds of input in it that could be declined."""
_MAY_DEPEND_ON_INPUT = ("one-head", "history-intact", "valid-request", "blank-passthrough")
_WIDER_THAN_DECLINING = ALLOWANCES["drop-media"].width
_LOSSES = [("history-intact", kind) for kind in ("dropped", "text-lost")]
_MAY_BE_ITS_OWN = ("inserted", "text-added", "part-replaced", "extra", "extra-more")
_ABOUT_AN_EDIT = "Is it meant to do this? Then say so with --allow {}. All else is still judged."
_ABOUT_INPUT = "Does your code never get such input? Then say so with {}."
_ABOUT_OWN_TEXTS = "Is what it adds a fixed text of its own? Then --allow-text can name that."


def advised(
    found: list[tuple[Finding, Violation]], failing: list[ViolationGroup]
) -> tuple[list[Finding], Offer]:
    """The findings with their questions, and all the flags that those offer."""
    groups = {group.best.name: group for group in failing if not group.is_an_echo}
    groups = {name: group for name, group in groups.items() if not _is_a_side(group, failing)}
    inputs = {name: set(group.inputs) for name, group in groups.items()}
    # The smallest example has no input that its fault could do without.
    for _, example in found:
        inputs.get(example.name, set()).add(inputs_in(example.call.case.messages))
    declined = _to_decline(
        {name: some for name, some in inputs.items() if _may_decline(groups[name], some)}
    )
    left = [name for name, some in inputs.items() if not all(case & declined for case in some)]
    allowed = {
        name: allowance
        for name in left
        if groups[name].is_explained and (allowance := groups[name].best.allowance)
        if not any(hides(IN_THE_RUN, other, name) for other in left)
    }

    def question(name: Name) -> str:
        if name in allowed:
            return _ABOUT_AN_EDIT.format(allowed[name])
        if name not in left:
            return _ABOUT_INPUT.format(
                as_flags({"decline": sorted(_fewest(inputs[name], declined))})
            )
        return _ABOUT_OWN_TEXTS if name[1] in _MAY_BE_ITS_OWN else ""

    findings = [
        replace(f, question=question(f.cause[:2])) if f.cause[:2] in groups and not f.known else f
        for f, _ in found
    ]
    offer = {"allow": tuple(sorted({*allowed.values()})), "decline": tuple(sorted(declined))}
    return findings, {key: names for key, names in offer.items() if names}


def _is_a_side(group: ViolationGroup, failing: list[ViolationGroup]) -> bool:
    """Code that loses any message loses some that hold only an image. No flag is for that."""
    return group.best.requirement == "history-intact" and any(
        other.best.name in _LOSSES and frozenset() in other.inputs and other.count > group.count
        for other in failing
    )


def _may_decline(group: ViolationGroup, cases: _Inputs) -> bool:
    """A narrow allowance comes first, as it leaves the input judged. So does one for images."""
    violation = group.best
    if name := violation.allowance if group.is_explained else None:
        is_wide = name in ALLOWANCES and ALLOWANCES[name].width >= _WIDER_THAN_DECLINING
        if not is_wide or frozenset(["images"]) in cases:
            return False
    return violation.requirement in _MAY_DEPEND_ON_INPUT and frozenset() not in cases


def _to_decline(faults: dict[Name, _Inputs]) -> set[str]:
    """A kind is a cause if it is alone in a failing case, or one of two. Larger cases have many."""
    every = {case for cases in faults.values() for case in cases}
    declined = _fewest({case for case in every if len(case) <= 2}, set().union(*every))
    cleared = {name: cases for name, cases in faults.items() if all(c & declined for c in cases)}
    return declined if len(cleared) == len(faults) else _to_decline(cleared)


def _fewest(cases: _Inputs, choices: set[str]) -> set[str]:
    counts = Counter(kind for case in cases for kind in case)
    chosen: set[str] = set()
    for case in sorted(
        (case & choices for case in cases), key=lambda some: (len(some), sorted(some))
    ):
        if not case & chosen:
            chosen.add(max(sorted(case), key=counts.__getitem__))
    return chosen
