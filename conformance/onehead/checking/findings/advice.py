"""Offers the narrowest flag that clears every case of a finding, as a question of intent."""

from collections import Counter
from dataclasses import replace

from onehead.checking.inputs import inputs_in
from onehead.checking.reading.allowances import ALLOWANCES, as_kept
from onehead.checking.reading.call import Call
from onehead.checking.reading.changes import changes
from onehead.checking.reading.contract import brought_along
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
_ABOUT_OTHER_FLAGS = "Is it meant to do this? Then the other flags that are offered cover it."
_ABOUT_INPUT = "Does your code never get such input? Then say so with {}."
_ABOUT_OWN_TEXTS = "Is what it adds a fixed text of its own? Then --allow-text can name that."


def advised(
    found: list[tuple[Finding, Violation]], failing: list[ViolationGroup]
) -> tuple[list[Finding], Offer]:
    """The findings with their questions, and all the flags that those offer.

    A trim is one fault, even where all that it took was an image. A baseline stores each side.
    """
    groups = {group.best.name: group for group in failing if not group.is_an_echo}
    groups = {name: group for name, group in groups.items() if not _is_a_side(group, failing)}
    inputs = {name: set(group.inputs) for name, group in groups.items()}
    # The smallest example has no input that its fault could do without.
    for _, example in found:
        inputs.get(example.name, set()).add(inputs_in(example.call.case.messages))
    declinable = {name for name in groups if _may_decline(groups[name], inputs[name])}
    declinable -= _covered(groups, _allowances(groups, groups.keys() - declinable))
    declined = _to_decline({name: inputs[name] for name in declinable})
    left = {name for name in groups if not all(case & declined for case in inputs[name])}
    covered = _covered({name: groups[name] for name in left}, _allowances(groups, left))
    allowed = _allowances(groups, left - covered)

    def question(name: Name, example: Call) -> str:
        if name in covered:
            return _ABOUT_OTHER_FLAGS
        if name in allowed:
            return _ABOUT_AN_EDIT.format(allowed[name])
        if name not in left:
            kinds = sorted(_fewest(inputs[name], declined))
            return _ABOUT_INPUT.format(as_flags({"decline": kinds}))
        if needs := _needs_beside_own_texts(example, groups[name].best.call):
            return f"{_ABOUT_OWN_TEXTS} The rest needs {as_flags({'allow': needs})}."
        return _ABOUT_OWN_TEXTS if name[1] in _MAY_BE_ITS_OWN else ""

    asking = {e.requirement for f, e in found if e.name in allowed and not (f.known or f.stored)}
    echoes = {name for name in covered if name[0] in asking}
    findings = [
        replace(finding, question=question(example.name, example.call))
        if example.name in groups and not finding.known
        else finding
        for finding, example in found
        if finding.known or example.name not in echoes
    ]
    offer = {"allow": tuple(sorted({*allowed.values()})), "decline": tuple(sorted(declined))}
    return findings, {key: names for key, names in offer.items() if names}


def _allowances(groups: dict[Name, ViolationGroup], names: set[Name]) -> dict[Name, str]:
    return {
        name: allowance
        for name in names
        if groups[name].is_explained and (allowance := groups[name].best.allowance)
        if not any(hides(IN_THE_RUN, other, name) for other in names)
    }


def _covered(groups: dict[Name, ViolationGroup], offered: dict[Name, str]) -> set[Name]:
    """The findings whose every case is cleared by the flags for the others. Wide flags go first."""
    covered: set[Name] = set()
    for name in sorted(groups, key=lambda name: (-_width(groups[name]), name)):
        trial = covered | {name}
        others = brought_along([offered[other] for other in offered.keys() - trial], None)
        every = (sides for each in trial for sides in groups[each].sides)
        if groups[name].sides and all(
            as_kept(sides, sides.contract.allowed | others) for sides in every
        ):
            covered = trial
    return covered


def _needs_beside_own_texts(example: Call, other: Call) -> list[str]:
    """The allowances that clear both calls, if the texts that the first has gained are declared."""
    if (sides := example.changes.sides) is None:
        return []
    gained = {u.text for u in sides.sent if u.sort == "text"} - {u.text for u in sides.given}
    if len(gained) != 1:
        return []
    declared = replace(example.contract, own_texts=example.contract.own_texts | gained)
    needs = (changes(call.owed, call.kept, declared).needs for call in (example, other))
    return sorted(set.intersection(*map(set, needs)))


def _is_a_side(group: ViolationGroup, failing: list[ViolationGroup]) -> bool:
    """Code that loses any message loses some that hold only an image. No flag is for that."""
    return group.best.requirement == "history-intact" and any(
        other.best.name in _LOSSES and frozenset() in other.inputs and other.count > group.count
        for other in failing
    )


def _may_decline(group: ViolationGroup, cases: _Inputs) -> bool:
    """A narrow allowance comes first, as it leaves the input judged. So does one for images."""
    violation = group.best
    is_narrow = _width(group) < _WIDER_THAN_DECLINING or frozenset(["images"]) in cases
    if violation.allowance and group.is_explained and is_narrow:
        return False
    return violation.requirement in _MAY_DEPEND_ON_INPUT and frozenset() not in cases


def _width(group: ViolationGroup) -> int:
    row = ALLOWANCES.get(group.best.allowance or "")
    return row.width if row else 0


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
