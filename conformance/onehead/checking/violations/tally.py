"""Gathers a run's violations by rule and kind, and says which of them to report."""

from dataclasses import dataclass, field

from onehead.checking.case import ORDINARY_BLOCK, Case
from onehead.checking.reading.kinds import OF_A_HISTORY, WORDS
from onehead.checking.violations import echoes
from onehead.checking.violations.known import CONSTANTS, Known, Origin, is_acceptable
from onehead.checking.violations.violation import Violation
from onehead.core.model import Json
from onehead.gate.baseline import Entry
from onehead.gate.decision import Policy

_ERRORS_KEPT = 12


@dataclass
class ViolationGroup:
    """The violations that have one rule and one kind."""

    best: Violation
    """The one whose call is simplest. The others' results are not kept, as they may be huge."""
    entry: Entry | None
    """What accepts them."""
    is_an_echo: bool
    """In each of their calls, another violation is the cause."""
    count: int = 0
    is_clear: bool = False
    is_alone: bool = False
    """In some call, nothing else was wrong with the places of messages."""
    unacceptable: Violation | None = None
    families: dict[str, set[int]] = field(default_factory=dict)
    fixed_cases: list[Case] = field(default_factory=list)
    constant_cases: list[Case] = field(default_factory=list)
    errors: dict[str, None] = field(default_factory=dict)
    """The last line of each error that was raised."""

    def add(self, violation: Violation, origin: Origin) -> None:
        call = violation.call
        self.count += 1
        self.is_clear = self.is_clear or call.is_clear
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
    def __init__(self, policy: Policy, known: Known, *, tidies: bool) -> None:
        """A baseline is written from one that `tidies` nothing away."""
        self._policy, self.known, self._tidies = policy, known, tidies
        self.groups: dict[tuple[Json, ...], ViolationGroup] = {}

    def add(self, violations: list[Violation], origin: Origin) -> None:
        """Those of one call."""
        judged = [v for v in violations if v.requirement not in self._policy.ignore]
        entries = [self.known.entry_for(violation, origin, judged) for violation in judged]
        causes = [v.name for v, entry in zip(judged, entries, strict=True) if self._fails(v, entry)]
        for violation, entry in zip(judged, entries, strict=True):
            hiders = (echoes.hides(echoes.IN_ONE_CALL, cause, violation.name) for cause in causes)
            is_an_echo = self._tidies and entry is None and any(hiders)
            key = violation.name, entry and entry.cause, is_an_echo
            group = self.groups.setdefault(key, ViolationGroup(violation, entry, is_an_echo))
            group.add(violation, origin)
            group.is_alone |= not any(
                rule in echoes.OF_PLACES for rule, _ in {*causes} - {violation.name}
            )

    @property
    def failing(self) -> list[ViolationGroup]:
        return [group for group in self.groups.values() if self._fails(group.best, group.entry)]

    def named(self) -> list[ViolationGroup]:
        """The groups to report, the most telling first."""
        groups = sorted(self.groups.values(), key=_rank)
        if not self._tidies:
            return groups
        causes = [group for group in self.failing if not group.is_an_echo]
        sure = [group for group in causes if group.is_clear and not _is_hidden(group, causes, [])]
        causes = [group for group in causes if not _is_hidden(group, [], sure)]
        kinds = {p.best.kind for p in self.failing if p.best.requirement in echoes.FOR_ANY_BLOCK}
        shown: list[ViolationGroup] = []
        for group in groups:
            is_for_any_block = (
                group.best.requirement == "blank-passthrough" and group.best.kind in kinds
            )
            if group.entry or not (
                group.is_an_echo or is_for_any_block or _is_hidden(group, causes, sure)
            ):
                shown.append(group)
        return shown

    def _fails(self, violation: Violation, entry: Entry | None) -> bool:
        return entry is None and (violation.severity == "fail" or self._policy.strict)


def _rank(group: ViolationGroup) -> int:
    """The commonest kind, but for a drift: what changes with each call changes with the time."""
    is_a_drift = group.best.requirement == "stable-head"
    return list(WORDS).index(group.best.kind) if is_a_drift else -group.count


def _is_hidden(
    group: ViolationGroup, causes: list[ViolationGroup], sure: list[ViolationGroup]
) -> bool:
    name = group.best.name
    if any(echoes.hides(echoes.IN_THE_RUN, cause.best.name, name) for cause in causes):
        return True
    if not group.is_clear and any(echoes.may_be_misread_as(c.best.name, name) for c in sure):
        return True
    # What is rare, and only ever seen beside another fault of the history, is a side of that one.
    is_a_side = not group.is_alone and name[1] in OF_A_HISTORY and name[1] != "call-parted"
    others = (cause for cause in causes if cause.best.requirement == name[0] in echoes.OF_PLACES)
    return is_a_side and any(cause.count > group.count for cause in others)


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
