"""The invariants: pure functions from one aligned call to what is wrong with it."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from onehead.checking import history
from onehead.checking.call import Call
from onehead.checking.case import PLAIN_BLOCK, Case
from onehead.checking.profiles import PROFILES
from onehead.checking.values import (
    ABSENT,
    encoded,
    first_difference,
    same,
    text_of,
)
from onehead.checking.violation import Echo, Violation
from onehead.core.model import Json
from onehead.core.text import counted, show
from onehead_reference import is_blank

Violations = Iterator[Violation]


class Invariant(NamedTuple):
    requirement: str
    applies: Callable[[Call], object]
    check: Callable[[Call], Violations]
    gives_way_to: tuple[str, ...]
    """Requirements that take the blame for the same call first."""


INVARIANTS: list[Invariant] = []


def _invariant(
    requirement: str, when: Callable[[Call], object], gives_way_to: tuple[str, ...] = ()
) -> Callable[[Callable[[Call], Violations]], Callable[[Call], Violations]]:
    def register(check: Callable[[Call], Violations]) -> Callable[[Call], Violations]:
        INVARIANTS.append(Invariant(requirement, when, check, gives_way_to))
        return check

    return register


def _has_head(call: Call) -> bool:
    return call.head is not ABSENT


def _returned_for_text(call: Call) -> bool:
    return call.block is not None and call.parts is not None


@_invariant("one-head", when=lambda call: call.block is not None)
def exactly_one_head(call: Call) -> Violations:
    parts = call.parts
    if parts is None:
        yield _no_list("one-head", call)
    elif call.policy == "skips":
        message = "the block is dropped or altered when the messages start with a system message"
        advice = "With such a message first, the instructions do not reach the model as given."
        # A block that is altered in any conversation is not the leading message's doing.
        anywhere = Echo(Case(call.profile.plain_messages, call.block), ("verbatim-block",))
        echo = None if same(call.reply.result, call.given) else anywhere
        yield Violation("one-head", "block-skipped", message, "warn", echo=echo, advice=advice)
    elif len(parts.before) > 1:
        added = counted(len(parts.before), "message")
        yield Violation("one-head", "extra", f"{added} were added in front, not one")
    elif not parts.before:
        yield _no_head(call)
    elif _has_head(call) and any(same(call.head, message) for message in _strays(call)):
        yield Violation("one-head", "repeated", "the head was added more than once")


@_invariant("no-append", when=_returned_for_text)
def nothing_is_appended(call: Call) -> Violations:
    assert call.parts is not None
    if call.parts.after:
        yield Violation("no-append", "appended", "a message was added after the conversation")


@_invariant("no-mutation", when=lambda call: call.reply.input is not None)
def input_is_left_alone(call: Call) -> Violations:
    before, after = call.given, call.reply.input or []
    if not same(before, after):
        change = history.describe(before, after)
        if change.difference:
            message = f"the caller's message was changed at {change.difference.place}"
            yield Violation("no-mutation", "message-changed", message, difference=change.difference)
        else:
            yield Violation("no-mutation", "list-changed", "the caller's list was changed")
    elif call.reply.native and (difference := first_difference(*call.reply.native)):
        message = f"the caller's native message was changed at {difference.place}"
        yield Violation("no-mutation", "native-changed", message, difference=difference)


@_invariant("stable-head", when=lambda call: _has_head(call) and (call.earlier or call.today))
def head_is_byte_identical(call: Call) -> Violations:
    if call.earlier and encoded(call.earlier.head) != encoded(call.head):
        keys = _differing_keys(call.earlier.head, call.head)
        difference = first_difference(call.earlier.head, call.head)
        what = "another head" if difference else "the same head in other bytes"
        kind = "drifts" if difference else "bytes-drift"
        yield Violation(
            "stable-head", kind, f"the same block gave {what}", "fail", difference, keys
        )
    elif call.today:
        message = f"the head holds today's date or time, {show(call.today)}"
        keys = frozenset(key for key in _fields(call.head) if call.today in str(call.head[key]))
        yield Violation("stable-head", "drifts", message, keys=keys)


@_invariant("blank-passthrough", when=lambda call: call.block is None)
def blank_block_passes_through(call: Call) -> Violations:
    parts = call.parts
    # What the function does to these messages for any block is not the blank's fault.
    with_text = Case(call.case.messages, PLAIN_BLOCK)
    if parts is None:
        unusual = call.case.messages != call.profile.plain_messages
        cheap = call.reply.trouble in (None, "raised")
        echo = Echo(with_text, ("one-head/raised", "one-head/not-a-list"))
        yield _no_list("blank-passthrough", call, echo if unusual and cheap else None)
        return
    echo = Echo(with_text, ("no-append", "history-intact"))
    if call.policy == "removes":
        message = "a leading system message is removed when the block is blank"
        yield Violation("blank-passthrough", "leading-removed", message, "warn")
    if parts.before or (parts.after and not call.given):
        message = f"a head was added for {_name_of_blank(call.case.block)}"
        yield Violation(
            "blank-passthrough", "head-added", message, echo=None if parts.before else echo
        )
    elif parts.after:
        message = f"a message was appended for {_name_of_blank(call.case.block)}"
        yield Violation("blank-passthrough", "appended", message, echo=echo)
    if not parts.intact:
        change = history.describe(call.given, parts.history)
        message = f"{change.words} for {_name_of_blank(call.case.block)}"
        yield Violation(
            "blank-passthrough", change.kind, message, difference=change.difference, echo=echo
        )


@_invariant("history-intact", when=lambda call: _returned_for_text(call) and call.history)
def history_is_kept(call: Call) -> Violations:
    parts = call.parts
    assert parts is not None
    assert call.history is not None
    if parts.intact or _where_the_block_went(call):
        return
    change = history.describe(call.history, parts.history)
    yield Violation("history-intact", change.kind, change.words, difference=change.difference)


@_invariant("verbatim-block", when=_has_head, gives_way_to=("stable-head",))
def block_is_carried_as_given(call: Call) -> Violations:
    assert call.block is not None
    text = text_of(call.head)
    wanted = call.profile.only_head(call.block)
    message = "the head does not hold the block as it was given"
    if call.block not in text:
        yield Violation("verbatim-block", "altered", message, keys=frozenset({"content"}))
    elif wanted and text != text_of(wanted) and call.block != PLAIN_BLOCK:
        # "&amp;" holds "&". Whether the block or the text around it is wrong, a plain one tells.
        echo = Echo(
            Case(call.profile.plain_messages, PLAIN_BLOCK), ("head-shape/content", "stable-head")
        )
        yield Violation(
            "verbatim-block", "altered", message, keys=frozenset({"content"}), echo=echo
        )


@_invariant("head-shape", when=_has_head, gives_way_to=("stable-head", "verbatim-block"))
def head_fits_the_profile(call: Call) -> Violations:
    assert call.block is not None
    if faults := call.profile.shape_faults(call.head, call.block):
        key = "content" if "content" in faults else next(iter(faults))
        kind = key if key in ("role", "content", "timestamp") else "keys"
        message = next(iter(faults.values()))
        for other in PROFILES.values():
            if not other.shape_faults(call.head, call.block):
                message += f". It fits --profile {other.name}"
        yield Violation("head-shape", kind, message, keys=frozenset(faults))


@_invariant("fresh-list", when=lambda call: call.parts and call.reply.same_list is not None)
def result_is_a_new_list(call: Call) -> Violations:
    if call.reply.same_list:
        message = "the caller's own list was returned"
        yield Violation("fresh-list", "same-list", message, call.profile.same_list_severity)
    elif call.reply.refilled:
        message = "the list that the last call returned was filled again, and returned again"
        advice = "A request that is still under way gets another call's messages. Make a new list."
        severity = call.profile.same_list_severity
        yield Violation("fresh-list", "refilled", message, severity, advice=advice)


@_invariant("head-survives", when=lambda call: call.was_led and _returned_for_text(call))
def head_survives_the_conversation(call: Call) -> Violations:
    assert call.parts is not None
    if not call.parts.before and not _where_the_block_went(call):
        yield Violation("head-survives", "lost", "the head was lost during a conversation")


def _no_list(requirement: str, call: Call, echo: Echo | None = None) -> Violation:
    kind = call.reply.trouble or "not-a-list"
    if kind == "not-a-list":
        message = f"the function returned {show(call.reply.result)}, not a list"
    else:
        message = f"the function {kind} on valid input"
    advice = (
        "The agent gets no context for this call. Some hosts carry on without the instructions, "
        "and say nothing. Return a list for every block and every valid conversation."
    )
    return Violation(requirement, kind, message, echo=echo, advice=advice)


def _no_head(call: Call) -> Violation:
    assert call.block is not None
    if (where := _where_the_block_went(call)) == "folded":
        return Violation("one-head", where, "the block was folded into one of the messages")
    if where:
        return Violation("one-head", where, "the head was added, but not at index 0")
    advice = ""
    if not call.block.strip() and not is_blank(call.block):
        advice = "This block is not blank, though Python's strip() empties it. See is_blank."
    return Violation("one-head", "missing", "no head was added", advice=advice)


def _where_the_block_went(call: Call) -> str | None:
    """For a result with no head in front: `misplaced`, `folded` into a message, or nowhere."""
    parts, block = call.parts, call.block
    if parts is None or block is None or parts.before or call.history is None:
        return None
    strays = _strays(call)
    if len(strays) == 1 and (block in text_of(strays[0]) or not parts.after):
        return "misplaced"
    if len(parts.history) == len(call.history) and not parts.intact:
        pairs = zip(call.history, parts.history, strict=True)
        changed = [(old, new) for old, new in pairs if not same(old, new)]
        if len(changed) == 1 and block in text_of(changed[0][1]):
            return "folded"
    return None


def _strays(call: Call) -> list[Json]:
    """The messages that were added anywhere but in front."""
    assert call.parts is not None
    if call.parts.intact:
        return call.parts.after
    return history.describe(call.history or [], call.parts.history).inserted + call.parts.after


def _fields(head: Json) -> dict[str, Json]:
    return head if isinstance(head, dict) else {}


def _differing_keys(first: Json, second: Json) -> frozenset[str]:
    old, new = _fields(first), _fields(second)
    return frozenset(key for key in old | new if not same(old.get(key), new.get(key)))


def _name_of_blank(block: str | None) -> str:
    return {None: "a null block", "": "an empty block"}.get(block, "a whitespace block")
