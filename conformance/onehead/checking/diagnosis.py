"""Sorts a run's violations by cause, and finds a witness for each cause that is new."""

import time
from collections.abc import Sequence
from dataclasses import replace

from onehead.checking.case import Case
from onehead.checking.fault import Fault
from onehead.checking.lab import Lab
from onehead.checking.traits import PLAIN_BLOCKS, WIDE_CLASSES, TraitReader, Traits
from onehead.checking.witness import Search, Sign, sign_in
from onehead.core.model import Cause, Progress
from onehead.gate.baseline import Entry

_OF_THE_HEAD = ("verbatim-block", "head-shape")
_MOST_FATAL = {"hung": 3, "crashed": 12}
_SHRINKING_SECONDS = 30.0


class Diagnosis:
    def __init__(self, lab: Lab, progress: Progress, *, shrinks: bool = True) -> None:
        self._lab = lab
        self._progress = progress
        self._traits = TraitReader()
        self._fatal: list[Fault] = []
        self._seconds_left = _SHRINKING_SECONDS if shrinks else 0.0
        self._blamed_elsewhere: set[tuple[str, str]] = set()
        self.faults: list[Fault] = []
        self.mended: set[Cause] = set()
        self.withheld: set[str] = set()
        """Requirements that were broken where stable-head took the blame, and so did not pass."""
        self.gave_up = False

    def replay(self, known: Sequence[Entry]) -> None:
        """Run each known failure's witness. One that still fails explains its like."""
        previous_stood_alone = True
        for entry in known:
            self._progress(f"replaying the baseline: {entry.cause.requirement}")
            case = Case.from_json(entry.witness)
            judgement = self._lab.run(case, fresh=not (case.stands_alone and previous_stood_alone))
            previous_stood_alone = case.stands_alone
            if witness := sign_in(judgement, entry.cause.requirement, entry.cause.kind):
                scope = self._scope(witness)
                named = entry.cause.trigger.partition(" block")[0]
                if scope and named in WIDE_CLASSES:
                    scope = scope._replace(block_class=named)
                self._open(Fault(entry.cause, witness, scope, is_new=False))
            elif case.stands_alone:
                # A fault that takes several calls may be a matter of chance. It is mended
                # only if the rest of the run does not show it either.
                self.mended.add(entry.cause)

    def would_stall(self, case: Case) -> bool:
        """Whether the case is of a class that has hung or crashed the target more than once."""
        return self.gave_up or any(
            fault.count > 1 and fault.scope and fault.scope.within(self._traits(case))
            for fault in self._fatal
        )

    def add_all(self, signs: Sequence[Sign]) -> None:
        """A head that drifts is often wrong in other ways too. stable-head takes the blame."""
        drifts = [
            sign for sign in signs if sign.name[0] == "stable-head" and not sign.call.doubtful
        ]
        keys = {key for sign in drifts for key in sign.violation.keys}
        blocks = {sign.call.block for sign in drifts if "content" in sign.violation.keys}
        for sign in sorted(signs, key=self._simplicity):
            requirement = sign.violation.requirement
            if (requirement == "verbatim-block" and sign.call.block in blocks) or (
                requirement == "head-shape" and sign.violation.keys <= keys
            ):
                self.withheld.add(requirement)
            else:
                self.add(sign)

    def add(self, sign: Sign) -> None:
        violation, name, traits = sign.violation, sign.name, self._traits_of(sign)
        if name in self._blamed_elsewhere:
            return
        alike = [fault for fault in self.faults if fault.cause[:2] == name]
        if fault := next((fault for fault in alike if fault.explains(sign, traits)), None):
            fault.count += 1
            return
        if any(fault.echoes_as(sign) or fault.may_echo_as(sign, traits) for fault in self.faults):
            return
        self._progress(f"shrinking a failure of {violation.requirement}")
        started = time.monotonic()
        search = Search(self._lab, sign)
        fresh = not any(fault.is_new and fault.scope for fault in alike)
        witness = search.run(fresh=fresh, shrinks=self._seconds_left > 0)
        self._seconds_left -= time.monotonic() - started
        if witness is None and violation.requirement == "head-survives":
            # Its own conversation does not show it, and one-head has the same call.
            self._blamed_elsewhere.add(name)
        elif witness and name[0] in _OF_THE_HEAD and witness.call.case.before:
            self._blamed_elsewhere.add(name)
            self._blame_stable_head(witness)
        elif witness is None and name[0] in _OF_THE_HEAD and self._has_drift():
            self._blamed_elsewhere.add(name)
            self.withheld.add(violation.requirement)
        else:
            self._record(witness or sign, repeats=witness is not None)

    def _has_drift(self) -> bool:
        return any(fault.cause.requirement == "stable-head" for fault in self.faults)

    def _blame_stable_head(self, witness: Sign) -> None:
        """A head that is wrong only after other calls is not the one that a fresh process gives."""
        self.withheld.add(witness.violation.requirement)
        if self._has_drift():
            return
        case = witness.call.case
        alone = Case(case.messages, case.block)
        pair = replace(alone, before=(*case.before, alone), setting="second-process")
        shown = sign_in(self._lab.run(pair, fresh=True), "stable-head", "drifts")
        self._record(shown or witness, repeats=True)

    def _record(self, witness: Sign, *, repeats: bool) -> None:
        violation = witness.violation
        scope = self._scope(witness) if repeats else None
        if scope and self._seconds_left > 0:
            scope = self._widened(scope, witness)
        trigger = "an edited result" if witness.needs_an_edit else str(scope or "earlier calls")
        if violation.requirement == "head-survives":
            trigger = "a later step of a conversation"
        if not repeats:
            message = f"{violation.message}, though not when the calls were made again"
            witness = replace(witness, violation=replace(violation, message=message))
        cause = Cause(violation.requirement, violation.kind, trigger)
        fault = next((fault for fault in self.faults if fault.cause == cause), None)
        (fault or self._open(Fault(cause, witness, scope))).count += 1

    def _open(self, fault: Fault) -> Fault:
        self.faults.append(fault)
        if fault.witness.is_fatal:
            self._fatal.append(fault)
            fault.count += not fault.is_new
            kind = fault.cause.kind
            new = sum(other.is_new and other.cause.kind == kind for other in self._fatal)
            self.gave_up |= new >= _MOST_FATAL[kind]
        return fault

    def _traits_of(self, sign: Sign) -> Traits:
        traits = self._traits(sign.call.case)
        # A block that may go either way is of the class that the function took it for.
        return traits._replace(block_class="text") if sign.call.block else traits

    def _scope(self, witness: Sign) -> Traits | None:
        case = witness.call.case
        earlier = [(step.block, step.times) for step in case.before]
        is_pair = witness.name[0] == "stable-head" and earlier == [(case.block, 1)]
        return self._traits_of(witness) if is_pair or not case.before else None

    def _widened(self, scope: Traits, witness: Sign) -> Traits:
        case = witness.call.case
        if scope.block or witness.is_fatal or not case.stands_alone:
            return scope
        shown = {
            block_class
            for block_class, block in PLAIN_BLOCKS.items()
            if sign_in(self._lab.run(Case(case.messages, block), fresh=False), *witness.name)
        }
        fitting = (wide for wide, classes in WIDE_CLASSES.items() if shown >= set(classes))
        widened = scope._replace(block_class=next(fitting, scope.block_class))
        return widened if widened.within(scope) else scope

    def _simplicity(self, sign: Sign) -> tuple[int, ...]:
        """Simple cases first: their witnesses explain the rest. A moved clock repeats best."""
        case = sign.call.case
        traits = self._traits_of(sign)
        return (
            sign.call.doubtful,
            sign.name[0] == "blank-passthrough" and not sign.call.doubtful,
            sign.violation.requirement != "stable-head",
            sign.follows_an_edit and sign.violation.requirement == "stable-head",
            len(traits.block) + len(traits.history),
            traits.block_class != "text",
            case.setting is None,
            len(case.messages) + len(case.block or ""),
        )
