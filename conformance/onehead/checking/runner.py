"""Calls the target, and remembers what the properties about several calls need."""

import time
from dataclasses import replace

from onehead.checking.case import LEADING_TOKEN, MORNING, ORDINARY_BLOCK, PACES, Case
from onehead.checking.inputs import inputs_in
from onehead.checking.reading.call import Call, read
from onehead.checking.reading.contract import Contract
from onehead.checking.reading.front import gist_of, leads_of
from onehead.checking.reading.today import present_in, wait_for_another_second
from onehead.checking.targets.answer import Answer
from onehead.checking.targets.base import SETTINGS, USUAL, Instance, Target
from onehead.checking.values import fingerprint, role_of, same, strings, text_of

_HeadKey = tuple[object, ...]


class Runner:
    def __init__(self, target: Target, contract: Contract, *, for_repeats: bool = False) -> None:
        """One `for_repeats` tries cases again, away from the process that is being checked."""
        self.target, self.contract, self.profile = target, contract, contract.profile
        self._for_repeats = for_repeats
        self.stopped_calls = 0
        self._instances: dict[str | None, Instance] = {}
        self.forget()

    def forget(self) -> None:
        self.log: list[Case] = []
        self.firsts: dict[_HeadKey, Call] = {}
        self._moments: dict[_HeadKey, int] = {}
        self._moment = 0
        """Counts the moves of the clock, since a monotonic one never comes back."""
        self._twins: dict[int, Call] = {}
        self._led: set[int] = set()

    def refresh(self) -> None:
        """Have the target forget whatever state it has built up."""
        self.log = []
        for instance in self._instances.values():
            instance.refresh()

    def instance(self, setting: str | None = None) -> Instance:
        """It starts to load at once, and is waited for at its first call."""
        if setting not in self._instances:
            how = SETTINGS[setting] if setting else USUAL
            self._instances[setting] = self.target.start(how, for_repeats=self._for_repeats)
        return self._instances[setting]

    def under(self, contract: Contract) -> "Runner":
        """One that calls the same process, and reads its results another way."""
        other = Runner(self.target, contract)
        other._instances = self._instances
        return other

    def introductions(self) -> list[Case]:
        """The cases that show what a function does with a system message."""
        profile, plain = self.profile, self.profile.plain_messages
        leads = (profile.message(role, f"Rule {LEADING_TOKEN}.") for role in profile.leading_roles)
        return [Case(history, ORDINARY_BLOCK) for history in (plain, *([m, *plain] for m in leads))]

    def call(self, case: Case, timeout: float | None = None) -> Call:
        """With a `timeout`, a hang or crash is not tried twice."""
        case = case if self.contract.takes_block else replace(case, block=None)
        sent = self._as_sent(case)
        declined = self.contract.declined and inputs_in(case.messages) & {*self.contract.declined}
        if declined:
            return self._read(case, sent, Answer(declined=f"--decline {min(declined)}"))
        answer = self.instance(case.setting).call(sent, timeout=timeout)
        self.contract.own_texts.update(self.target.facts.get("allow_text", ()))
        call = self._read(case, sent, answer)
        call.log, call.number = self.log, len(self.log)
        if case.setting is None:
            self.log.append(case)
        self._moment += case.clock is not None
        self.stopped_calls += bool(call.answer.stopped or call.answer.kept_from_a_store)
        if call.is_blank and call.changes.kinds:
            twin = Case(case.messages, ORDINARY_BLOCK, clock=case.clock, sample=case.sample)
            call.with_a_block = self.call(replace(twin, setting=case.setting), timeout)
        if call.returned:
            self._learn(call)
            self._remember(call)
        return call

    def repeat(self, case: Case, *, fresh: bool, timeout: float | None = None) -> Call:
        """The case with the calls that come before it, and with no memory of any other."""
        case = case.in_the_past()
        if fresh:
            self.refresh()
        self.forget()
        for step in case.before:
            for _ in range(step.times):
                self.call(step, timeout)
        if case.setting and not self.target.moves_clock:
            wait_for_another_second(int(time.time()))
        return self.call(case, timeout)

    def _as_sent(self, case: Case) -> Case:
        if not self.contract.inline:
            return case
        is_text = self.profile.blankness(case.block) is False
        lead = [self.profile.message("system", case.block)] if is_text else []
        block = None if self.target.language == "other" else case.block  # Ours is for `accepts`.
        during = tuple(map(self._as_sent, case.during))
        return replace(case, messages=lead + case.messages, block=block, during=during)

    def _read(self, case: Case, sent: Case, answer: Answer) -> Call:
        contract, given = self.contract, sent.messages if answer.given is None else answer.given
        if not contract.takes_block:
            return read(contract, case, answer, given, self._own_block(answer, given))
        is_blank = self.profile.blankness(case.block)
        if is_blank or (is_blank is None and contract.inline):
            return read(contract, case, answer, given, None)
        call = read(contract, case, answer, given, case.block)
        if is_blank is None and not self._took_it_for_text(call):
            return read(contract, case, answer, given, None)
        return call

    def _took_it_for_text(self, call: Call) -> bool:
        """For a block that may go either way."""
        points = self.profile.disputed_blanks
        given, sent = ("".join(map(text_of, each)) for each in (call.owed, call.kept + call.tail))
        return any(point in call.text or sent.count(point) > given.count(point) for point in points)

    def _own_block(self, answer: Answer, given: list[object]) -> str | None:
        """It is what the function adds in front of the first plain chat."""
        observed = self.contract.observed
        if observed.plain_head is None and given and (result := self.contract.read(answer.result)):
            adds = len(result) > len(given) and not same(result[0], given[0])
            header = text_of(self.profile.only_head("") or "")
            observed.plain_head = text_of(result[0]) if adds else ""
            observed.own_block = observed.plain_head.removeprefix(header) if adds else None
        return observed.own_block

    def _learn(self, call: Call) -> None:
        observed = self.contract.observed
        if not self._for_repeats:
            observed.stand_ins.update(call.changes.clips if call.faults else call.changes.stand_ins)
        if not self.firsts and not self._for_repeats:
            observed.front_size = max(1, len(call.front))
            observed.head_role = "".join(map(role_of, call.front[-1:]))
        if call.case.block == ORDINARY_BLOCK or not self.contract.takes_block:
            leads = leads_of(call.history, self.contract)
            if observed.plain_head is None and call.history and not call.systems:
                observed.plain_head = "".join(map(text_of, call.front))
            elif len(leads) == 1 and LEADING_TOKEN in gist_of((call.result or [])[:2]):
                observed.kept_leads.add(role_of(leads[0]))

    def _remember(self, call: Call) -> None:
        case = call.case
        if call.changes.stand_ins and self.target.may_hold_today:
            call.adds_today = bool(present_in(call.changes.stand_ins, "".join(strings(call.given))))
        if call.changes.stand_ins or self.contract.own_texts:
            twin = self._twins.setdefault(hash(fingerprint([call.given, call.block])), call)
            call.twin = None if twin is call else twin
        if case.conversation is not None:
            call.had_a_head = case.conversation in self._led
            if call.front:
                self._led.add(case.conversation)
        if not call.front or call.is_blank:
            return
        key = self._key(call)
        if key in self.firsts:
            call.first = self.firsts[key]
            call.drift = self._drift(call, call.first, key)
            if call.drift == "with-the-time" and call.given == call.first.given:
                call.pace = _pace(call.first.case.clock or MORNING, case.clock or MORNING)
        else:
            self.firsts[key], self._moments[key] = call, self._moment
            if self.target.may_hold_today and not call.systems:
                call.today = present_in(call.front, case.block or "")

    def _key(self, call: Call) -> _HeadKey:
        """Heads must be alike for one block, and the same system messages beside or in it."""
        leads, moved = leads_of(call.history, self.contract), call.changes.moved
        if not (leads or moved):
            return (call.block,)
        systems, gist = call.systems if moved else leads, gist_of(call.front)
        carried = (gist_of([each]) in gist for each in systems)
        return call.block, len(leads), len(moved), fingerprint(systems), *carried

    def _drift(self, call: Call, first: Call, key: _HeadKey) -> str:
        """What differs between the two calls."""
        case, time_has_passed = call.case, self._moments[key] != self._moment
        differences = {
            "drifts": not self.target.moves_clock,  # The true clock may tick between any two.
            "with-the-process": case.setting,
            "with-overlap": case.during,
            "with-the-time": call.answer.read_clock and (time_has_passed or first.case.clock),
            "with-the-conversation": call.given != first.given,
            "with-an-edit": call.number and call.log[call.number - 1].spoil,
        }
        return next((kind for kind, differs in differences.items() if differs), "with-each-call")


def _pace(first: int, then: int) -> str:
    """The largest unit in which the two times differ."""
    differing = [name for name, seconds in PACES.items() if first // seconds != then // seconds]
    return differing[-1] if differing else "second"
