"""The properties that give the verdict. The first five are the core invariants.

Each looks at one call, which is a case with its result, and raises if the call breaks its rule.
Hypothesis supplies the cases, at the end of this file, and whole conversations, in machine.py.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from onehead.checking import violation
from onehead.checking.alignment import change_between
from onehead.checking.call import Call
from onehead.checking.case import Case
from onehead.checking.values import first_difference, same, text_of
from onehead.checking.violation import Violation
from onehead.core.model import Json

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy


class Property(NamedTuple):
    applies: Callable[[Call], object]
    holds: Callable[[Call], None]


PROPERTIES: dict[str, Property] = {}


def invariant(
    requirement: str, when: Callable[[Call], object]
) -> Callable[[Callable[[Call], None]], Property]:
    """A call counts towards a pass only if `when` says that it put the property to the test."""
    return lambda holds: PROPERTIES.setdefault(requirement, Property(when, holds))


@invariant("one-head", when=lambda call: not call.is_blank and (call.block or call.result is None))
def exactly_one_head(call: Call) -> None:
    if call.result is None:
        raise violation.no_result(call)
    if loss := violation.lost_to_a_leading_message(call):
        raise loss
    if not call.parts.before:
        raise violation.no_head(call)
    if len(call.parts.before) > 1:
        raise Violation(
            "extra", f"{len(call.parts.before):,} messages were added in front, not one"
        )
    if any(same(call.head, message) for message in call.strays):
        raise Violation("repeated", "the head was added more than once")
    if text := call.doubled:
        raise Violation("doubled", f"the head holds {text} more than once")


@invariant("no-append", when=lambda call: not call.is_blank and call.result is not None)
def nothing_is_appended(call: Call) -> None:
    if call.parts.after:
        raise Violation("appended", "a message was added after the conversation")


@invariant("no-mutation", when=lambda call: call.answer.input is not None)
def input_is_left_alone(call: Call) -> None:
    before, after = call.given, call.answer.input or []
    if not same(before, after):
        if difference := change_between(before, after).difference:
            message = f"the caller's message was changed at {difference.place}"
            raise Violation("message-changed", message, difference)
        raise Violation("list-changed", "the caller's list was changed")
    if call.answer.native and (difference := first_difference(*call.answer.native)):
        message = f"the caller's native message was changed at {difference.place}"
        raise Violation("native-changed", message, difference)


@invariant("stable-head", when=lambda call: call.has_head and (call.first or call.today))
def head_is_byte_identical(call: Call) -> None:
    if call.head_drifts:
        raise violation.drift(call)
    if call.today:
        raise violation.dated(call)


@invariant("blank-passthrough", when=lambda call: call.is_blank)
def blank_block_passes_through(call: Call) -> None:
    blank = violation.name_of_blank(call)
    if call.result is None:
        raise violation.no_result(call)
    if call.parts.before or (call.parts.after and not call.given):
        raise Violation("head-added", f"a head was added for {blank}")
    if call.parts.after:
        raise Violation("appended", f"a message was appended for {blank}")
    if change := call.change:
        raise Violation(change.kind, f"{change.words} for {blank}", change.difference)
    if call.policy == "removes":
        message = "a leading system message is removed when the block is blank"
        raise Violation("leading-removed", message, severity="warn")


@invariant("history-intact", when=lambda call: not call.is_blank and call.history)
def history_is_kept(call: Call) -> None:
    if (change := call.change) and not call.block_went:
        raise Violation(change.kind, change.words, change.difference)


@invariant("verbatim-block", when=lambda call: call.has_head and call.takes_block)
def block_is_carried_as_given(call: Call) -> None:
    block, text = call.block or "", text_of(call.head)
    wanted = call.profile.only_head(block)
    if block not in text or (wanted and text != text_of(wanted)):
        message = "the head does not hold the block as it was given"
        raise Violation("altered", message, keys=frozenset({"content"}))


@invariant("head-shape", when=lambda call: call.has_head)
def head_fits_the_profile(call: Call) -> None:
    if faults := call.profile.shape_faults(call.head, call.block or ""):
        raise violation.misshapen(call, faults)


@invariant(
    "fresh-list", when=lambda call: call.result is not None and call.answer.same_list is not None
)
def result_is_a_new_list(call: Call) -> None:
    severity = call.profile.same_list_severity
    if call.answer.same_list:
        raise Violation("same-list", "the caller's own list was returned", severity=severity)
    if call.answer.refilled:
        message = "the list that the last call returned was filled again, and returned again"
        advice = "A request that is still under way gets another call's messages. Make a new list."
        raise Violation("refilled", message, severity=severity, advice=advice)


@invariant(
    "head-survives", when=lambda call: call.was_led and call.block and call.result is not None
)
def head_survives_the_conversation(call: Call) -> None:
    if not call.parts.before and not call.block_went:
        raise Violation("lost", "the head was lost during a conversation")


def judge(call: Call) -> dict[str, Violation | None]:
    """Each requirement that the call puts to the test, with its violation if it has one."""
    outcomes: dict[str, Violation | None] = {}
    for requirement, (applies, holds) in PROPERTIES.items():
        if call.answer.declined is None and applies(call):
            try:
                holds(call)
                outcomes[requirement] = None
            except Violation as broken:
                broken.requirement, broken.call = requirement, call
                outcomes[requirement] = broken.with_traceback(None)
    return outcomes


def for_all(
    histories: "SearchStrategy[list[Json]]",
    blocks: "SearchStrategy[str | None]",
    blanks: "SearchStrategy[str | None]",
    test: Callable[[Case], None],
) -> Callable[[], None]:
    """The Hypothesis test. `test` calls the target, and raises a violation whose cause is new."""
    from hypothesis import event, given

    @given(histories, blocks, blanks)
    def every_property_holds(messages: list[Json], block: str | None, blank: str | None) -> None:
        event("over 10 messages" if len(messages) > 10 else "up to 10 messages")
        test(Case(messages, block))
        test(Case(messages, blank))

    return every_property_holds
