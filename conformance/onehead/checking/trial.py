"""Puts cases to the properties, and keeps count of what they showed."""

from collections import Counter
from collections.abc import Iterable

from onehead.checking.blame import Blame
from onehead.checking.call import Call
from onehead.checking.case import Case
from onehead.checking.echoes import echoes_of_mutation, without_echoes
from onehead.checking.properties import judge
from onehead.checking.runner import Runner
from onehead.checking.set_aside import SetAside
from onehead.checking.values import encoded
from onehead.checking.violation import Violation
from onehead.core.model import Progress

_MOST_SURPLUS = 2 * 2**20
"""Bytes that a failing target may return, beyond what it was given, before it is restarted."""


class Trial:
    def __init__(self, blame: Blame, progress: Progress) -> None:
        self.blame = blame
        self.runner: Runner = blame.main
        self._progress = progress
        self._blocks_met: set[str | None] = set()
        self._controls: dict[tuple[int, str | None, int | None], tuple[Case, set[str]]] = {}
        self._surplus = 0
        self._unsorted: list[Violation] = []
        self.stage = ""
        self.cases = 0
        self.checked: Counter[str] = Counter()
        self.policies: Counter[str] = Counter()
        self.set_aside = SetAside()
        self.clock_readers: list[Case] = []
        self.avoided = 0
        self.returned = self.spoiled = self.awaited = False
        self.first_error = ""

    def run(self, stage: str, cases: Iterable[Case]) -> None:
        """For the cases that are the same under every seed."""
        self.stage = stage
        for case in cases:
            self.put(case)

    def settle(self) -> None:
        """Give the violations so far their blame."""
        violations, self._unsorted = self._unsorted, []
        self.blame.add_all(violations)

    def test(self, case: Case) -> None:
        """For generated cases: raises the first violation whose cause is new."""
        count = len(self._unsorted)
        self.put(case)
        fresh = self._unsorted[count:]
        self._unsorted[count:] = [
            v for v in fresh if not self.blame.accounts_for(v, generated=True)
        ]
        if self._unsorted[count:]:
            raise self._unsorted[count]

    def put(self, case: Case) -> Call | None:
        profile, target = self.runner.profile, self.runner.target
        if target.takes_block and case.block not in self._blocks_met:
            # Each block's first head comes from the plain conversation, to compare the others with.
            self._blocks_met.add(case.block)
            is_plain = case.messages == profile.plain_messages and not case.during
            if not is_plain and profile.blankness(case.block) is False:
                self.put(Case(profile.plain_messages, case.block))
        if self.blame.would_stall(case):
            self.avoided += 1
            return None
        call = self.call(case)
        self.take(call)
        return call

    def call(self, case: Case) -> Call:
        self._progress(f"{self.stage}: case {self.cases + 1:,}")
        return self.runner.call(case)

    def take(self, call: Call) -> list[Violation]:
        """Judges a call, and returns what it broke, the echoes of a mutation included."""
        self.set_aside.add(call)
        if call.answer.declined is not None:
            return []
        outcomes = judge(call)
        if self.runner.target.input_only:
            outcomes = {name: found for name, found in outcomes.items() if name == "no-mutation"}
        violations: list[Violation] = []
        if any(outcomes.values()):
            outcomes = without_echoes(call, outcomes, self._control, self.blame.only)
            violations = [violation for violation in outcomes.values() if violation]
            echoes = (
                [] if "no-mutation" in self.blame.ignored else echoes_of_mutation(call, outcomes)
            )
            self.blame.withheld |= dict.fromkeys(echoes, "no-mutation")
            self._keep([v for v in violations if v.requirement not in echoes], call)
        self._count(call, outcomes, violations)
        return violations

    def _keep(self, violations: list[Violation], call: Call) -> None:
        if call.answer.is_fatal:
            # It is looked into at once, so that its like can be avoided.
            self.blame.add_all(violations)
            return
        self._unsorted += violations
        if violations and call.result is not None and not call.case.setting:
            # A target that returns all that it ever got would take quadratic time and memory.
            given = len(encoded([call.given, call.block]))
            self._surplus += max(0, len(encoded(call.result)) - given)
            if self._surplus > _MOST_SURPLUS:
                self.runner.refresh()
                self._surplus = 0

    def _control(self, case: Case) -> set[str]:
        key = (id(case.messages), case.block, case.clock)
        if key not in self._controls or case.during or case.setting:
            # Stored first, so that a control cannot ask for itself. Holding it keeps its id.
            self._controls[key] = (case, names := set())
            for violation in self.take(self.call(case)):
                names |= {violation.requirement, "/".join(violation.name)}
        return self._controls[key][1]

    def _count(self, call: Call, checked: Iterable[str], violations: list[Violation]) -> None:
        answer = call.answer
        self.cases += 1
        self.checked.update(list(checked))
        self.returned |= answer.trouble is None
        self.first_error = self.first_error or answer.error
        self.spoiled |= call.case.spoil and answer.spoiled
        self.awaited |= answer.awaited
        if answer.read_clock and not (call.case.clock or call.case.setting or call.case.during):
            self.clock_readers.append(call.case)
        skipped = any(violation.kind == "block-skipped" for violation in violations)
        if call.policy and (skipped or call.policy != "skips"):
            self.policies[call.policy] += 1
