"""From a violation seen in a run to the smallest case that shows it in a fresh process."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby

from onehead.checking.call import Call
from onehead.checking.case import PLAIN_BLOCK, Case
from onehead.checking.judge import Judgement
from onehead.checking.lab import Lab
from onehead.checking.shrink import shrink
from onehead.checking.values import ABSENT, text_of
from onehead.checking.violation import Violation

_ATTEMPTS, _COSTLY_ATTEMPTS = 400, 10
_QUICK_TIMEOUT = 0.5
_SEARCH_SECONDS = 2.0
_ANOTHER_BLOCK = "b"


@dataclass(frozen=True, slots=True)
class Sign:
    """A violation, and the calls that its process had seen before: `log[:position]`."""

    violation: Violation
    call: Call
    log: list[Case]
    position: int = 0

    @property
    def name(self) -> tuple[str, str]:
        return self.violation.requirement, self.violation.kind

    @property
    def needs_an_edit(self) -> bool:
        """Of a witness: whether it is a caller's edit that makes the head drift."""
        before = self.call.case.before
        return self.name[0] == "stable-head" and len(before) == 1 and before[0].spoil

    @property
    def is_fatal(self) -> bool:
        return self.call.reply.trouble in ("hung", "crashed")

    @property
    def follows_an_edit(self) -> bool:
        earlier = self.call.earlier
        return earlier is not None and earlier.spoiled and self.call.case.setting is None


def sign_in(judgement: Judgement, requirement: str, kind: str) -> Sign | None:
    for violation in judgement.violations:
        if (violation.requirement, violation.kind) == (requirement, kind):
            return Sign(violation, judgement.call, [])
    return None


class Search:
    """The search for one violation's witness."""

    def __init__(self, lab: Lab, sign: Sign) -> None:
        self._lab = lab
        self._sign = sign
        self._alone = Case(sign.call.case.messages, sign.call.case.block)
        self._shown: Sign | None = None

    def run(self, *, fresh: bool, shrinks: bool) -> Sign | None:
        """The witness is the `call.case` of what is returned. None if nothing shows it again."""
        attempts = _ATTEMPTS if shrinks else 0
        if self._sign.is_fatal:
            return self._of_fatal()
        if self._shows(self._alone, fresh=fresh):
            self._shrink(self._alone, attempts, fresh=False)
            return self._shown
        for candidate in self._with_earlier_calls():
            if self._shows(candidate, fresh=True):
                self._shrink_sequence(candidate, attempts)
                return self._shown
        if self._sign.violation.requirement != "head-survives" and not self._by_repeating():
            self._from_the_log()
        return self._shown

    def _shows(self, case: Case, *, fresh: bool, timeout: float | None = None) -> bool:
        found = sign_in(self._lab.run(case, fresh=fresh, timeout=timeout), *self._sign.name)
        self._shown = found or self._shown
        return found is not None

    def _shrink(
        self, case: Case, attempts: int, *, fresh: bool, timeout: float | None = None
    ) -> Case:
        def fails(candidate: Case) -> bool:
            return self._shows(candidate, fresh=fresh, timeout=timeout)

        return shrink(case, self._lab.profile, fails, attempts)

    def _of_fatal(self) -> Sign:
        """It has come twice already. Every further try costs a start, and a hang its timeout."""
        original = replace(self._sign, call=replace(self._sign.call, case=self._alone))
        timeout = self._lab.target.timeout
        hung = self._sign.call.reply.trouble == "hung"
        quick = min(timeout, _QUICK_TIMEOUT) if hung else timeout
        attempts = _COSTLY_ATTEMPTS if hung else 4 * _COSTLY_ATTEMPTS
        small = self._shrink(self._alone, attempts, fresh=False, timeout=quick)
        if self._shown and (quick == timeout or self._shows(small, fresh=False, timeout=timeout)):
            return self._shown
        return original

    def _shrink_sequence(self, case: Case, attempts: int) -> None:
        """Shrink in a used process, which is quick, and trust only what a fresh one confirms."""
        confirmed = self._shown
        small = self._shrink(case, attempts, fresh=False)
        if small is not case and not self._shows(small, fresh=True):
            self._shown = confirmed
            self._shrink(case, min(attempts, 2), fresh=True)

    def _with_earlier_calls(self) -> Iterator[Case]:
        sign, alone = self._sign, self._alone
        case, earlier = sign.call.case, sign.call.earlier
        log = sign.log[: sign.position]
        first = Case(earlier.case.messages, earlier.case.block) if earlier else None
        if first and sign.violation.requirement == "stable-head":
            if sign.follows_an_edit:
                yield replace(alone, before=(replace(first, spoil=True),))
            yield replace(alone, before=(first,), setting=case.setting)
        if case.conversation is not None:
            steps = [replace(s, spoil=False) for s in log if s.conversation == case.conversation]
            for before in dict.fromkeys([(0, 1), (len(steps) - 1, len(steps)), (0, len(steps))]):
                yield replace(case, spoil=False, before=tuple(steps[slice(*before)]))
        if sign.violation.requirement == "head-survives":
            return
        if case.setting:
            yield replace(alone, setting=case.setting)
        profile = self._lab.profile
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
        call = self._sign.call
        if call.head is ABSENT:
            return []
        text = text_of(call.head)
        owners = [c for c in log if c.block and c.block != call.block and c.block in text]
        return sorted(owners, key=lambda case: -len(case.block or ""))[:1]

    def _by_repeating(self) -> bool:
        """Finds a fault that waits for the nth call, at the cost of one start."""
        block = self._alone.block if self._sign.call.block is None else PLAIN_BLOCK
        case = Case(self._lab.profile.plain_messages, block)
        self._lab.refresh()
        judge = self._lab.judge()
        for count in range(self._sign.position + 2):
            found = sign_in(judge.judge(case), *self._sign.name)
            if found:
                before = (replace(case, times=count),) if count else ()
                self._shown = replace(
                    found, call=replace(found.call, case=replace(case, before=before))
                )
                return True
        return False

    def _from_the_log(self) -> None:
        """What came just before, or else everything, and then as little as time allows."""
        case, whole = self._sign.call.case, self._sign.log[: self._sign.position]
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
        return self._shows(replace(self._sign.call.case, before=before), fresh=True)
