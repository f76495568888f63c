"""Tries a baseline's examples again. Each that still fails in the same way excuses its like."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from onehead.checking.blame import Blame
from onehead.checking.case import Case
from onehead.checking.cases.times import SOME_MOMENTS
from onehead.checking.effects import effects_of, fits, result_of
from onehead.checking.finding import Example, OpenFinding
from onehead.checking.properties import judge
from onehead.checking.traits import MANY_MESSAGES, WIDE_CLASSES
from onehead.checking.violation import Violation
from onehead.core.masking import mask
from onehead.core.model import Cause, Json, Progress, Row
from onehead.core.text import counted, show_pair
from onehead.gate.baseline import Entry


@dataclass
class Known:
    blame: Blame
    withdrawn: set[Cause] = field(default_factory=set)
    """Entries for what an earlier release took for a fault."""
    notes: list[str] = field(default_factory=list)
    _fresh: bool = True

    def replay(self, entries: Sequence[Entry], progress: Progress) -> None:
        changed: list[tuple[Violation, str]] = []
        self.blame.listed = {entry.cause for entry in entries}
        for entry in entries:
            progress(f"replaying the baseline: {entry.cause.requirement}")
            examples = list(
                self._live(entry, changed) if entry.examples else self._of_format_1(entry)
            )
            if examples:
                effects = set(entry.effects) if entry.examples else None
                self.blame.findings.append(OpenFinding(entry.cause, examples, True, effects))
        for violation, accepted in changed:
            was, now = show_pair(accepted, mask(result_of(violation)))
            remarks = (Row("accepted", was), Row("but now", now))
            self.blame.record(violation, remarks=remarks).take(effects_of(violation))

    def _live(self, entry: Entry, changed: list[tuple[Violation, str]]) -> Iterator[Example]:
        mended = 0
        for stored in entry.examples:
            case, name = Case.from_json(stored["case"]), (entry.cause.requirement, stored["kind"])
            other_way = None
            for violation in self._violations(case, name[0]):
                if violation.name == name and fits(mask(result_of(violation)), stored["result"]):
                    scope = self.blame.scope_of(violation) if stored.get("repeats", True) else None
                    yield Example(violation, scope, result=stored["result"])
                    break
                other_way = other_way or (violation if violation.name == name else None)
            else:
                if other_way:
                    changed.append((other_way, stored["result"]))
                elif case.stands_alone and stored.get("repeats", True):
                    mended += 1
                else:
                    yield self._unseen(entry, case, stored["result"])
        if 0 < mended < len(entry.examples):
            self.notes.append(
                f"The baseline's entry for {entry.cause.requirement} has "
                f"{counted(mended, 'example')} that passed. Run --update-baseline, or it would "
                "hide that fault's return."
            )

    def _of_format_1(self, entry: Entry) -> Iterator[Example]:
        """It has one example and no result, and excuses every case with that example's traits."""
        case = Case.from_json(entry.witness)
        if violation := next(self._violations(case, entry.cause.requirement), None):
            violation.kind = entry.cause.kind if _shows_too(violation, entry) else violation.kind
            if violation.kind == entry.cause.kind:
                scope = self.blame.scope_of(violation)
                if scope and (named := entry.cause.trigger.partition(" block")[0]) in WIDE_CLASSES:
                    scope = scope._replace(block_class=named)
                yield Example(violation, scope)
        elif not case.stands_alone:
            yield self._unseen(entry, case, "")
        elif self.blame.runner.repeat(case, fresh=False).moved_markers:
            self.withdrawn.add(entry.cause)
            self.notes.append(
                f"The baseline's entry for {entry.cause.requirement} is no longer needed: a cache "
                "marker on a copy is no fault. --update-baseline removes it."
            )

    def _violations(self, case: Case, requirement: str) -> Iterator[Violation]:
        """A fault may depend on the clock or on chance, so the case is tried many times."""
        runner = self.blame.runner
        self._fresh, fresh = not case.stands_alone, self._fresh or not case.stands_alone
        # On the day that sets the fault off, the true clock shows it too.
        tries = [replace(case, clock=None)] if case.stands_alone and case.clock else []
        tries += [case] * len(SOME_MOMENTS)
        costly = case.setting or sum(step.times for step in case.before) > 20
        for number, attempt in enumerate(tries[:1] if costly else tries):
            call = runner.repeat(attempt, fresh=fresh and not number)
            if violation := judge(call).get(requirement):
                yield violation
            if call.answer.is_fatal or (number > 1 and len(case.messages) > MANY_MESSAGES):
                return
            if call.answer.read_clock and not case.clock and number + 1 < len(tries):
                tries[number + 1] = replace(case, clock=SOME_MOMENTS[number])

    def _unseen(self, entry: Entry, case: Case, result: str) -> Example:
        """A fault of several calls may be a matter of chance, and the run may yet show it."""
        violation = Violation(entry.cause.kind, entry.message)
        violation.requirement = entry.cause.requirement
        violation.call = self.blame.runner.repeat(replace(case, before=()), fresh=False)
        return Example(violation, None, False, result)


def _shows_too(violation: Violation, entry: Entry) -> bool:
    """A blank block's call can be wrong in several ways, of which the property names the first."""
    call = violation.call
    kinds: list[Json] = [call.change and call.change.kind, call.parts.after and "appended"]
    return call.is_blank and entry.cause.kind in kinds
