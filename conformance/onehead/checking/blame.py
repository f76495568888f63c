"""Sorts a run's violations by cause, and finds an example for each cause that is new."""

import time
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import cached_property

from onehead.checking.case import ORDINARY_BLOCK, PLAIN_BLOCK, Case
from onehead.checking.effects import effects_of, masked_json, result_of, site_of, template_of
from onehead.checking.example import ExampleFinder, follows_an_edit, violation_in
from onehead.checking.finding import ANY_INPUT, Example, OpenFinding
from onehead.checking.runner import Runner
from onehead.checking.traits import PLAIN_BLOCKS, WIDE_CLASSES, TraitReader, Traits, block_traits
from onehead.checking.violation import Violation
from onehead.core.model import Cause, Progress, Row

_OF_THE_HEAD = ("verbatim-block", "head-shape")
_OF_PLACES = ("one-head", "no-append", "history-intact", "blank-passthrough")
_NEED_NO_ALIGNMENT = ("no-mutation", "fresh-list")
_MOST_FATAL = {"hung": 3, "crashed": 12}
_FIRST_ATTEMPTS, _LATER_ATTEMPTS = 400, 80
_MOST_EXAMPLES, _MOST_IGNORED = 12, 3
_SHRINKING_SECONDS = 30.0


class Blame:
    def __init__(
        self,
        main: Runner,
        progress: Progress,
        ignored: Collection[str] = (),
        only: Collection[str] = (),
        *,
        shrinks: bool = True,
    ) -> None:
        """A fault under an `ignored` requirement is followed only to know its echoes."""
        self.ignored, self.only = ignored, only
        self.main = main
        self.runner = Runner(main.target, main.profile, main=main)
        self._progress = progress
        self._traits = TraitReader()
        self._seconds_left = _SHRINKING_SECONDS if shrinks else 0.0
        self._blamed_elsewhere: set[tuple[str, str]] = set()
        self._drifting_keys: set[str] = set()
        self.findings: list[OpenFinding] = []
        self.listed: set[Cause] = set()
        """The baseline's causes. A new finding under one of these names would be excused."""
        self.withheld: dict[str, str] = {}
        """Requirements that were broken and so did not pass, with the one that took the blame."""
        self.by_chance: list[Violation] = []
        """Generated violations of a requirement that the baseline accepts in other ways."""
        self.beyond_format_1: list[Example] = []

    def add_all(self, violations: Sequence[Violation]) -> None:
        """Simple cases come first, since their examples account for the rest."""
        for violation in violations:
            if violation.requirement == "stable-head" and not violation.call.doubtful:
                self._drifting_keys |= violation.keys
        for violation in sorted(violations, key=self._simplicity):
            if not self.accounts_for(violation):
                self.add(violation)

    def accounts_for(self, violation: Violation, *, generated: bool = False) -> bool:
        """Whether the violation has a cause that was found before. If so, it is counted."""
        traits = self.traits_of(violation)
        effects = set() if violation.requirement in self.ignored else effects_of(violation)
        for finding in self.findings:
            accepted = generated or not finding.unlisted(effects)
            if accepted and finding.is_like(violation) and finding.covers(violation, traits):
                finding.take(effects)
                return True
        echo = {_echo_of(violation)}
        for finding in self.findings:
            if (generated or not finding.unlisted(echo)) and self._echoes(
                finding, violation, traits
            ):
                finding.take(echo)
                finding.count -= 1
                if violation.requirement in _OF_THE_HEAD and finding.cause[0] == "stable-head":
                    self.withheld[violation.requirement] = "stable-head"
                return True
        known = (f.cause.requirement for f in self.findings if f.known)
        if generated and violation.requirement in known:
            # Or another seed could turn the gate red on unchanged code.
            self.by_chance.append(violation)
            return True
        return violation.name in self._blamed_elsewhere

    def add(self, violation: Violation) -> None:
        """Give a violation that nothing accounts for its example, and its finding."""
        own = self._finding_for(violation)
        most = _MOST_IGNORED if violation.requirement in self.ignored else _MOST_EXAMPLES
        if own and len(own.examples) >= most:
            own.take({ANY_INPUT, *effects_of(violation)})
            return
        found = self._example_of(violation, own)
        if found is None and violation.requirement == "head-survives":
            # Its own conversation does not show it, and one-head has the same call.
            self._blamed_elsewhere.add(violation.name)
        elif violation.requirement in _OF_THE_HEAD and self._is_a_drift(found):
            self._blamed_elsewhere.add(violation.name)
            self.withheld[violation.requirement] = "stable-head"
        elif leak := self._leak_behind(violation, found):
            leak.take({_echo_of(violation)})
            self._blamed_elsewhere.add(violation.name)
            self.withheld[violation.requirement] = leak.cause.requirement
        elif found and (entry := self._entry_of_format_1_for(found)):
            entry.examples.append(Example(found, self.scope_of(found)))
            self.beyond_format_1.append(entry.examples[-1])
        else:
            self.record(found or violation, repeats=found is not None).take(effects_of(violation))

    def record(
        self, violation: Violation, *, repeats: bool = True, remarks: tuple[Row, ...] = ()
    ) -> OpenFinding:
        example = Example(violation, self.scope_of(violation) if repeats else None, repeats)
        example.result = self._result_of(example)
        finding = self._finding_for(violation)
        if finding is None:
            cause = Cause(violation.requirement, violation.kind, example.trigger)
            while cause in {*self.listed, *(other.cause for other in self.findings)}:
                site = site_of(violation)
                cause = cause._replace(trigger=f"{cause.trigger}; {site or 'in another way'}")
            self.findings.append(finding := OpenFinding(cause, [], remarks=remarks))
        finding.examples.append(example)
        return finding

    def would_stall(self, case: Case) -> bool:
        """Whether the case is of a class that has hung or crashed the target more than once."""
        for finding in self.findings:
            if most := _MOST_FATAL.get(finding.cause.kind):
                scopes = [example.scope for example in finding.examples if example.scope]
                if not finding.known and len(finding.examples) >= most:
                    return True
                came_again = finding.known or finding.count > len(scopes)
                if came_again and any(scope.within(self._traits(case)) for scope in scopes):
                    return True
        return False

    def traits_of(self, violation: Violation) -> Traits:
        call = violation.call
        traits = self._traits(call.case)
        if call.block and traits.block_class != "text":
            # A block that may go either way is of the class that the function took it for.
            traits = Traits(*block_traits(PLAIN_BLOCK + call.block), traits.history)
        if violation.requirement == "stable-head":
            return traits
        around = {"another time": call.case.clock or call.case.setting, "overlap": call.case.during}
        return traits._replace(history=traits.history | {name for name in around if around[name]})

    def scope_of(self, violation: Violation) -> Traits | None:
        """The class of cases that an example stands for, over all the blocks that show it too."""
        case = violation.call.case
        earlier = [(step.block, step.times) for step in case.before]
        is_pair = violation.requirement == "stable-head" and earlier == [(case.block, 1)]
        if case.before and not is_pair:
            return None
        scope = self.traits_of(violation)
        if scope.block or violation.call.answer.is_fatal or not case.stands_alone:
            return scope
        shown = {
            block_class
            for block_class, block in PLAIN_BLOCKS.items()
            if violation_in(
                self.runner.repeat(replace(case, block=block), fresh=False), violation.name
            )
        }
        fitting = (wide for wide, classes in WIDE_CLASSES.items() if shown >= set(classes))
        widened = scope._replace(block_class=next(fitting, scope.block_class))
        return widened if widened.within(scope) else scope

    def _finding_for(self, violation: Violation) -> OpenFinding | None:
        return next((f for f in self.findings if not f.known and f.is_like(violation)), None)

    def _example_of(self, violation: Violation, own: OpenFinding | None) -> Violation | None:
        self._progress(f"shrinking a failure of {violation.requirement}")
        traits, news = self.traits_of(violation), set()
        for finding in self.findings:
            if finding.is_like(violation) and finding.covers(violation, traits):
                news |= finding.unlisted(effects_of(violation))

        def is_alike(other: Violation) -> bool:
            same_site = site_of(other) == site_of(violation)
            return same_site and (not news or bool(news & effects_of(other)))

        started = time.monotonic()
        attempts = (_LATER_ATTEMPTS if own else _FIRST_ATTEMPTS) * (self._seconds_left > 0)
        is_stateless = own is not None and any(example.scope for example in own.examples)
        finder = ExampleFinder(self.runner, violation, is_alike)
        found = finder.find(fresh=not is_stateless, attempts=attempts)
        self._seconds_left -= time.monotonic() - started
        return found

    def _is_a_drift(self, found: Violation | None) -> bool:
        """A head that is wrong only beside other calls is not the one that a new process gives."""
        drifted = any(finding.cause.requirement == "stable-head" for finding in self.findings)
        if found is None:
            return drifted
        case = found.call.case
        if (case.before or case.during) and not drifted:
            alone = Case(case.messages, case.block)
            pair = replace(
                alone, before=(*case.before, replace(case, before=())), setting="second-process"
            )
            shown = violation_in(self.runner.repeat(pair, fresh=True), ("stable-head", "drifts"))
            self.record(shown or found).take(set())
        return bool(case.before or case.during)

    def _entry_of_format_1_for(self, found: Violation) -> OpenFinding | None:
        """It was written with fewer histories tried, and an upgrade must keep the gate green."""
        alike = [
            finding
            for finding in self.findings
            if finding.effects is None
            and finding.is_like(found)
            and site_of(finding.violation) == site_of(found)
        ]
        accepted = {effect for finding in alike for effect in effects_of(finding.violation)}
        traits = self.traits_of(found)
        if alike and traits.history and not traits.block and effects_of(found) <= accepted:
            return alike[0]
        return None

    def _leak_behind(self, violation: Violation, found: Violation | None) -> OpenFinding | None:
        """Messages that are kept from earlier calls turn up before, among and after the others."""
        is_stateless = found is not None and found.call.case.stands_alone
        if is_stateless or violation.requirement not in _OF_PLACES or "one-head" in self.ignored:
            return None
        leak = next((f for f in self.findings if f.violation.call.case == self._leak_case), None)
        if leak is None and (shown := self._shown_leak()):
            remark = Row("cause", "messages of an earlier call came back in this one")
            leak = self.record(shown, remarks=(remark,))
        if leak is None or leak.is_like(violation) or leak.unlisted({_echo_of(violation)}):
            return None
        return leak

    @cached_property
    def _leak_case(self) -> Case:
        profile = self.main.profile
        earlier = Case([profile.message("user", "bye")], PLAIN_BLOCK)
        case = Case(profile.plain_messages, PLAIN_BLOCK, before=(earlier,))
        return case if self.main.target.takes_block else replace(case, block=None)

    def _shown_leak(self) -> Violation | None:
        call = self.runner.repeat(self._leak_case, fresh=True)
        leaks = self._leak_case.before[0].messages[0] in call.parts.before
        return violation_in(call, ("one-head", "extra")) if leaks else None

    def _echoes(self, finding: OpenFinding, violation: Violation, traits: Traits) -> bool:
        requirement, call = finding.cause.requirement, violation.call
        scopes = [example.scope for example in finding.examples]
        if call.case.during and finding.violation.call.case.during:
            # State that calls share goes wrong in many ways.
            return requirement not in self.ignored
        if requirement == "stable-head":
            # A head that drifts is often wrong in other ways too.
            if violation.requirement == "head-shape":
                return violation.keys <= self._drifting_keys
            is_altered = (
                violation.requirement == "verbatim-block" or violation.kind == "block-skipped"
            )
            drifts_here = any(scope and scope.within(traits) for scope in scopes)
            return is_altered and "content" in self._drifting_keys and drifts_here
        if requirement not in _OF_PLACES or violation.requirement in _NEED_NO_ALIGNMENT:
            return False
        if call.is_blank and self.only and requirement not in self.only:
            return False
        if call.is_blank and None in scopes and violation.kind == finding.cause.kind:
            # A fault that waits for earlier calls may hit a blank block and miss its control.
            return requirement in ("no-append", "history-intact")
        # A fault that misplaces messages takes the blame for a call that was hard to align.
        misplaces = (
            finding.violation.severity == "fail" and finding.violation.call.result is not None
        )
        return (misplaces and call.doubtful and call.result is not None) and any(
            scope is None
            or scope.within(traits)
            or (scope.block_class == "text" and not scope.block and scope.history <= traits.history)
            for scope in scopes
        )

    def _result_of(self, example: Example) -> str:
        """What varies between calls or processes is left open."""
        violation, call = example.violation, example.violation.call
        results = [result_of(violation)]
        if violation.requirement == "stable-head" and call.first:
            results.append(masked_json(call.first.head))
        elif example.repeats and call.case.stands_alone and not call.answer.is_fatal:
            for runner in (self.runner, self.main):
                again = runner.read(call.case, runner.instance().call(call.case))
                results += map(result_of, filter(None, [violation_in(again, violation.name)]))
        return template_of(results) or violation.kind

    def _simplicity(self, violation: Violation) -> tuple[int, ...]:
        """A moved clock repeats better than the true one, so its cases come early."""
        call, traits = violation.call, self.traits_of(violation)
        return (
            call.doubtful,
            violation.requirement == "blank-passthrough" and not call.doubtful,
            violation.requirement != "stable-head",
            follows_an_edit(call) and violation.requirement == "stable-head",
            len(traits.block) * (call.case.block != ORDINARY_BLOCK) + len(traits.history),
            traits.block_class != "text",
            call.case.clock is None,
            call.case.setting is None,
            len(call.case.during),
            len(call.case.messages) + len(call.case.block or ""),
        )


def _echo_of(violation: Violation) -> str:
    return f"also breaks {violation.requirement} ({violation.kind})"
