"""Calls the target, and remembers what the properties about several calls need."""

import time
from dataclasses import replace

from onehead.checking.call import Call, FirstHead, holds_more, read
from onehead.checking.case import Answer, Case
from onehead.checking.profiles import Profile
from onehead.checking.targets.base import SETTINGS, USUAL, Instance, Target
from onehead.checking.today import present_in, wait_for_another_second
from onehead.checking.values import fingerprint, role_of, same, text_of
from onehead.core.model import Json


class Runner:
    def __init__(self, target: Target, profile: Profile, *, main: "Runner | None" = None) -> None:
        """With `main`, this one tries cases again, away from the process that is being checked."""
        self.target = target
        self.profile = profile
        self._main = main
        self._instances: dict[str | None, Instance] = {}
        self._own_block: list[str | None] = main._own_block if main else []
        self.forget()

    def forget(self) -> None:
        self.log: list[Case] = []
        self.first_heads: dict[tuple[str | None, bytes], FirstHead] = {}
        self._led: set[int] = set()
        self._merged: Case | None = None

    def refresh(self) -> None:
        """Have the target forget whatever state it has built up."""
        self.log = []
        for instance in self._instances.values():
            instance.refresh()

    def instance(self, setting: str | None = None) -> Instance:
        """It starts to load at once, and is waited for at its first call."""
        if setting not in self._instances:
            how = SETTINGS[setting] if setting else USUAL
            self._instances[setting] = self.target.start(how, for_repeats=self._main is not None)
        return self._instances[setting]

    def call(self, case: Case, timeout: float | None = None) -> Call:
        """With a `timeout`, a hang or crash is not tried twice."""
        if not self.target.takes_block:
            case = replace(case, block=None)
        answer = self.instance(case.setting).call(case, timeout=timeout)
        call = self.read(case, answer)
        call.log, call.number = self.log, len(self.log)
        if case.setting is None:
            self.log.append(case)
        self._remember(call)
        return call

    def repeat(self, case: Case, *, fresh: bool, timeout: float | None = None) -> Call:
        """The case with the calls that come before it, and with no memory of any other."""
        if fresh:
            self.refresh()
        self.forget()
        for step in case.before:
            for _ in range(step.times):
                self.call(step, timeout)
        if case.setting and not self.target.moves_clock:
            wait_for_another_second(int(time.time()))
        return self.call(case, timeout)

    def read(self, case: Case, answer: Answer) -> Call:
        given = case.messages if answer.given is None else answer.given
        block = self._block_due(case, answer, given)
        first = self.first_heads.get(self._key(case))
        return read(Call(self.profile, case, answer, given, block, self.target.takes_block, first))

    def _block_due(self, case: Case, answer: Answer, given: list[Json]) -> str | None:
        if self.target.takes_block:
            blank = self.profile.blankness(case.block)
            if blank is None:
                blank = not holds_more(self.profile.read(answer.result), given, case.block or "")
            return None if blank else case.block
        # The function's own block is what it adds to the first, plain, conversation.
        result = None if self._own_block else self.profile.read(answer.result)
        if result is not None and given:
            adds = len(result) > len(given) and not same(result[0], given[0])
            header = text_of(self.profile.only_head("") or "")
            self._own_block.append(text_of(result[0]).removeprefix(header) if adds else None)
        return self._own_block[0] if self._own_block else None

    def _key(self, case: Case) -> tuple[str | None, bytes]:
        """Heads must be alike for one block and one leading system message, which may merge."""
        leads = case.messages and role_of(case.messages[0]) in self.profile.leading_roles
        return case.block, fingerprint(case.messages[0]) if leads else b""

    def _remember(self, call: Call) -> None:
        case = call.case
        if call.has_head and (call.policy or not call.doubtful):
            first = call.first or FirstHead(call.head, case)
            spoiled = first.spoiled or (case.spoil and call.answer.spoiled)
            self.first_heads[self._key(case)] = first._replace(spoiled=spoiled)
            if not (self.target.moves_clock or call.first or call.policy):
                call.today = present_in(call.head, case.block or "")
        call.merged = self._merged
        if call.policy == "merges" and call.has_head:
            self._merged = self._merged or case
        if case.conversation is not None:
            call.was_led = case.conversation in self._led
            if call.has_head:
                self._led.add(case.conversation)
