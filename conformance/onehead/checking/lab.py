"""Runs one case at a time, away from the process that is being checked."""

import time

from onehead.checking.case import Case, Reply
from onehead.checking.judge import Judge, Judgement
from onehead.checking.profiles import Profile
from onehead.checking.targets.base import SETTINGS, USUAL, Instance, Target
from onehead.checking.today import wait_for_another_second


class Lab:
    def __init__(self, target: Target, profile: Profile) -> None:
        self.target = target
        self.profile = profile
        self._instances: dict[str | None, Instance] = {}

    def refresh(self) -> None:
        """Forget whatever state the target has built up."""
        for instance in self._instances.values():
            instance.close()

    def judge(self, timeout: float | None = None) -> Judge:
        """A judge with no memory. With a `timeout`, a hang or crash is not tried twice."""

        def ask(case: Case) -> Reply:
            if case.setting not in self._instances:
                setting = SETTINGS[case.setting] if case.setting else USUAL
                self._instances[case.setting] = self.target.start(setting)
            return self._instances[case.setting].call(case, timeout=timeout, retry=not timeout)

        return Judge(self.profile, ask, looks_for_today=not self.target.moves_clock)

    def run(self, case: Case, *, fresh: bool, timeout: float | None = None) -> Judgement:
        if fresh:
            self.refresh()
        judge = self.judge(timeout)
        for step in case.before:
            for _ in range(step.times):
                judge.observe(step)
        if case.setting and not self.target.moves_clock:
            wait_for_another_second(int(time.time()))
        return judge.judge(case)
