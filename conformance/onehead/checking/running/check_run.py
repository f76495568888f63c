"""Puts cases to the properties, keeps count, and ends a run that has no more to gain."""

import time
from collections import Counter
from collections.abc import Iterable, Sequence

from onehead.checking.case import Case
from onehead.checking.cases.constants import Constants
from onehead.checking.properties import judge
from onehead.checking.reading.call import Call
from onehead.checking.reading.contract import Contract
from onehead.checking.runner import Runner
from onehead.checking.running.set_aside import SetAside
from onehead.checking.targets.base import FOR_MORE_TIME, Target
from onehead.checking.values import encoded
from onehead.checking.violations.known import GENERATED, PLAIN_CHATS, Known, Origin
from onehead.checking.violations.tally import Tally
from onehead.checking.violations.violation import Violation
from onehead.core.model import Progress
from onehead.core.options import Options
from onehead.gate.baseline import Entry
from onehead.gate.decision import Policy

_MOST_SURPLUS = 16 * 2**20
"""Bytes that a target may return beyond what it was given, in calls that break a rule."""
_MOST_WASTED_SECONDS = 8.0
"""For calls that hang, crash or are stopped."""
_FOR_A_WHOLE_RUN = (
    "Raise --max-seconds, or leave out large cases with --max-size BYTES. "
    "The limit for one call is --timeout."
)
_FOR_THE_GUARD = (
    "onehead stopped it, so that call was not judged. One-off work belongs at import. Stub the "
    "rest in your glue, decline such input in accepts, or lift the guard with --side-effects."
)


class StopEarly(BaseException):
    """Ends the run early, and says why. Hypothesis would take an Exception for a failure."""


class CheckRun:
    def __init__(
        self, target: Target, options: Options, entries: Sequence[Entry], progress: Progress
    ) -> None:
        self.options, self.progress, self.policy = options, progress, Policy.of(options)
        self.runner = Runner(target, contract := Contract.of(options))
        self.repeater = Runner(target, contract, for_repeats=True)
        self.constants = Constants(contract.profile)
        target.holds_a_constant = self.constants.are_in
        self.known = Known(entries, self.repeater, self.constants.texts)
        self.is_updating = options.updating
        self.tally = Tally(self.policy, self.known, is_updating=self.is_updating)
        self.set_aside = SetAside(contract.profile.name)
        self.cases = 0
        self.checked: Counter[str] = Counter()
        self.unused = set(contract.allowances)
        """The allowances that no case has needed."""
        self.clock_readers: list[Case] = []
        self.with_stand_ins: list[Case] = []
        self.spoiled = self.awaited = False
        self.stopped = ""
        self._most_bytes = options.max_size
        self.deadline = time.monotonic() + (options.max_seconds or float("inf"))
        self._blocks_met: set[str | None] = set()
        self._surplus, self._wasted = 0, 0.0

    def put_family(self, family: str, cases: Iterable[Case]) -> None:
        """For cases that are the same in every run, which a baseline can list."""
        for index, case in enumerate(cases):
            self.put(case, Origin(family, index))

    def test(self, case: Case) -> None:
        """For Hypothesis, which saves the example when a fault shows for the first time."""
        before = {id(group) for group in self.tally.failing}
        self.put(case, GENERATED)
        for group in self.tally.failing:
            if id(group) not in before:
                raise Violation(*group.best.name, group.best.call)

    def put(self, case: Case, origin: Origin) -> Call | None:
        profile = self.runner.profile
        if self.runner.contract.takes_block and case.block not in self._blocks_met:
            # Each block's first head comes from the plain chat, to compare the others with.
            self._blocks_met.add(case.block)
            is_plain = case.messages == profile.plain_messages and not case.during
            if not is_plain and profile.blankness(case.block) is False:
                self.put(Case(profile.plain_messages, case.block), origin)
        if (started := time.monotonic()) > self.deadline:
            raise StopEarly(f"its {self.options.max_seconds:g} s were up. {_FOR_A_WHOLE_RUN}")
        if self._most_bytes and len(encoded([case.messages, case.block])) > self._most_bytes:
            reason = f"it is larger than --max-size {self._most_bytes}"
            self.set_aside.decline(case, reason, is_a_plain_chat=origin.family == PLAIN_CHATS)
            return None
        self.progress(f"{origin.family}: case {self.cases + 1:,}")
        call = self.runner.call(case)
        self.take(call, origin)
        if call.answer.is_fatal or call.answer.stopped:
            self._wasted += time.monotonic() - started + 0.02
            if self._wasted > _MOST_WASTED_SECONDS:
                why = "being stopped" if self.stopped else f"giving no answer. {FOR_MORE_TIME}"
                raise StopEarly(f"calls kept {why}")
        return call

    def take(self, call: Call, origin: Origin) -> None:
        answer, case = call.answer, call.case
        if answer.stopped:
            self.stopped = self.stopped or f"{answer.stopped}. {_FOR_THE_GUARD}"
            return
        self.set_aside.add(call, is_a_plain_chat=origin.family == PLAIN_CHATS)
        if answer.declined is not None:
            return
        outcomes = judge(call)
        self.cases += 1
        self.checked.update(list(outcomes))
        self.unused -= {name for name in self.unused if call.needs(name)}
        self.spoiled |= case.spoil and answer.spoiled
        self.awaited |= answer.awaited
        is_ordinary = not (case.clock or case.setting or case.during)
        if is_ordinary and answer.read_clock:
            self.clock_readers.append(case)
        if is_ordinary and call.changes.stand_ins:
            self.with_stand_ins.append(case)
        broken = [Violation(rule, kind, call) for rule, kinds in outcomes.items() for kind in kinds]
        if broken:
            self.tally.add(broken, origin)
            self._mind_the_size(call)

    def _mind_the_size(self, call: Call) -> None:
        """A target that adds a megabyte, or all that it ever got, would take minutes."""
        added = len(encoded([call.front, call.tail])) + len(encoded(call.kept[len(call.given) :]))
        self._surplus += max(0, added - 2 * len(call.block or "") - 1_000)
        if self._surplus > _MOST_SURPLUS:
            if self.tally.failing and not self.is_updating:
                raise StopEarly("the function kept returning far more than it was given")
            self._surplus = 0
            self.runner.refresh()
