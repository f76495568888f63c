"""Makes the calls of one run, and keeps count of what they showed."""

from collections import Counter
from collections.abc import Iterable

from onehead.checking.case import Case, Reply
from onehead.checking.diagnosis import Diagnosis
from onehead.checking.judge import Judge, Judgement
from onehead.checking.profiles import Profile
from onehead.checking.targets.base import SETTINGS, Instance, Target
from onehead.checking.values import encoded
from onehead.checking.witness import Sign
from onehead.core.model import Progress

_MOST_SURPLUS = 2 * 2**20
"""Bytes that a failing target may return, beyond what it was given, before it is restarted."""


class Session:
    def __init__(
        self, target: Target, profile: Profile, diagnosis: Diagnosis, progress: Progress
    ) -> None:
        self._target = target
        self._profile = profile
        self._diagnosis = diagnosis
        self._progress = progress
        self._stage = ""
        self._blocks_met: set[str | None] = set()
        self._log: list[Case] = []
        self._surplus = 0
        self.instances: dict[str | None, Instance] = {None: target.start()}
        self.judge = Judge(
            profile, self._ask, looks_for_today=not target.moves_clock, tell=self._count
        )
        self.cases = 0
        self.checked: Counter[str] = Counter()
        self.policies: Counter[str] = Counter()
        self.signs: list[Sign] = []
        self.refusals: list[str] = []
        self.avoided = 0
        self.spoiled = False

    def start(self, setting: str) -> None:
        self.instances[setting] = self._target.start(SETTINGS[setting])

    def stage(self, name: str, cases: Iterable[Case] = ()) -> None:
        self._stage = name
        for case in cases:
            self.run(case)

    def run(self, case: Case) -> None:
        plain = self._profile.plain_messages
        if case.block not in self._blocks_met:
            # Each block's first head comes from the plain conversation, to compare the others with.
            self._blocks_met.add(case.block)
            if case.messages != plain and self._profile.blankness(case.block) is False:
                self.run(Case(plain, case.block))
        if self._diagnosis.would_stall(case):
            self.avoided += 1
        else:
            self._restart_if_piling_up(self.judge.judge(case))

    def _restart_if_piling_up(self, judgement: Judgement) -> None:
        """A target that returns all that it ever got would take quadratic time and memory."""
        call = judgement.call
        if not judgement.violations or call.parts is None or call.case.setting:
            return
        surplus = len(encoded(call.reply.result)) - len(encoded([call.given, call.case.block]))
        self._surplus += max(0, surplus)
        if self._surplus > _MOST_SURPLUS:
            self.instances[None].close()
            self._log, self._surplus = [], 0

    def _ask(self, case: Case) -> Reply:
        self._progress(f"{self._stage}: case {self.cases + 1:,}")
        if case.setting is None:
            self._log.append(case)
        return self.instances[case.setting].call(case)

    def _count(self, judgement: Judgement) -> None:
        call = judgement.call
        if call.reply.refused:
            self.refusals.append(call.reply.error)
            return
        self.cases += 1
        self.checked.update(judgement.checked)
        self.spoiled |= call.case.spoil and call.reply.spoiled
        was_an_echo = call.policy == "skips" and not judgement.violations
        if call.policy and not was_an_echo:
            self.policies[call.policy] += 1
        for violation in judgement.violations:
            position = len(self._log) - (call.case.setting is None)
            sign = Sign(violation, call, self._log, position)
            # A hang or crash is looked into at once, so that its like can be avoided.
            if sign.is_fatal:
                self._diagnosis.add(sign)
            else:
                self.signs.append(sign)
