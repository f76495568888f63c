"""The invariants, for your own tests. They call the function in this process, on copies.

    @given(strategies.conversations("openai"), strategies.blocks("openai"))
    def test_nothing_is_appended(messages, block):
        invariants.no_append(build, messages, block, profile="openai")

The properties themselves are in checking/properties.py, and `onehead check` runs the same ones.
"""

from collections.abc import Callable, Collection, Sequence
from contextlib import closing
from typing import Any

import hypothesis

from onehead.checking.blame import Blame
from onehead.checking.case import ORDINARY_BLOCK, Case
from onehead.checking.fit import demand_a_fit
from onehead.checking.profiles import profile_named
from onehead.checking.runner import Runner
from onehead.checking.targets.in_process import InProcessTarget
from onehead.checking.targets.runners.python_calls import Glue
from onehead.checking.trial import Trial
from onehead.checking.violation import Violation
from onehead.core import spec
from onehead.core.errors import CouldNotCheck
from onehead.core.model import Json, no_progress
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
    to_native: Convert = None,
    from_native: Convert = None,
) -> None:
    """Raise AssertionError if the call fails a requirement. Warnings pass."""
    __tracebackhide__ = True
    ignored = {spec.requirement(name).id for name in ignore}
    found = violations(
        function, messages, block, profile=profile, to_native=to_native, from_native=from_native
    )
    _assert_none([violation for violation in found if violation.requirement not in ignored])


def violations(
    function: Function,
    messages: Messages,
    block: str | None,
    *,
    profile: str = "exact",
    to_native: Convert = None,
    from_native: Convert = None,
) -> list[Violation]:
    """What `function(messages, block)` breaks. `str()` lays each out as the command line does.

    The function is called more than once: the head must be the same for a plain conversation, and
    for this one again.
    """
    return _violations(function, Case(list(messages), block), profile, Glue(to_native, from_native))


def _violations(
    function: Function, case: Case, profile: str, glue: Glue, only: Collection[str] = ()
) -> list[Violation]:
    target = InProcessTarget(function, glue, {"profile": profile}, watched=False)
    with closing(target):
        runner = Runner(target, profile_named(profile))
        # A change to the input does not take the blame for what it does to the result.
        blame = Blame(runner, no_progress, ["no-mutation"], only, shrinks=False)
        trial = Trial(blame, no_progress)
        call = trial.put(case)
        assert call is not None
        if call.answer.declined is not None:
            if hypothesis.currently_in_test_context():
                hypothesis.reject()
            raise CouldNotCheck(f"nothing was checked: {call.answer.declined}")
        if call.result is None or not (call.is_blank or isinstance(call.head, dict)):
            demand_a_fit(runner.call(Case(runner.profile.plain_messages, ORDINARY_BLOCK)), runner)
        trial.put(case)
        trial.settle()
    for finding in blame.findings:
        finding.violation.args = (plain(finding_lines(finding.closed())),)
    return [finding.violation for finding in blame.findings]


def _assert_only(
    requirement: str, function: Function, messages: Messages, block: str | None, profile: str
) -> None:
    __tracebackhide__ = True
    found = _violations(function, Case(list(messages), block), profile, Glue(), [requirement])
    _assert_none([violation for violation in found if violation.requirement == requirement])


def _assert_none(found: list[Violation]) -> None:
    __tracebackhide__ = True
    if failures := [violation for violation in found if violation.severity == "fail"]:
        raise AssertionError("\n" + "\n".join(map(str, failures)))
