"""One fault often breaks several rules in a call. Only the rule nearest the cause is reported.

The others are echoes. Where one call cannot tell them apart, a second one, the control, can.
"""

from collections.abc import Callable, Collection
from dataclasses import replace

from onehead.checking.call import Call, read
from onehead.checking.case import ORDINARY_BLOCK, PLAIN_BLOCK, Case
from onehead.checking.properties import judge
from onehead.checking.values import same, text_of
from onehead.checking.violation import Violation

Outcomes = dict[str, Violation | None]
Control = Callable[[Case], set[str]]
"""Makes a call, and names what it broke, both as `id` and as `id/kind`."""

_OF_THE_HEAD = ("stable-head", "verbatim-block", "head-shape")


def without_echoes(
    call: Call, outcomes: Outcomes, control: Control, only: Collection[str]
) -> Outcomes:
    """An echo passes. What comes after the first fault of the head is not judged."""

    def judged(case: Case) -> set[str]:
        """A blank block's fault stays its own if `only` leaves out the rule that would take it."""
        return {name for name in control(case) if not only or name.partition("/")[0] in only}

    kept: Outcomes = {}
    for requirement, violation in outcomes.items():
        if requirement in _OF_THE_HEAD and any(map(kept.get, _OF_THE_HEAD)):
            continue
        ask = judged if requirement == "blank-passthrough" else control
        kept[requirement] = None if violation and _is_echo(violation, call, ask) else violation
    return kept


def echoes_of_mutation(call: Call, outcomes: Outcomes) -> list[str]:
    """The rules that a result breaks only because it passes on what was written into the input."""
    if not outcomes.get("no-mutation") or call.answer.input is None or call.result is None:
        return []
    unread = Call(call.profile, call.case, call.answer, call.answer.input, call.block)
    afterwards = judge(read(replace(unread, takes_block=call.takes_block, first=call.first)))
    return [
        requirement
        for requirement in ("no-append", "history-intact", "blank-passthrough")
        if (violation := outcomes.get(requirement))
        and not afterwards.get(requirement)
        and not (violation.kind == "head-added" and call.parts.before)
    ]


def _is_echo(violation: Violation, call: Call, control: Control) -> bool:
    plain = call.profile.plain_messages
    if violation.requirement == "blank-passthrough":
        # What the function does to these messages for any block is not the blank's fault.
        with_text = replace(call.case, block=PLAIN_BLOCK, spoil=False, conversation=None, before=())
        if call.result is None:
            cheap_and_odd = not call.answer.is_fatal and call.case.messages != plain
            return cheap_and_odd and bool(
                control(with_text) & {"one-head/raised", "one-head/not-a-list"}
            )
        about_the_history = not call.parts.before and violation.kind != "leading-removed"
        return about_the_history and bool(control(with_text) & {"no-append", "history-intact"})
    if violation.kind == "repeated" and call.case.block != ORDINARY_BLOCK:
        # A fixed text that is appended looks like a second head when it is also the block.
        shown = control(replace(call.case, block=ORDINARY_BLOCK, spoil=False, conversation=None))
        return "one-head/repeated" not in shown and bool(shown & {"no-append", "history-intact"})
    if violation.kind == "block-skipped" and not same(call.result, call.given):
        # A block that is altered in any conversation is not the leading message's doing.
        return bool(control(Case(plain, call.case.block)) & {"verbatim-block", "stable-head"})
    if violation.requirement == "verbatim-block" and (call.block or "") in text_of(call.head):
        # "&amp;" holds "&". Whether the block or the text around it is wrong, a plain one tells.
        around = {"head-shape/content", "stable-head"}
        return call.block == PLAIN_BLOCK or bool(control(Case(plain, PLAIN_BLOCK)) & around)
    # A block that may go either way was taken for blank, and something else stands in front.
    return violation.requirement == "verbatim-block" and call.profile.blankness(call.block) is None
