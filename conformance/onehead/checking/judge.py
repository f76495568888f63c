"""Puts calls to the invariants, and remembers what the rules about several calls need."""

from collections.abc import Callable
from dataclasses import dataclass, field

from onehead.checking.call import Call, Sighting, read_call, sighting_key
from onehead.checking.case import PLAIN_BLOCK, Case, Reply
from onehead.checking.profiles import Profile
from onehead.checking.rules import INVARIANTS
from onehead.checking.today import present_in
from onehead.checking.values import ABSENT
from onehead.checking.violation import Echo, Violation


@dataclass(slots=True)
class Judgement:
    call: Call
    checked: list[str] = field(default_factory=list)
    violations: list[Violation] = field(default_factory=list)


class Judge:
    """`ask` makes a call. `tell` hears of every judgement, those of control calls too."""

    def __init__(
        self,
        profile: Profile,
        ask: Callable[[Case], Reply],
        *,
        looks_for_today: bool = False,
        tell: Callable[[Judgement], None] = lambda judgement: None,
    ) -> None:
        self._profile = profile
        self._ask = ask
        self._looks_for_today = looks_for_today
        self._tell = tell
        self._led: set[int] = set()
        self._controls: dict[tuple[int, str | None], tuple[Case, set[str]]] = {}
        self.sightings: dict[tuple[str | None, bytes], Sighting] = {}

    def judge(self, case: Case) -> Judgement:
        judgement = Judgement(self.observe(case))
        if not judgement.call.reply.refused:
            self._apply_invariants(judgement)
        self._tell(judgement)
        return judgement

    def observe(self, case: Case) -> Call:
        """Make a call and remember it, without judging it."""
        key = sighting_key(self._profile, case)
        call = read_call(self._profile, case, self._ask(case), self.sightings.get(key))
        if call.head is not ABSENT and (call.policy or not call.doubtful):
            sighting = self.sightings.setdefault(key, Sighting(call.head, case))
            if case.spoil and call.reply.spoiled:
                self.sightings[key] = sighting._replace(spoiled=True)
            if self._looks_for_today and case.block == PLAIN_BLOCK:
                call.today = present_in(call.head, PLAIN_BLOCK)
        if case.conversation is not None:
            call.was_led = case.conversation in self._led
            if call.head is not ABSENT:
                self._led.add(case.conversation)
        return call

    def _apply_invariants(self, judgement: Judgement) -> None:
        call = judgement.call
        broken: set[str] = set()
        for invariant in INVARIANTS:
            if not invariant.applies(call) or not broken.isdisjoint(invariant.gives_way_to):
                continue
            judgement.checked.append(invariant.requirement)
            for violation in invariant.check(call):
                if not (violation.echo and self._is_echo(violation.echo)):
                    judgement.violations.append(violation)
                    broken.add(violation.requirement)

    def _is_echo(self, echo: Echo) -> bool:
        control = echo.control
        key = (id(control.messages), control.block)
        if key not in self._controls:
            # Stored first, so that a control cannot ask for itself. Holding it keeps its id.
            self._controls[key] = (control, set())
            for violation in self.judge(control).violations:
                name = violation.requirement
                self._controls[key][1].update((name, f"{name}/{violation.kind}"))
        return not self._controls[key][1].isdisjoint(echo.of)
