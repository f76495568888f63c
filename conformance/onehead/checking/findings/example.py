"""From a violation seen in a run to the smallest case that shows it in a fresh process."""

import time
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

from onehead.checking.case import PLAIN_BLOCK, Case
from onehead.checking.findings.shrink import shrink
from onehead.checking.reading.call import Call
from onehead.checking.runner import Runner
from onehead.checking.violations.violation import Violation, violations_in

_COSTLY_ATTEMPTS = 10
_QUICK_TIMEOUT = 0.5
_SEARCH_SECONDS = 2.0
_ANOTHER_BLOCK = "b"


class ExampleFinder:
    def __init__(self, runner: Runner, violation: Violation) -> None:
        self._runner = runner
        self._violation = violation
        self._call = call = violation.call
        self._bare = Case(call.case.messages, call.case.block, sample=call.case.sample)
        self._alone = replace(self._bare, clock=call.case.clock, during=call.case.during)
        self._shown: Violation | None = None

    def find(self, attempts: int) -> Violation | None:
        """The example is the `call.case` of what is returned. None if nothing shows it again."""
        if self._call.answer.is_fatal:
            return self._of_fatal()
        for case in [self._bare] if self._alone == self._bare else [self._bare, self._alone]:
            if self._shows(case, fresh=True):
                self._shrink(case, attempts, fresh=False)
                return self._shown
        for candidate in self._with_earlier_calls():
            if self._shows(candidate, fresh=True):
                self._shrink_sequence(candidate, attempts)
                return self._shown
        if self._violation.requirement != "head-survives" and not self._by_repeating():
            self._from_the_log()
        return self._shown

    def _shows(self, case: Case, *, fresh: bool, timeout: float | None = None) -> bool:
        found = self._same_fault_in(self._runner.repeat(case, fresh=fresh, timeout=timeout))
        self._shown = found or self._shown
        return found is not None

    def _same_fault_in(self, call: Call) -> Violation | None:
        """A drift's kind is a guess at its cause, which a smaller example may correct."""
        size = 1 if self._violation.requirement == "stable-head" else 2
        wanted = self._violation.name[:size]
        return next((found for found in violations_in(call) if found.name[:size] == wanted), None)

    def _shrink(
        self, case: Case, attempts: int, *, fresh: bool, timeout: float | None = None
    ) -> Case:
        def fails(candidate: Case) -> bool:
            return self._shows(candidate, fresh=fresh, timeout=timeout)

        return shrink(case, self._runner.profile, fails, attempts)

    def _of_fatal(self) -> Violation:
        """It has come twice already. Every further try costs a start, and a hang its timeout."""
        timeout = self._runner.target.timeout
        hung = self._call.answer.trouble == "hung"
        quick = min(timeout, _QUICK_TIMEOUT) if hung else timeout
        attempts = _COSTLY_ATTEMPTS if hung else 4 * _COSTLY_ATTEMPTS
        small = self._shrink(self._alone, attempts, fresh=False, timeout=quick)
        if self._shown and (quick == timeout or self._shows(small, fresh=False, timeout=timeout)):
            return self._shown
        self._call.case = self._alone
        return self._violation

    def _shrink_sequence(self, case: Case, attempts: int) -> None:
        """Shrink in a used process, which is quick, and trust only what a fresh one confirms."""
        confirmed = self._shown
        small = self._shrink(case, attempts, fresh=False)
        if small is not case and not self._shows(small, fresh=True):
            self._shown = confirmed
            self._shrink(case, min(attempts, 2), fresh=True)

    def _with_earlier_calls(self) -> Iterator[Case]:
        call, alone = self._call, self._alone
        case, log = call.case, call.log[: call.number]
        earlier = call.first if self._violation.requirement == "stable-head" else call.twin
        if earlier:
            first = replace(earlier.case, spoil=False, conversation=None, setting=None, before=())
            yield replace(self._bare, before=(first,))
            yield replace(alone, before=(first,), setting=case.setting)
            yield replace(alone, before=(replace(first, spoil=True),))
            if not self._runner.target.moves_clock:  # The runner lets the true clock tick then.
                yield replace(alone, before=(first,), setting="second-process")
            for owner in _owner_of_the_head(earlier):
                yield replace(alone, before=(owner, first), setting=case.setting)
        if case.conversation is not None:
            steps = [replace(s, spoil=False) for s in log if s.conversation == case.conversation]
            for before in dict.fromkeys([(0, 1), (len(steps) - 1, len(steps)), (0, len(steps))]):
                yield replace(case, spoil=False, before=tuple(steps[slice(*before)]))
        if self._violation.requirement == "head-survives":
            return
        if case.setting:
            yield replace(alone, setting=case.setting)
        profile = self._runner.profile
        suspects = [
            *_owner_of_the_head(call),
            Case(profile.plain_messages, PLAIN_BLOCK),
            Case(profile.plain_messages, _ANOTHER_BLOCK),
            Case([profile.message("user", "bye")] * len(case.messages), case.block),
            *log[-1:],
        ]
        for index, suspect in enumerate(suspects):
            if suspect not in suspects[:index]:
                yield replace(alone, before=(suspect,))

    def _by_repeating(self) -> bool:
        """Finds a fault that waits for the nth call, at the cost of one start."""
        block = self._alone.block if self._call.block is None else PLAIN_BLOCK
        case = Case(self._runner.profile.plain_messages, block)
        self._runner.refresh()
        self._runner.forget()
        for count in range(self._call.number + 2):
            if found := self._same_fault_in(self._runner.call(case)):
                before = (replace(case, times=count),) if count else ()
                found.call.case = replace(case, before=before)
                self._shown = found
                return True
        return False

    def _from_the_log(self) -> None:
        """What came just before, or else everything, and then as little as time allows."""
        case, whole = self._call.case, self._call.log[: self._call.number]
        if case.setting:
            return
        parts = (whole[-8:], [other for other in whole if other.block == case.block], whole)
        if not (log := next(filter(self._after, parts), None)):
            return
        deadline = time.monotonic() + _SEARCH_SECONDS
        size = len(log) // 2
        while size and time.monotonic() < deadline:
            shorter = next(
                (part for part in (log[-size:], log[:-size], log[size:]) if self._after(part)), None
            )
            log = log if shorter is None else shorter
            size = min(size if shorter is not None else size // 2, len(log) // 2)

    def _after(self, log: list[Case]) -> bool:
        before = tuple(replace(case, times=len(list(run))) for case, run in groupby(log))
        return self._shows(replace(self._call.case, before=before), fresh=True)


def _owner_of_the_head(call: Call) -> list[Case]:
    """The earlier call whose block came back in this one, as from a cache with a poor key."""
    log = call.log[: call.number]
    owners = [c for c in log if c.block and c.block != call.block and c.block in call.text]
    return sorted(owners, key=lambda case: -len(case.block or ""))[:1]
