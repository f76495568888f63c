"""The invariants, for your own tests. They call the function in this process, on copies.

    @given(strategies.conversations("openai"), strategies.blocks("openai"))
    def test_nothing_is_appended(messages, block):
        invariants.no_append(build, messages, block, profile="openai")

The properties themselves are in checking/properties.py, and `onehead check` runs the same ones.
"""

from collections.abc import Callable, Collection, Sequence
from contextlib import closing
from dataclasses import replace
from typing import Any

import hypothesis

from onehead.checking.case import Case
from onehead.checking.findings.reporting import findings
from onehead.checking.reading.front import leads_of
from onehead.checking.running.check_run import CheckRun
from onehead.checking.running.fit import demand_a_fit
from onehead.checking.targets.in_process import InProcessTarget
from onehead.checking.targets.runners.python_calls import Glue
from onehead.checking.values import role_of
from onehead.checking.violations.known import Origin
from onehead.checking.violations.violation import Violation
from onehead.core.errors import CouldNotCheck
from onehead.core.model import Json, no_progress
from onehead.core.options import Given, Options
from onehead.reports.lines import plain
from onehead.reports.terminal import finding_lines

__all__ = [
    "Violation",
    "assert_conforms",
    "blank_passthrough",
    "no_append",
    "no_mutation",
    "one_head",
    "stable_head",
    "violations",
]

Function = Callable[[Any, Any], Any]
Convert = Callable[[Any], Any] | None
Messages = Sequence[Json]
_YOURS = Origin("your case")


def one_head(
    function: Function, messages: Messages, block: str | None, *, profile: str = "exact"
) -> None:
    """A block that is not blank gets exactly one head, in front."""
    __tracebackhide__ = True
    _assert_only("one-head", function, messages, block, profile)


def no_append(
    function: Function, messages: Messages, block: str | None, *, profile: str = "exact"
) -> None:
    """Nothing is put after the last message."""
    __tracebackhide__ = True
    _assert_only("no-append", function, messages, block, profile)


def no_mutation(
    function: Function, messages: Messages, block: str | None, *, profile: str = "exact"
) -> None:
    """The input is left as it was, at every depth."""
    __tracebackhide__ = True
    _assert_only("no-mutation", function, messages, block, profile)


def stable_head(
    function: Function, messages: Messages, block: str | None, *, profile: str = "exact"
) -> None:
    """The same block gives the same bytes, again and in another conversation."""
    __tracebackhide__ = True
    _assert_only("stable-head", function, messages, block, profile)


def blank_passthrough(
    function: Function, messages: Messages, block: str | None, *, profile: str = "exact"
) -> None:
    """A blank block gives just the messages."""
    __tracebackhide__ = True
    _assert_only("blank-passthrough", function, messages, block, profile)


def assert_conforms(
    function: Function,
    messages: Messages,
    block: str | None,
    *,
    profile: str = "exact",
    ignore: Collection[str] = (),
    allow: Collection[str] = (),
    side_effects: bool = False,
    to_native: Convert = None,
    from_native: Convert = None,
) -> None:
    """Raise AssertionError if the call fails a requirement. Warnings pass."""
    __tracebackhide__ = True
    options = {"profile": profile, "ignore": ignore, "allow": allow, "side_effects": side_effects}
    _assert_none(_violations(function, messages, block, options, Glue(to_native, from_native)))


def violations(
    function: Function,
    messages: Messages,
    block: str | None,
    *,
    profile: str = "exact",
    allow: Collection[str] = (),
    side_effects: bool = False,
    to_native: Convert = None,
    from_native: Convert = None,
) -> list[Violation]:
    """What `function(messages, block)` breaks. `str()` lays each out as the command line does.

    The function is called more than once: the head must be the same for a plain conversation, and
    for this one again.
    """
    options = {"profile": profile, "allow": allow, "side_effects": side_effects}
    return _violations(function, messages, block, options, Glue(to_native, from_native))


def _violations(
    function: Function, messages: Messages, block: str | None, given: Given, glue: Glue
) -> list[Violation]:
    options = Options.of(given)
    target = InProcessTarget(function, glue, replace(options, only=()))
    with closing(target):
        run, case = CheckRun(target, options, [], no_progress), Case(list(messages), block)
        runner = run.runner
        if leads_of(case.messages, runner.contract):
            for introduction in runner.introductions():
                runner.call(introduction)
        call = run.put(case, _YOURS)
        assert call is not None
        if run.stopped:
            raise CouldNotCheck(target.secrets.hidden_in(run.stopped))
        if call.answer.declined is not None:
            if hypothesis.currently_in_test_context():
                hypothesis.reject()
            why = target.secrets.hidden_in(call.answer.declined)
            raise CouldNotCheck(f"nothing was checked: {why}")
        if not call.returned or not (call.is_blank or any(map(role_of, call.front))):
            demand_a_fit(runner.call(runner.introductions()[0]), runner, has_a_profile=True)
        run.put(case, _YOURS)
    found = list(findings(run, as_seen=True))
    for finding, violation in found:
        violation.args = (plain(finding_lines(finding)),)
    return [violation for _, violation in found]


def _assert_only(
    requirement: str, function: Function, messages: Messages, block: str | None, profile: str
) -> None:
    __tracebackhide__ = True
    options = {"profile": profile, "only": [requirement]}
    _assert_none(_violations(function, messages, block, options, Glue()))


def _assert_none(found: list[Violation]) -> None:
    __tracebackhide__ = True
    if failures := [violation for violation in found if violation.severity == "fail"]:
        raise AssertionError("\n" + "\n".join(map(str, failures)))
