"""From a violation seen in a run to the smallest case that shows it in a fresh process."""

import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import groupby

from onehead.checking.call import Call
from onehead.checking.case import PLAIN_BLOCK, Case
from onehead.checking.properties import judge
from onehead.checking.runner import Runner
from onehead.checking.shrink import shrink
from onehead.checking.values import text_of
from onehead.checking.violation import Violation

_COSTLY_ATTEMPTS = 10
_QUICK_TIMEOUT = 0.5
_SEARCH_SECONDS = 2.0
_ANOTHER_BLOCK = "b"


def violation_in(call: Call, name: tuple[str, str]) -> Violation | None:
    found = judge(call).get(name[0])
    return found if found and found.name == name else None


def follows_an_edit(call: Call) -> bool:
    return call.first is not None and call.first.spoiled and call.case.setting is None


class ExampleFinder:
    def __init__(
        self, runner: Runner, violation: Violation, is_alike: Callable[[Violation], bool]
    ) -> None:
        """`is_alike` keeps the search from slipping to another fault of the same kind."""
        self._runner = runner
        self._violation = violation
        self._is_alike = is_alike
        self._call = call = violation.call
        self._bare = Case(call.case.messages, call.case.block)
        self._alone = replace(self._bare, clock=call.case.clock, during=call.case.during)
        self._shown: Violation | None = None

    def find(self, *, fresh: bool, attempts: int) -> Violation | None:
        """The example is the `call.case` of what is returned. None if nothing shows it again."""
        if self._call.answer.is_fatal:
            return self._of_fatal()
        for case in (self._bare, self._alone)[: 1 + (self._alone != self._bare)]:
            if self._shows(case, fresh=fresh):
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
        call = self._runner.repeat(case, fresh=fresh, timeout=timeout)
        found = violation_in(call, self._violation.name)
        if found and self._is_alike(found):
            self._shown = found
        return found is not None and found is self._shown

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
        if call.first and self._violation.requirement == "stable-head":
            first = Case(
                call.first.case.messages, call.first.case.block, clock=call.first.case.clock
            )
            if follows_an_edit(call):
                yield replace(alone, before=(replace(first, spoil=True),))
            yield replace(alone, before=(first,), setting=case.setting)
        if call.merged and self._violation.kind == "leading-lost":
            yield replace(alone, before=(Case(call.merged.messages, call.merged.block),))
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
            *self._owner_of_the_head(log),
            Case(profile.plain_messages, PLAIN_BLOCK),
            Case(profile.plain_messages, _ANOTHER_BLOCK),
            Case([profile.message("user", "bye")] * len(case.messages), case.block),
            *log[-1:],
        ]
        for index, suspect in enumerate(suspects):
            if suspect not in suspects[:index]:
                yield replace(alone, before=(suspect,))

    def _owner_of_the_head(self, log: list[Case]) -> list[Case]:
        """The earlier call whose block came back this time, as from a cache with a poor key."""
        text = text_of(self._call.head) if self._call.has_head else ""
        owners = [c for c in log if c.block and c.block != self._call.block and c.block in text]
        return sorted(owners, key=lambda case: -len(case.block or ""))[:1]

    def _by_repeating(self) -> bool:
        """Finds a fault that waits for the nth call, at the cost of one start."""
        block = self._alone.block if self._call.block is None else PLAIN_BLOCK
        case = Case(self._runner.profile.plain_messages, block)
        self._runner.refresh()
        self._runner.forget()
        for count in range(self._call.number + 2):
            if found := violation_in(self._runner.call(case), self._violation.name):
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
