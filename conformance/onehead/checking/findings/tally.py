"""Gathers a run's violations by rule and kind, and says which of them to report."""

from dataclasses import dataclass, field

from onehead.checking.case import ORDINARY_BLOCK, Case
from onehead.checking.findings import naming
from onehead.checking.findings.known import CONSTANTS, Known, Origin, is_acceptable
from onehead.checking.findings.violation import Violation
from onehead.checking.reading.kinds import OF_A_HISTORY, WORDS
from onehead.core.model import Json
from onehead.gate.baseline import Entry
from onehead.gate.decision import Policy

_ERRORS_KEPT = 12


@dataclass
class Pile:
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
        self.piles: dict[tuple[Json, ...], Pile] = {}

    def add(self, violations: list[Violation], origin: Origin) -> None:
        """Those of one call."""
        judged = [v for v in violations if v.requirement not in self._policy.ignore]
        entries = [self.known.entry_for(violation, origin, judged) for violation in judged]
        causes = [v.name for v, entry in zip(judged, entries, strict=True) if self._fails(v, entry)]
        for violation, entry in zip(judged, entries, strict=True):
            hiders = (naming.hides(naming.IN_ONE_CALL, cause, violation.name) for cause in causes)
            is_an_echo = self._tidies and entry is None and any(hiders)
            key = violation.name, entry and entry.cause, is_an_echo
            pile = self.piles.setdefault(key, Pile(violation, entry, is_an_echo))
            pile.add(violation, origin)
            pile.is_alone |= not any(
                rule in naming.OF_PLACES for rule, _ in {*causes} - {violation.name}
            )

    @property
    def failing(self) -> list[Pile]:
        return [pile for pile in self.piles.values() if self._fails(pile.best, pile.entry)]

    def named(self) -> list[Pile]:
        """The piles to report, the most telling first."""
        piles = sorted(self.piles.values(), key=_rank)
        if not self._tidies:
            return piles
        causes = [pile for pile in self.failing if not pile.is_an_echo]
        sure = [pile for pile in causes if pile.is_clear and not _is_hidden(pile, causes, [])]
        causes = [pile for pile in causes if not _is_hidden(pile, [], sure)]
        kinds = {p.best.kind for p in self.failing if p.best.requirement in naming.FOR_ANY_BLOCK}
        shown: list[Pile] = []
        for pile in piles:
            is_for_any_block = (
                pile.best.requirement == "blank-passthrough" and pile.best.kind in kinds
            )
            if pile.entry or not (
                pile.is_an_echo or is_for_any_block or _is_hidden(pile, causes, sure)
            ):
                shown.append(pile)
        return shown

    def _fails(self, violation: Violation, entry: Entry | None) -> bool:
        return entry is None and (violation.severity == "fail" or self._policy.strict)


def _rank(pile: Pile) -> int:
    """The commonest kind, but for a drift: what changes with each call changes with the time."""
    is_a_drift = pile.best.requirement == "stable-head"
    return list(WORDS).index(pile.best.kind) if is_a_drift else -pile.count


def _is_hidden(pile: Pile, causes: list[Pile], sure: list[Pile]) -> bool:
    name = pile.best.name
    if any(naming.hides(naming.IN_THE_RUN, cause.best.name, name) for cause in causes):
        return True
    if not pile.is_clear and any(naming.may_be_misread_as(c.best.name, name) for c in sure):
        return True
    # What is rare, and only ever seen beside another fault of the history, is a side of that one.
    is_a_side = not pile.is_alone and name[1] in OF_A_HISTORY and name[1] != "call-parted"
    others = (cause for cause in causes if cause.best.requirement == name[0] in naming.OF_PLACES)
    return is_a_side and any(cause.count > pile.count for cause in others)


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
