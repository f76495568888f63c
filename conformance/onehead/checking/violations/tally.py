"""Gathers a run's violations by rule and kind, and says which of them to report."""

from collections import Counter
from dataclasses import dataclass, field

from onehead.checking.case import ORDINARY_BLOCK, Case
from onehead.checking.inputs import inputs_in
from onehead.checking.reading.kinds import WORDS
from onehead.checking.reading.normal_form import Sides
from onehead.checking.violations import echoes
from onehead.checking.violations.known import CONSTANTS, Known, Origin, is_acceptable
from onehead.checking.violations.violation import Violation
from onehead.core.model import Json
from onehead.gate.baseline import Entry
from onehead.gate.decision import Policy

_ERRORS_KEPT, _SIDES_KEPT = 12, 100


@dataclass(eq=False)
class ViolationGroup:
    """The violations that have one rule and one kind."""

    best: Violation
    """The one whose call is simplest. Results may be huge, so few others are kept."""
    entry: Entry | None
    """What accepts them."""
    is_an_echo: bool
    """In each of their calls, another violation is the cause."""
    count: int = 0
    is_clear: bool = False
    is_explained: bool = False
    """In some call, allowances are proved to clear it."""
    inputs: set[frozenset[str]] = field(default_factory=set)
    sides: list[Sides] = field(default_factory=list)
    """Of every call, if they are few and allowances would clear each. Otherwise of none."""
    paces: set[str] = field(default_factory=set)
    unacceptable: Violation | None = None
    families: dict[str, set[int]] = field(default_factory=dict)
    fixed_cases: list[Case] = field(default_factory=list)
    constant_cases: list[Case] = field(default_factory=list)
    errors: dict[str, None] = field(default_factory=dict)
    """The last line of each error that was raised."""

    def overlap(self, other: "ViolationGroup") -> tuple[bool, int, bool]:
        """How likely it echoes the other: by the table, by the cases they share, by their rule."""
        is_listed = echoes.hides(echoes.IN_THE_RUN, other.best.name, self.best.name)
        shared = self.families.keys() & other.families.keys()
        cases = sum(1 + len(self.families[name] & other.families[name]) for name in shared)
        return is_listed, cases, self.best.requirement == other.best.requirement

    def add(self, violation: Violation, origin: Origin) -> None:
        call = violation.call
        self.count += 1
        self.is_clear = self.is_clear or call.is_clear
        self.is_explained |= bool(call.changes.needs) or violation.requirement in (
            "one-head",
            "verbatim-block",
        )
        if frozenset() not in self.inputs:  # Nothing that could be declined would clear it then.
            self.inputs.add(inputs_in(call.case.messages))
        has_the_others = len(self.sides) == self.count - 1
        if (
            has_the_others
            and self.count <= _SIDES_KEPT
            and call.changes.needs
            and call.changes.sides
        ):
            self.sides.append(call.changes.sides)
        else:
            self.sides.clear()
        self.paces.add(call.pace)
        self.best = min(self.best, violation, key=_simplicity)
        self.families.setdefault(origin.family, set())
        if origin.index_in_it is not None:
            self.families[origin.family].add(origin.index_in_it)
            self.fixed_cases.append(call.case)
        if origin is CONSTANTS:
            self.constant_cases.append(call.case)
        if not (self.unacceptable or is_acceptable(violation, origin)):
            self.unacceptable = violation
        if violation.kind in ("raised", "refused") and len(self.errors) < _ERRORS_KEPT:
            self.errors[_last_error(call.answer.error)] = None


class Tally:
    def __init__(self, policy: Policy, known: Known, *, is_updating: bool) -> None:
        """For a baseline, a name's violations stay together even where some are echoes."""
        self._policy, self.known, self._is_updating = policy, known, is_updating
        self.groups: dict[tuple[Json, ...], ViolationGroup] = {}

    def add(self, violations: list[Violation], origin: Origin) -> None:
        """Those of one call."""
        judged = [v for v in violations if v.requirement not in self._policy.ignore]
        entries = [self.known.entry_for(violation, origin, judged) for violation in judged]
        causes = [v.name for v, entry in zip(judged, entries, strict=True) if self._fails(v, entry)]
        for violation, entry in zip(judged, entries, strict=True):
            hiders = (echoes.hides(echoes.IN_ONE_CALL, cause, violation.name) for cause in causes)
            is_an_echo = entry is None and any(hiders)
            key = violation.name, entry and entry.cause, is_an_echo and not self._is_updating
            group = self.groups.setdefault(key, ViolationGroup(violation, entry, is_an_echo))
            group.is_an_echo &= is_an_echo
            group.add(violation, origin)

    @property
    def failing(self) -> list[ViolationGroup]:
        return [group for group in self.groups.values() if self._fails(group.best, group.entry)]

    def named(self) -> list[ViolationGroup]:
        """The groups to report, the most telling first."""
        causes = [group for group in self.failing if not group.is_an_echo]
        sure = [group for group in causes if group.is_clear and not _is_hidden(group, causes, [])]
        causes = [group for group in causes if not _is_hidden(group, [], sure)]
        kinds = {g.best.kind for g in self.failing if g.best.requirement in echoes.FOR_ANY_BLOCK}
        shown, said = [], Counter[str]()
        for group in sorted(self.groups.values(), key=_rank):
            rule, kind = group.best.name
            if group.entry:  # A drawn case may give a known fault a name that is in no baseline.
                shown += [group] * echoes.matches((rule, kind), group.entry.names)
            elif not (
                group.is_an_echo
                or (rule == "blank-passthrough" and kind in kinds)
                or _is_hidden(group, causes, sure)
                or said[rule] >= echoes.MOST_KINDS.get(rule, 1)
            ):
                said[rule] += 1
                shown.append(group)
        return shown

    def _fails(self, violation: Violation, entry: Entry | None) -> bool:
        return entry is None and (violation.severity == "fail" or self._policy.strict)


def _rank(group: ViolationGroup) -> tuple[bool, int]:
    """The commonest kind, but for a drift: what changes with each call changes with the time."""
    is_a_drift = group.best.requirement == "stable-head"
    place = list(WORDS).index(group.best.kind) if is_a_drift else -group.count
    return group.best.severity == "warn", place


def _is_hidden(
    group: ViolationGroup, causes: list[ViolationGroup], sure: list[ViolationGroup]
) -> bool:
    name = group.best.name
    if any(echoes.hides(echoes.IN_THE_RUN, cause.best.name, name) for cause in causes):
        return True
    return not group.is_clear and any(echoes.may_be_misread_as(c.best.name, name) for c in sure)


def _simplicity(violation: Violation) -> tuple[int, ...]:
    """A moved clock repeats better than a true one, so it is no drawback."""
    call = violation.call
    case, block = call.case, call.case.block
    return (
        not call.history,
        case.sample is not None,
        case.conversation is not None,
        len(case.during),
        len(case.messages) + (0 if block == ORDINARY_BLOCK else len(block or "") // 50),
    )


def _last_error(traceback: str) -> str:
    """Python ends a traceback with the error, and JavaScript starts with it."""
    lines = [line for line in traceback.splitlines() if line[:1].strip()] or [""]
    return lines[-1] if traceback.startswith("Traceback") else lines[0]
